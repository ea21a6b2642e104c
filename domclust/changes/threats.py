"""Alerts on verdicts: who reached a malicious domain, and which verdicts deserve another look."""

import polars as pl

MALICIOUS = pl.col("verdict").eq_missing("malicious")
JUDGEMENT = ("verdict", "category", "confidence", "source")
_CALLED = pl.concat_str(
    "verdict", pl.format("({})", pl.concat_str("category", "source", separator=", ", ignore_nulls=True)), separator=" "
)


def malicious_domains(domains: pl.DataFrame, contacts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """`contacts` has a row for each domain and client, with connections, first_seen and last_seen.

    `known` has the contacts that were reported before, and so names every domain that has been malicious.
    """
    clients = contacts.group_by("domain").agg(
        pl.sum("connections"), pl.min("first_seen"), pl.max("last_seen"), clients=pl.col("client").sort()
    )
    found = domains.filter(MALICIOUS).join(known, on="domain", how="anti", maintain_order="left")
    count = pl.col("clients").list.len()
    who = pl.when(count <= 2).then(pl.col("clients").list.join(" and ")).otherwise(pl.format("{} clients", count))
    return (
        found.select("domain", "cluster", *JUDGEMENT)
        .join(clients, on="domain", maintain_order="left")
        .with_columns(
            type=pl.lit("malicious_domain"), message=pl.format("{} is {}, reached by {}", "domain", _CALLED, who)
        )
    )


def new_clients(domains: pl.DataFrame, contacts: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    return (
        contacts.join(known, on=["domain", "client"], how="anti")
        .join(known, on="domain", how="semi")
        .join(domains.select("domain", "cluster", *JUDGEMENT), on="domain")
        .sort("domain", "client")
        .with_columns(
            type=pl.lit("new_client"), message=pl.format("{} reached {}, known as {}", "client", "domain", _CALLED)
        )
    )


def flipped_verdicts(domains: pl.DataFrame) -> pl.DataFrame:
    return domains.filter(pl.col("verdict") != pl.col("last_verdict")).select(
        "domain",
        "cluster",
        *JUDGEMENT,
        previous="last_verdict",
        type=pl.lit("verdict_flipped"),
        message=pl.format("{} was {} and is now {}", "domain", "last_verdict", _CALLED),
    )


def contradictions(verdicts: pl.DataFrame) -> pl.DataFrame:
    """From the recorded verdicts, the feeds that say the opposite of a person on a name that both cover."""
    feeds = verdicts.filter(source="feed").select("domain", "feed", listed="name", reach="scope", claim="verdict")
    people = verdicts.filter(pl.col("source") != "feed").drop("feed")
    overlap = (pl.col("name") == pl.col("listed")) | (pl.col("scope") == "domain") | (pl.col("reach") == "domain")
    return (
        people.join(feeds, on="domain")
        .filter(overlap, pl.col("verdict") != pl.col("claim"))
        .sort("domain", "feed", "listed", "name")
        .unique(["domain", "feed", "verdict"], keep="first", maintain_order=True)
        .select(
            "domain",
            "feed",
            "verdict",
            "listed",
            type=pl.lit("feed_contradiction"),
            message=pl.format("Feed {} calls {} {}, but {} is judged {}", "feed", "listed", "claim", "name", "verdict"),
        )
    )


def changed_behaviour(drifted: pl.DataFrame) -> pl.DataFrame:
    return drifted.with_columns(
        type=pl.lit("behaviour_changed"),
        message=pl.format("{} is judged legitimate, but its new traffic is unlike its old", "domain"),
    )
