"""Verdicts from a file: an analyst's table, or a feed. An import is one batch, recorded whole or not at all."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import polars as pl

from domclust.bags.domains import is_internal
from domclust.errors import DomclustError, UsageError
from domclust.outputs.spreadsheet import unguarded
from domclust.steps.files import read_text
from domclust.steps.names import few
from domclust.steps.observer import SILENT, Observer
from domclust.steps.verdicts import recorded
from domclust.store.feeds import live_feeds, put_feed
from domclust.store.store import Store
from domclust.store.verdicts import Entry, VerdictLog
from domclust.verdicts.feeds import read_feed
from domclust.verdicts.frame import COLUMNS, TIMES
from domclust.verdicts.kinds import SOURCES, Spellings
from domclust.verdicts.tables import interpret, read_table, refuse

KEY = ("name", "scope", "source", "feed")
ALLOW_LIST = re.compile(r"allow|white|trusted|benign|legit|known.?good|safe.?list", re.IGNORECASE)


@dataclass(frozen=True)
class Defaults:
    """For the rows that do not say."""

    verdict: str | None = None
    category: str | None = None
    note: str | None = None
    expires: datetime | None = None


@dataclass(frozen=True)
class Imported:
    batch: int | None  # None if the table had no verdicts
    malicious: int
    legitimate: int
    skipped: int


def import_table(store: Store, path: Path, defaults: Defaults = Defaults(), observer: Observer = SILENT) -> Imported:
    """Record a table as analyst verdicts, or with the sources that `label list` wrote. Any bad row stops it all."""
    with _reading(path) as text:
        sheet = read_table(text)
        if sheet is None and defaults.verdict:
            sheet = read_feed(text).drop("verdict", strict=False)
        if sheet is None:
            raise DomclustError(
                "no header names both a domain and a verdict column. For a plain list, add --verdict or --feed NAME; "
                "to save verdicts for importing, use `label list --csv`."
            )
        cells = _filled(sheet, defaults)
        guessed = pl.col("source").str.to_lowercase().eq_missing("propagated") if "source" in cells else pl.lit(False)
        if count := len(cells.filter(guessed)):
            observer.warn(f"Left out {count:,} propagated verdicts. To confirm them, remove the source column.")
        if len(blank := cells.filter(pl.col("verdict").is_null())):
            observer.warn(f"Left out {len(blank):,} rows without a verdict: lines {few(map(str, blank['line']))}.")
        rows = interpret(cells.filter(~guessed).drop_nulls("verdict"))
        refuse(rows.filter(pl.col("name").is_null()), "typed", "is not a domain, a host, an address or a URL")
        source = pl.when(pl.col("source").is_in(SOURCES)).then("source").otherwise(pl.lit("analyst"))
        rows = rows.with_columns(
            source=source, feed=pl.when(source == "feed").then(pl.col("feed").fill_null(path.stem))
        )
        differs = pl.col("verdict") != pl.col("verdict").first().over(KEY)
        refuse(rows.filter(differs), "typed", "has the opposite verdict on an earlier line. Keep one of them")
    earlier = recorded(store, ("name", "scope", "source", "verdict")).filter(source="analyst")
    flipped = rows.join(earlier, on=KEY[:3]).filter(pl.col("verdict") != pl.col("verdict_right"))
    result = _record(store, "import", path.name, rows, defaults, len(sheet) - len(rows))
    if len(flipped):
        observer.note(f"This reverses the verdict on {few(flipped['name'].sort())}.")
    if len(hosts := rows.filter(scope="host", source="analyst")):
        observer.note(f"A verdict on a host or URL covers that host alone: {few(hosts['name'])}.")
    return result


def import_feed(
    store: Store, path: Path, feed: str, defaults: Defaults = Defaults(), observer: Observer = SILENT
) -> Imported:
    """Replace the named feed. Lines that name no public host are counted and left out."""
    if not feed.strip():
        raise UsageError("The feed needs a name, such as --feed urlhaus.")
    with _reading(path) as text:
        sheet = read_feed(text)
        if defaults.verdict or "verdict" not in sheet:
            verdict = pl.lit(defaults.verdict or _usual_verdict(store, feed, path))
            own = "verdict" in sheet and "rank" not in sheet
            sheet = sheet.with_columns(verdict=pl.col("verdict").fill_null(verdict) if own else verdict)
        every = interpret(_filled(sheet, defaults))
        # Hosts files name localhost and the like, and no feed can know the names inside a network.
        local = [
            name for name in every["name"].filter(~every["name"].str.contains(r"\.(com|net|org)$")) if is_internal(name)
        ]
        rows = every.filter(~pl.col("name").is_in([*local, "0.0.0.0", "localhost.localdomain"]))
        bad = every.filter(pl.col("name").is_null())
        if len(rows) <= len(bad):
            raise DomclustError(f"this is not a feed: {len(rows):,} of its {len(every):,} entries name a public host.")
    if len(bad):
        observer.warn(f"{path}: left out {len(bad):,} entries that name no host: lines {few(map(str, bad['line']))}.")
    rows = rows.with_columns(source=pl.lit("feed"), feed=pl.lit(feed))
    return _record(store, "feed", f"{feed} from {path.name}", rows, defaults, len(every) - len(rows))


def drop_feed(store: Store, feed: str) -> int:
    log = VerdictLog(store)
    feeds = live_feeds(log)
    if feed not in feeds:
        raise DomclustError(f"There is no feed named {feed!r}. The store has: {few(feeds, 20) or 'none'}.")
    with log.batch("unset", f"feed {feed}", feeds[feed].select(pl.len()).collect().item()) as batch:
        put_feed(log, batch, feed, None)
    return batch


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    try:
        yield read_text(path)
    except DomclustError as error:
        raise type(error)(f"{path}: {error} Nothing was imported.") from None


def _filled(sheet: pl.DataFrame, defaults: Defaults) -> pl.DataFrame:
    given = {"verdict": defaults.verdict, "category": defaults.category, "note": defaults.note}
    return sheet.with_columns(unguarded(pl.selectors.string())).with_columns(
        pl.coalesce(pl.col(f"^{name}$"), pl.lit(value, pl.String)).alias(name) for name, value in given.items()
    )


def _usual_verdict(store: Store, feed: str, path: Path) -> str:
    """A bare list is a threat feed, unless it replaces an allow-list or is named like one."""
    before = live_feeds(VerdictLog(store)).get(feed)
    if before is not None and len(verdicts := before.select("verdict").unique().collect()) == 1:
        return str(verdicts.item())
    if ALLOW_LIST.search(f"{feed} {path.name}"):
        raise UsageError("its name suggests an allow-list. Add --verdict legitimate, or --verdict malicious.")
    return "malicious"


def _record(store: Store, action: str, subject: str, rows: pl.DataFrame, defaults: Defaults, skipped: int) -> Imported:
    if rows.is_empty():
        return Imported(None, 0, 0, skipped)
    log = VerdictLog(store)
    spelling = Spellings(log.categories())
    categories = {text: spelling(text) for text in rows["category"].drop_nulls().unique(maintain_order=True)}
    repeated = pl.col("name").is_duplicated()
    paths = pl.col("paths").drop_nulls().unique(maintain_order=True).str.join(" ").replace("", None)
    merged = rows.filter(repeated).group_by(*KEY, "verdict").agg(pl.exclude("paths").drop_nulls().first(), paths)
    rows = (
        pl.concat([rows.filter(~repeated), merged.select(rows.columns)])
        .sort("line")
        .with_columns(
            pl.col("category").replace(categories),
            pl.col("expires").fill_null(pl.lit(defaults.expires, COLUMNS["expires"])),
            pl.when(source="cluster").then(pl.col("cluster", "shown")),
        )
    )
    entries = rows.filter(pl.col("source") != "feed").with_columns(pl.col(TIMES).dt.epoch("s")).select(Entry._fields)
    with log.batch(action, subject, len(rows)) as batch:
        log.add(batch, map(Entry._make, entries.iter_rows()))
        for (feed,), listed in rows.filter(source="feed").group_by("feed"):
            put_feed(log, batch, str(feed), listed.drop("line", "typed", "feed"))
    malicious = len(rows.filter(verdict="malicious"))
    return Imported(batch, malicious, len(rows) - malicious, skipped)
