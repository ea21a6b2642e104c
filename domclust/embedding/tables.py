"""Bags of numeric instances, and the networks that embed them."""

from dataclasses import dataclass
from typing import Self

from torch import Tensor

from domclust.embedding.ragged import Bags


@dataclass(frozen=True)
class TableBags(Bags):
    instances: Tensor

    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        return type(self)(offsets, self.instances[items])
