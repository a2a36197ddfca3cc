import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import cross_val_predict

import cytodiag
from cytodiag import InputError
from cytodiag.estimators import C45Classifier, DiagnosticClassifier


def quick(**parameters):
    return DiagnosticClassifier(model="logistic", **parameters)


@pytest.mark.parametrize("grouped", [False, True])
def test_it_is_the_model_that_train_saves(clinic, grouped):
    X, y = clinic
    groups = [f"P{row // 2}" for row in range(len(X))] if grouped else None
    table, group = (X.assign(patient=groups), "patient") if grouped else (X, None)
    expected = cytodiag.train(table, y, group=group, seed=3, folds=2).predict(X)
    model = pickle.loads(pickle.dumps(DiagnosticClassifier(random_state=3).fit(X, y, groups)))
    assert_allclose(model.predict_proba(X)[:, 0], expected["p_cancer"])
    assert_array_equal(model.predict(X), expected["decision"])
    pd.testing.assert_frame_equal(model.predict_table(X), expected)


@pytest.mark.parametrize(
    ("ill", "well", "positive"),
    [("cancer", "healthy", None), (1, 0, None), (True, False, None), (0, 1, 0), ("a", "b", "a")],
)
def test_predict_follows_the_threshold_whatever_the_labels(clinic, ill, well, positive):
    X, words = clinic
    y = np.where(words == "cancer", ill, well)
    model = quick(positive=positive).fit(X, y)
    risk = model.predict_proba(X)[:, model.classes_.tolist().index(ill)]
    assert model.positive_ == ill
    assert_allclose(risk, quick().fit(X, words).predict_proba(X)[:, 0])
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert_array_equal(model.predict(X), np.where(risk >= model.threshold_, ill, well))
    assert ((risk >= model.threshold_) != (risk >= 0.5)).any()


def test_the_positive_class_is_never_guessed(clinic):
    X, y = clinic
    with pytest.raises(InputError, match="positive='left' or positive='right'"):
        quick().fit(X, np.where(y == "cancer", "left", "right"))
    with pytest.raises(InputError, match="There is no class 'Cancer'"):
        quick(positive="Cancer").fit(X, y)


def test_held_out_sensitivity_follows_the_request(clinic):
    X, y = clinic
    low, high = (cross_val_predict(quick(sensitivity=s), X, y)[y == "cancer"] for s in (0.6, 0.9))
    assert 0.6 < np.mean(low == "cancer") < 0.9 < np.mean(high == "cancer")


def test_a_blank_or_implausible_row_is_never_called_healthy(clinic):
    X, y = clinic
    model = quick().fit(X, y)
    well = X[model.predict(X) == "healthy"][:1]
    new = pd.concat([well, well.assign(size=-20.0), well.reindex([-1])])
    with pytest.warns(UserWarning, match="implausible: 2 rows"):
        assert model.predict(new).tolist() == ["healthy", "cancer", "cancer"]
    with pytest.warns(UserWarning, match="implausible: 2 rows"):
        assert_allclose(model.predict_proba(new)[1:, 0], np.mean(y == "cancer"))
    assert model.predict_table(new)["decision"].isna().tolist() == [False, True, True]
    assert model.set_params(refuse=False).predict(new)[1] == "healthy"


def test_groups_count_patients_not_rows(clinic):
    X, y = clinic
    with pytest.raises(InputError, match="one class has 1 patient,"):
        quick().fit(X, y, groups=np.where(y == "cancer", -1, y.index))
    with pytest.raises(InputError, match="a patient for each of the 240 rows"):
        quick().fit(X, y, groups=[1, 2])
    few = quick().fit(X, y, groups=np.where(y == "cancer", y.index % 10, y.index + 10))
    assert few.supported_sensitivity_ == pytest.approx(0.05 ** (1 / 10))


def test_compare_takes_an_estimator_with_its_grid(clinic):
    grid = {"confidence": [0.1, 0.5], "leaf": [2, 10]}
    models = ["c45", {"own": (C45Classifier(), grid)}]
    result = cytodiag.compare(*clinic, models=models, config={"c45": grid}, folds=3)
    built_in, own = (result.summary["models"][name]["auc"]["value"] for name in ("c45", "own"))
    assert own == pytest.approx(built_in)
