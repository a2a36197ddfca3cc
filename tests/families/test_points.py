import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import cytodiag
from cytodiag.families.points import points_of


def planted(rows, seed=0):
    """Three of eight columns matter: from 60, from 4, and when present."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 8))
    x[:, 1], x[:, 4], x[:, 6] = rng.integers(30, 90, rows), rng.integers(1, 7, rows), x[:, 6] > 0.5
    marks = np.column_stack([x[:, 1] >= 60, x[:, 4] >= 4, x[:, 6]])
    risk = expit(marks @ [2.4, -1.6, 0.8] - 1)
    return x, marks, risk, rng.random(rows) < risk


def test_points_agrees_with_a_regression_that_knows_the_cuts(fitted):
    x, marks, _, y = planted(6000)
    pipeline = fitted("points", x, y, scaling="raw", features=3, cuts=1)
    cuts = pipeline.state["cards"][0]["cuts"]
    assert sorted(cuts[np.isfinite(cuts)]) == [1, 4, 60]
    assert pipeline.selected_features().tolist() == [1, 4, 6]
    oracle = LogisticRegression(C=100).fit(marks, y).predict_proba(marks)[:, 1]
    assert_allclose(expit(pipeline.score(x)[0]), oracle, atol=0.03)


def test_labels_may_be_fractions(fitted):
    x, _, risk, _ = planted(2000)
    assert_allclose(expit(fitted("points", x, risk, scaling="raw").score(x)[0]), risk, atol=0.02)


def test_both_ends_of_a_range_can_score(fitted):
    rng = np.random.default_rng(0)
    x = rng.normal(80, 20, (1000, 10))
    y = rng.random(1000) < np.where(np.abs(x[:, 3] - 80) > 20, 0.6, 0.1)
    card = fitted("points", x, y, scaling="raw", features=1).state["cards"][0]
    low, usual, high = points_of(card, np.array([[40.0], [80], [120]]))[:, 0]
    assert card["columns"].tolist() == [3] and low > usual == 0 < high


@pytest.mark.parametrize(("features", "cuts", "points"), [(1, 1, 1), (2, 2, 3), (4, 3, 5)])
def test_a_card_keeps_within_its_limits(fitted, cohort, features, cuts, points):
    settings = {"features": features, "cuts": cuts, "points": points}
    card = fitted("points", *cohort[:2], scaling="raw", **settings).state["cards"][0]
    assert 1 <= len(card["columns"]) <= features
    assert np.isfinite(card["cuts"]).sum(axis=1).max() <= cuts
    assert card["points"].min() == 0 and card["points"].max() <= points
    assert all(cut == float(f"{cut:.2g}") for cut in card["cuts"].ravel())


def clinic(rows, seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "age": rng.integers(30, 90, rows).astype(float),
            "lactate": rng.integers(1, 40, rows) / 100,  # many values lie right on a cut
            "pain": rng.choice(["none", "dull", "sharp", "burning"], rows),
            "stage": rng.choice(["I", "II", "III", "IV"], rows),
            "smoker": rng.integers(0, 2, rows).astype(float),
            "noise": rng.normal(size=rows),
        }
    )
    signal = table.age / 15 + 8 * table.lactate + 1.5 * table.smoker
    signal += 2 * table.pain.isin(["sharp", "none"]) + 1.5 * table.stage.isin(["III", "IV"])
    ill = np.where(rng.logistic(size=rows) < signal - 8.5, "ill", "well")
    return table.mask(rng.random(table.shape) < 0.04), ill


def by_hand(printed, case):
    """The risk and the decision, from nothing but the printed card."""
    items, totals = printed.split("Total points")
    total = 0
    for name, lines in re.findall(r"^  (\S+)\n((?:   .*\n)+)", items, re.MULTILINE):
        bands = re.findall(r"(\d+)  (.*)", lines)
        found = [int(points) for points, band in bands if holds(band, case[name])]
        (points,) = found or [int(bands[-1][0])]  # a new category counts as missing
        total += points
    risk, decision = re.search(rf"^ +{total} +(\S+)% +(.*)", totals, re.MULTILINE).groups()
    return float(risk) / 100, decision


def holds(band, value):
    if pd.isna(value) or isinstance(value, str):
        return ("missing" if pd.isna(value) else value) in band.split("; ")
    low, high = re.match(r"([\d.]+) (to|or)", band), re.search(r"under (.*)", band)
    if not (low or high):
        return band == f"{value:g}"
    return (not low or value >= float(low[1])) and (not high or value < float(high[1]))


def test_the_printed_card_is_what_predict_computes():
    model = cytodiag.train(*clinic(600, 0), positive="ill", model="points", folds=2)
    items = [item["feature"] for item in model.summary["card"]["items"]]
    assert items == ["age", "lactate", "pain", "stage", "smoker"]
    cases, labels = clinic(400, 1)
    updated = cytodiag.validate(model, cases, labels).updated_model
    cases.loc[0, "pain"] = "throbbing"
    for own in cytodiag.load(model.to_bytes()), updated:
        assert own.summary["rule"] in str(own)
        found = own.predict(cases).dropna(subset="decision")
        risks, decisions = zip(
            *(by_hand(own.summary["rule"], cases.loc[row]) for row in found.index), strict=True
        )
        assert len(found) > 390
        assert_allclose(risks, found["p_ill"], atol=5.1e-5)
        assert_array_equal(decisions, found["decision"])
