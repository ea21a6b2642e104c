"""Our label model beside majority vote and Snorkel's, and our EM beside scikit-learn's."""

import logging
import time
import warnings

import numpy as np
import polars as pl
from sklearn.mixture import GaussianMixture

from benchmarks.papers import row
from benchmarks.papers.report import BASE, SIX_RULES, TEST, TRAIN
from benchmarks.timing import header
from domclust.clustering.gaussians import expectation_maximisation, moments_of
from domclust.clustering.mixture import MixtureOptions, Projection
from domclust.evaluation.datasets import numbers_of
from domclust.evaluation.table import KDD_RULES
from domclust.verdicts.label_model import fit_label_model
from domclust.verdicts.rules import Votes, cast_votes, parse_rules

ITERATIONS = 20


def label_model() -> None:
    """Under every method, a row on which no rule fires counts as normal."""
    header("file", "rules", "ours", "Snorkel", "majority, ties by coin", "majority, ties to normal")
    for path in (TRAIN, TEST):
        frame = pl.read_csv(path)
        attack = (frame["category"] != "normal").to_numpy()
        for name, rules in (("report", SIX_RULES), ("ours", KDD_RULES)):
            votes = cast_votes(parse_rules(rules.read_text(), frame.schema), frame)
            covered, margin = votes.any(1), votes.sum(1)
            right = [
                (fit_label_model(votes).malicious > 0.5) == attack,
                (_snorkel(votes) & covered) == attack,
                np.where(covered & (margin == 0), 0.5, (margin > 0) == attack),
                (margin > 0) == attack,
            ]
            row(path.name, name, *(float(rows.mean()) for rows in right))


def em_speed() -> None:
    """The same points, full covariances, a random start and the same number of iterations; the best of three runs."""
    vectors = numbers_of(pl.read_csv(TRAIN).drop(BASE.label_column, *BASE.ignore), logarithm=True).astype(float)
    header("dimensions", "K", "ours, ms an iteration", "scikit-learn, ms", "times as fast")
    for dimensions, count in ((6, 8), (12, 32), (32, 8)):
        points = Projection.fit(vectors, MixtureOptions(dimensions=dimensions))(vectors)
        start, unlabelled = np.random.default_rng(0).integers(count, size=len(points)), np.full(len(points), -1)
        peer = GaussianMixture(count, tol=0, reg_covar=0.05, max_iter=ITERATIONS, init_params="random", random_state=0)
        ours, theirs = [], []
        for _ in range(3):
            began = time.perf_counter()
            expectation_maximisation(moments_of(points), start, unlabelled, 1, 0.05, -np.inf, ITERATIONS)
            ours.append(time.perf_counter() - began)
            with warnings.catch_warnings(action="ignore"):  # that it has not converged
                peer.fit(points)
            theirs.append(time.perf_counter() - began - ours[-1])
        times = (f"{1000 * min(seconds) / ITERATIONS:.1f}" for seconds in (ours, theirs))
        row(dimensions, count, *times, f"{min(theirs) / min(ours):.1f}")


def _snorkel(votes: Votes) -> np.ndarray:
    from snorkel.labeling.model import LabelModel

    logging.disable(logging.INFO)
    matrix = np.where(votes == 0, -1, votes > 0)
    model = LabelModel(verbose=False)
    model.fit(matrix, n_epochs=500, seed=0, progress_bar=False)
    return model.predict_proba(matrix)[:, 1] > 0.5
