"""The EM report's experiments on a table: a mixture with no labels or a few, and rules under the label model."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from domclust.clustering.gaussians import Floats, Labels
from domclust.clustering.mixture import MixtureOptions, fit_mixture
from domclust.errors import DomclustError
from domclust.evaluation.metrics import Flags, average, scores, stratified_folds
from domclust.verdicts.label_model import fit_label_model
from domclust.verdicts.rules import Votes

KDD_RULES = Path(__file__).with_name("nsl-kdd.toml")
SUBSETS, ATTACKS = 20, 0.01


@dataclass(frozen=True)
class Table:
    vectors: Floats
    labels: Labels
    names: list[str]
    malicious: Flags | None  # of each class, if one is known to be the normal one

    def take(self, rows: Labels | Flags) -> "Table":
        return Table(self.vectors[rows], self.labels[rows], self.names, self.malicious)


def mixture_trial(table: Table, options: MixtureOptions, share: float, test: Table | None = None) -> dict[str, Any]:
    """Label a random `share` of the rows, and score on the others, or on `test`.

    With a share of 0, each component takes the commonest class of its rows in `table`: the accuracy is purity.
    """
    taught = np.random.default_rng(options.seed).permutation(len(table.labels)) < np.ceil(share * len(table.labels))
    if taught.all():
        raise DomclustError("no rows are left to score. Give more rows, or label a smaller share.")
    mixture = fit_mixture(table.vectors, np.where(taught, table.labels, -1), options)
    test = test or table.take(~taught)
    if share:
        guesses = mixture.classify(test.vectors).argmax(1)
    else:
        counts = np.zeros((len(mixture.gaussians.weights), len(table.names)))
        np.add.at(counts, (mixture.assign(table.vectors), table.labels), 1)
        guesses = counts.argmax(1)[mixture.assign(test.vectors)]
    fitted = {"components": len(mixture.gaussians.weights), "iterations": len(mixture.gaussians.trace)}
    return scores(test.labels, guesses, table.names, table.malicious) | fitted


def rare_attack_subsets(table: Table, seed: int) -> list[Table]:
    """The report's protocol: the normal rows in 20 disjoint parts, each with attacks added until they are 1% of it."""
    if table.malicious is None:
        raise DomclustError("the subsets need to know which label is the normal one. Name it with --normal.")
    places, attack = stratified_folds(table.labels, SUBSETS, seed), table.malicious[table.labels]
    if (~attack).sum() < SUBSETS / ATTACKS:
        raise DomclustError(f"the subsets need {SUBSETS / ATTACKS:,.0f} normal rows, and it has {(~attack).sum():,}.")
    random, subsets = np.random.default_rng(seed), []
    for place in range(SUBSETS):
        normal, attacks = (np.flatnonzero((places == place) & kind) for kind in (~attack, attack))
        count = round(len(normal) * ATTACKS / (1 - ATTACKS))
        subsets.append(table.take(np.append(normal, random.permutation(attacks)[:count])))
    return subsets


def summarise(trials: list[dict[str, Any]]) -> dict[str, Any]:
    spread = float(np.std([trial["accuracy"] for trial in trials], ddof=1)) if len(trials) > 1 else None
    return {"trials": len(trials)} | average(trials) | {"accuracy_sd": spread}


def rules_trial(votes: Votes, attack: Flags) -> dict[str, Any]:
    """Normal against attack over all rows. A row on which no rule fires counts as normal."""
    guesses = fit_label_model(votes).malicious > 0.5
    found = scores(attack.astype(int), guesses.astype(int), ["normal", "attack"], np.array([False, True]))
    return found | {"rules": votes.shape[1], "coverage": float(votes.any(1).mean())}
