"""From signals to the chance that a guess is right, by small logistic models. benchmarks/calibrate.py fits them.

A malicious verdict can be earned in two ways: by being very like one judged domain, or fairly like several. The second
reaches further, and one mistaken verdict cannot use it. Every chance is multiplied by the share of the
nearest judged domains that agree.
"""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import polars as pl

from domclust.verdicts.panel import NEAR

Models = Mapping[str, Mapping[str, float]]

CALIBRATION = Path(__file__).with_name("calibration.toml")
USUAL_OUTBREAK = 0.15  # the malicious models are fitted on stores with no more than this near a malicious verdict


@cache
def calibration() -> Models:
    return tomllib.loads(CALIBRATION.read_text())


def log_odds(weights: Mapping[str, float]) -> pl.Expr:
    terms = (pl.col(name) * weight for name, weight in weights.items() if name != "constant")
    return sum(terms, pl.lit(weights["constant"]))


def with_confidence(signals: pl.DataFrame, models: Models | None = None) -> pl.DataFrame:
    """Add `confidence` in the verdict, `category_confidence`, and the `doubt` to give if the verdict is withheld."""
    models = models or calibration()
    base_rate = 1.5 * (_logit(pl.col("outbreak").clip(USUAL_OUTBREAK, 0.95)) - _logit(pl.lit(USUAL_OUTBREAK)))
    malicious = pl.max_horizontal(log_odds(models["lookalike"]), log_odds(models["consensus"])) + base_rate
    odds = pl.when("malicious").then(malicious).otherwise(log_odds(models["legitimate"]))
    doubt = (
        pl.when(pl.max_horizontal("verdict_nearest", "verdict_rival") < NEAR)
        .then(pl.lit("nothing judged is near"))
        .when(pl.col("verdict_agreement") < 0.9)
        .then(pl.lit("neighbours disagree"))
        .otherwise(pl.lit("too little evidence"))
    )
    return signals.with_columns(
        confidence=_chance(odds, pl.col("verdict_agreement")),
        category_confidence=pl.when(pl.col("class").is_not_null()).then(
            _chance(log_odds(models["category"]), pl.col("category_agreement"))
        ),
        doubt=doubt,
    )


def _logit(chance: pl.Expr) -> pl.Expr:
    return (chance / (1 - chance)).log()


def _chance(odds: pl.Expr, share: pl.Expr) -> pl.Expr:
    return (share / (1 + (-odds).exp())).cast(pl.Float64).clip(0, 0.999).round(3)
