import json

import numpy as np
import pytest
from pytest import approx
from scipy.special import expit, ndtr

from cytodiag.data.outcome import Binary
from cytodiag.stats import contrasts
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import wilson
from cytodiag.stats.metrics import holdout, measure
from cytodiag.stats.samples import FoldedSample, Sample

ROW = np.arange(200)
Y = ROW % 2 == 0
FOLD_OF = ROW[None] // 20
RISK = expit(np.random.default_rng(0).normal(2.0 * Y - 1))


def estimates(measures):
    return {key: value for key, value in measures.items() if key != "confusion"}


def test_a_perfect_score_still_has_an_interval():
    found = measure(FoldedSample(Binary.of(Y), ROW, FOLD_OF), 1.0 * Y[None])
    assert found["auc"]["value"] == 1
    assert 0.95 < found["auc"]["low"] < 0.995
    assert found["sensitivity"]["low"] == approx(wilson(1, 100)[0])
    assert found["brier"]["high"] > 0.01


@pytest.mark.parametrize("folded", [False, True])
def test_copies_of_a_patient_add_no_certainty(folded):
    def measured(rows):
        y = Y[rows]
        return measure(
            FoldedSample(Binary.of(y), rows, FOLD_OF[:, rows])
            if folded
            else Sample(Binary.of(y), rows),
            RISK[None, rows],
        )

    once, thrice = measured(ROW), measured(np.repeat(ROW, 3))
    for key, value in estimates(once).items():
        assert thrice[key] == approx(value)


def test_repeats_are_never_surer_than_the_patients_allow():
    fold_of = FOLD_OF + 10 * np.arange(20)[:, None]
    found = measure(FoldedSample(Binary.of(Y), ROW, fold_of), np.tile(RISK, (20, 1)))
    fixed = holdout(Y, RISK)
    assert found["confusion"] == fixed["confusion"]
    for key in "accuracy", "sensitivity", "precision":
        assert found[key]["low"] <= fixed[key]["low"] + 1e-12


def test_leave_one_out_pools_and_is_wider_than_a_holdout():
    sample = FoldedSample(Binary.of(Y), ROW, ROW[None])
    pooled, fixed = measure(sample, RISK[None])["auc"], holdout(Y, RISK)["auc"]
    assert sample.pooled
    assert pooled["value"] == approx(fixed["value"])
    assert pooled["low"] < fixed["low"]


@pytest.mark.parametrize("seed", range(40))
def test_any_small_sample_gives_ordered_bounds_or_null(seed):
    random = np.random.default_rng(seed)
    rows = random.integers(0, 12)
    y, risk = random.random(rows) < 0.5, random.choice([0, 0.3, 0.5, 1], (1, rows))
    patients, fold_of = random.integers(0, 6, rows), random.integers(0, 3, (1, rows))
    for sample in [Sample(Binary.of(y), patients)] + [
        FoldedSample(Binary.of(y), patients, fold_of)
    ] * bool(rows):
        found = estimates(measure(sample, risk))
        json.dumps([found, calibration(sample, risk)], allow_nan=False)
        for e in found.values():
            assert set(e.values()) == {None} or 0 <= e["low"] <= e["value"] <= e["high"] <= 1


def test_calibration_recovers_a_large_error_and_declines_separated_classes():
    random = np.random.default_rng(1)
    score = random.normal(size=(1, 20000))
    sample = Sample(Binary.of(random.random(20000) < expit(score[0])), np.arange(20000))
    assert calibration(sample, expit(score - 12))["intercept"]["value"] == approx(12, abs=0.05)
    assert calibration(sample, expit(4 * score))["slope"]["value"] == approx(0.25, abs=0.02)
    assert calibration(Sample(Binary.of(Y), ROW), 0.2 + 0.6 * Y[None])["slope"]["value"] is None


def test_holdout_intervals_cover_when_patients_repeat():
    random, covered = np.random.default_rng(2), []
    for _ in range(300):
        patients = np.repeat(np.arange(80), random.integers(1, 7, 80))
        y = patients < 30
        noise = 0.9 * random.normal(size=80)[patients] + 0.19**0.5 * random.normal(size=len(y))
        found = holdout(y, expit(2 * y - 1 + noise), patients)
        truths = {"auc": ndtr(2 / 2**0.5), "accuracy": ndtr(1), "sensitivity": ndtr(1)}
        covered.append([found[k]["low"] <= t <= found[k]["high"] for k, t in truths.items()])
    assert np.mean(covered, axis=0).min() >= 0.93


def test_a_few_lucky_folds_do_not_beat_no_skill():
    sample = FoldedSample(Binary.of(Y[:4]), ROW[:4], ROW[None, :4] // 2)
    assert contrasts.no_skill_p(sample, np.ones(2)) > 0.05


def test_the_real_labels_count_as_a_permutation():
    assert contrasts.permutation_p(0.8, [0.5, 0.8, 0.9]) == 3 / 4
    assert contrasts.permutation_p(0.8, [0.5] * 19) == 0.05
