"""The table of domains: their totals, and what their timing shows."""

from datetime import date, timedelta

import polars as pl

from domclust.embedding.beacons import LEAST_GAPS, beacon_scores
from domclust.steps import traffic
from domclust.store.store import Store

TIME = pl.Datetime("us", "UTC")
TOTALS = pl.Schema(
    {
        "domain": pl.String(),
        "connections": pl.Int64(),
        "clients": pl.Int64(),
        "first_seen": TIME,
        "last_seen": TIME,
        "bytes_up": pl.Int64(),
    }
)
# `embedded` is the number of connections that the domain had when it got its vector. `component` is its cluster under
# `cluster --method em`.
DERIVED = pl.Schema(
    {
        "beacon": pl.Float64(),
        "period": pl.Float64(),
        "anomaly": pl.Float64(),
        "embedded": pl.Int64(),
        "cluster": pl.Int64(),
        "component": pl.Int64(),
    }
)
NO_DOMAINS = pl.DataFrame(schema=TOTALS | DERIVED)
BEACON_CLIENTS = 20  # a domain with more clients is too common for its timing to be suspicious


def profile(store: Store, old: pl.DataFrame = NO_DOMAINS, after: int | None = None) -> pl.DataFrame:
    """Every stored domain, sorted, with what `old` had derived for it.

    With `after`, only the traffic since that generation is read and added to `old`. `clients` is then a lower bound
    for domains that were there before.
    """
    clients = traffic.pairs(store, after=after).group_by("domain").agg(clients=pl.n_unique("client"))
    totals = traffic.totals(store, after=after).join(clients.collect(engine="streaming"), on="domain")
    totals = totals.select(TOTALS.names()).cast(TOTALS)
    if after is None:  # a judged domain's sample outlives its traffic
        gone = old.join(totals, on="domain", how="anti")
        gone = gone.join(traffic.sample(store, domains=gone["domain"].to_list()), on="domain", how="semi")
        totals = pl.concat([totals, gone.select(TOTALS.names())])
    else:
        both = pl.concat([old.select(TOTALS.names()), totals]).group_by("domain")
        totals = both.agg(
            pl.sum("connections"),
            pl.max("clients"),
            pl.min("first_seen"),
            pl.max("last_seen"),
            pl.when(pl.col("bytes_up").count() > 0).then(pl.sum("bytes_up")),
        )
    return totals.join(old.select("domain", *DERIVED), on="domain", how="left").sort("domain")


def with_beacons(store: Store, domains: pl.DataFrame, since: date | None, until: date | None = None) -> pl.DataFrame:
    """Score the timing of these domains in those days. One with too few requests in that time keeps its score."""
    candidates = domains.filter(pl.col("clients") <= BEACON_CLIENTS, pl.col("connections") > LEAST_GAPS)
    if since:
        candidates = candidates.filter(pl.col("last_seen").dt.date() >= since)
    chunks = traffic.connections(
        store, domains=candidates["domain"].to_list(), since=since, until=until, columns=["domain", "client", "time"]
    )
    times = [chunk.cast({"domain": pl.Categorical, "client": pl.Categorical}).lazy() for chunk in chunks]
    if times:
        domains = domains.update(beacon_scores(pl.concat(times)), on="domain")
    return domains.with_columns(pl.col("beacon").fill_null(0).round(3), pl.col("period").round(1))


def last_days(domains: pl.DataFrame) -> date | None:
    """The day before the newest on which these domains were seen, a stray date aside."""
    newest: date | None = domains.select(pl.col("last_seen").quantile(0.99, "lower").dt.date()).item()
    return newest - timedelta(days=1) if newest else None
