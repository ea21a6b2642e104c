"""The store's domains under its current model, brought up to date for whoever asks."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from domclust.embedding.neighbours import Rows, Vectors
from domclust.embedding.points import Points
from domclust.errors import DomclustError, StoreBusyError
from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.steps.profile import NO_DOMAINS, last_days, profile, with_beacons
from domclust.store.clusters import next_cluster_id, record_events
from domclust.store.parts import counts, generation
from domclust.store.spaces import State, commit_space, read_points, read_state, read_table, write_space
from domclust.store.store import Store, transaction


@dataclass(frozen=True)
class Space:
    model: str | None
    table: pl.DataFrame  # a row a domain, sorted, with the columns of steps.profile
    points: Points  # in the same order

    @cached_property
    def domains(self) -> pl.DataFrame:
        """The table, with the `size` of each domain's cluster."""
        return self.table.with_columns(size=pl.when(pl.col("cluster").is_not_null()).then(pl.len().over("cluster")))

    @property
    def vectors(self) -> Vectors:
        return self.points.vectors

    def rows(self, domains: list[str]) -> Rows:
        """Of those that are here, in the table's order."""
        return np.flatnonzero(self.table["domain"].is_in(domains).to_numpy())


def current_space(store: Store, observer: Observer = SILENT) -> Space:
    """Domains that arrived since training are embedded and clustered first, unless another process is writing."""
    state = read_state(store)
    if state is None:
        if counts(store)["domains"]:
            raise DomclustError("This store has no model yet. Train one with: domclust train")
        return Space(None, NO_DOMAINS, Points.none())
    if not _is_current(store, state):
        try:
            with store.writing(wait=0):
                return _update(store, observer)
        except (StoreBusyError, PermissionError):
            observer.note("The store cannot be updated now, so its newest domains or clusters may be missing here.")
    return stored_space(store, state)


def stored_space(store: Store, state: State) -> Space:
    return Space(state.model, read_table(store, state), read_points(store, state))


def fresh_state(store: Store, model: str) -> State:
    """For a space that covers all that is stored now."""
    settings = store.settings
    return State(model, generation(store), [sorted(settings.ignore_domains), sorted(settings.ignore_clients)])


def with_anomalies(table: pl.DataFrame, points: Points, rows: Rows) -> pl.DataFrame:
    """Score these rows among a sample of the others, and note how much traffic their vectors stand for."""
    from domclust.clustering.mixture import anomaly_scores

    among = np.union1d(rows, np.arange(0, len(table), len(table) // 3000 + 1))
    scores = anomaly_scores(points.decode(among, points.learnt))[np.searchsorted(among, rows)].round(3)
    embedded = table["embedded"].clone().scatter(rows, table["connections"].gather(rows))
    return table.with_columns(embedded, table["anomaly"].clone().scatter(rows, scores))


def _is_current(store: Store, state: State) -> bool:
    return state == replace(fresh_state(store, state.model), table=state.table, points=state.points, clustered=True)


def _update(store: Store, observer: Observer) -> Space:
    from domclust.clustering.lasting import recluster

    state = read_state(store)
    assert state is not None
    old, fresh = stored_space(store, state), fresh_state(store, state.model)
    table, points, changed = old.table, old.points, np.zeros(0, np.int64)
    if (state.generation, state.ignored) != (fresh.generation, fresh.ignored):
        only_added = state.ignored == fresh.ignored and traffic.rewritten(store) <= state.generation
        table = profile(store, table, state.generation if only_added else None)
        table, points, changed = _embed_changed(store, old, table, observer)
    among = changed if state.clustered else None
    ids, events, next_id = recluster(points, table["cluster"].fill_null(0).to_numpy(), next_cluster_id(store), among)
    table = table.with_columns(cluster=pl.Series(ids).replace(0, None))
    fresh = replace(fresh, points=state.points, clustered=True)
    written = write_space(store, fresh, table, None if points is old.points else points)
    with transaction(store.catalog):
        record_events(store, events, next_id)
        commit_space(store, written)
    return Space(state.model, table, points)


def _embed_changed(
    store: Store, old: Space, table: pl.DataFrame, observer: Observer
) -> tuple[pl.DataFrame, Points, Rows]:
    """A domain is embedded when it is new, has lost traffic, or has twice the traffic that its vector stands for."""
    grown = ~pl.col("connections").is_between("embedded", 2 * pl.col("embedded"), closed="left").fill_null(False)
    stale = table.filter(grown)
    if stale.is_empty():
        kept = old.rows(table["domain"].to_list())
        return table, old.points if len(kept) == len(old.table) else old.points.take(kept), kept[:0]
    from domclust.steps.embed import aligned, embed_chunks, load_model, streamed

    assert old.model is not None
    stale = with_beacons(store, stale, last_days(old.table))
    found = embed_chunks(load_model(store, old.model), streamed(store, stale), len(stale), observer)
    table, points = aligned(table.update(stale, on="domain"), [(old.table["domain"], old.points), *found])
    rows = np.flatnonzero(table["domain"].is_in(stale["domain"].implode()).to_numpy())
    return with_anomalies(table, points, rows), points, rows
