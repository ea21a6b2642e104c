"""Nearest unit vectors: exact while that is cheap, and otherwise within the few k-means cells nearest each query."""

import faiss
import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
Rows = NDArray[np.int64]

EXACT_PAIRS = 50_000_000
EXACT_BASE = 1_000
EXACT_QUERIES = 1_000
PROBES = 4
CELL_LIMIT = 3_000  # a larger cell is mostly near-duplicates, and some of them stand for the rest


class Index:
    def __init__(self, base: Vectors, queries: int) -> None:
        """`queries` is about how many there will be, which decides whether cells are worth making."""
        self.base = base
        self.cells: list[Rows] = []
        if len(base) > EXACT_BASE and queries > EXACT_QUERIES and queries * len(base) > EXACT_PAIRS:
            means = faiss.Kmeans(base.shape[1], int(len(base) ** 0.5), niter=4, spherical=True)
            means.cp.min_points_per_centroid, means.cp.max_points_per_centroid = 1, 40
            means.train(base)
            self.centres = np.asarray(means.centroids)
            cells = groups(exact(base, self.centres, 1)[1][:, 0], len(self.centres))
            self.cells = [members[:: len(members) // CELL_LIMIT + 1] for members in cells]

    def search(self, queries: Vectors, count: int) -> tuple[Vectors, Rows]:
        """The similarities and rows of each query's nearest, best first. A place left unfilled holds -2."""
        count = min(count, len(self.base))
        if not self.cells:
            return exact(queries, self.base, count)
        probed = exact(queries, self.centres, PROBES)[1]
        similarities = np.full((probed.size, count), -2, np.float32)
        rows = np.zeros((probed.size, count), np.int64)
        for members, visits in zip(self.cells, groups(probed.ravel(), len(self.cells)), strict=True):
            if len(visits) and (found := min(count, len(members))):
                similarities[visits, :found], places = exact(queries[visits // PROBES], self.base[members], found)
                rows[visits, :found] = members[places]
        similarities, rows = similarities.reshape(-1, PROBES * count), rows.reshape(-1, PROBES * count)
        best = np.argsort(-similarities, axis=1)[:, :count]
        return np.take_along_axis(similarities, best, 1), np.take_along_axis(rows, best, 1)


def nearest(queries: Vectors, base: Vectors, count: int) -> tuple[Vectors, Rows]:
    return Index(base, len(queries)).search(queries, count)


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
