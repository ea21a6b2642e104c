"""How logs would be read, from their first lines, without touching the store."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from domclust.bags.connections import to_connections
from domclust.logs.columns import COLUMNS, FLOW_FEATURES
from domclust.logs.options import ReadOptions
from domclust.logs.parse import parse
from domclust.logs.syntax.base import spellings
from domclust.logs.text import UnreadableError
from domclust.steps.finding import Input, find_inputs
from domclust.steps.intake.accounting import assumptions
from domclust.steps.intake.planning import NothingToReadError, inspect, read_head

ROWS = 5


@dataclass(frozen=True)
class Preview:
    """The counts are of the file's first lines only."""

    file: str
    format: str | None = None
    error: str | None = None
    passed_over: str | None = None
    mapping: dict[str, list[str]] = field(default_factory=dict)
    features: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    requests: int = 0
    flow_rows: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    rows: list[dict[str, Any]] = field(default_factory=list)


def preview(paths: Sequence[Path | str], options: ReadOptions) -> Iterator[Preview]:
    with tempfile.TemporaryDirectory() as scratch:
        for input in find_inputs(paths, Path(scratch)):
            try:
                yield _preview(input, options)
            except NothingToReadError as reason:
                yield Preview(input.name, passed_over=reason.why)
            except UnreadableError as error:
                yield Preview(input.name, error=f"{input.name} {error}")


def _preview(input: Input, options: ReadOptions) -> Preview:
    layout, first = inspect(input, read_head(input), options)
    requests, flows, tally = parse(layout, first)
    rows, columns = to_connections(requests, tally), layout.syntax.columns(first)
    present = {"requests": (~rows["handshake"]).any(), "handshakes": rows["handshake"].any(), "flows": tally.flows}
    mapping: dict[str, list[str]] = {}
    for kind, record in layout.format.records.items():
        for name, used in record.columns.items() if present[kind] or not any(present.values()) else ():
            if found := spellings(columns, used):
                mapping[name] = list(dict.fromkeys((*mapping.get(name, ()), *found.values())))
    features = [name for name in FLOW_FEATURES if any(name in table and table[name].count() for table in (rows, flows))]
    return Preview(
        input.name,
        layout.name,
        mapping=mapping,
        features=features,
        assumed=assumptions(layout, tally),
        requests=len(rows),
        flow_rows=tally.flows,
        skipped=dict(tally.skipped),
        rows=rows.head(ROWS).select(pl.col(name for name in COLUMNS if name != "source")).to_dicts(),
    )
