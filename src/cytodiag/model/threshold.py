"""The Neyman-Pearson threshold (Tong, Feng and Li) for a required sensitivity."""

import numpy as np
from scipy.special import bdtr

from cytodiag.arrays import Floats, Ints

RISK = 0.05  # of the true sensitivity falling short


def neyman_pearson(risks: Floats, sensitivity: float) -> tuple[float, float]:
    """From independent held-out risks of positive cases: the cut and the sensitivity it supports.

    With too few cases for `sensitivity` the cut is the lowest risk, which supports less.
    """
    cases = len(risks)
    rank = int((bdtr(np.arange(cases), cases, 1 - sensitivity) <= RISK).sum())
    cut = float(np.sort(risks)[max(rank, 1) - 1])
    return cut, sensitivity if rank else RISK ** (1 / cases)


def one_row_each(patients: Ints, seed: int) -> Ints:
    """A random row of each patient, since a patient's rows are not independent cases."""
    shuffled = np.random.default_rng(seed).permutation(len(patients))
    return shuffled[np.unique(patients[shuffled], return_index=True)[1]]
