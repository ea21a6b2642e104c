"""Fetch the alerts that runs have raised."""

from collections.abc import Collection
from typing import Any

from domclust.changes.kinds import TYPES, Severity
from domclust.errors import UsageError
from domclust.store.alerts import newest_alerts
from domclust.store.store import Store


def alert_types(least: Severity = Severity.info, named: Collection[str] = ()) -> list[str]:
    """The types of at least this severity, and among those named, if any are."""
    if unknown := set(named) - TYPES.keys():
        raise UsageError(f"There is no alert type {min(unknown)!r}. The types are: {', '.join(TYPES)}.")
    enough = list(Severity)[: list(Severity).index(least) + 1]
    return [name for name, severity in TYPES.items() if severity in enough and name in (named or TYPES)]


def digest(store: Store, after: int, counts: dict[str, int], most: int) -> list[dict[str, Any]]:
    """A screenful, most urgent first: the newest of each type, so that one type does not crowd out the others."""
    rows: list[dict[str, Any]] = []
    for done, name in enumerate(sorted(counts, key=counts.__getitem__)):
        rows += newest_alerts(store, after, [name], (most - len(rows)) // (len(counts) - done))
    return sorted(rows, key=lambda row: (list(TYPES).index(row["type"]), row["id"]))
