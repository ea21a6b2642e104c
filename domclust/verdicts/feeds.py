"""Feeds, told apart by content: plain lists, hosts files, URLhaus and ThreatFox CSV, Tranco, and verdict tables."""

import re

import polars as pl

from domclust.verdicts.sheets import read_bare_sheet, read_sheet
from domclust.verdicts.tables import BARE, HEADINGS, WORDS

FEED_HEADINGS = {
    "name": ("ioc_value", "url", *HEADINGS["name"]),  # the narrowest, where a feed gives both a URL and its domain
    "verdict": ("verdict",),
    "category": (*HEADINGS["category"], "malware_printable", "threat"),
    "rank": ("rank", "globalrank"),
    "kind": ("ioc_type",),
    **{name: HEADINGS[name] for name in ("scope", "expires", "paths")},
}
RANKED = re.compile(r'^"?\d+"?[,;\t|][^/\n]*$', re.MULTILINE)
SINKHOLE = r"^(?:0\.0\.0\.0|127\.0\.0\.\d+|255\.255\.255\.255|::1?|f[ef]\w\w::\S*|0)\s+"


def read_feed(text: str) -> pl.DataFrame:
    """The cells of a feed, as text. There is a `verdict` column only if the feed gives any, and `rank` likewise."""
    sheet = read_sheet(text, FEED_HEADINGS, ("name",), strict=False)
    if sheet is None:
        sheet = _without_header(text)
    if "kind" in sheet:
        sheet = sheet.filter(~pl.col("kind").str.contains("hash").fill_null(False))
    if "category" in sheet:
        sheet = sheet.with_columns(pl.col("category").replace("Unknown malware", None))
    return sheet.drop(column for column in ("verdict", "rank") if column in sheet and not sheet[column].count())


def _without_header(text: str) -> pl.DataFrame:
    if RANKED.search(text[:1000]) and (ranking := read_bare_sheet(text, ("rank", "name"))) is not None:
        return ranking
    if re.search(rf"^[^#\s]+\s*[,;\t|][ \"]*({'|'.join(WORDS)})\b", text[:1000], re.IGNORECASE | re.MULTILINE):
        table = read_bare_sheet(text, BARE)
        if table is not None:
            return table
    lines = pl.DataFrame({"name": re.split(r"\r\n?|\n", text)}).with_row_index("line", 1)
    entry = pl.col("name").str.replace(r"(^|\s)(#|;|!|// ).*", "").str.strip_chars(" \t\xa0,;")
    # A hosts file sends any number of names to a dead address; other lists may have remarks after the name.
    names = (
        pl.when(entry.str.contains(SINKHOLE))
        .then(entry.str.replace(SINKHOLE, "").str.extract_all(r"\S+"))
        .otherwise(pl.concat_list(entry.str.replace(r"^\|\|([^^]+)\^$", "$1").str.replace(r"\t.*", "")))
    )
    return lines.with_columns(name=names).explode("name").filter(pl.col("name") != "")
