"""Taking a wrong import back, and finding the imports behind a damaged file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from domclust.bags.flows import TUNNEL
from domclust.bags.twins import TWIN
from domclust.errors import DomclustError
from domclust.steps.executor import open_executor
from domclust.steps.intake.committing import Change, committing
from domclust.steps.intake.merging import merge
from domclust.steps.observer import SILENT, Observer
from domclust.store import inputs
from domclust.store.flow_files import flow_files
from domclust.store.part_files import SUMMARIES, read_flows, read_parts, read_summary, summary_path
from domclust.store.parts import imports_in, live_parts
from domclust.store.store import Store
from domclust.store.sweeping import start_reading


@dataclass(frozen=True)
class Damage:
    """Undoing the `imports` and ingesting their logs again makes the store whole."""

    path: str
    imports: list[int]


def undo_imports(store: Store, ids: Sequence[int], observer: Observer = SILENT) -> int:
    """The number of connections removed. The logs are forgotten, so they can be ingested again."""
    with store.writing(), store.staging() as folder, open_executor() as executor:
        known = {log["id"]: log for log in inputs.list_imports(store)}
        if unknown := set(ids) - set(known):
            raise DomclustError(f"There is no import {min(unknown)}. List them with: domclust imports list")
        change = Change(folder, undone=sorted(set(ids)))
        merge(store, change, executor, observer)
        spans = [(part.first, part.last) for part in change.replaced]
        thinned = [
            id
            for id, log in known.items()
            if id not in ids
            and (TWIN in log["skipped"] or TUNNEL in log["skipped"])
            and any(first - 86400e6 <= log["newest"].timestamp() * 1e6 <= last + 86400e6 for first, last in spans)
        ]
        with committing(store, change):
            inputs.forget_imports(store, change.undone)
            inputs.mark_stale(store, thinned)
    if thinned:
        observer.warn(
            f"Import {', '.join(map(str, thinned))} left out requests that another log had too. "
            "Ingest its log again, and it will be read anew."
        )
    return -change.added


def find_damage(store: Store, observer: Observer = SILENT) -> Iterator[Damage]:
    """Read every file of the stored traffic to its end."""
    start_reading(store)
    parts, holders = live_parts(store), imports_in(store)
    batches: dict[str, set[int]] = {}
    with observer.progress("Checking", len(parts)) as advance:
        for part in parts:
            batches.setdefault(part.batch, set()).update(holders[part.batch, part.day])
            if _fails(read_parts(store.root, [part])):
                yield Damage(part.path, sorted(holders[part.batch, part.day]))
            advance(1)
    for batch, logs in batches.items():
        for path in (summary_path(batch, kind) for kind in SUMMARIES):
            if _fails(map(read_summary, [store.root / path])):
                yield Damage(path, sorted(logs))
    for file in flow_files(store):
        if _fails(map(read_flows, [store.root / file.path])):
            yield Damage(file.path, [file.log])


def _fails(frames: Iterator[pl.DataFrame]) -> bool:
    try:
        list(frames)
    except DomclustError:
        return True
    return False
