"""What the judged domains say about the others, as a few numbers that confidence is computed from."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from domclust.embedding.neighbours import Rows, Vectors
from domclust.verdicts.panel import NEAR, RIDGE, Mask, Panel

FALLOFF = 0.07  # a witness this much less similar counts e times less
THIN = 1.6  # below this evidence, a domain's traffic says next to nothing
BLOCK = 16_000


def signals(panel: Panel, domains: pl.DataFrame, rows: Rows) -> pl.DataFrame:
    """For each of `rows`: its likeliest `malicious` and `class`, and the signals.

    `domains` has `clients` and `cluster`. `class` is null where no category fits the verdict. `behind` holds the rows
    of the judged domains that speak for the verdict, and -1 where there are fewer than three. A judged domain is
    `contradicted` if its two nearest witnesses are near, and both have the other verdict.
    """
    clusters = domains["cluster"].fill_null(0).to_numpy()
    verdicts = np.zeros(len(domains), np.int8)
    verdicts[panel.seeds.rows] = np.where(panel.seeds.accused, 1, -1)
    # scipy's products use one core, so the blocks run side by side, and the other libraries keep to one core too.
    with (
        threadpool_limits(1, "blas"),
        ThreadPoolExecutor(2, initializer=threadpool_limits, initargs=(1, "openmp")) as pool,
    ):
        blocks = np.array_split(rows, len(rows) // BLOCK + 1)
        found = pl.concat(list(pool.map(lambda block: _block(panel, clusters, verdicts, block), blocks)))
    return found.with_columns(clients=domains["clients"].gather(rows).clip(1, 50).log(), outbreak=panel.outbreak())


def _block(panel: Panel, clusters: Rows, verdicts: NDArray[np.int8], rows: Rows) -> pl.DataFrame:
    seeds, asked, every = panel.seeds, panel.points.take(rows), np.arange(len(rows))
    vote, (similarity, numbers) = panel.votes(asked), panel.witnesses(asked, rows)
    classes, sources = seeds.classes[numbers], seeds.rows[numbers]
    # A witness that has no part in the vote still casts about the vote that it would cast alone.
    alone = np.where(panel.silent[numbers], similarity**2 / (1 + RIDGE), -np.inf)
    choices, scores = np.hstack([np.broadcast_to(panel.voting, vote.shape), classes]), np.hstack([vote, alone])
    malicious = seeds.malicious[choices[every, scores.argmax(1)]]
    agrees = seeds.malicious[choices] == malicious[:, None]
    named = np.where(agrees & seeds.named[choices], scores, -np.inf)
    guess = choices[every, named.argmax(1)]
    for_verdict = np.maximum(
        (vote * agrees[:, : vote.shape[1]]).sum(1), np.where(agrees[:, vote.shape[1] :], alone, 0).max(1)
    )
    together = (clusters[sources] == clusters[rows, None]) & (clusters[rows, None] > 0) & (similarity > 0)
    weights = np.exp(similarity / FALLOFF)

    def about(name: str, own: Mask, rival: Mask, voted: Vectors) -> dict[str, Vectors]:
        best, backing = similarity * own, (weights * own).sum(1)
        return {
            f"{name}_vote": voted.clip(0, 1),
            f"{name}_nearest": best.max(1),
            f"{name}_support": (best * (own.cumsum(1, dtype=np.int8) <= 3)).sum(1) / 3,
            f"{name}_rival": (similarity * rival).max(1),
            f"{name}_cluster": (together & own).any(1).astype(np.float32) - (together & rival).any(1),
            f"{name}_agreement": backing / (backing + (weights * rival).sum(1)).clip(1),
        }

    same_verdict, same_class = seeds.accused[numbers] == malicious[:, None], classes == guess[:, None]
    other_class = ~same_class & (seeds.named[classes] | ~same_verdict)
    speaks = same_verdict & (similarity >= 0.6 * (similarity * same_verdict).max(1, keepdims=True))
    behind = np.where(speaks & (sources != rows[:, None]), sources, -1)
    opposed = (verdicts[sources[:, :2]] == -verdicts[rows, None]) & (similarity[:, :2] > NEAR + 0.1)
    evidence, variety, blind = asked.depth.T
    return pl.DataFrame(
        {
            "malicious": malicious,
            "class": pl.Series(guess).set(pl.Series(np.isinf(named.max(1))), None),
            "behind": np.take_along_axis(behind, np.argsort(behind < 0, axis=1, kind="stable")[:, :3], 1),
            "contradicted": opposed.sum(1) == 2,
            **about("verdict", same_verdict, ~same_verdict, for_verdict),
            **about("category", same_class, other_class, named.max(1)),
            "thin": (THIN - np.log(evidence.clip(1))).clip(0),
            "evidence": np.log(evidence.clip(1, 12)),
            "variety": np.log(variety),
            "blind": blind,
        }
    )
