"""Guesses for unjudged domains, and the verdicts that result once doubtful guesses are withheld."""

import numpy as np
import polars as pl

from domclust.clustering.mixture import MixtureOptions, class_probabilities
from domclust.embedding.neighbours import Rows
from domclust.embedding.points import Points
from domclust.verdicts.confidence import with_confidence
from domclust.verdicts.panel import NEAR, Panel, Seeds
from domclust.verdicts.signals import signals

GUESSES = pl.Schema(
    {
        "guess": pl.String(),
        "guessed_category": pl.String(),
        "confidence": pl.Float64(),
        "category_confidence": pl.Float64(),
        "doubt": pl.String(),
        "evidence": pl.List(pl.String),
    }
)


def seeds_of(domains: pl.DataFrame) -> tuple[Seeds, pl.DataFrame]:
    """From each domain's `verdict` and `category` on record: the seeds, and those two for each class."""
    judged = domains.select("verdict", "category").with_row_index().drop_nulls("verdict")
    kinds = judged.select("verdict", "category").unique().sort(pl.all()).with_row_index("class")
    judged = judged.join(kinds, on=["verdict", "category"], nulls_equal=True, maintain_order="left")
    rows, classes = (judged[name].to_numpy().astype(np.int64) for name in ("index", "class"))
    masks = (kinds["verdict"] == "malicious").to_numpy(), kinds["category"].is_not_null().to_numpy()
    return Seeds(rows, classes, *masks), kinds


def guess(points: Points, domains: pl.DataFrame, rows: Rows, mixture: MixtureOptions | None = None) -> pl.DataFrame:
    """A row of GUESSES for each of `rows`, and whether its own verdict is `contradicted`.

    The guess comes from the judged neighbours, or from a semi-supervised mixture if its options are given.
    """
    seeds, kinds = seeds_of(domains)
    if not len(seeds.rows):
        nothing = pl.DataFrame(schema=GUESSES).clear(len(rows))
        return nothing.with_columns(doubt=pl.lit("nothing judged is near"), contradicted=False)
    panel = Panel(points, seeds, len(rows))
    found = with_confidence(signals(panel, domains, rows))
    behind = found["behind"].to_numpy()
    if mixture:
        found, behind = _by_mixture(points, seeds, rows, mixture, found)
    doubted = np.zeros(len(points) + 1, bool)  # the last place is for -1, no witness
    doubted[rows] = found["contradicted"].to_numpy()
    if len(unasked := np.setdiff1d(np.unique(behind[:, 0]), np.append(rows, -1), assume_unique=True)):
        doubted[unasked] = signals(panel, domains, unasked)["contradicted"].to_numpy()
    misled = pl.Series(doubted[behind[:, 0]])
    names = domains["domain"].extend_constant(None, 1)
    return found.select(
        guess=pl.when("malicious").then(pl.lit("malicious")).otherwise(pl.lit("legitimate")),
        guessed_category=kinds["category"].gather(found["class"]),
        confidence=pl.when(misled).then(pl.col("confidence").clip(0, 0.5)).otherwise("confidence"),
        category_confidence="category_confidence",
        doubt=pl.when(misled).then(pl.lit("neighbours disagree")).otherwise("doubt"),
        evidence=names.gather(behind.ravel()).reshape(behind.shape).arr.to_list().list.drop_nulls(),
        contradicted="contradicted",
    )


def _by_mixture(
    points: Points, seeds: Seeds, rows: Rows, options: MixtureOptions, found: pl.DataFrame
) -> tuple[pl.DataFrame, Rows]:
    """A broad component can hold domains unlike any that was judged, so a guess still needs a witness that is near."""
    labels = np.full(len(points), -1)
    labels[seeds.rows] = seeds.classes
    chances = class_probabilities(points.vectors[:, : points.learnt], labels, options)[rows]
    malicious = chances @ seeds.malicious > chances @ ~seeds.malicious
    agrees = seeds.malicious == malicious[:, None]
    named = np.where(agrees & seeds.named, chances, -1)
    witnessed = (found["malicious"].to_numpy() == malicious) & (found["verdict_nearest"].to_numpy() >= NEAR)
    behind = np.where(found["malicious"].to_numpy()[:, None] == malicious[:, None], found["behind"].to_numpy(), -1)
    has_category = pl.Series(named.max(1) >= 0)
    return found.with_columns(
        pl.when(has_category).then(pl.Series(named.argmax(1))).alias("class"),
        malicious=malicious,
        confidence=((chances * agrees).sum(1) * np.where(witnessed, 1, 0.5)).round(3),
        category_confidence=pl.when(has_category).then(pl.Series(named.max(1).round(3))),
    ), behind


def decide(domains: pl.DataFrame, guesses: pl.DataFrame, min_confidence: float) -> pl.DataFrame:
    """A verdict on record always wins. A guess stands if it is confident enough; so, separately, its category."""
    judged = pl.col("source").is_not_null()
    stands = ~judged & (pl.col("confidence") >= min_confidence).fill_null(False)
    named = stands & (pl.col("category_confidence") >= min_confidence)
    return domains.hstack(guesses).select(
        "domain",
        verdict=pl.when(stands).then("guess").otherwise("verdict"),
        category=pl.when(named).then("guessed_category").otherwise("category"),
        confidence=pl.when(judged).then(1.0).otherwise("confidence"),
        source=pl.when(stands).then(pl.lit("propagated")).otherwise("source"),
        category_confidence=pl.when(~judged)
        .then("category_confidence")
        .when(pl.col("category").is_not_null())
        .then(1.0),
        reason=pl.when(~judged & ~stands).then("doubt"),
        evidence=pl.when(~judged & (stands | (pl.col("doubt") != "nothing judged is near")))
        .then("evidence")
        .otherwise([]),
        contradicted="contradicted",
        **{name: name for name in ("cluster", "size", "connections", "clients", "first_seen")},
    )
