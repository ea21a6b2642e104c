"""A table of names as a spreadsheet or a feed's publisher saves it, with any separator and text above the header."""

import csv
import io
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import polars as pl

from domclust.bags.names import parse_name
from domclust.errors import DomclustError

Headings = Mapping[str, Sequence[str]]  # for each column, the headings that it goes by, best first
SEPARATORS = ",;\t|"
PREAMBLE = 100  # lines searched for a header


def read_sheet(text: str, headings: Headings, required: Sequence[str]) -> pl.DataFrame | None:
    """The known columns as text, and each row's `line`. None if no header has the required ones."""
    if text.lstrip().startswith("{"):
        return _frame(_objects(text, headings), list(headings))
    lines = list(islice(io.StringIO(text, newline=None), PREAMBLE))
    for number, line in enumerate(lines, 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            header = _cells(line.lstrip("# "), separator)
            places = _places(header, headings)
            # In a comment, words such as "domain" also occur in prose.
            below = next((_cells(row, separator) for row in lines[number:] if row.strip() and row[0] != "#"), header)
            if places.keys() >= set(required) and (line[0] != "#" or len(header) == len(below) > 1):
                return _frame(_rows(text, separator, number, header, list(places.values())), list(places))
    return None


def read_bare_sheet(text: str, columns: Sequence[str]) -> pl.DataFrame | None:
    """A table without a header, from the first row that has a dotted name where `columns` has "name"."""
    place = columns.index("name")
    for number, line in enumerate(islice(io.StringIO(text, newline=None), PREAMBLE)):
        separator = max(SEPARATORS, key=line.count)
        cells = _cells(line, separator)
        if len(cells) > 1 and line[0] != "#" and (name := parse_name(cells[place])) and "." in name.name:
            return _frame(_rows(text, separator, number, None, range(len(columns))), columns)
    return None


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])


def _places(header: Sequence[str], headings: Headings) -> dict[str, int]:
    words = [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in header]
    found = {column: [words.index(word) for word in names if word in words] for column, names in headings.items()}
    return {column: places[0] for column, places in found.items() if places}


def _rows(
    text: str, separator: str, skip: int, header: list[str] | None, places: Sequence[int]
) -> Iterator[list[object]]:
    reader = csv.reader(
        islice(io.StringIO(text, newline=None), skip, None), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = skip + 1
    try:
        for cells in reader:
            if cells and cells != header and not cells[0].startswith("#"):
                if header and any(map(str.strip, cells[len(header) :])):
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


def _frame(rows: Iterator[list[object]], columns: Sequence[str]) -> pl.DataFrame:
    frame = pl.DataFrame(list(rows), {"line": pl.Int64, **dict.fromkeys(columns, pl.String)}, orient="row")
    frame = frame.with_columns(pl.col(columns).str.strip_chars().replace("", None))
    return frame.filter(pl.any_horizontal(pl.col(columns).is_not_null()))
