"""Sites that differ, and validate's --reference and --update."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import cytodiag
from cytodiag import InputError
from cytodiag.cli import app
from cytodiag.study import updating
from cytodiag.web.wording import model_wording


def hospital(seed, shift=0.0, slope=1.0, rows=600):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    risk = expit(shift + slope * (1.5 * frame.a - frame.b))
    return frame.assign(disease=(rng.random(rows) < risk).astype(int))


def words(shown):
    return " ".join(str(shown).split())


@pytest.fixture(scope="module")
def model():
    return cytodiag.train(hospital(0), model="logistic", folds=3)


@pytest.fixture(scope="module")
def there():
    return hospital(1, shift=-1.5, slope=0.5)


@pytest.mark.parametrize("shifts", [(0, 0, 0, 0), (-1.5, 0, 0, 1.5)])
def test_the_first_screen_says_when_sites_differ(shifts):
    parts = (hospital(n, s, rows=200).assign(site=f"h{n}") for n, s in enumerate(shifts))
    result = cytodiag.compare(pd.concat(parts), models="logistic", fold_column="site")
    assert result.summary["heterogeneity"]["intercept"]["differs"] == any(shifts)
    for screen in words(result).partition("Nested")[0], result.report().partition("</header>")[0]:
        assert ("The sites differ" in screen) == any(shifts)


def test_refused_positives_count_against_sensitivity(model, there):
    frame = there.copy()
    frame.loc[frame.index[frame.disease == 1][:30], "a"] = 1e6
    result = cytodiag.validate(model, frame)
    found = result.summary["performance"]["operating_point"]["confusion"]["tp"]
    assert result.summary["sensitivity_with_refused"]["value"] == approx(
        found / frame.disease.sum()
    )
    assert all("30 refused positive rows" in text for text in (words(result), result.report()))


def test_reversed_coding_is_named_and_never_updated(model, there, tmp_path):
    frame = there.assign(disease=1 - there.disease)
    result = cytodiag.validate(model, frame)
    assert all("classes swapped" in text for text in (words(result), result.report()))
    with pytest.raises(InputError, match="reversed"):
        cytodiag.validate(model, frame, update=tmp_path / "new")
    assert not list(tmp_path.iterdir())


def test_a_reference_is_taken_as_it_stands_on_the_rows_that_have_it(model, there):
    frame = there.assign(old=there.b.mask(there.index < 50))
    result = cytodiag.validate(model, frame, reference="old")
    found, rest = result.summary["reference"], frame[50:]
    ours, theirs = (roc_auc_score(rest.disease, s) for s in (model.predict(rest).p_1, rest.old))
    assert (found["rows"], found["auc_difference"]["value"]) == (550, approx(ours - theirs))
    assert found["brier_difference"]["value"] is None
    assert all("negate it" in text for text in (words(result), result.report()))


def test_a_reference_may_be_a_risk_or_words(model, there):
    frame = there.assign(
        risk=expit(there.a),
        call=np.where(there.a > 0, "yes", "no"),
        level=np.select([there.a > 1, there.a > 0], ["high", "medium"], "low"),
    )
    for name in "risk", "call", "level":
        found = cytodiag.validate(model, frame, reference=name).summary["reference"]
        assert found["auc"]["value"] > 0.55
        assert (found["brier_difference"]["value"] is None) == (name == "level")


@pytest.mark.parametrize("name", ["a,b", "disease", "ward", "empty"])
def test_what_is_no_score_is_refused(model, there, name):
    frame = there.assign(ward=np.where(there.a > 0, "east", "west"), empty=np.nan)
    with pytest.raises(InputError, match="--reference"):
        cytodiag.validate(model, frame, reference=name)


def test_an_updated_model_is_right_at_the_new_hospital(model, there, tmp_path):
    result = cytodiag.validate(model, there, update=tmp_path / "new")
    new, update = cytodiag.load(tmp_path / "new"), result.summary["update"]
    assert update["brier_difference"]["high"] < 0
    assert "Does updating help?" in result.report()
    assert "Recalibrated on" in words(new)
    assert "Recalibrated on" in model_wording(new.summary)["measured"]
    assert new.summary["data"] == model.summary["data"]
    old, risk = model.predict(there).p_1, new.predict(there).p_1
    np.testing.assert_allclose(logit(risk), update["intercept"] + update["slope"] * logit(old))
    np.testing.assert_allclose(new.explain(there), update["slope"] * model.explain(there))
    np.testing.assert_allclose(new.predict(there, prevalence=there.disease.mean()).p_1, risk)
    constant = float(new.summary["rule"].splitlines()[0].split()[-1])
    assert expit(constant) == approx(new.predict({"a": 0, "b": 0, "c": 0}).p_1[0], rel=1e-4)
    fresh = cytodiag.validate(new, hospital(2, -1.5, 0.5, rows=5000)).summary
    assert fresh["calibration"]["observed_expected"]["value"] == approx(1, abs=0.15)
    assert fresh["performance"]["operating_point"]["sensitivity"]["value"] > 0.95
    assert fresh["expected"] == update["performance"]
    assert "these very rows" in words(cytodiag.validate(new, there))


def test_updates_add_up(model, there):
    twice = cytodiag.validate(cytodiag.validate(model, there).updated_model, hospital(3))
    new = cytodiag.load(twice.updated_model.to_bytes())
    assert len(new.summary["updates"]) == 2
    assert new.summary["data"] == model.summary["data"]
    assert new.predict(hospital(3)).p_1.mean() == approx(hospital(3).disease.mean())


def test_the_gain_is_measured_on_patients_that_the_refit_never_saw(model, there, monkeypatch):
    seen, real = [], updating.refit
    monkeypatch.setattr(updating, "refit", lambda s, *a: seen.append(s.patients) or real(s, *a))
    frame = pd.concat([there.assign(patient=there.index)] * 2)
    assert cytodiag.validate(model, frame, group="patient").updated_model
    assert [set(np.unique(own, return_counts=True)[1]) for own in seen] == [{2}] * 11
    assert [len(own) for own in seen] == [1080] * 10 + [1200]


def test_an_update_needs_patients(model, there, tmp_path):
    with pytest.raises(InputError, match="needs 10 scored patients"):
        cytodiag.validate(model, there[:25], update=tmp_path / "new")


def test_an_update_never_overwrites_an_input(model, there, tmp_path):
    saved, table, link, new = (tmp_path / name for name in ("model", "there.csv", "link", "new"))
    model.save(saved)
    there.to_csv(table, index=False)
    link.symlink_to(saved)
    before = saved.read_bytes(), table.read_bytes()
    for inputs in (saved, table), (model, there):
        for path in saved, table, link:
            with pytest.raises(InputError, match="would overwrite"):
                cytodiag.validate(*inputs, update=path)
    for _ in range(2):  # its own earlier output may be replaced
        run = CliRunner().invoke(app, ["validate", str(saved), str(table), "--update", str(new)])
        assert run.exit_code == 0
    assert (saved.read_bytes(), table.read_bytes()) == before
