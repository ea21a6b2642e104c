"""The top of the page, which can be read without scripts: totals, changes, and what needs a look."""

from typing import Any

import polars as pl

from domclust.outputs.report.facts import Facts
from domclust.outputs.report.masks import legible
from domclust.outputs.report.visits import Visits

ROWS = 6
JUDGED = pl.col("source") != "propagated"


def overview(facts: Facts, domains: pl.DataFrame, visits: Visits, clients: pl.Series) -> dict[str, Any]:
    """`domains` has the `name` to show for each, and `clients` are the names to show, by number."""
    named = domains.select("domain", "name")
    malicious = visits.malicious.with_columns(name=clients.gather(visits.malicious["number"]))
    queue = facts.queue.join(named, on="domain", maintain_order="left")
    return {
        "totals": _totals(facts, domains) | {"clients": len(clients), "affected": malicious["client"].n_unique()},
        "news": _news(facts, named, dict(zip(visits.clients["client"], clients, strict=True))),
        "queue": queue.select("name", "reason").to_dicts(),
        "contradicted": domains.filter("contradicted")["name"].to_list(),
        "threats": _ranked(malicious, "category", pl.n_unique("client").alias("clients")),
        "affected": _ranked(malicious, "name", legible(pl.col("category").drop_nulls().unique().sort().str.join(", "))),
        "reasons": domains["reason"].drop_nulls().value_counts().sort("count", "reason", descending=True).rows(),
        "daily": list(zip(facts.days, visits.daily, strict=True)),
    }


def _totals(facts: Facts, domains: pl.DataFrame) -> dict[str, Any]:
    return domains.select(
        pl.sum("connections"),
        pl.sum("listed"),
        *(
            ((pl.col("verdict") == verdict) & condition).sum().alias(f"{verdict}_{how}")
            for verdict in ("malicious", "legitimate")
            for how, condition in (("judged", JUDGED), ("spread", ~JUDGED))
        ),
        domains=pl.len(),
        unknown=pl.col("verdict").null_count(),
        clusters=pl.col("cluster").drop_nulls().n_unique(),
        outliers=pl.col("cluster").null_count(),
        new=(pl.col("first_seen").dt.date() >= facts.days[-1]).sum(),
        first=pl.min("first_seen"),
        last=pl.max("last_seen"),
    ).row(0, named=True)


def _ranked(malicious: pl.DataFrame, by: str, extra: pl.Expr) -> dict[str, Any]:
    rows = malicious.group_by(by).agg(extra, pl.sum("connections"), pl.max("last_seen"), domains=pl.n_unique("domain"))
    first = rows.sort("domains", "connections", by, descending=[True, True, False]).head(ROWS)
    return {"rows": first.with_columns(legible(pl.col(by))).to_dicts(), "more": len(rows) - len(first)}


def _news(facts: Facts, named: pl.DataFrame, clients: dict[str, str]) -> list[dict[str, Any]]:
    """An alert's own message names clients, so only its subjects are passed on, and only those still stored."""
    wanted = [alert["domain"] for news in facts.news for alert in news.newest if "domain" in alert]
    names = dict(named.filter(pl.col("domain").is_in(wanted)).iter_rows())
    return [
        vars(news)
        | {
            "newest": [
                {
                    "name": names.get(alert.get("domain")),
                    "client": clients.get(alert.get("client", "")),
                    **{key: alert.get(key) for key in ("cluster", "size")},
                }
                for alert in news.newest
                if alert.get("domain") in names or "domains" in alert
            ]
        }
        for news in facts.news
    ]
