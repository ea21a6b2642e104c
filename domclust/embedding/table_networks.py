"""The networks that embed bags of numeric instances: ours, the thesis's of section 4.2, and its mean model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from domclust.embedding.layers import dense
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags, Pool, gather, reduce
from domclust.embedding.tables import TableBags

PROTOTYPES, HIDDEN, LEARNT = 128, 64, 16
DROPOUT = 0.5
DEEP, DIRECT = 0.2, 5  # the two paths' gains: the layer over instances would otherwise learn first, and overfit
LEARNT_LENGTH = 0.7  # beside a summary of length 1


class MeanNetwork(nn.Module):
    """The mean of a bag's instances. Like the others, it is built from the training bags, which are standardised."""

    training_defaults = Training()

    def __init__(self, training: TableBags) -> None:
        super().__init__()

    def bags(self, bags: TableBags) -> Bags:
        return bags

    def forward(self, bags: TableBags) -> Tensor:
        return reduce(bags.instances, bags.offsets, "mean")


class ThesisNetwork(MeanNetwork):
    training_defaults = Training(gap=0)

    def __init__(self, training: TableBags) -> None:
        super().__init__(training)
        self.instance = dense(training.instances.shape[1], 30, 30)
        self.pool = Pool(30, log_size=False)
        self.bag = dense(60, 30, 30)

    def forward(self, bags: TableBags) -> Tensor:
        vectors: Tensor = self.bag(self.pool(self.instance(bags.instances), bags.offsets))
        return vectors


@dataclass(frozen=True)
class SummarisedBags(TableBags):
    """A whole bag's summary never changes, so only halves and random bags need new ones."""

    summaries: Tensor
    summarise: Callable[[Tensor, Tensor], Tensor]

    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        instances = self.instances[items]
        return replace(self, offsets=offsets, instances=instances, summaries=self.summarise(instances, offsets))

    def take(self, rows: Tensor) -> Self:
        items, offsets = gather(self.offsets, rows)
        return replace(self, offsets=offsets, instances=self.instances[items], summaries=self.summaries[rows])


class SummaryNetwork(MeanNetwork):
    """A fixed summary of the bag, beside a few coordinates learnt from it and from a layer pooled over the instances.

    The summary has seven blocks of equal length: the instances' mean, max and min; and, for some prototypes, the mean
    and max of a Gaussian kernel, the max cosine and a soft histogram. The loss sees only the learnt part. The summary
    stays in the vector, because on a hundred bags the learnt part alone overfits.
    """

    training_defaults = Training(steps=60, rate=3e-3, gap=4, temperature=0.3, neighbours=5)

    def __init__(self, training: TableBags) -> None:
        super().__init__(training)
        instances = training.instances
        self.prototypes = _spread_out(instances, PROTOTYPES)
        self.reach = torch.cdist(instances, self.prototypes).square().mean().clamp(min=1e-9)
        self.centres = [block.mean(0) for block in self._blocks(instances, training.offsets)]
        self.instance, self.pool = dense(instances.shape[1], HIDDEN), Pool(HIDDEN)
        self.deep = nn.Linear(self.pool.width, LEARNT, bias=False)
        self.direct = nn.Linear(sum(map(len, self.centres)), LEARNT, bias=False)
        for weights in self.parameters():
            weights.data *= 0.15
        self.spread = 0.0  # of the learnt part over recent batches

    def bags(self, bags: TableBags) -> SummarisedBags:
        summaries = self._summarise(bags.instances, bags.offsets)
        return SummarisedBags(bags.offsets, bags.instances, summaries, self._summarise)

    def forward(self, bags: SummarisedBags) -> Tensor:  # type: ignore[override]
        pooled = self.pool(self.instance(bags.instances), bags.offsets)
        pooled, summaries = (functional.dropout(part, DROPOUT, self.training) for part in (pooled, bags.summaries))
        learnt: Tensor = DEEP * self.deep(pooled) + DIRECT * self.direct(summaries)
        if learnt.requires_grad:
            spread = float(learnt.detach().var(0, correction=0).sum().sqrt())
            self.spread = 0.7 * self.spread + 0.3 * spread if self.spread else spread
        if self.training:
            return learnt
        return torch.cat([LEARNT_LENGTH * learnt / (self.spread or torch.inf), summaries], 1)

    def _summarise(self, instances: Tensor, offsets: Tensor) -> Tensor:
        blocks = zip(self._blocks(instances, offsets), self.centres, strict=True)
        joined = torch.cat([functional.normalize(block - centre, eps=1e-4) for block, centre in blocks], 1)
        return torch.div(joined, len(self.centres) ** 0.5)

    def _blocks(self, instances: Tensor, offsets: Tensor) -> list[Tensor]:
        closeness = (torch.cdist(instances, self.prototypes).square() / -self.reach).clamp(min=-30)
        likeness = (2 * closeness).exp()
        return [
            *(reduce(values, offsets, mode) for values in (instances, likeness) for mode in ("mean", "max")),
            reduce(-instances, offsets, "max"),
            reduce(functional.normalize(instances) @ functional.normalize(self.prototypes).T, offsets, "max"),
            reduce((10 * closeness).softmax(1), offsets, "mean").sqrt(),
        ]


def _spread_out(instances: Tensor, count: int) -> Tensor:
    """Drawn as k-means++ draws its seeds, which reaches the rare instances that often decide a bag's class."""
    sample = instances[torch.randperm(len(instances))[:2000]]
    distances = torch.cdist(sample, sample).square() + 1e-9
    rows, nearest = [0], distances[0]
    while len(rows) < count:
        rows.append(int(torch.multinomial(nearest, 1)))
        nearest = nearest.minimum(distances[rows[-1]])
    return sample[rows]


TABLE_NETWORKS = {"default": SummaryNetwork, "thesis": ThesisNetwork, "mean": MeanNetwork}
