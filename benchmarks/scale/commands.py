"""Each command on one store."""

import math
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from benchmarks.generate import Traffic
from benchmarks.scale.bench import Bench, ask
from benchmarks.timing import domclust, header, row


@dataclass(frozen=True)
class Case:
    traffic: Traffic
    verdicts: int = 500
    files: int = 1


CASES = {
    "100k": Case(Traffic(100_000, 3_000)),
    "2M": Case(Traffic(2_000_000, 30_000)),
    "20M": Case(Traffic(20_000_000, 300_000, clients=20_000)),
    "giant": Case(Traffic(2_000_000, 30_000, shape="giant")),
    "singletons": Case(Traffic(1_000_000, 1_000_000, shape="singletons")),
    "tiny-days": Case(Traffic(146_000, 3_000, days=730), files=730),
    "verdicts": Case(Traffic(2_000_000, 300_000), verdicts=100_000),
}


def compare(bench: Bench, name: str) -> None:
    case, store = CASES[name], bench.work / "store"
    traffic = bench.sized(case.traffic)
    logs = bench.logs(traffic, max(1, case.files // bench.shrink))
    verdicts = bench.verdicts(logs, traffic, case.verdicts // bench.shrink)

    def time(command: str, *arguments: object, store: Path = store) -> None:
        """`command` is shown as it is, with the arguments in place of its capitalised words."""
        if command == "run LOGS --verdicts FILE" or re.search(bench.only, command):
            given = iter(arguments)
            words = [next(given) if word.isupper() else word for word in command.partition(",")[0].split()]
            try:
                timing = domclust(*words, *([] if command == "--help" else ["--store", store]))
                row(f"`{command}`", timing.seconds, timing.cpu, timing.megabytes)
            except RuntimeError as error:  # the other commands are still worth timing
                row(f"`{command}`", "failed", "", "")
                print(error, file=sys.stderr)

    header(f"{name}: {traffic.requests:,} requests", "seconds", "CPU seconds", "peak MB")
    time("run LOGS --verdicts FILE", logs, verdicts)
    (status,) = ask("status", "--store", store)
    for command in _on_a_trained_store(bench, store, logs, verdicts):
        time(*command)
    for command in (("ingest LOGS, stage 1", logs), ("train, stage 2",), ("cluster, stage 3",)):
        time(*command, store=bench.work / "stages")
    time("prune --older-than DAY", f"{traffic.start + timedelta(math.ceil(traffic.days / 2)):%F}")
    print(f"\n{status['domains']:,} domains and {sum(status['verdicts'].values()):,} verdicts.")


def _on_a_trained_store(bench: Bench, store: Path, logs: Path, verdicts: Path) -> Iterator[tuple]:
    domains = sorted(ask("cluster", "--store", store), key=lambda row: row["connections"])
    busiest, usual = domains[-1]["domain"], domains[len(domains) // 2]["domain"]
    cluster = max(domains, key=lambda row: row["size"] or 0)["cluster"]
    client = ask("search", usual, "--store", store)[0]["client"]
    yield "run LOGS, with nothing new", logs
    for command in ("--help", "status", "alerts", "alerts --json", "models list", "cluster", "cluster --json"):
        yield (command,)
    for command in ("propagate", "propagate --json", "propagate --method em", "next", "list", "history"):
        yield (f"label {command}",)
    yield "show DOMAIN", usual
    yield "show DOMAIN, the busiest", busiest
    yield "show --cluster ID", cluster
    yield "show --client CLIENT", client
    yield "similar DOMAIN", usual
    yield "search DOMAIN", usual
    yield "search --client CLIENT", client
    yield ("rules",)
    yield "report -o FILE", bench.work / "report.html"
    for format in ("list", "rpz", "stix", "embeddings"):
        yield f"export {format} -o FILE", bench.work / f"export.{format}"
    yield "label set malicious DOMAIN", usual
    yield "label skip DOMAIN", busiest
    yield "label unset DOMAIN", usual
    yield "label set legitimate --cluster ID", cluster
    yield ("label undo",)
    yield "label import FILE", verdicts
