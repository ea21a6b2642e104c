"""Domains whose new traffic is unlike their old."""

from collections.abc import Collection
from datetime import timedelta

import numpy as np
import polars as pl

from domclust.steps import traffic
from domclust.steps.space import current_space
from domclust.store.store import Store

MOVED = 0.15
LEAST_CONNECTIONS = 5  # on each side; fewer say too little


def drifted(store: Store, domains: Collection[str], after: int) -> pl.DataFrame:
    """Those of `domains` whose traffic since generation `after` has moved from that of the days before it.

    `similarity` is between the two, under the current model.
    """
    enough = pl.len().over("domain") >= LEAST_CONNECTIONS
    nothing = pl.DataFrame(schema={"domain": pl.String, "similarity": pl.Float64})
    if (
        not domains
        or not after
        or (new := traffic.sample(store, domains=domains, after=after).filter(enough)).is_empty()
    ):
        return nothing
    until = new["time"].dt.date().sort()[len(new) // 100] - timedelta(days=1)
    space = current_space(store)
    old = traffic.sample(store, domains=set(new["domain"]), until=until).filter(enough)
    table = space.table.join(old, on="domain", how="semi")
    if table.is_empty() or space.model is None:
        return nothing
    from domclust.embedding.traits import with_totals
    from domclust.steps.embed import load_model

    model = load_model(store, space.model)
    first, second = (model.points(with_totals(sample, table)) for sample in (old, new))
    similarity = (np.einsum("ij,ij->i", first.vectors, second.vectors) + (first.traits * second.traits).sum(1)) / 2
    found = table.select("domain").sort("domain").with_columns(similarity=similarity.astype(float).round(3))
    return found.filter(pl.col("similarity") < MOVED)
