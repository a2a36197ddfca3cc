import doctest
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2_contingency
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_set_output_transform_pandas,
    check_transformer_get_feature_names_out_pandas,
    parametrize_with_checks,
)

from cytodiag import InputError, estimators
from cytodiag.estimators import C45Classifier, ChiSquareSelector, DiagnosticClassifier
from cytodiag.estimators.classifiers import FamilyClassifier
from cytodiag.fitting.search import candidate_of

ALL = [getattr(estimators, name) for name in estimators.__all__]
FAMILIES = [kind for kind in ALL if issubclass(kind, FamilyClassifier)]


def other_contracts(estimator):
    reasons = {
        "check_classifiers_train": "predict follows the threshold, not the likelier class",
        "check_classifiers_classes": "it will not guess whether 'one' or 'two' is the disease",
    }
    return reasons if isinstance(estimator, DiagnosticClassifier) else {}


@parametrize_with_checks([kind() for kind in ALL], expected_failed_checks=other_contracts)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kind", ALL)
def test_column_names_are_checked(kind):
    check_dataframe_column_names_consistency(kind.__name__, kind())


@pytest.mark.parametrize("kind", ALL)
def test_the_docstring_example_runs(kind):
    example = doctest.DocTestParser().get_doctest(kind.__doc__, {kind.__name__: kind}, "", "", 0)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > failed == 0


@pytest.mark.parametrize("kind", FAMILIES)
def test_the_parameters_are_the_familys_settings(kind):
    defaults = kind().get_params()
    defaults.pop("random_state", None)
    assert defaults | {"sample": "auto"} == candidate_of(kind.family, {})  # they fit all rows


@pytest.mark.parametrize("kind", FAMILIES)
def test_a_grid_search_over_a_pipeline_learns_from_text_and_missing_cells(kind, clinic):
    steps = make_pipeline(ChiSquareSelector(), kind())
    grid = {"chisquareselector__features": np.arange(1, 3)}
    search = GridSearchCV(steps, grid, scoring="roc_auc", cv=3, error_score="raise").fit(*clinic)
    assert search.best_estimator_[-1].feature_names_in_.tolist() == ["size", "margin"]
    assert search.best_score_ > 0.9


def test_a_bad_parameter_gets_the_familys_message(clinic):
    with pytest.raises(InputError, match="The knn setting k must be a whole number from 1 to"):
        estimators.KNNClassifier(k=0).fit(*clinic)
    with pytest.raises(InputError, match="bins must be a whole number from 2 to 255, not 1"):
        ChiSquareSelector(bins=1).fit(*clinic)


def test_random_state_decides_the_start(clinic):
    X, y = clinic
    same, again, other = (
        estimators.SigmoidMLPClassifier(random_state=state).fit(X, y).decision_function(X)
        for state in (np.random.RandomState(1), np.random.RandomState(1), 2)
    )
    assert_array_equal(same, again)
    assert not np.allclose(same, other)


def test_categories_are_matched_by_label_and_an_unseen_one_is_missing(clinic):
    X, y = clinic
    model = estimators.KernelDensityNB().fit(X, y)
    recoded = X.assign(margin=pd.Categorical(X["margin"], ["spiky", "smooth", "lobed"]))
    assert_allclose(model.decision_function(recoded[:2]), model.decision_function(X)[:2])
    unseen, blank = (model.decision_function(X.assign(margin=m)) for m in ("new", np.nan))
    assert_allclose(unseen, blank)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"P{n}" for n in range(240)], "'extra' cannot be a feature .free text"),
        (
            ["clotted", *map(str, range(239))],
            "'extra' cannot be a feature .numbers with stray text",
        ),
        (pd.date_range("2020-01-01", periods=240), "'extra' cannot be a feature .date"),
        ([np.inf, *range(239)], "'extra' cannot be a feature.*inf"),
    ],
)
def test_a_column_that_is_neither_numbers_nor_categories_is_named(clinic, cells, message):
    with pytest.raises(InputError, match=message):
        C45Classifier().fit(clinic[0].assign(extra=cells), clinic[1])


def test_text_among_new_numbers_and_a_missing_outcome_are_refused(clinic):
    X, y = clinic
    with pytest.raises(InputError, match="where numbers belong, in 'size'"):
        C45Classifier().fit(X, y).predict(X.assign(size="large"))
    with pytest.raises(InputError, match="y has missing values"):
        C45Classifier().fit(X, y.mask(y.index == 0))


def test_svm_kmeans_refuses_a_kernel_matrix_that_would_fill_the_memory():
    x = np.arange(10_001.0)[:, None]
    with pytest.raises(InputError, match="at most 10,000 rows"):
        estimators.SVMKmeansClassifier(landmarks="all").fit(x, x[:, 0] > 5000)


def test_the_tree_is_printed_in_the_users_names_and_units():
    X = pd.DataFrame({"size": [11, 12, 13, 27, 28, 29] * 4, "margin": ["smooth", "spiky"] * 12})
    y = np.where((X["size"] > 20) & (X["margin"] == "spiky"), "cancer", "healthy")
    assert C45Classifier(scaling="standard").fit(X, y).export_text().splitlines() == [
        "[margin = spiky] <= 0: healthy (12.0)",
        "[margin = spiky] > 0",
        "|   size <= 13: healthy (4.0)",
        "|   size > 13: cancer (8.0)",
    ]


def test_the_selector_scores_contingency_tables():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"ward": rng.choice(list("abcdefgh"), 200), "level": rng.normal(size=200)})
    y = X["level"] + rng.normal(size=200) > 0
    selector = ChiSquareSelector(features=0.5, bins=4).fit(X, y)
    tables = [chi2_contingency(pd.crosstab(c, y)) for c in (X["ward"], pd.qcut(X["level"], 4))]
    assert_allclose(selector.scores_, [table.statistic for table in tables])
    assert selector.degrees_of_freedom_.tolist() == [7, 3]
    assert selector.get_support().tolist() == [False, True]
    assert selector.transform(X).equals(X[["level"]])


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_the_selector_names_its_output():
    check_transformer_get_feature_names_out_pandas("selector", ChiSquareSelector(features=2))
    check_set_output_transform_pandas("selector", ChiSquareSelector(features=2))


def test_the_estimators_load_on_first_use():
    code = (
        "import sys, cytodiag; assert 'sklearn' not in sys.modules; cytodiag.estimators.DiscreteNB"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
