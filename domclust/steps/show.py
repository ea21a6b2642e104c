"""Everything about one domain, cluster or client."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from domclust.errors import DomclustError
from domclust.logs.columns import FLOW_FEATURES
from domclust.steps import traffic
from domclust.steps.describe import describe_clusters, full_url, sampled_rows
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.seeds import seeds
from domclust.steps.similar import matches, unknown
from domclust.steps.space import current_space
from domclust.steps.verdicts import recorded
from domclust.store.clusters import cluster_events
from domclust.store.models import current_model
from domclust.store.store import Store
from domclust.verdicts.hunting import SCORES, with_suspicion

Facts = dict[str, Any]
VERDICT = ("verdict", "category", "confidence", "source")
TOP = 10


def show_domain(store: Store, domain: str, observer: Observer = SILENT) -> Facts:
    """Its traffic and recorded verdicts; and, once there is a model, its cluster and the evidence for its verdict."""
    totals, examples = traffic.totals(store, domains=[domain]), sampled_rows(store, [domain])[domain]
    on_record = recorded(
        store, ("name", "verdict", "category", "source", "feed", "note", "judged_by", "judged_at"), [domain]
    )
    if not examples and on_record.is_empty():
        raise unknown(domain)
    total = totals.row(0, named=True) if len(totals) else dict.fromkeys(totals.columns) | {"connections": 0}
    clients = _visits(traffic.pairs(store, domains=[domain]), "client")
    hosts = traffic.hosts(store, domains=[domain]).sort("connections", "host", descending=[True, False])
    facts = {
        "domain": domain,
        "connections": total["connections"],
        "clients": len(clients),
        **{name: total[name] for name in ("first_seen", "last_seen", "blocked")},
        "totals": {name: total[name] for name in FLOW_FEATURES},
        "hosts": hosts["host"].head(TOP).to_list(),
        "top_clients": clients.head(TOP).to_dicts(),
        "urls": list(dict.fromkeys(map(full_url, examples)))[:TOP],
        "recorded": on_record.to_dicts(),
        **dict.fromkeys(("cluster", *VERDICT)),
        **next(seeds(store, [domain]).drop("time").iter_rows(named=True), {}),
    }
    if current_model(store) is None or not len(rows := (space := current_space(store, observer)).rows([domain])):
        return facts
    verdict = propagate(store, space=space, rows=rows).drop("connections", "clients", "first_seen").row(0, named=True)
    behind = verdict["evidence"]
    similarities = space.points.take(space.rows(behind)).similarity(space.points.take(rows)).astype(float).round(3)
    near = dict(zip(sorted(behind), similarities.tolist(), strict=True))
    shared = matches(store, space, domain, behind)
    evidence = [{"domain": other, "similarity": near[other], "shared": shared[other]} for other in behind]
    return (
        facts | verdict | with_suspicion(space.domains)[rows].select(SCORES).row(0, named=True) | {"evidence": evidence}
    )


def show_cluster(store: Store, number: int, observer: Observer = SILENT) -> Facts:
    space = current_space(store, observer)
    (card,) = describe_clusters(store, [number], space)
    verdicts = propagate(store, space=space, rows=space.rows(card.members))
    members = pl.DataFrame({"domain": card.members}).join(verdicts, on="domain", maintain_order="left")
    return asdict(card) | {
        "members": members.select("domain", *VERDICT, "connections", "clients").to_dicts(),
        "verdicts": dict(Counter(members["verdict"].fill_null("unknown"))),
        "history": cluster_events(store, number),
    }


def show_client(store: Store, client: str, observer: Observer = SILENT) -> Facts:
    """Its domains, the worst first: malicious, then unknown by suspicion, then legitimate."""
    visits = _visits(traffic.pairs(store, clients=[client]), "domain")
    if visits.is_empty():
        raise DomclustError(
            f"No client is named {client}. For a user or an address, try: domclust search --client {client}"
        )
    if current_model(store):
        space = current_space(store, observer)
        rows = space.rows(visits["domain"].to_list())
        known = propagate(store, space=space, rows=rows).select("domain", *VERDICT, "cluster")
        known = known.with_columns(with_suspicion(space.domains)["suspicion"].gather(rows))
    else:
        known = seeds(store, visits["domain"]).drop("time").with_columns(confidence=1.0, cluster=None, suspicion=np.nan)
    rank = pl.col("verdict").replace_strict({"malicious": 0, "legitimate": 2}, default=1)
    domains = visits.join(known, on="domain", how="left").sort(rank, -pl.col("suspicion"), "domain", nulls_last=True)
    flow = list(FLOW_FEATURES)
    sums = [
        chunk.filter(client=client).select(_sums(flow))
        for chunk in traffic.connections(store, domains=visits["domain"].to_list(), columns=["client", *flow])
    ]
    return {
        "client": client,
        "connections": visits["connections"].sum(),
        "first_seen": visits["first_seen"].min(),
        "last_seen": visits["last_seen"].max(),
        "totals": pl.concat(sums).select(_sums(flow)).row(0, named=True),
        "verdicts": dict(Counter(domains["verdict"].fill_null("unknown"))),
        "domains": domains.to_dicts(),
    }


def _sums(columns: list[str]) -> list[pl.Expr]:
    return [pl.when(pl.col(name).count() > 0).then(pl.sum(name)) for name in columns]


def _visits(pairs: pl.LazyFrame, by: str) -> pl.DataFrame:
    visits = pairs.group_by(by).agg(pl.sum("connections"), pl.min("first_seen"), pl.max("last_seen"))
    return visits.sort("connections", by, descending=[True, False]).collect()
