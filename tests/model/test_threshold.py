import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

import cytodiag
from cytodiag.data.outcome import Binary
from cytodiag.estimators import DiagnosticClassifier
from cytodiag.model.threshold import Scores, neyman_pearson, one_row_each, smoothed_quantile


@pytest.mark.parametrize(("sensitivity", "cases"), [(0.95, 59), (0.98, 149), (0.99, 299)])
def test_the_least_number_of_cases_for_a_promise(sensitivity, cases):
    assert neyman_pearson(np.arange(cases), np.ones(cases), sensitivity)[1] == sensitivity
    _, supported = neyman_pearson(np.arange(cases - 1), np.ones(cases - 1), sensitivity)
    assert sensitivity - 0.001 < supported < sensitivity


@pytest.mark.parametrize("shape", [stats.norm, stats.t(4), stats.gumbel_l, stats.uniform])
@pytest.mark.parametrize("cases", [20, 100, 400])
def test_the_supported_sensitivity_is_reached_95_times_in_100(cases, shape):
    draws = shape.rvs(size=(2000, cases), random_state=0)
    ill = Binary.of(np.ones(cases, bool))
    cuts = [Scores(own, ill).cut("sensitivity", 0.95) for own in draws]
    assert np.mean([shape.sf(logit(cut.risk)) >= cut.supported for cut in cuts]) > 0.94


def test_the_smoothed_quantile_agrees_with_scipys_kernel_density():
    scores, width = np.random.default_rng(0).gumbel(size=50), 50**-0.2
    cut = smoothed_quantile(scores, np.full(50, 1 / 50), 0.03)
    shrunk = scores.mean() + (scores - scores.mean()) / np.hypot(1, width)
    density = stats.gaussian_kde(shrunk, width * scores.std() / shrunk.std(ddof=1))
    assert density.integrate_box_1d(-np.inf, cut) == pytest.approx(0.03, abs=3e-4)


@pytest.mark.parametrize(("cases", "margin"), [(10, 0.8), (1000, 0.008)])
def test_the_margin_below_the_cut_fades_with_more_cases(cases, margin):
    log_odds = np.resize([-1.0, 3.0], cases)
    threshold = Scores(log_odds, Binary.of(np.ones(cases, bool))).cut("sensitivity", 0.95).risk
    plain, _ = neyman_pearson(log_odds, np.ones(cases), 0.95)
    assert threshold == pytest.approx(expit(plain - margin))


def test_a_specificity_is_promised_as_a_sensitivity_is():
    rng, y, kept = np.random.default_rng(0), np.arange(200) < 80, []
    for _ in range(500):
        cut = Scores(rng.normal(2 * y), Binary.of(y)).cut("specificity", 0.9)
        kept.append(stats.norm.cdf(logit(cut.risk)))
    assert np.mean(np.array(kept) >= 0.9) > 0.94
    assert np.mean(kept) < 0.97


@pytest.mark.parametrize("rule", [{"threshold": 0.3}, {"specificity": 0.8}])
def test_another_rule_is_used_in_the_folds_and_saved(rule):
    model = cytodiag.load(cytodiag.train("wbc", model="logistic", **rule).to_bytes())
    summary, table = model.summary, model.predict("wbc")
    point = summary["performance"]["operating_point"]
    assert summary["target_sensitivity"] is None
    assert summary["target_specificity"] == point["target_specificity"] == rule.get("specificity")
    called = table["p_malignant"] >= summary["threshold"] - 1e-9
    assert (called == (table["decision"] == "malignant")).all()
    if "threshold" in rule:
        assert [summary["threshold"], *point["threshold_range"]] == [0.3] * 3
    else:
        assert 0.8 < point["specificity"]["value"] < 0.9
    checked = cytodiag.validate(model, "wbc")
    assert ("fixed risk" if "threshold" in rule else "80% specificity") in str(checked)
    assert checked.summary["performance"]["operating_point"]["threshold"] == summary["threshold"]


def test_two_rules_are_refused():
    with pytest.raises(cytodiag.InputError, match="only one of"):
        cytodiag.compare("wbc", sensitivity=0.95, threshold=0.3)


def test_each_alternative_is_what_its_option_would_give():
    shown = cytodiag.compare("wpbc", models="logistic").summary["other_thresholds"]
    other = next(point for point in shown if point["target_specificity"] == 0.8)
    asked = cytodiag.compare("wpbc", models="logistic", specificity=0.8).summary["models"]
    assert other == {key: asked["logistic"]["operating_point"][key] for key in other}


def test_a_model_tuned_on_few_patients_keeps_its_promise():
    rng, kept = np.random.default_rng(0), []
    y, new = np.arange(30) % 2, rng.normal(0.5, size=(2000, 6))
    for _ in range(500):
        x = rng.normal(0.5 * y[:, None], size=(30, 6))
        model = DiagnosticClassifier(model="logistic", refuse=False).fit(x, y)
        kept.append(model.predict(new).mean() >= model.supported_sensitivity_)
    assert np.mean(kept) >= 0.94


def test_a_patient_counts_once():
    patients = np.array([4, 4, 4, 9, 2, 2])
    assert sorted(patients[one_row_each(patients, seed=0)]) == [2, 4, 9]
