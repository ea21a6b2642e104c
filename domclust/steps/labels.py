"""Recording verdicts. These steps load no frames, and take no lock but the verdict log's own."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from domclust.errors import DomclustError, UsageError
from domclust.steps.names import few, to_domain, to_name
from domclust.steps.observer import SILENT, Observer
from domclust.store.store import Store
from domclust.store.verdicts import Entry, VerdictLog
from domclust.verdicts.kinds import VERDICTS, Spellings


@dataclass(frozen=True)
class Judgement:
    verdict: str
    category: str | None = None
    note: str | None = None
    expires: datetime | None = None

    def __post_init__(self) -> None:
        if self.verdict not in VERDICTS:
            raise UsageError(
                f"The verdict must be legitimate or malicious, not {self.verdict!r}. "
                "It comes before the domains, and anything finer goes in --category."
            )
        if self.expires and self.expires <= datetime.now(UTC):
            raise UsageError(f"The expiry, {self.expires:%Y-%m-%d %H:%M} UTC, has passed. Give a later one.")


@dataclass(frozen=True)
class Recorded:
    batch: int  # what `undo` takes
    names: list[str]
    kept: list[str] = field(default_factory=list)  # members of a cluster that keep a contrary verdict of their own


def set_verdicts(store: Store, names: Iterable[str], judgement: Judgement, observer: Observer = SILENT) -> Recorded:
    """Judge domains one by one. A name typed as a host or URL is judged as that host alone."""
    log = VerdictLog(store)
    parsed = {(name.name, name.scope): name for name in map(to_name, names)}.values()
    blank = _entry(log, judgement, "analyst")
    entries = [blank._replace(name=n.name, domain=n.domain, scope=n.scope, typed=n.typed) for n in parsed]
    contrary = _contrary(log, entries)
    recorded = Recorded(_record(log, "set", entries), [entry.name for entry in entries])
    if flipped := [entry.name for entry in entries if (entry.name, entry.scope) in contrary]:
        observer.note(f"This reverses the verdict on {few(flipped)}.")
    if hosts := [entry for entry in entries if entry.scope == "host"]:
        observer.note(
            f"A verdict on a host covers that host alone ({few(entry.name for entry in hosts)}), and stands for its "
            f"domain only while it has nearly all the traffic. To judge the whole domain, name it: {hosts[0].domain}"
        )
    if unmoved := [entry.domain for entry in hosts if (entry.domain, "domain") in contrary]:
        observer.note(f"The opposite verdict on the whole of {few(unmoved)} stays.")
    if bare := [entry.name for entry in entries if not {".", ":"} & set(entry.name)]:
        observer.note(f"Taken as internal names, since they have no dot: {few(bare)}. A category needs --category.")
    return recorded


def judge_cluster(
    store: Store, cluster: int, members: Sequence[str], judgement: Judgement, shown: Collection[str] = ()
) -> Recorded:
    """Judge a cluster's present members, of which the analyst saw `shown`. Later members are left to propagation."""
    log = VerdictLog(store)
    seen = {*shown, *(old.name for old in log.live(members) if old.shown and old.verdict == judgement.verdict)}
    blank = _entry(log, judgement, "cluster")
    entries = [blank._replace(name=name, domain=name, cluster=cluster, shown=name in seen) for name in members]
    contrary = _contrary(log, entries)
    batch = _record(log, "cluster", entries, f"cluster {cluster}")
    return Recorded(batch, list(members), [name for name in members if (name, "domain") in contrary])


def skip(store: Store, names: Iterable[str], note: str | None = None, observer: Observer = SILENT) -> Recorded:
    """Leave domains out of the review queue, without a verdict."""
    domains = list(dict.fromkeys(to_domain(text, observer) for text in names))
    entries = [Entry(domain, domain, "domain", None, "skip", "skipped", note=note) for domain in domains]
    return Recorded(_record(VerdictLog(store), "skip", entries), domains)


def unset(store: Store, names: Iterable[str], note: str | None = None, observer: Observer = SILENT) -> Recorded:
    """Withdraw what analysts said of these names: verdicts, verdicts through a cluster, and skips."""
    log = VerdictLog(store)
    wanted = {name.name: name.domain for name in map(to_name, names)}
    related = log.live(set(wanted.values()))
    entries = [Entry(*entry[:5], None, note=note) for entry in related if entry.name in wanted]
    if missing := sorted(wanted.keys() - {entry.name for entry in entries}):
        others = few(entry.name for entry in related if entry.name not in wanted)
        message = f"No analyst has a verdict on {few(missing)}. " + (
            f"There is one on {others}." if others else "A feed's verdict is overruled with `label set`."
        )
        if not entries:
            raise DomclustError(message)
        observer.warn(message)
    return Recorded(_record(log, "unset", entries), list(dict.fromkeys(entry.name for entry in entries)))


def _entry(log: VerdictLog, judgement: Judgement, source: str) -> Entry:
    category = judgement.category and Spellings(log.categories())(judgement.category)
    expires = int(judgement.expires.timestamp()) if judgement.expires else None
    return Entry("", "", "domain", None, source, judgement.verdict, category or None, judgement.note or None, expires)


def _contrary(log: VerdictLog, entries: Sequence[Entry]) -> set[tuple[str, str]]:
    """The names and scopes, within the entries' domains, on which an analyst gave the other verdict."""
    earlier = log.live({entry.domain for entry in entries})
    return {(old.name, old.scope) for old in earlier if old.source == "analyst" and old.verdict != entries[0].verdict}


def _record(log: VerdictLog, action: str, entries: Sequence[Entry], subject: str | None = None) -> int:
    if not entries:
        raise UsageError("No domain was given. Name some, or give - to read them from stdin.")
    names = [entry.name for entry in entries]
    verdict = f": {entries[0].verdict}" if entries[0].verdict in VERDICTS else ""
    with log.batch(action, (subject or few(names, 2)) + verdict, len(set(names))) as batch:
        log.add(batch, entries)
    return batch
