import numpy as np

from cytodiag.families import FAMILIES
from cytodiag.fitting.plan import fit_to_size, make_plan
from cytodiag.fitting.search import search_of


def planned(dataset, family, grid=None):
    plan = make_plan(dataset, np.arange(100, len(dataset.y)), 5, seed=0)
    return fit_to_size(search_of(FAMILIES[family], grid), plan, dataset)


def test_a_small_table_is_not_approximated(records):
    _, plan = planned(records.dataset(rows=1000), "svm")
    assert plan.approximations == ()
    assert sorted(plan.held_out) == list(plan.train) == list(range(100, 1000))


def test_a_kernel_method_gets_a_sample_that_keeps_patients_apart_and_says_so(records):
    dataset = records.dataset(rows=60_000, patients=np.arange(60_000) // 3)
    _, plan = planned(dataset, "rbfn")
    assert len(plan.train) == FAMILIES["rbfn"].most_rows
    assert any("rbfn" in note and "sample" in note for note in plan.approximations)
    for fold in plan.inner:
        assert min(fold.train.min(), fold.test.min(), plan.train.min()) >= 100
        assert not set(dataset.patients[fold.train]) & set(dataset.patients[fold.test])
        # Calibration comes from the inner fits, so they must have the final fit's class balance.
        assert dataset.y[fold.train].sum() == dataset.y[plan.train].sum()
        assert abs(dataset.y[fold.test].mean() - 1 / 3) < 0.01


def test_the_user_can_set_the_sample(records):
    dataset = records.dataset(rows=3000)
    assert len(planned(dataset, "svm")[1].train) == 2900
    assert len(planned(dataset, "svm", {"sample": 1500})[1].train) == 1500


def test_a_large_sample_is_tuned_on_fewer_rows_of_the_same_balance(records):
    dataset = records.dataset(rows=60_000)
    _, plan = planned(dataset, "svm", {"sample": 36_000})
    (fold,) = plan.inner
    assert (len(plan.train), round(len(fold.train), -1)) == (36_000, 30_000)
    assert abs(dataset.y[fold.train].mean() - dataset.y[plan.train].mean()) < 0.001


def test_other_families_tune_on_a_sample_and_then_fit_all_rows(records):
    dataset = records.dataset(rows=60_000)
    (_, plan), (_, other) = planned(dataset, "logistic"), planned(dataset, "svm")
    assert len(plan.train) == 59_900
    assert len(plan.inner[0].train) < 40_000
    assert (plan.held_out == other.held_out).all()


def test_a_table_both_long_and_wide_is_screened_inside_each_fit(records):
    search, plan = planned(records.dataset(rows=1300, features=5000), "logistic")
    assert {candidate["features"] for candidate in search.candidates} == {500}
    assert "chi-square" in plan.approximations[-1]
