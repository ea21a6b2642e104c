"""Bringing staged connections and flows together with each other and with the stored ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from datetime import timedelta
from typing import Protocol, TypeVar

from domclust.bags.flows import SLACK
from domclust.steps.executor import Executor
from domclust.steps.intake.batches import Batch, Outcome, Work
from domclust.steps.intake.committing import Change
from domclust.steps.intake.spilling import Spill
from domclust.steps.observer import Observer
from domclust.store import parts as catalog
from domclust.store.flow_files import flow_files
from domclust.store.part_files import staged_path
from domclust.store.parts import Part
from domclust.store.store import Store

BATCH_ROWS = 300_000
BUCKET_ROWS = 600_000

Sized = TypeVar("Sized")


class Span(Protocol):
    @property
    def first(self) -> int: ...
    @property
    def last(self) -> int: ...


Spanned = TypeVar("Spanned", bound=Span)


def merge(store: Store, change: Change, executor: Executor, observer: Observer) -> None:
    """Stage the parts that the change adds or alters, and note them in its outcomes."""
    losing = catalog.parts_of(store, "id", [*change.undone, *(log for log, _ in change.amended)])
    live = _drop_emptied(store, change, losing)
    # A flow is shared among all of its requests or not at all, so every part near a flow that is looked at takes part.
    keyed: list[Span] = [*(spill for spill in change.spills if spill.keyed), *(part for part in losing if part.keyed)]
    waiting = _near([file for file in flow_files(store) if file.log not in change.undone], keyed)
    joining = {part for part in _near(live, [*keyed, *change.flows, *waiting]) if part.keyed}
    twinned = _twinned(store, change.spills)

    spills = sorted(change.spills, key=lambda spill: (spill.first, spill.log))
    batches = [Batch(number, spills=group) for number, group in enumerate(groups(spills, lambda spill: spill.weight))]
    involved = losing | joining | (twinned or set())
    stored = enumerate((part for part in live if part in involved), len(batches))
    batches += [Batch(number, parts=(part,), rewrite=part in losing) for number, part in stored]
    root = store.root.absolute()
    flows = {root / file.path: file.rows for file in waiting}
    flows |= {staged_path(change.folder, file.path): file.rows for file in change.flows}
    buckets = max(sum(batch.connections for batch in batches), sum(flows.values())) // BUCKET_ROWS + 1
    work = Work(
        root, change.folder, catalog.generation(store) + 1, buckets, tuple(change.undone), tuple(change.amended)
    )

    if with_keys := [b for b in batches if any(spill.keyed for spill in b.spills) or joining.intersection(b.parts)]:
        list(executor.map(work.send_requests, with_keys))
        list(executor.map(work.send_flows, enumerate(groups(list(flows), flows.__getitem__))))
        list(executor.map(work.match_flows, range(buckets)))
    if twinned is not None:
        list(executor.map(work.send_twins, batches))
        change.twins = sum(executor.map(work.match_twins, range(buckets)), Counter())
    with observer.progress("Writing bags", len(batches)) as advance:
        for outcome in executor.map(work.write, batches):
            change.outcomes.append(outcome)
            advance(1)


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


def _drop_emptied(store: Store, change: Change, losing: set[Part]) -> list[Part]:
    """The other live parts. One that loses everything is not opened, as it may be damaged."""
    holders = catalog.imports_in(store) if losing else {}
    emptied = {part for part in losing if holders[part.batch, part.day].issubset(change.undone)}
    change.outcomes.append(Outcome(replaced=tuple(emptied)))
    return [part for part in catalog.live_parts(store) if part not in emptied]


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
