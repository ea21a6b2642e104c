"""key=value pairs: parted by spaces with quoted values, parted by tabs, or as in CEF."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, key, lines_of, most

KEY = r"[A-Za-z][A-Za-z0-9_.()-]*"
CEF = r"CEF: ?[0-9]\|(?:(?:\\.|[^|\\])*\|){6}"
# The date that a line starts with, whether the product or syslog put it there.
STAMP = (
    r"^(?:<[0-9]+>[0-9]? ?)?([0-9]{4}-[0-9-]{5}[T ][0-9:.]+(?:[Zz]|[+-][0-9:]+)?"
    r"|(?:[A-Z][a-z]{2} +){1,2}[0-9]+ (?:[0-9]{4} )?[0-9:]{8}(?: [0-9]{4})?)"
)
UNESCAPED = {"\\\\": "\\", "\\=": "=", '\\"': '"', "\\|": "|"}

Dialect = Literal["spaces", "tabs", "cef"]


@dataclass(frozen=True)
class Pairs(Syntax):
    dialect: Dialect
    last_keys: frozenset[str] = frozenset()

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        lines = [line[:4000] for line in lines]
        tests: dict[Dialect, str] = {
            "cef": rf".{{0,200}}{CEF}",
            "tabs": rf"(?>.*?(?:\t|    ){KEY}=){{4}}",
            "spaces": rf"(?>.*?(?:^| ){KEY}=){{4}}",
        }
        for dialect, pattern in tests.items():
            if most(lines, pattern):
                ends = (re.findall(rf"\s({KEY})=", line)[-1:] for line in lines[: max(1, len(lines) - 1)])
                return cls(dialect, frozenset(name for end in ends for name in end))
        return None

    def columns(self, chunk: Chunk) -> list[str]:
        keys = self._pairs(lines_of(chunk))["key"].unique(maintain_order=True).to_list()
        return [*keys, "stamp", *(["cef_vendor"] if self.dialect == "cef" else [])]

    def is_whole(self, line: Chunk) -> bool:
        return line.text.count(b'"') % 2 == 0 and any(f"{name}=".encode() in line.text for name in self.last_keys)

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        lines = lines_of(chunk)
        pairs, by_key = self._pairs(lines), {key(want): want for want in wanted}
        names = {name: by_key[key(name)] for name in pairs["key"].unique().to_list() if key(name) in by_key}
        broken = ~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(pairs["row"].unique().implode())
        pairs = pairs.with_columns(pl.col("key").replace_strict(names, default=None, return_dtype=pl.String))
        pairs = pairs.drop_nulls("key").with_columns(blank(_unquoted(pl.col("value"))))
        columns = {
            name: pl.repeat(None, len(lines), dtype=pl.String, eager=True).scatter(found["row"], found["value"])
            for (name,), found in pairs.partition_by("key", as_dict=True).items()
        }
        text = pl.col("text")
        made = {"stamp": text.str.extract(STAMP), "cef_vendor": text.str.extract(r"CEF: ?[0-9]\|([^|]*)")}
        return lines.select(
            LINE, broken.alias(BROKEN), **({name: made[name] for name in made if name in wanted} | columns)
        )

    def _pairs(self, lines: pl.DataFrame) -> pl.DataFrame:
        """The row, key and value of each pair. Text inside a value is never taken for a key."""
        text = pl.col("text")
        if self.dialect == "spaces":
            pairs = text.str.extract_all(rf'{KEY}=(?:"(?:\\.|[^"\\])*"|[^ ]*)')
        elif self.dialect == "tabs":
            pairs = text.str.replace_all("    ", "\t", literal=True).str.split("\t")
        else:  # a value may hold spaces, and runs up to the next key
            extension = text.str.strip_prefix(text.str.extract(f"^.*?{CEF}", 0))
            pairs = extension.str.replace_all(f" {KEY}=", "\n$0").str.split("\n ")
        pair = pl.col("text").str.splitn("=", 2).struct.rename_fields(["key", "value"]).struct.unnest()
        return lines.select(pairs).with_row_index("row").explode("text").select("row", pair).drop_nulls()


def _unquoted(value: pl.Expr) -> pl.Expr:
    value = value.str.strip_chars()
    bare = pl.when(value.str.starts_with('"')).then(value.str.strip_chars('"')).otherwise(value)
    return bare.str.replace_many(UNESCAPED)
