"""Nearest unit vectors: exact while that is cheap, and otherwise within the few k-means cells nearest each query."""

import faiss
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]

EXACT_PAIRS = 50_000_000
EXACT_BASE = 1_000
PROBES = 4
CELL_LIMIT = 3_000  # a larger cell is mostly near-duplicates, and some of them stand for the rest


def nearest(queries: Vectors, base: Vectors, count: int) -> tuple[Vectors, Rows]:
    """The similarities and rows of each query's nearest in `base`, best first. A place left unfilled holds -2."""
    count = min(count, len(base))
    if len(base) <= EXACT_BASE or len(queries) * len(base) <= EXACT_PAIRS:
        return exact(queries, base, count)
    cells = faiss.Kmeans(base.shape[1], int(len(base) ** 0.5), niter=4, spherical=True)
    cells.cp.min_points_per_centroid, cells.cp.max_points_per_centroid = 1, 40
    cells.train(base)
    centres = np.asarray(cells.centroids)
    probed = exact(queries, centres, PROBES)[1]
    homes = probed[:, 0] if queries is base else exact(base, centres, 1)[1][:, 0]
    similarities = np.full((probed.size, count), -2, np.float32)
    rows = np.zeros((probed.size, count), np.int64)
    for members, visits in zip(groups(homes, cells.k), groups(probed.ravel(), cells.k), strict=True):
        members = members[:: len(members) // CELL_LIMIT + 1]
        if found := min(count, len(members)):
            similarities[visits, :found], places = exact(queries[visits // PROBES], base[members], found)
            rows[visits, :found] = members[places]
    similarities, rows = similarities.reshape(len(queries), -1), rows.reshape(len(queries), -1)
    best = np.argsort(-similarities, axis=1)[:, :count]
    return np.take_along_axis(similarities, best, 1), np.take_along_axis(rows, best, 1)


def nearest_others(vectors: Vectors, count: int) -> tuple[Vectors, Rows]:
    """As `nearest`, among the vectors themselves, and without each one's own row."""
    similarities, rows = nearest(vectors, vectors, count + 1)
    others = np.argsort(rows == np.arange(len(rows))[:, None], axis=1, kind="stable")[:, :-1]
    return np.take_along_axis(similarities, others, 1), np.take_along_axis(rows, others, 1)


def exact(queries: Vectors, base: Vectors, count: int) -> tuple[Vectors, Rows]:
    similarities, rows = faiss.knn(queries, base, count, faiss.METRIC_INNER_PRODUCT)
    return similarities, rows


def groups(labels: Rows, count: int) -> list[Rows]:
    """The rows of each label from 0 to `count`."""
    return np.split(np.argsort(labels, kind="stable"), np.bincount(labels, minlength=count).cumsum()[:-1])


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return scaled
