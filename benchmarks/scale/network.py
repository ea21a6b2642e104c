"""A training step, and embedding every domain, against the same network and weights on padded bags."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy
from dataclasses import replace
from unittest import mock

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional

from benchmarks.scale.bench import Bench
from benchmarks.scale.commands import CASES
from benchmarks.timing import domclust, header, row
from domclust.embedding.encoded import Encoded
from domclust.embedding.network import TraitBags, TraitNetwork
from domclust.embedding.ragged import embed, owners
from domclust.embedding.training import fit
from domclust.embedding.traits import find_traits
from domclust.steps.embed import load_model, sampled
from domclust.steps.space import current_space
from domclust.store.store import Store

STEPS = 30


def compare(bench: Bench) -> None:
    folder = bench.work / "store"
    domclust("ingest", bench.logs(bench.sized(CASES["2M"].traffic)), "--store", folder)
    domclust("train", "--store", folder)
    space = current_space(store := Store(folder))
    model = load_model(store, space.model, "cpu")
    chunks = [
        Encoded(part, model.vocabulary.encode(find_traits(part)), model.vocabulary)
        for part in sampled(store, space.table)
    ]
    embed(model.network, model.network.bags(chunks[0]))  # warms up torch
    for chunk in chunks:
        _ = chunk.weighted  # cached, so that neither side pays for it

    header(f"{len(space.table):,} domains", "a training step, ms", "embedding all, seconds")
    vectors = {}
    for name, manner in (("ragged", nullcontext), ("padded", padded)):
        with manner():
            network, start = deepcopy(model.network), time.perf_counter()
            vectors[name] = torch.cat([embed(network, network.bags(chunk)) for chunk in chunks])
            embedding = time.perf_counter() - start
            row(name, 1000 * _step(network, chunks[0]), embedding)
    torch.testing.assert_close(vectors["padded"], vectors["ragged"], atol=1e-4, rtol=0)


def _step(network: TraitNetwork, domains: Encoded) -> float:
    ends: list[float] = []
    options = replace(network.training_defaults, steps=STEPS)
    fit(network, network.bags(domains), options, on_step=lambda *_: ends.append(time.perf_counter()))
    return float(np.median(np.diff(ends)))


@contextmanager
def padded() -> Iterator[None]:
    with mock.patch("domclust.embedding.network.project", _project), mock.patch.object(TraitNetwork, "_deep", _deep):
        yield


def _project(rows: csr_array, table: Tensor) -> Tensor:
    """Each row's traits, padded to the longest row's number."""
    sizes = torch.from_numpy(np.diff(rows.indptr))
    present = torch.arange(max(1, int(sizes.max()))) < sizes[:, None]
    traits = torch.zeros(present.shape, dtype=torch.long).masked_scatter_(
        present, torch.from_numpy(rows.indices).long()
    )
    weights = torch.zeros(present.shape).masked_scatter_(present, torch.from_numpy(rows.data))
    return functional.embedding_bag(traits, table, mode="sum", per_sample_weights=weights)


def _deep(self: TraitNetwork, bags: TraitBags) -> Tensor:
    """On a tensor of domains by clients by connections, padded to the largest of the batch."""
    pairs, order = (owners(bags.offsets) * len(bags.clients) + bags.clients[bags.rows]).sort(stable=True)
    pairs, connections = pairs.unique_consecutive(return_counts=True)
    clients = (pairs // len(bags.clients)).bincount(minlength=len(bags))
    has_client = torch.arange(int(clients.max())) < clients[:, None]
    sizes = torch.zeros(has_client.shape, dtype=torch.long).masked_scatter_(has_client, connections)
    present = torch.arange(int(connections.max())) < sizes[..., None]
    inputs = torch.zeros(*present.shape, bags.connections.shape[1])
    inputs[present] = bags.connections[bags.rows[order]]
    return _pool(self.client(_pool(self.connection(inputs).relu(), present)), has_client)


def _pool(values: Tensor, present: Tensor) -> Tensor:
    """Mean, max and log size. The values follow a ReLU, so zeros in the padding do not change the max."""
    values, size = values * present[..., None], present.sum(-1, keepdim=True)
    return torch.cat([values.sum(-2) / size.clamp(min=1), values.amax(-2), size.log1p()], -1)
