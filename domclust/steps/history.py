"""What was judged, by whom and when; and taking it back."""

import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from domclust.errors import DomclustError
from domclust.steps.names import to_name
from domclust.store.store import Store, transaction
from domclust.store.verdicts import VerdictLog, author


def batches(store: Store) -> list[dict[str, Any]]:
    """A row for each command that changed the verdicts, newest first."""
    log = VerdictLog(store)
    undone = log.undone()
    return [_batch(row) | {"undone_by": undone.get(row["id"])} for row in log.batches()]


def history(store: Store, names: Iterable[str] = (), batch: int | None = None) -> list[dict[str, Any]]:
    """Every entry on these names' domains and hosts, or in one batch, newest first; then what feeds now say of them."""
    from domclust.steps.verdicts import recorded

    log = VerdictLog(store)
    domains = {to_name(text).domain for text in names}
    made = {row["batch"]: row for row in batches(store)}
    if batch is not None and batch not in made:
        raise _no_batch(batch)
    entries = log.entries(domains, batch)
    live = {number for (number,) in log.live_rows(("id",), {entry["domain"] for entry in entries})}
    rows = [_entry(entry, entry["id"] in live, bool(made[entry["batch"]]["undone_by"])) for entry in entries]
    listed = recorded(store, among=domains).filter(source="feed").drop("paths")
    rows += [row | {"typed": None, "state": "current"} for row in listed.to_dicts()]
    return [row | {"domain": row.pop("name"), "action": made[row["batch"]]["action"]} for row in rows]


def undo(store: Store, batch: int | None = None) -> dict[str, Any]:
    """Take back a whole batch, by default this user's last, and return it. Undoing an undo restores what it took."""
    log = VerdictLog(store)
    with transaction(log.db):
        undone = log.undone()
        rows = {row["id"]: row for row in log.batches()}
        if batch is None:
            mine = (n for n, row in rows.items() if row["author"] == author() and not row["undoes"] and n not in undone)
            if (batch := next(mine, None)) is None:
                raise DomclustError(f"{author()} has nothing to undo. `label history` numbers everyone's batches.")
        if batch not in rows:
            raise _no_batch(batch)
        if batch in undone:
            raise DomclustError(f"Batch {batch} is undone already. To restore it: domclust label undo {undone[batch]}")
        with log.batch("undo", f"batch {batch}", rows[batch]["size"], undoes=batch) as number:
            return _batch(rows[batch]) | {"undone_by": number}


def _entry(entry: sqlite3.Row, live: bool, undone: bool) -> dict[str, Any]:
    expires = _time(entry["expires"]) if entry["expires"] else None
    states = {
        "current": live,
        "undone": undone,
        "unset": entry["verdict"] is None,
        "expired": expires and expires <= datetime.now(UTC),
    }
    return {key: value for key, value in dict(entry).items() if key != "id"} | {
        "judged_at": _time(entry["judged_at"]),
        "expires": expires,
        "shown": None if entry["shown"] is None else bool(entry["shown"]),
        "feed": None,
        "state": next((state for state, holds in states.items() if holds), "replaced"),
    }


def _batch(row: sqlite3.Row) -> dict[str, Any]:
    facts = {"action": row["action"], "subject": row["subject"], "names": row["size"]}
    return {"batch": row["id"], "time": _time(row["time"]), "by": row["author"], **facts}


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC)


def _no_batch(batch: int) -> DomclustError:
    return DomclustError(f"There is no batch {batch}. `label history` lists them.")
