"""Putting a model in use: a new one, or one that was kept."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from domclust.embedding.model import Model
from domclust.embedding.points import Points
from domclust.errors import DomclustError
from domclust.steps.embed import aligned, embed_chunks, load_model, streamed
from domclust.steps.observer import SILENT, Observer
from domclust.steps.profile import NO_DOMAINS, last_days, profile, with_beacons
from domclust.steps.space import Space, fresh_state, stored_space, with_anomalies
from domclust.store.models import register_model, remove_unlisted
from domclust.store.spaces import commit_space, read_state, read_table, write_space
from domclust.store.store import Store, transaction


def roll_back(store: Store, name: str, observer: Observer = SILENT) -> None:
    """Embed every domain with a model that was kept, and put that in use."""
    with store.writing():
        model, old_table = load_model(store, name), in_use(store, observer)[0]
        table = with_beacons(store, profile(store, old_table), last_days(old_table))
        if table.is_empty():
            raise DomclustError("There are no domains to embed. Add some with: domclust ingest LOGS")
        promote(store, name, *aligned(table, embed_chunks(model, streamed(store, table), len(table), observer)))


def promote(
    store: Store, name: str, table: pl.DataFrame, points: Points, facts: Mapping[str, Any] | None = None
) -> None:
    """The model and its space take effect together. A new model comes with the `facts` of its training."""
    state = write_space(store, fresh_state(store, name), with_anomalies(table, points, np.arange(len(table))), points)
    with transaction(store.catalog):
        if facts:
            register_model(store, name, facts)
        commit_space(store, state)
    remove_unlisted(store)


def in_use(store: Store, observer: Observer) -> tuple[pl.DataFrame, Space | None, Model | None]:
    """As much of the current table, space and model as can be read. Replacing them is how damage is repaired."""
    table = NO_DOMAINS
    if state := read_state(store):
        try:
            table = read_table(store, state)
            return table, stored_space(store, state), load_model(store, state.model, "cpu")
        except DomclustError as error:
            observer.warn(f"{str(error).rpartition('. ')[0]}. Going on without it.")
    return table, None, None
