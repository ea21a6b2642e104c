"""Who reached what, and on which day."""

from dataclasses import dataclass

import polars as pl

from domclust.outputs.report.facts import Facts

NAMED = 6  # clients of an island


@dataclass(frozen=True)
class Visits:
    clients: pl.DataFrame  # client, in the order of their first request
    islands: pl.DataFrame  # island, clients, timeline; the busiest clients' numbers and connections as top and top_sum
    daily: list[int]  # like a timeline, the connections on each day
    malicious: pl.DataFrame  # a row for each malicious domain and client: category, number, connections, last_seen


def count_visits(facts: Facts, domains: pl.DataFrame) -> Visits:
    """`domains` gives each its island."""
    known = domains.lazy().select("domain", "island", "verdict", "category")
    pairs, total = facts.pairs.join(known, on="domain"), pl.sum("connections")
    by_client, by_day, malicious = pl.collect_all(
        [
            pairs.group_by("island", "client").agg(total, pl.min("first_seen")),
            pairs.group_by("island", day=pl.col("first_seen").dt.date()).agg(total),
            pairs.filter(verdict="malicious").group_by("domain", "category", "client").agg(total, pl.max("last_seen")),
        ],
        engine="streaming",
    )
    clients = by_client.group_by("client").agg(pl.min("first_seen")).sort("first_seen", "client").select("client")
    numbers = clients.with_row_index("number")
    busiest = (
        by_client.join(numbers, on="client")
        .sort("connections", "number", descending=[True, False])
        .group_by("island")
        .agg(clients=pl.len(), top=pl.col("number").head(NAMED), top_sum=pl.col("connections").head(NAMED))
    )
    on_day = [pl.col("connections").filter(pl.col("day") == day).sum().alias(str(day)) for day in facts.days]
    wide = by_day.group_by("island").agg(on_day)
    timelines = wide.select("island", timeline=pl.concat_list(pl.exclude("island")))
    daily = list(wide.drop("island").sum().row(0))
    return Visits(clients, busiest.join(timelines, on="island"), daily, malicious.join(numbers, on="client"))
