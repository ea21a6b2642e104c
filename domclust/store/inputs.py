"""The catalog's record of what was read: imports, how far each got, and each named source's options."""

import json
import os
import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from domclust.store.parts import from_micros
from domclust.store.store import Store


@dataclass
class Import:
    """One log, however often it grew or was renamed."""

    id: int
    path: str
    source: str
    format: str
    options: dict[str, Any]
    newest: int | None = None
    flows: int = 0
    skipped: Counter[str] = field(default_factory=Counter)


def list_imports(store: Store) -> list[dict[str, Any]]:
    rows = store.catalog.execute(
        "SELECT id, path, source, format, options, arrived, newest, coalesce(held, 0) AS connections, "
        "flows AS flow_rows, skipped FROM imports LEFT JOIN "
        "(SELECT log, sum(connections) AS held FROM part_imports GROUP BY log) ON log = id ORDER BY id"
    )
    return [
        dict(row)
        | {name: json.loads(row[name]) for name in ("options", "skipped")}
        | {name: from_micros(row[name]) for name in ("arrived", "newest")}
        for row in rows
    ]


def get_import(store: Store, id: int) -> Import | None:
    row = store.catalog.execute("SELECT * FROM imports WHERE id = ?", (id,)).fetchone()
    if row is None:
        return None
    options, skipped = json.loads(row["options"]), Counter(json.loads(row["skipped"]))
    return Import(id, row["path"], row["source"], row["format"], options, row["newest"], row["flows"], skipped)


def last_import(store: Store) -> int:
    """An id is never given out twice, even after an undo."""
    return int(store.get("last_import", 0))


def save_import(store: Store, log: Import, pieces: Iterable[tuple[Any, ...]]) -> None:
    options, skipped, now = json.dumps(log.options), json.dumps(log.skipped), time.time_ns() // 1000
    store.catalog.execute(
        "INSERT OR REPLACE INTO imports VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (log.id, log.path, log.source, log.format, options, now, log.newest, log.flows, skipped),
    )
    store.catalog.executemany("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?)", pieces)
    store.put("last_import", max(log.id, last_import(store)))


def forget_imports(store: Store, ids: Iterable[int]) -> None:
    for id in ids:
        store.catalog.execute("DELETE FROM imports WHERE id = ?", (id,))
        for table in ("pieces", "files", "flow_files"):
            store.catalog.execute(f"DELETE FROM {table} WHERE log = ?", (id,))


def mark_stale(store: Store, ids: Iterable[int]) -> None:
    """These imports are replaced when their logs are next given."""
    store.put("stale_imports", sorted({*ids, *stale_imports(store)}))


def stale_imports(store: Store) -> set[int]:
    return set(store.get("stale_imports", ()))


def pieces(store: Store) -> list[tuple[Any, ...]]:
    return [tuple(row) for row in store.catalog.execute("SELECT * FROM pieces ORDER BY rowid")]


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def unchanged_file(store: Store, path: Path, stamp: str) -> int | None:
    """The import that holds all of the file, if the file is as it was then."""
    query = "SELECT log FROM files WHERE path = ? AND stamp = ?"
    row = store.catalog.execute(query, (os.fsencode(path.absolute()), stamp)).fetchone()
    return int(row[0]) if row else None


def save_file(store: Store, path: Path, stamp: str, log: int) -> None:
    store.catalog.execute("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", (os.fsencode(path.absolute()), stamp, log))


def source_options(store: Store, source: str | None) -> dict[str, Any]:
    row = store.catalog.execute("SELECT options FROM source_options WHERE source = ?", (source,)).fetchone()
    return dict(json.loads(row[0])) if row else {}


def save_source_options(store: Store, source: str, options: dict[str, Any]) -> None:
    store.catalog.execute("INSERT OR REPLACE INTO source_options VALUES (?, ?)", (source, json.dumps(options)))
