"""A table of names as a spreadsheet or a feed's publisher saves it, with any separator and text above the header."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

import polars as pl

from domclust.bags.names import parse_name
from domclust.errors import DomclustError

Headings = Mapping[str, Sequence[str]]  # for each column, the headings that it goes by, best first
SEPARATORS = ",;\t|"
PREAMBLE = 100  # lines searched for a header
# An apostrophe keeps such a cell from being a formula. It is guarded itself, so that reading removes only guards.
GUARDED = r"(\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|['\t\r])"
DATES = ("%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%d %B %Y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def read_sheet(text: str, headings: Headings, required: Sequence[str], strict: bool = True) -> pl.DataFrame | None:
    """The known columns as text, and each row's `line`. None if no header has the required ones.

    Unless `strict` is off, a stray quote or an extra cell is an error: either may have swallowed a verdict.
    """
    if re.match(r"\s*\{", text):
        return _frame(_objects(text, headings), list(headings), guarded=False)
    lines = _top(text)
    for number, line in enumerate(lines, 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            header = _cells(line.lstrip("# "), separator)
            places = _places(header, headings)
            # In a comment, words such as "domain" also occur in prose.
            below = next((_cells(row, separator) for row in lines[number:] if row.strip() and row[0] != "#"), header)
            if places.keys() >= set(required) and (line[0] != "#" or len(header) == len(below) > 1):
                return _frame(_rows(text, separator, number, header, list(places.values()), strict), list(places))
    return None


def read_bare_sheet(text: str, columns: Sequence[str]) -> pl.DataFrame | None:
    """A table without a header, from the first row that has a dotted name where `columns` has "name"."""
    for number, line in enumerate(_top(text)):
        separator = max(SEPARATORS, key=line.count)
        cells = _cells(line, separator)
        name = parse_name(cells[columns.index("name")]) if len(cells) > 1 and line[0] != "#" else None
        if name and {".", ":"} & set(name.name):
            return _frame(_rows(text, separator, number, [], range(len(columns)), strict=True), columns)
        if line[0] != "#" and sum(map(bool, cells)) > 1:  # a header of unknown words: its columns may be anything
            break
    return None


def read_dates(sheet: pl.DataFrame, column: str) -> pl.Series:
    """In UTC unless they say otherwise. Whether day or month comes first must be clear from the column as a whole."""
    texts = sheet[column].drop_nulls().unique()
    readings = [{text: _date(text, layout) for text in texts} for layout in DATES]
    best = max(readings, key=lambda reading: sum(map(bool, reading.values())))
    rivals = [reading for reading in readings if all(reading.values())]
    unclear = [text for text, date in best.items() if not date or any(rival[text] != date for rival in rivals)]
    refuse(sheet.filter(pl.col(column).is_in(unclear)), column, "is not clear as a date. Write it as 2026-03-25")
    return sheet[column].replace_strict(best, default=None, return_dtype=pl.Datetime("us", "UTC"))


def refuse(rows: pl.DataFrame, column: str, problem: str) -> None:
    if len(rows):
        more = f" (and see {len(rows) - 1:,} more like it)" if len(rows) > 1 else ""
        raise DomclustError(f"line {rows['line'][0]}: {(rows[column][0] or '')[:100]!r} {problem}{more}.")


def _date(text: str, layout: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        time = datetime.fromisoformat(text)
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    for clock in CLOCKS:
        with suppress(ValueError):
            return datetime.strptime(text, layout + clock).replace(tzinfo=UTC)
    return None


def _top(text: str) -> list[str]:
    return list(islice(io.StringIO(text[:100_000], newline=None), PREAMBLE))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _places(header: Sequence[str], headings: Headings) -> dict[str, int]:
    words = [re.sub(r"[\s_-]+", "_", cell.lower().strip(" \t\xa0:*")) for cell in header]
    found = {column: [words.index(word) for word in names if word in words] for column, names in headings.items()}
    return {column: places[0] for column, places in found.items() if places}


def _rows(
    text: str, separator: str, skip: int, header: list[str], places: Sequence[int], strict: bool
) -> Iterator[list[object]]:
    lines = islice(io.StringIO(text, newline=None), skip, None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    line = skip + 1
    try:
        for cells in reader:
            if cells and cells != header and not cells[0].startswith("#"):
                if strict and header and any(map(str.strip, cells[len(header) :])):
                    raise csv.Error(f"it has {len(cells)} cells, and the header {len(header)}")
                yield [line, *(cells[place] if place < len(cells) else None for place in places)]
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise DomclustError(f"line {line} is not a row of the table ({error}). Check its quotes.") from None


def _objects(text: str, headings: Headings) -> Iterator[list[object]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            row = json.loads(line.strip() or "{}")
            values = [next((row[word] for word in words if word in row), None) for words in headings.values()]
        except (ValueError, TypeError, RecursionError):
            raise DomclustError(f"line {number} is not a JSON object. Give one object a line.") from None
        yield [number, *(None if value is None else str(value) for value in values)]


def _frame(rows: Iterator[list[object]], columns: Sequence[str], guarded: bool = True) -> pl.DataFrame:
    frame = pl.DataFrame(list(rows), {"line": pl.Int64, **dict.fromkeys(columns, pl.String)}, orient="row")
    cells = pl.col(columns).str.replace(f"^'{GUARDED}", "$1") if guarded else pl.col(columns)
    frame = frame.with_columns(cells.str.strip_chars().replace("", None))
    return frame.filter(pl.any_horizontal(pl.col(columns).is_not_null()))
