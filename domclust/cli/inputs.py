"""domclust imports: list, undo and check what was ingested."""

from dataclasses import asdict
from typing import Annotated

import typer

from domclust.cli.call import Call, command
from domclust.errors import DomclustError

app = typer.Typer(help="List, undo and check the logs that were ingested.", no_args_is_help=True)


@command(app, "list")
def list_(call: Call) -> None:
    """List the logs that were ingested, newest first, with the connections that each still has in the store.

    Example: domclust imports list
    """
    from domclust.store.inputs import list_imports

    imports = list_imports(call.store())[::-1]
    call.out.json(imports)
    call.out.table(imports, ["id", "arrived", "source", "path", "connections", "flow_rows", "skipped"])
    call.out.say("Take one back with: domclust imports undo ID" if imports else "Nothing was ingested yet.")


@command(app)
def undo(call: Call, ids: Annotated[list[int], typer.Argument(metavar="ID...", help="From `imports list`.")]) -> None:
    """Remove all that these imports added, and forget their logs, so that they can be ingested again.

    Example: domclust imports undo 12
    """
    from domclust.steps.repair import undo_imports

    removed = undo_imports(call.store(), ids, call.out)
    call.out.json([{"imports": ids, "connections": removed}])
    call.out.say(f"Removed {removed:,} connections. Verdicts stay.")


@command(app)
def check(call: Call) -> None:
    """Read all stored traffic, and name each damaged file with the imports that it came from.

    Example: domclust imports check
    """
    from domclust.steps.repair import find_damage

    damaged = [asdict(damage) for damage in find_damage(call.store(), call.out)]
    call.out.json(damaged)
    call.out.table(damaged, ["path", "imports"])
    if damaged:
        ids = " ".join(map(str, sorted({id for damage in damaged for id in damage["imports"]})))
        raise DomclustError(
            f"Damaged files: {len(damaged)}. Restore them from a backup, or else run `domclust imports undo {ids}` "
            "and ingest those logs again."
        )
    call.out.say("All stored traffic can be read.")
