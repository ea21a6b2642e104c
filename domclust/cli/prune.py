"""domclust prune."""

from dataclasses import asdict
from datetime import UTC, datetime
from typing import Annotated

import typer

from domclust.cli.call import Call, command
from domclust.cli.options import moment

app = typer.Typer()


@command(app)
def prune(
    call: Call,
    older_than: Annotated[
        datetime, typer.Option(parser=moment, metavar="AGE", help="An age like 90d, or a date like 2026-03-01.")
    ],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go, and change nothing.")] = False,
) -> None:
    """Drop whole days of old traffic, and their alerts. Verdicts stay, with a sample of each judged domain.

    Example: domclust prune --older-than 90d --dry-run
    """
    from domclust.steps.prune import prune

    result = prune(call.store(), older_than.astimezone(UTC).date(), dry_run)
    call.out.json([asdict(result) | {"before": result.before.isoformat(), "dry_run": dry_run}])
    call.out.say(
        f"{'Would drop' if dry_run else 'Dropped'} {result.connections:,} connections ({result.bytes / 1e6:,.1f} MB) "
        f"of {result.days:,} days before {result.before}, leaving {result.connections_left:,}."
    )
    if result.judged_domains_kept:
        call.out.say(f"A sample of those days stays for {result.judged_domains_kept:,} judged domains.")
