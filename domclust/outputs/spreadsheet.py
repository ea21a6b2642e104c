"""CSV that a spreadsheet or a terminal can open without running anything that a log put there."""

from collections.abc import Iterator

import polars as pl

from domclust.verdicts.sheets import GUARDED


def csv_chunks(frame: pl.DataFrame, header: bool = True) -> Iterator[str]:
    flat = frame.with_columns(
        pl.selectors.list().cast(pl.List(pl.String)).list.join(" "),
        pl.selectors.struct().struct.json_encode(),
        pl.selectors.datetime().dt.to_string("%Y-%m-%dT%H:%M:%S%.fZ"),
        pl.selectors.float().fill_nan(None),
    )
    text = pl.selectors.string().str.replace_all(r"[[\p{Cc}\p{Bidi_Control}]--[\n\t]]", "\ufffd")
    safe = flat.with_columns(text.str.replace(f"^{GUARDED}", "'$1"))
    if header:
        yield safe.clear().write_csv()
    for chunk in safe.iter_slices(50_000):
        yield chunk.write_csv(include_header=False)
