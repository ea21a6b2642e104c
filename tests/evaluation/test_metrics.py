import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from domclust.evaluation.metrics import geometry, knn, scores, stratified_folds


def test_geometry_of_three_small_classes():
    vectors = np.array([[-1, 0], [1, 0], [3, -2], [3, 2], [0, 4]])
    assert geometry(vectors, np.array([0, 0, 1, 1, 2])) == {"homogeneity": 1, "separation": 4, "ratio": 4}


def test_knn_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    seeds, vectors = random.normal(size=(2, 80, 4)).astype(np.float32)
    labels = random.integers(2, size=80)
    assert (knn(seeds, labels, vectors) == KNeighborsClassifier(3).fit(seeds, labels).predict(vectors)).all()


def test_scores_show_what_imbalance_hides():
    truth, guesses = np.array([0] * 8 + [1, 2]), np.array([0] * 7 + [1, 0, 1])
    found = scores(truth, guesses, ["web", "bot", "spam"], np.array([False, True, True]))
    assert found.pop("recall") == {"web": 7 / 8, "bot": 0, "spam": 0}
    assert found == pytest.approx(
        {"accuracy": 0.7, "majority": 0.8, "mean_recall": 7 / 24, "detection_rate": 0.5, "false_positive_rate": 1 / 8}
    )


def test_folds_share_out_each_class():
    labels = np.array([0] * 23 + [1] * 7 + [2])
    folds = stratified_folds(labels, 5, 0)
    assert all(np.ptp(np.bincount(folds[labels == label], minlength=5)) <= 1 for label in range(3))
