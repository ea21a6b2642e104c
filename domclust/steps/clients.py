"""Machines that behave alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from domclust.clustering.lasting import lasting_ids
from domclust.clustering.linkage import link
from domclust.clustering.mixture import MixtureOptions, mixture_clusters
from domclust.embedding.clients import client_vectors, habits
from domclust.embedding.neighbours import Vectors
from domclust.errors import DomclustError
from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.space import current_space
from domclust.store.store import Store

# An infection is a small part of a machine's traffic, so what is known to be malicious must outweigh the rest.
STRESS = {"malicious": 5.0, "legitimate": 0.3}
THRESHOLD = 0.8  # means of many domains are all somewhat alike


@dataclass(frozen=True)
class Clients:
    names: pl.Series
    vectors: Vectors
    habits: csr_array
    kinds: pl.DataFrame  # a row for each column of `habits`: an example domain, and its cluster


def similar_clients(store: Store, client: str, count: int = 10, observer: Observer = SILENT) -> list[dict[str, Any]]:
    """The nearest first, each with examples of the kinds of domain that count most in the match."""
    clients = _clients(store, observer)
    if (row := clients.names.index_of(client)) is None:
        raise DomclustError(f"No client is named {client}. To list them: domclust cluster --level client")
    similarity = clients.vectors @ clients.vectors[row]
    order, found = np.argsort(-similarity, kind="stable"), []
    for other in order[order != row][:count].tolist():
        both = clients.habits[[row]] * clients.habits[[other]]
        shared = clients.kinds[both.indices[np.argsort(-both.data, kind="stable")[:3]]]
        found.append(
            {
                "client": clients.names[other],
                "similarity": round(float(similarity[other]), 3),
                "shared": shared.to_dicts(),
            }
        )
    return found


def cluster_clients(store: Store, mixture: MixtureOptions | None = None, observer: Observer = SILENT) -> pl.DataFrame:
    """A row a client. The clusters are named c1, c2, ... by size, unlike those of domains, and do not last."""
    clients = _clients(store, observer)
    vectors = clients.vectors
    groups = mixture_clusters(vectors, mixture).astype(np.int64) if mixture else link(vectors, threshold=THRESHOLD)
    ids = lasting_ids(groups, np.zeros_like(groups), 1)[0]
    members = csr_array(
        (np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), shape=(len(groups) + 1, len(groups))
    )
    typical = (members @ clients.habits).argmax(axis=1)[groups] if len(groups) else groups
    clustered = pl.col("id") > 0
    return (
        pl.DataFrame({"client": clients.names, "id": ids, "typical_domain": clients.kinds["domain"][typical]})
        .sort(~clustered, "id", "client")
        .select(
            "client",
            cluster=pl.when(clustered).then(pl.format("c{}", "id")),
            size=pl.when(clustered).then(pl.len().over("id")),
            typical_domain="typical_domain",
        )
    )


def _clients(store: Store, observer: Observer) -> Clients:
    space = current_space(store, observer)
    domains = propagate(store, space=space).with_row_index()
    domains = domains.with_columns(
        kind=pl.col("cluster").fill_null(-pl.col("index").cast(pl.Int64)).rank("dense").cast(pl.Int64) - 1,
        stress=pl.col("verdict").replace_strict(STRESS, default=1.0, return_dtype=pl.Float32),
    )
    kinds = domains.sort("kind", -pl.col("stress"), -pl.col("connections"), "domain").unique(
        "kind", keep="first", maintain_order=True
    )
    pairs = traffic.pairs(store).join(domains.lazy().select("domain", "kind"), on="domain").select("client", "kind")
    used = pairs.unique().collect(engine="streaming")
    names = used["client"].unique().sort()
    rows = used["client"].cast(pl.Enum(names)).to_physical().to_numpy().astype(np.int64)
    matrix = habits(rows, used["kind"].to_numpy(), kinds["stress"].to_numpy())
    vectors = client_vectors(matrix, space.points, kinds["index"].to_numpy())
    return Clients(names, vectors, matrix, kinds.select("domain", "cluster", "verdict"))
