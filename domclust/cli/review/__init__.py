"""`label review`."""

import os
import sys
from typing import Annotated

import typer

from domclust.cli.call import Call, command
from domclust.cli.propagate import Order
from domclust.errors import UsageError

app = typer.Typer()


@command(app)
def review(
    call: Call,
    order: Annotated[Order, typer.Option(help="By how much a verdict would settle, or by suspicion.")] = Order.settles,
) -> None:
    """Judge the queue of `label next` on a full screen, a cluster at a time. Each key is saved at once.

    Keys: l legitimate, m malicious, s skip, u undo, d this domain only, arrows pick a member, space more members,
    q quit. Of a cluster, only the members that were listed on the screen go into a block list by default.

    Example: domclust label review --order suspicion
    """
    if not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        raise UsageError(
            "label review needs a terminal for its keys and its screen (with ssh, give -t). "
            "In a script, use: domclust label next --json, and domclust label set"
        )
    from domclust.cli.review.keys import run_sitting
    from domclust.steps.review import Review

    store = call.store()
    call.out.note("Preparing the queue...")
    sitting = Review(store, order, call.out)
    if sitting.case() is None:
        call.out.say("Nothing is waiting for a verdict.")
        return
    sys.setswitchinterval(0.001)  # the screen's thread waits this long for the queue's, many times for each key
    try:
        run_sitting(sitting)
    finally:
        sitting.close()
    batches = [recorded.batch for _, recorded in sitting.saved]
    domains = len({name for _, recorded in sitting.saved for name in recorded.names})
    call.out.json([{"batches": batches, "domains": domains}])
    call.out.say(f"Saved {len(batches):,} decisions on {domains:,} domains. To list them: domclust label history")
    call.out.say("Next: domclust export rpz -o FILE, or domclust report")
    if sitting.updating:  # all is saved, and Python would wait seconds for a queue that no one will see
        sys.stdout.flush()
        os._exit(0)
