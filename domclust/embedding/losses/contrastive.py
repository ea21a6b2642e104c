"""The default: a soft InfoNCE between half of a bag and half of one of its neighbours. It needs no labels.

Matching a bag only with itself teaches a network to tell every bag from every other. Matching it with the bags that
were near it before training teaches what a campaign's members share.

Labels only draw borders: two bags whose nearest labelled bags differ in class are never a match. Pulling a class
together instead moves the labelled bags away from their unlabelled kin, and drags strangers along.
"""

import torch
from torch import Tensor
from torch.nn import functional

from domclust.embedding.losses.base import Loss, Task
from domclust.embedding.neighbours import nearest
from domclust.embedding.ragged import embed

BAGS_PER_NEIGHBOUR = 16  # in a small set, the thirtieth neighbour is a stranger
STRANGER = 0.15  # a bag less similar than this is no match, so an outlier is matched with itself
SIDED = 0.4  # a bag this near a labelled one takes its side


def contrastive(first: Tensor, second: Tensor, temperature: float, alike: Tensor | None = None) -> Tensor:
    """mean_i mean_(j alike i) -log softmax_j(cos(first_i, second_j) / temperature), averaged over both directions.

    By default a row is alike only to its own counterpart.
    """
    logits = functional.normalize(first) @ functional.normalize(second).T / temperature
    own = (torch.eye(len(logits)) if alike is None else alike).to(logits)
    forth, back = (pairs / pairs.sum(1, keepdim=True) for pairs in (own, own.T))
    return (functional.cross_entropy(logits, forth) + functional.cross_entropy(logits.T, back)) / 2


class Contrastive(Loss):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.untrained = functional.normalize(embed(task.network, task.bags).nan_to_num())
        vectors, every = self.untrained.numpy(), torch.arange(len(task.bags))
        count = 1 + min(task.options.neighbours, len(vectors) // BAGS_PER_NEIGHBOUR)
        similarities, self.neighbours = map(torch.from_numpy, nearest(vectors, vectors, count))
        similarities[:, 0], self.neighbours[:, 0] = 1, every

        self.sides = task.labels.clone()
        if (judged := task.labels >= 0).any():
            closeness, places = map(torch.from_numpy, nearest(vectors, vectors[judged.numpy()], 1))
            self.sides = torch.where(judged | (closeness[:, 0] < SIDED), task.labels, task.labels[judged][places[:, 0]])
        self.chances = similarities * (similarities - STRANGER).relu() * self._compatible(every, self.neighbours)

    def forward(self, rows: Tensor) -> Tensor:
        task = self.task
        near = self.neighbours[rows, torch.multinomial(self.chances[rows], 1, generator=task.generator)[:, 0]]
        # In a campaign larger than the neighbourhood, the other members must not count as negatives.
        alike = (self.untrained[rows] @ self.untrained[near].T > task.options.duplicates) & self._compatible(rows, near)
        halves = task.network(task.bags.take(torch.cat([rows, near])).halves(task.generator)[0])
        return contrastive(
            halves[: len(rows)], halves[len(rows) :], task.options.temperature, alike.fill_diagonal_(True)
        )

    def _compatible(self, rows: Tensor, others: Tensor) -> Tensor:
        own, theirs = self.sides[rows, None], self.sides[others]
        return (own == theirs) | (own < 0) | (theirs < 0)
