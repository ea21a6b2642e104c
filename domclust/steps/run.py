"""The daily job. Each stage commits by itself, and a run that finds work left by a crash finishes it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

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

        last = store.get("last_run", {"grounds": None, "generation": 0, "alert": 0})
        # The date is there because verdicts expire.
        grounds = _digest(_besides_traffic(store), current_model(store), datetime.now(UTC).date())
        now = {"grounds": grounds, "generation": generation(store)}
        changed = not now.items() <= last.items()
        report = options.report or (store.root / REPORT if options.train else None)
        found = last.get("found")
        if changed or (report and not (report.exists() and store.get("reported") == [now, str(report)])):
            from domclust.steps.judge import judge

            only_traffic = grounds == last["grounds"] and not report
            found = judge(store, last["generation"] if only_traffic else None, report, observer)
        tidy(store)
        alerts = count_alerts(store, last["alert"])
        with transaction(store.catalog):
            time = datetime.now(UTC).isoformat(timespec="seconds")
            store.put("last_run", now | {"time": time, "alert": last_alert(store), "found": found})
            if report:
                store.put("reported", [now, str(report)])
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
            report=str(report) if report else None,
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
    inputs = _digest(generation(store), _besides_traffic(store), options)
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


def _besides_traffic(store: Store) -> tuple[object, ...]:
    return len(VerdictLog(store).batches()), replace(store.settings, wait=0, stale_hours=0)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]
