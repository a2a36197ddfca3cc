"""Several classes, each against the rest."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.datasets import load_iris
from sklearn.metrics import brier_score_loss, confusion_matrix, roc_auc_score

import cytodiag
from cytodiag import InputError

LABELS = ["benign", "carcinoma", "fibrous"]
QUICK = {"all_classes": True, "folds": 3, "inner_folds": 3}


def tissues(rows=150, seed=0):
    rng, kind = np.random.default_rng(seed), np.arange(rows) % 3
    x = rng.normal(size=(rows, 4)) + 1.5 * np.eye(3, 4)[kind]
    table = pd.DataFrame(x, columns=[*"abcd"]).assign(ward=rng.choice(["east", "west"], rows))
    return table.assign(diagnosis=np.array(LABELS)[kind])


@pytest.fixture(scope="module")
def result():
    options = {"models": "auto,knn", "by": "ward", "reference": "a", "permutations": 1}
    return cytodiag.compare(tissues(), **options, **QUICK)


@pytest.fixture(scope="module")
def model():
    return cytodiag.load(cytodiag.train(tissues(), model="logistic", **QUICK).to_bytes())


def test_the_measures_agree_with_scikit_learn(result):
    table, found = result.predictions, result.summary["models"]["auto"]
    risk, truth = table[[f"auto:{label}" for label in LABELS]].to_numpy(), table["truth"]
    assert risk.sum(axis=1) == approx(1)
    folds = [table["fold"] == fold for fold in range(3)]
    aucs = [roc_auc_score(truth[k], risk[k], multi_class="ovr") for k in folds]
    assert found["auc"]["value"] == approx(np.mean(aucs))
    assert found["brier"]["value"] == approx(brier_score_loss(truth, risk))
    called = np.array(LABELS)[risk.argmax(axis=1)]
    assert result.confusion.to_numpy().tolist() == confusion_matrix(truth, called).tolist()
    assert found["accuracy"]["value"] == approx(np.mean(called == truth))
    assert result.summary["data"]["classes"] == dict.fromkeys(LABELS, 50)
    assert set(result.missed["row"]) == set(np.flatnonzero(called != truth))


def test_the_usual_questions_are_answered(result):
    summary = result.summary
    assert summary["models"]["auto"]["beats_no_skill"]
    assert summary["reference"]["auc_difference"]["value"] > 0.05
    assert summary["permutation"]["aucs"][0] < 0.65
    assert list(summary["subgroups"]["parts"]) == ["east", "west"]
    assert set(list(summary["importance"])[:3]) == {*"abc"}
    assert "commonest mistakes" in str(result)
    assert {"table-confusion.csv", "figure-roc.svg", "report.html"} <= result.files().keys()


def test_noise_is_not_told_from_no_skill():
    table = tissues().assign(diagnosis=np.random.default_rng(1).choice(LABELS, 150))
    found = cytodiag.compare(table, models="logistic", **QUICK).summary["models"]["logistic"]
    assert not found["beats_no_skill"]


def test_a_model_gives_each_class_a_risk_and_refuses_bad_rows(model):
    cases = pd.DataFrame({"a": [0, 1e6], "b": [3, 0], "c": 0, "d": 0, "ward": "east"})
    table = model.predict(cases, explain=True)
    assert table.loc[0, [f"p_{label}" for label in LABELS]].sum() == approx(1)
    assert table["decision"].fillna("none").tolist() == ["carcinoma", "none"]
    assert table.loc[1, [f"p_{label}" for label in LABELS]].isna().all()
    assert table.loc[0, "explanation"].startswith("b = 3 (+")
    assert "fibrous" in str(model)


def test_a_validation_may_lack_a_class(model):
    cohort = tissues(seed=1).query("diagnosis != 'benign'")
    result = cytodiag.validate(model, cohort.assign(diagnosis=cohort["diagnosis"].str.upper()))
    found, table = result.summary["performance"], result.predictions
    assert found["classes"]["benign"]["auc"]["value"] is None
    auc = roc_auc_score(table["truth"] == "fibrous", table["p_fibrous"])
    assert found["classes"]["fibrous"]["auc"]["value"] == approx(auc)
    assert "Expected from training" in str(result)
    assert "Class by class" in result.report()
    with pytest.raises(InputError, match="holds 'cyst'"):
        cytodiag.validate(model, cohort.replace("fibrous", "cyst"))


@pytest.mark.parametrize(
    "option", [{"positive": "benign"}, {"sensitivity": 0.9}, {"threshold": 0.5}, {"time": "a"}]
)
def test_a_study_refuses_what_needs_one_positive_class(option):
    with pytest.raises(InputError, match="does not apply to --all-classes"):
        cytodiag.compare(tissues(), **option, **QUICK)


def test_a_model_refuses_what_needs_one_positive_class(model, tmp_path):
    with pytest.raises(InputError, match="--prevalence does not apply"):
        model.predict(tissues(), prevalence=0.1)
    with pytest.raises(InputError, match="--update does not apply"):
        cytodiag.validate(model, tissues(), update=tmp_path / "new")


def test_the_question_offers_it_and_a_rare_class_is_named():
    with pytest.raises(InputError, match="--all-classes"):
        cytodiag.inspect(tissues())
    table = tissues()
    table.loc[:1, "diagnosis"] = "cyst"
    with pytest.raises(InputError, match="--missing diagnosis=cyst"):
        cytodiag.inspect(table, all_classes=True)
    assert (
        cytodiag.inspect(table, all_classes=True, missing="diagnosis=cyst").summary["data"]["rows"]
        == 148
    )


def test_a_code_for_the_class_is_a_leak_and_a_measurement_that_parts_one_is_not():
    table = load_iris(as_frame=True).frame
    table = table.assign(code=table["target"] * 10, is_last=(table["target"] == 2).astype(int))
    assert list(cytodiag.inspect(table, all_classes=True).summary["data"]["ignored"]) == [
        "code",
        "is_last",
    ]
