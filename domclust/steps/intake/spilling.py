"""The first unit of work: parse a chunk, and set its connections and flows aside in staged files."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from domclust.bags.connections import to_connections
from domclust.bags.nesting import STORED
from domclust.logs.layout import Layout
from domclust.logs.parse import parse
from domclust.logs.syntax.base import Chunk
from domclust.logs.tally import Tally
from domclust.logs.values import filled
from domclust.store.flow_files import FlowFile
from domclust.store.part_files import new_name, staged_path

USUAL_BYTES = 500


@dataclass(frozen=True)
class Job:
    layout: Layout
    chunk: Chunk
    folder: Path
    log: int
    source: str
    generation: int
    local_networks: tuple[str, ...]


@dataclass(frozen=True)
class Spill:
    """Connections that wait to be joined and sorted. `first` and `last` are in microseconds."""

    path: Path
    log: int
    source: str
    connections: int
    first: int
    last: int
    keyed: bool

    @property
    def weight(self) -> int:
        """In connections of the usual size, so that long URLs make for smaller batches."""
        return max(self.connections, self.path.stat().st_size // USUAL_BYTES)


def spill(job: Job) -> tuple[Spill | None, FlowFile | None, Tally]:
    requests, flows, tally = parse(job.layout, job.chunk)
    spilt = flow_file = None
    micros = pl.col("time").dt.epoch("us")
    if len(requests) and len(rows := to_connections(requests, tally, job.local_networks)):
        origin = {"source": job.source, "import": job.log, "flow_import": None, "generation": job.generation}
        rows = rows.select(
            pl.lit(origin[name], kind).alias(name) if name in origin else name for name, kind in STORED.items()
        )
        facts = rows.select(pl.len(), micros.min(), micros.max().alias("last"), pl.col("flow_id").count() > 0).row(0)
        spilt = Spill(job.folder / f"{new_name()}.arrow", job.log, job.source, *facts)
        filled(rows).write_ipc(spilt.path)
    if len(flows):
        end = micros + (pl.col("duration").fill_null(0).clip(upper_bound=1e9) * 1e6).cast(pl.Int64)
        flow_file = FlowFile(
            new_name(), job.log, len(flows), *flows.select(micros.min(), end.max().alias("end")).row(0)
        )
        flows.with_columns(flow_import=pl.lit(job.log, pl.Int32)).write_ipc(
            staged_path(job.folder, flow_file.path), compression="lz4"
        )
    return spilt, flow_file, tally
