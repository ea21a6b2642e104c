"""A map on which each group of domains is a round island, and alike islands are neighbours.

Islands are laid down one at a time, each on free ground beside its likes, so that none overlap. Many islands are first
sorted into regions, which are then laid down in the same way. Places on the plane are complex numbers.
"""

import faiss
import numpy as np
from numpy.typing import NDArray

from domclust.clustering.linkage import dots, group_means
from domclust.embedding.neighbours import Rows, Vectors, exact, groups, unit

Places = NDArray[np.complex64]

GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
ONE_REGION = 250  # islands
SITES_EACH = 20  # places to choose from, for each island
SHORE = 1.0  # round an island's domains, each of which has an area of pi
WIDE = 1.35  # a screen is wider than it is high


def typicality(vectors: Vectors, labels: Rows) -> tuple[Vectors, Rows]:
    """The direction of each group, and each row's rank in its group, from 0 for the most typical."""
    means = unit(group_means(vectors, labels))
    order = np.lexsort((-dots(vectors, np.arange(len(labels)), means, labels), labels))
    ranks = np.empty_like(order)
    ranks[order] = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return means, ranks


def spiral(ranks: Rows) -> Places:
    """As the seeds of a sunflower: the first n fill a disc of radius sqrt(n) evenly."""
    return np.asarray(np.sqrt(ranks + 0.5 * (ranks > 0)) * np.exp(1j * GOLDEN_ANGLE * ranks), np.complex64)


def arrange(means: Vectors, sizes: Rows) -> tuple[Places, Vectors]:
    """The centre and radius of each group's island."""
    radii = (np.sqrt(sizes - 0.75) + SHORE).astype(np.float32)
    if len(means) <= ONE_REGION:
        return _widen(_settle(means, radii, WIDE), radii), radii
    cells = faiss.Kmeans(means.shape[1], int(len(means) ** 0.5), niter=5, spherical=True)
    cells.cp.min_points_per_centroid, cells.cp.max_points_per_centroid = 1, 30
    cells.train(means)
    likest: Rows = exact(means, np.asarray(cells.centroids), 1)[1].ravel()
    used, regions = np.unique(likest, return_inverse=True)
    centres, extents = np.zeros(len(means), np.complex64), np.zeros(len(used), np.float32)
    for region, rows in enumerate(groups(regions, len(used))):
        centres[rows] = _settle(means[rows], radii[rows], 1)
        extents[region] = (abs(centres[rows]) + radii[rows]).max()
    return centres + _widen(_settle(unit(group_means(means, regions)), extents, WIDE), extents)[regions], radii


def _widen(centres: Places, radii: Vectors) -> Places:
    """Move the discs apart sideways, to fill the page's map."""
    width, height = (np.ptp(axis) + radii.mean() for axis in (centres.real, centres.imag))
    return np.asarray(centres.real * np.clip(1.75 * height / width, 1, 2) + 1j * centres.imag, np.complex64)


def _settle(means: Vectors, radii: Vectors, wide: float) -> Places:
    """Next comes the disc most like one that is placed, so that a family is finished before another hems it in."""
    count, strait = len(radii), 2.6 * float(np.median(radii)) ** 0.5
    reach = 2 * np.linalg.norm(radii + strait / 2) + radii.max()
    sites = spiral(np.arange(total := SITES_EACH * count + 2000)) * np.float32(reach / total**0.5)
    outwards = np.hypot(sites.real / wide, sites.imag * wide) * 1.2
    shore, room = np.full((2, total), np.inf, np.float32)  # from each site to the nearest island, and to its waters
    similarity = means @ means.T
    likeness, likest = np.full(count, -2, np.float32), np.zeros(count, np.int64)
    centres, disc = np.zeros(count, np.complex64), int(radii.argmax())
    for _ in range(count - 1):
        np.minimum(shore, abs(sites - centres[disc]) - radii[disc], out=shore)
        similarity[:, disc] = likeness[disc] = -np.inf
        likest[similarity[disc] > likeness] = disc
        disc = int(np.maximum(likeness, similarity[disc], out=likeness).argmax())
        # No disc that is still to come is more like those placed than this one is, so its strait holds for all.
        np.minimum(room, shore - strait * (1 - max(likeness[disc], 0)) ** 2, out=room)
        cost = np.where(room >= radii[disc], abs(sites - centres[likest[disc]]) + outwards, 1e6 - room)
        centres[disc] = sites[cost.argmin()]
    return centres
