"""Bags of numeric instances, as in the public multi-instance sets, and their scaling."""

from dataclasses import dataclass
from typing import Self

import torch
from torch import Tensor

from domclust.embedding.ragged import Bags

SPARSE = 0.1  # a table with a smaller share of non-zeros holds counts, such as of words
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
    centre, scale = fitted.mean(0), fitted.std(0, correction=0)
    if fitted.count_nonzero() < SPARSE * fitted.numel():
        scale = scale.square().mean().sqrt()
    scale = torch.where(fitted.amax(0) > fitted.amin(0), scale, torch.inf)
    instances, fitted = (bags.instances - centre) / scale, (fitted - centre) / scale
    if min(fitted.shape) > WIDEST:
        axes = torch.svd_lowrank(fitted, WIDEST, niter=1)[2]
        instances = instances @ (axes / (fitted @ axes).square().mean().sqrt().clamp(min=1e-9))
    return TableBags(bags.offsets, instances)
