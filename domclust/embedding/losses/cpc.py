"""The thesis's two losses after contrastive predictive coding (section 3.1.2). Neither needs labels."""

from torch import Tensor

from domclust.embedding.losses.base import TINY, Loss, squared_distances


def cpc(first: Tensor, second: Tensor, others: Tensor) -> Tensor:
    """mean_i [log |first_i - second_i|^2 - log sum_j others_ij], where `others` are squared distances."""
    own = (first - second).square().sum(1)
    return ((own + TINY).log() - (others.sum(1) + TINY).log()).mean()


class Cpc(Loss):
    """A half is to be near its twin, and far from the halves of the batch's other bags."""

    def forward(self, rows: Tensor) -> Tensor:
        first, second = self.views(rows)
        distances = squared_distances(first, second)
        return cpc(first, second, distances - distances.diag().diag())


class CpcRandom(Loss):
    """A half is to be near its twin, and far from K bags of randomly drawn instances."""

    def forward(self, rows: Tensor) -> Tensor:
        task = self.task
        first, second = self.views(rows)
        noise = task.network(task.bags.random(task.options.random_bags, task.generator))
        return cpc(first, second, squared_distances(first, noise))
