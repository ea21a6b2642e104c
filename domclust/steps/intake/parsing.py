"""All files through the workers that parse them."""

from collections import deque
from collections.abc import Iterator

from domclust.logs.text import UnreadableError
from domclust.steps.executor import Executor
from domclust.steps.finding import Input
from domclust.steps.intake.accounting import is_mostly_unreadable
from domclust.steps.intake.committing import Change
from domclust.steps.intake.planning import Planner
from domclust.steps.intake.reading import Reading
from domclust.steps.intake.spilling import Job, spill
from domclust.store.parts import generation


def parse_files(
    files: list[Input], planner: Planner, change: Change, executor: Executor, failed: list[str]
) -> list[Reading]:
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
                    log = reading.log
                    for chunk in reading.chunks(advance):
                        owners.append(reading)
                        yield Job(reading.layout, chunk, change.folder, log.id, log.source, added, networks)
                    readings.append(reading)
                    planner.ledger.add(reading.piece)
                else:
                    advance(input.size)
            except (UnreadableError, PermissionError, FileNotFoundError) as error:
                problem = f"cannot be read: {error.strerror}." if isinstance(error, OSError) else error
                failed.append(f"{input.name} {problem}")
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
