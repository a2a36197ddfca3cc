import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score

import cytodiag
from cytodiag import InputError
from cytodiag.cli import app
from cytodiag.data.loading import load_dataset
from cytodiag.study.splitting import shuffled_outcome


@pytest.fixture(scope="module")
def wdbc():
    return cytodiag.compare("wdbc")


def test_every_model_reaches_its_known_level_on_wdbc(wdbc):
    accuracy = wdbc.leaderboard["accuracy"]
    assert wdbc.summary["failures"] == {}
    assert accuracy[["svm", "svm-kmeans", "mlp", "logistic", "auto"]].min() > 0.965
    assert accuracy[["knn", "rbfn", "forest", "boosting"]].min() > 0.955
    assert accuracy.drop("baseline").min() > 0.92
    assert accuracy["baseline"] == pytest.approx(357 / 569)


def test_the_figures_follow_from_the_predictions(wdbc):
    rows, svm = wdbc.predictions, wdbc.summary["models"]["svm"]
    by_fold = [roc_auc_score(fold["truth"], fold["svm"]) for _, fold in rows.groupby("fold")]
    assert svm["auc"]["value"] == pytest.approx(np.mean(by_fold))
    assert svm["brier"]["value"] == pytest.approx(brier_score_loss(rows["truth"], rows["svm"]))


def test_results_depend_on_the_seed_but_not_on_jobs_or_on_the_other_models(cohort):
    one, three = (cytodiag.compare(cohort, folds=3, repeats=2, jobs=jobs) for jobs in (1, 3))
    assert one.to_json() == three.to_json()
    alone = cytodiag.compare(cohort, folds=3, repeats=2, models="mlp")
    assert alone.predictions["mlp"].equals(one.predictions["mlp"])
    assert list(alone.summary["models"]) == ["mlp", "baseline"]
    other = cytodiag.compare(cohort, folds=3, repeats=2, models="mlp", seed=1)
    assert not other.predictions["fold"].equals(one.predictions["fold"])


def test_the_recorded_command_repeats_the_study():
    options = {"models": ["knn", "c45"], "folds": 3, "features": [5, 0.5], "ignore": "mean area"}
    result = cytodiag.compare("wdbc", uncertain=(0.2, 0.8), **options)
    words = shlex.split(result.summary["provenance"]["command"])
    assert CliRunner().invoke(app, [*words[1:], "--json"]).stdout.strip() == result.to_json()


def test_a_users_own_classifier_is_tuned_on_the_same_folds(cohort):
    grid = {"C": [0.01, 1]}
    own = {"theirs": (LogisticRegression(tol=1e-8), grid), "trees": ExtraTreesClassifier(10)}
    first, again = (
        cytodiag.compare(cohort, models=["logistic", own], config={"logistic": grid}, folds=3)
        for _ in range(2)
    )
    np.testing.assert_allclose(
        first.predictions["theirs"], first.predictions["logistic"], atol=1e-3
    )
    assert first.predictions["trees"].equals(again.predictions["trees"])


def test_a_failed_model_is_reported_and_gets_no_score(cohort):
    broken = {"broken": LogisticRegression(C=-1)}
    summary = cytodiag.compare(cohort, models=["knn", broken], folds=3).summary
    assert "'C' parameter" in summary["failures"]["broken"]
    assert list(summary["models"]) == ["knn", "baseline"]
    with pytest.raises(InputError, match=r"No model could be fitted.*'C' parameter"):
        cytodiag.compare(cohort, models=broken, folds=3)


def test_a_config_file_replaces_a_grid(cohort, tmp_path):
    config = tmp_path / "grids.toml"
    config.write_text('[mlp]\nhidden = [[4, 3]]\n[[svm]]\nkernel = "linear"\n[[svm]]\nC = [1, 2]\n')
    results = cytodiag.compare(cohort, models="mlp,svm", config=config, folds=3).study.results
    assert (results["mlp"].candidates, results["svm"].candidates) == (1, 3)
    assert results["mlp"].choices[0].settings == {"hidden": "(4, 3)"}


def test_auto_uses_row_holding_families_only_when_allowed(cohort):
    def members(**options):
        study = cytodiag.compare(cohort, models="auto", folds=3, **options).study
        return set(study.results["auto"].choices[0].weights)

    assert members() == {"logistic", "mlp", "forest", "boosting", "nb-discrete"}
    assert members(allow_patient_rows=True) >= {"svm", "knn"}


def test_the_reference_sees_only_its_columns_and_importance_finds_the_signal(cohort):
    result = cytodiag.compare(cohort, models="logistic", reference="c")
    assert result.summary["models"]["reference"]["auc"]["value"] < 0.65
    assert result.summary["reference"]["auc_difference"]["low"] > 0
    assert result.importance.index[0] == "a"


def test_shuffled_labels_give_chance_results(cohort):
    test = cytodiag.compare(cohort, models="logistic", folds=4, permutations=19).summary
    assert test["permutation"]["p"] == pytest.approx(1 / 20)
    assert np.mean(test["permutation"]["aucs"]) == pytest.approx(0.5, abs=0.05)


def test_labels_are_shuffled_between_whole_patients(cohort):
    patient = np.repeat(np.arange(40), [2, 3, 4, 3] * 10)
    dataset = load_dataset(cohort.assign(patient=patient, diagnosis=patient % 3 == 0))
    labels = pd.Series(shuffled_outcome(dataset, seed=0).questions[0].y)
    assert (labels.groupby(patient).nunique() == 1).all()
    assert labels.groupby(patient).first().sum() == 14
    assert (labels != dataset.y).any()


def test_a_small_class_lowers_the_folds(cohort):
    study = cytodiag.compare(cohort.head(18)).study
    assert (study.design.folds, study.failures) == (6, {})
    assert "6 folds" in study.notes[0]


def test_progress_counts_up_and_can_cancel(cohort):
    seen = []
    cytodiag.compare(cohort, models="knn", folds=3, progress=lambda *step: seen.append(step))
    assert seen[:7] == [(done, 6) for done in range(7)]
    assert seen[7:] == [(done, 9) for done in range(6, 10)]  # again, without the main column
    with pytest.raises(ZeroDivisionError):
        cytodiag.compare(cohort, progress=lambda done, total: 1 / (done - 2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "svn"}, "no model 'svn'.*Did you mean 'svm'"),
        ({"models": ""}, "names no model"),
        ({"models": {"svm": LogisticRegression()}}, "'svm' is taken"),
        ({"models": {"mine": object()}}, "must be a scikit-learn classifier"),
        ({"config": {"svm": {"cost": 1}}}, "no svm setting 'cost'"),
        ({"config": {"svm": {"C": [1, -1]}}}, "C must be a number above 0.*, not -1"),
        ({"config": {"knn": {"k": []}}}, "must give each setting a value"),
        ({"config": {"knn": 3}}, "must map each setting"),
        ({"config": {"tree": {}}}, "no model with a grid named 'tree'"),
        ({"config": "absent.toml"}, "Cannot read absent.toml"),
        ({"features": 0}, "features must be a count"),
        ({"folds": 1}, "--folds must be a whole number"),
        ({"folds": 500}, "only 120 patients"),
        ({"seed": -1}, "--seed must be"),
        ({"jobs": 0}, "--jobs must be"),
        ({"sensitivity": 95}, "--sensitivity must be a fraction"),
        ({"uncertain": (0.9, 0.1)}, "--uncertain must be a low and a high"),
        ({"fold_column": "grade", "repeats": 2}, "fixes the folds"),
        ({"fold": 3}, "no option 'fold'"),
    ],
)
def test_bad_settings_get_one_clear_message(cohort, options, message):
    with pytest.raises(InputError, match=message):
        cytodiag.compare(cohort, **options)


def test_too_few_cases_are_refused(cohort):
    with pytest.raises(InputError, match="'yes' has 4 cases"):
        cytodiag.compare(cohort.head(12))
