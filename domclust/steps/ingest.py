"""Logs into Parquet bags, exactly once, in one commit."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from dataclasses import astuple, dataclass, field
from pathlib import Path

from domclust.logs.options import ReadOptions
from domclust.logs.text import UnreadableError
from domclust.steps.accounting import is_mostly_unreadable, report
from domclust.steps.executor import Executor, open_executor
from domclust.steps.finding import Input, find_inputs
from domclust.steps.merging import Change, committing, merge
from domclust.steps.observer import SILENT, Observer
from domclust.steps.planning import EMPTY, KNOWN, NO_LOG, Planner
from domclust.steps.reading import Reading
from domclust.steps.spilling import Job, spill
from domclust.store import inputs
from domclust.store.parts import generation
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
        readings = _read(find_inputs(paths, folder), planner, change, executor, result.failed)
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


def _read(files: list[Input], planner: Planner, change: Change, executor: Executor, failed: list[str]) -> list[Reading]:
    """Parse what is new into `change`, which keeps nothing of a file that fails."""
    readings: list[Reading] = []
    owners: deque[Reading] = deque()
    refused: set[int | None] = set()
    added, networks = generation(planner.store) + 1, planner.store.settings.local_networks

    def jobs() -> Iterator[Job]:
        for input in files:
            reading = None
            try:
                if reading := planner.plan(input):
                    for chunk in reading.chunks(advance):
                        owners.append(reading)
                        yield Job(
                            reading.layout, chunk, change.folder, reading.log.id, reading.log.source, added, networks
                        )
                    readings.append(reading)
                    planner.ledger.add(reading.piece)
                else:
                    advance(input.size)
            except (UnreadableError, PermissionError, FileNotFoundError) as error:
                failed.append(
                    f"{input.name} "
                    + (f"cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error))
                )
                refused.add(reading.log.id if reading else None)

    with planner.observer.progress("Reading logs", sum(input.size for input in files)) as advance:
        for spilt, flows, tally in executor.map(spill, jobs()):
            reading = owners.popleft()
            reading.count(spilt, flows, tally)
            change.spills += filter(None, [spilt])
            change.flows += filter(None, [flows])
    for reading in readings:
        if problem := is_mostly_unreadable(reading):
            refused.add(reading.log.id)
            failed.append(f"{reading.input.name} {problem}")
    change.spills = [spill for spill in change.spills if spill.log not in refused]
    change.flows = [file for file in change.flows if file.log not in refused]
    return [reading for reading in readings if reading.log.id not in refused]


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
