"""Average linkage in near-linear time and memory.

The mean cosine between two groups of unit vectors is the dot product of their means. So each round joins every group
to the best of a few candidates, if that is above a threshold which falls from round to round.
"""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from domclust.embedding.neighbours import Rows, Vectors, nearest_others

THRESHOLD = 0.48
MERGE = 0.8  # two clusters that were apart yesterday must be much more alike, or they would merge and split by turns
ROUNDS = 18
SEARCH_EVERY = 6  # rounds; in between, a group's candidates are those of its parts
CANDIDATES = 8


def link(vectors: Vectors, groups: Rows | None = None, threshold: float = THRESHOLD) -> Rows:
    """A group number from 0 for each row. `groups`, numbered from 0, are joined already, and settled."""
    labels = np.arange(len(vectors)) if groups is None else groups
    sizes = np.bincount(labels).astype(np.float32)
    means = vectors if groups is None else group_means(vectors, groups)
    settled = sizes > 1
    levels = np.append(1 - np.geomspace(0.03, 1 - threshold, ROUNDS - 3), [threshold] * 3)
    for number, level in enumerate(levels):
        if len(means) < 2:
            break
        if number % SEARCH_EVERY == 0:
            similarity, right = nearest_others(means, CANDIDATES)
            left, right, similarity = np.arange(len(means)).repeat(right.shape[1]), right.ravel(), similarity.ravel()
        free = ~settled[left] | (settled[right] & (similarity >= MERGE))  # the others join a settled group, not it them
        joined = _join(len(means), left, right, np.where(free, similarity, -1), level)
        settled = np.bincount(joined, settled) > 0
        grown = np.bincount(joined) > 1
        labels, means = joined[labels], group_means(means, joined, sizes)
        sizes = np.bincount(joined, sizes).astype(np.float32)
        # A pair far below the threshold will not reach it, as a mean of means is no nearer than the nearest of them.
        alive = (similarity >= threshold) & (joined[left] != joined[right])
        pairs, first = np.unique(joined[left[alive]] * len(means) + joined[right[alive]], return_index=True)
        (left, right), similarity = np.divmod(pairs, len(means)), similarity[alive][first]
        stale = np.flatnonzero(grown[left] | grown[right])
        similarity[stale] = dots(means, left[stale], means, right[stale])
    return labels


def _join(count: int, left: Rows, right: Rows, similarity: Vectors, level: float) -> Rows:
    good = np.flatnonzero(similarity >= level)
    good = good[np.lexsort((-similarity[good], left[good]))]
    best = good[np.unique(left[good], return_index=True)[1]]
    edges = csr_array((np.ones(len(best), bool), (left[best], right[best])), shape=(count, count))
    return np.asarray(connected_components(edges, directed=False)[1], np.int64)


def group_means(vectors: Vectors, groups: Rows, weights: Vectors | None = None) -> Vectors:
    weights = np.ones(len(groups), np.float32) if weights is None else weights
    shares = (weights / np.bincount(groups, weights)[groups]).astype(np.float32)
    return np.asarray(csr_array((shares, (groups, np.arange(len(groups))))) @ vectors)


def dots(first: Vectors, left: Rows, second: Vectors, right: Rows) -> Vectors:
    """first[left] . second[right], pair by pair, in pieces that stay in the cache."""
    found = np.empty(len(left), np.float32)
    for start in range(0, len(left), 512):
        part = slice(start, start + 512)
        found[part] = np.einsum("ij,ij->i", first[left[part]], second[right[part]])
    return found
