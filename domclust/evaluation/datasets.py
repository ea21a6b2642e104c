"""The experiments' input: a table with a label column, turned into arrays."""

import csv
import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from domclust.clustering.gaussians import Floats, Labels
from domclust.errors import DomclustError
from domclust.verdicts.conditions import cause
from domclust.verdicts.sheets import PREAMBLE, SEPARATORS

MISSING = ["", "na", "n/a", "nan", "null", "?", "-"]
MOST_VALUES = 500  # of a text column, or of the label


def parse_table(text: str, label: str) -> pl.DataFrame:
    """Delimited text, from the first line that has `label` as a cell. Columns of numbers become numbers."""
    lines = text.splitlines()
    for start, line in enumerate(lines[:PREAMBLE]):
        separator = max(SEPARATORS, key=line.count)
        header = [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=separator), [])]
        if len(header) > 1 and _plain(label) in map(_plain, header):
            body = "\n".join([line, *(row for row in lines[start + 1 :] if row != line and row.strip(f"{separator} "))])
            break
    else:
        raise DomclustError(f"it has no header with the column {label!r}. It begins: {text[:200]!r}")
    try:
        frame = pl.read_csv(body.encode(), separator=separator, infer_schema=False).rename(str.strip)
    except pl.exceptions.PolarsError as error:
        raise DomclustError(f"it is not a table: {cause(error)}") from None
    if frame.is_empty():
        raise DomclustError("it has a header, but no rows.")
    columns = (_typed(column.str.strip_chars(), separator, _plain(column.name) == _plain(label)) for column in frame)
    return pl.DataFrame([column for column in columns if column.count()])


def find_column(frame: pl.DataFrame, name: str) -> str:
    for column in frame.columns:
        if _plain(column) == _plain(name):
            return column
    raise DomclustError(f"it has no values in a column {name!r}. Its columns are: {', '.join(frame.columns[:60])}.")


def classes_of(column: pl.Series) -> tuple[Labels, list[str]]:
    """A number from 0 for each row, and the names of the classes, in lower case."""
    if column.has_nulls():
        raise DomclustError(f"row {column.is_null().arg_true()[0] + 1} has no {column.name}. Every row needs one.")
    names, labels = np.unique(_words(column).to_list(), return_inverse=True)
    if not 2 <= len(names) <= MOST_VALUES:
        raise DomclustError(f"{column.name} must have from 2 to {MOST_VALUES} distinct values, not {len(names):,}.")
    return labels, names.tolist()


def numbers_of(frame: pl.DataFrame, logarithm: bool = False) -> Floats:
    """Lists are spread over columns, text is one-hot, and a missing number is 0 beside a column that flags it."""
    parts = []
    for column in frame:
        if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Array, pl.List):
            values = _matrix(column)
            known = np.isfinite(values)
            values = np.where(known, values, 0)
            parts += [np.sign(values) * np.log1p(np.abs(values)) if logarithm else values, ~known[:, ~known.all(0)]]
        elif column.dtype != pl.String or column.n_unique() > MOST_VALUES:
            raise DomclustError(f"{column.name} holds neither numbers nor up to {MOST_VALUES} words. Use --ignore.")
        else:
            parts.append(_words(column).to_dummies().to_numpy())
    if not parts:
        raise DomclustError("it has no columns left to learn from.")
    return np.hstack(parts, dtype=np.float32)


def without(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    return frame.drop({find_column(frame, name) for name in names})


def _words(column: pl.Series) -> pl.Series:
    """One spelling of each value. The KDD Cup's own files end each label with a full stop."""
    return column.cast(pl.String).str.normalize("NFKC").str.to_lowercase().str.strip_chars_end(".")


def _matrix(column: pl.Series) -> Floats:
    width = int(column.cast(pl.List(pl.Float32)).list.len().to_numpy()[0]) if column.dtype.is_nested() else 0
    return column.cast(pl.Array(pl.Float32, width) if width else pl.Float32).to_numpy().reshape(len(column), -1)


def _typed(column: pl.Series, separator: str, is_label: bool) -> pl.Series:
    column = column.set(column.str.to_lowercase().is_in([""] if is_label else MISSING).fill_null(False), None)
    decimals = column.str.contains(r"^-?\d+,(\d\d?|\d{4,})$|^-?0,\d+$").any() and separator != ","
    numbers = (column.str.replace(",", ".") if decimals else column).cast(pl.Float64, strict=False)
    if is_label or numbers.count() < column.count() / 2:
        return column
    if len(odd := column.filter(numbers.is_null()).drop_nulls()):
        raise DomclustError(f"{column.name} holds numbers, but also {odd[0]!r}. Write plain numbers, such as 1234.5.")
    return numbers


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "_", name.lower()).strip("_")
