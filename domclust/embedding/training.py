"""The one training loop, for the product's networks and the papers' experiments."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Generator, Tensor, nn
from torch.optim.adam import adam

from domclust.embedding.losses.base import Task, loss_class
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags
from domclust.errors import DivergedError, DomclustError

Sampler = Callable[[Generator], Tensor]  # draws the row numbers of a batch


def fit(
    network: nn.Module,
    bags: Bags,
    options: Training,
    labels: Tensor | None = None,
    on_step: Callable[[int, float], None] = lambda step, loss: None,
) -> list[float]:
    """Train `network` in place, on whichever device it is, and return the loss of each step.

    `labels` holds a class from 0 for each bag, or -1. `on_step` hears the steps done, and the last one's loss.
    """
    labels = torch.full((len(bags),), -1) if labels is None else labels.cpu().long()
    kind = loss_class(options.loss)
    if kind.supervised:
        _require_labels(labels, options.loss)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    if len(bags) < 2 or not weights:
        return []
    sampler = balanced(labels, options.batch) if kind.supervised else uniform(len(bags), options.batch)
    history: list[float] = []
    torch.manual_seed(options.seed)  # for dropout, and the loss's own weights
    generator = Generator().manual_seed(options.seed)
    network.train()
    loss = kind(Task(network, bags, labels, options, generator)).to(weights[0].device)
    weights += loss.parameters()
    descend = _adam(weights, options.rate)
    for step in range(1, options.steps + 1):
        value = loss(sampler(generator))
        if not value.isfinite():
            raise DivergedError(f"Training diverged at step {step}. Try another seed or loss.")
        descend(torch.autograd.grad(value, weights, materialize_grads=True))
        history.append(value.item())
        on_step(step, history[-1])
    network.eval()
    return history


def _adam(weights: list[nn.Parameter], rate: float) -> Callable[[Sequence[Tensor]], None]:
    """torch's Adam as a function. Its class imports torch's compiler, which takes as long as all the training."""
    means, squares = ([torch.zeros_like(weight) for weight in weights] for _ in range(2))
    steps = [weight.new_zeros(()) for weight in weights]
    settings: dict[str, Any] = {
        "beta1": 0.9,
        "beta2": 0.999,
        "eps": 1e-8,
        "weight_decay": 0.0,
        "amsgrad": False,
        "maximize": False,
    }

    @torch.no_grad()
    def descend(gradients: Sequence[Tensor]) -> None:
        dense = [gradient.contiguous() for gradient in gradients]
        adam([*weights], dense, means, squares, [], steps, fused=True, lr=rate, **settings)

    return descend


def uniform(count: int, batch: int) -> Sampler:
    return lambda generator: torch.randperm(count, generator=generator)[:batch]


def balanced(labels: Tensor, batch: int) -> Sampler:
    """Labelled bags without repeats, each class as likely as any other, so that a rare one is in most batches."""
    rows = (labels >= 0).nonzero()[:, 0]
    chances = 1 / labels[rows].bincount()[labels[rows]]
    return lambda generator: rows[torch.multinomial(chances, min(batch, len(rows)), generator=generator)]


def _require_labels(labels: Tensor, loss: str) -> None:
    sizes = torch.unique(labels[labels >= 0], return_counts=True)[1]
    if len(sizes) < 2 or sizes.max() < 2:
        raise DomclustError(
            f"The {loss} loss needs labels of two or more classes, and two labels of one class; there are "
            f"{int(sizes.sum())} labels of {len(sizes)} classes. Add verdicts, or use the contrastive loss, "
            "which needs none."
        )
