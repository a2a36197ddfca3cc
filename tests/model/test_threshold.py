import numpy as np
import pytest
from scipy.special import expit

from cytodiag.estimators import DiagnosticClassifier
from cytodiag.model.threshold import choose_cut, neyman_pearson, one_row_each


@pytest.mark.parametrize(("sensitivity", "cases"), [(0.95, 59), (0.98, 149), (0.99, 299)])
def test_the_least_number_of_cases_for_a_promise(sensitivity, cases):
    assert neyman_pearson(np.arange(cases), np.ones(len(np.arange(cases))), sensitivity) == (
        0,
        sensitivity,
    )
    cut, supported = neyman_pearson(
        np.arange(cases - 1), np.ones(len(np.arange(cases - 1))), sensitivity
    )
    assert cut == 0
    assert sensitivity - 0.001 < supported < sensitivity


@pytest.mark.parametrize("cases", [20, 100, 400])
def test_the_supported_sensitivity_is_reached_95_times_in_100(cases):
    # With uniform risks a cut's true sensitivity is 1 - cut.
    draws = np.random.default_rng(0).random((4000, cases))
    cuts, supported = np.array(
        [neyman_pearson(risks, np.ones(len(risks)), 0.95) for risks in draws]
    ).T
    assert 0.94 < np.mean(1 - cuts >= supported) < 0.98


@pytest.mark.parametrize(("cases", "margin"), [(10, 0.8), (1000, 0.008)])
def test_the_margin_below_the_cut_fades_with_more_cases(cases, margin):
    threshold = choose_cut(np.resize([-1.0, 3.0], cases), np.ones(cases), 0.95).risk
    assert threshold == pytest.approx(expit(-1 - margin))


def test_a_model_tuned_on_few_patients_keeps_its_promise():
    rng, kept = np.random.default_rng(0), []
    y, new = np.arange(30) % 2, rng.normal(0.5, size=(2000, 6))
    for _ in range(500):
        x = rng.normal(0.5 * y[:, None], size=(30, 6))
        model = DiagnosticClassifier(model="logistic", refuse=False).fit(x, y)
        kept.append(model.predict(new).mean() >= model.supported_sensitivity_)
    assert np.mean(kept) >= 0.94


def test_a_patient_counts_once():
    patients = np.array([4, 4, 4, 9, 2, 2])
    assert sorted(patients[one_row_each(patients, seed=0)]) == [2, 4, 9]
