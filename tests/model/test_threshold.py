import numpy as np
import pytest
from scipy.special import expit

from cytodiag.model.blend import blend
from cytodiag.model.threshold import neyman_pearson, one_row_each


@pytest.mark.parametrize(("sensitivity", "cases"), [(0.95, 59), (0.98, 149), (0.99, 299)])
def test_the_least_number_of_cases_for_a_promise(sensitivity, cases):
    assert neyman_pearson(np.arange(cases), sensitivity) == (0, sensitivity)
    cut, supported = neyman_pearson(np.arange(cases - 1), sensitivity)
    assert cut == 0
    assert sensitivity - 0.001 < supported < sensitivity


@pytest.mark.parametrize("cases", [20, 100, 400])
def test_the_supported_sensitivity_is_reached_95_times_in_100(cases):
    # With uniform risks a cut's true sensitivity is 1 - cut.
    draws = np.random.default_rng(0).random((4000, cases))
    cuts, supported = np.array([neyman_pearson(risks, 0.95) for risks in draws]).T
    assert 0.94 < np.mean(1 - cuts >= supported) < 0.98


def test_a_patient_counts_once():
    patients = np.array([4, 4, 4, 9, 2, 2])
    assert sorted(patients[one_row_each(patients, seed=0)]) == [2, 4, 9]


def test_a_blend_stays_near_the_average_until_the_rows_say_otherwise():
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 2, 20_000)
    y = rng.random(20_000) < expit(truth)
    members = np.array([truth, 0.5 * (truth + rng.normal(0, 2, 20_000)), -0.3 * truth])
    few, _ = blend(members[:2, :20], y[:20], 1)
    many, intercept = blend(members[:2], y, 1)
    assert few == pytest.approx([0.5, 0.5], abs=0.15)
    assert [*many, intercept] == pytest.approx([1, 0, 0], abs=0.06)
    assert blend(members, y, 1)[0].min() >= 0
