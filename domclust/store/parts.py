"""The catalog's list of live parts, and the facts about stored traffic that need no part to be opened."""

from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime, timedelta
from typing import Any

from domclust.store.store import Store


@dataclass(frozen=True)
class Part:
    """One day of one batch. `first` and `last` are in microseconds; `keyed` says that flow rows can still join it."""

    batch: str
    day: str
    connections: int
    first: int
    last: int
    generation: int
    keyed: bool

    @property
    def path(self) -> str:
        return f"bags/day={self.day}/{self.batch}.parquet"


def generation(store: Store) -> int:
    """Rises with each commit that changes traffic."""
    return int(store.get("generation", 0))


def rewritten(store: Store) -> int:
    """The last generation at which stored connections were removed."""
    return int(store.get("rewritten", 0))


def counts(store: Store) -> dict[str, Any]:
    total, first, last = store.catalog.execute("SELECT total(connections), min(first), max(last) FROM parts").fetchone()
    names = store.get("names", {})
    return {
        "connections": int(total),
        "domains": names.get("domain", 0),
        "clients": names.get("client", 0),
        "first": from_micros(first),
        "last": from_micros(last),
    }


def days(store: Store) -> dict[date, int]:
    """Connections a day, in order."""
    rows = store.catalog.execute("SELECT day, sum(connections) FROM parts GROUP BY day ORDER BY day")
    return {date.fromisoformat(day): connections for day, connections in rows}


def sources(store: Store) -> list[dict[str, Any]]:
    """For each source: its `name`, the time of its `newest` record, and when data last `arrived`."""
    rows = store.catalog.execute("SELECT source, max(newest), max(arrived) FROM imports GROUP BY 1 ORDER BY 1")
    return [{"name": name, "newest": from_micros(new), "arrived": from_micros(arrived)} for name, new, arrived in rows]


def live_parts(
    store: Store, since: date | None = None, until: date | None = None, after: int | None = None
) -> list[Part]:
    """`since` and `until` are both included."""
    rows = store.catalog.execute(
        "SELECT * FROM parts WHERE day BETWEEN ? AND ? AND generation > ? ORDER BY day, first, last, batch",
        (f"{since or date.min}"[:10], f"{until or date.max}"[:10], after or 0),
    )
    return [Part(*row) for row in rows]


def parts_of(store: Store, column: str, values: Iterable[object]) -> set[Part]:
    """The parts with anything from the imports whose `column` has one of the values."""
    query = (
        "SELECT parts.* FROM parts JOIN part_imports USING (batch, day) JOIN imports ON id = log "
        f"WHERE imports.{column} = ?"
    )
    return {Part(*row) for value in values for row in store.catalog.execute(query, (value,))}


def imports_in(store: Store) -> dict[tuple[str, str], set[int]]:
    """By batch and day, the imports that have connections in a part."""
    holders: dict[tuple[str, str], set[int]] = {}
    for batch, day, log in store.catalog.execute("SELECT batch, day, log FROM part_imports WHERE connections"):
        holders.setdefault((batch, day), set()).add(log)
    return holders


def replace_parts(store: Store, old: Iterable[Part], new: Mapping[Part, Mapping[int, int]]) -> None:
    """`new` gives each part's connections by import."""
    keys = [(part.batch, part.day) for part in old]
    store.catalog.executemany("DELETE FROM parts WHERE batch = ? AND day = ?", keys)
    store.catalog.executemany("DELETE FROM part_imports WHERE batch = ? AND day = ?", keys)
    store.catalog.executemany("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", map(astuple, new))
    store.catalog.executemany(
        "INSERT INTO part_imports VALUES (?, ?, ?, ?)",
        ((part.batch, part.day, *share) for part, shares in new.items() for share in shares.items()),
    )


def add_names(store: Store, kind: str, names: Iterable[str], afresh: bool) -> None:
    known = store.get("names", {})
    if afresh:
        store.catalog.execute("DELETE FROM traffic_names WHERE kind = ?", (kind,))
    added = store.catalog.executemany("INSERT OR IGNORE INTO traffic_names VALUES (?, ?)", ((kind, n) for n in names))
    store.put("names", known | {kind: added.rowcount + (0 if afresh else known.get(kind, 0))})


def from_micros(micros: int | None) -> datetime | None:
    return None if micros is None else datetime.fromtimestamp(0, UTC) + timedelta(microseconds=micros)
