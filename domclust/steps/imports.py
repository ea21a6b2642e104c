"""Verdicts from a file: an analyst's table, or a feed. An import is one batch, recorded whole or not at all."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from domclust.bags.domains import is_internal
from domclust.errors import DomclustError, UsageError
from domclust.steps.files import reading, warn_of_lines
from domclust.steps.names import few
from domclust.steps.observer import SILENT, Observer
from domclust.steps.seeds import seeds
from domclust.steps.verdicts import recorded
from domclust.store.feeds import live_feeds, put_feed
from domclust.store.store import Store
from domclust.store.verdicts import Entry, VerdictLog
from domclust.verdicts.feeds import read_feed
from domclust.verdicts.frame import TIMES
from domclust.verdicts.kinds import Spellings
from domclust.verdicts.sheets import refuse
from domclust.verdicts.tables import SLOT, interpret, merged, read_table, widened

ALLOW_LIST = re.compile(r"allow|white.?list|trusted|benign|legit|known.?good|safe.?list", re.IGNORECASE)
UNCHANGED = " Nothing was imported."


@dataclass(frozen=True)
class Defaults:
    """For the rows that do not say."""

    verdict: str | None = None
    category: str | None = None
    note: str | None = None
    expires: datetime | None = None

    def fill(self, sheet: pl.DataFrame) -> pl.DataFrame:
        expires = self.expires.isoformat(timespec="seconds") if self.expires else None
        return widened(sheet, verdict=self.verdict, category=self.category, note=self.note, expires=expires)


@dataclass(frozen=True)
class Imported:
    batch: int | None  # None if the table had no verdicts
    malicious: int
    legitimate: int
    skipped: int
    reached: Sequence[str] = ()  # the malicious names of a feed that are in the traffic


def import_table(store: Store, path: Path, defaults: Defaults = Defaults(), observer: Observer = SILENT) -> Imported:
    """Record a table as analyst verdicts, or with the sources that `label list` wrote. Any bad row stops it all."""
    with reading(path, UNCHANGED) as text:
        sheet = read_table(text)
        if sheet is None and defaults.verdict:
            sheet = read_feed(text)
        if sheet is None:
            raise DomclustError(
                "no header names both a domain and a verdict column. For a plain list, add --verdict or --feed NAME; "
                "to save verdicts for importing, use `label list --csv`."
            )
        cells = _without(defaults.fill(sheet), pl.col("verdict").is_null(), "rows without a verdict", observer)
        guesses = "propagated verdicts (to confirm them, remove the source column)"
        rows = interpret(_without(cells, pl.col("source").eq_missing("propagated"), guesses, observer))
        refuse(rows.filter(pl.col("name").is_null()), "typed", "is not a domain, a host, an address or a URL")
        rows = _without(rows, (pl.col("expires") <= datetime.now(UTC)).fill_null(False), "expired verdicts", observer)
        contrary = (pl.col("verdict") != pl.col("verdict").first().over(SLOT)) & (pl.col("source") != "feed")
        refuse(rows.filter(contrary), "typed", "has the opposite verdict on an earlier line. Keep one of them")
    earlier = recorded(store, ("name", "scope", "source", "verdict"), rows["domain"]).filter(source="analyst")
    flipped = rows.join(earlier, on=SLOT[:3]).filter(pl.col("verdict") != pl.col("verdict_right"))
    result = _record(store, "import", path.name, rows, len(sheet) - len(rows))
    if len(flipped):
        observer.note(f"This reverses the verdict on {few(flipped['name'].sort())}.")
    if feeds := few(rows["feed"].drop_nulls().unique(maintain_order=True)):
        observer.note(f"Its rows with the source feed replace these feeds: {feeds}.")
    if len(hosts := rows.filter(scope="host", source="analyst")):
        observer.note(f"A verdict on a host or URL covers that host alone: {few(hosts['name'])}.")
    return result


def import_feed(
    store: Store, path: Path, feed: str, defaults: Defaults = Defaults(), observer: Observer = SILENT
) -> Imported:
    """Replace the named feed. Entries that name no public host are left out."""
    if not feed.strip():
        raise UsageError("The feed needs a name, such as --feed urlhaus.")
    with reading(path, UNCHANGED) as text:
        sheet = read_feed(text)
        if "verdict" not in sheet and not defaults.verdict:
            sheet = sheet.with_columns(verdict=pl.lit("legitimate" if "rank" in sheet else _usual(store, feed, path)))
        cells = _without(defaults.fill(sheet), pl.col("verdict").is_null(), "rows without a verdict", observer)
        every = interpret(cells.with_columns(source=pl.lit("feed"), feed=pl.lit(feed)))
        # Hosts files name localhost and the like, and no feed can know the names inside a network.
        local = [*filter(is_internal, every["name"].drop_nulls()), "0.0.0.0", "localhost.localdomain"]
        rows, bad = every.filter(~pl.col("name").is_in(local)), every.filter(pl.col("name").is_null())
        if len(rows) <= len(bad):
            raise DomclustError(f"this is not a feed: {len(rows):,} of its {len(every):,} entries name a public host.")
    warn_of_lines(bad, "entries that name no host", observer)
    result = _record(store, "feed", f"{feed} from {path.name}", rows, len(sheet) - len(rows))
    return replace(result, reached=_reached(store, rows.filter(verdict="malicious"), observer))


def drop_feed(store: Store, feed: str) -> int:
    log = VerdictLog(store)
    feeds = live_feeds(log)
    if feed not in feeds:
        raise DomclustError(f"There is no feed named {feed!r}. The store has: {few(feeds, 20) or 'none'}.")
    with log.batch("unset", f"feed {feed}", feeds[feed].select(pl.len()).collect().item()) as batch:
        put_feed(log, batch, feed, None)
    return batch


def _without(rows: pl.DataFrame, unwanted: pl.Expr, what: str, observer: Observer) -> pl.DataFrame:
    warn_of_lines(rows.filter(unwanted), what, observer)
    return rows.filter(~unwanted)


def _reached(store: Store, rows: pl.DataFrame, observer: Observer) -> list[str]:
    from domclust.steps import traffic

    seen = rows.join(traffic.hosts(store, domains=rows["domain"].to_list()), on="domain").sort("name")
    seen = seen.filter((pl.col("scope") == "domain") | (pl.col("name") == pl.col("host")))
    condemned = seeds(store, seen["domain"]).filter(verdict="malicious")
    if spared := few(seen.join(condemned, on="domain", how="anti", maintain_order="left")["name"]):
        observer.note(f"Listed, but not held against their domains (popular, shared or judged otherwise): {spared}.")
    return seen["name"].unique(maintain_order=True).to_list()


def _usual(store: Store, feed: str, path: Path) -> str:
    """A bare list is a threat feed, unless it replaces an allow-list or is named like one."""
    before = live_feeds(VerdictLog(store)).get(feed)
    if before is not None and len(verdicts := before.select("verdict").unique().collect()) == 1:
        return str(verdicts.item())
    if ALLOW_LIST.search(f"{feed} {path.name}"):
        raise UsageError("its name suggests an allow-list. Add --verdict legitimate, or --verdict malicious.")
    return "malicious"


def _record(store: Store, action: str, subject: str, rows: pl.DataFrame, skipped: int) -> Imported:
    if rows.is_empty():
        return Imported(None, 0, 0, skipped)
    log = VerdictLog(store)
    spelling = Spellings(log.categories())
    categories = {text: spelling(text) for text in rows["category"].drop_nulls().unique(maintain_order=True)}
    rows = merged(rows).with_columns(pl.col("category").replace(categories))
    entries = rows.filter(pl.col("source") != "feed").with_columns(pl.col(TIMES).dt.epoch("s")).select(Entry._fields)
    with log.batch(action, subject.encode(errors="replace").decode(), len(rows)) as batch:
        log.add(batch, map(Entry._make, entries.iter_rows()))
        for (feed,), listed in rows.filter(source="feed").group_by("feed"):
            put_feed(log, batch, str(feed), listed.drop("line", "typed", "feed"))
    malicious = len(rows.filter(verdict="malicious"))
    return Imported(batch, malicious, len(rows) - malicious, skipped)
