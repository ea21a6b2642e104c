"""`export`."""

import sys
from contextlib import AbstractContextManager, nullcontext
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from domclust.cli.call import Call, command
from domclust.errors import UsageError

if TYPE_CHECKING:
    from domclust.steps.blocklist import BlockList

app = typer.Typer()

Form = StrEnum("Form", ["list", "rpz", "squid", "zeek", "suricata", "stix", "misp", "embeddings"])
Include = StrEnum("Include", ["cluster", "feed", "propagated"])
Only = StrEnum("Only", ["names", "addresses"])
LEFT_OUT = {
    "cluster": "in judged clusters but never on an analyst's screen",
    "feed": "from feeds",
    "propagated": "by propagation",
}
NAMED = 20


@command(app)
def export(
    call: Call,
    form: Annotated[Form, typer.Argument(metavar="FORMAT", case_sensitive=False, help="What to write.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Replace this file atomically. Default: stdout."),
    ] = None,
    include: Annotated[
        list[Include] | None,
        typer.Option(metavar="SOURCE", help="Also cluster (members not seen), feed or propagated. Repeatable."),
    ] = None,
    min_confidence: Annotated[
        float | None, typer.Option(min=0, max=1, metavar="P", help="How sure a propagated verdict must be.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Block popular and shared sites too.")] = False,
    only: Annotated[Only | None, typer.Option(help="For tools that keep names and addresses apart.")] = None,
    title: Annotated[
        str, typer.Option(metavar="TEXT", help="Names the list; STIX and MISP ids follow it.")
    ] = "domclust",
) -> None:
    """Write a block list, or the embeddings as Parquet.

    A block list holds the names that an analyst judged malicious one by one or saw on screen. It never holds a public
    suffix, an internal name, or an entry that would cover a name judged legitimate.

    Example: domclust export rpz -o /etc/bind/domclust.rpz
    """
    from domclust.steps import export as steps
    from domclust.steps.blocklist import Selection

    store, output = call.store(), None if str(output) == "-" else output
    if form == "embeddings":
        if output is None and (sys.stdout.isatty() or call.out.as_json):
            raise UsageError("Parquet is not text. Name a file: domclust export embeddings -o embeddings.parquet")
        with _opened(output) as file:
            summary: dict[str, object] = {"entries": steps.export_embeddings(store, file, call.out)}
    else:
        selection = Selection([source.value for source in include or ()], min_confidence, force)
        lines, blocks, listed = steps.export(store, form, selection, title, only, call.out)
        if output is None and call.out.as_json and form not in ("stix", "misp"):  # those two are a line of JSON
            call.out.json({"domain": block.name, "scope": block.scope, "source": block.source} for block in blocks)
        else:
            with _opened(output) as file:
                file.writelines(f"{line}\n".encode() for line in lines)
        _explain(call, listed)
        summary = {"entries": len(blocks), "withheld": listed.withheld.to_dicts(), "left_out": listed.left_out}
    if output:
        call.out.json([{"format": form.value, "file": str(output), **summary}])
        call.out.say(f"Wrote {summary['entries']:,} {'entry' if summary['entries'] == 1 else 'entries'} to {output}.")


def _opened(output: Path | None) -> AbstractContextManager[BinaryIO]:
    from domclust.outputs.files import replacing

    return replacing(output) if output else nullcontext(sys.stdout.buffer)


def _explain(call: Call, listed: "BlockList") -> None:
    withheld = listed.withheld.sort(listed.withheld["source"], maintain_order=True)
    for name, source, reason in withheld.head(NAMED).iter_rows():
        # An analyst expects their own verdict to block, so that is told even under --quiet.
        (call.out.warn if source == "analyst" else call.out.note)(f"Withheld {name}: {reason}.")
    if len(withheld) > NAMED:
        call.out.note(f"Withheld {len(withheld) - NAMED:,} more; -o FILE --json lists them all.")
    for source, count in listed.left_out.items():
        call.out.note(f"Left out {count:,} more, malicious {LEFT_OUT[source]}. To add them: --include {source}")
    if listed.entries.is_empty() and withheld.is_empty() and not listed.left_out:
        call.out.note("Nothing is judged malicious yet. Next: domclust label next")
