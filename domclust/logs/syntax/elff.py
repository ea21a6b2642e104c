"""The W3C extended log format: a #Fields header, then cells parted by spaces or tabs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, SYSLOG, Chunk, Syntax, blank, decode, spellings
from domclust.logs.syntax.cells import read_cells

HEADER = re.compile(rb"#Fields:.*")


@dataclass(frozen=True)
class Elff(Syntax):
    prefixed: bool

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        header = next((line for line in lines if re.match(rf"{SYSLOG}#Fields:", line)), None)
        return None if header is None else cls(not header.startswith("#"))

    def headers(self, block: bytes) -> Iterator[tuple[int, str]]:
        for found in HEADER.finditer(block):
            start = block.rfind(b"\n", 0, found.start()) + 1
            if re.fullmatch(SYSLOG, decode(block[start : found.start()])):
                yield start, decode(found[0]).rstrip()

    def columns(self, chunk: Chunk) -> list[str]:
        return chunk.header.split()[1:]

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        names, text = self.columns(chunk) or ["date"], chunk.text
        separator = "\t" if "\t" in chunk.header else " "
        if self.prefixed:
            text = re.sub(f"(?m)^{SYSLOG}".encode(), b"", text)
        if separator == " " and b"  " in text:
            text = re.sub(b"  +", b" ", text)
        first, last = pl.col("0"), pl.col(str(len(names) - 1))
        found = {want: blank(pl.col(str(names.index(name)))) for want, name in spellings(names, wanted).items()}
        rows = read_cells(text, separator, len(names)).filter(first != "", ~first.str.starts_with("#"))
        return rows.select(LINE, (last.is_null() | (not chunk.header)).alias(BROKEN), **found)
