"""Against R's pROC and rms (oracles.R), and dcurves, statsmodels and pmsampsize (oracles.py)."""

import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit, logit
from sklearn import metrics as sklearn

from cytodiag.data.outcome import Binary
from cytodiag.stats import contrasts, intervals, ranking, sample_size, usefulness
from cytodiag.stats.calibration import calibration
from cytodiag.stats.contrasts import Losses
from cytodiag.stats.intervals import Z
from cytodiag.stats.metrics import holdout
from cytodiag.stats.samples import FoldedSample, Sample

ROW = np.arange(240)
PATIENT = ROW // 3
RISK = (1 + ROW * 37 % 49) / 50
Y = (PATIENT * 29 + ROW % 2 * 11) % 100 < 15 + 60 * RISK
FOLD_AUCS = np.array([0.6276223776, 0.7460317460, 0.7478260870, 0.5965217391, 0.6098003630])
FOLDED = FoldedSample(Binary.of(Y), ROW, ROW[None] % 5)


def limits(estimate):
    return estimate["low"], estimate["high"]


def test_auc_and_its_error_agree_with_proc():
    assert ranking.auc(Binary.of(Y), RISK) == approx(0.66350446429)
    error = intervals.clustered_error(ranking.auc_influence(Binary.of(Y), RISK)[None], ROW)
    assert error == approx(0.03522029562, rel=0.003)  # pROC counts degrees of freedom by class


def test_rates_agree_with_scikit_learn_and_r():
    found, called = holdout(Y, RISK), RISK >= 0.5
    expected = {
        "brier": 0.250195,
        "accuracy": sklearn.accuracy_score(Y, called),
        "sensitivity": sklearn.recall_score(Y, called),
        "specificity": sklearn.recall_score(~Y, ~called),
        "false_positive_rate": 1 - sklearn.recall_score(~Y, ~called),
        "precision": sklearn.precision_score(Y, called),
        "npv": sklearn.precision_score(~Y, ~called),
        "f1": sklearn.f1_score(Y, called),
    }
    assert {key: found[key]["value"] for key in expected} == approx(expected)
    counts = [found["confusion"][key] for key in ("tn", "fp", "fn", "tp")]
    assert counts == sklearn.confusion_matrix(Y, called).ravel().tolist()
    assert limits(found["sensitivity"]) == approx((0.5598519445, 0.7336526466))
    assert intervals.wilson(1.0, 20) == approx((0.8388748419, 1))


@pytest.mark.parametrize(("patients", "error"), [(ROW, 0.09270867222), (PATIENT, 0.08769970344)])
def test_calibration_slope_agrees_with_rms(patients, error):
    slope = calibration(Sample(Binary.of(Y), patients), RISK[None])["slope"]
    count = len(set(patients))
    assert slope["value"] == approx(0.3516288719)
    # robcov has no small-sample factor.
    assert slope["high"] - slope["value"] == approx(Z * error * (count / (count - 1)) ** 0.5, 1e-5)


def test_calibration_intercept_agrees_with_glm_and_statsmodels():
    intercept = calibration(Sample(Binary.of(Y), PATIENT), RISK[None])["intercept"]
    assert intercept["value"] == approx(-0.1908222523)
    assert limits(intercept) == approx((-0.69006812, 0.30842361))


def test_net_benefit_agrees_with_dcurves():
    thresholds, expected = np.array([0.05, 0.25, 0.5]), [0.4276315789, 0.2708333333, 0.1]
    assert usefulness.decision_curve(Binary.of(Y), RISK, thresholds) == approx(expected)
    everyone = usefulness.decision_curve(Binary.of(Y), np.ones(240), thresholds)
    assert everyone == approx([0.4385964912, 0.2888888889, -0.0666666667])
    values = [usefulness.net_benefit(FOLDED, RISK[None], t)["value"] for t in thresholds]
    assert values == approx(expected)


@pytest.mark.parametrize(
    ("parameters", "prevalence", "r2", "expected"),
    [(24, 0.174, 0.288, 662), (30, 0.37, 0.69, 460), (2, 0.5, 0.3, 385)],
)
def test_sample_size_agrees_with_pmsampsize(parameters, prevalence, r2, expected):
    assert sample_size.required_patients(parameters, prevalence, r2) == expected


def test_holm_agrees_with_r():
    adjusted = contrasts.holm(dict(zip("abcde", [0.01, 0.04, 0.03, 0.005, 0.6], strict=True)))
    assert [adjusted[name] for name in "abcde"] == approx([0.04, 0.09, 0.09, 0.025, 0.6])


def test_the_auc_of_a_few_folds_has_students_interval_on_the_logit_scale():
    mean, error = FOLD_AUCS.mean(), stats.sem(FOLD_AUCS)
    expected = expit(stats.t.interval(0.95, 4, logit(mean), error / (mean * (1 - mean))))
    auc = FOLDED.auc(RISK[None])
    assert (auc["value"], *limits(auc)) == approx((mean, *expected), rel=1e-6)


def test_a_paired_loss_has_the_patients_error_inflated():
    sample = FoldedSample(Binary.of(Y), ROW, ROW[None] // 24)
    differences = np.resize([0.9, -0.3, 0.1, -0.5], 240)  # the same in each fold
    found = contrasts.loss_difference(
        Losses(sample, differences[None]), Losses(sample, np.zeros((1, 240)))
    )
    expected = stats.norm.interval(0.95, 0.05, 1.6**0.5 * stats.sem(differences))
    assert limits(found) == approx(expected)


def test_the_confidence_set_of_equal_and_independent_models_is_tukeys_test():
    losses = np.random.default_rng(3).random((5, 1, 2000))
    losses[4] += 0.02
    sample = Sample(Binary.of(np.arange(2000) % 2 == 0), np.arange(2000))
    found = contrasts.confidence_set_p(
        {name: Losses(sample, own) for name, own in zip("abcde", losses, strict=True)}
    )
    assert found["e"] == approx(stats.tukey_hsd(*losses[:, 0]).pvalue.min(), abs=0.02)
    assert 0.01 < found["e"] == min(found.values()) < 0.5
    assert found["abcde"[losses.mean(axis=(1, 2)).argmin()]] == 1


def test_predictive_values_at_the_cohorts_own_prevalence_are_its_own():
    found = holdout(Y, RISK)
    moved = usefulness.predictive_values(found["sensitivity"], found["specificity"], Y.mean())
    for key in "precision", "npv":
        assert moved[key]["value"] == approx(found[key]["value"])
