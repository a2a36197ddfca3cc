"""How `auto` weighs its members, from their inner out-of-fold log odds."""

import numpy as np

from cytodiag.arrays import Bools, Floats


def blend(log_odds: Floats, y: Bools) -> tuple[Floats, float]:
    """Weights for the lines of (members, rows), and an intercept."""
    return np.full(len(log_odds), 1 / len(log_odds)), 0.0
