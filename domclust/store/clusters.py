"""The record of what became of clusters, and the ids that have been used."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from domclust.store.store import Store


def next_cluster_id(store: Store) -> int:
    return int(store.get("next_cluster", 1))


def record_events(store: Store, events: Iterable[tuple[str, int, int | None, int]], next_id: int) -> None:
    """Each event is its name, the cluster, the other cluster if any, and the cluster's size."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    store.catalog.executemany(
        "INSERT INTO cluster_events (time, event, cluster, other, size) VALUES (?, ?, ?, ?, ?)",
        ((now, *event) for event in events),
    )
    store.put("next_cluster", next_id)


def cluster_events(store: Store, cluster: int | None = None) -> list[dict[str, Any]]:
    """Oldest first; with `cluster`, those that it had a part in."""
    query = "SELECT * FROM cluster_events WHERE ?1 IS NULL OR ?1 IN (cluster, other) ORDER BY id"
    return [
        dict(row) | {"time": datetime.fromisoformat(row["time"])} for row in store.catalog.execute(query, (cluster,))
    ]
