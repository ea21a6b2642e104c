"""The thesis's network for traffic (section 5.2), and its baseline, the mean model."""

from dataclasses import dataclass, replace
from typing import Self

import polars as pl
import torch
from torch import Tensor, nn
from torch.nn import functional

from domclust.embedding.base import DomainNetwork
from domclust.embedding.encoded import Encoded
from domclust.embedding.layers import dense
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags, Pool, reduce
from domclust.embedding.trigrams import BUCKETS, SEPARATORS, UrlPart
from domclust.embedding.vocabulary import Vocabulary
from domclust.logs.columns import FLOW_FEATURES

FOLDED = 61  # the mean model's buckets for each part: all 2053 would make a vector too wide to store


@dataclass(frozen=True)
class UrlBags(Bags):
    rows: Tensor  # each instance's row in `parts` and `flow`
    parts: list[UrlPart]
    flow: Tensor

    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        return replace(self, offsets=offsets, rows=self.rows[items])


class MeanModel(DomainNetwork):
    """The mean over a domain's connections of their standardised flow features and their parts' trigram counts."""

    centre: Tensor
    scale: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.register_buffer("centre", torch.zeros(len(FLOW_FEATURES)))
        self.register_buffer("scale", torch.ones(len(FLOW_FEATURES)))

    def start(self, domains: Encoded, previous: DomainNetwork | None) -> None:
        flow = _log_flow(domains)
        self.centre = flow.nanmean(0).nan_to_num()
        self.scale = (flow - self.centre).square().nanmean(0).sqrt().nan_to_num().clamp(min=0.1)

    def bags(self, domains: Encoded) -> UrlBags:
        device = self.centre.device
        flow = ((_log_flow(domains).to(device) - self.centre) / self.scale).nan_to_num()  # missing is as the mean
        parts = [UrlPart.of(domains.connections[name], device) for name in SEPARATORS]
        return UrlBags(torch.tensor(domains.offsets).to(device), torch.arange(len(flow)).to(device), parts, flow)

    def forward(self, bags: UrlBags) -> Tensor:
        fold = functional.one_hot(torch.arange(BUCKETS) % FOLDED).to(bags.flow)
        counts = []
        for part in bags.parts:
            tokens, offsets, items = part.project(fold, bags.rows)
            counts.append(functional.normalize(reduce(tokens, offsets, "sum", items)))
        return reduce(torch.cat([*counts, bags.flow[bags.rows] / len(FLOW_FEATURES) ** 0.5], 1), bags.offsets, "mean")


class ThesisNetwork(MeanModel):
    """Tokens (20 units, mean and max) -> URL (120) -> with the flow features (135, mean and max) -> domain (270).

    As in the thesis, each training starts afresh.
    """

    training_defaults = Training(steps=20, gap=0)

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.trigrams = nn.ParameterList(nn.init.xavier_uniform_(torch.empty(BUCKETS, 20)) for _ in SEPARATORS)
        self.biases = nn.Parameter(torch.zeros(len(SEPARATORS), 20))
        self.part_pools = nn.ModuleList(Pool(20, log_size=False) for _ in SEPARATORS)
        self.url, self.connection, self.domain = dense(120, 120), dense(135, 135), dense(270, 270)
        self.pool = Pool(135, log_size=False)

    def forward(self, bags: UrlBags) -> Tensor:
        pooled = []
        for part, weights, bias, pool in zip(bags.parts, self.trigrams, self.biases, self.part_pools, strict=True):
            tokens, offsets, items = part.project(weights, bags.rows)
            pooled.append(pool((tokens + bias).relu(), offsets, items))
        connections = self.connection(torch.cat([self.url(torch.cat(pooled, 1)), bags.flow[bags.rows]], 1))
        vectors: Tensor = self.domain(self.pool(connections, bags.offsets))
        return vectors


def _log_flow(domains: Encoded) -> Tensor:
    return domains.connections.select(pl.col(FLOW_FEATURES).cast(pl.Float32).clip(0).log1p()).to_torch()
