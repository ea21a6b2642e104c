"""From logged text to numbers and to domclust's few fixed words."""

import re
from collections.abc import Callable, Mapping
from typing import Any

import polars as pl
from polars.datatypes import DataTypeClass

PROTOCOLS = {
    "icmp": 1,
    "gre": 47,
    "esp": 50,
    "sctp": 132,
    "unknown_transport": 255,
    "tcp": 6,
    "udp": 17,
    "ipv6-icmp": 58,
    "quic": 17,
}
BLOCKED = re.compile(r"block|den(y|ied)|drop|reset|reject|refuse|sinkhole", re.IGNORECASE)
LARGEST = 1e13  # of any counter, so that sums cannot overflow


def map_values(column: pl.Series, function: Callable[[str], Any], dtype: DataTypeClass) -> pl.Series:
    """Python runs once for each distinct value, of which a log has few."""
    distinct = column.drop_nulls().unique()
    mapped = pl.Series([function(value) for value in distinct.to_list()], dtype=dtype)
    if mapped.dtype == distinct.dtype and mapped.equals(distinct):
        return column
    return mapped[positions(column, distinct)].alias(column.name)


def on_distinct(column: pl.Series, function: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    distinct = column.drop_nulls().unique()
    return function(distinct)[positions(column, distinct)]


def positions(column: pl.Series, distinct: pl.Series) -> pl.Series:
    """Where each value is among the distinct ones."""
    return column.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)


def by_value(
    text: pl.Expr, function: Callable[[str], Any], dtype: DataTypeClass, where: pl.Expr | None = None
) -> pl.Expr:
    """`map_values` as an expression. With `where`, other rows stay as they are."""
    if where is None:
        return text.map_batches(lambda column: map_values(column, function, dtype), dtype)

    def patch(columns: Any) -> pl.Series:
        column: pl.Series = columns[0]
        rows = columns[1].arg_true()
        return column.clone().scatter(rows, map_values(column[rows], function, dtype)) if len(rows) else column

    return pl.map_batches([text, where], patch, dtype)


def filled(rows: pl.DataFrame) -> pl.DataFrame:
    """Without the columns that hold nothing, which are most of them in most logs, and cost as much to copy."""
    return rows[[column.name for column in rows if column.null_count() < len(column)]] if len(rows) else rows


def conform(rows: pl.DataFrame, schema: Mapping[str, Any]) -> pl.DataFrame:
    """With exactly these columns, empty where they were missing."""
    found = rows.schema
    changed = {
        name: pl.col(name).cast(kind) if name in found else pl.lit(None, kind)
        for name, kind in schema.items()
        if found.get(name) != kind
    }
    return rows.with_columns(**changed)[list(schema)]


def to_number(column: pl.Series, whole: bool, unit: float = 1) -> pl.Series:
    """Null where the text is no number, or is one that no counter can have."""
    numbers = column.cast(pl.Int64 if whole else pl.Float64, strict=False)
    if numbers.null_count() > column.null_count() and column.dtype == pl.String:
        numbers = map_values(column, lambda text: _spelt_number(text, whole and unit == 1), pl.Float64)
    if unit != 1:
        numbers = numbers * float(unit)
    if not (valid := numbers.is_between(0, LARGEST)).all():
        numbers = numbers.set(~valid, None)
    return numbers.round().cast(pl.Int64) if whole and numbers.dtype.is_float() else numbers


def _spelt_number(text: str, whole: bool) -> float | None:
    """A count has no fraction, so 1,234 and 1.234 are both grouped. In other numbers, the last mark is the point."""
    digits = re.sub(r"[\s'\u2019]", "", text)
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+" if whole else r"\d+(,\d{3}){2,}", digits):
        digits = re.sub(r"[.,]", "", digits)
    try:
        return float(re.sub(r"[.,](?=.*[.,])", "", digits).replace(",", "."))
    except ValueError:
        return None


def to_protocol(text: str) -> str:
    return str(PROTOCOLS.get(text.lower(), text))


def to_action(text: str) -> str:
    return "blocked" if BLOCKED.search(text) else "allowed"
