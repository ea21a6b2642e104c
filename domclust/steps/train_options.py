"""What a caller may choose about training. It is apart from the step, which loads torch."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class TrainOptions:
    """None stands for the store's setting."""

    loss: str | None = None
    architecture: str | None = None
    seed: int | None = None
    device: str | None = None
    days: int | None = None
    tuning: Mapping[str, Any] = field(default_factory=dict)  # other fields of embedding.options.Training
    force: bool = False  # start afresh, and use the model even if it does worse on held-out verdicts
    scheduler: str | None = None  # a Dask cluster to embed on
