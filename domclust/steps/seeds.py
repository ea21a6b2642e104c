"""What propagation learns from: the one verdict in force on each whole domain."""

from collections.abc import Collection

import polars as pl

from domclust.steps.verdicts import recorded
from domclust.store.store import Store
from domclust.store.verdicts import VerdictLog
from domclust.verdicts.frame import RANK
from domclust.verdicts.popular import SHARED_SITES, many_clients

NEARLY_ALL = 0.9
ACCUSED = (pl.col("source") == "feed") & (pl.col("verdict") == "malicious")


def seeds(store: Store, among: Collection[str] | pl.Series | None = None) -> pl.DataFrame:
    """A row a judged domain, seen or not: domain, verdict, category, source, time. `among` limits the domains.

    The highest source wins; within it, a verdict on the domain beats one on its hosts. Feeds that disagree cancel.
    """
    columns = ("name", "domain", "scope", "verdict", "category", "source", "judged_at", "paths")
    verdicts = recorded(store, columns, among).filter(~(ACCUSED & pl.col("domain").is_in(SHARED_SITES)))
    whole, hosts = verdicts.filter(scope="domain"), verdicts.filter(scope="host")
    candidates = pl.concat([whole, _standing(store, hosts)]) if len(hosts) else whole
    return _settle(candidates).select("domain", "verdict", "category", "source", time="judged_at")


def skipped(store: Store) -> set[str]:
    return VerdictLog(store).skipped()


def _settle(candidates: pl.DataFrame) -> pl.DataFrame:
    ordered = candidates.sort("domain", maintain_order=True)
    # Few domains have a second candidate, and only they need the costly grouping.
    domain = pl.col("domain")
    contested = domain.eq_missing(domain.shift(1)) | domain.eq_missing(domain.shift(-1))
    place = RANK * 2 + (pl.col("scope") == "host")
    winners = ordered.filter(contested).filter(place == place.min().over("domain"))
    agreed = winners.filter(pl.col("verdict").n_unique().over("domain") == 1)
    best = agreed.sort("domain", pl.col("category").is_null(), maintain_order=True)
    return ordered.filter(~contested).merge_sorted(best.unique("domain", keep="first", maintain_order=True), "domain")


def _standing(store: Store, hosts: pl.DataFrame) -> pl.DataFrame:
    """The host verdicts that stand for their domain today: together, those that agree have nearly all its traffic."""
    from domclust.steps import traffic

    seen = traffic.hosts(store, domains=hosts["domain"].unique().to_list())
    shares = seen.select("domain", name="host", share=pl.col("connections") / pl.sum("connections").over("domain"))
    hosts = hosts.join(shares, on=["domain", "name"], maintain_order="left")
    hosts = hosts.filter(RANK.min().over("name") == RANK).filter(pl.col("verdict").n_unique().over("name") == 1)
    once = pl.col("share").filter(pl.col("name").is_first_distinct()).sum()
    standing = (
        hosts.filter(once.over("domain", "verdict") >= NEARLY_ALL)
        .sort("share", descending=True, maintain_order=True)
        .drop("share")
    )
    return standing.filter(~(ACCUSED & pl.col("domain").is_in(_spared(store, standing.filter(ACCUSED)))))


def _spared(store: Store, accused: pl.DataFrame) -> list[str]:
    """The popular sites among those where a feed lists a host or URL, unless the listed URLs are what is asked for."""
    from domclust.steps import traffic
    from domclust.store.parts import counts

    if accused.is_empty():
        return []
    clients = traffic.pairs(store, domains=set(accused["domain"])).group_by("domain").agg(pl.n_unique("client"))
    popular = set(clients.filter(pl.col("client") >= many_clients(counts(store)["clients"])).collect()["domain"])
    if not popular:
        return []
    urls = accused.select(host="name", path=pl.col("paths").str.split(" "), listed=True).explode("path").unique()
    # Neither the front page nor one query of a common script, which equals no path, tells what the site is used for.
    urls = urls.filter(pl.col("path") != "/")
    asked = traffic.sample(store, domains=popular).join(urls, on=["host", "path"], how="left")
    outbreaks = asked.group_by("domain").agg(pl.col("listed").fill_null(False).mean() >= NEARLY_ALL).filter("listed")
    return sorted(popular - set(outbreaks["domain"]))
