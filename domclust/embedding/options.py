"""The settings of a training run. Free of torch, so that the command line can show their defaults."""

from dataclasses import dataclass

from domclust.embedding.losses import LOSSES
from domclust.errors import UsageError

INDEXES = ("kmeans", "spectral")


@dataclass(frozen=True)
class Training:
    loss: str = "contrastive"
    steps: int = 100
    batch: int = 50
    rate: float = 1e-3
    seed: int = 0
    temperature: float = 0.5  # contrastive
    neighbours: int = 30  # contrastive: how many of the nearest bags count as positives
    random_bags: int = 16  # cpc-random: K
    push: float = 1.0  # triplet: c
    centres: int = 2  # magnet: K, for each class
    gap: float = 1.0  # magnet: alpha
    refresh: int = 25  # magnet: steps between refreshes of the cluster index
    index: str = "kmeans"  # magnet: how a class is clustered

    def __post_init__(self) -> None:
        for name, known in (("loss", LOSSES), ("index", INDEXES)):
            if getattr(self, name) not in known:
                raise UsageError(f"Unknown {name} {getattr(self, name)!r}. Choose from: {', '.join(known)}.")
        for name in ("batch", "rate", "temperature", "random_bags", "push", "centres", "refresh"):
            if not 0 < getattr(self, name) < float("inf"):
                raise UsageError(f"{name.replace('_', '-')} must be a number above 0, not {getattr(self, name)}.")
