"""Fit the confidence models, and check them on the labels that were set aside.

python -m benchmarks.quality.calibrate [--write]
"""

import sys

import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks.quality.corpora import mixed, mixed_urls, single
from benchmarks.quality.trials import trials
from benchmarks.timing import header, row
from domclust.store.settings import Settings
from domclust.verdicts.confidence import CALIBRATION, calibration, with_confidence

SURE = Settings().min_confidence
c = pl.col
IN_MIX, RIGHT = c("store").str.starts_with("mixed"), c("malicious") == c("bad")
TAUGHT_MANY = c("task") != "one verdict"
GIVEN = c("confidence") >= SURE
NAMED = GIVEN & (c("category_confidence") >= SURE).fill_null(False)

# Each model: the trials that it is fitted on, what it predicts, and its signals, each held to a sign or left free.
MODELS = {
    "lookalike": (IN_MIX & c("malicious"), RIGHT, "+verdict_nearest +evidence variety -clients -blind"),
    "consensus": (
        IN_MIX & c("malicious") & TAUGHT_MANY,
        RIGHT,
        "+verdict_vote +verdict_support +evidence variety -clients -blind",
    ),
    "legitimate": (IN_MIX & ~c("malicious"), RIGHT, "+verdict_vote +verdict_nearest +evidence +clients -blind"),
    "category": (
        ~IN_MIX,
        c("named_right"),
        "+category_vote +category_nearest +category_support -category_rival +category_cluster +evidence -thin",
    ),
}
# After fitting, a verdict's model is lowered until its wrong answers stay under these rates in every store
# with URLs (by its constant), and in the store without (by the weight of `blind`).
LIMITS = {
    "lookalike": {"constant": 0.0003, "blind": 0.0006},
    "consensus": {"constant": 0.0009, "blind": 0.0015},
    "legitimate": {"constant": 0.006, "blind": 0.003},
}
PRECISION = 0.96  # likewise, of the categories that are given after the queue has been answered


def fit(rows: pl.DataFrame, target: pl.Expr, terms: str) -> dict[str, float]:
    """A logistic regression in which each store and task weighs the same."""
    names = [term.lstrip("+-") for term in terms.split()]
    inputs = np.c_[rows.select(names).to_numpy().astype(float), np.ones(len(rows))]
    signs, weights = (
        rows.select(target).to_series().to_numpy() * 2.0 - 1,
        (rows["weight"] / rows["weight"].sum()).to_numpy(),
    )

    def loss(beta: np.ndarray) -> tuple[float, np.ndarray]:
        margins, shrunk = -signs * (inputs @ beta), np.append(beta[:-1], 0) * 2e-3
        slope = inputs.T @ (-signs * weights * expit(margins))
        return 100 * weights @ np.logaddexp(0, margins) + beta @ shrunk, 100 * slope + 2 * shrunk

    bounds = [{"+": (0, None), "-": (None, 0)}.get(term[0], (None, None)) for term in [*terms.split(), "constant"]]
    beta = minimize(loss, np.zeros(inputs.shape[1]), jac=True, bounds=bounds).x
    return dict(zip([*names, "constant"], beta.round(1).tolist(), strict=True))


def tighten(rows: pl.DataFrame, models: dict[str, dict[str, float]], name: str) -> None:
    """Lower the constant for stores with URLs, then the weight of `blind` for the store without."""
    accusing = name != "legitimate"
    alone = {other: weights if other == name else {"constant": -50.0} for other, weights in models.items()}
    rows = rows.filter(IN_MIX, c("bad") != accusing, c("task") == ("malicious only" if accusing else "legitimate only"))
    for knob, stores in (("constant", ~c("store").str.contains("hosts")), ("blind", c("store").str.contains("hosts"))):
        chosen = rows.filter(stores)
        while (
            with_confidence(chosen, alone).group_by("store").agg(wrong=GIVEN.mean())["wrong"].max() > LIMITS[name][knob]
        ):
            models[name][knob] = round(models[name][knob] - 0.1, 1)


def tighten_category(rows: pl.DataFrame, models: dict[str, dict[str, float]]) -> None:
    precision = c("named_right").filter(NAMED).mean()
    while with_confidence(rows, models).group_by("store").agg(precision)["named_right"].mean() < PRECISION:
        models["category"]["constant"] = round(models["category"]["constant"] - 0.1, 1)


def report(rows: pl.DataFrame) -> None:
    header("store", "taught", "malicious caught", "legitimate blocked", "legitimate cleared", "malicious cleared")
    said = [
        (GIVEN & (c("malicious") == says)).filter(c("bad") == bad).mean().alias(f"{says} {bad}")
        for says, bad in ((1, 1), (1, 0), (0, 0), (0, 1))
    ]
    for store, task, *rates in rows.filter(IN_MIX).group_by("store", "task", maintain_order=True).agg(said).iter_rows():
        row(store, task, *(f"{rate:.4f}" if rate < 0.1 else rate for rate in rates))
    header("store", "taught", "given the right category", "precision", "untaught categories claimed")
    named = {
        "right": (NAMED & c("named_right")).filter("familiar").mean(),
        "precision": c("named_right").filter(NAMED).mean(),
        "claimed": NAMED.filter(~c("familiar"), c("task") != "the queue").mean(),
    }
    for store, task, *rates in (
        rows.filter(~IN_MIX).group_by("store", "task", maintain_order=True).agg(**named).iter_rows()
    ):
        row(store, task, *("" if rate is None else f"{rate:.3f}" for rate in rates))
    header("confidence", "malicious: right", "legitimate: right", "category: right")
    kinds = (
        (IN_MIX & c("malicious"), "confidence", RIGHT),
        (IN_MIX & ~c("malicious"), "confidence", RIGHT),
        (~IN_MIX, "category_confidence", c("named_right")),
    )
    for low, high in ((0, 0.2), (0.2, 0.5), (0.5, 0.8), (0.8, 0.9), (0.9, 0.97), (0.97, 1)):
        bins = [
            (rows.filter(kind, c(column).is_between(low, high, closed="left")), right) for kind, column, right in kinds
        ]
        row(
            f"{low} to {high}",
            *(f"{found.select((right * c('weight')).sum() / c('weight').sum()).item():.3f}" for found, right in bins),
        )


def main() -> None:
    stores = [single("malware"), single("malware", True), single("c2urls"), mixed(), mixed(True), mixed_urls()]
    rows = pl.concat(map(trials, stores)).with_columns(weight=1 / pl.len().over("store", "task"))
    models = calibration()
    if "--write" in sys.argv:
        tuning = rows.filter(~c("aside"))
        models = {name: fit(tuning.filter(chosen), target, terms) for name, (chosen, target, terms) in MODELS.items()}
        for name in LIMITS:
            tighten(tuning, models, name)
        tighten_category(tuning.filter(task="the queue"), models)
        tables = (
            "\n".join([f"[{name}]", *(f"{key} = {value}" for key, value in weights.items())])
            for name, weights in models.items()
        )
        CALIBRATION.write_text(
            "# Written by: python -m benchmarks.quality.calibrate --write\n\n" + "\n\n".join(tables) + "\n"
        )
    report(with_confidence(rows.filter("aside"), models))


if __name__ == "__main__":
    main()
