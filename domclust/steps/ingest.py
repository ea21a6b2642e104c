"""Logs into Parquet bags, exactly once, in one commit."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from domclust.logs.options import ReadOptions
from domclust.steps.executor import open_executor
from domclust.steps.finding import find_inputs
from domclust.steps.intake.accounting import report
from domclust.steps.intake.committing import Change, committing
from domclust.steps.intake.merging import merge
from domclust.steps.intake.parsing import parse_files
from domclust.steps.intake.planning import EMPTY, KNOWN, NO_LOG, Planner
from domclust.steps.intake.reading import Reading
from domclust.steps.observer import SILENT, Observer
from domclust.store import inputs
from domclust.store.store import Store


@dataclass(frozen=True)
class IngestOptions(ReadOptions):
    """A named `source` remembers the options it was given. `replace` reads known content anew, in place of the old."""

    source: str | None = None
    replace: bool = False
    scheduler: str | None = None

    def for_reading(self, store: Store | None) -> ReadOptions:
        given = ReadOptions(self.format, self.mapping, self.timezone, self.swap_bytes).given()
        return ReadOptions(**((inputs.source_options(store, self.source) if store else {}) | given))


@dataclass
class IngestResult:
    """Each line read is a connection, a flow row or skipped. `failed` has a message for each file that was refused."""

    connections: int = 0
    skipped: dict[str, int] = field(default_factory=dict)
    flow_rows: int = 0
    joined: float | None = None  # of the connections that could have a flow row, the share that got one
    files: int = 0
    passed_over: dict[str, int] = field(default_factory=dict)
    failed: list[str] = field(default_factory=list)
    imports: list[int] = field(default_factory=list)


def ingest(
    store: Store, paths: Sequence[Path | str], options: IngestOptions | None = None, observer: Observer = SILENT
) -> IngestResult:
    """Add what is new in these files, folders and "-". A file that is refused does not keep the others out."""
    options, result = options or IngestOptions(), IngestResult()
    with store.writing(), store.staging() as folder, open_executor(options.scheduler) as executor:
        planner = Planner(store, options.for_reading(store), options.source, options.replace, observer)
        change = Change(folder.absolute())
        readings = parse_files(find_inputs(paths, folder), planner, change, executor, result.failed)
        if planner.strangers and not (readings or result.failed or planner.passed[KNOWN]):
            result.failed += planner.strangers[:3]
        change.undone = sorted({planner.replaced[r.log.id] for r in readings if r.log.id in planner.replaced})
        change.amended = [(r.log.id, r.known.lines) for r in readings if r.known and r.amended and r.piece != r.known]
        if readings:
            merge(store, change, executor, observer)
        with committing(store, change):
            inputs.forget_imports(store, change.undone)
            _record(store, readings, change, planner, result)
            if options.source and not result.failed:
                inputs.save_source_options(store, options.source, planner.options.given())
    if result.flow_rows and not (change.spills or change.replaced):
        observer.note(
            "These logs hold flow rows and no web requests. The rows wait for the requests that they belong to."
        )
    report(readings, change.twins, result.failed, observer)
    return result


def _record(store: Store, readings: list[Reading], change: Change, planner: Planner, result: IngestResult) -> None:
    dropped = sum((outcome.dropped for outcome in change.outcomes), Counter[tuple[int, str]]())
    skipped: Counter[str] = Counter()
    for reading in readings:
        log, tally = reading.log, reading.tally
        if not (reading.known or reading.requests or tally.flows or tally.skipped):
            planner.passed[EMPTY] += 1
            continue
        tally.skipped += Counter({key[1]: dropped.pop(key) for key in list(dropped) if key[0] == log.id})
        skipped += tally.skipped
        log.skipped += tally.skipped
        log.flows += tally.flows
        if reading.piece != reading.known:
            inputs.save_import(store, log, [astuple(reading.piece)])
            result.files += 1
            result.flow_rows += tally.flows
            result.imports.append(log.id)
        planner.known[reading.input] = log.id
    for input, id in planner.known.items():
        if not input.piped and (inputs.get_import(store, id) or (id == NO_LOG and not result.failed)):
            inputs.save_file(store, input.path, input.stamp, id)
    result.connections = sum(part.connections for o in change.outcomes if not o.replaced for part in o.written)
    result.skipped, result.passed_over = dict(skipped.most_common()), dict(+planner.passed)
    if joinable := sum(outcome.joinable for outcome in change.outcomes):
        result.joined = sum(outcome.joined for outcome in change.outcomes) / joinable
