"""Feeds, each a Parquet table inside the verdict log: a million lines are replaced at once and read in a moment."""

import io
import json
from datetime import UTC, datetime

import polars as pl

from domclust.store.verdicts import VerdictLog


def put_feed(log: VerdictLog, batch: int, name: str, entries: pl.DataFrame | None) -> None:
    """Replace a feed, or drop it. The version before stays for `undo`; older ones go, to bound the file."""
    buffer = io.BytesIO()
    if entries is not None:
        who, when = log.stamp(batch)
        stamp = (pl.col("judged_by").fill_null(who), pl.col("judged_at").fill_null(datetime.fromtimestamp(when, UTC)))
        entries.with_columns(stamp).sort("domain").write_parquet(buffer)
    log.db.execute("DELETE FROM feeds WHERE name = ? AND batch < ?", (name, _versions(log).get(name, 0)))
    log.db.execute("INSERT INTO feeds VALUES (?, ?, ?)", (batch, name, buffer.getvalue() or None))


def live_feeds(log: VerdictLog) -> dict[str, pl.LazyFrame]:
    feeds = {}
    for name, batch in _versions(log).items():
        row = log.db.execute("SELECT parquet FROM feeds WHERE name = ? AND batch = ?", (name, batch)).fetchone()
        if row and row[0]:
            feeds[name] = pl.scan_parquet(row[0]).with_columns(feed=pl.lit(name), batch=pl.lit(batch, pl.Int64))
    return feeds


def _versions(log: VerdictLog) -> dict[str, int]:
    query = "SELECT name, max(batch) FROM feeds WHERE batch NOT IN (SELECT value FROM json_each(?)) GROUP BY name"
    return dict(log.db.execute(query, (json.dumps([*log.undone()]),)).fetchall())
