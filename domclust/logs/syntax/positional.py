"""CSV without a header, as Palo Alto and some Zscaler feeds send it. Its columns are named 1, 2, and so on."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, decode, most
from domclust.logs.syntax.cells import cells_of, read_cells

PALO_ALTO = r"[^,]*,\d{4}[/-][^,]+,[^,]*,[A-Z-]{4,},[^,]*,\d*,\d{4}[/-]"


@dataclass(frozen=True)
class Positional(Syntax):
    """A `maker` that is plain from the lines is given as a column, for a format to know."""

    separator: str
    width: int
    maker: str | None = None

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        if most(lines, PALO_ALTO):
            return cls(",", 42, "pan-os")
        for separator in ",\t;|":
            width, count = Counter(len(cells_of(line, separator)) for line in lines).most_common(1)[0]
            if width >= 3 and count >= 0.8 * len(lines):
                return cls(separator, width)
        return None

    def columns(self, chunk: Chunk) -> list[str]:
        return [*map(str, range(1, self.width + 1)), *filter(None, [self.maker])]

    def is_whole(self, line: Chunk) -> bool:
        return len(cells_of(decode(line.text), self.separator)) >= self.width

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        found = {want: blank(pl.col(str(int(want) - 1))) for want in wanted if want.isdecimal() and int(want)}
        table = read_cells(chunk.text, self.separator, max([3, *map(int, found)]))
        rows = table.filter(pl.any_horizontal(pl.col("0", "1", "2").str.strip_chars() != ""))
        return rows.select(LINE, pl.col("2").is_null().alias(BROKEN), **found)
