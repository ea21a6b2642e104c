"""The text of a table, feed or list of indicators, from a file or stdin, plain or packed as publishers serve it."""

import gzip
import io
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import polars as pl
from charset_normalizer import from_bytes

from domclust.errors import DomclustError
from domclust.steps.names import few
from domclust.steps.observer import Observer

LIMIT_MB = 500  # Tranco's full list, the longest in common use, is about 110 MB


@contextmanager
def reading(path: Path, outcome: str = "") -> Iterator[str]:
    """Yields the text. A failure to read or to understand it is told with the file's name."""
    try:
        yield _text(path)
    except DomclustError as error:
        raise type(error)(f"{'stdin' if str(path) == '-' else path}: {error}{outcome}") from None


def warn_of_lines(rows: pl.DataFrame, what: str, observer: Observer) -> None:
    if len(rows):
        observer.warn(f"Left out {len(rows):,} {what}: line{'s' * (len(rows) > 1)} {few(map(str, rows['line']))}.")


def _text(path: Path) -> str:
    limit = LIMIT_MB * 2**20
    with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
        data = file.read(limit)
    try:
        data = _unpacked(data, limit) if len(data) < limit else data
    except (OSError, EOFError, RuntimeError, zlib.error, zipfile.BadZipFile) as error:
        raise DomclustError(f"the archive cannot be read ({error}). Fetch it again.") from None
    if len(data) >= limit:
        raise DomclustError(f"it holds more than {LIMIT_MB} MB. Split it.")
    text = str(from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=5).best() or "")
    if data and (not text or "\0" in text):
        raise DomclustError("it is not text. Save it as CSV.")
    return text


def _unpacked(data: bytes, limit: int) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(limit)
    if not data.startswith(b"PK\x03\x04"):
        return data
    archive = zipfile.ZipFile(io.BytesIO(data))
    if len(names := archive.namelist()) != 1:
        raise DomclustError("it is a workbook, or an archive of several files. Save the table as CSV.")
    return archive.open(names[0]).read(limit)
