"""One JSON object a line, with nested or dotted keys, maybe behind a syslog prefix or inside an envelope."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, SYSLOG, Chunk, Syntax, blank, decode, key, lines_of, most

Keys = tuple[str, ...]
# Elasticsearch, Splunk's export and Splunk's event collector each wrap the record.
ENVELOPES = ("_source", "result", "event")
SAMPLED = 200


@dataclass(frozen=True)
class JsonLines(Syntax):
    envelope: Keys
    paths: tuple[Keys, ...]

    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        if not most(lines, SYSLOG + r'\s*\{\s*"'):
            return None
        paths = _paths_in(lines)
        wrapped = (name for name in ENVELOPES if sum(path[0] == name for path in paths) * 3 > len(paths) * 2)
        envelope = tuple(wrapped) if ("@timestamp",) not in paths else ()
        return cls(envelope, paths)

    def columns(self, chunk: Chunk) -> list[str]:
        return [self._name(path) for path in self.paths]

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        lines = lines_of(chunk)
        sampled = lines["text"].gather_every(len(lines) // SAMPLED + 1)
        seen = dict.fromkeys((*self.paths, *_paths_in(sampled.to_list())))
        paths = {want: self._paths_to(want, seen) for want in wanted}
        schema, paths = _schema(paths, seen)
        try:
            table = pl.read_ndjson(chunk.text, schema=schema, ignore_errors=True)
            good = lines if len(table) == len(lines) else None
        except pl.exceptions.ComputeError:
            good = None
        if good is None:
            bare = pl.col("text").str.extract(r"\{.*\}", 0)
            objects = lines.with_columns(
                bare.str.replace_all(r'": ?(?:NaN|-?Infinity)\b', '":null')
            )  # Python writes these
            good = objects.filter(pl.col("text").str.json_path_match("$").is_not_null())
            text = good["text"].str.join("\n").item().encode()
            table = pl.read_ndjson(text, schema=schema, ignore_errors=True) if text else pl.DataFrame(schema=schema)
        table = table.with_columns(good[LINE]).select(
            LINE, **{want: pl.coalesce(map(_field, found)) for want, found in paths.items() if found}
        )
        filled = [column.name for column in table.drop(LINE) if column.null_count() < len(table)]
        table = table.select(LINE, *(blank(_scalar(table[name])) for name in filled), pl.lit(False).alias(BROKEN))
        broken = lines.join(good, on=LINE, how="anti").select(LINE, pl.lit(True).alias(BROKEN))
        return pl.concat([table.head(len(good)), broken], how="diagonal") if len(good) < len(lines) else table

    def _name(self, path: Keys) -> str:
        return ".".join(path[len(self.envelope) :] if path[:1] == self.envelope else path)

    def _paths_to(self, want: str, seen: Collection[Keys]) -> list[Keys]:
        """Where the column was seen, or else where it may yet appear."""
        found = [path for path in seen if key(self._name(path)) == key(want)]
        flat, nested = (*self.envelope, want), (*self.envelope, *want.split("."))
        return found or list(dict.fromkeys([flat, nested, (*self.envelope, want.replace(".", "_"))]))


def _paths_in(lines: list[str]) -> tuple[Keys, ...]:
    def walk(value: Any, path: Keys) -> Iterator[Keys]:
        if isinstance(value, dict) and len(path) < 6:
            for name, item in value.items():
                yield from walk(item, (*path, decode(name.encode(errors="replace"))))
        elif path and value is not None:
            yield path

    paths: dict[Keys, None] = {}
    for line in lines:
        try:
            paths |= dict.fromkeys(walk(json.loads(line[line.find("{") : line.rfind("}") + 1]), ()))
        except (ValueError, RecursionError):
            continue
    return tuple(paths)


def _schema(paths: dict[str, list[Keys]], seen: Collection[Keys]) -> tuple[pl.Schema, dict[str, list[Keys]]]:
    """A key is read as text or as an object, not both: of two paths that disagree, one that was seen wins."""

    def as_type(tree: dict[str, Any]) -> dict[str, Any]:
        return {name: pl.Struct(as_type(branch)) if branch else pl.String for name, branch in tree.items()}

    kept: list[Keys] = []
    for path in sorted({path for found in paths.values() for path in found}, key=lambda path: (path not in seen, path)):
        rivals = (*kept, *seen) if path not in seen else kept
        if not any(path[: len(other)] == other or other[: len(path)] == path for other in rivals):
            kept.append(path)
    root: dict[str, Any] = {}
    for path in kept:
        branch = root
        for name in path:
            branch = branch.setdefault(name, {})
    return pl.Schema(as_type(root)), {want: [path for path in found if path in kept] for want, found in paths.items()}


def _field(path: Keys) -> pl.Expr:
    field = pl.col(path[0])
    for name in path[1:]:
        field = field.struct.field(name)
    return field


def _scalar(column: pl.Series) -> pl.Expr:
    """An array stands for its first item."""
    text = pl.col(column.name)
    if not column.str.starts_with("[").any():
        return text
    first = text.str.extract(r'^\["?([^"]*?)(?:"|, |\]$)')
    is_array = text.str.contains(r'^\[(?:".*"|[-0-9., ]*)\]$')  # and not an address in brackets
    return pl.when(is_array).then(first).otherwise(text).alias(column.name)
