"""`label propagate` and `label next`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from domclust.cli import lists
from domclust.cli.call import Call, command
from domclust.cli.cluster import Components
from domclust.cli.output import display

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()

Method = StrEnum("Method", ["neighbours", "em", "rules"])
Order = StrEnum("Order", ["settles", "suspicion"])


@command(app, "next")
def next_command(
    call: Call,
    count: Annotated[int, typer.Option("--count", "-n", min=1, metavar="N", help="How many domains.")] = 10,
    order: Annotated[
        Order, typer.Option(help="By how much a verdict would settle, or by suspicion alone, to hunt.")
    ] = Order.settles,
) -> None:
    """List the domains most worth a look.

    Each is of a different kind, and every fifth is picked for being rare, new or regular rather than typical.

    Example: domclust label next -n 20 --order suspicion
    """
    from domclust.steps.queue import next_domains

    queue = next_domains(call.store(), count, order, call.out)
    call.out.json(queue)
    call.out.table(
        queue, ("domain", "cluster", "settles" if order == Order.settles else "suspicion", "reason"), limit=None
    )
    call.out.say(
        "Next: domclust show DOMAIN, then domclust label set VERDICT DOMAIN; or domclust label review"
        if len(queue)
        else "Nothing is waiting for a verdict."
    )


@command(app)
def propagate(
    call: Call,
    method: Annotated[
        Method, typer.Option(help="Judged neighbours, a semi-supervised mixture, or rules.")
    ] = Method.neighbours,
    min_confidence: Annotated[
        float | None,
        typer.Option(min=0, max=1, metavar="P", help="Abstain below this: 0.8 unless set. 0 guesses for every domain."),
    ] = None,
    components: Components = None,
    alpha: Annotated[float, typer.Option(metavar="WEIGHT", help="em: the weight of a judged domain.")] = 30.0,
    rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="rules: the file; else the store's, else the starter set.")
    ] = None,
    verdict: lists.VerdictFilter = None,
    category: lists.CategoryFilter = None,
    confidence: lists.ConfidenceFilter = None,
    min_size: lists.MinSize = None,
    max_size: lists.MaxSize = None,
    first_seen: lists.FirstSeen = None,
    csv: lists.Csv = False,
) -> None:
    """Spread the verdicts to the domains that are like the judged ones, and abstain on the rest.

    Nothing is stored: a verdict on record always wins, and a guess is never the ground for another.

    Example: domclust label propagate --verdict malicious --csv
    """
    import polars as pl

    from domclust.clustering.mixture import MixtureOptions
    from domclust.steps.propagate import propagate

    mixture = MixtureOptions(components, alpha=alpha)
    domains = propagate(call.store(), method, min_confidence, call.out, mixture=mixture, rules=rules)
    worst = pl.col("verdict").replace_strict({"malicious": 0, "legitimate": 1}, default=2)
    ordered = domains.sort(
        worst, pl.col("source") != "propagated", -pl.col("confidence"), nulls_last=True, maintain_order=True
    )
    if call.out.for_person and not csv:
        ordered = ordered.with_columns(why=pl.coalesce("reason", pl.col("evidence").list.first(), "source"))
    filters = lists.Filters(verdict, category, confidence, min_size, max_size, first_seen)
    lists.show_list(call, ordered, ("domain", "verdict", "category", "confidence", "why"), filters, csv)
    _summarise(call, domains)


def _summarise(call: Call, domains: "pl.DataFrame") -> None:
    from domclust.steps.names import few

    spread = domains.filter(source="propagated")
    reasons = dict(domains["reason"].drop_nulls().value_counts().sort("reason").iter_rows())
    judged = len(domains) - len(spread) - sum(reasons.values())
    malicious = len(spread.filter(verdict="malicious"))
    call.out.say(f"{judged:,} judged; spread to {malicious:,} malicious and {len(spread) - malicious:,} legitimate.")
    if reasons:
        call.out.say(f"Unknown: {display(reasons)}. Next: domclust label next")
    if doubted := domains.filter("contradicted")["domain"].to_list():
        call.out.note(
            f"Their neighbours contradict the verdicts on {few(doubted)}, which were not spread. "
            "Check them with: domclust show DOMAIN"
        )
