"""Nothing about a held-out row may reach the model that scores it."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag.data.loading import load_dataset
from cytodiag.data.outcome import Outcome
from cytodiag.families import FAMILIES
from cytodiag.fitting.search import search_of
from cytodiag.options import Design
from cytodiag.study.splitting import outer_folds
from cytodiag.study.units import run_unit


def aucs(result):
    return {name: model["auc"]["value"] for name, model in result.summary["models"].items()}


@pytest.mark.parametrize("name", [name for name in FAMILIES if not FAMILIES[name].timed])
def test_held_out_rows_change_nothing_that_is_fitted(cohort, name):
    dataset = load_dataset(cohort)
    fold = outer_folds(dataset, Design(folds=4, repeats=1, seed=0))[0][0]
    x, y = dataset.x.copy(), dataset.y.copy()
    x[fold.test, :3], x[fold.test, 3], y[fold.test] = 1e3, 0, ~y[fold.test]
    family = FAMILIES[name]
    search = search_of(family, [{**block, "features": [2, "all"]} for block in family.grid])
    before, after = (
        run_unit(version, search, fold, Design()).tuned
        for version in (dataset, replace(dataset, x=x, outcome=Outcome.of(y)))
    )
    assert pickle.dumps(before) == pickle.dumps(after)


def test_held_out_labels_do_not_move_the_weights_or_the_threshold(cohort):
    cohort["site"] = np.arange(120) % 4
    flipped = cohort["diagnosis"].map({"yes": "no", "no": "yes"})
    changed = cohort.assign(diagnosis=flipped.where(cohort["site"] == 0, cohort["diagnosis"]))
    before, after = (
        cytodiag.compare(frame, models="auto", fold_column="site").study.results["auto"]
        for frame in (cohort, changed)
    )
    assert before.choices[0] == after.choices[0]
    assert (before.risk[0, ::4] == after.risk[0, ::4]).all()
    assert before.choices[1] != after.choices[1]


def test_selecting_among_1500_noise_columns_finds_nothing():
    x, y = np.random.default_rng(0).normal(size=(120, 1500)), np.arange(120) % 2
    result = cytodiag.compare(x, y, models="svm,svm-kmeans,knn,nb-gaussian,logistic", features=20)
    assert 0.4 < np.mean(list(aucs(result).values())) < 0.6
    assert not any(model["beats_no_skill"] for model in result.summary["models"].values())


def test_near_copies_of_a_patient_fool_only_a_study_without_groups():
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(100), 4)
    frame = pd.DataFrame(rng.normal(size=(100, 8))[patient] + rng.normal(0, 0.01, (400, 8)))
    frame["outcome"] = patient % 2
    grouped = cytodiag.compare(frame.assign(who=patient), group="who", models="knn,svm,forest")
    assert all(0.35 < auc < 0.65 for auc in aucs(grouped).values())
    assert aucs(cytodiag.compare(frame, models="knn"))["knn"] > 0.95


def test_a_patient_in_two_of_the_users_folds_is_never_on_both_sides(cohort):
    cohort = cohort.assign(patient=np.arange(120) // 2, site=np.arange(120) // 31)
    study = cytodiag.compare(cohort, models="logistic", group="patient", fold_column="site").study
    patients = study.dataset.patients
    assert not any(set(patients[f.train]) & set(patients[f.test]) for f in study.folds)
    assert "several folds" in study.notes[0]
