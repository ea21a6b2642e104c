"""A place in the review queue, with all that one screen shows of it."""

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from domclust.clustering.cards import ClusterCard, Connection, flow_profile, flow_text
from domclust.embedding.neighbours import exact
from domclust.steps.describe import describe_clusters, full_url, sampled_rows
from domclust.steps.space import Space
from domclust.store.store import Store

ENDS = 20  # of a cluster's most typical members, and of its most borderline, whose URLs are fetched
CONNECTIONS, NEAREST = 6, 3


class Neighbour(NamedTuple):
    domain: str
    verdict: str
    category: str | None
    similarity: float


@dataclass(frozen=True)
class Case:
    domain: str  # the one that the queue picked
    cluster: int | None
    members: list[str]  # from the most typical to the most borderline
    clients: int
    connections: int
    first_seen: datetime
    last_seen: datetime
    shared: str
    flow: str
    client_names: list[str]
    urls: dict[str, list[str]]  # by member
    reason: str = ""
    judged: dict[str, str] = field(default_factory=dict)  # the members' verdicts on record
    nearest: list[Neighbour] = field(default_factory=list)

    @property
    def key(self) -> int | str:
        return self.cluster or self.domain


def describe_cases(store: Store, space: Space, picks: list[str]) -> dict[str, Case]:
    """The part of each case that no verdict changes."""
    rows = space.table[space.rows(picks)].to_dicts()
    cards = {
        card.cluster: card
        for card in describe_clusters(store, [row["cluster"] for row in rows if row["cluster"]], space)
    }
    ends = {number: card.members[:ENDS] + card.members[-ENDS:] for number, card in cards.items()}
    samples = sampled_rows(store, {*picks, *(name for names in ends.values() for name in names)}, CONNECTIONS)
    cases = {}
    for row in rows:
        names = dict.fromkeys([row["domain"], *ends.get(row["cluster"], ())])
        cases[row["domain"]] = _case(row, cards.get(row["cluster"]), {name: samples[name] for name in names})
    return cases


def with_verdicts(cases: list[Case], space: Space, verdicts: pl.DataFrame) -> list[Case]:
    """Add what is on record for each case's members, and the judged domains nearest to it."""
    judged = verdicts.with_row_index().filter(pl.col("source") != "propagated")
    if judged.is_empty():
        return cases
    rows = judged["index"].to_numpy().astype(np.int64)
    vectors, found = space.points.decode(rows), []
    for case in cases:
        own = space.points.take(space.rows([case.domain]))
        places = exact(own.vectors, vectors, min(NEAREST, len(rows)))[1][0]
        near = judged[places].select("domain", "verdict", "category", space.points.take(rows[places]).similarity(own))
        nearest = sorted(map(Neighbour._make, near.iter_rows()), key=lambda neighbour: -neighbour.similarity)
        members = judged.filter(pl.col("cluster") == pl.lit(case.cluster)).select("domain", "verdict")
        found.append(replace(case, judged=dict(members.iter_rows()), nearest=nearest))
    return found


def _case(row: Connection, card: ClusterCard | None, samples: dict[str, list[Connection]]) -> Case:
    connections = [connection for sample in samples.values() for connection in sample]
    totals: dict[str, Any] = vars(card) if card else row | {"members": [row["domain"]]}
    seconds = flow_profile(connections)["duration"]
    flow = [flow_text(connections), seconds is not None and f"{seconds:,.2f} s"]
    beacon = row["beacon"] >= 0.4 and f"calls every {row['period']:.0f} s"
    return Case(
        row["domain"],
        **{key: totals[key] for key in ("cluster", "members", "clients", "connections", "first_seen", "last_seen")},
        shared=re.sub(r"; [^;]*B (up|down)$", "", card.summary) if card else "",
        flow=", ".join(part for part in (*flow, beacon) if part),
        client_names=[name for name, _ in Counter(each["client"] for each in connections).most_common(10)],
        urls={name: list(dict.fromkeys(map(full_url, sample))) for name, sample in samples.items()},
    )
