import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def clinic():
    """A table with text, missing cells and pandas's own dtypes, and an outcome in words."""
    rng = np.random.default_rng(0)
    size, margin = rng.normal(20, 4, 240).round(1), rng.choice(["smooth", "spiky", "lobed"], 240)
    ill = (size - 20) / 2 + 5 * (margin == "spiky") + rng.logistic(size=240) / 2 > 2
    X = pd.DataFrame(
        {
            "size": size,
            "margin": margin,
            "age": pd.array(rng.integers(30, 80, 240), "Int64"),
            "scanner": pd.Categorical(rng.choice([10, 20, 30], 240)),
            "smoker": rng.random(240) < 0.3,
        }
    )
    X.loc[3, "size"] = X.loc[5, "margin"] = X.loc[7, "age"] = X.loc[9, "scanner"] = None
    return X, pd.Series(np.where(ill, "cancer", "healthy"))
