import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cytodiag.data.outcome import Binary
from cytodiag.fitting.folds import class_patients, deal, seed_for


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(0, 10**6), st.integers(2, 10), st.integers(1, 6))
def test_patients_stay_together_and_every_fold_has_both_classes(seed, folds, most_rows):
    rng = np.random.default_rng(seed)
    patients = rng.permutation(np.repeat(np.arange(60), rng.integers(1, most_rows + 1, 60)))
    y = (patients < 12) ^ (rng.random(len(patients)) < 0.05)
    folds = min(folds, *class_patients(Binary.of(y), patients))
    fold_of = deal(y, patients, folds, seed)
    assert all(len(set(fold_of[patients == patient])) == 1 for patient in range(60))
    assert all(set(y[fold_of == fold]) == {False, True} for fold in range(folds))


def test_folds_are_even_in_size_and_in_prevalence():
    y = np.arange(103) < 27
    fold_of = deal(y, np.arange(103), 10, seed=1)
    assert np.ptp(np.bincount(fold_of)) == 1
    assert np.ptp(np.bincount(fold_of[y])) == 1


def test_each_unit_has_a_seed_of_its_own():
    paths = [(0,), (0, 0), (0, 0, 0), (0, 0, 1), (0, 1, 0), (1, 0, 0)]
    assert len({seed_for(*path) for path in paths}) == len(paths)
