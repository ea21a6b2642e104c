"""Compare the store with what the last run saw, and raise each difference once."""

from collections.abc import Iterable, Iterator

import polars as pl

from domclust.changes import novelty, threats
from domclust.changes.memory import Memory, blank
from domclust.errors import DomclustError
from domclust.steps import traffic
from domclust.steps.drift import drifted
from domclust.steps.observer import SILENT, Observer
from domclust.steps.seeds import seeds
from domclust.steps.verdicts import in_force, recorded
from domclust.store.alerts import add_alerts
from domclust.store.memory import recall, remembering
from domclust.store.parts import generation
from domclust.store.store import Store
from domclust.store.verdicts import VerdictLog

PAIR = ["domain", "client"]


def watch(store: Store, table: pl.DataFrame, verdicts: pl.DataFrame, observer: Observer = SILENT) -> pl.Series:
    """`table` is the space's. A domain that is not in `verdicts` keeps its verdict. Returns those of all domains."""
    with store.writing():
        try:
            before, after = recall(store)
        except DomclustError as error:
            observer.warn(f"{error} This run sets a new baseline, and reports the malicious domains again.")
            before, after = blank(), 0
        domains = _then_and_now(table, verdicts, before["domains"])
        contacts = _contacts(store, domains, after)
        contradictions = _contradictions(store)
        moved, still_moved = _drift(store, domains, before["drifted"], after)
        clusters = novelty.new_clusters(domains)
        alerts = (
            novelty.new_domains(domains),
            clusters,
            threats.changed_behaviour(moved),
            contradictions.join(before["contradictions"], on=before["contradictions"].columns, how="anti"),
            threats.flipped_verdicts(domains),
            threats.new_clients(domains, contacts, before["contacts"]),
            threats.malicious_domains(domains, contacts, before["contacts"]),
        )
        now: Memory = {
            "domains": domains.select(
                "domain",
                "verdict",
                last_verdict=pl.coalesce("verdict", "last_verdict"),
                reported=pl.col("reported") | pl.col("cluster").is_in(clusters["cluster"].implode()).fill_null(False),
            ),
            "contacts": pl.concat([before["contacts"], contacts[PAIR]]).unique().join(domains, on="domain", how="semi"),
            "contradictions": contradictions.select(before["contradictions"].columns),
            "drifted": still_moved,
        }
        with remembering(store, now, generation(store)):
            add_alerts(store, _rows(alerts))
    return domains["verdict"]


def _then_and_now(table: pl.DataFrame, verdicts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    baseline = known.is_empty()
    return (
        table.select("domain", "cluster", "connections", "first_seen", "last_seen")
        .join(verdicts.select("domain", *threats.JUDGEMENT, anew=True), on="domain", how="left", maintain_order="left")
        .join(known.rename({"verdict": "verdict_then"}), on="domain", how="left", maintain_order="left")
        .with_columns(
            pl.col("reported").fill_null(baseline),
            arrived=pl.col("reported").is_null() & (not baseline),
            verdict=pl.when("anew").then("verdict").otherwise("verdict_then"),
        )
    )


def _contacts(store: Store, domains: pl.DataFrame, after: int) -> pl.DataFrame:
    """Who reached the malicious domains. Of one that was malicious last time too, only new traffic is read."""
    malicious = domains.filter(threats.MALICIOUS)
    watched = pl.col("verdict_then").eq_missing("malicious")
    pairs = (
        traffic.pairs(store, domains=malicious.filter(~watched)["domain"].to_list()),
        traffic.pairs(store, domains=malicious.filter(watched)["domain"].to_list(), after=after),
    )
    return (
        pl.concat(pairs).group_by(PAIR).agg(pl.sum("connections"), pl.min("first_seen"), pl.max("last_seen")).collect()
    )


def _contradictions(store: Store) -> pl.DataFrame:
    judged = [domain for (domain,) in VerdictLog(store).live_rows(("domain",))]
    verdicts = recorded(store, ("name", "domain", "scope", "verdict", "source", "feed"), among=judged)
    feed = pl.col("source") == "feed"
    return threats.contradictions(pl.concat([verdicts.filter(feed), in_force(verdicts.filter(~feed))]))


def _drift(store: Store, domains: pl.DataFrame, known: pl.DataFrame, after: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The domains that have just moved, and all that have. One is watched again once it has been judged again."""
    trusted = seeds(store, domains["domain"]).filter(verdict="legitimate").select("domain", judged_at="time")
    known = known.join(trusted, on=known.columns, how="semi")
    watched = trusted.join(known, on="domain", how="anti")
    moved = watched.join(drifted(store, watched["domain"].to_list(), after), on="domain").sort("domain")
    return moved, pl.concat([known, moved.select(known.columns)])


def _rows(alerts: Iterable[pl.DataFrame]) -> Iterator[tuple[str, str, str]]:
    for frame in alerts:
        frame = frame.with_columns(pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%SZ"))
        yield from frame.select(
            "type", "message", pl.struct(pl.exclude("type", "message")).struct.json_encode()
        ).iter_rows()
