"""The `domclust` command. Its modules import steps inside their commands, so that start-up stays light."""

import os
import signal
import sqlite3
import sys

import typer

from domclust.cli import (
    alerts,
    cluster,
    evaluate,
    experiment,
    export,
    ingest,
    inputs,
    labels,
    propagate,
    prune,
    report,
    review,
    rules,
    run,
    search,
    show,
    status,
    train,
    verdicts,
)
from domclust.cli.output import Output
from domclust.errors import DomclustError, StoreBusyError, UsageError

app = typer.Typer(
    help="Cluster the domains in proxy logs, and spread a few analyst verdicts to the rest.",
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
label = typer.Typer(help="Record, review and spread verdicts.", no_args_is_help=True)
app.add_typer(label, name="label")

# In the order of the help page.
app.add_typer(run.app)
app.add_typer(ingest.app)
app.add_typer(train.app)
app.add_typer(cluster.app)
app.add_typer(status.app)
app.add_typer(alerts.app)
app.add_typer(show.app)
app.add_typer(train.models, name="models")
label.add_typer(propagate.app)
label.add_typer(review.app)
label.add_typer(labels.app)
label.add_typer(verdicts.app)
app.add_typer(search.app)
app.add_typer(inputs.app, name="imports")
app.add_typer(prune.app)
app.add_typer(report.app)
app.add_typer(export.app)
app.add_typer(rules.app)
app.add_typer(evaluate.app)
app.add_typer(experiment.app)


def main() -> None:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        app(prog_name="domclust")
    except DomclustError as error:
        _fail(str(error), error.exit_code)
    except sqlite3.OperationalError as error:
        busy = error.sqlite_errorcode == sqlite3.SQLITE_BUSY
        _fail(f"The store cannot be used: {error}.", StoreBusyError.exit_code if busy else 1)
    except (OverflowError, UnicodeEncodeError) as error:
        _fail(f"An argument is too large, or is not valid text: {error}.", UsageError.exit_code)
    except OSError as error:
        _fail(f"{os.fsdecode(error.filename)}: {error.strerror}." if error.filename else str(error), 1)


def _fail(message: str, code: int) -> None:
    Output().warn(f"error: {message}")
    sys.exit(code)
