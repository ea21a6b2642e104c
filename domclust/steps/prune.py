"""Dropping old traffic. Verdicts stay, and so does a sample of each judged domain, from which models keep learning."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from itertools import groupby

import polars as pl

from domclust.steps import traffic
from domclust.steps.intake.batches import Outcome
from domclust.steps.intake.committing import Change, committing
from domclust.steps.seeds import seeds
from domclust.steps.tidy import rewrite
from domclust.store.alerts import drop_alerts
from domclust.store.flow_files import flow_files, set_flow_files
from domclust.store.part_files import FAST, new_name, summary_path
from domclust.store.parts import Part, live_parts
from domclust.store.store import Store


@dataclass(frozen=True)
class PruneResult:
    before: date
    days: int
    connections: int
    bytes: int
    connections_left: int
    judged_domains_kept: int


def prune(store: Store, before: date, dry_run: bool = False) -> PruneResult:
    """Drop the days before `before`. Their logs stay known, so they are not ingested again."""
    if dry_run:
        return _plan(store, before)[0]
    midnight = datetime.combine(before, time(), UTC)
    with store.writing(), store.staging() as folder:
        result, old, kept = _plan(store, before)
        change, name = Change(folder, outcomes=[Outcome(replaced=tuple(old))]), new_name()
        # A batch's summaries cover all of its days, so its other days get new ones.
        batches = {part.batch for part in old}
        mixed = sorted(
            (part for part in live_parts(store, since=before) if part.batch in batches), key=lambda p: p.batch
        )
        rewrite(store, change, (tuple(parts) for _, parts in groupby(mixed, lambda part: part.batch)))
        kept.write_parquet(folder / name, **FAST)
        store.publish(folder / name, summary_path(name, "sample"))
        with committing(store, change):
            store.put("kept_samples", name)
            set_flow_files(store, [file for file in flow_files(store) if file.last >= midnight.timestamp() * 1e6])
            drop_alerts(store, midnight)
    return result


def _plan(store: Store, before: date) -> tuple[PruneResult, list[Part], pl.DataFrame]:
    parts = live_parts(store)
    old = [part for part in parts if part.day < before.isoformat()]
    judged = seeds(store, among=traffic.hosts(store)["domain"].unique())["domain"]
    kept = traffic.draw(store, old, judged.to_list())
    dropped = sum(part.connections for part in old)
    size = sum(path.stat().st_size for part in old if (path := store.root / part.path).exists())
    left = sum(part.connections for part in parts) - dropped
    return (
        PruneResult(before, len({part.day for part in old}), dropped, size, left, kept["domain"].n_unique()),
        old,
        kept,
    )
