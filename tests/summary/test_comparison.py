import json
from dataclasses import replace

import numpy as np
from pytest import approx
from sklearn.metrics import roc_auc_score

from cytodiag.data.dataset import Encoded, Feature, Partition
from cytodiag.data.outcome import Outcome
from cytodiag.model.threshold import Cut
from cytodiag.study.record import Choice
from cytodiag.summary.comparison import summarise


def test_the_summary_is_plain_json_and_repeatable(records):
    summary = summarise(records.study(records.dataset(), repeats=2))
    assert json.loads(json.dumps(summary, allow_nan=False)) == summary
    assert summarise(records.study(records.dataset(), repeats=2)) == summary
    assert summary["models"]["baseline"]["precision"] == dict.fromkeys(["value", "low", "high"])
    assert sum(summary["models"]["svm"]["confusion"].values()) == approx(300)


def test_auc_is_the_mean_over_folds(records):
    study = records.study(records.dataset(), repeats=2)
    y, risk = study.dataset.y, study.results["c45"].risk
    aucs = [roc_auc_score(y[fold.test], risk[fold.repeat, fold.test]) for fold in study.folds]
    assert summarise(study)["models"]["c45"]["auc"]["value"] == approx(np.mean(aucs))


def test_verdicts(records):
    models = summarise(records.study(records.dataset()))["models"]
    verdicts = {name: (m["tied_with_best"], m["beats_no_skill"]) for name, m in models.items()}
    assert verdicts == {
        "auto": (True, True),
        "svm": (True, True),
        "c45": (False, True),
        "baseline": (False, False),
    }


def test_thirteen_models_seldom_beat_no_skill_on_noise(records):
    noise = dict.fromkeys(["auto", *"abcdefghijkl"], 3.0)
    fired = 0
    for seed in range(60):
        dataset = records.dataset(rows=90, signal=0, seed=seed)
        shuffled = np.random.default_rng(seed).permutation(90)  # the models' noise is not reseeded
        study = records.study(replace(dataset, outcome=Outcome.of(dataset.y[shuffled])), noise)
        fired += any(model["beats_no_skill"] for model in summarise(study)["models"].values())
    assert fired <= 2


def test_the_baseline_reads_one_half_when_folds_are_pooled(records):
    summary = summarise(records.study(records.dataset(rows=30), folds=30))
    assert summary["design"]["pooled_auc"]
    assert summary["models"]["baseline"]["auc"]["value"] == 0.5


def test_the_operating_point_counts_the_folds_own_decisions(records):
    study = records.study(records.dataset())
    y, held = study.dataset.y, study.results["auto"]
    point = summarise(study)["models"]["auto"]["operating_point"]
    rest = ~held.uncertain[0]
    assert point["sensitivity"]["value"] == approx(held.decision[0, y].mean())
    assert point["uncertain_share"]["value"] == approx(held.uncertain.mean())
    assert point["error_rate_among_rest"]["value"] == approx((held.decision[0] != y)[rest].mean())


def test_the_reference_is_compared_on_the_same_folds_and_is_never_the_best(records):
    dataset = records.dataset(reference=(Encoded(Feature("x0"), np.zeros(300)),))
    summary = summarise(records.study(dataset, {"auto": 2.0, "reference": 0.0}))
    ours, theirs = summary["models"]["auto"], summary["models"]["reference"]
    assert summary["best"] == "auto"
    assert summary["reference"]["auc_difference"]["high"] < 0
    for key in "auc", "brier":
        difference = summary["reference"][f"{key}_difference"]["value"]
        assert difference == approx(ours[key]["value"] - theirs[key]["value"])


def test_subgroups_of_few_patients_are_hidden_however_many_rows_they_have(records):
    codes = np.r_[np.zeros(270, int), np.ones(30, int)]
    patients = np.r_[np.arange(270), 270 + np.arange(30) // 10]
    dataset = records.dataset(patients=patients, subgroups=Partition("ward", ("a", "b"), codes))
    subgroups = summarise(records.study(dataset))["subgroups"]
    assert list(subgroups["parts"]) == ["a"]
    assert (subgroups["hidden_parts"], subgroups["hidden_rows"]) == (1, 30)


def test_each_site_is_measured_on_its_own_rows(records):
    sites = Partition("site", ("a", "b", "c"), np.arange(300) // 100)
    study = records.study(records.dataset(sites=sites))
    expected = roc_auc_score(study.dataset.y[100:200], study.results["auto"].risk[0, 100:200])
    auc = summarise(study)["sites"]["parts"]["b"]["auc"]
    assert auc["low"] < auc["value"] == approx(expected)


def test_a_model_that_works_unevenly_at_three_sites_still_beats_no_skill(records):
    sites = Partition("site", ("a", "b", "c"), np.arange(900) // 300)
    dataset = records.dataset(rows=900, sites=sites)
    dataset.x[:300, 0] -= 1.5 * dataset.y[:300]
    model = summarise(records.study(dataset))["models"]["auto"]
    assert model["auc"]["low"] < 0.5
    assert model["beats_no_skill"]


def test_stability_counts_folds_and_takes_any_setting(records):
    study = records.study(records.dataset(), folds=2)
    choices = (
        Choice({"C": np.inf, "layers": (5, 3)}, {"svm": 1.0}, ("x0", "x1"), Cut(0.1, 0.95, 0.9)),
        Choice(
            {"C": np.inf, "layers": None}, {"svm": 0.5, "c45": 0.5}, ("x0",), Cut(0.3, 0.95, 0.95)
        ),
    )
    study.results["auto"] = replace(study.results["auto"], choices=choices)
    stable = summarise(study)["stability"]["auto"]
    assert stable["settings"] == {"C": {"inf": 2}, "layers": {"(5, 3)": 1, "None": 1}}
    assert stable["features"] == {"x0": 2, "x1": 1}
    assert stable["weights"]["c45"] == {"mean": 0.25, "least": 0, "most": 0.5}


def test_the_hash_follows_the_values_and_not_the_name(records):
    def digest(**changes):
        return summarise(records.study(records.dataset(**changes)))["provenance"]["data_sha256"]

    assert digest() == digest(name="other") != digest(seed=1)
