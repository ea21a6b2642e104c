import numpy as np
import pytest

from domclust.embedding.neighbours import unit
from domclust.outputs.report.islands import arrange, spiral, typicality


def families(count):
    rng = np.random.default_rng(count)
    family = rng.integers(0, 6, count)
    means = unit((rng.normal(size=(6, 32))[family] + 0.5 * rng.normal(size=(count, 32))).astype(np.float32))
    return family, means, rng.zipf(1.7, count).clip(1, 5_000)


@pytest.mark.parametrize("count", [1, 2, 3, 40, 250, 1_500])
def test_islands_hold_their_domains_and_never_overlap(count):
    _, means, sizes = families(count)
    centres, radii = arrange(means, sizes)
    gaps = abs(centres[:, None] - centres) - radii[:, None] - radii
    assert (gaps[~np.eye(count, dtype=bool)] > -1e-3).all()
    assert (abs(spiral(sizes - 1)) + 0.7 < radii).all()


def test_identical_islands_do_not_overlap_either():
    centres, radii = arrange(unit(np.ones((400, 8), np.float32)), np.ones(400, np.int64))
    assert (abs(centres[:, None] - centres) + 99 * np.eye(400)).min() > 2 * radii[0] - 1e-3


@pytest.mark.parametrize("count", [100, 1_500])
def test_an_islands_neighbour_is_mostly_of_its_family(count):
    family, means, sizes = families(count)
    centres, _ = arrange(means, sizes)
    neighbours = (abs(centres[:, None] - centres) + 1e9 * np.eye(count)).argmin(1)
    assert (family[neighbours] == family).mean() > 0.8  # a sixth by chance


def test_the_most_typical_member_is_in_the_middle():
    vectors = unit(np.array([[1, 0.9], [0, 1], [1, 0], [1, 0.2]], np.float32))
    assert typicality(vectors, np.array([0, 1, 0, 0]))[1].tolist() == [2, 0, 1, 0]
    assert spiral(np.array([0])) == 0
