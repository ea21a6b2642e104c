"""The frame in which verdicts travel between the log, the feeds, the lists and the exports."""

import polars as pl

from domclust.verdicts.kinds import SOURCES

TIMES = ("judged_at", "expires")
COLUMNS: dict[str, pl.DataType] = {
    **dict.fromkeys(("name", "domain", "scope", "verdict", "category", "source", "feed"), pl.String()),
    "cluster": pl.Int64(),
    "shown": pl.Boolean(),
    "note": pl.String(),
    "judged_by": pl.String(),
    **dict.fromkeys(TIMES, pl.Datetime("us", "UTC")),
    "paths": pl.String(),  # of the URLs that a feed lists on this host, with spaces between
    "batch": pl.Int64(),
}
RANK = pl.col("source").cast(pl.Enum(SOURCES)).to_physical()
