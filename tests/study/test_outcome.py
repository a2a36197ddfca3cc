"""The outcome's strata, questions and weights reach every stage."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, precision_score, recall_score, roc_auc_score

from cytodiag.data.loading import load_dataset
from cytodiag.data.outcome import Binary, Outcome
from cytodiag.fitting.calibration import calibrate
from cytodiag.model.blend import blend
from cytodiag.model.threshold import neyman_pearson
from cytodiag.options import Design, ModelOptions, Resources
from cytodiag.stats.calibration import calibration
from cytodiag.stats.metrics import measure
from cytodiag.stats.samples import Sample
from cytodiag.stats.usefulness import decision_curve, net_benefit
from cytodiag.study.lineup import make_lineup
from cytodiag.study.nested import NestedValidation
from cytodiag.study.runner import running
from cytodiag.summary.comparison import summarise

RANDOM = np.random.default_rng(0)
Y = RANDOM.random(200) < 0.4
SCORES = RANDOM.normal(size=(3, 200)).round(1) + Y * np.array([[1.5], [1], [0.2]])
COPIES = RANDOM.integers(0, 4, 200)
ROWS = np.repeat(np.arange(200), COPIES)
WEIGHTED, REPEATED = Binary(Y, COPIES.astype(float)), Binary.of(Y[ROWS])


def study(dataset, question=0):
    with running(dataset, Resources(jobs=1)) as runner:
        nested = NestedValidation(runner, Design(folds=4))
        return nested.studies(make_lineup(ModelOptions(models="logistic")))[question]


def test_a_weight_counts_as_so_many_rows_in_calibration_and_blending():
    np.testing.assert_allclose(
        calibrate(SCORES, WEIGHTED), calibrate(SCORES[:, ROWS], REPEATED), atol=1e-4
    )
    ours, expected = blend(SCORES, WEIGHTED, 1), blend(SCORES[:, ROWS], REPEATED, 1)
    assert [*ours[0], ours[1]] == approx([*expected[0], expected[1]], abs=1e-4)


def test_weighted_measures_agree_with_scikit_learn():
    risk, sample = expit(SCORES[0] - 1), Sample(WEIGHTED, np.arange(200))
    found = measure(sample, risk[None])
    for name, oracle, given in (
        ("auc", roc_auc_score, risk),
        ("brier", brier_score_loss, risk),
        ("sensitivity", recall_score, risk >= 0.5),
        ("precision", precision_score, risk >= 0.5),
    ):
        assert found[name]["value"] == approx(oracle(Y, given, sample_weight=COPIES))
    fit = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risk)[:, None], Y, COPIES)
    assert calibration(sample, risk[None])["slope"]["value"] == approx(fit.coef_[0, 0], rel=1e-4)
    benefit = decision_curve(REPEATED, risk[ROWS], np.array([0.2]))
    assert net_benefit(sample, risk[None], 0.2)["value"] == approx(benefit[0])
    assert decision_curve(WEIGHTED, risk, np.array([0.2])) == approx(benefit)


def test_a_weighted_patient_is_as_uncertain_as_their_repeated_rows():
    risk, known = expit(SCORES[0] - 1), COPIES > 0
    ours = measure(Sample(WEIGHTED, np.arange(200)).subset(known), risk[None, known])
    expected = measure(Sample(REPEATED, ROWS), risk[None, ROWS])
    for name in ours:
        assert ours[name] == approx(expected[name])


def test_the_threshold_keeps_its_promise_for_the_weighted_population():
    """Low scorers are seen a third as often, and weigh three times as much."""
    rng, kept = np.random.default_rng(0), []
    for _ in range(300):
        scores = rng.random(900)
        seen = (scores > 0.5) | (rng.random(900) < 1 / 3)
        cut, _ = neyman_pearson(scores[seen], np.where(scores[seen] > 0.5, 1.0, 3.0), 0.8)
        kept.append(1 - cut)
    assert np.mean(kept) == approx(0.83, abs=0.01)
    assert np.mean(np.array(kept) >= 0.8) > 0.85


def test_rows_without_weight_change_no_risk_and_no_measure(cohort):
    dataset, weights = load_dataset(cohort), np.where(np.arange(120) % 10 == 1, 0.0, 1.0)
    dataset = replace(dataset, outcome=replace(dataset.outcome, weights=weights))
    spoilt = replace(dataset, x=np.where(weights[:, None], dataset.x, dataset.x[::-1]))
    ours, theirs = (summarise(study(d))["models"]["logistic"] for d in (dataset, spoilt))
    assert (ours["auc"], ours["brier"]) == (approx(theirs["auc"]), approx(theirs["brier"]))
    assert sum(ours["confusion"].values()) == 108


@pytest.mark.parametrize("question", range(3))
def test_each_question_is_answered_on_the_same_stratified_folds(cohort, question):
    dataset, classes = load_dataset(cohort), np.arange(120) % 3
    x = dataset.x.copy()
    x[:, :3] = np.eye(3)[classes] * 3 + np.random.default_rng(1).normal(size=(120, 3))
    dataset = replace(dataset, x=x, outcome=Outcome(classes, np.ones(120), asked=(0, 1, 2)))
    first, this = study(dataset), study(dataset, question)
    for one, other in zip(first.folds, this.folds, strict=True):
        assert one.test.tolist() == other.test.tolist()
        assert np.bincount(classes[one.test]).tolist() == [10, 10, 10]
    assert roc_auc_score(classes == question, this.results["logistic"].risk[0]) > 0.95
