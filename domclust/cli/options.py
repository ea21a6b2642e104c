"""Values that several commands take: verdicts, and points in time."""

import re
from datetime import UTC, datetime, timedelta
from enum import StrEnum

import typer

SPAN = re.compile(r"(\d{1,5}) ?([hdw])", re.IGNORECASE)
HOURS = {"h": 1, "d": 24, "w": 168}


class VerdictWord(StrEnum):
    legitimate = "legitimate"
    malicious = "malicious"


def moment(text: str) -> datetime:
    """An ISO date or time, in UTC unless it says otherwise; or a span such as 7d, counted back from now."""
    return _parse(text, -1)


def end_moment(text: str) -> datetime:
    """As `moment`, but a date alone includes all of that day."""
    whole_day = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text.strip())
    return moment(f"{text.strip()}T23:59:59.999999" if whole_day else text)


def later_moment(text: str) -> datetime:
    """As `moment`, but a span is counted forward."""
    return _parse(text, 1)


def _parse(text: str, direction: int) -> datetime:
    try:
        if span := SPAN.fullmatch(text.strip()):
            return datetime.now(UTC) + timedelta(hours=direction * int(span[1]) * HOURS[span[2].lower()])
        time = datetime.fromisoformat(text.strip())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter(f"{text!r} is no time. Write 2026-03-01, 2026-03-01T14:30, 12h, 7d or 4w.") from None
