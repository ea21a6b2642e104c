import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

from domclust.clustering.gaussians import expectation_maximisation, moments_of
from domclust.clustering.mixture import (
    MixtureOptions,
    anomaly_scores,
    class_probabilities,
    fit_mixture,
    mixture_clusters,
)


def blobs(count=4, size=150, width=5, spread=8, seed=0):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(count), size)
    return random.normal(0, spread, (count, width))[groups] + random.normal(size=(len(groups), width)), groups


def test_em_reaches_the_same_mixture_as_scikit_learn():
    points, groups = blobs(spread=2)
    ours = expectation_maximisation(moments_of(points), groups, np.full(len(points), -1), 1, 0, 1e-10, 500)
    peer = GaussianMixture(4, reg_covar=0, tol=1e-10, max_iter=500, means_init=ours.means, random_state=0).fit(points)
    assert ours.trace[-1] == pytest.approx(peer.score(points))
    assert ours.bic(len(points)) == pytest.approx(peer.bic(points))
    np.testing.assert_allclose(ours.covariances, peer.covariances_, atol=1e-3)


def test_the_objective_adds_alpha_times_the_labelled_likelihood():
    points, groups = blobs(2, 20, 2, spread=1)
    labels = np.where(np.arange(40) % 4 == 0, groups, -1)
    model = expectation_maximisation(moments_of(points), np.arange(40) % 3, labels, 7, 0, 0, 3)
    total = 0
    for point, label in zip(points, labels, strict=True):
        terms = [
            weight
            * multivariate_normal(mean, covariance).pdf(point)
            * (votes[label] / votes.sum() if label >= 0 else 1)
            for weight, mean, covariance, votes in zip(
                model.weights, model.means, model.covariances, model.votes, strict=True
            )
        ]
        total += np.log(sum(terms)) * (7 if label >= 0 else 1)
    assert model.trace[-1] == pytest.approx(total / (30 + 7 * 10))


@pytest.mark.parametrize("seed", range(4))
def test_the_objective_never_falls(seed):
    points, groups = blobs(spread=1, seed=seed)
    labels = np.where(np.arange(len(groups)) % 20 < seed, groups, -1)
    trace = fit_mixture(points, labels, MixtureOptions(6, tolerance=-1, iterations=40)).gaussians.trace
    assert len(trace) == 40
    assert np.diff(trace).min() > -1e-9


def test_bic_finds_the_groups_from_a_sample():
    points, groups = blobs()
    assert adjusted_rand_score(groups, mixture_clusters(points, MixtureOptions(sample=400))) == 1


def test_labels_spread_to_their_group_and_not_to_an_untaught_one():
    points, groups = blobs()
    labels = np.where((np.arange(len(groups)) % 30 == 0) & (groups < 3), groups % 2, -1)
    chances = class_probabilities(points, labels)
    assert (chances.argmax(1) == groups % 2)[groups < 3].all()
    assert chances[groups == 3].max() < 0.5 < chances[groups < 3].max(1).min()


def test_an_outlier_off_the_kept_axes_scores_highest():
    points, _ = blobs(20, 30, 40)
    points[7] = points.mean(0) + 25 * np.linalg.svd(points - points.mean(0))[2][-1]
    assert anomaly_scores(points).argmax() == 7


@pytest.mark.parametrize("rows", [0, 1, 3, 40])
def test_few_or_identical_rows(rows):
    points = np.full((rows, 20), 0.1, np.float32)
    assert mixture_clusters(points).tolist() == [0] * rows
    assert anomaly_scores(points).tolist() == [0] * rows
    assert np.isfinite(class_probabilities(points, np.arange(rows) % 2 - 1)).all()
