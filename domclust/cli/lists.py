"""What the commands that list domains share: their filters, and a table, JSON Lines or CSV."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from domclust.cli.call import Call
from domclust.cli.options import VerdictWord, moment
from domclust.errors import UsageError

if TYPE_CHECKING:
    import polars as pl

VerdictFilter = Annotated[
    VerdictWord | None, typer.Option("--verdict", case_sensitive=False, help="Only domains with this verdict.")
]
CategoryFilter = Annotated[str | None, typer.Option("--category", metavar="TEXT", help="Only this category.")]
ConfidenceFilter = Annotated[
    float | None, typer.Option("--confidence", min=0, max=1, metavar="P", help="Only verdicts at least this sure.")
]
MinSize = Annotated[int | None, typer.Option("--min-size", metavar="N", help="Only clusters of N domains or more.")]
MaxSize = Annotated[int | None, typer.Option("--max-size", metavar="N", help="Only clusters of N domains or fewer.")]
FirstSeen = Annotated[
    datetime | None,
    typer.Option("--first-seen", parser=moment, metavar="WHEN", help="Only domains first seen since: 2026-03-01, 7d."),
]
Csv = Annotated[bool, typer.Option("--csv", help="Print every row as CSV, with spreadsheet formulas made inert.")]


@dataclass(frozen=True)
class Filters:
    """Each needs its column in the frame: verdict, category, confidence, size or first_seen."""

    verdict: str | None = None
    category: str | None = None
    confidence: float | None = None
    min_size: int | None = None
    max_size: int | None = None
    first_seen: datetime | None = None

    def apply(self, frame: "pl.DataFrame") -> "pl.DataFrame":
        import polars as pl

        size = pl.col("size").fill_null(1)  # an outlier is alone
        tests = {
            "verdict": lambda value: pl.col("verdict") == str(value),
            "category": lambda value: pl.col("category").str.to_lowercase() == value.lower(),
            "confidence": pl.col("confidence").ge,
            "min_size": size.ge,
            "max_size": size.le,
            "first_seen": pl.col("first_seen").ge,
        }
        chosen = [test(value) for name, test in tests.items() if (value := getattr(self, name)) is not None]
        return frame.filter(chosen) if chosen else frame


def show_list(
    call: Call, frame: "pl.DataFrame", columns: Sequence[str], filters: Filters | None = None, csv: bool = False
) -> "pl.DataFrame":
    """Print the rows that pass, and return them. A person sees `columns` of the first rows; a script gets it all."""
    rows = filters.apply(frame) if filters else frame
    if csv:
        write_csv(call, rows)
    else:
        call.out.json(rows)
        call.out.table(rows, columns)
        if len(rows) < len(frame):
            call.out.say(f"{len(rows):,} of {len(frame):,} pass the filters.")
    return rows


def write_csv(call: Call, rows: "pl.DataFrame", header: bool = True) -> None:
    """After this, `call.out` prints no more lines for a person, which would spoil the file."""
    from domclust.outputs.spreadsheet import csv_chunks

    if call.out.as_json:
        raise UsageError("Choose one of --csv and --json.")
    call.out.quiet = True
    sys.stdout.writelines(csv_chunks(rows, header))
