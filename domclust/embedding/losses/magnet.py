"""Magnet loss (the thesis's section 3.3.2, with Rippel's hinge): each class is a few clusters, kept apart locally."""

import torch
from torch import Tensor
from torch.nn import functional

from domclust.embedding.losses.base import TINY, Loss, Task, squared_distances
from domclust.embedding.partition import kmeans, self_tuning_spectral

INDEXED = 256  # the most bags of a class that a refresh looks at


def magnet(vectors: Tensor, labels: Tensor, centres: Tensor, classes: Tensor, gap: float) -> Tensor:
    """mean_i max(0, N_i / 2s + gap + log sum_k exp(-|r_i - centre_k|^2 / 2s)), over the centres of other classes.

    N_i is the squared distance to the nearest centre of the bag's own class, and s = sum_i N_i / (n - 1).
    """
    distances = squared_distances(vectors, centres)
    own = labels[:, None] == classes
    nearest = distances.masked_fill(~own, torch.inf).amin(1)
    scale = 2 * nearest.sum() / max(len(vectors) - 1, 1) + TINY
    others = (-distances / scale).masked_fill(own, torch.finfo(distances.dtype).min).logsumexp(1)
    return (nearest / scale + gap + others).relu().mean()


class Magnet(Loss):
    """The index says which cluster a bag is in. The centres are the batch's means, so that gradients move them too."""

    supervised = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.step = 0

    def forward(self, rows: Tensor) -> Tensor:
        vectors, labels = self.labelled(rows)
        if self.step % self.task.options.refresh == 0:
            self.centres, self.classes = (part.to(vectors.device) for part in self._index())
        self.step += 1
        distances = squared_distances(vectors.detach(), self.centres)
        nearest = distances.masked_fill(labels[:, None] != self.classes, torch.inf).argmin(1)
        present, clusters = torch.unique(nearest, return_inverse=True)
        return magnet(vectors, labels, _means(vectors, clusters), self.classes[present], self.task.options.gap)

    def _index(self) -> tuple[Tensor, Tensor]:
        """The centres of each class's clusters, and the class of each centre."""
        task = self.task
        centres, classes = [], []
        for label in torch.unique(task.labels[task.labels >= 0]):
            rows = (task.labels == label).nonzero()[:, 0]
            rows = rows[torch.randperm(len(rows), generator=task.generator)[:INDEXED]]
            vectors = self.peek(rows)
            if task.options.index == "spectral":
                clusters = self_tuning_spectral(vectors.numpy())
            else:
                clusters = kmeans(vectors.numpy(), task.options.centres, task.options.seed)
            centres.append(_means(vectors, torch.from_numpy(clusters)))
            classes.append(label.repeat(len(centres[-1])))
        return torch.cat(centres), torch.cat(classes)


def _means(vectors: Tensor, clusters: Tensor) -> Tensor:
    members = functional.one_hot(clusters).to(vectors.dtype)
    return members.T @ vectors / members.sum(0)[:, None]
