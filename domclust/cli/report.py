"""`report`."""

from pathlib import Path
from typing import Annotated

import typer

from domclust.cli.call import Call, command

app = typer.Typer()


@command(app)
def report(
    call: Call,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The file to write, or - for stdout.")
    ] = Path("report.html"),
    reveal: Annotated[
        bool, typer.Option("--reveal", help="Show real URLs, user agents, clients and internal names.")
    ] = False,
) -> None:
    """Write one HTML page that works offline: what changed, a map of the domains, and the clusters.

    It is made to be mailed, so it shows the shapes of URLs and numbers the clients, unless --reveal is given.

    Example: domclust report -o report.html
    """
    from domclust.steps.report import write_report

    output = Path("/dev/stdout") if str(output) == "-" else output
    size = write_report(call.store(), output, reveal, call.out)
    if not output.is_file():  # the page itself went to stdout or a pipe
        return
    call.out.json([{"report": str(output), "bytes": size, "revealed": reveal}])
    holds = "It holds real URLs and clients: keep it in the team." if reveal else "URLs and clients are masked."
    call.out.say(f"Wrote {output} ({size / 1e6:.1f} MB). {holds}")
    call.out.say("Next: open it in a browser, then domclust label review")
