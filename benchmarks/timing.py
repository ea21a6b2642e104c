"""Time a whole process, and print Markdown tables."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu: float
    megabytes: float  # peak resident memory
    output: str


def measure(*command: object, keep_output: bool = False) -> Timing:
    """A child starts with its parent's peak memory as its own, so a small process in between starts the command."""
    arguments = [sys.executable, "-I", "-S", __file__, *map(str, command)]
    stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
    done = subprocess.run(arguments, stdout=stdout, stderr=subprocess.PIPE, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments[4:])[:200]} failed:\n{done.stderr}")
    seconds, cpu, kilobytes = map(float, done.stderr.split()[-3:])
    return Timing(seconds, cpu, kilobytes / 1024, done.stdout or "")


def domclust(*arguments: object, keep_output: bool = False) -> Timing:
    return measure(sys.executable, "-m", "domclust", *arguments, keep_output=keep_output)


def header(*names: str) -> None:
    print()
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    """Printed at once, so that a long benchmark shows its results as they come."""
    texts = (f"{cell:,.{0 if cell >= 100 else 2}f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(texts)} |", flush=True)


def _run_and_report(command: Sequence[str]) -> int:
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    print(f"\n{time.perf_counter() - start} {usage.ru_utime + usage.ru_stime} {usage.ru_maxrss}", file=sys.stderr)
    return os.waitstatus_to_exitcode(status)


if __name__ == "__main__":
    sys.exit(_run_and_report(sys.argv[1:]))
