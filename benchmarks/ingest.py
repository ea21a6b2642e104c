"""`domclust ingest` as a whole process: against its peers, by format, and its peak memory in one file or many.

Example: python -m benchmarks.ingest peers formats memory --requests 2000000
"""

import argparse
import shutil
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.dialects import REQUESTS, write_dialect
from benchmarks.generate import Traffic, write_zeek
from benchmarks.timing import Timing, domclust, header, measure, row


def peers(folder: Path, traffic: Traffic) -> None:
    write_zeek(logs := folder / "logs", traffic)
    header(
        f"{traffic.requests:,} Zeek requests, {_megabytes(logs):,.0f} MB", "s", "CPU s", "peak MB", "times domclust's"
    )
    ours = _ingest(logs, keep=True)
    timings = {"domclust ingest": ours, "the same folder again": _ingest(logs)}
    for name, title in (("duckdb", "DuckDB"), ("zat", "zat and pandas")):
        timings[title] = measure(sys.executable, "-m", "benchmarks.ingest_peers", name, logs, folder / name)
    for title, timing in timings.items():
        row(title, timing.seconds, timing.cpu, timing.megabytes, timing.seconds / ours.seconds)


def formats(folder: Path, traffic: Traffic) -> None:
    header(f"{traffic.requests:,} requests as", "MB", "s", "CPU s", "peak MB", "time a byte, times Zeek's")
    zeek = None
    for name in ("zeek", *REQUESTS):
        (logs := folder / "logs").mkdir()
        if name == "zeek":
            write_zeek(logs, traffic)
        else:
            write_dialect(logs / "log", name, traffic)
        size, timing = _megabytes(logs), _ingest(logs)
        zeek = zeek or timing.seconds / size
        row(name, size, timing.seconds, timing.cpu, timing.megabytes, timing.seconds / size / zeek)
        shutil.rmtree(logs)


def memory(folder: Path, traffic: Traffic) -> None:
    header(f"{traffic.requests:,} Zeek requests in", "s", "CPU s", "peak MB")
    for files, shape in ((1, "typical"), (500, "typical"), (1, "giant")):
        write_zeek(logs := folder / "logs", replace(traffic, shape=shape), files)
        timing = _ingest(logs)
        row(f"{2 * files:,} files, {shape} domains", timing.seconds, timing.cpu, timing.megabytes)
        shutil.rmtree(logs)


def _ingest(logs: Path, keep: bool = False) -> Timing:
    timing = domclust("ingest", logs, "--store", store := logs.with_name("store"))
    if not keep:
        shutil.rmtree(store)
    return timing


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.iterdir()) / 1e6


def main() -> None:
    tables = {table.__name__: table for table in (peers, formats, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", choices=tables)
    parser.add_argument("--requests", type=int, default=2_000_000)
    options = parser.parse_args()
    for name in options.tables:
        with tempfile.TemporaryDirectory() as folder:
            tables[name](Path(folder), Traffic(options.requests, domains=max(100, options.requests * 3 // 200)))


if __name__ == "__main__":
    main()
