"""The EM report's method: standardise, project by PCA, and fit a Gaussian mixture to a bounded sample."""

from dataclasses import dataclass

import numpy as np

from domclust.clustering.gaussians import TINY, Floats, Gaussians, Labels, expectation_maximisation, moments_of
from domclust.errors import UsageError

COUNTS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)  # the numbers of components among which BIC chooses
MOST_COMPONENTS = 1000
MOST_DIMENSIONS = 64


@dataclass(frozen=True)
class MixtureOptions:
    components: int | None = None  # by BIC unless given
    dimensions: int = 12
    alpha: float = 30.0  # the weight of a labelled row
    ridge: float = 0.05  # added to each covariance, as a share of the mean variance
    floor: float = 0.2  # the least scale of a column, as a share of its range: a rare flag must not dominate
    restarts: int = 3
    tolerance: float = 1e-3
    iterations: int = 200
    sample: int = 10_000
    seed: int = 0

    def __post_init__(self) -> None:
        if self.components is not None and not 1 <= self.components <= MOST_COMPONENTS:
            raise UsageError(f"The number of components must be from 1 to {MOST_COMPONENTS}.")
        if not 1 <= self.dimensions <= MOST_DIMENSIONS:
            raise UsageError(f"The number of dimensions must be from 1 to {MOST_DIMENSIONS}.")
        if not 0 < self.alpha < np.inf:
            raise UsageError("alpha must be a number above 0.")


DEFAULT = MixtureOptions()


@dataclass(frozen=True)
class Projection:
    mean: Floats
    scale: Floats
    axes: Floats
    leftover: float  # the mean variance along the axes that were dropped

    @classmethod
    def fit(cls, vectors: Floats, options: MixtureOptions) -> "Projection":
        """The kept axes have a mean variance of 1."""
        mean = vectors.mean(0)
        scale = np.maximum(vectors.std(0), options.floor * np.ptp(vectors, axis=0))
        scale[scale < 1e-6 * np.abs(mean) + TINY] = np.inf  # constant, but for rounding
        standard = (vectors - mean) / scale
        variances, axes = np.linalg.eigh(standard.T @ standard / len(vectors))
        unit = variances[-options.dimensions :].mean() + TINY
        dropped = variances[: -options.dimensions] / unit
        leftover = dropped.sum() / max(len(dropped), 1) + options.ridge
        return cls(mean, scale * np.sqrt(unit), axes[:, -options.dimensions :], leftover)

    def __call__(self, vectors: Floats) -> Floats:
        axes = self.axes / self.scale[:, None]
        return np.asarray(vectors @ axes.astype(vectors.dtype) - self.mean @ axes)

    def lost(self, vectors: Floats) -> Floats:
        """Each row's squared distance from the kept axes."""
        parts = np.array_split(vectors, len(vectors) // 8192 + 1)
        whole = np.concatenate([np.square((part - self.mean) / self.scale).sum(1) for part in parts])
        return np.asarray(whole - np.square(self(vectors)).sum(1))


@dataclass(frozen=True)
class Mixture:
    projection: Projection
    restarts: list[Gaussians]

    @property
    def gaussians(self) -> Gaussians:
        """The likeliest of the restarts."""
        return max(self.restarts, key=lambda model: model.trace[-1])

    def assign(self, vectors: Floats) -> Labels:
        """Each row's likeliest component."""
        parts = self.gaussians.log_joints(self.projection(vectors))
        return np.concatenate([part.argmax(0) for part in parts])

    def classify(self, vectors: Floats) -> Floats:
        """Rows by classes, averaged over the restarts, whose disagreement is then uncertainty.

        Each component gives one vote to "unknown", so a row sums to less than 1 where labels are few.
        """
        points = self.projection(vectors)
        parts = (fit.explain(points, fit.votes / (fit.votes.sum(1, keepdims=True) + 1))[1] for fit in self.restarts)
        return np.asarray(sum(parts) / len(self.restarts))

    def surprise(self, vectors: Floats) -> Floats:
        """Minus the log density, up to a constant. What PCA drops counts too, since outliers often lie there."""
        density = self.gaussians.explain(self.projection(vectors), self.gaussians.votes)[0]
        return np.asarray(self.projection.lost(vectors) / (2 * self.projection.leftover) - density)


def fit_mixture(vectors: Floats, labels: Labels | None = None, options: MixtureOptions = DEFAULT) -> Mixture:
    """`labels` holds a class from 0 for each row, or -1. There must be a row."""
    from domclust.embedding.partition import kmeans  # slow to import, and most commands want only the options

    labels = np.full(len(vectors), -1) if labels is None else labels
    rows = _sample(labels, options)
    sample, labels = vectors[rows].astype(float), labels[rows]
    projection = Projection.fit(sample, options)
    points = projection(sample)
    moments = moments_of(points)

    def fit(count: int, restart: int = 0) -> Gaussians:
        start = kmeans(points, count, options.seed * options.restarts + restart)
        return expectation_maximisation(
            moments, start, labels, options.alpha, options.ridge, options.tolerance, options.iterations
        )

    fits: list[Gaussians] = []
    for count in [options.components] if options.components else COUNTS:
        fits.append(fit(count))
        best = int(np.argmin([model.bic(np.where(labels < 0, 1, options.alpha).sum()) for model in fits]))
        if best < len(fits) - 2:
            break
    restarts = [fit(len(fits[best].weights), restart) for restart in range(1, options.restarts)]
    return Mixture(projection, [fits[best], *restarts])


def _sample(labels: Labels, options: MixtureOptions) -> Labels:
    """Up to `sample` unlabelled rows, and as many labelled ones, shared evenly among the classes that need it."""
    shuffled = np.random.default_rng(options.seed).permutation(len(labels))
    share = max(options.sample // (labels.max() + 1 or 1), 1)
    return np.concatenate(
        [shuffled[labels[shuffled] == label][: options.sample if label < 0 else share] for label in np.unique(labels)]
    )


def mixture_clusters(vectors: Floats, options: MixtureOptions = DEFAULT) -> Labels:
    return fit_mixture(vectors, None, options).assign(vectors) if len(vectors) else np.zeros(0, int)


def class_probabilities(vectors: Floats, labels: Labels, options: MixtureOptions = DEFAULT) -> Floats:
    return fit_mixture(vectors, labels, options).classify(vectors) if len(vectors) else np.zeros((0, 0))


def anomaly_scores(vectors: Floats, seed: int = 0) -> Floats:
    """For each row, the share of rows that the mixture finds less surprising: near 1 is odd.

    Few components are used, so that a handful of outliers cannot get one of their own.
    """
    if not len(vectors):
        return np.zeros(0)
    options = MixtureOptions(components=min(8, len(vectors) // 50 + 1), restarts=1, sample=5000, seed=seed)
    surprise = fit_mixture(vectors, None, options).surprise(vectors).round(4)
    return np.searchsorted(np.sort(surprise), surprise) / len(surprise)
