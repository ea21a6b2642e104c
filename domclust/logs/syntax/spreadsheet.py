"""A table with a header row, as a program or a spreadsheet saves it: CSV, TSV and their kin."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, decode, key, spellings
from domclust.logs.syntax.cells import RECORD_LINES, cells_of, read_cells

SEPARATORS = ",\t;|"
BLANKS = ("", "-", "NA", "N/A", "n/a", "#N/A", "null", "NULL", "None", "NaN", "nan")


@dataclass(frozen=True)
class Spreadsheet(Syntax):
    separator: str
    header: str

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        """The header is the first line of names that is about as wide as the rows. What is above it is a title."""
        widths = {mark: [sum(map(bool, cells_of(line, mark))) for line in lines[:30]] for mark in SEPARATORS}
        tables = [
            (-sum(map(_is_name, cells_of(line, mark))), index, mark)
            for mark in SEPARATORS
            for index, line in enumerate(lines[:30])
            if widths[mark][index] >= 2 and _is_header(cells_of(line, mark))
        ]
        return cls(min(tables)[2], lines[min(tables)[1]].rstrip("\r")) if tables else None

    def headers(self, block: bytes) -> Iterator[tuple[int, str]]:
        """Exports are often joined end to end, each with its header."""
        names = [name for name in cells_of(self.header, self.separator) if name]
        longest, end = max(names, key=len).encode(), 0
        while (at := block.find(longest, end)) >= 0:
            start, end = block.rfind(b"\n", 0, at) + 1, block.find(b"\n", at) + 1 or len(block)
            if block[at + len(longest) : at + len(longest) + 1] in f'{self.separator}" \r\n'.encode():
                cells = cells_of(line := decode(block[start:end]).rstrip("\r\n"), self.separator)
                if len(set(cells) & set(names)) >= 2 and _is_header(cells):
                    yield start, line

    def cut(self, block: bytes) -> int:
        """Not inside a quoted cell of several lines."""
        if b'"' not in block or not block.count(b'"') % 2:
            return len(block)
        opened = block.rfind(b"\n", 0, block.rfind(b'"')) + 1
        return opened if block.count(b"\n", opened) < RECORD_LINES else len(block)

    def is_whole(self, line: Chunk) -> bool:
        return len(cells_of(decode(line.text), self.separator)) >= len(self.columns(line))

    def columns(self, chunk: Chunk) -> list[str]:
        cells = cells_of(chunk.header or self.header, self.separator)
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


def _is_name(cell: str) -> bool:
    return bool(re.fullmatch(r"[#@]?[^\W\d][\w .()\[\]{}/:@-]{0,80}", cell)) and "://" not in cell


def _is_header(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return sum(map(_is_name, filled)) >= 0.8 * len(filled) and not any(re.match(r"\d{3}|\w+://", c) for c in filled)
