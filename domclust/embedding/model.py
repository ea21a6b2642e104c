"""A vocabulary and a network: fitting them to domains, and embedding domains with them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
import torch
from numpy.typing import NDArray

from domclust.embedding.base import DomainNetwork, network_class
from domclust.embedding.encoded import Encoded
from domclust.embedding.neighbours import Vectors, unit
from domclust.embedding.options import Training
from domclust.embedding.points import DEPTH, Points
from domclust.embedding.ragged import embed
from domclust.embedding.training import fit
from domclust.embedding.traits import Traits, find_traits
from domclust.embedding.vocabulary import Vocabulary, fit_vocabulary
from domclust.errors import UsageError

TRAINING_DOMAINS = 8_000  # a run of training sees no more than a few passes over this many
JUDGED_DOMAINS = 2_000


@dataclass
class Model:
    network: DomainNetwork
    centre: Vectors  # taken from each vector; zero for a network whose cosines mean something as they are

    @property
    def vocabulary(self) -> Vocabulary:
        return self.network.vocabulary

    def points(self, connections: pl.DataFrame, traits: Traits | None = None) -> Points:
        """Embed one chunk of domains. Pass its traits if they are at hand."""
        matrix = self.vocabulary.encode(traits or find_traits(connections))
        domains = Encoded(connections, matrix, self.vocabulary)
        vectors = unit(embed(self.network, self.network.bags(domains)).numpy() - self.centre)
        urls = connections.group_by("domain", maintain_order=True).agg(
            variety=pl.struct("host", "path").n_unique(),
            blind=((pl.col("path").fill_null("/") == "/") & pl.col("query").is_null()).mean(),
        )
        weighted, evidence = domains.weighted
        depth = urls.with_columns(evidence=evidence).select(pl.col(DEPTH).cast(pl.Float32)).to_numpy(order="c")
        learnt = vectors.shape[1] - self.network.sketched
        return Points(vectors.astype(np.float16), weighted, depth, self.vocabulary.families, learnt)

    def arrays(self) -> dict[str, NDArray[Any]]:
        weights = {f"network.{name}": value.cpu().numpy() for name, value in self.network.state_dict().items()}
        return self.vocabulary.arrays() | weights | {"centre": self.centre}

    @classmethod
    def of(cls, architecture: str, arrays: Mapping[str, NDArray[Any]], device: str = "cpu") -> "Model":
        network = network_class(architecture)(Vocabulary.of(arrays))
        network.load_state_dict({name: torch.from_numpy(arrays[f"network.{name}"]) for name in network.state_dict()})
        return cls(network.to(choose_device(device)).eval(), arrays["centre"])


def fit_model(
    chunks: Sequence[tuple[pl.DataFrame, Traits]],
    classes: Mapping[str, int],
    architecture: str,
    options: Training,
    device: str = "cpu",
    previous: Model | None = None,
    on_step: Callable[[int, Model], None] = lambda step, model: None,
) -> Model:
    """`classes` gives judged domains a class from 0. `on_step` hears of step 0 too, the model before training."""
    vocabulary = fit_vocabulary([traits for _, traits in chunks])
    names = pl.concat([connections["domain"].unique(maintain_order=True) for connections, _ in chunks])
    judged = names.is_in(list(classes))
    chosen = pl.concat(
        names.filter(kind).shuffle(options.seed).head(most)
        for kind, most in ((judged, JUDGED_DOMAINS), (~judged, TRAINING_DOMAINS))
    )
    domains = Encoded.among(chunks, chosen, vocabulary)
    labels = torch.tensor([classes.get(name, -1) for name in domains.connections["domain"].unique(maintain_order=True)])

    torch.manual_seed(options.seed)
    network = network_class(architecture)(vocabulary)
    network.start(domains, previous.network.cpu() if previous else None)
    bags = network.to(choose_device(device)).bags(domains)
    model = Model(network, np.zeros(1, np.float32))
    on_step(0, model)
    fit(network, bags, options, labels, on_step=lambda step, _: on_step(step, model))
    if (architecture, options.loss) != ("default", "contrastive"):
        model.centre = embed(network, bags).mean(0).numpy() * np.float32(1 - 1 / len(bags))
    network.eval()
    return model


def choose_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    kind, _, number = name.partition(":")
    if name == "cpu" or (
        kind == "cuda" and number.isdigit() == bool(number) and int(number or 0) < torch.cuda.device_count()
    ):
        return torch.device(name)
    raise UsageError(f"There is no device {name!r} here. Choose auto, cpu, or cuda on a machine that has it.")
