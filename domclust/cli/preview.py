"""The output of `ingest --dry-run`."""

from dataclasses import asdict

import typer

from domclust.cli.call import Call
from domclust.steps.preview import Preview


def show_previews(call: Call, previews: list[Preview]) -> None:
    """For a person, one file of each kind."""
    call.out.json(map(asdict, previews))
    kinds: dict[object, list[Preview]] = {}
    for found in previews:
        kinds.setdefault((found.format, found.passed_over, found.error, *found.mapping), []).append(found)
    for found, *others in kinds.values():
        if found.error:
            call.out.warn(f"error: {found.error}")
            continue
        lines = {"requests": found.requests, "flow rows": found.flow_rows} | found.skipped
        call.out.facts(
            {
                "file": found.file + (f" and {len(others):,} more like it" if others else ""),
                "passed over": found.passed_over,
                "format": found.format,
                "mapping": [f"{field}={'|'.join(columns)}" for field, columns in found.mapping.items()],
                "features": found.format and f"{len(found.features)} of 15: {', '.join(found.features)}",
                "assumed": found.assumed,
                "first lines": {kind: count for kind, count in lines.items() if count},
            }
        )
        rows = [row | {"path": row["path"] and row["path"][:40]} for row in found.rows]
        call.out.table(rows, ["time", "client", "host", "path", "duration", "bytes_up", "bytes_down"])
        call.out.say()
    if any(found.error for found in previews):
        raise typer.Exit(1)
