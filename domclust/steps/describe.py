"""Readable descriptions of clusters."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import polars as pl

from domclust.clustering.cards import COLUMNS, ClusterCard, Connection, best_pattern, flow_profile, summary, urls_of
from domclust.steps import traffic
from domclust.steps.cluster import cluster_members
from domclust.steps.space import Space, current_space
from domclust.store.store import Store

MEMBERS, OTHERS, URLS_EACH = 40, 1_000, 8  # the samples that a description is made from


def describe_clusters(store: Store, ids: Sequence[int], space: Space | None = None) -> list[ClusterCard]:
    space = space or current_space(store)
    members = {number: cluster_members(store, number, space) for number in ids}
    if not members:
        return []
    shown = {number: names[:: len(names) // MEMBERS + 1] for number, names in members.items()}
    others = space.table["domain"].gather_every(len(space.table) // OTHERS + 1).to_list()
    examples = sampled_rows(store, {name for names in (*shown.values(), others) for name in names}, URLS_EACH)
    background = pl.DataFrame(
        [(name, url.text) for name in others for url in urls_of(examples[name])], ["domain", "text"], orient="row"
    ).cast(pl.String)
    member_of = pl.DataFrame({"number": members.keys(), "domain": members.values()}).explode("domain")
    clients = traffic.pairs(store, domains=member_of["domain"].to_list()).join(member_of.lazy(), on="domain")
    counted = dict(clients.group_by("number").agg(pl.n_unique("client")).collect().iter_rows())
    totals = member_of.join(space.table, on="domain").group_by("number")
    cards = {}
    for number, connections, first, last in totals.agg(
        pl.sum("connections"), pl.min("first_seen"), pl.max("last_seen")
    ).iter_rows():
        rows = [row for name in shown[number] for row in examples[name]]
        outside = background.filter(~pl.col("domain").is_in(members[number]))
        pattern, inside, rate = best_pattern(urls_of(rows), outside) if rows else ("", 0.0, None)
        urls = [full_url(examples[name][0]) for name in shown[number] if examples[name]][:5]
        facts = len(members[number]), counted.get(number, 0), connections, first, last, summary(rows, pattern, inside)
        cards[number] = ClusterCard(number, *facts, pattern, inside, rate, flow_profile(rows), urls, members[number])
    return [cards[number] for number in ids]


def sampled_rows(store: Store, domains: Collection[str], size: int = 32) -> dict[str, list[Connection]]:
    rows = defaultdict(list)
    for row in traffic.sample(store, domains=domains, size=size).select(COLUMNS).iter_rows(named=True):
        rows[row["domain"]].append(row)
    return rows


def full_url(row: Connection) -> str:
    return f"{row['scheme'] or 'http'}:{urls_of([row])[0].text}"
