import numpy as np
import pytest
from numpy.testing import assert_array_equal

from cytodiag.data.outcome import Binary
from cytodiag.fitting.folds import split
from cytodiag.fitting.racing import race

ROWS = np.arange(500)
FOLDS = split(ROWS, ROWS // 100)
Y = ROWS % 2 == 0
NOISE = np.random.default_rng(0).normal(size=500)


def run(signals, rows_per_patient=1, y=Y):
    asked = []

    def score(candidates, fold):
        asked.append(len(candidates))
        return np.array([(c["signal"] * y + NOISE)[fold.test] for c in candidates])

    candidates = [{"signal": signal} for signal in signals]
    return *race(score, candidates, FOLDS, Binary.of(y), rows_per_patient), asked


def test_a_hopeless_candidate_is_fitted_once_and_equal_ones_run_to_the_end():
    places, scores, asked = run([0, 2, 2])
    assert (places.tolist(), asked) == ([1, 2], [3, 2, 2, 2, 2])
    assert_array_equal(scores, [2 * Y + NOISE] * 2)


def test_the_rows_of_a_few_patients_prove_less():
    assert sum(run([1, 1.5], rows_per_patient=100)[2]) > sum(run([1, 1.5])[2])


def test_nothing_is_dropped_before_both_classes_were_seen():
    assert run([0, 3], y=Y & (ROWS >= 200))[2] == [2, 2, 2, 1, 1]


def test_a_candidate_without_finite_scores_is_an_error():
    with pytest.raises(FloatingPointError):
        run([1, np.nan])
