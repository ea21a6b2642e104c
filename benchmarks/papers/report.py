"""The EM report's experiments on NSL-KDD, with its settings and with ours."""

from dataclasses import replace
from pathlib import Path

from benchmarks.papers import SHARED, row
from benchmarks.timing import header
from domclust.evaluation.options import TableExperiment, TableMethod
from domclust.steps.experiment import experiment_table

TRAIN, TEST = (SHARED / "tables" / "nsl-kdd" / f"{name}.csv.gz" for name in ("train20", "test"))
SIX_RULES = Path(__file__).with_name("report-rules.toml")
BASE = TableExperiment(ignore=("attack", "difficulty"))
MIXTURES = (TableMethod.em, TableMethod.semi_em)
ATTACKS = ("dos", "probe", "r2l", "u2r")


def table() -> None:
    keys = ("accuracy", "accuracy_sd", "majority", "detection_rate", "false_positive_rate", "anomaly_auc")
    header("scored on", "method", "settings", *keys)
    for name, protocol in (("train20", {}), ("1% attacks", {"subsets": True}), ("test", {"test": TEST})):
        for method in MIXTURES:
            for published in (True, False):
                result = experiment_table(TRAIN, replace(BASE, method=method, as_published=published, **protocol))
                row(name, method, "report" if published else "ours", *map(result.get, keys))
    for name, path in (("train20", TRAIN), ("test", TEST)):
        for rules in (SIX_RULES, None):
            result = experiment_table(path, replace(BASE, method=TableMethod.rules, rules=rules))
            row(name, "rules", "report" if rules else "ours", *map(result.get, keys))


def sweeps() -> None:
    """Around the report's settings."""
    header("method", "K", "alpha", "accuracy", "sd", "iterations", *ATTACKS)
    cases = [(method, count, 30) for method in MIXTURES for count in (6, 8, 10, 12, 32)]
    for method, count, alpha in cases + [(TableMethod.semi_em, 8, alpha) for alpha in (1, 10, 100, 1000)]:
        result = experiment_table(TRAIN, replace(BASE, method=method, components=count, alpha=alpha, as_published=True))
        figures = (result["accuracy"], result["accuracy_sd"], round(result["iterations"]))
        row(method, count, None if method == TableMethod.em else alpha, *figures, *map(result["recall"].get, ATTACKS))
