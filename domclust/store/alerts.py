"""The alerts that runs have raised."""

import json
import time
from collections.abc import Collection, Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from domclust.changes.kinds import TYPES
from domclust.store.store import Store

PAGE = 10_000


def add_alerts(store: Store, alerts: Iterable[tuple[str, str, str]]) -> None:
    """Each is a type, a message and a JSON object."""
    store.catalog.executemany(f"INSERT INTO alerts VALUES (NULL, {int(time.time())}, ?, ?, ?)", alerts)


def last_alert(store: Store, before: datetime | None = None) -> int:
    query = "SELECT id FROM alerts WHERE ?1 IS NULL OR time < ?1 ORDER BY id DESC LIMIT 1"
    row = store.catalog.execute(query, (before and before.timestamp(),)).fetchone()
    return int(row[0]) if row else 0


def count_alerts(store: Store, after: int = 0, types: Collection[str] = TYPES) -> dict[str, int]:
    query = "SELECT count(*) FROM alerts WHERE type = ? AND id > ?"
    return {name: count for name in types if (count := store.catalog.execute(query, (name, after)).fetchone()[0])}


def read_alerts(store: Store, after: int = 0, types: Collection[str] = TYPES) -> Iterator[dict[str, Any]]:
    """Oldest first, and a page at a time: an open query would let a slow reader hold up the writer."""
    while page := _select(store, after, types, f"id LIMIT {PAGE}"):
        yield from page
        after = page[-1]["id"]


def newest_alerts(store: Store, after: int, types: Collection[str], most: int) -> list[dict[str, Any]]:
    return _select(store, after, types, f"id DESC LIMIT {most:d}")


def drop_alerts(store: Store, before: datetime) -> None:
    store.catalog.execute("DELETE FROM alerts WHERE time < ?", (before.timestamp(),))


def _select(store: Store, after: int, types: Collection[str], order: str) -> list[dict[str, Any]]:
    # The plus keeps SQLite off the index by type, with which it would sort every alert for each page.
    query = f"SELECT * FROM alerts WHERE id > ? AND +type IN (SELECT value FROM json_each(?)) ORDER BY {order}"
    return [
        {
            "id": row["id"],
            "time": datetime.fromtimestamp(row["time"], UTC),
            "type": row["type"],
            "severity": TYPES[row["type"]].value,
            "message": row["message"],
            **json.loads(row["details"]),
        }
        for row in store.catalog.execute(query, (after, json.dumps([*types]))).fetchall()
    ]
