"""The daily job. Each stage commits by itself, and a run that finds work left by a crash finishes it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from domclust.steps.ingest import IngestOptions, ingest
from domclust.steps.observer import SILENT, Observer
from domclust.steps.tidy import tidy
from domclust.steps.train_options import TrainOptions
from domclust.store.alerts import add_alerts, count_alerts, last_alert
from domclust.store.models import current_model
from domclust.store.parts import counts, generation
from domclust.store.store import Store, transaction
from domclust.store.verdicts import VerdictLog

REPORT = "report.html"


@dataclass(frozen=True)
class RunOptions:
    ingest: IngestOptions = field(default_factory=IngestOptions)
    train: TrainOptions | None = field(default_factory=TrainOptions)  # None keeps the model, if there is one
    verdicts: Path | None = None
    report: Path | None = None  # by default, a run that may train writes one in the store


@dataclass(frozen=True)
class RunResult:
    connections: int  # added
    skipped: dict[str, int]
    failed: list[str]  # a message for each file that was refused
    changed: bool
    model: str | None
    trained: bool
    domains: int
    clusters: int
    malicious: int
    legitimate: int
    new_domains: int
    alerts: dict[str, int]
    alerts_after: int  # the id before this run's first alert
    report: str | None


def run(
    store: Store, paths: Sequence[Path], options: RunOptions | None = None, observer: Observer = SILENT
) -> RunResult:
    options = options or RunOptions()
    with store.writing():
        added = ingest(store, paths, options.ingest, observer)
        if options.verdicts:
            _import_once(store, options.verdicts, observer)
        wanted = options.train or (None if current_model(store) else TrainOptions())
        trained = wanted is not None and _train(store, wanted, observer)

        last = store.get("last_run", {"inputs": None, "alert": 0})
        # The date is there because verdicts expire.
        inputs = _digest(_inputs(store), current_model(store), datetime.now(UTC).date())
        report = options.report or (store.root / REPORT if options.train else None)
        changed = inputs != last["inputs"]
        stale = report and not (report.exists() and store.get("reported") == [inputs, str(report)])
        found = _judge(store, report, observer) if changed or stale else last["found"]
        tidy(store)
        alerts = count_alerts(store, last["alert"])
        with transaction(store.catalog):
            now = datetime.now(UTC).isoformat(timespec="seconds")
            store.put("last_run", {"time": now, "inputs": inputs, "alert": last_alert(store), "found": found})
            if report:
                store.put("reported", [inputs, str(report)])
        return RunResult(
            connections=added.connections,
            skipped=added.skipped,
            failed=added.failed,
            changed=changed or bool(alerts),
            model=current_model(store),
            trained=trained,
            new_domains=alerts.get("new_domain", 0),
            alerts=alerts,
            alerts_after=last["alert"],
            report=report and str(report),
            **found,
        )


def _import_once(store: Store, path: Path, observer: Observer) -> None:
    """A file named in a crontab must not overrule the analysts again each night."""
    digest, imported = _digest(path.read_bytes()), store.get("starting_verdicts", [])
    if digest not in imported:
        from domclust.steps.imports import import_table

        import_table(store, path, observer=observer)
        store.put("starting_verdicts", [*imported, digest])


def _train(store: Store, options: TrainOptions, observer: Observer) -> bool:
    """Once for the same inputs, so that a rejected model or a rollback stands until there is something new."""
    inputs = _digest(_inputs(store), options)
    if inputs == store.get("trained") or not counts(store)["domains"]:
        return False
    from domclust.steps.train import train

    result = train(store, options, observer)
    with transaction(store.catalog):
        store.put("trained", inputs)
        if result.problem:
            message = f"The new model was not put in use: {result.problem}"
            add_alerts(store, [("model_rejected", message, json.dumps({"model": result.model}))])
    return result.promoted


def _judge(store: Store, report: Path | None, observer: Observer) -> dict[str, Any]:
    """Cluster, spread the verdicts, raise the alerts and write the report. Returns the counts."""
    from domclust.steps.propagate import propagate
    from domclust.steps.space import current_space
    from domclust.steps.watch import watch

    space = current_space(store, observer)
    verdicts = propagate(store, observer=observer, space=space)
    watch(store, verdicts.with_columns(space.table["last_seen"]), observer)
    if report:
        from domclust.steps.report import write_report

        if report == store.root / REPORT:
            with store.staging() as staging:
                write_report(store, staging / REPORT, space=space, verdicts=verdicts)
                store.publish(staging / REPORT, REPORT)
        else:
            write_report(store, report, space=space, verdicts=verdicts)
    return {
        "domains": len(verdicts),
        "clusters": verdicts["cluster"].drop_nulls().n_unique(),
        **{verdict: len(verdicts.filter(verdict=verdict)) for verdict in ("malicious", "legitimate")},
    }


def _inputs(store: Store) -> tuple[object, ...]:
    batches = VerdictLog(store).batches()
    return generation(store), len(batches), replace(store.settings, wait=0, stale_hours=0)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
