"""Lines of fixed shape: Squid's native access.log, and the common and combined logs."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, SYSLOG, Chunk, Syntax, blank, lines_of, most, spellings

# What an admin has appended is there for --map.
EXTRAS = r"(?:[ \t]+(?P<extra1>[^ \t]+))?(?:[ \t]+(?P<extra2>[^ \t]+))?"
NATIVE = (
    r"(?P<ended>[0-9]+\.[0-9]+) +(?P<elapsed>-?[0-9]+) +(?P<remotehost>[^ ]+) +(?P<code>[^ /]+)/(?P<status>[0-9-]+) +"
    r"(?P<bytes>[0-9-]+) +(?P<method>[^ ]+) +(?P<url>.+?) +(?P<user>\"[^\"]*\"|[^ ]+) +"
    r"(?P<hierarchy>[A-Z_-]+)/(?P<peer>[^ ]+) +(?P<type>[^ \t]+)"
).replace(" +", r"[ \t]+")
COMMON = (
    (
        r"(?P<remotehost>[^ ]+) [^ ]+ (?P<user>[^\[]+) \[(?P<ended>[^\]]+)\] "
        r'"(?P<method>[^ ]+) (?P<url>.*?)(?: [A-Z]+/[0-9.]+)?" (?P<status>[0-9-]+) (?P<bytes>[0-9-]+)'
        r'(?: "(?P<referrer>.*?)" "(?P<agent>.*)")?(?: (?P<code>[A-Z_]+):[A-Z_]+)?'
    )
    .replace(" ", " +")
    .replace("[^ +]", "[^ ]")
)


@dataclass(frozen=True)
class Pattern(Syntax):
    pattern: str
    last: str | None = None  # the last column that the log's first line has

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        lines = [line[:2000] for line in lines]
        for body in (NATIVE, COMMON):
            for prefix in ("", rf"{SYSLOG}(?:Info: )?\s*"):
                pattern = f"^{prefix}{body}{EXTRAS}"
                found = [match for line in lines if (match := re.match(pattern, line))]
                if most(lines, pattern) and (prefix or len(found) == len(lines)):
                    return cls(pattern, found[0].lastgroup)
        return None

    def columns(self, chunk: Chunk) -> list[str]:
        return list(re.compile(self.pattern).groupindex)

    def is_whole(self, line: Chunk) -> bool:
        return self._fields(line)[self.last or LINE].null_count() == 0

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        found = {want: blank(pl.col(name)) for want, name in spellings(self.columns(chunk), wanted).items()}
        return self._fields(chunk).select(LINE, pl.col("ended").is_null().alias(BROKEN), **found)

    def _fields(self, chunk: Chunk) -> pl.DataFrame:
        return lines_of(chunk).with_columns(pl.col("text").str.extract_groups(self.pattern)).unnest("text")
