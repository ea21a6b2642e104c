"""Results to stdout, for a person or as JSON Lines; notes and progress to stderr. Logged text stays inert."""

import json
import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from domclust.steps.observer import Observer

if TYPE_CHECKING:
    import polars as pl

SCREEN_ROWS = 25
STYLES = {"malicious": "bold red", "legitimate": "green"}


class Output(Observer):
    def __init__(self, as_json: bool = False, quiet: bool = False) -> None:
        self.as_json = as_json
        self.quiet = quiet

    @property
    def for_person(self) -> bool:
        return not (self.as_json or self.quiet)

    def note(self, message: str) -> None:
        if not self.quiet:
            self.warn(message)

    def warn(self, message: str) -> None:
        print(*map(inert, message.split("\n")), sep="\n", file=sys.stderr)

    @contextmanager
    def progress(self, title: str, total: int) -> Iterator[Callable[[int], None]]:
        if self.quiet or not sys.stderr.isatty():
            yield lambda amount: None
            return
        from rich.console import Console
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(title, total=total)
            yield lambda amount: bar.advance(task, amount)

    def json(self, rows: "Iterable[Mapping[str, Any]] | pl.DataFrame") -> None:
        """With --json, one line a row."""
        if not self.as_json:
            return
        if hasattr(rows, "write_ndjson"):
            _write_frame(rows)  # type: ignore[arg-type]
        else:
            sys.stdout.writelines(json.dumps(_plain(row), allow_nan=False) + "\n" for row in rows)

    def say(self, line: str = "") -> None:
        """For a person, one line."""
        if self.for_person:
            print(inert(line))

    def facts(self, facts: Mapping[str, Any]) -> None:
        """For a person, aligned names and values. Missing values are left out."""
        shown = {name: value for name, value in facts.items() if value not in (None, "", [], {})}
        width = max(map(len, shown), default=0)
        for name, value in shown.items():
            self.say(f"{name.replace('_', ' '):<{width}}  {display(value)}")

    def table(
        self,
        rows: "Sequence[Mapping[str, Any]] | pl.DataFrame",
        columns: Sequence[str],
        limit: int | None = SCREEN_ROWS,
    ) -> None:
        """For a person, the first rows, and how many were left out."""
        if not self.for_person or not len(rows):
            return
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        head = rows[:limit]
        shown: Sequence[Mapping[str, Any]] = head.to_dicts() if hasattr(head, "to_dicts") else head
        table = Table(box=None, pad_edge=False, header_style="bold")
        for name in columns:
            numeric = any(isinstance(row[name], int | float) for row in shown)
            table.add_column(
                Text(inert(name.replace("_", " "))), justify="right" if numeric else "left", overflow="fold"
            )
        for row in shown:
            cells = [inert(display(row[name])) for name in columns]
            table.add_row(*(Text(cell, style=STYLES.get(cell, "")) for cell in cells))
        console = Console(width=None if sys.stdout.isatty() else 160)
        with console.capture() as captured:
            console.print(table)
        print(*(line.rstrip() for line in captured.get().splitlines()), sep="\n")
        if len(rows) > len(shown):
            self.say(f"... and {len(rows) - len(shown):,} more (--json lists all)")


def inert(text: str) -> str:
    """Spell out control and formatting characters, so that a URL cannot drive the terminal."""
    return text if text.isprintable() else "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def display(value: Any) -> str:
    match value:
        case None:
            return "-"
        case bool():
            return "yes" if value else "no"
        case int():
            return f"{value:,}" if value >= 100_000 else str(value)
        case float():
            return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3f}".rstrip("0").rstrip(".")
        case datetime():
            return f"{value.astimezone(UTC):%Y-%m-%d %H:%M}"
        case Mapping():
            return ", ".join(f"{key} {display(item)}" for key, item in value.items() if item is not None)
        case list() | tuple():
            return ", ".join(map(display, value))
    return str(value)


def _plain(value: Any) -> Any:
    match value:
        case Mapping():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case float():
            return value if math.isfinite(value) else None
        case datetime():
            return value.astimezone(UTC).isoformat().replace("+00:00", "Z")
    return value


def _write_frame(frame: "pl.DataFrame") -> None:
    """polars writes NaN and infinity as null."""
    import polars as pl

    frame = frame.with_columns(pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"))
    for chunk in frame.iter_slices(50_000):
        sys.stdout.write(chunk.write_ndjson())
