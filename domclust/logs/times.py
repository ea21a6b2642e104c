"""From logged text to a time in UTC."""

import re
from datetime import UTC, datetime, timedelta
from functools import cache
from zoneinfo import available_timezones

import polars as pl

from domclust.logs.text import UnreadableError

TIME = pl.Datetime("us", "UTC")
EPOCH_UNITS = {"s": 1e6, "ms": 1e3, "us": 1.0, "ns": 1e-3}
CLOCKS = (" %H:%M:%S%.f", " %I:%M:%S %p", " %I:%M %p", " %H:%M")
DATES = ("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y", "%b %d %Y", "%b %d, %Y", "%B %d, %Y", "%d %b %Y", "%d %B %Y")
PATTERNS = (
    *("%Y-%m-%dT%H:%M:%S%.f", "%d/%b/%Y:%H:%M:%S%.f", "%a %b %d %H:%M:%S %Y", "%a, %d %b %Y %H:%M:%S"),
    *(date + clock for date in (*DATES, "%d-%b-%Y") for clock in CLOCKS),
    *("%b %d, %Y @ %H:%M:%S%.f", "%Y-%m-%dT%H:%M", "%Y%m%dT%H%M%S", *DATES),
)
SPREADSHEET_1970 = 25569
NUMERIC_DATE = r"^(\d\d?)[/.-](\d\d?)[/.-](\d{4}|\d\d)\b"


def to_time(column: pl.Series, zone: str | None, unit: str | None = None) -> tuple[pl.Series, bool]:
    """The times, null where impossible, and whether any of them named no zone.

    `unit` is an epoch's unit, a spreadsheet's "days", "dmy" or "mdy" for dates like 01/02/2024, or a strptime pattern.
    """
    numbers = column.cast(pl.Float64, strict=False)
    times, zoneless = _from_epoch(numbers, unit), False
    if unit == "days":
        seconds = _from_epoch(((numbers - SPREADSHEET_1970) * 86400).round(), "s").dt.replace_time_zone(None)
        times, zoneless = _parse(seconds.dt.to_string("%F %T"), "%F %T", zone), True
    elif (unit or "").startswith("%"):
        times, zoneless = _parse(column, unit or "", zone), "%z" not in (unit or "")
    elif numbers.null_count() > column.null_count():
        rows = (numbers.is_null() & column.is_not_null()).arg_true()
        spelt, zoneless = from_text(column[rows], zone, unit)
        times = times.scatter(rows, spelt)
    latest = datetime.now(UTC) + timedelta(days=366)
    possible = times.is_between(datetime.fromtimestamp(0, UTC), latest)
    return (times if possible.all() else times.set(~possible, None)), zoneless


def date_order(column: pl.Series) -> str | None:
    """Whether a table's first dates, if they are like 01/02/2024, have the day or the month first."""
    numbers = column.cast(pl.Float64, strict=False).drop_nulls()
    if len(numbers) and numbers.is_between(40_000, 55_000).all():
        raise UnreadableError(
            f"has times like {numbers[0]}, which may be a spreadsheet's days or seconds since 1970. "
            "Say which with --map time=COLUMN:days or --map time=COLUMN:s."
        )
    parts = column.str.extract_groups(NUMERIC_DATE).struct.unnest().cast(pl.Int32).drop_nulls()
    if parts.is_empty():
        return None
    if (parts["1"] > 12).any() or column.str.contains(r"^\d\d?\.\d\d?\.").any():
        return "dmy"
    if (parts["2"] > 12).any():
        return "mdy"
    raise UnreadableError(
        f"has dates like {column.drop_nulls()[0]!r}, which may have the day or the month first. "
        "Say which with --map time=COLUMN:dmy or --map time=COLUMN:mdy."
    )


def named_zone(text: str) -> str | None:
    """A zone's name, or an offset like +02:00, from how a log spells it."""
    if offset := re.fullmatch(r"(?:UTC|GMT)?([+-])([01]?\d):?([0-5]\d)?", text):
        return f"{offset[1]}{int(offset[2]):02}:{offset[3] or '00'}"
    return text if text in _zones() else None


@cache
def _zones() -> set[str]:
    return available_timezones() - {"localtime", "Factory"}


def _from_epoch(numbers: pl.Series, unit: str | None) -> pl.Series:
    """Seconds stay under 1e11 for three thousand years, so the size gives the unit away."""
    epoch = pl.first()
    scale = pl.when(epoch < 1e11).then(1e6).when(epoch < 1e14).then(1e3).when(epoch < 1e17).then(1.0).otherwise(1e-3)
    micros = (epoch * EPOCH_UNITS.get(unit or "", scale)).round().cast(pl.Int64, strict=False)
    return numbers.to_frame().select(micros.cast(TIME)).to_series()


def from_text(text: pl.Series, zone: str | None, order: str | None) -> tuple[pl.Series, bool]:
    """As `to_time`, for dates that are spelt out, however far ahead they lie."""
    times, zoneless = pl.repeat(None, len(text), dtype=TIME, eager=True), False
    rows = pl.int_range(len(text), dtype=pl.UInt32, eager=True)
    for tidied in (False, True):
        if tidied:
            text = _tidy(text, order)
        for pattern in (pattern + offset for pattern in PATTERNS for offset in ("%#z", "", " %#z")):
            if _parse(text.gather_every(len(text) // 64 + 1), pattern, "UTC").is_null().all():
                continue
            parsed = _parse(text, pattern, zone)
            times, missed = times.scatter(rows, parsed), parsed.is_null()
            text, rows, zoneless = text.filter(missed), rows.filter(missed), zoneless or not pattern.endswith("z")
            if text.is_empty():
                return times, zoneless
    return times, zoneless


def _tidy(text: pl.Series, order: str | None) -> pl.Series:
    """Rarer spellings, brought to one of the patterns."""
    text = text.str.replace_all(r"\s+", " ").str.strip_chars().str.replace(r"(:\d\d),(\d)", "$1.$2")
    text = text.str.replace(r"(?i) ?(z|utc|gmt)$", "+00:00").str.replace(r" ?(?:UTC|GMT)([+-])", "$1")
    text = text.str.replace(r"(:\d\d ?[+-])(\d)(:\d\d)?$", "${1}0$2$3")
    if order in ("dmy", "mdy"):
        text = text.str.replace(NUMERIC_DATE + ",?", "$3-$2-$1" if order == "dmy" else "$3-$1-$2")
        text = text.str.replace(r"^(\d\d-)", "20$1")
    now = datetime.now(UTC)  # syslog's dates have no year: they are from the last twelve months
    dated = text.str.replace(r"^([A-Za-z]{3} \d\d?) (\d\d:)", f"$1 {now.year} $2")
    ahead = (dated != text) & (dated.str.to_date("%b %d %Y", strict=False, exact=False) > now.date() + timedelta(1))
    return dated.str.replace(str(now.year), str(now.year - 1)).zip_with(ahead.fill_null(False), dated)


def _parse(text: pl.Series, pattern: str, zone: str | None) -> pl.Series:
    times = text.str.to_datetime(pattern, time_unit="us", strict=False)
    if re.search("%[:#]?z", pattern):
        return times.dt.convert_time_zone("UTC")
    if zone and zone[0] in "+-":
        return times.dt.replace_time_zone("UTC") - datetime.strptime(zone, "%z").utcoffset()
    times = times.dt.replace_time_zone(zone or "UTC", ambiguous="earliest", non_existent="null")
    return times.dt.convert_time_zone("UTC")
