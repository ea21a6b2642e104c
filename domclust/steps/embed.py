"""Stored domains to points, with a stored model. Importing this loads torch."""

from collections.abc import Sequence
from datetime import date

import numpy as np
import polars as pl

from domclust.embedding.encoded import chunks
from domclust.embedding.model import Model
from domclust.embedding.points import Points
from domclust.embedding.traits import Traits, with_totals
from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.store.models import model_facts, read_model
from domclust.store.store import Store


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


def embed_chunks(
    model: Model, parts: Sequence[tuple[pl.DataFrame, Traits | None]], observer: Observer = SILENT
) -> tuple[pl.Series, Points]:
    """The domains in these chunks, of which there must be one, and their points."""
    points = []
    with observer.progress("Embedding", len(parts)) as advance:
        for connections, traits in parts:
            points.append(model.points(connections, traits))
            advance(1)
    return pl.concat([connections["domain"].unique(maintain_order=True) for connections, _ in parts]), Points.join(
        points
    )


def aligned(domains: pl.DataFrame, names: pl.Series, points: Points) -> tuple[pl.DataFrame, Points]:
    """The rows of `domains` that have a point, and those points in their order. Of two points, the later counts."""
    places = names.to_frame("domain").with_row_index("place").unique("domain", keep="last")
    domains = domains.join(places, on="domain", maintain_order="left")
    rows = domains["place"].to_numpy().astype(np.int64)
    return domains.drop("place"), points if np.array_equal(rows, np.arange(len(points))) else points.take(rows)
