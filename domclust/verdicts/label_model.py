"""A generative label model: how far to trust each rule, learnt without labels from how the rules overlap.

Each row has a hidden verdict, and each rule fires with one chance on malicious rows and another on legitimate ones.
That a rule stays silent is evidence too, which is what makes rules that vote only one way learnable. EM fits the
chances, under a prior on each rule's precision that decides whatever the overlaps cannot, as with one or two rules.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from domclust.clustering.gaussians import Floats, Labels
from domclust.verdicts.rules import Votes

PRIOR = 0.8  # the precision of a rule that nothing confirms or contradicts
# The prior counts as this many rows, plus this share of the rule's own. Real rules are never quite independent, so
# more traffic alone must not make their agreement a certainty.
PRIOR_ROWS, PRIOR_SHARE = 10, 0.2
FLOOR = 0.51  # a rule is never turned against its author


@dataclass(frozen=True)
class LabelModel:
    precision: Floats  # for each rule, the chance that its vote is right
    malicious: Floats  # for each row; NaN where no rule fires


def fit_label_model(votes: Votes, iterations: int = 200) -> LabelModel:
    fired, rows, counts = _patterns(votes)
    accuses = (votes > 0).any(0)
    fires = counts @ fired
    coverage = fires / max(len(votes), 1)
    strength = PRIOR_ROWS + PRIOR_SHARE * fires
    malicious = expit(fired @ np.where(accuses, 1, -1) * logit(PRIOR))
    for _ in range(iterations):
        balance = (counts @ malicious + 1) / (len(votes) + 2)
        hits = (counts * malicious) @ fired
        precision = ((np.where(accuses, hits, fires - hits) + strength * PRIOR) / (fires + strength)).clip(FLOOR)
        share = np.where(accuses, precision, 1 - precision)
        if_malicious = (coverage * share / balance).clip(1e-9, 0.999)
        if_legitimate = (coverage * (1 - share) / (1 - balance)).clip(1e-9, 0.999)
        silence = logit(balance) + (np.log1p(-if_malicious) - np.log1p(-if_legitimate)).sum()
        malicious = expit(silence + fired @ (logit(if_malicious) - logit(if_legitimate)))
    # A row is no surer than the best rule that speaks for it, and takes no verdict that no rule gave it.
    highest, lowest = ((fired * precision * side).max(1, initial=1 - FLOOR) for side in (accuses, ~accuses))
    malicious = np.where(fired.any(1), malicious.clip(1 - lowest, highest), np.nan)
    return LabelModel(precision, malicious[rows])


def _patterns(votes: Votes) -> tuple[Floats, Labels, Labels]:
    """The distinct sets of rules that fire together, each row's set, and how many rows have each."""
    packed = np.ascontiguousarray(np.packbits(votes != 0, axis=1))
    keys = packed.view(f"V{packed.shape[1]}")[:, 0]
    _, first, rows, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    return (votes[first] != 0).astype(float), rows, counts
