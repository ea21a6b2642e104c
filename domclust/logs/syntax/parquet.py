"""A Parquet file, which is cut into chunks of rows. A row counts as a line."""

import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Self

import polars as pl

from domclust.logs.syntax.base import BROKEN, LINE, Chunk, Syntax, blank, spellings
from domclust.logs.text import UnreadableError

ROWS = 100_000


class Parquet(Syntax):
    @classmethod
    def sniff(cls, lines: list[str]) -> Self | None:
        return cls() if lines[0].startswith("PAR1\x15") or lines[0].startswith("PAR1\x00") else None

    def chunks(self, path: Path, rows: int = ROWS) -> Iterator[Chunk]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        line = 1
        try:
            for batch in pq.ParquetFile(path).iter_batches(rows):
                table = pa.Table.from_batches([batch])
                while any(pa.types.is_struct(kind) for kind in table.schema.types):
                    table = table.flatten()
                yield Chunk(pl.DataFrame(table).write_ipc(None).getvalue(), first_line=line)
                line += len(table)
        except (pa.ArrowException, OSError) as error:
            raise UnreadableError(f"is cut off or damaged ({error}). Copy it again once it is whole.") from None

    def columns(self, chunk: Chunk) -> list[str]:
        return list(pl.read_ipc_schema(io.BytesIO(chunk.text)))

    def read(self, chunk: Chunk, wanted: Collection[str]) -> pl.DataFrame:
        table = pl.read_ipc(chunk.text, row_index_name=LINE)
        found = {want: _as_text(table[name]) for want, name in spellings(table.columns[1:], wanted).items()}
        table = table.select(LINE, pl.lit(False).alias(BROKEN), **found)
        return table.with_columns(blank(pl.col(name), ("", "-", "NaN")) for name in found)


def _as_text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        column = column.list.first()
    if isinstance(column.dtype, pl.Duration):
        column = column.dt.total_microseconds() / 1e6
    return column.cast(pl.String, strict=False)
