"""What each part of the embedding adds: score.py's few_shot and purity with one thing changed at a time.

python -m benchmarks.quality.ablation [VARIANT]...
"""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any
from unittest import mock

import numpy as np
import torch

from benchmarks.quality.corpora import Labelled, rows_of, score, single
from benchmarks.quality.trials import truth_of
from benchmarks.timing import header, row
from domclust.clustering.linkage import link
from domclust.clustering.mixture import DEFAULT
from domclust.embedding.families import FAMILIES
from domclust.embedding.network import TraitNetwork
from domclust.steps.space import Space
from domclust.verdicts import panel, propagation

DRAWS = 30


def without(*names: str) -> AbstractContextManager[Any]:
    chosen = {
        name: family
        for name, family in FAMILIES.items()
        if any(part in (name, family.part) or part in name.split() for part in names)
    }
    return mock.patch.dict(FAMILIES, {name: replace(family, weight=0) for name, family in chosen.items()})


def no_hierarchy() -> AbstractContextManager[Any]:
    return mock.patch.object(TraitNetwork, "_deep", lambda self, bags: torch.zeros(len(bags), self.domain_pool.width))


def by_mixture() -> AbstractContextManager[Any]:
    guess = propagation.guess
    return mock.patch.object(
        propagation, "guess", lambda *given: guess(*given, replace(DEFAULT, restarts=1, components=24, iterations=30))
    )


VARIANTS: dict[str, tuple[Callable[[], AbstractContextManager[Any]], dict[str, Any]]] = {
    "default": (nullcontext, {}),
    "before training": (nullcontext, {"steps": 0}),
    "no neighbours as positives": (nullcontext, {"neighbours": 0}),
    "no hierarchical path": (no_hierarchy, {}),
    "no shapes": (lambda: without("shape", "length", "depth", "folders"), {}),
    "no flow traits": (lambda: without("flow"), {}),
    "no clients, servers or prevalence": (lambda: without("client", "clients", "server", "network"), {}),
    "no beacon trait": (lambda: without("beacon"), {}),
    "vote on the learnt vector alone": (lambda: mock.patch.object(panel, "EXACT_SHARE", 0.0), {}),
    "vote on the exact traits alone": (lambda: mock.patch.object(panel, "EXACT_SHARE", 1.0), {}),
    "guess by the mixture": (by_mixture, {}),
}


def few_shot(data: Labelled, space: Space) -> tuple[float, float]:
    """On all the labels, and on those set aside."""
    rng, corpus, truth = np.random.default_rng(2), data.corpus, truth_of(data, space)
    rows, recalls = rows_of(space, corpus.domains), []
    aside = data.set_aside(space)[rows]
    for _ in range(DRAWS):
        seeds, rest = corpus.draw(rng, np.unique(corpus.categories))
        known = truth.clear(len(truth)).select("verdict", "category")
        known = known.with_columns(known[name].scatter(rows[seeds], truth[name][rows[seeds]]) for name in known.columns)
        guesses = propagation.guess(space.points, truth.with_columns(known), np.arange(len(truth)))
        given = guesses["guessed_category"].fill_null("").to_numpy()[rows]
        recalls.append(
            [score()["mean_recall"](corpus.categories[part], given[part]) for part in (rest, rest[aside[rest]])]
        )
    whole, unseen = np.mean(recalls, axis=0)
    return whole, unseen


def main() -> None:
    stores = [single("malware"), single("c2urls"), single("malware", True), single("web")]
    header(
        "variant",
        *(f"{data.name}: few_shot (set aside)" for data in stores),
        *(f"{data.name}: purity at reviews" for data in stores[:2]),
    )
    for name in sys.argv[1:] or VARIANTS:
        change, tuning = VARIANTS[name]
        with change():
            spaces = [data.space(**tuning) for data in stores]
            recalls = ["{:.2f} ({:.2f})".format(*few_shot(*pair)) for pair in zip(stores, spaces, strict=True)]
        # Afresh, since the store's own clusters last from one variant to the next.
        purities = [
            score()["clusters"](data.corpus, space.table.with_columns(cluster=link(space.vectors)).to_dicts())
            for data, space in zip(stores[:2], spaces, strict=False)
        ]
        row(name, *recalls, *("{purity:.2f} at {reviews:.2f}".format(**found) for found in purities))


if __name__ == "__main__":
    main()
