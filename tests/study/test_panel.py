"""A short panel of the user's own columns."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cytodiag
from cytodiag.api import studies

QUICK = {"folds": 4, "inner_folds": 3}


@pytest.fixture(scope="module")
def markers():
    """`twin` repeats `tau`. `kind` and `weak` add to it."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 20))).add_prefix("m")
    table = table.assign(tau=rng.normal(size=400), weak=rng.normal(size=400))
    table = table.assign(
        twin=table["tau"] + rng.normal(size=400) / 5, kind=rng.choice([*"pqrs"], 400)
    )
    score = 2 * table["tau"] + 0.9 * table["weak"] + 2.2 * table["kind"].isin([*"ps"]) - 1
    return table.assign(diagnosis=(rng.logistic(size=400) < score).astype(int))


def test_a_repeated_column_is_passed_over_and_a_category_counts_once(markers):
    result = cytodiag.compare(markers, models="auto,svm", features=3, **QUICK)
    columns = set(result.summary["panel"]["columns"])
    assert columns - {"tau", "twin"} == {"weak", "kind"}
    stable = result.summary["stability"]
    assert stable["auto"]["features"] == stable["svm"]["features"]
    assert result.panel.loc["kind", "folds"] == 4
    assert "kind (4)" in " ".join(str(result).split())


def test_chi_square_stays_available(markers):
    options = {"models": "logistic", "features": 2, "selection": "chi-square"}
    panel = cytodiag.compare(markers, **options, **QUICK).summary["panel"]
    assert set(panel["columns"]) == {"tau", "twin"}


def test_reference_columns_come_on_top(markers):
    model = cytodiag.train(markers, model="logistic", features=2, reference="m3,twin", **QUICK)
    assert {own["name"] for own in model.summary["features"]} == {"m3", "twin", "weak", "kind"}


def test_a_result_may_rest_on_the_only_column_beside_the_reference(markers):
    options = {"models": "logistic", "features": 1, "reference": "m0,m1", **QUICK}
    table = markers[["m0", "m1", "tau", "diagnosis"]]
    assert cytodiag.compare(table, **options).summary["rests_on"]["column"] == "tau"
    with pytest.raises(cytodiag.InputError, match="no column to choose from"):
        cytodiag.compare(table.drop(columns="tau"), **options)


def test_each_point_of_the_curve_is_the_study_of_that_size(markers):
    result = cytodiag.compare(markers, models="logistic", features="1,3,all", **QUICK)
    sizes = result.summary["panel"]["sizes"]
    assert [size["size"] for size in sizes] == [1, 3, 24]
    for size, features in zip(sizes, (1, 3, None), strict=True):
        alone = cytodiag.compare(markers, models="logistic", features=features, **QUICK)
        assert size["auc"] == approx(alone.summary["models"]["logistic"]["auc"])
    assert sizes[1]["folds"] == 4
    assert "figure-panel-sizes.svg" in result.files()


def test_noise_gives_no_skill_and_no_false_confidence():
    x = np.random.default_rng(0).normal(size=(120, 1000))
    result = cytodiag.compare(x, np.arange(120) % 2, models="logistic", features=5)
    found = result.summary["models"]["logistic"]
    assert found["auc"]["value"] == approx(0.5, abs=0.12)
    assert found["brier"]["value"] < 0.275  # the inner folds did not flatter the panel


@pytest.mark.parametrize(
    "options",
    [
        {"features": 3},
        {"model": "points"},
        {"model": "logistic", "config": {"logistic": {"features": [4]}}},  # as 0.1.0 selected
    ],
)
def test_a_model_needs_only_its_columns_and_keeps_its_risks(markers, options, monkeypatch):
    monkeypatch.setattr(studies, "narrowed", lambda model: model)
    whole = cytodiag.train(markers, **options, **QUICK)
    model = cytodiag.load(whole.to_bytes())
    needed = [own["name"] for own in model.summary["features"]]
    assert len(needed) <= 5 < len(whole.summary["features"])
    expected = whole.predict(markers)["p_1"].to_numpy()
    for cases in markers[needed], markers, markers.drop(columns="diagnosis").to_numpy():
        assert model.predict(cases)["p_1"].to_numpy() == approx(expected)
    assert model.summary["rule"] == whole.summary["rule"]
    assert cytodiag.validate(model, markers[[*needed, "diagnosis"]]).summary["refused"]["rows"] == 0


def test_both_numbers_of_a_pair_are_one_column(markers):
    pressure = (120 + 10 * markers["tau"]).round().astype(int).astype(str) + "/"
    pressure += (80 + 8 * markers["weak"]).round().astype(int).astype(str)
    table = markers.drop(columns=["tau", "twin", "weak"]).assign(bp=pressure)
    model = cytodiag.train(table, model="logistic", features=2, **QUICK)
    assert model.summary["panel"] == {"bp": 4, "kind": 4}
    assert model.predict(table[["bp", "kind"]])["decision"].notna().all()


def test_several_classes_share_one_panel(markers):
    table = markers.assign(
        diagnosis=np.where(
            markers["m7"] + markers["m8"] / 2 > 0.7, "c", markers["diagnosis"].astype(str)
        )
    )
    model = cytodiag.train(table, model="logistic", features=3, all_classes=True, **QUICK)
    assert len(model.summary["features"]) == 3
    assert "m7" in model.summary["panel"]
