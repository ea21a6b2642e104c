"""Bringing staged connections and flows together with the stored ones, and committing the result at once."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from importlib.metadata import version
from pathlib import Path
from typing import Protocol, TypeVar

import polars as pl

from domclust.bags.flows import SLACK
from domclust.steps.batches import Batch, Outcome, Work
from domclust.steps.executor import Executor
from domclust.steps.observer import Observer
from domclust.steps.spilling import Spill
from domclust.store import parts as catalog
from domclust.store.flow_files import FlowFile, flow_files, set_flow_files, worth_keeping
from domclust.store.part_files import SUMMARIES, Written, collect, scan_summaries, staged_path, summary_path
from domclust.store.parts import Part
from domclust.store.store import Store, transaction
from domclust.store.sweeping import sweep

BATCH_ROWS = 300_000
BUCKET_ROWS = 600_000
TOKENISER = 1

Sized = TypeVar("Sized")


class Span(Protocol):
    @property
    def first(self) -> int: ...
    @property
    def last(self) -> int: ...


@dataclass
class Change:
    """What a commit does to the traffic, from the inputs to `merge` to its results."""

    folder: Path
    spills: list[Spill] = field(default_factory=list)
    flows: list[FlowFile] = field(default_factory=list)
    undone: list[int] = field(default_factory=list)
    amended: list[tuple[int, int]] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)
    twins: Counter[tuple[str, str]] = field(default_factory=Counter)

    @property
    def written(self) -> Written:
        return {part: logs for outcome in self.outcomes for part, logs in outcome.written.items()}

    @property
    def replaced(self) -> list[Part]:
        return [part for outcome in self.outcomes for part in outcome.replaced]

    @property
    def added(self) -> int:
        """Net of the stored connections that were taken out."""
        return sum(part.connections for part in self.written) - sum(part.connections for part in self.replaced)


def merge(store: Store, change: Change, executor: Executor, observer: Observer) -> None:
    live, keyed = catalog.live_parts(store), [spill for spill in change.spills if spill.keyed]
    losing = catalog.parts_of(store, "id", [*change.undone, *(log for log, _ in change.amended)])
    if change.undone:  # a part that loses everything is not opened, as it may be damaged
        holders = catalog.imports_in(store)
        emptied = {part for part in losing if holders[part.batch, part.day].issubset(change.undone)}
        change.outcomes.append(Outcome(replaced=tuple(emptied)))
        live = [part for part in live if part not in emptied]
    joining = {part for part in [*_near(live, [*keyed, *change.flows]), *losing.intersection(live)] if part.keyed}
    twinned = _twinned(store, change.spills)

    spills = sorted(change.spills, key=lambda spill: (spill.first, spill.log))
    batches = [Batch(number, spills=group) for number, group in enumerate(groups(spills, lambda s: s.connections))]
    for part in live:
        if part in losing or part in joining or part in (twinned or ()):
            batches.append(Batch(len(batches), parts=(part,), rewrite=part in losing))
    with_keys = [b for b in batches if any(spill.keyed for spill in b.spills) or joining.intersection(b.parts)]
    waiting = _near([file for file in flow_files(store) if file.log not in change.undone], [*keyed, *joining])
    paths = {store.root.absolute() / file.path: file.rows for file in waiting}
    paths |= {staged_path(change.folder, file.path): file.rows for file in change.flows}

    rows = sum(batch.connections for batch in batches)
    buckets = range(max(rows, sum(paths.values())) // BUCKET_ROWS + 1)
    generation = catalog.generation(store) + 1
    work = Work(
        store.root.absolute(), change.folder, generation, len(buckets), tuple(change.undone), tuple(change.amended)
    )
    if with_keys:
        list(executor.map(work.send_requests, with_keys))
        list(executor.map(work.send_flows, enumerate(groups(list(paths), paths.__getitem__))))
        list(executor.map(work.match_flows, buckets))
    if twinned is not None:
        list(executor.map(work.send_twins, batches))
        change.twins = sum(executor.map(work.match_twins, buckets), Counter())
    with observer.progress("Writing bags", len(batches)) as advance:
        for outcome in executor.map(work.write, batches):
            change.outcomes.append(outcome)
            advance(1)


@contextmanager
def committing(store: Store, change: Change, same_traffic: bool = False) -> Iterator[None]:
    """Publish the staged files, then commit them in one transaction with whatever the block records."""
    written, replaced = change.written, change.replaced
    kept = worth_keeping(store, change.flows, all_new=not change.spills)
    summaries = [summary_path(batch, kind) for batch in {part.batch for part in written} for kind in SUMMARIES]
    for relative in (*(part.path for part in written), *summaries, *(f.path for f in change.flows if f in kept)):
        store.publish(staged_path(change.folder, relative), relative)
    removed = bool(change.undone) or any(_lost(outcome) for outcome in change.outcomes)
    with transaction(store.catalog):
        catalog.replace_parts(store, replaced, written)
        set_flow_files(store, kept)
        if (written or replaced) and not same_traffic:
            store.put("generation", catalog.generation(store) + 1)
            store.put("versions", {"tokeniser": TOKENISER, "suffix_list": f"tldextract {version('tldextract')}"})
            if removed:
                store.put("rewritten", catalog.generation(store))
            _count_names(store, catalog.live_parts(store) if removed else list(written), afresh=removed)
        yield
    sweep(store)


def groups(items: Sequence[Sized], size: Callable[[Sized], int]) -> list[tuple[Sized, ...]]:
    """Runs of items that are about equal in size, and within the size of a batch."""
    total = sum(map(size, items))
    target = total / (total // BATCH_ROWS + 1)
    runs: dict[int, list[Sized]] = {}
    reached = 0
    for item in items:
        runs.setdefault(int((reached + size(item) / 2) / target), []).append(item)
        reached += size(item)
    return [tuple(run) for run in runs.values()]


Spanned = TypeVar("Spanned", bound=Span)


def _near(items: Iterable[Spanned], others: Sequence[Span]) -> list[Spanned]:
    slack = SLACK // timedelta(microseconds=1)
    return [
        item for item in items if any(o.first - slack <= item.last and item.first <= o.last + slack for o in others)
    ]


def _twinned(store: Store, spills: list[Spill]) -> set[Part] | None:
    """The stored parts that another source has from the same time, or None if no two sources meet."""
    new = {spill.source for spill in spills}
    sources = new | {source["name"] for source in catalog.sources(store)}
    parts: set[Part] = set()
    meet = False
    for source in new:
        own = [spill for spill in spills if spill.source == source]
        parts.update(_near(catalog.parts_of(store, "source", sources - {source}), own))
        meet = meet or bool(_near([spill for spill in spills if spill.source != source], own))
    return parts if parts or meet else None


def _lost(outcome: Outcome) -> bool:
    return sum(part.connections for part in outcome.written) < sum(part.connections for part in outcome.replaced)


def _count_names(store: Store, parts: list[Part], afresh: bool) -> None:
    for kind, summary in (("domain", "totals"), ("client", "pairs")):
        names = collect(
            store.root, pl.concat(scan_summaries(store.root, parts, summary)).select(kind).unique().sort(kind)
        )
        catalog.add_names(store, kind, names[kind].to_list(), afresh)
