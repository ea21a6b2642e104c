"""The end of a run: cluster, spread the verdicts, raise the alerts and write the report."""

from pathlib import Path

import polars as pl

from domclust.steps import traffic
from domclust.steps.observer import SILENT, Observer
from domclust.steps.propagate import propagate
from domclust.steps.space import Space, current_space
from domclust.steps.watch import watch
from domclust.store.store import Store
from domclust.verdicts.kinds import VERDICTS


def judge(store: Store, after: int | None, report: Path | None, observer: Observer = SILENT) -> dict[str, int]:
    """With `after`, only the domains that have had traffic since that generation are judged anew. Returns counts."""
    space = current_space(store, observer)
    rows = None if after is None else space.rows(traffic.totals(store, after=after)["domain"].to_list())
    verdicts = propagate(store, observer=observer, space=space, rows=rows)
    standing = watch(store, space.table, verdicts, observer)
    if report:
        _write(store, report, space, verdicts)
    return {
        "domains": len(space.table),
        "clusters": space.table["cluster"].drop_nulls().n_unique(),
        **{verdict: int((standing == verdict).sum()) for verdict in VERDICTS},
    }


def _write(store: Store, report: Path, space: Space, verdicts: pl.DataFrame) -> None:
    from domclust.steps.report import write_report

    if report.parent != store.root:
        write_report(store, report, space=space, verdicts=verdicts)
        return
    with store.staging() as staging:  # so that it gets the store's permissions
        write_report(store, staging / report.name, space=space, verdicts=verdicts)
        store.publish(staging / report.name, report.name)
