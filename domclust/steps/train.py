"""Train a model on the recent traffic, check it, and put it in use."""

from dataclasses import asdict, dataclass, replace
from datetime import date
from itertools import chain

import numpy as np
import polars as pl
from xxhash import xxh32_intdigest

from domclust.embedding.architectures import ARCHITECTURES
from domclust.embedding.base import network_class
from domclust.embedding.health import fault, recalled, regression
from domclust.embedding.model import JUDGED_DOMAINS, Model, choose_device, fit_model
from domclust.embedding.options import Training
from domclust.embedding.window import window_start
from domclust.errors import DivergedError, DomclustError, require_known
from domclust.steps.embed import BATCH, aligned, embed_chunks, sampled, streamed, with_traits
from domclust.steps.models import in_use, promote
from domclust.steps.observer import SILENT, Observer
from domclust.steps.profile import last_days, profile, with_beacons
from domclust.steps.seeds import seeds
from domclust.steps.space import Space, fresh_state
from domclust.steps.train_options import TrainOptions
from domclust.store import parts
from domclust.store.models import model_facts, write_model
from domclust.store.settings import Settings
from domclust.store.store import Store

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


@dataclass(frozen=True)
class Job:
    """The options, with the store's settings and the architecture's defaults filled in."""

    settings: Settings
    training: Training
    scheduler: str | None

    @classmethod
    def of(cls, store: Store, options: TrainOptions) -> "Job":
        given = {
            key: value for key, value in vars(options).items() if value is not None and key in vars(store.settings)
        }
        settings = replace(store.settings, **given)
        require_known("architecture", settings.architecture, ARCHITECTURES)
        choose_device(settings.device)
        defaults = network_class(settings.architecture).training_defaults
        return cls(
            settings, replace(defaults, loss=settings.loss, seed=settings.seed, **options.tuning), options.scheduler
        )


def train(store: Store, options: TrainOptions | None = None, observer: Observer = SILENT) -> TrainResult:
    options = options or TrainOptions()
    job = Job.of(store, options)
    kind = {"loss": job.training.loss, "architecture": job.settings.architecture}
    with store.writing():
        old_table, old, previous = in_use(store, observer)
        table = profile(store, old_table)
        judged = _judged(store, table)
        taught = dict(judged.filter(~pl.col("held_out")).select("domain", "class").iter_rows())
        result = TrainResult(
            old.model if old else None, kind["loss"], kind["architecture"], domains=len(table), verdicts=len(taught)
        )
        if table.is_empty():
            observer.note("There are no domains to train on. Add some with: domclust ingest LOGS")
            return result
        recipe = {"recipe": kind | asdict(job.training) | {"days": job.settings.days}}
        inputs = {"inputs": xxh32_intdigest(repr((fresh_state(store, ""), sorted(taught.items()))).encode())}
        before = model_facts(store, result.model).items() if result.model and not options.force else {}.items()
        if (recipe | inputs).items() <= before:
            observer.note("Neither traffic, verdicts nor options have changed, so the model stays as it is.")
            return result

        previous = previous if recipe.items() <= before else None
        table = with_beacons(store, table, last_days(old_table))
        since = window_start(parts.days(store), table["last_seen"], job.settings.days)
        try:
            model, new = _fit_and_embed(store, table, taught, since, job, previous, observer)
        except DivergedError:
            return _reject(result, "its loss stopped being a number", observer)
        accuracy, worse = _held_out(judged, new, old if kind.items() <= before else None)
        if problem := fault(new.points) or worse:
            return _reject(result, problem, observer)

        result = replace(result, promoted=True, warm_start=result.model if previous else None)
        facts = {name: getattr(result, name) for name in (*kind, "domains", "verdicts", "warm_start")} | recipe | inputs
        facts |= {"since": since.isoformat(), "traits": len(model.vocabulary.keys), "held_out_accuracy": accuracy}
        name = write_model(store, model.arrays(), facts)
        promote(store, name, new.table, new.points, facts)
        return replace(result, model=name)


def _fit_and_embed(
    store: Store,
    table: pl.DataFrame,
    taught: dict[str, int],
    since: date,
    job: Job,
    previous: Model | None,
    observer: Observer,
) -> tuple[Model, Space]:
    """A batch of the window's domains and the judged ones, however old, make the model. All others are streamed."""
    judged, recent = pl.col("domain").is_in(list(taught)), pl.col("last_seen").dt.date() >= since
    turn = pl.int_range(pl.len()).shuffle(job.training.seed).over(judged, recent)
    fitted = pl.when(judged).then(turn < JUDGED_DOMAINS).otherwise(recent & (turn < BATCH))
    spans = ((recent, since), (~recent, None))
    connections = [part for chosen, first in spans for part in sampled(store, table.filter(fitted, chosen), first)]
    chunks = with_traits(connections, job.scheduler)
    with observer.progress("Training", job.training.steps + 1) as advance:
        model = fit_model(
            chunks,
            taught,
            job.settings.architecture,
            job.training,
            job.settings.device,
            previous,
            lambda *_: advance(1),
        )
    del connections
    held = (chunks.pop(0) for _ in range(len(chunks)))  # each is freed once it is embedded
    rest = (streamed(store, table.filter(~fitted, chosen), first) for chosen, first in spans)
    return model, Space(
        None, *aligned(table, embed_chunks(model, chain(held, *rest), len(table), observer, job.scheduler))
    )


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
