"""A table with a header row, as a program or a spreadsheet saves it: CSV, TSV and their kin."""

import csv
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, decode, key, spellings
from domclust.logs.text import MAX_LINE, count_lines

SEPARATORS = ",\t;|"
BLANKS = ("", "-", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "NaN", "nan")
RECORD_LINES = 50  # the most that one quoted cell may span


@dataclass(frozen=True)
class Spreadsheet(Syntax):
    separator: str
    header: str

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        """The header is the first line of names that is about as wide as the rows. What is above it is a title."""
        widths = {mark: [sum(map(bool, _cells(line, mark))) for line in lines[:30]] for mark in SEPARATORS}
        tables = [
            (-sum(map(_is_name, _cells(line, mark))), index, mark)
            for mark in SEPARATORS
            for index, line in enumerate(lines[:30])
            if widths[mark][index] >= 2 and _is_header(_cells(line, mark))
        ]
        return cls(min(tables)[2], lines[min(tables)[1]].rstrip("\r")) if tables else None

    def headers(self, block: bytes) -> Iterator[tuple[int, str]]:
        """Exports are often joined end to end, each with its header."""
        names = [name for name in _cells(self.header, self.separator) if name]
        longest, end = max(names, key=len).encode(), 0
        while (at := block.find(longest, end)) >= 0:
            start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at) + 1 or len(block)
            if block[at + len(longest) : at + len(longest) + 1] in f'{self.separator}" \r\n'.encode():
                cells = _cells(line := decode(block[start:end]).rstrip("\r\n"), self.separator)
                if len(set(cells) & set(names)) >= 2 and _is_header(cells):
                    yield start, line

    def cut(self, block: bytes) -> int:
        """Not inside a quoted cell of several lines."""
        if b'"' not in block or not block.count(b'"') % 2:
            return len(block)
        opened = block.rfind(b"\n", 0, block.rfind(b'"')) + 1
        return opened if block.count(b"\n", opened) < RECORD_LINES else len(block)

    def is_whole(self, line: Chunk) -> bool:
        return len(_cells(decode(line.text), self.separator)) >= len(self.columns(line))

    def columns(self, chunk: Chunk) -> list[str]:
        cells = _cells(chunk.header or self.header, self.separator)
        return cells[: max(index for index, cell in enumerate(cells) if cell) + 1]

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        names = self.columns(chunk)
        table = read_cells(chunk.text if chunk.header else b"\n", self.separator, len(names) + 1)
        cells = [pl.col(str(index)) for index in range(len(names) + 1)]
        is_header = pl.all_horizontal(
            cell.str.strip_chars("\ufeff ") == name for cell, name in zip(cells, names, strict=False) if key(name)
        )
        empty = pl.all_horizontal(cell.str.strip_chars().fill_null("") == "" for cell in cells)
        found = {want: cells[names.index(name)] for want, name in spellings(names, wanted).items()}
        return (
            table.filter(~(is_header.fill_null(False) | empty))
            .select(LINE, (cells[-1].fill_null("") != "").alias(BROKEN), **found)
            .with_columns(pl.col(found).str.strip_chars())
            .with_columns(blank(pl.col(name), BLANKS) for name in found)
        )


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


def _cells(line: str, separator: str) -> list[str]:
    row = csv.reader([line[:100_000].replace("\r", "")], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(row, [])]


def _is_name(cell: str) -> bool:
    return bool(re.fullmatch(r"[#@]?[^\W\d][\w .()\[\]{}/:@-]{0,80}", cell)) and "://" not in cell


def _is_header(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(map(_is_name, filled)) >= 0.8 * len(filled) and not any(re.match(r"\d{3}|\w+://", c) for c in filled)
