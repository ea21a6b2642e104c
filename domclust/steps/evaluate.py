"""Compare losses and baselines on a store's own verdicts. The store and its model are left as they are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any

import numpy as np
import polars as pl

from domclust.embedding.architectures import ARCHITECTURES
from domclust.embedding.base import network_class
from domclust.embedding.model import JUDGED_DOMAINS, TRAINING_DOMAINS
from domclust.embedding.traits import find_traits
from domclust.errors import DomclustError, require_known
from domclust.evaluation.domains import Judged, Study
from domclust.evaluation.metrics import stratified_folds
from domclust.steps import traffic
from domclust.steps.embed import sampled
from domclust.steps.observer import SILENT, Observer
from domclust.steps.profile import profile, with_beacons
from domclust.steps.seeds import seeds
from domclust.store.store import Store

COMPARED = ("contrastive", "cpc", "triplet", "magnet", "classification")
FEW = 30  # held-out verdicts


@dataclass(frozen=True)
class EvaluateOptions:
    losses: Sequence[str] = ()  # COMPARED, if none is given
    architectures: Sequence[str] = ()  # the store's, if none is given; the mean model always joins them
    by_time: bool = False
    day: date | None = None  # to test on; by default the last on which a judged domain first appeared
    two_classes: bool = False
    seed: int = 0
    tuning: Mapping[str, Any] = field(default_factory=dict)


def evaluate(store: Store, options: EvaluateOptions | None = None, observer: Observer = SILENT) -> list[dict[str, Any]]:
    """A result for each architecture and loss, all on the same held-out verdicts."""
    options = options or EvaluateOptions()
    architectures = options.architectures or [store.settings.architecture]
    for name in architectures:
        require_known("architecture", name, ARCHITECTURES)
    runs = [
        (name, replace(network_class(name).training_defaults, loss=loss, seed=options.seed, **options.tuning))
        for name in architectures
        for loss in options.losses or COMPARED
        if name != "mean"
    ]
    runs.append(("mean", replace(network_class("mean").training_defaults, steps=0, seed=options.seed)))
    study, day = _study(store, options, observer)
    results = []
    with observer.progress("Evaluating", sum(training.steps + 1 for _, training in runs)) as advance:
        for name, training in runs:
            run = {
                "architecture": name,
                "loss": None if name == "mean" else training.loss,
                "test_day": day and str(day),
            }
            try:
                results.append(run | study.run(name, training, store.settings.device, lambda: advance(1)))
            except DomclustError as error:
                if options.losses or name == "mean":
                    raise
                observer.warn(f"Left out {training.loss}. {error}")
    return results


def _study(store: Store, options: EvaluateOptions, observer: Observer) -> tuple[Study, date | None]:
    domains = profile(store)
    judged, names = _judged(store, domains, options.two_classes, observer)
    day = options.day or (max(judged["first_seen"]).date() if options.by_time else None)
    taught, held_out = (_some(rows, JUDGED_DOMAINS, options.seed) for rows in _split(judged, day, options.seed))
    if len(held_out) < FEW:
        observer.warn(f"Few verdicts are held out ({len(held_out)}), so differences are mostly chance.")
    eve = day - timedelta(days=1) if day else None
    others = _some(domains.filter(pl.col("first_seen").dt.date() < (day or date.max)), TRAINING_DOMAINS, options.seed)
    before = _traffic(store, domains, [*taught["domain"], *others["domain"]], eve)
    after = _traffic(store, domains, held_out["domain"].to_list(), day)
    study = Study(
        [(chunk, find_traits(chunk)) for chunk in before],
        Judged.of(before, dict(taught.select("domain", "label").iter_rows())),
        Judged.of(after, dict(held_out.select("domain", "label").iter_rows())),
        names,
        np.char.startswith(names, "malicious"),
    )
    return study, day


def _judged(
    store: Store, domains: pl.DataFrame, two_classes: bool, observer: Observer
) -> tuple[pl.DataFrame, list[str]]:
    """The judged domains, each with its class as `label`, and the names of the classes."""
    judged = seeds(store, domains["domain"]).join(domains, on="domain").sort("domain")
    if circular := (judged["source"] == "cluster").sum():
        observer.note(f"Left out {circular:,} verdicts given to whole clusters: they would agree with the embedding.")
        judged = judged.filter(pl.col("source") != "cluster")
    kind = pl.concat_str(["verdict"] if two_classes else ["verdict", "category"], separator="/", ignore_nulls=True)
    names, labels = np.unique(judged.select(kind).to_series().to_list(), return_inverse=True)
    if len(names) < 2 or len(judged) < 4:
        raise DomclustError(
            "Evaluation needs four verdicts or more on stored domains, of two classes or more "
            f"(verdicts: {len(judged)}, classes: {len(names)}). Add some with: domclust label next"
        )
    return judged.with_columns(label=labels), names.tolist()


def _split(judged: pl.DataFrame, day: date | None, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """By time, only that day's new domains are held out: the verdict on an older one is a seed itself."""
    if day is None:
        third = stratified_folds(judged["label"].to_numpy(), 3, seed) == 2
        return judged.filter(~third), judged.filter(third)
    appeared = judged["first_seen"].dt.date()
    taught, held_out = judged.filter(appeared < day), judged.filter(appeared == day)
    if taught.is_empty() or held_out.is_empty():
        raise DomclustError(
            f"A split by time needs judged domains first seen on {day} (found: {len(held_out)}) and before it "
            f"(found: {len(taught)}). Name another --day, or split at random."
        )
    return taught, held_out


def _some(rows: pl.DataFrame, most: int, seed: int) -> pl.DataFrame:
    return rows.sample(min(most, len(rows)), seed=seed)


def _traffic(store: Store, domains: pl.DataFrame, names: list[str], until: date | None) -> list[pl.DataFrame]:
    """These domains' sampled connections, with their totals as they stood at the end of that day."""
    pairs = traffic.pairs(store, domains=names, until=until)
    totals = pairs.group_by("domain").agg(pl.sum("connections"), clients=pl.n_unique("client")).collect()
    table = (
        domains.drop("connections", "clients").with_columns(beacon=0.0).join(totals, on="domain", maintain_order="left")
    )
    return sampled(store, with_beacons(store, table, None, until), until=until)
