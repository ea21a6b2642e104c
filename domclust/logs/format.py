"""What a format module declares: how to know its columns, and how domclust's fields follow from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from domclust.logs.columns import CONTEXT, FLOW_FEATURES

# A column's name, several names of which the first that is filled counts, or any expression over columns of text.
Source = str | tuple[str, ...] | pl.Expr

# `url` may be whole, lack its scheme, or be only a path. Beyond these fields, a format may give the `zone` of its
# times, an `end` in place of a duration, and a `flow_id` by which requests and flows are joined.
FIELDS = ("time", "client", "client_ip", "url", "scheme", "host", "path", "query", *FLOW_FEATURES, *CONTEXT)


@dataclass(frozen=True)
class Record:
    """One kind of line. `when` picks its lines, and `units` multiplies a field into seconds or bytes."""

    fields: Mapping[str, Source]
    when: pl.Expr | None = None
    units: Mapping[str, float] = field(default_factory=dict)
    timed_at_end: bool = False

    @cached_property
    def columns(self) -> dict[str, list[str]]:
        """For each field, the columns that it comes from."""
        return {name: list(dict.fromkeys(expression(source).meta.root_names())) for name, source in self.fields.items()}


@dataclass(frozen=True)
class Format:
    """A table is in this format if it has every column of one of the `signs`, each a string of names."""

    name: str
    signs: tuple[str, ...]
    requests: Record
    handshakes: Record | None = None
    flows: Record | None = None
    on_wire: bool = False  # seen by a sensor, to which a proxy is the server
    blanks: tuple[str, ...] = ()
    assumes: str | None = None  # about the direction of bytes

    @property
    def records(self) -> dict[str, Record]:
        kinds = {"requests": self.requests, "handshakes": self.handshakes, "flows": self.flows}
        return {kind: record for kind, record in kinds.items() if record}


def expression(source: Source) -> pl.Expr:
    if isinstance(source, pl.Expr):
        return source
    return pl.col(source) if isinstance(source, str) else pl.coalesce(source)


def number(*columns: str) -> pl.Expr:
    return pl.coalesce(columns).cast(pl.Float64, strict=False)


def has(*columns: str) -> pl.Expr:
    """Whether any of the columns is filled."""
    return pl.any_horizontal(pl.col(column).is_not_null() for column in columns)


def joined(*columns: str) -> pl.Expr:
    """Null without the first column; the others are added where they are filled."""
    return pl.when(has(columns[0])).then(pl.concat_str(columns, separator=" ", ignore_nulls=True))
