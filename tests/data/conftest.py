import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def frame(rng):
    """A clean cohort of 120 rows, to which a test adds its own trouble."""
    ill = rng.permutation(120) < 48
    return pd.DataFrame(
        {
            "age": rng.integers(30, 80, 120).astype(float),
            "size": (rng.normal(20, 3, 120) + 3 * ill).round(2),
            "smoker": rng.choice(["never", "former", "current"], 120),
            "diagnosis": np.where(ill, "M", "B"),
        }
    )
