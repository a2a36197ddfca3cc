"""What every family must do. A new one is covered as soon as it is in the registry."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from cytodiag.data.dataset import Feature
from cytodiag.families import FAMILIES
from cytodiag.fitting.pipeline import fit_pipeline, fit_pipelines
from cytodiag.fitting.search import candidate_of, search_of
from cytodiag.study.lineup import title_of

pytestmark = pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
NUMERIC = {}


def candidates(family):
    """The default grid, and each other choice of a setting that has a list of them."""
    others = [
        candidate_of(family, {name: choice})
        for name, setting in family.settings.items()
        for choice in setting.choices[1:]
        if name != "scaling"
    ]
    return [*search_of(family).candidates, *others]


def times(family, y):
    """For a family that needs them: the positive rows' events come before the horizon."""
    return np.column_stack([1.5 - y + np.arange(len(y)) % 7 / 20, y]) if family.timed else None


def scores(family, x, y, new, seed=0, categorical=NUMERIC):
    grid = candidates(family)
    result = np.full((len(grid), len(new)), np.nan)
    for places, pipeline in fit_pipelines(family, grid, x, y, categorical, seed, times(family, y)):
        result[places] = pipeline.score(new)
    return result


def test_a_row_of_the_grid_equals_the_single_fit(family, cohort):
    x, y, new = cohort
    # An SVM stops within a tolerance, and where it stops depends on where it started.
    tolerance = 0.03 if family.name.startswith("svm") else 1e-4
    for candidate, in_grid in zip(candidates(family), scores(family, x, y, new), strict=True):
        alone = fit_pipeline(family, candidate, x, y, NUMERIC, 0, times(family, y)).score(new)[0]
        assert_allclose(in_grid, alone, tolerance, tolerance, err_msg=str(candidate))


@pytest.mark.parametrize("whole_numbers", [False, True])
def test_a_row_scores_the_same_alone_and_in_a_batch(family, cohort, whole_numbers):
    x, y, new = (part.round() if whole_numbers and part.ndim == 2 else part for part in cohort)
    new[0, 1], new[1] = np.nan, 1e6
    for _, pipeline in fit_pipelines(
        family, candidates(family), x, y, NUMERIC, 0, times(family, y)
    ):
        alone = np.hstack([pipeline.score(row[None]) for row in new[:12]])
        assert_allclose(alone, pipeline.score(new)[:, :12], rtol=1e-7, atol=1e-7)


def test_the_same_seed_gives_the_same_scores_and_leaves_the_data_alone(family, cohort):
    x, y, new = cohort
    x.flags.writeable = y.flags.writeable = new.flags.writeable = False
    assert_array_equal(scores(family, x, y, new, seed=7), scores(family, x, y, new, seed=7))


def beside(x, value):
    return np.column_stack([x, np.full(len(x), value)])


AWKWARD = {
    "a constant column": lambda x, y: (beside(x, 0.1), y),
    "only constant columns": lambda x, y: (np.full_like(x, 0.1), y),
    "an empty column": lambda x, y: (beside(x, np.nan), y),
    "only empty columns": lambda x, y: (x * np.nan, y),
    "many missing cells": lambda x, y: (np.where(x > 0.5, np.nan, x), y),
    "duplicate rows": lambda x, y: (np.tile(x[:10], (4, 1)), np.tile(y[:10], 4)),
    "equal rows of both classes": lambda x, y: (np.tile(x[:20], (2, 1)), np.arange(40) < 20),
    "duplicate columns": lambda x, y: (np.tile(x, 2), y),
    "a column that separates": lambda x, y: (beside(x, y), y),
    "one feature": lambda x, y: (x[:, :1], y),
    "more columns than rows": lambda x, y: (np.sin(x[:12, :1] * np.arange(60)), y[:12]),
    "one positive": lambda x, y: (x, np.arange(len(y)) == 0),
    "one negative": lambda x, y: (x, np.arange(len(y)) != 0),
    "two rows": lambda x, y: (x[:2], np.array([False, True])),
    "huge units": lambda x, y: (x * 1e30, y),
    "tiny units": lambda x, y: (x * 1e-30, y),
}


@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_tables_give_finite_scores(family, cohort, change):
    x, y = change(cohort[0][:60], cohort[1][:60])
    new = np.vstack([x, np.nan_to_num(x) * 100 + 1])
    assert np.isfinite(scores(family, x, y, new)).all()


def test_categories_may_be_missing_or_unseen(family, cohort):
    x, y, new = cohort
    x, new = beside(x, np.arange(len(x)) % 3), beside(new, np.arange(len(new)) % 5)
    x[0, -1] = new[0, -1] = np.nan
    assert np.isfinite(
        scores(family, x, y, new, categorical={5: Feature("site", tuple("abcde"))})
    ).all()


def test_units_do_not_matter(family, cohort):
    x, y, new = cohort
    units = 2.0 ** np.array([40, -40, 0, 10, -10])  # exact, so that no tie can fall another way
    if family.name == "points":  # its cuts are round in decimals
        units = 10.0 ** np.array([12, -12, 0, 3, -3])
    assert_allclose(scores(family, x * units, y, new * units), scores(family, x, y, new), atol=1e-9)


def test_the_state_is_plain_arrays(family, cohort):
    def leaves(part):
        parts = part.values() if isinstance(part, dict) else part
        return [part] if isinstance(part, np.ndarray) else [a for p in parts for a in leaves(p)]

    state = fit_pipeline(
        family, candidate_of(family, {}), *cohort[:2], NUMERIC, 0, times(family, cohort[1])
    ).state
    assert {array.dtype.kind for array in leaves(state)} <= set("biuf")


def test_readers_get_a_full_name_and_a_users_own_model_keeps_its_name(family):
    assert title_of(family.name).lower() == family.title.lower() != family.name
    assert title_of(f"my {family.name}") == f"my {family.name}"
