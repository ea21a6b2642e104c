"""A change to the stored traffic, and its one commit."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

import polars as pl

from domclust.steps.intake.batches import Outcome
from domclust.steps.intake.spilling import Spill
from domclust.store import parts as catalog
from domclust.store.flow_files import FlowFile, set_flow_files, worth_keeping
from domclust.store.part_files import SUMMARIES, Written, collect, scan_summaries, staged_path, summary_path
from domclust.store.parts import Part
from domclust.store.store import Store, transaction
from domclust.store.sweeping import sweep

TOKENISER = 1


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


def _lost(outcome: Outcome) -> bool:
    return sum(part.connections for part in outcome.written) < sum(part.connections for part in outcome.replaced)


def _count_names(store: Store, parts: list[Part], afresh: bool) -> None:
    for kind, summary in (("domain", "totals"), ("client", "pairs")):
        names = collect(
            store.root, pl.concat(scan_summaries(store.root, parts, summary)).select(kind).unique().sort(kind)
        )
        catalog.add_names(store, kind, names[kind].to_list(), afresh)
