"""`rules`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from domclust.cli.call import Call, command

app = typer.Typer()


@command(app)
def rules(
    call: Call,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Default: rules.toml in the store, else the starter set.")
    ] = None,
    show: Annotated[str | None, typer.Option(metavar="RULE", help="List the domains on which this rule fires.")] = None,
    starter: Annotated[bool, typer.Option("--starter", help="Print the starter set, to edit.")] = False,
) -> None:
    """Check labelling functions: each one's coverage, overlap, conflict and accuracy on the verdicts.

    A rule is a TOML table with a verdict, and a SQL condition on a domain (when) or on its connections (connection).

    Example: domclust rules my-rules.toml --show post-to-bare-address
    """
    from domclust.steps.rules import rule_file, rule_matches, rule_report
    from domclust.verdicts.rules import STARTER

    if starter:
        sys.stdout.write(STARTER.read_text())
        return
    store = call.store()
    if show is not None:
        rows = rule_matches(store, show, file)
        summary = f"{show} fires on {len(rows):,} domains. malicious is the label model's probability."
    else:
        rows, source = rule_report(store, file), rule_file(store, file)
        summary = f"The rules are from {'the starter set' if source == STARTER else source}."
    call.out.json(rows)
    call.out.table(rows, rows.columns)
    call.out.say(summary)
    if show is None:
        call.out.say("accuracy is on the judged domains; reliability is the label model's estimate, without verdicts.")
        call.out.say("Next: domclust rules --show RULE, or domclust label propagate --method rules")
