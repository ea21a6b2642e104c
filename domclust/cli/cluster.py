"""`cluster`."""

from dataclasses import asdict
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from domclust.cli import lists
from domclust.cli.call import Call, command
from domclust.cli.output import SCREEN_ROWS
from domclust.errors import UsageError

if TYPE_CHECKING:
    import polars as pl

    from domclust.clustering.mixture import MixtureOptions

app = typer.Typer()

Method = StrEnum("Method", ["linkage", "em"])
Level = StrEnum("Level", ["domain", "client"])
Components = Annotated[int | None, typer.Option(metavar="K", help="em: the number of components; by BIC unless given.")]


@command(app)
def cluster(
    call: Call,
    method: Annotated[Method, typer.Option(help="Average linkage, or a Gaussian mixture.")] = Method.linkage,
    level: Annotated[Level, typer.Option(help="Cluster domains, or the machines that reach them.")] = Level.domain,
    components: Components = None,
    top: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Describe the N largest clusters, a line each, in JSON too.")
    ] = None,
    verdict: lists.VerdictFilter = None,
    category: lists.CategoryFilter = None,
    confidence: lists.ConfidenceFilter = None,
    min_size: lists.MinSize = None,
    max_size: lists.MaxSize = None,
    first_seen: lists.FirstSeen = None,
    csv: lists.Csv = False,
) -> None:
    """Group the domains into clusters that are tight enough to take one verdict.

    A person sees the largest clusters. --json and --csv give a line for each domain; an outlier has no cluster.

    Example: domclust cluster --min-size 5 --first-seen 2d
    """
    from domclust.clustering.mixture import MixtureOptions
    from domclust.steps.cluster import cluster

    store, mixture = call.store(), MixtureOptions(components)
    filters = lists.Filters(verdict, category, confidence, min_size, max_size, first_seen)
    if level == Level.client:
        _clients(call, mixture if method == Method.em else None, filters, csv)
        return
    domains = cluster(store, method, mixture, call.out)
    if verdict or category or confidence is not None:
        from domclust.steps.propagate import propagate

        verdicts = propagate(store).select("domain", "verdict", "category", "confidence")
        domains = domains.join(verdicts, on="domain", maintain_order="left")
    if csv or (call.out.as_json and not top):
        lists.show_list(call, domains, (), filters, csv)
    elif not call.out.quiet or top:
        _describe(call, filters.apply(domains), top or SCREEN_ROWS - 5)


def _describe(call: Call, domains: "pl.DataFrame", top: int) -> None:
    from domclust.steps.describe import describe_clusters

    ids = domains["cluster"].drop_nulls().unique(maintain_order=True).to_list()
    cards = [asdict(card) for card in describe_clusters(call.store(), ids[:top])]
    call.out.json(cards)
    rows = [card | {"example": card["members"][0], "shared": card["summary"]} for card in cards]
    call.out.table(rows, ("cluster", "size", "clients", "example", "shared"), limit=None)
    more = f" {len(ids) - top:,} smaller clusters are not shown (--top N)." if len(ids) > top else ""
    call.out.say(
        f"{len(domains):,} domains: {len(ids):,} clusters and {domains['cluster'].null_count():,} outliers.{more}"
    )
    if len(domains):
        call.out.say(f"Next: {f'domclust show --cluster {ids[0]}, or ' if ids else ''}domclust label next")


def _clients(call: Call, mixture: "MixtureOptions | None", filters: lists.Filters, csv: bool) -> None:
    from domclust.steps.clients import cluster_clients

    if filters != lists.Filters(min_size=filters.min_size, max_size=filters.max_size):
        raise UsageError("Clusters of clients can be filtered by size only.")
    clients = cluster_clients(call.store(), mixture, call.out)
    lists.show_list(call, clients, clients.columns, filters, csv)
    call.out.say(f"{len(clients):,} clients. Next: domclust similar --client NAME")
