"""Verdict tables: `domain,verdict[,category]`, and everything else that `label list` writes."""

import polars as pl

from domclust.bags.names import Name, parse_name
from domclust.errors import DomclustError
from domclust.verdicts.frame import COLUMNS, TIMES
from domclust.verdicts.kinds import VERDICTS
from domclust.verdicts.sheets import read_bare_sheet, read_sheet

HEADINGS = {
    "name": ("domain", "domain_name", "domains", "host", "hostname", "host_name", "fqdn", "url", "indicator", "ioc"),
    "verdict": ("verdict", "label"),
    "category": ("category", "family"),
    "note": ("note", "notes", "comment", "comments"),
    "expires": ("expires", "expiry"),
    **{name: (name,) for name in ("scope", "source", "feed", "cluster", "shown", "judged_by", "judged_at", "paths")},
}
WORDS = {"benign": "legitimate", "malware": "malicious"} | {word: word for word in VERDICTS}


def read_table(text: str) -> pl.DataFrame | None:
    """The cells of a table that has verdicts, as text."""
    sheet = read_sheet(text, HEADINGS, ("name", "verdict"))
    return read_bare_sheet(text, ("name", "verdict", "category")) if sheet is None else sheet


def interpret(sheet: pl.DataFrame) -> pl.DataFrame:
    """From cells to a frame of verdicts, with `line` and `typed`. `name` is null where the cell holds none."""
    cells = sheet.with_columns(pl.lit(None, pl.String).alias(name) for name in HEADINGS if name not in sheet)
    verdict = pl.col("verdict").str.to_lowercase().replace_strict(WORDS, default=None, return_dtype=pl.String)
    refuse(cells.filter(verdict.is_null()), "verdict", "is not a verdict. Write legitimate or malicious")
    times = {name: _times(cells, name) for name in TIMES}
    named = pl.concat([cells.drop("name", "scope"), names_frame(cells["name"])], how="horizontal")
    narrowed = (cells["scope"].str.to_lowercase() == "host").fill_null(False)
    return named.with_columns(
        verdict=verdict,
        scope=pl.when(narrowed).then(pl.lit("host")).otherwise("scope"),
        source=pl.col("source").str.to_lowercase(),
        cluster=pl.col("cluster").cast(pl.Int64, strict=False),
        shown=pl.col("shown").str.to_lowercase().is_in(["true", "yes", "1"]),
        paths=pl.coalesce("paths", pl.col("path").replace("", None)),
        **times,
    ).select("line", "typed", *(name for name in COLUMNS if name != "batch"))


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


def refuse(rows: pl.DataFrame, column: str, problem: str) -> None:
    if len(rows):
        more = f" ({len(rows) - 1:,} more such lines follow)" if len(rows) > 1 else ""
        raise DomclustError(f"line {rows['line'][0]}: {(rows[column][0] or '')[:100]!r} {problem}{more}.")


def _times(cells: pl.DataFrame, column: str) -> pl.Series:
    from datetime import UTC, datetime

    def parse(text: str) -> datetime | None:
        try:
            time = datetime.fromisoformat(text)
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        except ValueError:
            return None

    given = cells[column].drop_nulls().unique()
    times = cells[column].replace_strict(
        given, pl.Series(map(parse, given), dtype=COLUMNS[column]), default=None, return_dtype=COLUMNS[column]
    )
    refuse(cells.filter(times.is_null(), pl.col(column).is_not_null()), column, "is no date. Write it as 2026-03-01")
    return times
