"""The verdict commands as whole processes, with 100,000 verdicts and a ranking of a million domains.

Example: python -m benchmarks.verdicts
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.timing import domclust, header, measure, row

VERDICTS, RANKED = 100_000, 1_000_000
SUFFIXES = ("example",) * 6 + ("test",) * 3 + ("co.uk",)
SEEDS = """
import sys, time
from domclust.steps.seeds import seeds
from domclust.store.store import Store
store, start = Store(sys.argv[1]), time.perf_counter()
seeds(store)
print(time.perf_counter() - start)
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table, ranking, store = (Path(folder, name) for name in ("verdicts.csv", "ranking.csv", "store"))
        verdicts = (f"d{n}.example,{'malicious' if n % 2 else 'legitimate'},kind{n % 20}\n" for n in range(VERDICTS))
        table.write_text("".join(verdicts))
        ranking.write_text("".join(f"{n},site{n * 7919 % RANKED}.{SUFFIXES[n % 10]}\n" for n in range(1, RANKED + 1)))
        commands = {
            "`label import`, 100,000 verdicts": ("label", "import", table),
            "`label import --feed`, a million lines": ("label", "import", ranking, "--feed", "ranking"),
            "`label set`": ("label", "set", "malicious", "one.example"),
            "`label list`": ("label", "list"),
            "`export rpz`, 50,000 names": ("export", "rpz", "-o", Path(folder, "zone")),
        }
        header("command", "seconds", "CPU seconds", "MB")
        for name, arguments in commands.items():
            timing = domclust(*arguments, "--store", store)
            row(name, timing.seconds, timing.cpu, timing.megabytes)
        seconds = float(measure(sys.executable, "-c", SEEDS, store, keep_output=True).output)
        row("reading all of them for propagation, without start-up", seconds, "", "")


if __name__ == "__main__":
    main()
