"""Stored domains to points, with a stored model. Importing this loads torch."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from domclust.embedding.encoded import chunks
from domclust.embedding.model import Model
from domclust.embedding.points import Points
from domclust.embedding.traits import Traits, find_traits, with_totals
from domclust.steps import traffic
from domclust.steps.executor import open_executor
from domclust.steps.observer import SILENT, Observer
from domclust.store.models import model_facts, read_model
from domclust.store.store import Store

SAMPLE = 12  # connections of each domain; more cost time, and measure no better
BATCH = 60_000  # domains whose samples are in memory at once
Chunk = tuple[pl.DataFrame, Traits | None]


def load_model(store: Store, model: str, device: str | None = None) -> Model:
    architecture = model_facts(store, model)["architecture"]
    return Model.of(architecture, read_model(store, model), device or store.settings.device)


def sampled(
    store: Store, domains: pl.DataFrame, since: date | None = None, until: date | None = None
) -> list[pl.DataFrame]:
    """Chunks of sampled connections, for these rows of the table of domains."""
    return [connections for connections, _ in streamed(store, domains, since, until)]


def streamed(
    store: Store, domains: pl.DataFrame, since: date | None = None, until: date | None = None
) -> Iterator[Chunk]:
    """The same, read a batch at a time, and with their traits left to be found."""
    for batch in domains.iter_slices(BATCH):
        sample = traffic.sample(store, domains=batch["domain"].to_list(), since=since, until=until, size=SAMPLE)
        yield from ((connections, None) for connections in chunks(with_totals(sample, batch)))


def with_traits(parts: Sequence[pl.DataFrame], scheduler: str | None = None) -> list[tuple[pl.DataFrame, Traits]]:
    with open_executor(scheduler) as executor:
        return list(zip(parts, executor.map(find_traits, parts), strict=True))


def embed_chunks(
    model: Model, parts: Iterable[Chunk], total: int, observer: Observer = SILENT, scheduler: str | None = None
) -> list[tuple[pl.Series, Points]]:
    """The domains of each chunk, and their points. `total` is the number of domains, for the progress bar."""
    found = []
    with open_executor(scheduler) as executor, observer.progress("Embedding", total) as advance:
        for names, points in executor.map(partial(_embed, model), parts):
            found.append((names, points))
            advance(len(names))
    return found


def aligned(domains: pl.DataFrame, found: list[tuple[pl.Series, Points]]) -> tuple[pl.DataFrame, Points]:
    """The rows of `domains` that have a point, and those points in their order. Of two points, the later counts.

    `found` is emptied, which frees its memory.
    """
    names, points = pl.concat([names for names, _ in found]), Points.join([points for _, points in found])
    found.clear()
    places = names.to_frame("domain").with_row_index("place").unique("domain", keep="last")
    domains = domains.join(places, on="domain", maintain_order="left")
    rows = domains["place"].to_numpy().astype(np.int64)
    return domains.drop("place"), points if np.array_equal(rows, np.arange(len(points))) else points.take(rows)


def _embed(model: Model, chunk: Chunk) -> tuple[pl.Series, Points]:
    return chunk[0]["domain"].unique(maintain_order=True), model.points(*chunk)
