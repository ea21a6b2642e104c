"""Write the report."""

from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import polars as pl

from domclust.changes.kinds import TYPES
from domclust.outputs.files import replacing
from domclust.outputs.report.facts import Facts, News
from domclust.outputs.report.page import render
from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.queue import next_domains
from domclust.steps.space import Space, current_space
from domclust.store.alerts import count_alerts, last_alert, newest_alerts
from domclust.store.models import list_models
from domclust.store.store import Store

DAYS = 30
QUEUE, NAMED, CONNECTIONS = 6, 3, 3


def write_report(
    store: Store,
    path: Path,
    reveal: bool = False,
    observer: Observer = SILENT,
    space: Space | None = None,
    verdicts: pl.DataFrame | None = None,
) -> int:
    """Returns the size in bytes. Pass the space and its propagated `verdicts` if they are at hand."""
    space = space or current_space(store, observer)
    page = render(_facts(store, space, verdicts) if len(space.table) else None, reveal)
    with replacing(path) as file:
        return file.write(page.encode())


def _facts(store: Store, space: Space, verdicts: pl.DataFrame | None) -> Facts:
    verdicts = propagate(store, space=space) if verdicts is None else verdicts
    return Facts(
        verdicts.with_columns(space.table["last_seen"]),
        space.points,
        traffic.pairs(store),
        lambda domains: traffic.sample(store, domains=domains, size=CONNECTIONS),
        _days(space.table),
        next_domains(store, QUEUE, space=space, verdicts=verdicts),
        _news(store),
        list_models(store),
    )


def _days(domains: pl.DataFrame) -> list[date]:
    """The newest days, with any that had no traffic between them. A stray date far ahead of the rest is not one."""
    seen = pl.col("last_seen")
    newest = seen.filter(seen <= seen.quantile(0.99, "lower") + timedelta(7)).max()
    first, last = domains.select(pl.min("first_seen").dt.date(), newest.dt.date()).row(0)
    return [day for back in range(DAYS - 1, -1, -1) if (day := last - timedelta(back)) >= first]


def _news(store: Store) -> list[News]:
    day, week = (last_alert(store, datetime.now(UTC) - timedelta(days)) for days in (1, 7))
    today = count_alerts(store, day)
    return [
        News(name, TYPES[name].value, today.get(name, 0), count, newest_alerts(store, week, [name], NAMED))
        for name, count in count_alerts(store, week).items()
    ]
