"""The hierarchy that is stored: a row a (domain, client), with a list of connections, each with lists of tokens."""

from collections.abc import Collection

import polars as pl

from domclust.logs.columns import COLUMNS
from domclust.logs.parse import REQUESTS
from domclust.logs.values import conform, filled, positions

ROW_LIMIT = 4096  # behind NAT, one client has millions of connections
SEPARATORS = {"host": ".", "path": "/", "query": "&"}
FLAT = pl.Schema({name: REQUESTS.get(name, pl.String) for name in COLUMNS})
# Beyond the flat columns: what a late flow row needs, and where each connection and its flow came from.
STORED = pl.Schema(
    FLAT
    | {"flow_id": pl.String, "handshake": pl.Boolean, "logged_up": pl.Int64, "logged_down": pl.Int64}
    | {"import": pl.Int32, "line": pl.Int64, "flow_import": pl.Int32, "generation": pl.Int32}
)


def arrange(connections: pl.DataFrame) -> pl.DataFrame:
    """Sorted by day, domain, client and time. `site` numbers the runs of a day's domain, and `pair` of its clients."""
    day = pl.col("time").dt.date()
    site = day.cast(pl.UInt64) * (1 << 24) + _ordinals(connections["domain"])
    rows = connections.with_columns(day=day, site=site, pair=site * (1 << 24) + _ordinals(connections["client"]))
    order = rows.select(pl.arg_sort_by("pair", "time", "import", "line")).to_series()
    return conform(filled(rows).rechunk()[order], rows.schema).with_columns(
        pl.col("site", "pair").rle_id().set_sorted()
    )


def nest(arranged: pl.DataFrame) -> pl.DataFrame:
    index = pl.int_range(pl.len(), dtype=pl.UInt32)
    first = pl.when(pl.col("pair").diff().fill_null(1) != 0).then(index).forward_fill()
    tokens = {name: pl.col(name).str.split(separator) for name, separator in SEPARATORS.items()}
    tokens["path"] = pl.col("path").str.strip_prefix("/").str.split("/")
    fields = (tokens.get(name, pl.col(name)) for name in STORED if name not in ("domain", "client"))
    rows = arranged.select(
        "day", "domain", "client", connections=pl.struct(fields), row=((index - first) % ROW_LIMIT == 0).cum_sum()
    )
    bags = rows.set_sorted("row").group_by("row", maintain_order=True)
    return bags.agg(pl.col("day", "domain", "client").first(), "connections").drop("row")


def flatten(bags: pl.DataFrame, columns: Collection[str]) -> pl.DataFrame:
    rows = bags.explode("connections").unnest("connections")
    texts = {name: pl.col(name).list.join(separator) for name, separator in SEPARATORS.items()}
    texts["path"] = "/" + texts["path"]
    return rows.select(texts.get(name, pl.col(name)).alias(name) for name in columns)


def _ordinals(names: pl.Series) -> pl.Series:
    """Numbers that sort as the names do, and far faster."""
    return positions(names, names.unique().sort()).cast(pl.UInt64)
