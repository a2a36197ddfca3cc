from itertools import combinations

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier

from cytodiag.families.boosting import draw_pairs
from cytodiag.numerics.trees import LEAF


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


def test_boosting_on_pairs_is_lightgbm_on_the_sums_and_differences(grades, fitted):
    x, y, _ = grades
    made = [a + sign * b for a, b in combinations(x.T, 2) for sign in (1, -1)]
    wide = np.column_stack([x, *made])
    oracle = LGBMClassifier(
        n_estimators=30, max_depth=1, reg_lambda=1, min_child_weight=1, min_child_samples=0
    ).set_params(min_data_in_bin=1, n_jobs=1, verbose=-1)
    expected = oracle.fit(wide, y).booster_.predict(wide, raw_score=True)
    ours = fitted("boosting", x, y, trees=30, depth=1, rate=0.1, rows=1, columns=1, pairs=60)
    assert_allclose(ours.score(x)[0], expected, atol=1e-5)


@pytest.mark.parametrize(("columns", "count"), [(1, 0), (2, 2), (8, 56), (9, 60), (100_000, 60)])
def test_pairs_join_two_columns_and_never_repeat(columns, count):
    pairs = {tuple(pair) for pair in draw_pairs(columns, 60, seed=0).T}
    assert len(pairs) == count
    assert all(a != b and 0 <= min(a, b) <= max(a, b) < columns for a, b in pairs)


@pytest.mark.parametrize("shrink", [5, 100])
def test_a_shrunken_forest_follows_the_published_sum(grades, fitted, shrink):
    """Agarwal et al., "Hierarchical Shrinkage": each step on a path is divided by 1 + lambda/N."""
    x, y, new = grades
    plain = fitted("forest", x, y, trees=5).state
    mean = plain["value"][0]

    def vote(row, node):
        total = mean[node]
        while (column := plain["column"][node]) != LEAF:
            child = plain["children"][node, int(row[column] > plain["cut"][node])]
            total += (mean[child] - mean[node]) / (1 + shrink / plain["weight"][node])
            node = child
        return total

    votes = np.array([sum(vote(row, root) for root in plain["roots"]) for row in new])
    ours = fitted("forest", x, y, trees=5, shrink=shrink)
    assert_allclose(expit(ours.score(new)[0]), (votes + 0.5) / 6)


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
