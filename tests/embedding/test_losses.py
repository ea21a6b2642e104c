"""Each loss against its formula in plain loops, and the loop that minimises them."""

import math

import numpy as np
import pytest
import torch

from domclust.embedding.losses import LOSSES
from domclust.embedding.losses.base import Task, loss_class
from domclust.embedding.losses.magnet import magnet
from domclust.embedding.options import Training
from domclust.embedding.partition import kmeans, self_tuning_spectral
from domclust.embedding.ragged import embed, offsets_of, reduce
from domclust.embedding.tables import TableBags
from domclust.embedding.training import fit
from domclust.errors import DomclustError

N = 12
EVERY = range(N)


class Linear(torch.nn.Module):
    def __init__(self):
        super().__init__()
        torch.manual_seed(0)
        self.layer = torch.nn.Linear(4, 3)

    def forward(self, bags):
        return reduce(self.layer(bags.instances), bags.offsets, "mean")


def task(classes=3, sizes=(2, 5, 3), **options):
    sizes = torch.tensor(sizes * (N // len(sizes)))
    instances = torch.randn(int(sizes.sum()), 4, generator=torch.Generator().manual_seed(1))
    bags = TableBags(offsets_of(sizes), instances)
    return Task(Linear(), bags, torch.arange(N) % classes, Training(**options), torch.Generator().manual_seed(2))


def value(task):
    return loss_class(task.options.loss)(task)(torch.arange(N)).item()


def halves(task):
    return [embed(task.network, half).tolist() for half in task.bags.halves(task.generator)]


def squared(a, b):
    return math.dist(a, b) ** 2


def test_cpc_matrix():
    a, b = halves(task())
    terms = [math.log(squared(a[i], b[i]) / sum(squared(a[i], b[j]) for j in EVERY if j != i)) for i in EVERY]
    assert value(task(loss="cpc")) == pytest.approx(sum(terms) / N, rel=1e-3)


def test_cpc_with_random_bags():
    twin = task()
    a, b = halves(twin)
    noise = embed(twin.network, twin.bags.random(5, twin.generator)).tolist()
    terms = [math.log(squared(a[i], b[i]) / sum(squared(a[i], other) for other in noise)) for i in EVERY]
    assert len(noise) == 5
    assert value(task(loss="cpc-random", random_bags=5)) == pytest.approx(sum(terms) / N, rel=1e-3)


@pytest.mark.parametrize(("classes", "c"), [(2, 1.0), (4, 0.1)])
def test_triplet(classes, c):
    given = task(classes, loss="triplet", push=c)
    given.network.layer.weight.data *= 3  # so that some impostors are outside the margin
    r, y = embed(given.network, given.bags).tolist(), given.labels.tolist()
    pairs = [(i, j) for i in EVERY for j in EVERY if i != j and y[i] == y[j]]
    hinges = [max(0, 1 + squared(r[i], r[j]) - squared(r[i], r[k])) for i, j in pairs for k in EVERY if y[k] != y[i]]
    assert 0 < hinges.count(0) < len(hinges)
    expected = sum(squared(r[i], r[j]) for i, j in pairs) + c * sum(hinges)
    assert value(given) == pytest.approx(expected / len(pairs), rel=1e-4)


def magnet_in_loops(r, y, centres, classes, alpha):
    known = list(zip(centres, classes, strict=True))
    near = [min(squared(r[i], centre) for centre, c in known if c == y[i]) for i in EVERY]
    variance = sum(near) / (N - 1)
    far = [sum(math.exp(-squared(r[i], m) / (2 * variance)) for m, c in known if c != y[i]) for i in EVERY]
    return sum(max(0, near[i] / (2 * variance) + alpha + math.log(far[i])) for i in EVERY) / N


@pytest.mark.parametrize(("classes", "alpha"), [(2, 0.0), (3, 0.7)])
def test_magnet_with_two_centres_a_class(classes, alpha):
    torch.manual_seed(0)
    given = (torch.randn(N, 3), torch.arange(N) % classes, torch.randn(2 * classes, 3), torch.arange(2 * classes) // 2)
    expected = magnet_in_loops(*(part.tolist() for part in given), alpha)
    assert magnet(*given, alpha).item() == pytest.approx(expected, rel=1e-4)


def test_magnet_with_one_centre_uses_the_class_means():
    given = task(loss="magnet", centres=1, gap=0.5)
    r = embed(given.network, given.bags)
    means = [r[given.labels == c].mean(0).tolist() for c in range(3)]
    assert value(given) == pytest.approx(magnet_in_loops(r.tolist(), given.labels, means, range(3), 0.5), rel=1e-4)


def test_classification():
    given = task(loss="classification")
    loss = loss_class("classification")(given)
    scores = loss.head(embed(given.network, given.bags)).tolist()
    terms = [math.log(sum(map(math.exp, scores[i]))) - scores[i][given.labels[i]] for i in EVERY]
    assert loss(torch.arange(N)).item() == pytest.approx(sum(terms) / N, rel=1e-4)


def test_spectral_clustering_finds_the_number_of_groups_at_any_density():
    random = np.random.default_rng(0)
    points = np.concatenate([random.normal(at, spread, (30, 2)) for at, spread in ((0, 0.02), (1, 0.02), (20, 2))])
    groups = self_tuning_spectral(points).reshape(3, 30)
    assert (groups == groups[:, :1]).all()
    assert set(groups[:, 0]) == {0, 1, 2}


@pytest.mark.parametrize("size", [1, 2, 20])
def test_partitions_take_identical_points(size):
    assert not kmeans(np.ones((size, 3)), 2, 0).any()
    assert len(self_tuning_spectral(np.ones((size, 3)))) == size


@pytest.mark.parametrize("options", [*({"loss": name} for name in LOSSES), {"loss": "magnet", "index": "spectral"}])
def test_training_lowers_each_loss_the_same_way_for_a_seed(options):
    def run():
        given = task(sizes=(1, 4, 3), steps=60, rate=0.02, gap=5, **options)
        given.labels[:2] = -1
        return fit(given.network, given.bags, given.options, given.labels)

    history = run()
    assert np.mean(history[-15:]) < np.mean(history[:15])
    assert run() == history


@pytest.mark.parametrize("labels", [[-1] * N, [0] * N, [0, 1] + [-1] * (N - 2)])
def test_a_supervised_loss_says_which_labels_it_needs(labels):
    given = task(loss="triplet")
    with pytest.raises(DomclustError, match="two or more classes"):
        fit(given.network, given.bags, given.options, torch.tensor(labels))
