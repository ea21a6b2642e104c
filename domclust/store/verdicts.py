"""The verdict log: a SQLite file of its own that only grows, so that judging never waits for a training run.

Each command adds one batch of entries. For a name and source the newest entry counts, unless its batch was undone.
"""

import getpass
import json
import os
import sqlite3
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from domclust.store.store import Store, transaction

SCHEMA = """
CREATE TABLE batches (
    id INTEGER PRIMARY KEY, time INTEGER NOT NULL, author TEXT NOT NULL, action TEXT NOT NULL, subject TEXT,
    size INTEGER NOT NULL, undoes INTEGER REFERENCES batches
);
CREATE TABLE entries (
    id INTEGER PRIMARY KEY, batch INTEGER NOT NULL REFERENCES batches, name TEXT NOT NULL, domain TEXT NOT NULL,
    scope TEXT NOT NULL, typed TEXT, source TEXT NOT NULL, verdict TEXT, category TEXT, note TEXT, expires INTEGER,
    cluster INTEGER, shown INTEGER, judged_by TEXT NOT NULL, judged_at INTEGER NOT NULL
);
CREATE INDEX entries_by_name ON entries (domain, name, scope, source, batch);
CREATE TABLE feeds (batch INTEGER NOT NULL REFERENCES batches, name TEXT NOT NULL, parquet BLOB);
CREATE TRIGGER never_changed BEFORE UPDATE ON entries BEGIN SELECT raise(ABORT, 'the log is append-only'); END;
CREATE TRIGGER never_removed BEFORE DELETE ON entries BEGIN SELECT raise(ABORT, 'the log is append-only'); END
"""


class Entry(NamedTuple):
    name: str
    domain: str
    scope: str  # "domain": the name and all below it; "host": that name alone
    typed: str | None
    source: str  # analyst, feed or cluster; or "skip", for "cannot tell"
    verdict: str | None  # None withdraws the previous entry
    category: str | None = None
    note: str | None = None
    expires: int | None = None  # times are epoch seconds
    cluster: int | None = None
    shown: bool | None = None  # whether this member of the cluster was on the analyst's screen
    judged_by: str | None = None  # by default, the batch's author and time
    judged_at: int | None = None


class VerdictLog:
    def __init__(self, store: Store) -> None:
        self.db = store.database("verdicts.sqlite", SCHEMA)

    @contextmanager
    def batch(self, action: str, subject: str | None, size: int, undoes: int | None = None) -> Iterator[int]:
        """Yields the number of a new batch. What the block adds is kept whole or not at all."""
        with transaction(self.db):
            values = (int(time.time()), author(), action, subject, size, undoes)
            yield self.db.execute("INSERT INTO batches VALUES (NULL, ?, ?, ?, ?, ?, ?)", values).lastrowid or 0

    def stamp(self, batch: int) -> tuple[str, int]:
        return tuple(self.db.execute("SELECT author, time FROM batches WHERE id = ?", (batch,)).fetchone())

    def add(self, batch: int, entries: Iterable[Entry]) -> None:
        who, when = self.stamp(batch)
        self.db.executemany(
            f"INSERT INTO entries VALUES (NULL{', ?' * (1 + len(Entry._fields))})",
            ((batch, *entry[:-2], entry.judged_by or who, entry.judged_at or when) for entry in entries),
        )

    def live(self, domains: Collection[str] | None = None) -> list[Entry]:
        return list(map(Entry._make, self.live_rows(Entry._fields, domains)))

    def live_rows(self, columns: Sequence[str], domains: Collection[str] | None = None) -> list[tuple[Any, ...]]:
        return list(map(tuple, self._live(columns, domains)))

    def live_columns(self, columns: Sequence[str]) -> dict[str, str]:
        """Each column as a JSON array, which reaches a frame twice as fast as rows do."""
        return dict(self._live([f"json_group_array({name}) AS {name}" for name in columns]).fetchone())

    def skipped(self) -> set[str]:
        return {row[0] for row in self._live(["domain"], condition="source = 'skip'")}

    def _live(
        self, columns: Sequence[str], domains: Collection[str] | None = None, condition: str = "TRUE"
    ) -> sqlite3.Cursor:
        """The entries that are not superseded, withdrawn, undone or expired."""
        if domains is not None:
            condition += " AND domain IN (SELECT value FROM json_each(:domains))"
        return self.db.execute(
            f"""SELECT {", ".join(columns)} FROM entries WHERE id IN (
                    SELECT max(id) FROM entries
                    WHERE {condition} AND batch NOT IN (SELECT value FROM json_each(:undone))
                    GROUP BY domain, name, scope, source
                ) AND verdict IS NOT NULL AND (expires IS NULL OR expires > :now)""",
            {"undone": json.dumps([*self.undone()]), "domains": json.dumps([*(domains or ())]), "now": time.time()},
        )

    def undone(self) -> dict[int, int]:
        """Each undone batch, and the batch that undid it. An undo can itself be undone."""
        undone: dict[int, int] = {}
        for batch, target in self.db.execute("SELECT id, undoes FROM batches WHERE undoes ORDER BY id DESC"):
            if batch not in undone:
                undone[target] = batch
        return undone

    def batches(self) -> list[sqlite3.Row]:
        return self.db.execute("SELECT * FROM batches ORDER BY id DESC").fetchall()

    def entries(self, domains: Collection[str], batch: int | None) -> list[sqlite3.Row]:
        """Every entry ever made on these domains, or in this batch, newest first."""
        return self.db.execute(
            """SELECT * FROM entries WHERE domain IN (SELECT value FROM json_each(?)) OR batch = ?
               ORDER BY batch DESC, id""",
            (json.dumps([*domains]), batch),
        ).fetchall()

    def first_judged(self) -> list[sqlite3.Row]:
        """Each name that was ever judged malicious, and when that was first done."""
        query = "SELECT name, min(judged_at) FROM entries WHERE verdict = 'malicious' GROUP BY name"
        return self.db.execute(query).fetchall()

    def categories(self) -> list[str]:
        rows = self.db.execute("SELECT DISTINCT category FROM entries WHERE category IS NOT NULL")
        return [row[0] for row in rows]


def author() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return str(os.getuid())
