import json
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import cytodiag
from cytodiag.cli import app
from cytodiag.errors import InputError
from cytodiag.families import FAMILIES
from cytodiag.sweeps import splits


def cohort(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(rows) % 3 == 0).astype(int)
    return rng.normal(size=(rows, 4)) + y[:, None] * [1.5, 0.5, 0, 0], y


def visits(patients=80):
    """Three near-copies of each patient, far apart in the file, and an outcome that is noise."""
    rng = np.random.default_rng(1)
    x = np.tile(rng.normal(size=(patients, 6)), (3, 1)) + rng.normal(0, 0.01, (3 * patients, 6))
    patient = np.tile(np.arange(patients), 3)
    return pd.DataFrame(x).add_prefix("x").assign(patient=patient, outcome=patient % 2)


def test_a_setting_sweep_agrees_with_scikit_learn():
    x, y = cohort()
    result = cytodiag.sweep(x, y, models="knn", vary="k", values=[1, 5, 15], folds=4)
    for point, row in zip(result.record.points[:3], result.table.itertuples(), strict=False):
        right, aucs = 0, []
        for fold in point.folds:
            model = make_pipeline(StandardScaler(), KNeighborsClassifier(int(row.k)))
            model.fit(x[fold.train], y[fold.train])
            right += (model.predict(x[fold.test]) == y[fold.test]).sum()
            aucs.append(roc_auc_score(y[fold.test], model.predict_proba(x[fold.test])[:, 1]))
        assert (row.accuracy, row.auc) == pytest.approx((right / len(y), np.mean(aucs)))
        assert row.auc_low < row.auc < row.auc_high


def test_a_learning_curve_in_file_order_trains_on_the_first_rows():
    x, y = cohort()
    options = {"holdout": "rest", "file_order": True, "tune": False, "fix": "scaling=none"}
    table = cytodiag.sweep(x, y, models="knn", sizes=[30, 60], **options).table
    expected = [KNeighborsClassifier().fit(x[:n], y[:n]).score(x[n:], y[n:]) for n in (30, 60)]
    assert table["accuracy"][:2].tolist() == pytest.approx(expected)
    assert table["test_rows"][:2].tolist() == [90, 60]


def test_a_tuned_point_is_what_compare_measures():
    x, y = cohort()
    swept = cytodiag.sweep(x, y, models="logistic", sizes=[1], folds=4, seed=3).table.iloc[0]
    compared = cytodiag.compare(x, y, models="logistic", folds=4, seed=3).summary["models"]
    for measure in "auc", "accuracy":
        assert swept[measure] == pytest.approx(compared["logistic"][measure]["value"])


def test_smaller_training_sets_lie_within_larger_ones_and_keep_the_prevalence():
    x, y = cohort()
    small, large = cytodiag.sweep(x, y, models="knn", sizes="30,0.5", tune=False).record.points[:2]
    for few, many in zip(small.folds, large.folds, strict=True):
        assert (len(few.train), len(many.train)) == (30, 54)
        assert set(few.train) < set(many.train)
        assert np.array_equal(few.test, many.test)
        assert y[few.train].sum() in (10, 11)


@pytest.mark.parametrize(
    "options",
    [{}, {"repeats": 2}, {"file_order": True}, {"holdout": 0.33}, {"holdout": "rest"}],
)
def test_no_patient_is_on_both_sides(options):
    data = visits()
    result = cytodiag.sweep(
        data, group="patient", models="knn", fix="k=1", sizes=[50, 100], tune=False, **options
    )
    for point in result.record.points:
        for fold in point.folds:
            assert not set(data["patient"][fold.train]) & set(data["patient"][fold.test])
    assert result.table["accuracy"].max() < 0.75  # a leak would score 1


def test_a_holdout_in_file_order_leaves_out_patients_seen_in_training():
    data = visits().iloc[np.r_[0:60, 80:90, 60:80]]
    options = {"group": "patient", "models": "knn", "vary": "k", "values": 1, "file_order": True}
    result = cytodiag.sweep(data, holdout=30, **options)
    assert result.record.points[0].folds[0].test.tolist() == list(range(70, 90))
    assert "10 of the last rows went untested" in str(result)
    with pytest.raises(InputError, match="nobody is left to test"):
        cytodiag.sweep(visits(), holdout=30, **options)


def test_a_fold_column_gives_the_folds():
    data = visits(60).iloc[:60].drop(columns="patient").assign(site=np.repeat(list("abc"), 20))
    result = cytodiag.sweep(data, fold_column="site", models="knn", vary="k", values=3)
    assert [fold.test[0] for fold in result.record.points[0].folds] == [0, 20, 40]


@pytest.mark.parametrize("name", sorted(FAMILIES.keys() - {"baseline", "cox"}))
def test_a_shared_point_equals_the_single_fit(name):
    family, (x, y) = FAMILIES[name], cohort(60)
    options = {"models": name, "vary": (*family.shared, "features")[0], "holdout": 20}
    varied = any(len(block.get(options["vary"], ())) > 1 for block in family.grid)
    together = cytodiag.sweep(x, y, values=None if varied else [2, 3], **options).record.points[0]
    alone = cytodiag.sweep(x, y, values=[together.value], **options).record.points[0]
    np.testing.assert_allclose(together.scores, alone.scores, atol=0.02)


def test_results_depend_on_the_seed_and_not_on_jobs():
    x, y = cohort()

    def run(**options):
        return cytodiag.sweep(x, y, models="mlp,knn", sizes=[40, 80], folds=3, **options).to_json()

    assert run(jobs=1) == run(jobs=3)
    assert json.loads(run(seed=1))["points"] != json.loads(run())["points"]


def test_a_large_table_is_sampled_at_its_own_prevalence(monkeypatch):
    x, y = cohort(4000)
    assert "landmarks" in str(cytodiag.sweep(x, y, models="svm", vary="C", values=1, holdout=1000))
    monkeypatch.setitem(FAMILIES, "svm", replace(FAMILIES["svm"], most_rows=1500))
    result = cytodiag.sweep(x, y, models="svm", vary="C", values=1, holdout=1000)
    whole = make_pipeline(StandardScaler(), SVC()).fit(x[:3000], y[:3000])
    specificity = (whole.predict(x[3000:][y[3000:] == 0]) == 0).mean()
    assert result.table["specificity"][0] == pytest.approx(specificity, abs=0.04)
    assert "svm was fitted on a sample" in str(result)


def test_tuning_on_a_large_table_takes_a_holdout_unless_folds_are_asked_for(monkeypatch):
    monkeypatch.setattr(splits, "LARGE_ROWS", 100)
    monkeypatch.setattr(splits, "LARGE_PATIENTS", 30)
    usual, asked = (cytodiag.sweep(*cohort(), models="knn", sizes=60, folds=f) for f in (None, 3))
    assert (usual.table["test_rows"][0], asked.table["test_rows"][0]) == (24, 120)
    assert "one holdout stands in" in str(usual)


def test_a_users_own_classifier_is_swept_and_its_failure_is_no_score():
    models = {"own": (SVC(), {"C": [0.01, 10]}), "broken": (SVC(kernel="none"), {"C": [1]})}
    result = cytodiag.sweep(*cohort(), models=models, vary="C", values=[0.01, 10], folds=3)
    assert result.table["sensitivity"][0] == 0 < result.table["sensitivity"][1]
    assert result.table["model"].tolist() == ["own", "own", "baseline"]
    assert list(json.loads(result.to_json())["failures"]) == ["broken"]


def test_a_setting_that_changes_nothing_is_pointed_out():
    idle = cytodiag.sweep(*cohort(), models="knn", vary="p", values="1,3")
    used = cytodiag.sweep(*cohort(), models="knn", vary="p", values="1,3", fix="metric=minkowski")
    assert (idle.summary["unaffected"], used.summary["unaffected"]) == (["knn"], [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": None, "vary": "k"}, "--vary needs --models"),
        ({"vary": "kk"}, "Did you mean 'k'"),
        ({"vary": "k", "values": "0,1"}, "k must be a whole number"),
        ({"vary": "p"}, "give --values"),
        ({"vary": "k", "fix": {"k": 3}}, "both --vary and --fix"),
        ({"vary": "k", "sizes": [50]}, "not both"),
        ({"vary": "k", "holdout": "rest"}, "for learning curves"),
        ({"vary": "features", "values": "0.5,1"}, "1 is unclear"),
        ({"values": [1]}, "--values needs --vary"),
        ({"fix": "k"}, "NAME=VALUE"),
        ({"fix": "gamma=1"}, "no setting 'gamma'"),
        ({"models": "auto"}, "single families"),
        ({"sizes": [3]}, "fewer than 2 patients"),
        ({"sizes": [500]}, "from 1 to 108"),
        ({"holdout": "30%"}, "a share such as 0.3"),
        ({"holdout": 1}, "all of one class"),
        ({"holdout": 30, "folds": 3}, "one split"),
        ({"file_order": True, "repeats": 2}, "fixes the folds"),
        ({"folds": 0}, "--folds must be"),
        ({"metric": "f2"}, "no metric"),
    ],
)
def test_bad_input_gets_a_message(options, message):
    with pytest.raises(InputError, match=message):
        cytodiag.sweep(*cohort(), **{"models": "knn"} | options)


@pytest.mark.parametrize(
    "words",
    [
        "--models svm --vary gamma --values 0.001..1:x10",
        "--models mlp --vary hidden --values 3,4x2 --metric precision --holdout 0.3",
        "--models knn,c45,logistic,rbfn,svm --sizes 50,100 --no-tune --metric accuracy",
    ],
)
def test_the_command_prints_and_writes_the_same_points(words, tmp_path):
    arguments = [
        "sweep",
        "wpbc",
        *words.split(),
        "--folds=3" if "holdout" not in words else "--seed=1",
    ]
    text = CliRunner().invoke(app, [*arguments, "--out", str(tmp_path)]).stdout
    summary = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert summary == json.loads((tmp_path / "results.json").read_text())
    table = pd.read_csv(tmp_path / "table-sweep.csv")
    assert table["auc"].tolist() == pytest.approx([p["auc"]["value"] for p in summary["points"]])
    assert "best point is optimistic" in " ".join(text.split())
    assert max(map(len, text.splitlines())) <= 80
    assert "95% intervals" in "".join(
        ElementTree.parse(tmp_path / "figure-sweep.svg").getroot().itertext()
    )


def test_a_notebook_shows_the_table_and_the_figure_with_names_as_text():
    x, y = cohort()
    data = pd.DataFrame(x).assign(**{"<b>ill</b>": y})
    page = cytodiag.sweep(data, target="<b>ill</b>", models="knn", vary="k")._repr_html_()
    assert "<img" in page
    assert "&lt;b&gt;ill" in page
    assert "<b>" not in page
