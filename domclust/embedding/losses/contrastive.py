"""The label-free default: a soft InfoNCE between the two halves of each bag."""

import torch
from torch import Tensor
from torch.nn import functional

from domclust.embedding.losses.base import Loss


def contrastive(first: Tensor, second: Tensor, temperature: float) -> Tensor:
    """mean_i -log softmax_j(cos(first_i, second_j) / temperature)_i, averaged over both directions."""
    logits = functional.normalize(first) @ functional.normalize(second).T / temperature
    own = torch.arange(len(logits), device=logits.device)
    return (functional.cross_entropy(logits, own) + functional.cross_entropy(logits.T, own)) / 2


class Contrastive(Loss):
    def forward(self, rows: Tensor) -> Tensor:
        return contrastive(*self.views(rows), self.task.options.temperature)
