"""A Gaussian mixture fitted by EM, with or without some labels.

Component k has a weight, a Gaussian, and a share b_ky of each class y, so that a class may take many components. EM
raises   sum_unlabelled log sum_k w_k N(x | k)  +  alpha sum_labelled log sum_k w_k N(x | k) b_ky.
A Gaussian's log density is linear in the moments (1, x, xx'), so each of the two steps is one matrix product.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.integer[Any]]

TINY = 1e-10
CHUNK = 8192  # rows whose moments are held at once when predicting


@dataclass
class Gaussians:
    weights: Floats
    means: Floats
    covariances: Floats
    votes: Floats  # components by classes: how many labelled rows each explains
    ridge: float
    trace: list[float] = field(default_factory=list)  # the objective for each unit of weight, at each iteration

    @classmethod
    def maximise(cls, moments: Floats, memberships: Floats, votes: Floats, ridge: float) -> "Gaussians":
        """The M step, from weighted memberships (components by rows)."""
        width = int(np.sqrt(2 * moments.shape[1])) - 1
        upper = np.triu_indices(width + 1)
        sums = np.empty((len(memberships), width + 1, width + 1))
        sums[:, upper[0], upper[1]] = sums[:, upper[1], upper[0]] = memberships @ moments
        mass = sums[:, 0, 0] + TINY
        sums /= mass[:, None, None]
        means = sums[:, 0, 1:]
        covariances = sums[:, 1:, 1:] - means[:, :, None] * means[:, None, :] + ridge * np.eye(width)
        return cls(mass / mass.sum(), means, covariances, votes, ridge)

    def log_joint(self, moments: Floats) -> Floats:
        """log w_k N(x | k), components by rows, as expected under the ridge's noise, so that EM never loses ground."""
        count, width = self.means.shape
        precisions = np.linalg.inv(self.covariances)
        shifts = np.einsum("kij,kj->ki", precisions, self.means)
        constant = (shifts * self.means).sum(1) + self.ridge * np.trace(precisions, axis1=1, axis2=2)
        constant += np.linalg.slogdet(self.covariances)[1] + width * np.log(2 * np.pi)
        form = np.zeros((count, width + 1, width + 1))
        form[:, 0, 0] = np.log(self.weights) - constant / 2
        form[:, 0, 1:] = shifts
        form[:, 1:, 1:] = precisions * (np.eye(width) / 2 - 1)
        return form[:, *np.triu_indices(width + 1)] @ moments.T

    def log_joints(self, points: Floats) -> Iterator[Floats]:
        return (self.log_joint(moments_of(points[start : start + CHUNK])) for start in range(0, len(points), CHUNK))

    def explain(self, points: Floats, table: Floats) -> tuple[Floats, Floats]:
        """Each point's log density, and the rows of `table` (one a component) averaged by its memberships."""
        densities, averages = [], []
        for memberships in self.log_joints(points):
            densities.append(normalise(memberships))
            averages.append(memberships.T @ table)
        return np.concatenate(densities), np.concatenate(averages)

    def bic(self, rows: float) -> float:
        count, width = self.means.shape
        return float((count * (width + 1) * (width + 2) / 2 - 1) * np.log(rows) - 2 * rows * self.trace[-1])


def moments_of(points: Floats) -> Floats:
    extended = np.vstack([np.ones(len(points)), points.T])
    return np.vstack([extended[index] * extended[index:] for index in range(len(extended))]).T


def normalise(logs: Floats) -> Floats:
    """Turn each column of logarithms into probabilities, in place, and return the logarithm of its total."""
    peak = logs.max(0)
    logs -= peak
    np.exp(np.maximum(logs, -100, out=logs), out=logs)  # subnormal numbers would slow the next product
    total = logs.sum(0)
    logs /= total
    return np.asarray(peak + np.log(total))


def expectation_maximisation(
    moments: Floats, start: Labels, labels: Labels, alpha: float, ridge: float, tolerance: float, iterations: int
) -> Gaussians:
    """From a component for each row, until an iteration gains less than `tolerance`. A label of -1 is unknown."""
    known = np.flatnonzero(labels >= 0)
    classes = np.eye(labels.max() + 1)[labels[known]]
    weights = np.where(labels >= 0, alpha, 1.0)
    memberships = (np.arange(start.max() + 1)[:, None] == start).astype(float)
    trace: list[float] = []
    for _ in range(iterations):
        votes = memberships[:, known] @ classes
        memberships[:, known] *= alpha
        model = Gaussians.maximise(moments, memberships, votes, ridge)
        memberships = model.log_joint(moments)
        memberships[:, known] += np.log((votes + TINY) / (votes + TINY).sum(1, keepdims=True))[:, labels[known]]
        trace.append(float(normalise(memberships) @ weights / weights.sum()))
        if len(trace) > 1 and trace[-1] - trace[-2] < tolerance:
            break
    model.trace = trace
    return model
