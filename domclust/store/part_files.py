"""Writing and reading the Parquet files of parts and of their summaries. Workers use these without the catalog."""

import uuid
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from domclust.bags.nesting import STORED, arrange, flatten, nest
from domclust.bags.summaries import empty_summaries, summarise
from domclust.errors import DomclustError
from domclust.store.parts import Part
from domclust.store.sweeping import retired_path

SUMMARIES = ("totals", "hosts", "pairs", "sample")
GROUP_ROWS = 12_000  # connections in a row group, about: what a search for one domain has to read
CHUNK_ROWS = 200_000
FAST: dict[str, Any] = {"compression": "zstd", "compression_level": 1}

Written = dict[Part, dict[int, int]]


def summary_path(batch: str, kind: str) -> str:
    return f"summaries/{batch}.{kind}.parquet"


def staged_path(folder: Path, relative: str) -> Path:
    return folder / relative.replace("/", "_")


def new_name() -> str:
    return uuid.uuid4().hex[:16]


def write_batch(folder: Path, connections: pl.DataFrame) -> Written:
    """Stage a part for each day of the connections, and one set of summaries for them all."""
    if connections.is_empty():
        return {}
    batch, rows = new_name(), arrange(connections)
    for kind, summary in summarise(rows).items():
        summary.write_parquet(staged_path(folder, summary_path(batch, kind)), row_group_size=GROUP_ROWS, **FAST)
    micros = pl.col("time").dt.epoch("us")
    facts = rows.group_by("day").agg(
        pl.len(), micros.min().alias("first"), micros.max(), pl.col("generation").max(), pl.col("flow_id").count() > 0
    )
    parts = {day: Part(batch, str(day), *values) for day, *values in facts.rows()}
    written: Written = {part: {} for part in parts.values()}
    for day, log in rows.select("day", "flow_import").drop_nulls().unique().rows():
        written[parts[day]][log] = 0
    for day, log, count in rows.group_by("day", "import").len().rows():
        written[parts[day]][log] = count
    bags, start = nest(rows), 0
    for length, day in bags["day"].rle().struct.unnest().rows():
        group = max(1, length * GROUP_ROWS // parts[day].connections)
        path = staged_path(folder, parts[day].path)
        bags.slice(start, length).drop("day").write_parquet(path, row_group_size=group, **FAST)
        start += length
    return written


def read_parts(
    root: Path, parts: Iterable[Part], columns: Collection[str] = STORED, domains: Sequence[str] | None = None
) -> Iterator[pl.DataFrame]:
    """Flat connections in stored order, in bounded chunks. With `domains`, which are sorted, only theirs."""
    import pyarrow as pa

    fields = [name for name in columns if name not in ("domain", "client")] or ["line"]
    leaves = ["domain", "client", *(f"connections.list.element.{name}" for name in fields)]
    tables, rows = [], 0
    for part in parts:
        for table, count in _row_groups(root, part, leaves, domains):
            tables.append(table)
            if (rows := rows + count) >= CHUNK_ROWS:
                yield flatten(pl.DataFrame(pa.concat_tables(tables)), columns)
                tables, rows = [], 0
    if tables:
        yield flatten(pl.DataFrame(pa.concat_tables(tables)), columns)


def scan_summaries(root: Path, parts: Iterable[Part], kind: str) -> list[pl.LazyFrame]:
    """A scan for each batch, of its rows that belong to these parts."""
    days: dict[str, list[date]] = defaultdict(list)
    for part in parts:
        days[part.batch].append(date.fromisoformat(part.day))
    scans = [scan_file(root, batch, kind).filter(pl.col("day").is_in(days[batch])) for batch in days]
    return scans or [empty_summaries()[kind].lazy().with_row_index("place").with_columns(batch=pl.lit(""))]


def scan_file(root: Path, batch: str, kind: str) -> pl.LazyFrame:
    """Each row has its `batch`, and its `place` in the file."""
    with _naming(path := root / summary_path(batch, kind)):
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False, row_index_name="place")
        scan.collect_schema()
        return scan.with_columns(batch=pl.lit(batch))


def read_summary(path: Path) -> pl.DataFrame:
    with _naming(path):
        return pl.read_parquet(path.read_bytes())


def collect(root: Path, query: pl.LazyFrame) -> pl.DataFrame:
    """Run a query over summaries. polars does not say which of them it could not read."""
    try:
        return query.collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        for path in root.glob("summaries/*"):
            read_summary(path)
        raise


def read_flows(path: Path) -> pl.DataFrame:
    with _naming(path):
        return pl.read_ipc(path.read_bytes())


@contextmanager
def _naming(path: Path, also: type[Exception] = OSError) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException, also):
        raise DomclustError(f"{path} is missing or damaged. For the repair, run: domclust imports check") from None


def _row_groups(root: Path, part: Part, leaves: list[str], domains: Sequence[str] | None) -> Iterator[tuple[Any, int]]:
    """polars would read every field of the nested connections."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    with _naming(root / part.path, pa.ArrowException):
        try:
            file = pq.ParquetFile(root / part.path)
        except FileNotFoundError:
            file = pq.ParquetFile(retired_path(root, part.path))
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            if domains is not None:
                span = group.column(0).statistics
                inside = domains[bisect_left(domains, span.min) : bisect_left(domains, span.max + "\0")]
                if not inside:
                    continue
            table = file.read_row_group(index, leaves, use_threads=group.num_rows > 1000)
            if domains is not None:
                table = table.filter(pc.is_in(table["domain"].cast(pa.string()), pa.array(inside)))
            if len(table):
                yield table, group.column(2).num_values
