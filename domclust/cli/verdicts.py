"""`label import`, `list`, `history` and `undo`."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from domclust.cli import lists
from domclust.cli.call import Call, command
from domclust.cli.labels import Category, Expires, Names, Note, store_for_verdicts
from domclust.cli.options import VerdictWord

if TYPE_CHECKING:
    import polars as pl

app = typer.Typer()


Source = StrEnum("Source", ["analyst", "feed", "cluster"])


@command(app, "import")
def import_(
    call: Call,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Plain, gzipped or zipped; - reads stdin.")],
    feed: Annotated[str | None, typer.Option(metavar="NAME", help="Import as this feed, and replace it.")] = None,
    verdict: Annotated[
        VerdictWord | None,
        typer.Option(
            case_sensitive=False,
            help="For a bare list. Default for a feed: malicious; Tranco: legitimate.",
        ),
    ] = None,
    category: Category = None,
    note: Note = None,
    expires: Expires = None,
) -> None:
    """Record a table of verdicts, or a feed.

    A table has the columns domain, verdict and, if you like, category, note and expires; one bad row stops the import.
    A feed may also be a plain list, a hosts file, URLhaus or ThreatFox CSV, or Tranco, and ranks below an analyst.

    Example: domclust label import urlhaus.csv --feed urlhaus --expires 30d
    """
    from domclust.steps.imports import Defaults, import_feed, import_table
    from domclust.steps.names import few

    store, defaults = store_for_verdicts(call), Defaults(verdict and verdict.value, category, note, expires)
    if feed is None:
        done = import_table(store, file, defaults, call.out)
    else:
        done = import_feed(store, file, feed, defaults, call.out)
    call.out.json([asdict(done)])
    if done.batch is None:
        call.out.say(f"{file} holds no verdicts.")
        return
    counts = f"{done.malicious:,} malicious and {done.legitimate:,} legitimate"
    call.out.say(f"Imported {counts}{f' as the feed {feed}' if feed else ''}.")
    if done.reached:
        call.out.say(f"Listed as malicious and in the traffic: {few(done.reached)}.")
        call.out.say(f"To see who reached them: domclust search --indicators {file}")
    call.out.say(f"To take it back: domclust label undo {done.batch}")
    call.out.say("Next: domclust label propagate")


@command(app, "list")
def list_(
    call: Call,
    source: Annotated[Source | None, typer.Option(case_sensitive=False, help="Only verdicts from this source.")] = None,
    outranked: Annotated[bool, typer.Option("--all", help="Also verdicts that a higher source overrules.")] = False,
    verdict: lists.VerdictFilter = None,
    category: lists.CategoryFilter = None,
    min_size: lists.MinSize = None,
    max_size: lists.MaxSize = None,
    first_seen: lists.FirstSeen = None,
    csv: lists.Csv = False,
) -> None:
    """List the recorded verdicts. `label import` reads the CSV or JSON back.

    Example: domclust label list --all --csv > backup.csv
    """
    from domclust.steps.verdicts import list_verdicts, with_traffic

    store = call.store()
    rows = list_verdicts(store, source, outranked)
    if first_seen or min_size is not None or max_size is not None:
        rows = with_traffic(store, rows, sizes=min_size is not None or max_size is not None)
    if call.out.for_person and not csv:
        rows = _for_screen(rows)
    filters = lists.Filters(verdict, category, None, min_size, max_size, first_seen)
    lists.show_list(call, rows, ("domain", "verdict", "category", "source", "note"), filters, csv)
    if rows.is_empty():
        call.out.say("No verdicts to list. Next: domclust label next")


@command(app)
def history(
    call: Call,
    names: Names = None,
    batch: Annotated[int | None, typer.Option(metavar="N", help="Show what this batch recorded.")] = None,
) -> None:
    """Show who judged what, when and why: for some domains, or else a line for each batch.

    Example: domclust label history evil.example
    """
    from domclust.steps import history
    from domclust.steps.names import read_names

    if names or batch is not None:
        rows = history.history(call.store(), read_names(names or ()), batch)
        call.out.json(rows)
        told = [
            {"batch": row["batch"], "time": row["judged_at"], "by": row["judged_by"], "what": _told(row)}
            for row in rows
        ]
        call.out.table(told, ("batch", "time", "by", "what"))
    else:
        rows = history.batches(call.store())
        call.out.json(rows)
        call.out.table(rows, ("batch", "time", "by", "action", "subject", "names", "undone_by"))
    if rows:
        call.out.say("To take a batch back: domclust label undo BATCH")
    else:
        call.out.say("Nothing is recorded." if batch is None else "This batch is an undo or a feed: see `label list`.")


@command(app)
def undo(
    call: Call, batch: Annotated[int | None, typer.Argument(help="From `label history`. Default: your last.")] = None
) -> None:
    """Take back one command's verdicts, such as a whole import or cluster. What they replaced counts again.

    Example: domclust label undo 12
    """
    from domclust.steps import history

    done = history.undo(call.store(), batch)
    call.out.json([done])
    call.out.say(f"Undid batch {done['batch']} by {done['by']}: {done['action']} {done['subject']}.")
    call.out.say(f"To restore it: domclust label undo {done['undone_by']}")


def _for_screen(rows: "pl.DataFrame") -> "pl.DataFrame":
    """Scope, feed and expiry are folded into other columns, so that a row fits 80 characters."""
    import polars as pl

    until = pl.col("expires").dt.to_string("until %Y-%m-%d")
    return rows.with_columns(
        domain=pl.concat_str("domain", pl.when(scope="host").then(pl.lit(" (host)")), ignore_nulls=True),
        source=pl.concat_str("source", "feed", "cluster", separator=" ", ignore_nulls=True),
        note=pl.concat_str(until, "note", separator="; ", ignore_nulls=True),
    )


def _told(row: dict[str, Any]) -> str:
    parts = (
        f"{row['domain']}{' (host)' * (row['scope'] == 'host')} {row['verdict'] or 'unset'}",
        row["category"],
        row["feed"] and f"in the feed {row['feed']}",
        row["cluster"] and f"with cluster {row['cluster']}",
        row["expires"] and f"until {row['expires']:%Y-%m-%d}",
        None if row["state"] in ("current", "unset") else f"now {row['state']}",
    )
    return ", ".join(filter(None, parts)) + (f": {row['note']}" if row["note"] else "")
