"""Requests that two sources both saw, such as a sensor and the proxy behind it."""

from datetime import timedelta

import polars as pl

TWIN = "seen by another source"
KEYS = ("time", "client_ip", "host", "path", "source", "flow_id", "generation")
GAP = timedelta(seconds=3)
PLAIN = 0.5  # fewer matches than this share of what could match are coincidence


def twin_keys(connections: pl.DataFrame) -> pl.DataFrame:
    """Sources disagree on queries and on escapes, so only the plain start of the path is compared."""
    start = pl.col("path").str.extract(r"^[A-Za-z0-9/._-]*", 0).fill_null("/")
    return connections.filter(pl.col("client_ip").is_not_null()).select(
        *("unit", "row", "time", "source", "generation"),
        key=pl.struct("client_ip", "host", start).hash(),
        poorer=pl.col("flow_id").is_null(),
    )


def find_twins(rows: pl.DataFrame, generation: int) -> pl.DataFrame:
    """The `unit`, `row` and `source` of new connections to leave out, and the `other` source that has them.

    Within a burst of like requests, the source that was stored first or that knows more keeps its own. Another source
    adds only what it saw beyond that number, so two identical requests are still two.
    """
    rows = rows.sort("key", "time", "unit", "row")
    starts = (pl.col("key") != pl.col("key").shift()) | (pl.col("time").diff() > GAP)
    rows = rows.with_columns(burst=starts.fill_null(True).cum_sum())
    seen = rows.group_by("burst", "source").agg(pl.col("generation", "poorer").min(), count=pl.len())
    leaders = seen.sort("generation", "poorer", "source").unique("burst", keep="first")
    twins = (
        rows.with_columns(place=pl.int_range(pl.len()).over("burst", "source"))
        .join(leaders.select("burst", "count", other="source"), on="burst")
        .filter(pl.col("source") != pl.col("other"), pl.col("place") < pl.col("count"), generation=generation)
    )
    hours = rows.group_by("source", hour=pl.col("time").dt.truncate("1h")).len()
    possible = (
        hours.join(hours.rename({"source": "other"}), on="hour")
        .group_by("source", "other")
        .agg(possible=pl.min_horizontal("len", "len_right").sum())
    )
    plain = pl.len().over("source", "other") >= PLAIN * pl.col("possible")
    return twins.join(possible, on=["source", "other"]).filter(plain).select("unit", "row", "source", "other")
