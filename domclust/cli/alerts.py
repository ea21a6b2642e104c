"""`alerts`."""

from typing import Annotated

import typer

from domclust.changes.kinds import TYPES, Severity
from domclust.cli.call import Call, command
from domclust.cli.output import SCREEN_ROWS

app = typer.Typer()


@command(app)
def alerts(
    call: Call,
    after: Annotated[int, typer.Option(min=0, max=2**62, metavar="ID", help="Only alerts after this one.")] = 0,
    severity: Annotated[Severity, typer.Option(case_sensitive=False, help="At least this severity.")] = Severity.info,
    types: Annotated[
        list[str] | None, typer.Option("--type", metavar="TYPE", help=f"Only this type: {', '.join(TYPES)}.")
    ] = None,
) -> None:
    """List what runs have found changed.

    A SIEM keeps the last id that it has read, and asks for the alerts after it.

    Example: domclust alerts --after 120 --severity medium --json
    """
    from domclust.steps.alerts import alert_types, digest
    from domclust.store.alerts import count_alerts, last_alert, read_alerts

    store, wanted = call.store(), alert_types(severity, types or ())
    call.out.json(read_alerts(store, after, wanted))
    if not call.out.for_person:
        return
    if counts := count_alerts(store, after, wanted):
        rows = digest(store, after, counts, SCREEN_ROWS)
        call.out.table(rows, ("id", "time", "severity", "message"))
        if len(rows) < sum(counts.values()):
            call.out.say(f"The newest of each type, out of {count_text(counts)}. --json lists all.")
        call.out.say(f"Next: domclust show DOMAIN; later, domclust alerts --after {last_alert(store)}")
    else:
        call.out.say("No alerts. They are raised by: domclust run LOGS")


def count_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items())
