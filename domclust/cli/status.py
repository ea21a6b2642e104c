"""`status`."""

from typing import Annotated, Any

import typer

from domclust.cli.call import Call, command
from domclust.cli.output import display
from domclust.errors import DomclustError

app = typer.Typer()


@command(app)
def status(
    call: Call,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if a source is stale, for monitoring.")] = False,
    stale_hours: Annotated[
        float | None,
        typer.Option(
            min=0, max=10**6, metavar="H", help="A source is stale after this long without data: 26 unless set."
        ),
    ] = None,
    sources: Annotated[
        list[str] | None, typer.Option("--source", metavar="NAME", help="Check only this source, which must exist.")
    ] = None,
) -> None:
    """Show what the store holds, and when data last arrived from each source.

    Example: domclust status --check --stale-hours 3 --quiet
    """
    from domclust.steps.status import status

    facts = status(call.store(), stale_hours)
    call.out.json([facts])
    run = facts["last_run"]
    call.out.facts(
        {
            **{name: facts[name] for name in ("connections", "domains", "clients")},
            "traffic": facts["first"] and f"{display(facts['first'])} to {display(facts['last'])} UTC",
            "model": f"{facts['model']}, trained {display(facts['trained_at'])}" if facts["model"] else "none",
            "verdicts": f"{_verdicts_text(facts['verdicts'])} by analysts; feeds are not counted",
            "last run": run and f"{display(run['time'])}: {found_text(run)}",
            "last alert": facts["last_alert"] or None,
        }
    )
    call.out.say()
    newest_last = sorted(facts["sources"], key=lambda source: source["arrived"])
    call.out.table([row | {"source": row["name"]} for row in newest_last], ("source", "arrived", "newest", "stale"), 12)
    call.out.say(f"Next: domclust {'label next' if facts['model'] else 'run LOGS'}")
    if check:
        _check({source["name"]: source for source in newest_last}, sources or [])


def found_text(found: dict[str, Any]) -> str:
    return f"{counted(found['domains'], 'domain')}, {counted(found['clusters'], 'cluster')}; {_verdicts_text(found)}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _verdicts_text(counts: dict[str, int]) -> str:
    return f"{counts['malicious']:,} malicious, {counts['legitimate']:,} legitimate"


def _check(known: dict[str, dict[str, Any]], named: list[str]) -> None:
    if missing := [name for name in named if name not in known]:
        raise DomclustError(f"No data has come from {missing[0]}. The sources are: {', '.join(known) or 'none'}.")
    if not known:
        raise DomclustError("No data has arrived yet. Add some with: domclust run LOGS")
    if stale := [f"{name} since {display(known[name]['arrived'])}" for name in named or known if known[name]["stale"]]:
        raise DomclustError(
            f"No data from {'; '.join(stale)} UTC. See to the log and the job, or name the live sources with --source."
        )
