import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def cohort():
    """120 rows with a real signal, a text category and missing cells."""
    rng = np.random.default_rng(0)
    ill = np.arange(120) % 3 == 0
    frame = pd.DataFrame(rng.normal(size=(120, 3)) + np.outer(ill, [1.5, 1, 0]), columns=[*"abc"])
    frame = frame.mask(rng.random(frame.shape) < 0.05)
    return frame.assign(
        grade=rng.choice(["low", "mid", "high"], 120), diagnosis=np.where(ill, "yes", "no")
    )
