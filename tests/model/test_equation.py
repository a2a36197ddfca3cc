import re

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm

import cytodiag
from cytodiag.summary.model import rule_text


@pytest.fixture(scope="module")
def clinic():
    """It uses no random numbers, so that R can be given the same rows."""
    i = np.arange(400)
    table = pd.DataFrame(
        {
            "age": 30.0 + i * 37 % 53,
            "pain": np.array(["sharp", "dull", "none", "none", "none"])[i * 7 % 11 % 5],
            "smoker": (i * 5 % 13 < 4) * 1.0,
        }
    )
    signal = (table.age - 55) / 20 + (table.pain == "sharp") + 0.7 * table.smoker
    time = -np.log((1 + i * 61 % 97) / 98) / np.exp(signal)
    return table, time, 0.2 + i * 17 % 29 / 10


def trained(table, clinic, model, **options):
    _, time, lost = clinic
    if model == "cox":
        table = table.assign(years=np.minimum(time, lost))
        options |= {"time": "years", "horizon": 1}
    ill = time <= (lost if model == "cox" else 0.5)
    return cytodiag.train(table.assign(outcome=ill), model=model, folds=2, **options)


def by_hand(printed, case):
    """The risk, from nothing but the printed equation."""
    equation, _, fills = printed.partition("A missing value counts as:")
    fills = {name: float(fill) for fill, name in re.findall(r"(\S+)   (.+)", fills)}
    total = float(equation.splitlines()[0].split("= ")[-1])
    for weight, name in re.findall(r"^ +(\S+) \* (.+?)(?:  .*)?$", equation, re.MULTILINE):
        if level := re.fullmatch(r"\[(\S+) (?:= (.+)|missing)\]", name):
            value = case[level[1]] == level[2] if level[2] else pd.isna(case[level[1]])
        else:
            value = fills[name] if pd.isna(case[name]) else case[name]
        total += float(weight) * value
    formula = re.search(r"risk = (.*), where", equation)[1]
    return eval(formula, {"exp": np.exp, "ln": np.log, "S": total})


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("logistic", {}),
        ("logistic", {"scaling": "minmax", "categories": "rate"}),
        ("logistic", {"features": 3}),
        ("cox", {}),
    ],
)
def test_the_printed_equation_is_what_predict_computes(clinic, model, settings):
    rng = np.random.default_rng(0)
    table = clinic[0].assign(stage=rng.choice(["I", "II", "III"], 400))
    table = table.mask(rng.random(table.shape) < 0.05)
    saved = trained(table, clinic, model, config={model: {"C": 0.01} | settings}).to_bytes()
    own = cytodiag.load(saved)
    risks = own.predict(table.head(80)).iloc[:, 1].dropna()
    assert len(risks) > 75 and own.summary["rule"] in str(own)
    assert_allclose(
        [by_hand(own.summary["rule"], table.loc[at]) for at in risks.index], risks, 1e-4
    )


# R 4.2: exp(confint.default(glm(time <= 0.5 ~ I(age / 10) + relevel(factor(pain), "none") + smoker,
# binomial))), and the same of coxph(Surv(pmin(time, lost), time <= lost) ~ ., ties = "breslow")
IN_R = {
    "logistic": [(1.8635, 2.6768), (0.6154, 2.1550), (2.4736, 8.2230), (1.6827, 4.9498)],
    "cox": [(1.5557, 1.8435), (0.7854, 1.4593), (2.1005, 3.5378), (1.4750, 2.3660)],
}


@pytest.mark.parametrize("model", IN_R)
def test_ratios_have_a_reference_level_and_the_intervals_of_r(clinic, model):
    terms = trained(clinic[0], clinic, model).summary["equation"]["terms"]
    assert [term["name"] for term in terms if term["reference"]] == ["[pain = none]"]
    ratios = {term["name"]: term for term in terms if term["per"]}
    assert [*ratios] == ["age", "[pain = dull]", "[pain = sharp]", "smoker"]
    assert [term["per"] for term in ratios.values()] == [10, 1, 1, 1]
    for term, limits in zip(ratios.values(), IN_R[model], strict=True):
        assert_allclose([term["ratio"]["low"], term["ratio"]["high"]], limits, rtol=2e-3)
        assert term["ratio"]["value"] == pytest.approx(np.exp(term["coefficient"] * term["per"]))


def widths(model):
    ratios = (term["ratio"] for term in model.summary["equation"]["terms"] if term["per"])
    return np.array([np.log(ratio["high"] / ratio["low"]) for ratio in ratios])


def test_copies_of_a_patients_row_narrow_no_interval(clinic):
    table = clinic[0].assign(outcome=clinic[1] <= 0.5, patient=range(400))
    once, thrice = (
        cytodiag.train(pd.concat([table] * n), model="logistic", group="patient", folds=2)
        for n in (1, 3)
    )
    assert_allclose(widths(thrice), widths(once), rtol=0.01)


def test_noise_that_selection_favoured_is_not_called_a_risk_factor():
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(150, 200)), rng.random(150) < 0.5
    model = cytodiag.train(x, y, model="logistic", features=5, folds=2)
    equation = model.summary["equation"]
    assert equation["level"] == pytest.approx(1 - 0.05 / 196)
    assert sum(not t["ratio"]["low"] < 1 < t["ratio"]["high"] for t in equation["terms"]) <= 1
    assert "widened for the selection" in " ".join(str(model).split())


def test_a_reference_column_was_not_selected_and_keeps_a_plain_interval(clinic):
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 40))).add_prefix("x")
    table = clinic[0][["age", "smoker"]]
    alone = widths(trained(table, clinic, "logistic"))
    chosen = widths(trained(table.join(noise), clinic, "logistic", features=1, reference="smoker"))
    assert_allclose(chosen / alone, [norm.isf(0.025 / 41) / 1.96, 1], rtol=1e-3)


def test_more_terms_than_events_get_no_intervals():
    x = np.random.default_rng(0).normal(size=(60, 40))
    model = cytodiag.train(x, np.arange(60) % 3 == 0, model="logistic", folds=2)
    assert {term["ratio"]["low"] for term in model.summary["equation"]["terms"]} == {None}
    assert "cannot support intervals" in " ".join(str(model).split())


def test_a_tree_says_what_a_missing_value_counts_as(clinic):
    rule = trained(clinic[0], clinic, "c45").summary["rule"]
    fill = re.search(r"counts as:\n +(\S+)   age", rule)[1]
    assert float(fill) == pytest.approx(clinic[0].age.mean(), rel=1e-5)


def test_a_reports_tree_has_the_risks_of_predict_and_no_counts(clinic):
    model = trained(clinic[0], clinic, "c45")
    tree = rule_text(model.model, {"age": "Age (years)"})
    risks = {f"{risk:.1%}" for risk in model.predict(clinic[0]).iloc[:, 1]}
    assert {*re.findall(r": risk (.*)", tree)} == risks
    assert "Age (years) <=" in tree and not re.search(r"\(\d", tree)


def test_calibration_at_the_horizon_does_not_inflate_a_hazard_ratio():
    """The marker matters only early on, so its effect by the horizon is far above the average."""
    rng = np.random.default_rng(0)
    marker, early, late = rng.normal(size=600), *rng.exponential(size=(2, 600))
    early /= 0.3 * np.exp(1.2 * marker)
    table = pd.DataFrame(
        {"marker": marker, "time": np.where(early < 1, early, 1 + late), "event": 1}
    )
    table.loc[::10, "event"] = 0
    model = cytodiag.train(table, model="cox", time="time", horizon=1, folds=2)
    ratio = model.summary["equation"]["terms"][0]["ratio"]
    assert ratio["value"] == pytest.approx((ratio["low"] * ratio["high"]) ** 0.5, rel=0.02)
