"""`run` against the usual notebook: zat, pandas, TF-IDF, SVD, MiniBatchKMeans and nearest neighbours."""

import sys
from pathlib import Path

import polars as pl

from benchmarks.scale.bench import Bench, ask, families
from benchmarks.scale.commands import CASES
from benchmarks.timing import domclust, header, measure, row


def compare(bench: Bench) -> None:
    traffic, store = bench.sized(CASES["2M"].traffic), ("--store", bench.work / "store")
    logs, guessed = bench.logs(traffic), bench.work / "guesses.csv"
    verdicts = bench.verdicts(logs, traffic, 500 // bench.shrink)
    ours = domclust("run", logs, "--verdicts", verdicts, *store)
    peer = measure(sys.executable, Path(__file__).with_name("peer_notebook.py"), logs, verdicts, guessed)
    results = {
        "`domclust run`": (ours, pl.DataFrame(ask("label", "propagate", "--min-confidence", 0, *store))),
        "zat, pandas and scikit-learn": (peer, pl.read_csv(guessed)),
    }
    header(f"{traffic.requests:,} requests", "seconds", "CPU seconds", "peak MB", "families guessed right")
    for name, (timing, guesses) in results.items():
        right = guesses["category"].eq_missing("family-" + families(guesses["domain"], traffic).cast(str)).mean()
        row(name, timing.seconds, timing.cpu, timing.megabytes, right)
    print(f"\n{peer.seconds / ours.seconds:.1f} times as fast, in {ours.megabytes / peer.megabytes:.2f} of the memory.")
