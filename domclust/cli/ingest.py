"""domclust ingest."""

import os
from dataclasses import asdict
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from domclust.cli.call import Call, command
from domclust.errors import DomclustError, UsageError
from domclust.store.store import CATALOG

if TYPE_CHECKING:
    from domclust.steps.ingest import IngestOptions

app = typer.Typer()

# Shared with `run`.
Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Log files, folders of them, or - for stdin.")]
FormatName = Annotated[
    str | None, typer.Option("--format", metavar="NAME", help="The format, if it is not recognised.")
]
Mappings = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="FIELD=COLUMN[:UNIT]", help="Take a field from a column, like duration=elapsed:ms."),
]
Timezone = Annotated[str | None, typer.Option(metavar="ZONE", help="The zone of times that name none. [default: UTC]")]
SwapBytes = Annotated[
    bool | None, typer.Option("--swap-bytes/--no-swap-bytes", help="The log has bytes up and down the other way round.")
]
Source = Annotated[str | None, typer.Option(metavar="NAME", help="Name the source, and remember these options for it.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Do the work on this Dask cluster.")]


def ingest_options(
    format: str | None,
    mappings: list[str] | None,
    timezone: str | None,
    swap_bytes: bool | None,
    source: str | None,
    scheduler: str | None,
    replace: bool = False,
) -> "IngestOptions":
    from domclust.steps.ingest import IngestOptions

    mapping = {}
    for text in mappings or ():
        field, _, column = text.partition("=")
        if not column:
            raise UsageError(f"--map takes FIELD=COLUMN, like --map client=src_ip, not {text!r}.")
        mapping[field.strip().lower()] = column.strip()
    return IngestOptions(format, mapping, timezone, swap_bytes, source, replace, scheduler)


@command(app)
def ingest(
    call: Call,
    paths: Paths,
    format: FormatName = None,
    mappings: Mappings = None,
    timezone: Timezone = None,
    swap_bytes: SwapBytes = None,
    source: Source = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Read known logs anew, in place of their imports.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show how each log would be read, and store nothing.")
    ] = False,
    scheduler: Scheduler = None,
) -> None:
    """Read logs into the store. What was read before adds nothing, so the same folder can be given every day.

    Example: domclust ingest /var/log/zeek
    """
    # polars' allocator would hand each batch's memory back to the system, only to ask for it again.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "dirty_decay_ms:10000,oversize_threshold:0")
    from domclust.cli.preview import show_previews
    from domclust.steps.finding import check_paths
    from domclust.steps.ingest import ingest
    from domclust.steps.preview import preview

    options = ingest_options(format, mappings, timezone, swap_bytes, source, scheduler, replace)
    check_paths(paths)
    exists = (call.path / CATALOG).exists()
    if dry_run:
        show_previews(call, list(preview(paths, options.for_reading(call.store() if exists else None))))
        return
    if not exists and all(path.is_file() for path in paths):  # make no store for a file that is no log
        first, again = tee(preview(paths, options.for_reading(None)))
        if all(found.error for found in first):
            raise DomclustError("\n".join(found.error or "" for found in again))
    result = ingest(call.store(create=True), paths, options, call.out)
    call.out.json([asdict(result)])
    joined = f", joined to {result.joined:.1%} of the new connections" if result.joined is not None else ""
    call.out.facts(
        {
            "connections added": result.connections,
            "flow rows": f"{result.flow_rows:,}{joined}" if result.flow_rows or result.joined is not None else None,
            "lines skipped": result.skipped,
            "files read": result.files,
            "files passed over": result.passed_over,
        }
    )
    if result.failed:
        raise typer.Exit(1)
    if result.connections:
        call.out.say("Next: domclust train")
