"""Recognising a log by its content, and cutting it into chunks that can be parsed apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from domclust.errors import UsageError
from domclust.logs.format import Format
from domclust.logs.formats import FORMATS, own
from domclust.logs.mapping import split_unit, suggest, with_mapping
from domclust.logs.options import ReadOptions
from domclust.logs.syntax.base import Chunk, Syntax, decode, key
from domclust.logs.syntax.elff import Elff
from domclust.logs.syntax.json_lines import JsonLines
from domclust.logs.syntax.pairs import Pairs
from domclust.logs.syntax.parquet import Parquet
from domclust.logs.syntax.patterns import Pattern
from domclust.logs.syntax.positional import Positional
from domclust.logs.syntax.spreadsheet import Spreadsheet
from domclust.logs.syntax.zeek_tsv import ZeekTsv
from domclust.logs.text import UnreadableError, count_lines

HEAD = 256 << 10
SYNTAXES: tuple[type[Syntax], ...] = (Parquet, ZeekTsv, Elff, JsonLines, Pattern, Pairs, Spreadsheet, Positional)


class NoLogError(UnreadableError):
    """Nothing suggests that the file was meant as a log."""


@dataclass(frozen=True)
class Layout:
    """All that a worker needs to parse a chunk."""

    syntax: Syntax
    name: str
    options: ReadOptions
    time_unit: str | None = None

    @property
    def format(self) -> Format:
        return with_mapping(FORMATS[self.name], self.options.mapping)


def recognise(path: Path, head: bytes, options: ReadOptions) -> tuple[Layout, Chunk]:
    """The layout of a log that starts with `head`, and its first chunk."""
    if options.format and options.format not in FORMATS:
        raise UsageError(f"There is no format {options.format!r}. The formats are: {', '.join(FORMATS)}.")
    if len(head) == HEAD:
        head = head[: head.rfind(b"\n") + 1] or head
    lines = [line for line in decode(head).split("\n") if line.strip()][:200]
    if re.search(rb"\r[^\r\n]", head[:4000]) and b"\n" not in head.rstrip():
        raise NoLogError("ends its lines with CR alone. Save it with LF or CRLF.")
    if re.match(r'\s*\[\s*\{\s*"', "".join(lines[:3])):
        raise NoLogError("is one JSON array. Make it an object a line, as with: jq -c '.[]'")
    syntax = next(filter(None, (syntax.sniff(lines) for syntax in SYNTAXES)), None) if lines else None
    if syntax is None:
        raise NoLogError(f"is not a log that domclust knows. It reads UTF-8 text in the formats {', '.join(FORMATS)}.")
    chunks = islice(syntax.chunks(path, 1000), 1) if isinstance(syntax, Parquet) else split(syntax, [head])
    first = max(chunks, key=lambda chunk: (bool(chunk.header), len(chunk.text)), default=Chunk(b""))
    columns = syntax.columns(first) if first.text else []
    layout = Layout(syntax, _format_of(columns, options), options)
    for field, text in options.mapping.items():
        column, unit = split_unit(field, text)
        if key(column) not in map(key, columns):
            raise UnreadableError(f"has no column {column!r} for --map {field}. Its columns are: {_listed(columns)}.")
        layout = replace(layout, time_unit=unit) if field == "time" else layout
    return layout, first


def split(syntax: Syntax, blocks: Iterable[bytes], header: str = "", line: int = 1) -> Iterator[Chunk]:
    """Chunks of whole records, each under the header that was last seen."""
    held = b""
    for block in blocks:
        block = held + block
        end = syntax.cut(block)
        block, held, start = block[:end], block[end:], 0
        for offset, following in (*syntax.headers(block), (end, None)):
            if offset > start and following != header:
                yield Chunk(text := block[start:offset], header, line)
                start, line = offset, line + count_lines(text)
            header = following or header
    if held:
        yield Chunk(held, header, line)


def _format_of(columns: list[str], options: ReadOptions) -> str:
    keys = set(map(key, columns))
    if options.format:
        used = with_mapping(FORMATS[options.format], options.mapping).requests.columns
        if sum(not keys.isdisjoint(map(key, names)) for names in used.values()) < 3:
            raise NoLogError(f"is not in the format {options.format}. Its columns are: {_listed(columns)}.")
        return options.format
    for format in FORMATS.values():
        known = keys | set(options.mapping) if format is own.FORMAT else keys
        if any(known.issuperset(map(key, sign.split())) for sign in format.signs):
            return format.name
    raise NoLogError(f"is a table in no known format. Its columns are: {_listed(columns)}.\nTry: {suggest(columns)}")


def _listed(columns: list[str]) -> str:
    return ", ".join(name[:60] for name in columns[:80]) + (", ..." if len(columns) > 80 else "")
