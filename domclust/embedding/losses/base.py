"""What every loss shares: the task that it is given, and its signature."""

import pkgutil
from dataclasses import dataclass

import torch
from torch import Generator, Tensor, nn

from domclust.embedding.losses import LOSSES
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags

TINY = 1e-6  # keeps logarithms and quotients finite where vectors coincide


@dataclass(frozen=True)
class Task:
    network: nn.Module
    bags: Bags
    labels: Tensor  # a class from 0 for each bag, or -1; on the CPU
    options: Training
    generator: Generator


class Loss(nn.Module):
    """Called with the row numbers of a batch; returns the number to minimise."""

    supervised = False

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task

    def views(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors of both halves of each bag."""
        first, second = self.task.bags.take(rows).halves(self.task.generator)
        return self.task.network(first), self.task.network(second)

    @torch.no_grad()
    def peek(self, rows: Tensor) -> Tensor:
        """Vectors as the loss sees them: outside training, a network may add parts that are not learnt."""
        vectors: Tensor = self.task.network(self.task.bags.take(rows))
        return vectors.cpu()

    def labelled(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        """The vectors and classes of those bags that have a label."""
        rows = rows[self.task.labels[rows] >= 0]
        vectors = self.task.network(self.task.bags.take(rows))
        return vectors, self.task.labels[rows].to(vectors.device)


def loss_class(name: str) -> type[Loss]:
    found: type[Loss] = pkgutil.resolve_name(f"{__package__}.{LOSSES[name]}")
    return found


def squared_distances(left: Tensor, right: Tensor) -> Tensor:
    """From each row of `left` to each of `right`. Centring first keeps the products from cancelling."""
    centre = left.detach().mean(0)
    left, right = left - centre, right - centre
    return torch.addmm(left.square().sum(1, keepdim=True) + right.square().sum(1), left, right.T, alpha=-2).relu()
