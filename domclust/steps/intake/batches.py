"""The later units of work. Each holds one batch of connections, or one bucket of their keys, so memory is bounded.

Units pass each other rows through trays: staged folders, with a file for each sender.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import polars.selectors as cs

from domclust.bags import flows, twins
from domclust.bags.nesting import STORED
from domclust.logs.values import conform, filled
from domclust.steps.intake.spilling import Spill
from domclust.store.part_files import Written, read_flows, read_parts, write_batch
from domclust.store.parts import Part


@dataclass(frozen=True)
class Batch:
    """New connections, or stored ones that may have to change."""

    number: int
    spills: tuple[Spill, ...] = ()
    parts: tuple[Part, ...] = ()
    rewrite: bool = True  # even if nothing in it changes

    @property
    def connections(self) -> int:
        return sum(spill.connections for spill in self.spills) + sum(part.connections for part in self.parts)


@dataclass
class Outcome:
    written: Written = field(default_factory=dict)
    replaced: tuple[Part, ...] = ()
    dropped: Counter[tuple[int, str]] = field(default_factory=Counter)  # by import and reason
    joined: int = 0
    joinable: int = 0


@dataclass(frozen=True)
class Work:
    """`undone` imports lose their connections and flows. Each (import, line) in `amended` loses its old connection."""

    root: Path
    folder: Path
    generation: int
    buckets: int
    undone: tuple[int, ...] = ()
    amended: tuple[tuple[int, int], ...] = ()

    def send_requests(self, batch: Batch) -> None:
        self._send("requests", batch.number, flows.request_keys(self._keys(batch, flows.KEYS)))

    def send_flows(self, numbered: tuple[int, tuple[Path, ...]]) -> None:
        self._send("flows", numbered[0], flows.flow_keys(pl.concat(map(read_flows, numbered[1]))))

    def match_flows(self, bucket: int) -> None:
        if (requests := self._receive("requests", bucket)) is not None:
            found = self._receive("flows", bucket)
            for tray, rows in flows.match(requests, flows.no_flows() if found is None else found).items():
                self._send(tray, bucket, rows)

    def send_twins(self, batch: Batch) -> None:
        rows = self._keys(batch, twins.KEYS)
        if (dropped := self._receive("dropped", batch.number)) is not None:
            rows = rows.join(dropped, on="row", how="anti")
        self._send("twins", batch.number, twins.twin_keys(rows))

    def match_twins(self, bucket: int) -> Counter[tuple[str, str]]:
        if (rows := self._receive("twins", bucket)) is None:
            return Counter()
        found = twins.find_twins(rows, self.generation)
        self._send("dropped", self.buckets + bucket, found.select("unit", "row", reason=pl.lit(twins.TWIN)))
        return Counter(
            {(source, other): count for source, other, count in found.group_by("source", "other").len().rows()}
        )

    def write(self, batch: Batch) -> Outcome:
        shares, tunnels, dropped = (self._receive(tray, batch.number) for tray in ("shares", "tunnels", "dropped"))
        if not batch.rewrite and dropped is None and self._stands(batch, shares, tunnels):
            return Outcome()
        rows, outcome = self._load(batch, STORED), Outcome(replaced=batch.parts)
        if self.undone:
            rows = flows.without_flow(rows, pl.col("flow_import").is_in(self.undone))
        rows = _patched(_patched(rows, shares), tunnels)
        if dropped is not None:
            reasons = rows.select("row", "import").join(dropped, on="row").group_by("import", "reason").len()
            outcome.dropped = Counter({(log, reason): count for log, reason, count in reasons.rows()})
            rows = rows.filter(~pl.col("row").is_in(dropped["row"].implode()))
        if batch.spills:
            outcome.joined, outcome.joinable = rows["flow_import"].count(), rows["flow_id"].count()
        outcome.written = write_batch(self.folder, rows.drop("row"))
        return outcome

    def _stands(self, batch: Batch, *patches: pl.DataFrame | None) -> bool:
        """Whether stored connections have these values already."""
        columns = {name for patch in patches if patch is not None for name in patch.columns} - {"unit", "row"}
        rows = self._load(batch, columns) if columns else pl.DataFrame()
        return all(_patched(rows, patch).equals(rows) for patch in patches)

    def _load(self, batch: Batch, columns: Collection[str]) -> pl.DataFrame:
        if batch.spills:
            scans = (pl.scan_ipc(spill.path, glob=False, hive_partitioning=False) for spill in batch.spills)
            found = pl.concat((scan.select(cs.by_name(*columns, require_all=False)) for scan in scans), how="diagonal")
            return conform(found.collect(), {name: STORED[name] for name in columns}).with_row_index("row")
        rows = pl.concat(read_parts(self.root, batch.parts, dict.fromkeys((*columns, "import", "line"))))
        gone = [(pl.col("import") == log) & (pl.col("line") == line) for log, line in self.amended]
        return (
            rows.filter(~pl.any_horizontal(pl.col("import").is_in(self.undone), *gone))
            .select(*columns)
            .with_row_index("row")
        )

    def _keys(self, batch: Batch, columns: Collection[str]) -> pl.DataFrame:
        return self._load(batch, columns).with_columns(unit=pl.lit(batch.number, pl.UInt32))

    def _send(self, tray: str, sender: int, rows: pl.DataFrame) -> None:
        """Rows with a key go to its bucket, and the others back to their batch."""
        address = pl.col("key") % self.buckets if "key" in rows else pl.col("unit")
        for (receiver,), part in (
            rows.with_columns(to=address).partition_by("to", as_dict=True, include_key=False).items()
        ):
            (folder := self.folder / f"{tray}-{receiver}").mkdir(exist_ok=True)
            part.write_ipc(folder / f"{sender}.arrow")

    def _receive(self, tray: str, receiver: int) -> pl.DataFrame | None:
        paths = sorted((self.folder / f"{tray}-{receiver}").glob("*.arrow"))
        return pl.concat(pl.read_ipc(path.open("rb")) for path in paths) if paths else None


def _patched(rows: pl.DataFrame, patch: pl.DataFrame | None) -> pl.DataFrame:
    """With the patch's values in place of their own, where it has any."""
    if patch is None:
        return rows
    places = pl.repeat(None, len(rows), dtype=pl.UInt32, eager=True)
    places = places.scatter(patch["row"], pl.int_range(len(patch), dtype=pl.UInt32, eager=True))
    values = filled(patch)[places].drop("unit", "row")
    return rows.with_columns(new.fill_null(rows[new.name]) if new.has_nulls() else new for new in values)
