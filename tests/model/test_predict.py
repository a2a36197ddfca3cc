from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, logit

import cytodiag
from cytodiag import InputError
from cytodiag.model.explaining import contributions


def test_new_cases_are_scored_well_and_none_is_refused(model, wdbc):
    table = model.predict(wdbc[1])
    assert list(table) == ["row", "p_malignant", "decision", "uncertain", "flags"]
    assert (table["decision"] == wdbc[1]["diagnosis"]).mean() > 0.9
    assert table["decision"].notna().all()
    called, risk = table["decision"] == "malignant", table["p_malignant"]
    assert called.equals(risk >= model.summary["threshold"])
    assert table["uncertain"].equals(risk.between(0.1, 0.9) | (called != (risk >= 0.5)))


def test_the_stored_estimate_is_the_one_that_compare_reports(model, wdbc):
    compared = cytodiag.compare(wdbc[0], models="auto", folds=3).summary
    assert model.summary["performance"] == compared["models"]["auto"]


def test_a_row_scores_the_same_alone_and_whatever_the_columns_order(model, wdbc):
    batch = model.predict(wdbc[1].head(8), explain=True)
    alone = model.predict(wdbc[1].iloc[[5], ::-1].assign(extra="x"), explain=True)
    assert alone["p_malignant"][5] == pytest.approx(batch["p_malignant"][5], rel=1e-10)
    assert alone["explanation"][5] == batch["explanation"][5]
    with pytest.raises(InputError, match="worst area"):
        model.predict(wdbc[1].drop(columns="worst area"))


@pytest.mark.parametrize(
    ("spoil", "flag"),
    [
        (lambda row: row * np.nan, "refused: mostly blank"),
        (lambda row: row.mask(np.arange(30) < 16), "refused: mostly blank"),
        (lambda row: row * 100, "refused: implausible"),
        (lambda row: row / 100, "refused: implausible"),
        (lambda row: row * 1e300, "refused: implausible"),
        (lambda row: row.mask(row.index == "mean area", row * 100), "far outside range: mean area"),
        (lambda row: row.mask(row.index == "mean area", -row), "far outside range: mean area"),
    ],
)
def test_a_blank_or_wild_row_gets_no_decision_and_the_batch_goes_on(model, wdbc, spoil, flag):
    cases = wdbc[1].drop(columns="diagnosis").head(3)
    cases.loc[1] = spoil(cases.loc[1])
    table = model.predict(cases, explain=True)
    assert table["decision"].isna().tolist() == [False, True, False]
    assert flag in table["flags"][1]
    assert table["uncertain"][1]
    assert np.isnan(table["p_malignant"][1])


def test_rows_as_blank_as_the_training_rows_are_scored_but_never_an_empty_one(wdbc):
    sparse = wdbc[0].copy()
    sparse.iloc[::4, :20] = np.nan
    model = cytodiag.train(sparse, model="logistic", folds=2)
    assert model.predict(sparse)["decision"].notna().all()
    assert model.predict(dict.fromkeys(sparse.columns))["decision"].isna().all()


def test_a_doubtful_cell_is_flagged_by_column_and_still_scored(model, wdbc):
    case = wdbc[0].iloc[0].to_dict() | {"mean area": None, "worst area": 6000, "area error": "n.d."}
    (row,) = model.predict(case).itertuples()
    assert row.decision == "malignant"
    assert row.flags == "outside range: worst area; not a number: area error; imputed: mean area"


def test_another_prevalence_moves_risks_and_no_decision(model, wdbc):
    usual, rare = model.predict(wdbc[1]), model.predict(wdbc[1], prevalence=0.01)
    shift = logit(0.01) - logit((wdbc[0]["diagnosis"] == "malignant").mean())
    assert_allclose(rare["p_malignant"], expit(logit(usual["p_malignant"]) + shift), rtol=1e-4)
    assert rare[["decision", "uncertain"]].equals(usual[["decision", "uncertain"]])
    with pytest.raises(InputError, match="fraction"):
        model.predict(wdbc[1], prevalence=5)


def test_contributions_add_up_to_the_log_odds(model, wdbc):
    cases = wdbc[1].head(10)
    start = logit(model.predict(cases)["p_malignant"]) - model.explain(cases).sum(axis=1)
    assert np.ptp(start) < 1e-6


def test_contributions_are_the_exact_shapley_values_under_pairwise_interactions():
    def log_odds(x):
        a, b, c, d = np.nan_to_num(x, nan=0.5).T
        return a * b - 2 * np.tanh(c) * a + d

    case, exact = np.array([1.0, -2, 3, np.nan]), np.zeros(4)
    for order in permutations(range(4)):
        known = np.full((1, 4), np.nan)
        for at in order:
            before = log_odds(known)[0]
            known[0, at] = case[at]
            exact[at] += (log_odds(known)[0] - before) / 24
    assert_allclose(contributions(log_odds, case[None])[0], exact, atol=1e-12)


def test_a_new_category_is_flagged():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(60, 9, 200), "stage": rng.choice([*"ABC"], 200)})
    frame["outcome"] = rng.random(200) < expit((frame["age"] - 60) / 9 + (frame["stage"] == "C"))
    model = cytodiag.train(frame, model="logistic")
    table = model.predict([{"age": 71, "stage": "C"}, {"age": 71, "stage": "D"}])
    assert table["flags"].tolist() == ["", "unseen category: stage"]


def test_validation_uses_the_saved_threshold(model, wdbc):
    point = cytodiag.validate(model, wdbc[1]).summary["performance"]["operating_point"]
    called, ill = (
        model.predict(wdbc[1])["decision"] == "malignant",
        wdbc[1]["diagnosis"] != "benign",
    )
    assert point["confusion"]["tp"] == (called & ill).sum()
    assert point["confusion"]["fp"] == (called & ~ill).sum()
