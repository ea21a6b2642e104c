"""The settings of a training run. Free of torch, so that the command line can show their defaults."""

from dataclasses import dataclass

from domclust.embedding.losses import LOSSES
from domclust.errors import UsageError, require_known

INDEXES = ("kmeans", "spectral")
LARGEST_BATCH = 4096  # the losses compare every two bags of a batch


@dataclass(frozen=True)
class Training:
    loss: str = "contrastive"
    steps: int = 100
    batch: int = 50
    rate: float = 1e-3
    seed: int = 0
    temperature: float = 0.5  # contrastive
    neighbours: int = 30  # contrastive: how many of the nearest bags count as positives
    duplicates: float = 1.0  # contrastive: bags with a cosine above this before training are positives too
    random_bags: int = 16  # cpc-random: K
    push: float = 1.0  # triplet: c
    centres: int = 2  # magnet: K, for each class
    gap: float = 1.0  # magnet: alpha
    refresh: int = 25  # magnet: steps between refreshes of the cluster index
    index: str = "kmeans"  # magnet: how a class is clustered

    def __post_init__(self) -> None:
        require_known("loss", self.loss, LOSSES)
        require_known("index", self.index, INDEXES)
        if self.steps < 0 or not 2 <= self.batch <= LARGEST_BATCH:
            raise UsageError(f"steps must be 0 or more, and batch from 2 to {LARGEST_BATCH:,}.")
        if not 0 <= self.gap < float("inf"):
            raise UsageError(f"gap must be a number from 0 up, not {self.gap}.")
        for name in ("rate", "temperature", "random_bags", "push", "centres", "refresh"):
            if not 0 < getattr(self, name) < float("inf"):
                raise UsageError(f"{name.replace('_', '-')} must be a number above 0, not {getattr(self, name)}.")
