"""Lines of cells that may be quoted."""

import csv
from collections.abc import Iterator

import polars as pl

from domclust.logs.syntax.base import LINE, decode
from domclust.logs.text import MAX_LINE, count_lines

RECORD_LINES = 50  # the most that one quoted cell may span


def read_cells(text: bytes, separator: str, width: int) -> pl.DataFrame:
    """The columns "0", "1", ... of quoted text, and each row's line."""
    schema = {str(index): pl.String for index in range(width)}
    try:
        table = pl.read_csv(
            text,
            has_header=False,
            schema=schema,
            separator=separator,
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            row_index_name=LINE,
        )
        if len(table) == count_lines(text):
            return table
    except (pl.exceptions.ComputeError, pl.exceptions.NoDataError):
        pass
    # A cell of several lines, or a stray quote, which polars lets swallow the lines after it.
    rows = [[line, *cells[:width], *[None] * (width - len(cells))] for line, cells in _records(text, separator)]
    return pl.DataFrame(rows, schema={LINE: pl.UInt32} | schema, orient="row")


def _records(text: bytes, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_LINE)
    lines = [line.rstrip("\r").replace("\r", " ") + "\n" for line in decode(text).split("\n")]
    start = 0
    while start < len(lines):
        reader = csv.reader(lines[start : start + RECORD_LINES], delimiter=separator, strict=True)
        try:
            cells, used = next(reader), reader.line_num
        except csv.Error:
            cells, used = lines[start].rstrip("\n").split(separator), 1
        yield start, cells
        start += used


def cells_of(line: str, separator: str) -> list[str]:
    row = csv.reader([line[:100_000].replace("\r", "")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(row, [])]
