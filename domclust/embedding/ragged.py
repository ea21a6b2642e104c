"""Bags of unequal size, without padding: bag i is the items from offsets[i] up to offsets[i + 1], as in Arrow.

Random numbers are drawn on the CPU, so that a seed gives the same draws on every device.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import torch
from torch import Generator, Tensor, nn
from torch.nn import functional


@dataclass(frozen=True)
class Bags(ABC):
    """What training needs of its input. A subclass adds its instances and `regroup`, and may refine the rest."""

    offsets: Tensor

    @abstractmethod
    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        """New bags, made of these instances."""

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Tensor) -> Self:
        return self.regroup(*gather(self.offsets, rows))

    def halves(self, generator: Generator) -> tuple[Self, Self]:
        """Two views of each bag: a random split. The instance of a bag of one is in both."""
        sizes, bags = self.offsets.diff(), owners(self.offsets)
        shuffled = torch.randperm(len(bags), generator=generator).to(bags.device)
        shuffled = shuffled[bags[shuffled].argsort(stable=True)]
        rank = torch.arange(len(bags), device=bags.device) - self.offsets[bags]
        first = (sizes + 1) // 2
        second = (sizes - first).maximum(sizes.clamp(max=1))
        return (
            self.regroup(shuffled[rank < first[bags]], offsets_of(first)),
            self.regroup(shuffled[rank >= (sizes - second)[bags]], offsets_of(second)),
        )

    def random(self, count: int, generator: Generator) -> Self:
        """Bags of instances drawn from all of these, with replacement, and of sizes like theirs."""
        device = self.offsets.device
        offsets = offsets_of(self.offsets.diff()[torch.randint(len(self), (count,), generator=generator).to(device)])
        items = torch.randint(int(self.offsets[-1]), (int(offsets[-1]),), generator=generator)
        return self.regroup(items.to(device), offsets)


def offsets_of(sizes: Tensor) -> Tensor:
    return functional.pad(sizes.cumsum(0), (1, 0))


def owners(offsets: Tensor) -> Tensor:
    """The bag of each item."""
    return torch.repeat_interleave(offsets.diff())


def gather(offsets: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
    """The items of these bags, in order, and their new offsets."""
    rows = rows.to(offsets.device)
    starts = offsets[rows]
    taken = offsets_of(offsets[rows + 1] - starts)
    shift = (starts - taken[:-1])[owners(taken)]
    return torch.arange(len(shift), device=offsets.device) + shift, taken


def reduce(values: Tensor, offsets: Tensor, mode: str, items: Tensor | None = None) -> Tensor:
    """The "sum", "mean" or "max" of each bag's rows of `values`, and zeros for an empty bag.

    With `items`, the bags hold `values[items]`, so that a repeated token is encoded once.
    """
    if items is None:
        items = torch.arange(len(values), device=values.device)
    return functional.embedding_bag(items, values, offsets, mode=mode, include_last_offset=True)


class Pool(nn.Module):
    """A bag's mean, max and (optionally) log size, side by side. An empty bag gets a learnt vector."""

    def __init__(self, width: int, log_size: bool = True) -> None:
        super().__init__()
        self.log_size = log_size
        self.width = 2 * width + log_size
        self.empty = nn.Parameter(torch.zeros(self.width))

    def forward(self, values: Tensor, offsets: Tensor, items: Tensor | None = None) -> Tensor:
        sizes = offsets.diff()[:, None]
        parts = [reduce(values, offsets, mode, items) for mode in ("mean", "max")]
        if self.log_size:
            parts.append(sizes.to(values.dtype).log1p())
        return torch.where(sizes > 0, torch.cat(parts, 1), self.empty)


@torch.no_grad()
def embed(network: nn.Module, bags: Bags, chunk: int = 1024) -> Tensor:
    """Every bag's vector, on the CPU, a chunk of bags at a time."""
    was_training = network.training
    network.eval()
    vectors = torch.cat([network(bags.take(rows)).cpu() for rows in torch.split(torch.arange(len(bags)), chunk)])
    network.train(was_training)
    return vectors
