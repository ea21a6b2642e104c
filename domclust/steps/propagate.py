"""Spread the verdicts on record. The result is never stored, so it is never stale and never becomes a seed."""

from pathlib import Path

import numpy as np
import polars as pl

from domclust.clustering.mixture import DEFAULT, MixtureOptions
from domclust.embedding.neighbours import Rows
from domclust.errors import require_known
from domclust.steps.observer import SILENT, Observer
from domclust.steps.seeds import seeds
from domclust.steps.space import Space, current_space
from domclust.store.store import Store
from domclust.verdicts.propagation import GUESSES, decide, guess

METHODS = ("neighbours", "em", "rules")


def propagate(
    store: Store,
    method: str = "neighbours",
    min_confidence: float | None = None,
    observer: Observer = SILENT,
    *,
    mixture: MixtureOptions = DEFAULT,
    rules: Path | None = None,
    space: Space | None = None,
    rows: Rows | None = None,
) -> pl.DataFrame:
    """A row for each domain of the space, in its order, or for each of `rows`, which must be sorted.

    Beside the verdict, category, confidence and source: `category_confidence`, the `reason` for an abstention, the
    judged domains (or rules) that are its `evidence`, and whether neighbours have `contradicted` a verdict on record.
    """
    require_known("method", method, METHODS)
    space = space or current_space(store, observer)
    rows = np.arange(len(space.table)) if rows is None else rows
    judged = seeds(store, space.table["domain"]).drop("time")
    domains = space.domains.join(judged, on="domain", how="left", maintain_order="left")
    if method == "rules":
        guesses = _by_rules(store, domains[rows], rules)
    else:
        guesses = guess(space.points, domains, rows, mixture if method == "em" else None)
    return decide(domains[rows], guesses, store.settings.min_confidence if min_confidence is None else min_confidence)


def _by_rules(store: Store, domains: pl.DataFrame, path: Path | None) -> pl.DataFrame:
    from domclust.steps.rules import rule_verdicts

    chance = pl.col("malicious")
    found = domains.select("domain").join(rule_verdicts(store, path), on="domain", how="left", maintain_order="left")
    return found.select(
        guess=pl.when(chance > 0.5).then(pl.lit("malicious")).when(chance <= 0.5).then(pl.lit("legitimate")),
        guessed_category=None,
        confidence=pl.max_horizontal(chance, 1 - chance).round(3),
        category_confidence=None,
        doubt=pl.when(chance.is_null()).then(pl.lit("no rule fires")).otherwise(pl.lit("too little evidence")),
        evidence="rules",
        contradicted=False,
    ).cast(GUESSES)
