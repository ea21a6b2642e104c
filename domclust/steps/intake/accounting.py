"""Telling the user what became of the lines that were read, and what was assumed about them."""

from collections import Counter

from domclust.bags.connections import INBOUND
from domclust.bags.flows import TUNNEL
from domclust.bags.twins import TWIN
from domclust.logs.layout import Layout
from domclust.logs.parse import OTHER_EVENT
from domclust.logs.tally import Tally
from domclust.steps.intake.reading import Reading
from domclust.steps.observer import Observer

EXPECTED = (OTHER_EVENT, INBOUND, TUNNEL, TWIN)
SHOWN = 8
ENOUGH = 20  # lines by which to judge the new end of a log that was good so far


def is_mostly_unreadable(reading: Reading) -> str | None:
    faults = _faults(reading.tally)
    lines = reading.requests + reading.tally.flows + reading.tally.skipped.total()
    if faults.total() * 2 <= lines or (reading.known and lines < ENOUGH):
        return None
    return (
        f"is mostly unreadable as {reading.layout.name}, and nothing of it was added: {_listed(reading.tally)}. "
        "See how it is read with --dry-run, and set --format or --map."
    )


def assumptions(layout: Layout, tally: Tally) -> list[str]:
    found = []
    if tally.zoneless and not layout.options.timezone:
        found.append("its times name no zone, and were taken as UTC (set --timezone)")
    if layout.format.assumes and layout.options.swap_bytes is None:
        found.append(f"{layout.format.assumes} (if not, set --swap-bytes)")
    return found


def report(readings: list[Reading], twins: Counter[tuple[str, str]], failed: list[str], observer: Observer) -> None:
    notes = []
    assumed: dict[str, None] = {}
    for reading in readings:
        name, tally = reading.input.name, reading.tally
        if _faults(tally):
            notes.append(f"{name}: skipped {_listed(tally)}.")
        if tally.bad_values:
            counts = ", ".join(f"{count:,} of {field}" for field, count in tally.bad_values.items())
            notes.append(f"{name}: values that are no valid number were left empty: {counts}.")
        if reading.waiting:
            notes.append(f"{name}: its last line is unfinished, and waits for the next run.")
        assumed |= {f"Source {reading.log.source}: {text}.": None for text in assumptions(reading.layout, tally)}
    if len(notes) > SHOWN:
        notes[SHOWN:] = [
            f"... and {len(notes) - SHOWN:,} more such notes. `domclust imports list` counts them by file."
        ]
    for (source, other), count in twins.items():
        notes.append(f"Sources {other} and {source} saw the same {count:,} requests. They count once, as {other}'s.")
    for note in (*notes, *assumed):
        observer.note(note)
    for message in failed:
        observer.warn(f"error: {message}")


def _faults(tally: Tally) -> Counter[str]:
    return Counter({reason: count for reason, count in tally.skipped.items() if reason not in EXPECTED})


def _listed(tally: Tally) -> str:
    def lines(reason: str, count: int) -> str:
        examples = tally.examples[reason]
        return f"line{'s' * (count > 1)} {', '.join(map(str, examples))}{', ...' * (count > len(examples))}"

    return "; ".join(
        f"{count:,} with {reason} ({lines(reason, count)})" for reason, count in _faults(tally).most_common()
    )
