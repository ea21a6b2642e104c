"""Triplet loss (the thesis's section 3.2.2): a class draws together, and other classes keep a margin away."""

import torch
from torch import Tensor
from torch.nn import functional

from domclust.embedding.losses.base import Loss, squared_distances


def triplet(vectors: Tensor, labels: Tensor, push: float) -> Tensor:
    """sum_ij y_ij D_ij + c sum_ijl y_ij (1 - y_il) max(0, 1 + D_ij - D_il), divided by the number of pairs in y.

    y_ij says that i and j are two bags of one class. With each row's impostors sorted by distance, those inside
    the margin are a prefix, so a cumulative sum stands in for the cube of triplets.
    """
    distances = squared_distances(vectors, vectors)
    same = labels[:, None] == labels
    impostors = distances.masked_fill(same, torch.inf).sort(dim=1).values
    inside = torch.searchsorted(impostors.detach(), distances.detach() + 1)
    totals = functional.pad(impostors.nan_to_num(posinf=0).cumsum(1), (1, 0))
    hinges = inside * (distances + 1) - totals.gather(1, inside)
    pairs = same.clone().fill_diagonal_(False)
    return ((distances + push * hinges) * pairs).sum() / pairs.sum().clamp(min=1)


class Triplet(Loss):
    supervised = True

    def forward(self, rows: Tensor) -> Tensor:
        return triplet(*self.labelled(rows), self.task.options.push)
