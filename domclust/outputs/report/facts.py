"""What a report is made from. Names and URLs are still raw here."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from domclust.embedding.points import Points


@dataclass(frozen=True)
class News:
    """The recent alerts of one type."""

    type: str
    severity: str
    today: int
    week: int
    newest: list[dict[str, Any]]


@dataclass(frozen=True)
class Facts:
    domains: pl.DataFrame  # as propagated, with last_seen
    points: Points  # in the same order
    pairs: pl.LazyFrame  # domain, client, connections, first_seen and last_seen, each row within one day
    sample: Callable[[list[str]], pl.DataFrame]  # a few connections of each of these domains
    days: list[date]  # of the timelines
    queue: pl.DataFrame
    news: list[News]
    models: list[dict[str, Any]]
