"""Quick partitions of a few vectors, for the magnet loss's index and the mixture's starting point."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.vq import kmeans2
from scipy.linalg import polar, qr
from scipy.spatial.distance import cdist

NEIGHBOUR = 7  # whose distance is a point's local scale
MOST_CLUSTERS = 8


def kmeans(points: NDArray[Any], count: int, seed: int) -> NDArray[np.int64]:
    """Clusters numbered from 0, by k-means++. There are fewer than `count` unless each can have two distinct points."""
    count = min(count, len(np.unique(points.round(5), axis=0)) // 2)
    if count < 2:
        return np.zeros(len(points), np.int64)
    with warnings.catch_warnings(action="ignore"):  # an emptied cluster is simply left out
        _, clusters = kmeans2(points.astype(float), count, minit="++", seed=seed)
    return np.unique(clusters, return_inverse=True)[1].astype(np.int64)


def self_tuning_spectral(points: NDArray[Any]) -> NDArray[np.int64]:
    """Zelnik-Manor and Perona's method: locally scaled affinities, and no number of clusters to choose.

    The number is the largest whose leading eigenvectors rotate as well as any onto the axes, by their cost
    mean_i sum_j Z_ij^2 / max_j Z_ij^2. The rotation comes from a pivoted QR rather than from gradient descent.
    """
    distances = cdist(points, points)
    scale = np.sort(distances)[:, min(NEIGHBOUR, len(points) - 1)] + 1e-9
    affinity = np.exp(-(distances**2) / np.outer(scale, scale))
    np.fill_diagonal(affinity, 0)
    degree = np.sqrt(affinity.sum(1)) + 1e-9
    eigenvectors = np.linalg.eigh(affinity / np.outer(degree, degree))[1][:, ::-1]
    best, clusters = np.inf, np.zeros(len(points), np.int64)
    for count in range(2, min(MOST_CLUSTERS, len(points) // 2) + 1):
        leading = eigenvectors[:, :count]
        pivots = qr(leading.T, mode="r", pivoting=True)[1][:count]
        aligned = (leading @ polar(leading[pivots].T)[0]) ** 2 + 1e-30
        cost = (aligned.sum(1) / aligned.max(1)).mean()
        if cost <= best * 1.001:
            best, clusters = min(best, cost), aligned.argmax(1)
    return np.unique(clusters, return_inverse=True)[1].astype(np.int64)
