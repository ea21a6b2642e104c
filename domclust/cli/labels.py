"""`label set`, `skip` and `unset`."""

import re
import sqlite3
import sys
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from domclust.cli.call import Call, command
from domclust.cli.options import VerdictWord, later_moment
from domclust.cli.output import SCREEN_ROWS
from domclust.errors import DomclustError, UsageError
from domclust.store.store import Store

if TYPE_CHECKING:
    from domclust.steps.labels import Judgement, Recorded

app = typer.Typer()


def categories(context: typer.Context, incomplete: str) -> list[str]:
    """The usual ones and the store's own, but none that the shell would have to quote."""
    from domclust.store.verdicts import VerdictLog
    from domclust.verdicts.categories import CATEGORIES

    known = set(CATEGORIES)
    with suppress(DomclustError, OSError, sqlite3.Error):
        known.update(VerdictLog(Store(context.params["store"])).categories())
    return sorted(name for name in known if name.startswith(incomplete) and re.fullmatch(r"[\w.-]+", name))


Names = Annotated[
    list[str] | None,
    typer.Argument(metavar="DOMAIN", help="Domains, hosts, URLs or defanged forms; - reads them from stdin."),
]
Category = Annotated[
    str | None,
    typer.Option(metavar="TEXT", autocompletion=categories, help="Any finer class, such as ransomware or ad."),
]
Note = Annotated[str | None, typer.Option(metavar="TEXT", help="Why, for the history. Never exported.")]
Expires = Annotated[
    datetime | None, typer.Option(parser=later_moment, metavar="WHEN", help="When the verdict lapses: 2027-06-01, 90d.")
]


@command(app, "set")
def set_(
    call: Call,
    verdict: Annotated[
        VerdictWord, typer.Argument(case_sensitive=False, metavar="VERDICT", help="legitimate or malicious.")
    ],
    names: Names = None,
    cluster: Annotated[int | None, typer.Option(metavar="ID", help="Judge this cluster's present members.")] = None,
    category: Category = None,
    note: Note = None,
    expires: Expires = None,
) -> None:
    """Record a verdict on domains or on a cluster.

    A host or URL is judged as that host alone. A verdict on a cluster never replaces one on a single domain.

    Example: domclust label set malicious evil.example --category botnet --note "case 4711"
    """
    from domclust.steps.labels import Judgement, set_verdicts
    from domclust.steps.names import few, read_names

    if bool(names) == (cluster is not None):
        raise UsageError("Give either domains or --cluster ID, as in: domclust label set malicious evil.example")
    judgement = Judgement(verdict.value, category, note, expires)
    if cluster is None:
        done = set_verdicts(store_for_verdicts(call), read_names(names or ()), judgement, call.out)
    else:
        done = _set_cluster(call, cluster, judgement)
    what = few(done.names) if cluster is None else f"the {len(done.names):,} members of cluster {cluster}"
    _report(call, done, f"Judged {verdict}{f' ({category})' if category else ''}: {what}.")
    call.out.say("Next: domclust label propagate")


@command(app)
def skip(call: Call, names: Names = None, note: Note = None) -> None:
    """Say "cannot tell": leave domains out of `label next`.

    `label unset` puts them back.

    Example: domclust label skip unclear.example
    """
    from domclust.steps import labels
    from domclust.steps.names import few, read_names

    done = labels.skip(call.store(), read_names(names or ()), note, call.out)
    _report(call, done, f"Skipped {few(done.names)}.")


@command(app)
def unset(
    call: Call,
    names: Names = None,
    feed: Annotated[str | None, typer.Option(metavar="NAME", help="Drop this whole feed instead.")] = None,
    note: Note = None,
) -> None:
    """Withdraw verdicts and skips, or drop a feed. The history keeps them.

    Example: domclust label unset evil.example --note "false alarm"
    """
    from domclust.steps import labels
    from domclust.steps.names import few, read_names

    if bool(names) == (feed is not None):
        raise UsageError("Give either domains or --feed NAME.")
    if feed is None:
        done = labels.unset(call.store(), read_names(names or ()), note, call.out)
        _report(call, done, f"Withdrew what analysts said of {few(done.names)}.")
    else:
        from domclust.steps.imports import drop_feed

        _report(call, labels.Recorded(drop_feed(call.store(), feed), []), f"Dropped the feed {feed}.")


def store_for_verdicts(call: Call) -> Store:
    """Verdicts may come before any traffic, but a mistyped --store must not swallow them unnoticed."""
    if not call.path.exists():
        call.out.note(f"Starting a new store at {call.path}.")
    return call.store(create=True)


def _set_cluster(call: Call, cluster: int, judgement: "Judgement") -> "Recorded":
    from domclust.steps.cluster import cluster_members
    from domclust.steps.labels import judge_cluster
    from domclust.steps.names import few

    store = call.store()
    members = cluster_members(store, cluster)
    on_screen = members[:SCREEN_ROWS] if call.out.for_person and sys.stdout.isatty() else []
    done = judge_cluster(store, cluster, members, judgement, on_screen)
    call.out.table([{"member": name} for name in members], ["member"])
    if done.kept:
        call.out.note(f"These keep their own, opposite verdict: {few(done.kept)}.")
    if judgement.verdict == "malicious" and (unseen := len(members) - len(on_screen)):
        call.out.note(f"{unseen:,} members were not shown on a terminal; to export them, add --include cluster.")
    return done


def _report(call: Call, done: "Recorded", line: str) -> None:
    call.out.json([{"batch": done.batch, "domains": done.names, "kept": done.kept}])
    call.out.say(f"{line} To take it back: domclust label undo {done.batch}")
