"""Bags of numeric instances, as in the public multi-instance sets, and their scaling."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from domclust.embedding.ragged import Bags, gather

SPARSE = 0.1  # a table with a smaller share of non-zeros holds counts, such as of words
FLOOR = 0.2  # the least scale of a column, as a share of its range
WIDEST = 256


@dataclass(frozen=True)
class TableBags(Bags):
    instances: Tensor

    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        return type(self)(offsets, self.instances[items])


def standardise(bags: TableBags, rows: Tensor) -> TableBags:
    """Centre and scale all bags by the instances of those in `rows`, and narrow a wide table by PCA.

    The columns of a sparse table keep their common unit: scaling each alone would blow up its rarest words.
    """
    fitted = bags.take(rows).instances
    span = fitted.amax(0) - fitted.amin(0)
    sparse = fitted.count_nonzero() < SPARSE * fitted.numel()
    scale = torch.where(span > 0, 1 if sparse else fitted.std(0, correction=0).maximum(FLOOR * span), torch.inf)
    instances = (bags.instances - fitted.mean(0)) / scale
    own = gather(bags.offsets, rows)[0]
    if min(fitted.shape) > WIDEST:
        instances = instances @ torch.svd_lowrank(instances[own], WIDEST, niter=1)[2]
    return TableBags(bags.offsets, instances / instances[own].square().mean().sqrt().clamp(min=1e-20))
