"""The EM report's experiments on a table: a mixture with no labels or a few, and rules under the label model."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from domclust.clustering.gaussians import Floats, Labels
from domclust.clustering.mixture import MixtureOptions, anomaly_scores, fit_mixture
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


def labelled_at_random(table: Table, share: float, seed: int) -> tuple[Table, Flags]:
    """The table, and which rows show their label."""
    taught = np.random.default_rng(seed).permutation(len(table.labels)) < np.ceil(share * len(table.labels))
    if taught.all():
        raise DomclustError("no rows are left to score. Give more rows, or label a smaller share.")
    return table, taught


def rare_attack_subsets(table: Table, share: float, seed: int) -> Iterator[tuple[Table, Flags]]:
    """The report's protocol: the normal rows in 20 disjoint parts, each with attacks added until they are 1% of it.
    Then a `share` of labelled rows is added to each, drawn from all the rows outside it."""
    if table.malicious is None:
        raise DomclustError("the subsets need to know which label is the normal one. Name it with --normal.")
    places, attack = stratified_folds(table.labels, SUBSETS, seed), table.malicious[table.labels]
    if (~attack).sum() < SUBSETS / ATTACKS:
        raise DomclustError(f"the subsets need {SUBSETS / ATTACKS:,.0f} normal rows, and it has {(~attack).sum():,}.")
    random = np.random.default_rng(seed)
    for place in range(SUBSETS):
        normal, attacks = (np.flatnonzero((places == place) & kind) for kind in (~attack, attack))
        rows = np.append(normal, random.permutation(attacks)[: round(len(normal) * ATTACKS / (1 - ATTACKS))])
        added = random.permutation(np.flatnonzero(places != place))[: math.ceil(share * len(rows))]
        yield table.take(np.append(rows, added)), np.arange(len(rows) + len(added)) >= len(rows)


def mixture_trial(table: Table, taught: Flags, options: MixtureOptions, test: Table | None = None) -> dict[str, Any]:
    """Scored on the rows whose label was not taught, or on `test`.

    With none taught, each component takes the commonest class of its rows in `table`: the accuracy is purity.
    """
    mixture = fit_mixture(table.vectors, np.where(taught, table.labels, -1), options)
    test = test or table.take(~taught)
    if taught.any():
        guesses = mixture.classify(test.vectors).argmax(1)
    else:
        counts = np.zeros((len(mixture.gaussians.weights), len(table.names)))
        np.add.at(counts, (mixture.assign(table.vectors), table.labels), 1)
        guesses = counts.argmax(1)[mixture.assign(test.vectors)]
    fitted = {"components": len(mixture.gaussians.weights), "iterations": len(mixture.gaussians.trace)}
    return scores(test.labels, guesses, table.names, table.malicious) | fitted


def anomaly_auc(table: Table) -> float | None:
    """The chance that an attack gets a higher anomaly score than a normal row."""
    if table.malicious is None or not (attack := table.malicious[table.labels]).any():
        return None
    odd = anomaly_scores(table.vectors)
    return float(np.sign(odd[attack, None] - odd[~attack]).mean() + 1) / 2


def summarise(trials: list[dict[str, Any]]) -> dict[str, Any]:
    spread = float(np.std([trial["accuracy"] for trial in trials], ddof=1)) if len(trials) > 1 else None
    return {"trials": len(trials)} | average(trials) | {"accuracy_sd": spread}


def rules_trial(votes: Votes, attack: Flags) -> dict[str, Any]:
    """Normal against attack over all rows. A row on which no rule fires counts as normal."""
    guesses = fit_label_model(votes).malicious > 0.5
    found = scores(attack.astype(int), guesses.astype(int), ["normal", "attack"], np.array([False, True]))
    return found | {"rules": votes.shape[1], "coverage": float(votes.any(1).mean())}
