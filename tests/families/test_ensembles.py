import numpy as np
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier


@pytest.fixture
def grades():
    """So few distinct values that every implementation has the same cuts to choose from."""
    rng = np.random.default_rng(0)
    x = rng.integers(1, 9, (500, 4)).astype(float)
    y = x[:, 0] + x[:, 1] * (x[:, 2] > 4) + rng.logistic(size=500) > 7
    return x[:400], y[:400], x[400:]


@pytest.mark.parametrize(("depth", "penalty", "leaf_weight"), [(1, 1, 1), (3, 1, 1), (4, 0, 3)])
def test_boosting_agrees_with_lightgbm(grades, fitted, depth, penalty, leaf_weight):
    x, y, _ = grades
    oracle = LGBMClassifier(
        n_estimators=30,
        learning_rate=0.1,
        max_depth=depth,
        num_leaves=2**depth,
        reg_lambda=penalty,
        min_child_weight=leaf_weight,
        min_child_samples=0,
        min_data_in_bin=1,
        n_jobs=1,
        verbose=-1,
    )
    expected = oracle.fit(x, y).booster_.predict(x, raw_score=True)
    settings = {"depth": depth, "penalty": penalty, "leaf_weight": leaf_weight}
    ours = fitted("boosting", x, y, trees=30, rate=0.1, rows=1, columns=1, **settings)
    assert_allclose(ours.score(x)[0], expected, atol=1e-5)


@pytest.mark.parametrize(
    ("cuts", "oracle"), [("best", RandomForestClassifier), ("random", ExtraTreesClassifier)]
)
@pytest.mark.parametrize("split", [2, 40])
def test_forest_agrees_with_scikit_learn(grades, fitted, cuts, oracle, split):
    """The draws differ, so two forests agree only as their trees average out."""
    x, y, new = grades
    # By weight, since a row that the bootstrap draws twice counts twice. It has no such rule for
    # `split`, for which about 63% of the draws are distinct rows.
    rows = max(2, round(split * 0.63)) if cuts == "best" else split
    theirs = oracle(200, min_weight_fraction_leaf=2.5 / 400, min_samples_split=rows, random_state=0)
    ours = fitted("forest", x, y, trees=2000, leaf=3, split=split, cuts=cuts)
    gaps = expit(ours.score(new)[0]) - theirs.fit(x, y).predict_proba(new)[:, 1]
    assert np.abs(gaps).mean() < 0.02
    assert abs(gaps.mean()) < 0.01
