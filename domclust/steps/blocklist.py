"""Which names may be blocked: what analysts judged malicious, less whatever would do harm."""

from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from domclust.bags.domains import is_internal, is_public_suffix
from domclust.bags.names import parents
from domclust.errors import DomclustError
from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.steps.verdicts import in_force, recorded
from domclust.store.models import current_model
from domclust.store.parts import counts
from domclust.store.store import Store
from domclust.verdicts.kinds import SOURCES
from domclust.verdicts.popular import SHARED_SITES, many_clients

FIELDS = ("name", "domain", "scope", "verdict", "source", "shown", "category", "judged_at", "expires")
RANKS = {source: rank for rank, source in enumerate((*SOURCES, "propagated"))}


@dataclass(frozen=True)
class Selection:
    include: Collection[str] = ()  # besides what analysts saw: "cluster", "feed", "propagated"
    min_confidence: float | None = None
    force: bool = False  # block popular and shared sites too


SEEN = Selection()


class BlockList(NamedTuple):
    entries: pl.DataFrame
    withheld: pl.DataFrame  # name, source, reason
    left_out: dict[str, int]  # for each source that was not included, its malicious names


def block_list(
    store: Store, selection: Selection = SEEN, fits: Callable[[str], bool] = bool, observer: Observer = SILENT
) -> BlockList:
    verdicts = in_force(recorded(store, FIELDS))
    every = pl.concat([verdicts.filter(verdict="malicious"), _propagated(store, selection, observer)], how="diagonal")
    wanted = pl.col("source").is_in(["analyst", *selection.include]) | pl.col("shown").fill_null(False)
    chosen = every.filter(wanted)
    rest = every.filter(~wanted).join(chosen, on=["name", "scope"], how="anti").group_by("source")
    left_out = dict(rest.agg(pl.n_unique("name")).sort("source").iter_rows())

    objection = _objections(store, verdicts.filter(verdict="legitimate"), chosen, selection.force)
    rows = chosen.select("name", "domain", "scope", "source").iter_rows()
    reasons = [objection(*row) or (None if fits(row[0]) else "the format cannot hold this name") for row in rows]
    judged = chosen.with_columns(reason=pl.Series(reasons, dtype=pl.String))
    judged = judged.sort("name", "scope", pl.col("source").replace_strict(RANKS, return_dtype=pl.Int8))
    passed = pl.col("reason").is_null()
    entries = judged.filter(passed).unique("name", keep="first", maintain_order=True).drop("reason")
    return BlockList(
        entries, judged.filter(~passed).select("name", "source", "reason").unique(maintain_order=True), left_out
    )


def _propagated(store: Store, selection: Selection, observer: Observer) -> pl.DataFrame:
    if not current_model(store):
        return pl.DataFrame()
    from domclust.steps.propagate import propagate

    try:
        guesses = propagate(store, min_confidence=selection.min_confidence, observer=observer)
    except DomclustError as error:
        if "propagated" in selection.include:
            raise
        observer.warn(f"Propagated verdicts were not counted: {error}")  # a damaged model must not hold up blocking
        return pl.DataFrame()
    found = guesses.filter(source="propagated", verdict="malicious")
    return found.select("domain", "category", "source", name="domain", scope=pl.lit("domain"))


def _objections(
    store: Store, legitimate: pl.DataFrame, chosen: pl.DataFrame, force: bool
) -> Callable[[str, str, str, str], str | None]:
    """A function that says why an entry must not be blocked."""
    # Most of a long allow-list has two labels: such a name lies below no entry, and matters only if it is one.
    related = legitimate.filter(
        (pl.col("name").str.count_matches(".", literal=True) > 1) | pl.col("name").is_in(chosen["domain"].implode())
    )
    own_rank: dict[str, int] = defaultdict(lambda: len(RANKS))
    below: dict[str, str] = {}
    for name, source in related.select("name", "source").iter_rows():
        own_rank[name] = min(own_rank[name], RANKS[source])
        below |= dict.fromkeys(parents(name)[1:], name)
    ignored = {name.lower().strip("*. ") for name in store.settings.ignore_domains}
    above_ignored = {parent for name in ignored for parent in parents(name)}
    crowds = {} if force else _crowds(store, chosen)

    def objection(name: str, domain: str, scope: str, source: str) -> str | None:
        if is_public_suffix(name):
            return "a public suffix"
        if is_internal(name):
            return "an internal name"
        if name in above_ignored or not ignored.isdisjoint(parents(name)):
            return "on the ignore list"
        if name in below:
            return f"it would cover {below[name]}, which is judged legitimate"
        # Only an analyst may single out one host of a legitimate or shared site.
        site = name if source == "analyst" else domain
        if min(own_rank[name], own_rank[site]) <= RANKS[source]:
            return f"{name if own_rank[name] <= RANKS[source] else site} is also judged legitimate"
        if clients := crowds.get((name, scope)):
            return f"{clients:,} clients use it (--force blocks it anyway)"
        if site in SHARED_SITES and not force:
            return "a site that anyone can publish on (--force blocks it anyway)"
        return None

    return objection


def _crowds(store: Store, chosen: pl.DataFrame) -> dict[tuple[str, str], int]:
    """The entries that many clients use. A wildcard also takes in any tenants that are domains of their own."""
    names = set(chosen.filter(scope="domain")["name"]) | set(chosen["domain"])
    covered = [
        (name, domain) for domain in traffic.totals(store)["domain"] for name in parents(domain) if name in names
    ]
    cover = pl.LazyFrame(covered, {"name": pl.String, "domain": pl.String}, orient="row")
    many = pl.col("client") >= many_clients(counts(store)["clients"])
    pairs = traffic.pairs(store, domains={domain for _, domain in covered}).join(cover, on="domain")
    popular = pairs.group_by("name").agg(pl.n_unique("client")).filter(many).collect()
    crowds = {(name, "domain"): clients for name, clients in popular.iter_rows()}

    hosts = chosen.filter(pl.col("domain").is_in(popular["name"].implode()), scope="host")
    if len(hosts):
        chunks = traffic.connections(store, domains=set(hosts["domain"]), columns=["host", "client"])
        visits = pl.concat(chunk.filter(pl.col("host").is_in(hosts["name"].implode())).unique() for chunk in chunks)
        busy = visits.group_by("host").agg(pl.n_unique("client")).filter(many)
        crowds |= {(host, "host"): clients for host, clients in busy.iter_rows()}
    return crowds
