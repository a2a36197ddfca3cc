"""How well risks order the cases: the AUC and the curves behind it."""

import numpy as np

from cytodiag.arrays import Bools, Floats


def auc(y: Bools, risk: Floats) -> float:
    """The chance that a positive case outranks a negative one, with a tie counting half."""
    return float(_share_below(np.sort(risk[y]), risk[~y]).mean())


def auc_influence(y: Bools, risk: Floats) -> Floats:
    """Each row's share in the AUC's sampling error, from DeLong's placement values."""
    positives, negatives = risk[y], risk[~y]
    above, below = _share_below(positives, negatives), 1 - _share_below(negatives, positives)
    influence = np.empty(len(y))
    influence[y] = (above - above.mean()) / len(positives)
    influence[~y] = (below - below.mean()) / len(negatives)
    return influence


def _share_below(values: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    ranks = others.searchsorted(values, "left") + others.searchsorted(values, "right")
    return ranks / (2 * len(others))


def positives_at(y: Bools, risk: Floats, thresholds: Floats) -> tuple[Floats, Floats]:
    """The true and the false positives when risks at or above each threshold are called so."""
    positives, negatives = np.sort(risk[y]), np.sort(risk[~y])
    return (
        len(positives) - positives.searchsorted(thresholds),
        len(negatives) - negatives.searchsorted(thresholds),
    )
