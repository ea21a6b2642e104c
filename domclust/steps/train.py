"""Train a model on the recent traffic, check it, and put it in use."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from xxhash import xxh32_intdigest

from domclust.embedding.architectures import ARCHITECTURES
from domclust.embedding.base import network_class
from domclust.embedding.health import fault, recalled, regression
from domclust.embedding.model import Model, choose_device, fit_model
from domclust.embedding.points import Points
from domclust.embedding.window import window_start
from domclust.errors import DivergedError, DomclustError, UsageError
from domclust.steps.embed import aligned, embed_chunks, load_model, sampled, with_traits
from domclust.steps.observer import SILENT, Observer
from domclust.steps.profile import NO_DOMAINS, last_days, profile, with_beacons
from domclust.steps.seeds import seeds
from domclust.steps.space import Space, fresh_state, stored_space, with_anomalies
from domclust.steps.train_options import TrainOptions
from domclust.store import parts
from domclust.store.models import model_facts, register_model, remove_unlisted, write_model
from domclust.store.spaces import commit_space, read_state, read_table, write_space
from domclust.store.store import Store, transaction

HELD_OUT_FROM = 50  # verdicts; with fewer, each is worth more as a lesson than as a check


@dataclass(frozen=True)
class TrainResult:
    model: str | None  # the one in use afterwards
    loss: str
    architecture: str
    promoted: bool = False
    problem: str | None = None  # why the new model was not put in use
    domains: int = 0
    verdicts: int = 0
    warm_start: str | None = None


def train(store: Store, options: TrainOptions | None = None, observer: Observer = SILENT) -> TrainResult:
    options = options or TrainOptions()
    settings = replace(
        store.settings, **{k: v for k, v in vars(options).items() if v is not None and hasattr(store.settings, k)}
    )
    if settings.architecture not in ARCHITECTURES:
        raise UsageError(f"Unknown architecture {settings.architecture!r}. Choose from: {', '.join(ARCHITECTURES)}.")
    choose_device(settings.device)
    defaults = network_class(settings.architecture).training_defaults
    training = replace(defaults, loss=settings.loss, seed=settings.seed, **options.tuning)
    recipe = {"architecture": settings.architecture, "days": settings.days, **asdict(training)}
    with store.writing():
        old_table, old, previous = _yesterday(store, observer)
        result = TrainResult(old.model if old else None, training.loss, settings.architecture)
        table = profile(store, old_table)
        if table.is_empty():
            observer.note("There are no domains to train on. Add some with: domclust ingest LOGS")
            return result
        judged = _judged(store, table)
        taught = dict(judged.filter(~pl.col("held_out")).select("domain", "class").iter_rows())
        result = replace(result, domains=len(table), verdicts=len(taught))
        inputs = repr((fresh_state(store, ""), sorted(taught.items())))
        facts = {"recipe": recipe, "inputs": xxh32_intdigest(inputs.encode())}
        before = model_facts(store, old.model) if old and old.model and not options.force else {}
        if facts.items() <= before.items():
            observer.note("Neither traffic, verdicts nor options have changed, so the model stays as it is.")
            return result
        if before.get("recipe") != recipe:
            previous = None

        table = with_beacons(store, table, last_days(old_table))
        since = window_start(parts.days(store), table["last_seen"], settings.days)
        recent = pl.col("last_seen").dt.date() >= since
        earlier = pl.col("domain").is_in(judged["domain"].implode())
        window = sampled(store, table.filter(recent, ~earlier), since) + sampled(store, table.filter(earlier))
        chunks = with_traits(window, observer, options.scheduler)
        try:
            with observer.progress("Training", training.steps + 1) as advance:
                model = fit_model(
                    chunks, taught, settings.architecture, training, settings.device, previous, lambda *_: advance(1)
                )
        except DivergedError:
            return _reject(result, "its loss stopped being a number", observer)
        rest = [(part, None) for part in sampled(store, table.filter(~recent, ~earlier))]
        table, points = aligned(table, *embed_chunks(model, [*chunks, *rest], observer, options.scheduler))

        new = Space(None, table, points)
        same_kind = old and (before.get("loss"), before.get("architecture")) == (training.loss, settings.architecture)
        right, worse = _held_out(judged, new, old if same_kind else None)
        if problem := fault(points) or worse:
            return _reject(result, problem, observer)
        result = replace(result, promoted=True, warm_start=result.model if previous else None)
        facts |= {name: getattr(result, name) for name in ("loss", "architecture", "domains", "verdicts", "warm_start")}
        facts |= {"since": since.isoformat(), "traits": len(model.vocabulary.keys), "held_out_accuracy": right}
        name = write_model(store, model.arrays(), facts)
        _promote(store, name, table, points, facts)
        return replace(result, model=name)


def roll_back(store: Store, model: str, observer: Observer = SILENT) -> None:
    """Embed every domain with a model that was kept, and put that in use."""
    with store.writing():
        network = load_model(store, model)
        old_table = _yesterday(store, observer)[0]
        table = with_beacons(store, profile(store, old_table), last_days(old_table))
        if table.is_empty():
            raise DomclustError("There are no domains to embed. Add some with: domclust ingest LOGS")
        chunks = [(part, None) for part in sampled(store, table)]
        _promote(store, model, *aligned(table, *embed_chunks(network, chunks, observer)))


def _promote(
    store: Store, model: str, table: pl.DataFrame, points: Points, facts: Mapping[str, Any] | None = None
) -> None:
    state = write_space(store, fresh_state(store, model), with_anomalies(table, points, np.arange(len(table))), points)
    with transaction(store.catalog):
        if facts:
            register_model(store, model, facts)
        commit_space(store, state)
    remove_unlisted(store)


def _yesterday(store: Store, observer: Observer) -> tuple[pl.DataFrame, Space | None, Model | None]:
    """As much of the current table, space and model as can be read. Training is how damage to them is repaired."""
    table = NO_DOMAINS
    if state := read_state(store):
        try:
            table = read_table(store, state)
            return table, stored_space(store, state), load_model(store, state.model, "cpu")
        except DomclustError as error:
            observer.warn(f"{str(error).rpartition('. ')[0]}. Going on without it.")
    return table, None, None


def _judged(store: Store, table: pl.DataFrame) -> pl.DataFrame:
    """A fifth is held out, by its name, so that yesterday's model did not learn from it either."""
    judged = seeds(store, table["domain"])
    fifth = pl.Series([xxh32_intdigest(name.encode()) % 5 == 0 for name in judged["domain"]], dtype=pl.Boolean)
    kind = pl.concat_str("verdict", "category", separator=" ", ignore_nulls=True).rank("dense").cast(pl.Int64) - 1
    return judged.select("domain", kind.alias("class"), held_out=fifth & (len(judged) >= HELD_OUT_FROM))


def _held_out(judged: pl.DataFrame, new: Space, old: Space | None) -> tuple[float | None, str | None]:
    """The new model's accuracy on the held-out verdicts, and a complaint if the old one did clearly better."""
    spaces = [space for space in (new, old) if space]
    for space in spaces:
        judged = judged.join(space.table, on="domain", how="semi").sort("domain")
    held_out, names = np.flatnonzero(judged["held_out"].to_numpy()), judged["domain"].to_list()
    if not len(held_out):
        return None, None
    right = [recalled(space.points.take(space.rows(names)), judged["class"].to_numpy(), held_out) for space in spaces]
    return round(right[0] / len(held_out), 3), regression(right[-1], right[0], len(held_out))


def _reject(result: TrainResult, problem: str, observer: Observer) -> TrainResult:
    if result.model is None:
        raise DomclustError(f"The new model is of no use: {problem}. Try another --loss or --seed.")
    observer.warn(f"The new model was not put in use: {problem}. Model {result.model} stays.")
    return replace(result, problem=problem)
