"""The thesis's chapter 5: train on some judged domains, and classify the others by their three nearest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from domclust.clustering.gaussians import Floats, Labels
from domclust.embedding.model import Model, fit_model
from domclust.embedding.options import Training
from domclust.embedding.traits import Traits, find_traits
from domclust.evaluation.metrics import Flags, geometry, knn, scores, seed_curve

CHECKPOINTS = 5


@dataclass(frozen=True)
class Judged:
    connections: pl.DataFrame  # sampled, and grouped by domain
    traits: Traits
    domains: list[str]
    labels: Labels

    @classmethod
    def of(cls, chunks: Sequence[pl.DataFrame], classes: dict[str, int]) -> "Judged":
        connections = pl.concat(chunks).filter(pl.col("domain").is_in(list(classes)))
        domains = connections["domain"].unique(maintain_order=True).to_list()
        return cls(connections, find_traits(connections), domains, np.array([classes[name] for name in domains]))

    def vectors(self, model: Model) -> Floats:
        return model.points(self.connections, self.traits).vectors


@dataclass(frozen=True)
class Study:
    traffic: list[tuple[pl.DataFrame, Traits]]  # what training sees
    taught: Judged
    held_out: Judged
    names: list[str]
    malicious: Flags  # of each class

    def run(self, architecture: str, options: Training, device: str, on_step: Callable[[], None]) -> dict[str, Any]:
        """The loss is given the taught verdicts, as by `train`, and they are the seeds."""
        seeds, truth = self.taught.labels, self.held_out.labels
        curve = []

        def watch(step: int, model: Model) -> None:
            if step == options.steps or step % -(-options.steps // CHECKPOINTS) == 0:
                unknown = self.held_out.vectors(model)
                right = knn(self.taught.vectors(model), seeds, unknown) == truth
                curve.append(
                    {"step": step, "accuracy": float(right.mean()), "ratio": geometry(unknown, truth)["ratio"]}
                )
            on_step()

        told = dict(zip(self.taught.domains, seeds.tolist(), strict=True))
        model = fit_model(self.traffic, told, architecture, options, device, None, watch)
        known, unknown = self.taught.vectors(model), self.held_out.vectors(model)
        return {
            "taught": len(seeds),
            "held_out": len(truth),
            **scores(truth, knn(known, seeds, unknown), self.names, self.malicious),
            **geometry(unknown, truth),
            "learning_curve": curve,
            "seed_curve": seed_curve(known, seeds, unknown, truth, options.seed),
        }
