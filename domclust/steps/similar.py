"""The domains most like one, and why."""

from typing import Any

import numpy as np
import polars as pl

from domclust.errors import DomclustError
from domclust.steps.describe import sampled_rows
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.space import Space, current_space
from domclust.store.store import Store
from domclust.verdicts.evidence import falls, shared_traits

EXPLAINED = 50


def similar(store: Store, domain: str, count: int = 10, observer: Observer = SILENT) -> list[dict[str, Any]]:
    """The nearest first, each with its verdict. The first EXPLAINED come with the traits that they share."""
    space = current_space(store, observer)
    row = row_of(space, domain)
    similarity = space.points.similarity(space.points.take(np.array([row])))
    order = np.argsort(-similarity, kind="stable")
    rows = order[order != row][:count]
    verdicts = propagate(store, space=space, rows=np.sort(rows)).select(
        "domain", "cluster", "verdict", "category", "source"
    )
    found = pl.DataFrame({"domain": space.table["domain"][rows], "similarity": similarity[rows].astype(float).round(3)})
    shared = matches(store, space, domain, found["domain"][:EXPLAINED].to_list())
    listed = found.join(verdicts, on="domain", maintain_order="left").to_dicts()
    return [other | {"shared": shared.get(other["domain"])} for other in listed]


def matches(store: Store, space: Space, domain: str, others: list[str]) -> dict[str, list[dict[str, Any]]]:
    """What `domain` shares with each of `others`."""
    examples, row = sampled_rows(store, [domain, *others]), row_of(space, domain)
    return {
        other: shared_traits(falls(space.points, row, row_of(space, other)), examples[domain] + examples[other])
        for other in others
    }


def row_of(space: Space, domain: str) -> int:
    row = space.table["domain"].index_of(domain)
    if row is None:
        raise unknown(domain)
    return row


def unknown(domain: str) -> DomclustError:
    return DomclustError(f"{domain} is not in the store. To look for part of a name: domclust search --url TEXT")
