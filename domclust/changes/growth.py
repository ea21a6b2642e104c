"""Clusters that are new, or that gain new domains much faster than the store as a whole."""

import math
from datetime import timedelta

import polars as pl

SPANS = (timedelta(days=1), timedelta(days=7))  # a burst, and a campaign that adds a domain or two a day
FEWEST = 3
WHOLLY_NEW = 5  # a cluster of this many, all new, is reported unless domains as busy are mostly new too
NEW_SHARE = 0.8
GROWN_SHARE = 1 / 3  # half as many again
PRIOR = 10  # domains' worth of the whole store's share, for a level of traffic that few domains have
BY_CHANCE = 0.1  # clusters reported in a run, at most, if new domains fell into clusters at random


def surges(domains: pl.DataFrame) -> pl.DataFrame:
    """From cluster, connections, first_seen, last_seen and reported, a row a cluster: cluster, size, added, new."""
    found = pl.concat([_surges(domains, span) for span in SPANS])
    widest = found.sort("added", "cluster", descending=[True, False]).unique(
        "cluster", keep="first", maintain_order=True
    )
    return widest.with_columns(new=pl.col("added") >= NEW_SHARE * pl.col("size"))


def _surges(domains: pl.DataFrame, span: timedelta) -> pl.DataFrame:
    now = pl.col("last_seen").quantile(0.99, "lower")  # not the maximum, which one stray date would move
    fresh = ~pl.col("reported") & (pl.col("first_seen") > now - span)
    marked = domains.select("cluster", fresh=fresh, busy=pl.col("connections").log(2).floor())
    cells = marked.group_by("cluster", "busy").agg(size=pl.len(), added=pl.sum("fresh"))
    # Domains with few requests are mostly new, and are alike for that reason. So a member is compared with the
    # domains of other clusters that are about as busy.
    size, added = pl.col("size"), pl.col("added")
    elsewhere = (added.sum().over("busy") - added + PRIOR * added.sum() / size.sum()) / (
        size.sum().over("busy") - size + PRIOR
    )
    clusters = (
        cells.with_columns(expected=size * elsewhere)
        .drop_nulls("cluster")
        .group_by("cluster")
        .agg(pl.sum("size", "added", "expected"))
        .filter(size >= FEWEST)
    )
    # Chernoff's bound: a share this far above the usual one has probability at most exp(-size * divergence).
    share, usual = added / size, pl.col("expected") / size
    divergence = share * (share / usual).log() + ((1 - share) * ((1 - share) / (1 - usual)).log()).fill_nan(0)
    return clusters.filter(
        added >= FEWEST,
        share >= pl.max_horizontal(GROWN_SHARE, usual),
        (size * divergence >= math.log(max(len(clusters), 1) / BY_CHANCE))
        | ((added == size) & (size >= WHOLLY_NEW) & (usual < NEW_SHARE)),
    ).drop("expected")
