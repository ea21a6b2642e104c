"""`run`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from domclust.cli import ingest, train
from domclust.cli.alerts import count_text
from domclust.cli.call import Call, command
from domclust.cli.status import counted, found_text
from domclust.cli.tuning import tunable

if TYPE_CHECKING:
    from domclust.steps.run import RunResult
    from domclust.store.store import Store

SHOWN_ALERTS = 12

app = typer.Typer()


@command(app)
@tunable
def run(
    call: Call,
    tuning: dict[str, Any],
    paths: ingest.Paths,
    verdicts: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, metavar="FILE", help="Starting verdicts, which are imported once."),
    ] = None,
    no_train: Annotated[
        bool, typer.Option("--no-train", help="Judge the new traffic with the current model, and write no report.")
    ] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, metavar="FILE", help="Write the report here, not in the store.")
    ] = None,
    format: ingest.FormatName = None,
    mappings: ingest.Mappings = None,
    timezone: ingest.Timezone = None,
    swap_bytes: ingest.SwapBytes = None,
    source: ingest.Source = None,
    scheduler: ingest.Scheduler = None,
    loss: train.Loss = None,
    architecture: train.Architecture = None,
    seed: train.Seed = None,
    device: train.Device = None,
    days: train.Days = None,
) -> None:
    """The daily job: ingest, train, cluster, spread the verdicts, raise alerts and write the report.

    With nothing new it ends at once. After a crash it finishes what was left.

    Example: domclust run /var/log/zeek --quiet
    """
    from domclust.steps.finding import check_paths
    from domclust.steps.run import RunOptions, run
    from domclust.steps.train_options import TrainOptions

    reading = ingest.ingest_options(format, mappings, timezone, swap_bytes, source, scheduler)
    training = None if no_train else TrainOptions(loss, architecture, seed, device, days, tuning, scheduler=scheduler)
    check_paths(paths)
    store = call.store(create=True)
    result = run(store, paths, RunOptions(reading, training, verdicts, report), call.out)
    call.out.json([asdict(result)])
    if not result.changed:
        call.out.say("Nothing new.")
    elif call.out.for_person:
        _summarise(call, store, result)
    if result.failed:
        raise typer.Exit(1)


def _summarise(call: Call, store: "Store", result: "RunResult") -> None:
    from domclust.steps.alerts import digest

    call.out.facts(
        {
            "added": f"{counted(result.connections, 'connection')}, {counted(result.new_domains, 'new domain')}",
            "lines skipped": result.skipped,
            "model": result.model and f"{result.model} ({'new' if result.trained else 'kept'})",
            "store": found_text(asdict(result)),
            "alerts": count_text(result.alerts) or "none",
            "report": result.report,
        }
    )
    notable = {name: count for name, count in result.alerts.items() if name != "new_domain"}
    if notable:
        call.out.say()
        call.out.table(digest(store, result.alerts_after, notable, SHOWN_ALERTS), ("severity", "message"))
    more = f"domclust alerts --after {result.alerts_after}; " if result.alerts else ""
    call.out.say()
    call.out.say(f"Next: {more}domclust label next" if result.domains else "Next: domclust run LOGS")
