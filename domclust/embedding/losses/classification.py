"""The thesis's classification baseline (section 4.3): a linear layer on the vectors, and cross-entropy."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from domclust.embedding.losses.base import Loss, Task


class Classification(Loss):
    supervised = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        width = self.peek(torch.arange(1)).shape[1]
        self.head = nn.Linear(width, int(task.labels.max()) + 1)
        nn.init.xavier_uniform_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, rows: Tensor) -> Tensor:
        vectors, labels = self.labelled(rows)
        return functional.cross_entropy(self.head(vectors), labels)
