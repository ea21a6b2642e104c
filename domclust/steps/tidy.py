"""Keeping parts few: small ones are merged, and superseded files are removed."""

from collections import defaultdict
from collections.abc import Iterable

from domclust.steps.executor import open_executor
from domclust.steps.intake.batches import Batch, Work
from domclust.steps.intake.committing import Change, committing
from domclust.steps.intake.merging import BATCH_ROWS, groups
from domclust.store.parts import Part, generation, live_parts
from domclust.store.store import Store

SMALL = BATCH_ROWS // 3
CROWD = 12  # small parts in the newest day; merging at every run would cost more than the new data
TINY = BATCH_ROWS // 30
TINY_BATCHES = 32


def tidy(store: Store) -> int:
    """The number of parts that were merged into others. What a reader gets stays the same."""
    with store.writing(), store.staging() as folder:
        change = Change(folder)
        rewrite(store, change, _worth_merging(live_parts(store)))
        with committing(store, change, same_traffic=True):
            return len(change.replaced)


def rewrite(store: Store, change: Change, merged: Iterable[tuple[Part, ...]]) -> None:
    """Stage each group of parts anew, as one batch."""
    work = Work(store.root, change.folder, generation(store), buckets=1)
    with open_executor() as executor:
        change.outcomes += executor.map(work.write, (Batch(n, parts=parts) for n, parts in enumerate(merged)))


def _worth_merging(parts: list[Part]) -> list[tuple[Part, ...]]:
    by_day, by_batch = defaultdict(list), defaultdict(list)
    for part in parts:
        by_batch[part.batch].append(part)
        if part.connections < SMALL:
            by_day[part.day].append(part)
    # Quiet days keep a part each, but come to share their summaries, which is what most commands open.
    tiny = [batch for batch in by_batch.values() if sum(part.connections for part in batch) < TINY]
    if len(tiny) >= TINY_BATCHES:
        return groups([part for batch in tiny for part in batch], lambda part: part.connections)
    crowded = (small for day, small in by_day.items() if day < parts[-1].day or len(small) >= CROWD)
    return [run for small in crowded for run in groups(small, lambda part: part.connections) if len(run) > 1]
