import numpy as np
import pytest
from scipy.special import expit

from cytodiag.data.outcome import Binary
from cytodiag.model.blend import blend


@pytest.fixture(scope="module")
def cohort():
    """Labels, and the log odds of a perfect member, a noisy one, and that one's noise."""
    rng = np.random.default_rng(0)
    truth = rng.normal(0, 2, 50_000)
    noise = rng.normal(0, 1, len(truth))
    return rng.random(len(truth)) < expit(truth), np.array([truth, truth / 2 + noise, noise])


def test_a_few_patients_keep_both_members(cohort):
    y, members = cohort
    weights = [
        blend(members[:2, at : at + 20], Binary.of(y[at : at + 20]), 1)[0]
        for at in range(0, 600, 20)
    ]
    shares = [first / (first + second) for first, second in weights]
    assert 0.5 < np.mean(shares) < 0.8
    assert 0 < min(shares) <= max(shares) < 1


def test_many_patients_find_the_true_weights(cohort):
    y, members = cohort
    weights, intercept = blend(members[:2], Binary.of(y), 1)
    assert [*weights, intercept] == pytest.approx([1, 0, 0], abs=0.04)


def test_members_that_know_different_things_are_added_up():
    """Weights that sum to one, as an average's do, would halve the log odds."""
    rng = np.random.default_rng(0)
    parts = rng.normal(size=(2, 50_000))
    y = rng.random(50_000) < expit(parts.sum(axis=0))
    assert blend(parts, Binary.of(y), 1)[0] == pytest.approx([1, 1], abs=0.04)


def test_no_weight_is_negative(cohort):
    """Subtracting the noise would fit better."""
    y, members = cohort
    weights, _ = blend(members[1:], Binary.of(y), 1)
    assert weights[0] > weights[1] == 0


def test_repeating_each_patients_row_adds_no_evidence(cohort):
    y, members = cohort[0][:200], cohort[1][:2, :200]
    once, _ = blend(members, Binary.of(y), 1)
    often, _ = blend(members.repeat(10, axis=1), Binary.of(y.repeat(10)), 10)
    assert often / often.sum() == pytest.approx(once / once.sum(), abs=0.01)
