"""The thesis's table 4.1, its sweeps on Musk2, and the class balance of its chapter 5."""

import tempfile
from pathlib import Path
from statistics import mean

import polars as pl

from benchmarks.papers import SHARED, row
from benchmarks.timing import header
from domclust.steps.evaluate import EvaluateOptions, evaluate
from domclust.steps.experiment import experiment_bags
from domclust.steps.imports import import_table
from domclust.steps.ingest import ingest
from domclust.store.store import Store

MIL = SHARED / "tables" / "mil"
MODELS = [
    ("mean", "contrastive"),
    *(("thesis", loss) for loss in ("cpc", "cpc-random", "triplet", "magnet", "classification")),
    *(("default", loss) for loss in ("contrastive", "triplet", "magnet")),
]
SWEEPS = {
    ("triplet", "push"): (0.01, 0.1, 1, 10, 100),
    ("magnet", "centres"): (2, 3, 5, 8, 16),
    ("magnet", "gap"): (0, 0.1, 0.5, 1, 10),
    ("magnet", "refresh"): (5, 10, 25, 70, 1000),
    ("magnet", "index"): ("kmeans", "spectral"),
}


def bags() -> None:
    header("set", "majority", *(name if name == "mean" else f"{name} {loss}" for name, loss in MODELS))
    table = []
    for path in sorted(MIL.glob("*.parquet")):
        results = [experiment_bags(path, name, {"loss": loss}) for name, loss in MODELS]
        table.append([results[0]["majority"], *(result["accuracy"] for result in results)])
        row(path.stem, *table[-1])
    row("mean", *map(mean, zip(*table, strict=True)))


def sweeps() -> None:
    """One option at a time, with the others as the thesis chose them."""
    header("loss", "option", "value", "accuracy", "ratio")
    for (loss, option), values in SWEEPS.items():
        for value in values:
            result = experiment_bags(MIL / "Musk2.parquet", "thesis", {"loss": loss, option: value})
            row(loss, option, str(value), result["accuracy"], result["ratio"])


def balance() -> None:
    """Nine legitimate verdicts to each malicious one, on two corpora of traffic in one store."""
    corpora = [SHARED / "traffic" / name for name in ("web", "malware")]
    web, malware = (pl.read_csv(corpus / "truth.csv").select("domain", "verdict") for corpus in corpora)
    legitimate = web.filter(verdict="legitimate")
    malicious = malware.filter(verdict="malicious").sample(len(legitimate) // 9, seed=0)
    with tempfile.TemporaryDirectory() as folder:
        store, verdicts = Store(Path(folder) / "store", create=True), Path(folder) / "verdicts.csv"
        ingest(store, [corpus / "requests.csv.gz" for corpus in corpora])
        pl.concat([legitimate, malicious]).write_csv(verdicts)
        import_table(store, verdicts)
        results = evaluate(store, EvaluateOptions(architectures=("default", "thesis")))
    keys = ("architecture", "loss", "accuracy", "majority", "detection_rate", "false_positive_rate", "ratio")
    header(*keys)
    for result in results:
        row(*(result[key] for key in keys))
