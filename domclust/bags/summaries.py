"""The small tables that stand in for the bags, so that most commands never read those."""

from collections.abc import Collection

import polars as pl

from domclust.bags.nesting import FLAT, STORED, arrange
from domclust.bags.sampling import SAMPLE_SIZE, lot, pick, url_shape
from domclust.logs.columns import FLOW_FEATURES
from domclust.logs.values import conform

SUMS = ("connections", "blocked", *FLOW_FEATURES)


def summarise(arranged: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Rows of different generations stay apart, so that what was added since one can always be told."""
    rows = arranged.with_columns(
        connections=pl.lit(1, pl.Int64),
        blocked=pl.col("action").eq_missing("blocked").cast(pl.Int64),
        first_seen="time",
        last_seen="time",
    )
    pairs = _add_up_runs(rows, "pair", ["generation", "client_ip"], ["site", "day", "domain", "client"])
    totals = _add_up_runs(pairs, "site", ["generation"], ["day", "domain"])
    group = pl.col("site") if _is_constant(rows["generation"]) else pl.struct("site", "generation").rank("dense")
    keys = rows.select("pair", group=group, shape=url_shape(), lot=lot())
    picked = pick(keys, SAMPLE_SIZE)
    sample = rows.select("day", "generation", *FLAT, keys["shape"], keys["lot"])[picked["row"]]
    hosts = rows.group_by("site", "generation", "host", maintain_order=True).agg(
        pl.col("day", "domain").first(), connections=pl.len().cast(pl.Int64)
    )
    return {
        "totals": totals,
        "hosts": hosts.drop("site"),
        "pairs": pairs.drop("site"),
        "sample": sample.hstack(picked.drop("row")),
    }


def empty_summaries() -> dict[str, pl.DataFrame]:
    return summarise(arrange(STORED.to_frame()))


def add_up(sparse: Collection[str] = SUMS, full: Collection[str] = ()) -> list[pl.Expr]:
    """A feature that was never logged sums to null, not to 0. The `full` ones need no such care."""
    sums = (pl.when(pl.col(name).count() > 0).then(pl.col(name).sum()).alias(name) for name in sparse)
    return [pl.col("first_seen").min(), pl.col("last_seen").max(), *sums, pl.col(full).sum()]


def _add_up_runs(rows: pl.DataFrame, run: str, keys: list[str], kept: list[str]) -> pl.DataFrame:
    """Grouping by sorted runs alone is much faster, and enough while the other keys do not vary within one."""
    opens = rows[run].diff().fill_null(1) != 0
    if any((~opens & rows[key].ne_missing(rows[key].shift())).any() for key in keys):
        rows = rows.sort(run, *keys)
        opens = rows.select(pl.struct(run, *keys).is_first_distinct()).to_series()
    full = [name for name in SUMS if not rows[name].has_nulls()]
    sparse = [name for name in SUMS if name not in full and rows[name].count()]
    sums = rows.group_by(opens.cum_sum().set_sorted().alias("run"), maintain_order=True).agg(add_up(sparse, full))
    names = (*kept, *keys, "first_seen", "last_seen", *SUMS)
    return conform(sums.hstack(rows.select(*kept, *keys).filter(opens)), {name: rows.schema[name] for name in names})


def _is_constant(column: pl.Series) -> bool:
    return column.min() == column.max()
