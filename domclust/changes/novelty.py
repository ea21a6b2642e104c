"""Alerts on what is new in the traffic."""

import polars as pl

from domclust.changes.growth import surges

NAMED = 20  # domains listed in an alert on a cluster


def new_domains(domains: pl.DataFrame) -> pl.DataFrame:
    return domains.filter("arrived").select(
        "domain",
        "cluster",
        "verdict",
        "first_seen",
        type=pl.lit("new_domain"),
        message=pl.format("{} was seen for the first time", "domain"),
    )


def new_clusters(domains: pl.DataFrame) -> pl.DataFrame:
    """A cluster whose members are mostly judged legitimate is no news: ad networks, say, add domains all the time."""
    members = (
        domains.join(surges(domains), on="cluster")
        .sort("first_seen", "domain", descending=[True, False])
        .group_by("cluster", "size", "added", "new")
        .agg(domains=pl.col("domain").head(NAMED), ordinary=pl.col("verdict").eq_missing("legitimate").mean() > 0.5)
    )
    example = pl.col("domains").list.first()
    return (
        members.filter(~pl.col("ordinary"))
        .sort("added", "cluster", descending=[True, False])
        .select(
            "cluster",
            "size",
            "added",
            "domains",
            type=pl.when("new").then(pl.lit("new_cluster")).otherwise(pl.lit("growing_cluster")),
            message=pl.when("new")
            .then(pl.format("Cluster {} is new, with {} domains such as {}", "cluster", "size", example))
            .otherwise(
                pl.format("Cluster {} grew by {} to {} domains, such as {}", "cluster", "added", "size", example)
            ),
        )
    )
