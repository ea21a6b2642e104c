"""Zeek's own table: a #fields header, one separator, no quoting."""

import re
from collections.abc import Collection, Iterator
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, decode, spellings

HEADER = re.compile(rb"#(?:path\W\w+\r?\n(?:#open.*\n)?#)?fields[^\w\n:].*")


class ZeekTsv(Syntax):
    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        return cls() if any(re.match(r"#separator |#fields[^\w:]", line) for line in lines) else None

    def headers(self, block: bytes) -> Iterator[tuple[int, str]]:
        start = block.find(b"#")  # a search for one byte is far quicker than one for a pattern
        while start >= 0:
            found = HEADER.match(block, start) if block[start - 1 : start] in b"\n\xbf" else None
            if found:
                yield start, decode(found[0]).rstrip()
            start = block.find(b"#", found.end() if found else start + 1)

    def columns(self, chunk: Chunk) -> list[str]:
        fields = chunk.header.rpartition("#fields")[2]
        return [*fields[1:].split(fields[0]), "_path"] if fields else []

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        names = self.columns(chunk)[:-1] or ["ts"]
        cells = [str(index) for index in range(len(names) + 1)]
        first, last, extra = pl.col(cells[0]), pl.col(cells[-2]), pl.col(cells[-1])
        table = pl.scan_csv(
            chunk.text.removeprefix(b"\xef\xbb\xbf") or b"\n",
            has_header=False,
            schema=dict.fromkeys(cells, pl.String),
            separator=chunk.header.rpartition("#fields")[2][:1].encode("ascii", "replace").decode() or "\t",
            quote_char=None,
            null_values=dict.fromkeys(cells[:-2], "-"),
            encoding="utf8-lossy",
            truncate_ragged_lines=True,
            missing_columns="insert",
            extra_columns="ignore",
            row_index_name=LINE,
        )
        columns = {want: pl.col(cells[names.index(name)]) for want, name in spellings(names, wanted).items()}
        columns = {
            want: blank(cell.str.strip_chars_end(" ")) if cell.meta.eq(last) else cell for want, cell in columns.items()
        }
        if path := re.match(r"#path\W(\w+)", chunk.header):
            columns["_path"] = pl.lit(path[1])
        is_record = (~first.str.starts_with("#") & (first.str.strip_chars() != "")).fill_null(last.is_not_null())
        broken = last.is_null() | extra.is_not_null()
        return table.select(LINE, broken.alias(BROKEN), is_record.alias("#"), **columns).collect().filter("#").drop("#")
