"""Studies and models of the event by a horizon."""

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import cytodiag
from cytodiag import InputError
from cytodiag.data.loading import load_dataset
from cytodiag.data.outcome import Outcome
from cytodiag.families import FAMILIES
from cytodiag.fitting.search import search_of
from cytodiag.options import DataOptions, Design
from cytodiag.study.splitting import outer_folds
from cytodiag.study.units import run_unit

QUICK = {"time": "months", "horizon": 12, "folds": 3, "inner_folds": 3}


def followed(rows, seed=0):
    """About 45% leave before month 12. The second result is each row's true risk by then."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 3))
    rate = np.exp(x[:, 0] + x[:, 1] / 2) / 30
    end, left = rng.exponential(1 / rate), rng.uniform(0, 21, rows)
    table = pd.DataFrame(x, columns=[*"abc"]).assign(months=np.minimum(end, left))
    return table.assign(event=(end <= left).astype(int)), 1 - np.exp(-12 * rate)


@pytest.fixture(scope="module")
def model():
    return cytodiag.load(cytodiag.train(followed(1000)[0], **QUICK).to_bytes())


def test_every_family_gives_the_true_mean_risk():
    table, risk = followed(1200)
    result = cytodiag.compare(table, **QUICK)
    assert result.summary["failures"] == {}
    assert result.summary["data"]["time"]["censored"] / 1200 == approx(0.45, abs=0.03)
    means = result.predictions[["auto", *FAMILIES]].mean()
    assert means.to_numpy() == approx(risk.mean(), abs=0.025)
    assert table["event"].mean() < risk.mean() - 0.05  # what a plain yes or no would give
    assert "cox" in result.summary["stability"]["auto"]["weights"]


@pytest.mark.parametrize("name", ["cox", "logistic", "knn"])
def test_held_out_times_change_nothing_that_is_fitted(name):
    dataset = load_dataset(followed(150)[0], options=DataOptions(time="months", horizon=12))
    fold, follow_up = outer_folds(dataset, Design(folds=3))[0][0], dataset.outcome.follow_up
    time = follow_up.time.copy()
    time[fold.test] /= 3
    changed = replace(dataset, outcome=Outcome.by_horizon(replace(follow_up, time=time)))
    units = [run_unit(d, search_of(FAMILIES[name]), fold, Design()) for d in (dataset, changed)]
    assert pickle.dumps(units[0].tuned) == pickle.dumps(units[1].tuned)


def test_the_files_allow_for_censored_rows():
    table = followed(300)[0]
    result = cytodiag.compare(table, models="cox", **QUICK)
    censored = (table["event"] == 0) & (table["months"] < 12)
    assert result.predictions["truth"].isna().tolist() == censored.tolist()
    assert not censored[result.missed["row"]].any()
    assert result.summary["sample_size"]["patients"] == (~censored).sum()
    files = result.files()
    assert b"At risk" in files["figure-kaplan-meier.svg"]
    groups = pd.read_csv(io.BytesIO(files["table-risk-groups.csv"]))
    assert groups["rows"].tolist() == [100, 100, 100]
    assert groups["observed"].is_monotonic_increasing


def test_a_subgroup_that_nobody_followed_to_the_horizon_gets_no_figures():
    table = followed(300)[0]
    table["ward"] = np.where((table["months"] < 8) & (table.index % 2 == 0), "new", "old")
    parts = cytodiag.compare(table, models="cox", by="ward", ignore="ward", **QUICK).subgroups
    assert parts["brier"].isna().to_dict() == {"new": True, "old": False}


def test_a_saved_model_keeps_its_horizon(model):
    table, risk = followed(3000, seed=1)
    assert "by 12 months" in " ".join(str(model).split())
    assert np.nanmean(abs(model.predict(table[[*"abc"]])["p_1"] - risk)) < 0.05
    summary = cytodiag.validate(model, table).summary
    assert summary["data"]["time"]["horizon"] == 12
    assert summary["calibration"]["observed_expected"]["value"] == approx(1, abs=0.08)


def test_a_validation_needs_the_same_horizon(model):
    table = followed(300, seed=2)[0]
    days = table.assign(days=table["months"] * 30).drop(columns="months")
    for cohort, options, message in [
        (days, {}, "lacks the model's follow-up time"),
        (days, {"time": "days"}, "same time in days"),
        (table, {"horizon": 6}, "gives the risk by 12 months"),
    ]:
        with pytest.raises(InputError, match=message):
            cytodiag.validate(model, cohort, **options)
    converted = cytodiag.validate(model, days, time="days", horizon=360).summary
    assert converted["performance"] == cytodiag.validate(model, table).summary["performance"]


def test_an_update_allows_for_censoring(model):
    table, risk = followed(1500, seed=3)
    updated = cytodiag.validate(model, table.assign(a=table["a"] - 1)).updated_model
    shifted = updated.predict(table.assign(a=table["a"] - 1))["p_1"]
    assert shifted.mean() == approx(risk.mean(), abs=0.03)


@pytest.mark.parametrize("options", [{"sizes": [100, 200]}, {"vary": "C", "values": [0.01, 1]}])
def test_a_sweep_takes_a_horizon(options):
    result = cytodiag.sweep(followed(400)[0], models="cox,svm", **QUICK, **options)
    assert result.summary["failures"] == {}
    assert result.table.query("model == 'cox'")["auc"].min() > 0.7


def test_cox_is_offered_only_with_a_time():
    with pytest.raises(InputError, match="cox needs a follow-up time"):
        cytodiag.compare("wpbc", models="cox", horizon="none")
