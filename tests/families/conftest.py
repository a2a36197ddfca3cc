import numpy as np
import pytest

from cytodiag.families import FAMILIES
from cytodiag.fitting.pipeline import fit_pipeline
from cytodiag.fitting.search import candidate_of


@pytest.fixture
def cohort():
    """Training rows, their labels and new rows: correlated columns and overlapping classes."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(160, 5)) @ (np.eye(5) + rng.normal(size=(5, 5)) / 4)
    y = x[:, 0] - x[:, 1] + x[:, 2] ** 2 / 2 + rng.logistic(size=160) / 2 > 1
    return x[:120], y[:120], x[120:]


@pytest.fixture
def fitted():
    """One family fitted with the given settings, on unscaled columns unless they say otherwise."""

    def fit(name, x, y, seed=0, **settings):
        candidate = candidate_of(FAMILIES[name], {"scaling": "none"} | settings)
        return fit_pipeline(FAMILIES[name], candidate, x, y, {}, seed)

    return fit
