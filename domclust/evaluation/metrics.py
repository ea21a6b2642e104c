"""The papers' measures of an embedding and of a classifier, and those that an imbalance of classes calls for."""

from collections.abc import Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from domclust.clustering.gaussians import Floats, Labels

Flags = NDArray[np.bool_]


def geometry(vectors: Floats, labels: Labels) -> dict[str, float | None]:
    """Homogeneity: the mean distance to the class's centre, averaged over classes. Separation: the mean distance
    between centres. Their ratio is the thesis's "silhouette", and higher is better."""
    classes = [vectors[labels == label].astype(float) for label in np.unique(labels)]
    homogeneity = float(np.mean([np.linalg.norm(rows - rows.mean(0), axis=1).mean() for rows in classes]))
    separation = float(pdist([rows.mean(0) for rows in classes]).mean()) if len(classes) > 1 else None
    ratio = separation / homogeneity if separation is not None and homogeneity else None
    return {"homogeneity": homogeneity, "separation": separation, "ratio": ratio}


def knn(seeds: Floats, labels: Labels, vectors: Floats) -> Labels:
    """The commonest label among the three nearest seeds, or the nearest one's if all differ."""
    order = np.random.default_rng(0).permutation(len(seeds))  # or ties would go to whichever class is listed first
    near = labels[order][faiss.knn(vectors, seeds[order], min(3, len(seeds)))[1]]
    return np.where(near[:, 1] == near[:, 2], near[:, 1], near[:, 0]) if len(seeds) >= 3 else near[:, 0]


def seed_curve(seeds: Floats, labels: Labels, vectors: Floats, truth: Labels, seed: int) -> list[dict[str, float]]:
    """The accuracy of `knn` against the number of seeds, each the mean of three draws as in the thesis."""
    random = np.random.default_rng(seed)
    draws = [random.permutation(len(seeds)) for _ in range(3)]
    curve = []
    for count in np.unique(np.geomspace(1, len(seeds), 10).round().astype(int)).tolist():
        right = [knn(seeds[rows[:count]], labels[rows[:count]], vectors) == truth for rows in draws]
        curve.append({"seeds": count, "accuracy": float(np.mean(right))})
    return curve


def scores(truth: Labels, guesses: Labels, names: Sequence[str], malicious: Flags | None = None) -> dict[str, Any]:
    """`malicious` marks the classes that are; with it come the detection and false-positive rates."""
    right = truth == guesses
    recall = {names[label]: float(right[truth == label].mean()) for label in np.unique(truth)}
    found: dict[str, Any] = {
        "accuracy": float(right.mean()),
        "majority": float(np.bincount(truth).max() / len(truth)),
        "mean_recall": float(np.mean(list(recall.values()))),
    }
    if malicious is not None:
        for name, rows in (("detection_rate", malicious[truth]), ("false_positive_rate", ~malicious[truth])):
            found[name] = float(malicious[guesses[rows]].mean()) if rows.any() else None
    return found | {"recall": recall}


def average(results: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The mean of each number, also in nested tables, over the results that have it."""
    means: dict[str, Any] = {}
    for key in dict.fromkeys(key for result in results for key in result):
        values = [result[key] for result in results if result.get(key) is not None]
        means[key] = None if not values else average(values) if isinstance(values[0], dict) else float(np.mean(values))
    return means


def stratified_folds(labels: Labels, count: int, seed: int) -> Labels:
    """A fold for each row. Each class is dealt round the folds like cards, so even a class of one is accepted."""
    order = np.lexsort((np.random.default_rng(seed).random(len(labels)), labels))
    return order.argsort() % count
