"""Verdict tables: `domain,verdict[,category]`, and everything else that `label list` writes."""

import polars as pl

from domclust.bags.names import Name, parse_name
from domclust.verdicts.frame import COLUMNS, TIMES
from domclust.verdicts.kinds import SOURCES, VERDICTS
from domclust.verdicts.sheets import read_bare_sheet, read_dates, read_sheet, refuse

HEADINGS = {
    "name": ("domain", "domain_name", "domains", "host", "hostname", "host_name", "fqdn", "url", "indicator", "ioc"),
    "verdict": ("verdict", "label"),
    "category": ("category", "family"),
    "note": ("note", "notes", "comment", "comments"),
    "expires": ("expires", "expiry"),
    **{name: (name,) for name in ("scope", "source", "feed", "cluster", "shown", "judged_by", "judged_at", "paths")},
}
BARE = ("name", "verdict", "category")
WORDS = {"benign": "legitimate", "malware": "malicious"} | {word: word for word in VERDICTS}
SLOT = ("name", "scope", "source", "feed")  # each holds one verdict


def read_table(text: str) -> pl.DataFrame | None:
    """The cells of a table that has verdicts, as text."""
    sheet = read_sheet(text, HEADINGS, BARE[:2])
    return read_bare_sheet(text, BARE) if sheet is None else sheet


def widened(sheet: pl.DataFrame, **defaults: str | None) -> pl.DataFrame:
    """The cells with every known column, and the defaults where they are empty."""
    cells = sheet.with_columns(pl.lit(None, pl.String).alias(name) for name in HEADINGS if name not in sheet)
    filled = (pl.col(name).fill_null(value) for name, value in defaults.items() if value)
    return cells.with_columns(filled).with_columns(pl.col("source", "scope", "shown").str.to_lowercase())


def interpret(cells: pl.DataFrame) -> pl.DataFrame:
    """From widened cells to a frame of verdicts, with `line` and `typed`. `name` is null where the cell holds none."""
    verdict = pl.col("verdict").str.to_lowercase().replace_strict(WORDS, default=None, return_dtype=pl.String)
    refuse(cells.filter(verdict.is_null()), "verdict", "is not a verdict. Write legitimate or malicious")
    named = cells.drop("name").rename({"scope": "stated"}).hstack(names_frame(cells["name"]))
    return named.with_columns(
        *(read_dates(cells, name) for name in TIMES),
        verdict=verdict,
        scope=pl.when(stated="host").then("stated").otherwise("scope"),
        source=pl.when(pl.col("source").is_in(SOURCES)).then("source").otherwise(pl.lit("analyst")),
        feed=pl.when(source="feed").then(pl.col("feed").fill_null("unnamed")),
        cluster=pl.when(source="cluster").then(pl.col("cluster").cast(pl.Int64, strict=False)),
        shown=pl.when(source="cluster").then(pl.col("shown").eq_missing("true")),
        paths=pl.when(source="feed").then(pl.coalesce("paths", pl.col("path").replace("", None))),
    ).select("line", "typed", *(name for name in COLUMNS if name != "batch"))


def merged(rows: pl.DataFrame) -> pl.DataFrame:
    """One row for each verdict that is given several times, as when a feed lists many URLs of a host."""
    repeated = rows["name"].is_duplicated()
    paths = pl.col("paths").drop_nulls().unique(maintain_order=True).str.join(" ").replace("", None)
    lasting = pl.when(pl.col("expires").null_count() == 0).then(pl.max("expires"))
    firsts = pl.exclude("paths", "expires").drop_nulls().first()
    once = rows.filter(repeated).group_by(*SLOT, "verdict", maintain_order=True).agg(firsts, paths, lasting)
    return pl.concat([rows.filter(~repeated), once.select(rows.columns)])


def names_frame(texts: pl.Series) -> pl.DataFrame:
    """`parse_name` of each text. Most of a long feed is a word and a suffix, which is its own domain as it stands."""
    plain = texts.str.contains(r"^[a-z0-9][a-z0-9-]{0,62}\.[a-z]{2,63}$")
    parsed = [name for text in texts.filter(~plain).unique() if (name := parse_name(text))]
    others = pl.DataFrame(parsed, dict.fromkeys(Name._fields, pl.String), orient="row")
    joined = pl.DataFrame({"typed": texts}).join(others, on="typed", how="left", maintain_order="left")
    return joined.with_columns(
        pl.when(plain).then(value).otherwise(column).alias(column)
        for column, value in {"name": pl.col("typed"), "domain": pl.col("typed"), "scope": pl.lit("domain")}.items()
    )
