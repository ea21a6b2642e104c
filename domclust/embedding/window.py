"""The days of traffic that training looks at."""

from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta
from statistics import median

import polars as pl

LEAST_DOMAINS = 10_000


def window_start(traffic: Mapping[date, int], last_seen: pl.Series, days: int) -> date:
    """The first of `days` days up to the newest, or an earlier day if LEAST_DOMAINS or all domains need it.

    `traffic` holds the connections of each day. A day in the future, or with a trickle of them, is not the newest.
    """
    tomorrow = datetime.now(UTC).date() + timedelta(days=1)
    usual = median(traffic.values()) if traffic else 0
    newest = max((day for day, count in traffic.items() if day <= tomorrow and count >= usual / 10), default=tomorrow)
    widened: date = last_seen.dt.date().top_k(LEAST_DOMAINS).sort()[0]
    return min(date.fromordinal(max(1, newest.toordinal() - days + 1)), widened)
