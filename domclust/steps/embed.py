"""Stored domains to points, with a stored model. Importing this loads torch."""

from collections.abc import Callable, Sequence
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from domclust.embedding.encoded import chunks
from domclust.embedding.model import Model
from domclust.embedding.points import Points
from domclust.embedding.traits import Traits, find_traits, with_totals
from domclust.steps import traffic
from domclust.steps.executor import Item, Result, open_executor
from domclust.steps.observer import SILENT, Observer
from domclust.store.models import model_facts, read_model
from domclust.store.store import Store

Chunk = tuple[pl.DataFrame, Traits | None]


def load_model(store: Store, model: str, device: str | None = None) -> Model:
    return Model.of(
        model_facts(store, model)["architecture"], read_model(store, model), device or store.settings.device
    )


def sampled(
    store: Store, domains: pl.DataFrame, since: date | None = None, until: date | None = None
) -> list[pl.DataFrame]:
    """Chunks of sampled connections, for these rows of the table of domains."""
    sample = traffic.sample(store, domains=domains["domain"].to_list(), since=since, until=until)
    return list(chunks(with_totals(sample, domains)))


def with_traits(
    parts: Sequence[pl.DataFrame], observer: Observer = SILENT, scheduler: str | None = None
) -> list[tuple[pl.DataFrame, Traits]]:
    return list(zip(parts, _each("Reading traits", find_traits, parts, observer, scheduler), strict=True))


def embed_chunks(
    model: Model, parts: Sequence[Chunk], observer: Observer = SILENT, scheduler: str | None = None
) -> tuple[pl.Series, Points]:
    """The domains in these chunks, of which there must be one, and their points. A chunk's traits may be None."""
    names = pl.concat([connections["domain"].unique(maintain_order=True) for connections, _ in parts])
    return names, Points.join(_each("Embedding", partial(_points, model), parts, observer, scheduler))


def _points(model: Model, chunk: Chunk) -> Points:
    return model.points(*chunk)


def _each(
    title: str, work: Callable[[Item], Result], items: Sequence[Item], observer: Observer, scheduler: str | None
) -> list[Result]:
    results = []
    with open_executor(scheduler) as executor, observer.progress(title, len(items)) as advance:
        for result in executor.map(work, items):
            results.append(result)
            advance(1)
    return results


def aligned(domains: pl.DataFrame, names: pl.Series, points: Points) -> tuple[pl.DataFrame, Points]:
    """The rows of `domains` that have a point, and those points in their order. Of two points, the later counts."""
    places = names.to_frame("domain").with_row_index("place").unique("domain", keep="last")
    domains = domains.join(places, on="domain", maintain_order="left")
    rows = domains["place"].to_numpy().astype(np.int64)
    return domains.drop("place"), points if np.array_equal(rows, np.arange(len(points))) else points.take(rows)
