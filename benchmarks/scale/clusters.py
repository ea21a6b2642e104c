"""`cluster` against EVoC and HDBSCAN on the same vectors, and the approximate neighbours against the exact ones."""

import sys
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.generate import Traffic
from benchmarks.scale.bench import Bench, families
from benchmarks.timing import Timing, domclust, header, measure, row
from domclust.embedding.neighbours import exact, nearest
from domclust.steps.space import current_space
from domclust.store.store import Store

# Not every domain of the population gets a request.
PEERS = {"evoc": Traffic(2_000_000, 125_000, churn=0), "hdbscan": Traffic(400_000, 25_000, churn=0)}
NEIGHBOURS, QUERIES = 8, 2_000


def compare(bench: Bench) -> None:
    header("clustering", "domains", "seconds", "CPU seconds", "peak MB", "purity", "clusters a domain")
    recalls = []
    for peer, traffic in PEERS.items():
        traffic, store = bench.sized(traffic), bench.work / peer
        domclust("ingest", bench.logs(traffic), "--store", store)
        domclust("train", "--store", store)
        ours = domclust("cluster", "--json", "--store", store)
        space = current_space(Store(store))
        truth = families(space.table["domain"], traffic)
        _report("`domclust cluster`", ours, space.table["cluster"].fill_null(-1).to_numpy(), truth)

        vectors, labels = bench.work / "vectors.npy", bench.work / "labels.npy"
        command = (sys.executable, Path(__file__).with_name("peer_clusterers.py"), peer, vectors, labels)
        if peer == "evoc":  # its first use compiles it
            np.save(vectors, space.vectors[:2000])
            measure(*command)
        np.save(vectors, space.vectors)
        _report(peer, measure(*command), np.load(labels), truth)
        recalls.append(f"{_recall(space.vectors):.3f} among {len(truth):,} domains")
    print(f"\nRecall of the {NEIGHBOURS} nearest neighbours, against an exact search: {'; '.join(recalls)}.")


def _report(name: str, timing: Timing, labels: np.ndarray, truth: pl.Series) -> None:
    """An outlier counts as a cluster of one, which is pure but costs a review."""
    labels = np.where(labels < 0, -1 - np.arange(len(labels)), labels)
    shared = pl.DataFrame({"cluster": labels, "family": truth}).group_by("cluster", "family").len()
    majorities = shared.group_by("cluster").agg(pl.max("len"))["len"]
    quality = (f"{count / len(labels):.3f}" for count in (majorities.sum(), len(majorities)))
    row(name, f"{len(labels):,}", timing.seconds, timing.cpu, timing.megabytes, *quality)


def _recall(vectors: np.ndarray) -> float:
    """By similarity, so that it does not matter which of several equally near rows is found."""
    rows = np.random.default_rng(0).permutation(len(vectors))[:QUERIES]
    found = nearest(vectors, vectors, NEIGHBOURS + 1)[0][rows, 1:]
    return float((found >= exact(vectors[rows], vectors, NEIGHBOURS + 1)[0][:, -1:] - 1e-5).mean())
