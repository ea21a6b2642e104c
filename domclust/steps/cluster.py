"""Clusters of domains. Those by linkage are part of the space, and are kept up to date with it."""

import polars as pl

from domclust.clustering.mixture import DEFAULT, MixtureOptions, mixture_clusters
from domclust.errors import DomclustError, require_known
from domclust.steps.observer import SILENT, Observer
from domclust.steps.space import Space, current_space
from domclust.store.clusters import cluster_events, next_cluster_id, record_events
from domclust.store.spaces import commit_space, read_state, write_space
from domclust.store.store import Store, transaction

METHODS = ("linkage", "em")


def cluster(
    store: Store, method: str = "linkage", mixture: MixtureOptions = DEFAULT, observer: Observer = SILENT
) -> pl.DataFrame:
    """A row a domain, the largest cluster first: domain, cluster (null for an outlier), size, and totals."""
    require_known("method", method, METHODS)
    table = _by_mixture(store, mixture, observer) if method == "em" else current_space(store, observer).table
    size = pl.when(pl.col("cluster").is_not_null()).then(pl.len().over("cluster"))
    listed = table.select("domain", "cluster", size.alias("size"), "connections", "clients", "first_seen")
    return listed.sort("size", "cluster", descending=[True, False], nulls_last=True, maintain_order=True)


def cluster_members(store: Store, number: int, space: Space | None = None) -> list[str]:
    """From the most typical member to the most borderline."""
    space = space or current_space(store)
    members = space.table.with_row_index().filter((pl.col("cluster") == number) | (pl.col("component") == number))
    if members.is_empty():
        fates = [event for event in cluster_events(store, number) if event["event"] == "merged"]
        heirs = [f" It was merged into cluster {event['other']}." for event in fates if event["cluster"] == number]
        raise DomclustError(f"There is no cluster {number}.{''.join(heirs)} To list them: domclust cluster")
    vectors = space.points.decode(members["index"].to_numpy())
    return members["domain"].gather((-(vectors @ vectors.mean(0))).argsort(kind="stable")).to_list()


def _by_mixture(store: Store, options: MixtureOptions, observer: Observer) -> pl.DataFrame:
    """The components get ids of their own, beside the lasting ones, so that trying this method disturbs nothing."""
    from domclust.clustering.lasting import lasting_ids

    with store.writing():
        space, state = current_space(store, observer), read_state(store)
        if state is None or space.table.is_empty():
            return space.table
        groups = mixture_clusters(space.vectors[:, : space.points.learnt], options).astype(int)
        ids, _, next_id = lasting_ids(groups, space.table["component"].fill_null(0).to_numpy(), next_cluster_id(store))
        table = space.table.with_columns(component=pl.Series(ids).replace(0, None))
        written = write_space(store, state, table)
        with transaction(store.catalog):
            record_events(store, [], next_id)
            commit_space(store, written)
    return table.with_columns(cluster="component")
