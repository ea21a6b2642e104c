"""--map FIELD=COLUMN[:UNIT], laid over a format, and the guess that is offered for a table that nothing fits."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import replace

from domclust.errors import UsageError
from domclust.logs.format import FIELDS, Format
from domclust.logs.syntax.base import key
from domclust.logs.times import EPOCH_UNITS

SIZES = {"b": 1, "kb": 1e3, "mb": 1e6, "kib": 1024, "mib": 1024**2}
UNITS: dict[str, Mapping[str, float]] = {
    "duration": {"min": 60} | {unit: micros / 1e6 for unit, micros in EPOCH_UNITS.items()},
    "bytes_up": SIZES,
    "bytes_down": SIZES,
}
GUESSES = {
    "time": r"time|date|^ts$|when",
    "client": r"client|src|source|^c_ip|user|ip",
    "url": r"url|uri|request|link",
    "host": r"host|domain|site|dest",
}


def split_unit(field: str, text: str) -> tuple[str, str | None]:
    if field not in FIELDS:
        raise UsageError(f"--map: there is no field {field!r}. The fields are: {', '.join(FIELDS)}.")
    column, _, unit = text.partition(":")
    units = [*EPOCH_UNITS, "days", "dmy", "mdy"] if field == "time" else list(UNITS.get(field, ()))
    if field == "time" and "%" in unit:
        return column, unit
    if unit and units and unit.lower() not in units:
        raise UsageError(f"--map: {field} has no unit {unit!r}. Its units are: {', '.join(units)}.")
    return (column, unit.lower()) if unit and units else (text, None)


def with_mapping(format: Format, mapping: Mapping[str, str]) -> Format:
    if not mapping:
        return format
    fields, units = dict(format.requests.fields), dict(format.requests.units)
    for field, text in mapping.items():
        fields[field], unit = split_unit(field, text)
        units[field] = UNITS.get(field, {}).get(unit or "", 1)
    return replace(format, requests=replace(format.requests, fields=fields, units=units))


def suggest(columns: list[str]) -> str:
    left, guessed = list(columns), {}
    for field, pattern in GUESSES.items():
        ranked = (name for part in (f"^{field}$", *pattern.split("|")) for name in left if re.search(part, key(name)))
        if column := next(ranked, None):
            guessed[field] = column
            left.remove(column)
    needed = ("time", "client", "host" if "host" in guessed and "url" not in guessed else "url")
    return " ".join(f"--map {shlex.quote(field + '=' + guessed.get(field, 'COLUMN'))}" for field in needed)
