"""The default: a soft InfoNCE between half of a bag and half of one of its neighbours. It needs no labels.

Matching a bag only with itself teaches a network to tell every bag from every other. Matching it with the bags that
were near it before training teaches what a campaign's members share. Labels, where there are any, add a second term.
"""

import torch
from torch import Tensor
from torch.nn import functional

from domclust.embedding.losses.base import Loss, Task
from domclust.embedding.neighbours import nearest
from domclust.embedding.ragged import embed

BAGS_PER_NEIGHBOUR = 16  # in a small set, the thirtieth neighbour is a stranger
SHARPNESS = 2
LABELLED = 128  # in a batch
LABEL_TEMPERATURE = 0.2
CLOSE = 5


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
        vectors = self.untrained.numpy()
        count = 1 + min(task.options.neighbours, len(vectors) // BAGS_PER_NEIGHBOUR)
        similarities, self.neighbours = map(torch.from_numpy, nearest(vectors, vectors, count))
        self.chances = similarities.clamp(min=1e-3) ** SHARPNESS  # an outlier is mostly matched with itself
        self.neighbours[:, 0] = torch.arange(len(vectors))
        self.judged = (task.labels >= 0).nonzero()[:, 0]
        self.supervises = len(set(task.labels[self.judged].tolist())) > 1

    def forward(self, rows: Tensor) -> Tensor:
        task = self.task
        near = self._near(rows)
        # In a campaign larger than the neighbourhood, the other members must not count as negatives.
        alike = (self.untrained[rows] @ self.untrained[near].T > task.options.duplicates).fill_diagonal_(True)
        loss = contrastive(*self._halves(rows, near), task.options.temperature, alike)
        if not self.supervises:
            return loss
        rows = self.judged[torch.randperm(len(self.judged), generator=task.generator)[:LABELLED]]
        alike = task.labels[rows, None] == task.labels[rows]
        return loss + contrastive(*self._halves(rows, self._near(rows, CLOSE)), LABEL_TEMPERATURE, alike)

    def _near(self, rows: Tensor, among: int | None = None) -> Tensor:
        """One of each bag's nearest, which may be itself."""
        places = torch.multinomial(self.chances[rows, :among], 1, generator=self.task.generator)[:, 0]
        return self.neighbours[rows, places]

    def _halves(self, rows: Tensor, near: Tensor) -> tuple[Tensor, Tensor]:
        vectors = self.task.network(self.task.bags.take(torch.cat([rows, near])).halves(self.task.generator)[0])
        return vectors[: len(rows)], vectors[len(rows) :]
