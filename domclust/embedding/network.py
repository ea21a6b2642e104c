"""The default network: traits -> URL parts -> connection -> (client, domain) -> domain, beside a direct path.

    direct = the domain's weighted traits, projected on the principal directions
    deep   = pool over clients(pool over connections(layer(pooled traits of each part, flow features)))
    vector = [direct + layers(direct, deep), a sketch of the traits that the projection loses]

The last layer starts at zero, so training starts from the SVD and can only be judged against it. The trait vectors
stay fixed: learning them lets the network tell domains apart by their rare traits, which tears campaigns apart.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn import functional

from domclust.embedding.base import DomainNetwork
from domclust.embedding.basis import principal_traits, project, rotation, sketcher
from domclust.embedding.encoded import Encoded
from domclust.embedding.families import FAMILIES, PARTS
from domclust.embedding.options import Training
from domclust.embedding.ragged import Bags, Pool, offsets_of, owners
from domclust.embedding.vocabulary import Vocabulary
from domclust.logs.columns import FLOW_FEATURES

WIDTH, SKETCH, TOKEN, HIDDEN = 96, 160, 16, 24
DROPOUT = 0.3


@dataclass(frozen=True)
class TraitBags(Bags):
    rows: Tensor  # each instance's row in `connections` and `source`
    connections: Tensor  # the pooled traits of each part, the flow features, and which of them are missing
    clients: Tensor
    source: Encoded
    domains: Tensor | None  # each bag's domain in `source`, while the bags are whole

    def regroup(self, items: Tensor, offsets: Tensor) -> Self:
        return replace(self, offsets=offsets, rows=self.rows[items], domains=None)

    def take(self, rows: Tensor) -> Self:
        return replace(super().take(rows), domains=None if self.domains is None else self.domains[rows.cpu()])

    def summary(self) -> csr_array:
        """Bags by weighted traits, in unit rows."""
        if self.domains is not None:
            return self.source.weighted[0][self.domains.numpy()]
        traits = self.source.matrix[self.rows.cpu().numpy()]
        return self.source.vocabulary.summarise(traits, self.offsets.cpu().numpy())[0]


class TraitNetwork(DomainNetwork):
    training_defaults = Training(steps=100, batch=256, rate=3e-3, temperature=0.3, duplicates=0.75)
    sketched = SKETCH
    traits: Tensor
    tokens: Tensor
    explained: Tensor
    logged: Tensor

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(vocabulary)
        self.register_buffer("traits", torch.zeros(len(vocabulary.keys), WIDTH))
        self.register_buffer("tokens", torch.zeros(len(vocabulary.keys), TOKEN))
        self.register_buffer("explained", torch.zeros(WIDTH, SKETCH))
        self.register_buffer("logged", torch.ones(len(FLOW_FEATURES)))
        self.sketcher = sketcher(vocabulary.keys, SKETCH)
        self.connection = nn.Linear(len(PARTS) * (TOKEN + 1) + 2 * len(FLOW_FEATURES), HIDDEN)
        self.client_pool, self.domain_pool = Pool(HIDDEN), Pool(HIDDEN)
        self.client = nn.Sequential(nn.Linear(self.client_pool.width, HIDDEN), nn.ReLU())
        self.hidden = nn.Linear(WIDTH + self.domain_pool.width, 128)
        self.last = nn.Linear(128, WIDTH)
        nn.init.zeros_(self.last.weight)
        nn.init.zeros_(self.last.bias)

    def start(self, domains: Encoded, previous: DomainNetwork | None) -> None:
        traits = principal_traits(domains.weighted[0], WIDTH)
        tokens = traits[:, :TOKEN]
        if isinstance(previous, TraitNetwork):  # turn today's directions to yesterday's, so that its layers still fit
            _, new, old = np.intersect1d(self.vocabulary.keys, previous.vocabulary.keys, return_indices=True)
            traits = traits @ rotation(traits[new], previous.traits[old])
            tokens = tokens @ rotation(tokens[new], previous.tokens[old])
            self.load_state_dict(dict(previous.named_parameters()), strict=False)
            self.last.weight.data /= 2  # or a year of daily training would add up to one far too long
        # A flow feature that only some of the logs have would tell the network which log a domain came from.
        self.logged = (~_flow(domains).isnan()).float().mean(0) ** 4
        self.traits, self.tokens = traits, tokens.contiguous()
        self.explained = project(self.sketcher.T.tocsr(), traits).T.contiguous()

    def bags(self, domains: Encoded) -> TraitBags:
        device, matrix = self.traits.device, domains.matrix
        part_of = np.array([PARTS.index(family.part) for family in FAMILIES.values()], np.int32)
        # A connection's traits are in the order of their parts, so each part is a run of them.
        runs = np.arange(matrix.shape[0], dtype=np.int32).repeat(np.diff(matrix.indptr)) * len(PARTS)
        runs += part_of[self.vocabulary.families][matrix.indices]
        starts = np.append(0, np.bincount(runs, minlength=matrix.shape[0] * len(PARTS)).cumsum()).astype(np.int32)
        by_part = (self.vocabulary.weights[matrix.indices] / 2, matrix.indices, starts)
        parts = project(csr_array(by_part, shape=(len(starts) - 1, matrix.shape[1])), self.tokens)
        flow, logged = _flow(domains), self.logged.cpu()
        # The layer's weights for these flags are the learnt vectors of an empty part and of a missing feature.
        missing = torch.cat([torch.from_numpy(np.diff(starts) == 0).view(len(flow), -1), flow.isnan() * logged], 1)
        connections = torch.cat([parts.view(len(flow), -1).cpu(), flow.nan_to_num() * logged, missing / 10], 1)
        clients = torch.tensor(domains.connections["client"].rle_id().to_numpy().astype(np.int64))
        tensors = (torch.tensor(domains.offsets), torch.arange(len(flow)), connections, clients)
        offsets, rows, connections, clients = (tensor.to(device) for tensor in tensors)
        return TraitBags(offsets, rows, connections, clients, domains, torch.arange(len(offsets) - 1))

    def forward(self, bags: TraitBags) -> Tensor:
        summary = bags.summary()
        if self.training:
            summary.data *= (torch.rand(summary.nnz) > DROPOUT).numpy()
        direct = project(summary, self.traits)
        size = direct.norm(dim=1, keepdim=True).clamp(min=1e-6)
        hidden = self.hidden(torch.cat([3 * direct / size, 0.3 * self._deep(bags)], 1)).relu()
        learnt: Tensor = direct + size * self.last(hidden) / 3
        if self.training:
            return learnt
        sketch = torch.from_numpy((summary @ self.sketcher).toarray()).to(direct.device) - direct @ self.explained
        return functional.normalize(torch.cat([learnt, sketch], 1))

    def _deep(self, bags: TraitBags) -> Tensor:
        connections = self.connection(bags.connections.index_select(0, bags.rows)).relu()
        span = len(bags.clients)
        pairs, order = (owners(bags.offsets) * span + bags.clients[bags.rows]).sort(stable=True)
        pairs, sizes = torch.unique_consecutive(pairs, return_counts=True)
        clients = self.client(self.client_pool(connections, offsets_of(sizes), order))
        pooled: Tensor = self.domain_pool(clients, offsets_of((pairs // span).bincount(minlength=len(bags))))
        return pooled


def _flow(domains: Encoded) -> Tensor:
    return domains.connections.select(pl.col(FLOW_FEATURES).cast(pl.Float32).clip(0).log1p() / 16).to_torch()
