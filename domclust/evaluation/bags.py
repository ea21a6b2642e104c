"""The thesis's experiment: embed bags, and classify held-out ones by their three nearest training bags."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from domclust.clustering.gaussians import Labels
from domclust.embedding.losses.base import loss_class
from domclust.embedding.options import Training
from domclust.embedding.ragged import embed
from domclust.embedding.table_networks import TABLE_NETWORKS
from domclust.embedding.tables import TableBags, standardise
from domclust.embedding.training import fit
from domclust.errors import DomclustError
from domclust.evaluation.metrics import average, geometry, knn, scores, stratified_folds


def cross_validate(
    bags: TableBags,
    labels: Labels,
    names: list[str],
    architecture: str,
    options: Training,
    folds: int = 5,
    on_fold: Callable[[], None] = lambda: None,
) -> dict[str, Any]:
    """Stratified cross-validation. Scaling, prototypes and weights are all fitted to the training folds alone."""
    if len(names) < 2 or len(bags) < 2 * folds:
        raise DomclustError(f"{folds} folds need {2 * folds} bags of two classes; it has {len(bags)} of {len(names)}.")
    places = stratified_folds(labels, folds, options.seed)
    guesses, shapes = np.zeros_like(labels), []
    for fold in range(folds):
        held = places == fold
        rows = torch.from_numpy(np.flatnonzero(~held))
        torch.manual_seed(options.seed)
        scaled = standardise(bags, rows)
        network = TABLE_NETWORKS[architecture](scaled.take(rows))
        prepared = network.bags(scaled)
        taught = torch.from_numpy(labels[~held]) if loss_class(options.loss).supervised else None
        fit(network, prepared.take(rows), options, taught)
        vectors = embed(network, prepared).numpy()
        guesses[held] = knn(vectors[~held], labels[~held], vectors[held])
        shapes.append(geometry(vectors[held], labels[held]))
        on_fold()
    return {"bags": len(bags)} | scores(labels, guesses, names) | average(shapes)
