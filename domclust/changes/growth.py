"""Clusters that are new, or that gain new domains much faster than the store as a whole."""

import math
from datetime import timedelta

import polars as pl

SPANS = (timedelta(days=1), timedelta(days=7))  # a burst, and a campaign that adds a domain or two a day
FEWEST = 3
NEW_SHARE = 0.8
GROWN_SHARE = 1 / 3  # half as many again
BY_CHANCE = 0.1  # clusters reported in a run, at most, if new domains fell into clusters at random


def surges(domains: pl.DataFrame) -> pl.DataFrame:
    """From domain, cluster, first_seen, last_seen and reported, a row a cluster: cluster, size, added, new."""
    found = pl.concat([_surges(domains, span) for span in SPANS])
    widest = found.sort("added", "cluster", descending=[True, False]).unique(
        "cluster", keep="first", maintain_order=True
    )
    return widest.with_columns(new=pl.col("added") >= NEW_SHARE * pl.col("size"))


def _surges(domains: pl.DataFrame, span: timedelta) -> pl.DataFrame:
    now = pl.col("last_seen").quantile(0.99, "lower")  # not the maximum, which one stray date would move
    marked = domains.select("cluster", fresh=~pl.col("reported") & (pl.col("first_seen") > now - span))
    usual = marked.select(pl.col("fresh").mean()).item() or 0.0
    clusters = marked.drop_nulls("cluster").group_by("cluster").agg(size=pl.len(), added=pl.sum("fresh"))
    clusters = clusters.filter(pl.col("size") >= FEWEST)
    # Chernoff's bound: a share this far above the usual one has probability at most exp(-size * divergence).
    share = pl.col("added") / pl.col("size")
    divergence = share * (share / usual).log() + ((1 - share) * ((1 - share) / (1 - usual)).log()).fill_nan(0)
    return clusters.filter(
        pl.col("added") >= FEWEST,
        share >= max(GROWN_SHARE, usual),
        pl.col("size") * divergence >= math.log(max(len(clusters), 1) / BY_CHANCE),
    )
