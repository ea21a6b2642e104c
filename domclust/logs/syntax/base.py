"""What every syntax provides."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Self

import polars as pl

# What a syntax adds to its table: the offset of a row's line in the chunk, and whether that line is malformed.
LINE = "#line"
BROKEN = "#broken"
BLANKS = ("", "-")
# A priority, a date and a sender, as a syslog daemon puts them before a message.
SYSLOG = (
    r"(?:<\d+>\d? ?)?"
    r"(?:(?:[A-Z][a-z]{2} +\d+ (?:\d{4} )?\d\d:\d\d:\d\d|\d{4}-\d\d-\d\dT\S+) \S+ (?:\S+: |\S+ \S+ \S+ - )?)?"
)


@dataclass(frozen=True)
class Chunk:
    """Whole lines under one header."""

    text: bytes
    header: str = ""
    first_line: int = 1


class Syntax(ABC):
    @classmethod
    @abstractmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        """The syntax of a log that starts with these lines, if it is this one."""

    @abstractmethod
    def columns(self, chunk: Chunk) -> list[str]:
        """The names of the columns in a small chunk, as the log spells them."""

    @abstractmethod
    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        """A row for each line but comments and empty ones, with those of the wanted columns that exist."""

    def headers(self, block: bytes) -> Iterator[tuple[int, str]]:
        """Each header in a block, with its offset."""
        return iter(())

    def cut(self, block: bytes) -> int:
        """Where the block's last whole record ends."""
        return len(block)

    def is_whole(self, line: Chunk) -> bool:
        """False if the line stops early, although `read` would take it."""
        return True


def key(name: str) -> str:
    """A column's name without its spelling: id.orig_h, id_orig_h and "ID Orig H" are one."""
    return "_".join(re.findall(r"\w+", name.lower()))


def spellings(names: Collection[str], wanted: Collection[str]) -> dict[str, str]:
    """For each wanted column that is among the names, the first name that spells it."""
    by_key = {key(name): name for name in reversed(list(names))}
    return {want: name for want in wanted if (name := want if want in names else by_key.get(key(want)))}


def decode(text: bytes) -> str:
    return text.decode("utf-8-sig", errors="replace")


def lines_of(chunk: Chunk) -> pl.DataFrame:
    """The lines that hold anything, in the column `text`."""
    text = chunk.text if chunk.text.isascii() else decode(chunk.text).encode()
    lines = pl.read_lines(text, name="text", row_index_name=LINE)
    return lines.filter(pl.col("text").str.strip_chars() != "")


def blank(text: pl.Expr, words: Collection[str] = BLANKS) -> pl.Expr:
    return pl.when(pl.all_horizontal(text != word for word in words)).then(text).name.keep()


def most(lines: list[str], pattern: str) -> bool:
    """Whether enough of a log's first lines have the pattern. A log may start with a torn line or a banner."""
    return sum(bool(re.match(pattern, line)) for line in lines) * 4 >= max(len(lines), 1)
