import io
import json
import pickle
import zipfile
from dataclasses import make_dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag import InputError
from cytodiag.data.dataset import Schema
from cytodiag.families import FAMILIES
from cytodiag.model.file import model_bytes

VERSION_1 = Path(__file__).parent / "version-1"
VERSION_2 = Path(__file__).parent / "version-2"
EXPECTED = pd.read_csv(VERSION_1 / "expected.csv")


def arrays_in(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return [np.load(io.BytesIO(archive.read(name))) for name in names]


def narrowed(summary, old):
    """Without the keys that were added since."""
    if isinstance(old, dict):
        return {key: narrowed(summary[key], value) for key, value in old.items()}
    return summary


def rewritten(content, name, change):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for entry in old.namelist():
            new.writestr(entry, change(old.read(entry)) if entry == name else old.read(entry))
    return buffer.getvalue()


@pytest.mark.parametrize("name", FAMILIES)
def test_a_saved_model_predicts_the_same_and_says_if_it_holds_rows(wdbc, name, tmp_path):
    table, timed = wdbc[0][::3], {"time": "t", "horizon": 30} if FAMILIES[name].timed else {}
    table = table.assign(t=np.arange(len(table)) % 60) if timed else table
    model = cytodiag.train(table, **timed, model=name, folds=2, inner_folds=2)
    model.save(tmp_path / "model")
    loaded = cytodiag.load(tmp_path / "model")
    pd.testing.assert_frame_equal(loaded.predict(wdbc[1]), model.predict(wdbc[1]))
    assert loaded.to_bytes() == model.to_bytes()
    assert str(loaded) == str(model)
    assert ("stores patients' rows" in str(loaded)) == FAMILIES[name].holds_rows


def test_the_default_model_holds_no_patients_row(model, wdbc):
    rows = wdbc[0].drop(columns="diagnosis").to_numpy()
    forms = rows, (rows - rows.mean(axis=0)) / rows.std(axis=0)

    def holds_a_row(trained):
        arrays = [a.reshape(-1, 30) for a in arrays_in(trained.to_bytes()) if a.shape[-1] == 30]
        lines = np.vstack(arrays)[:, None]
        return any(np.isclose(lines, form).all(axis=2).any() for form in forms)

    assert not holds_a_row(model)
    assert holds_a_row(cytodiag.train(wdbc[0], model="svm", config={"svm": {}}, folds=2))


@pytest.mark.parametrize("name", EXPECTED["model"].unique())
def test_files_of_format_version_1_keep_their_predictions(name):
    """These files are never made again: they stand for the models that users have saved."""
    model, expected = (
        cytodiag.load(VERSION_1 / f"{name}.cytodiag"),
        EXPECTED[EXPECTED["model"] == name],
    )
    table = model.predict(VERSION_1 / "cases.csv")
    np.testing.assert_allclose(table["p_yes"], expected["p_yes"], rtol=1e-7)
    assert table["decision"].fillna("").tolist() == expected["decision"].fillna("").tolist()
    assert table["uncertain"].tolist() == expected["uncertain"].tolist()
    assert name.removesuffix("-bands") in str(model)


@pytest.mark.parametrize("name", EXPECTED["model"].unique())
def test_a_file_of_format_version_1_opens_whole_and_saves_as_the_newest(name):
    path = VERSION_1 / f"{name}.cytodiag"
    stored = json.loads(zipfile.ZipFile(path).read("model.json"))["model"]
    model = cytodiag.load(path)
    assert narrowed(model.summary, stored["record"]) == stored["record"]
    assert model.summary["threshold"] == stored["classifier"]["threshold"]
    again = cytodiag.load(model.to_bytes())
    assert again.to_json() == model.to_json()
    cases = VERSION_1 / "cases.csv"
    pd.testing.assert_frame_equal(again.predict(cases), model.predict(cases), check_exact=True)


def test_a_version_1_model_that_selected_features_needs_only_those():
    cases = pd.read_csv(VERSION_1 / "selected.csv")
    expected, model = cases.pop("expected"), cytodiag.load(VERSION_1 / "selected.cytodiag")
    assert [feature["name"] for feature in model.summary["features"]] == ["m1", "m4", "kind"]
    for given in (
        cases,
        cases.to_numpy(),
        cases[["m1", "m4", "kind"]],
        cases.assign(m0=None, m2=None, m3=None, m5=None),
    ):
        np.testing.assert_allclose(model.predict(given)["p_yes"], expected, rtol=1e-7)


@pytest.mark.parametrize("name", ["auto", "logistic"])
def test_files_of_format_version_2_keep_their_predictions(name):
    table = cytodiag.predict(VERSION_2 / f"{name}.cytodiag", VERSION_2 / "cases.csv")
    expected = pd.read_csv(VERSION_2 / "expected.csv")
    np.testing.assert_allclose(table["p_yes"], expected[name], rtol=1e-7)


def test_a_file_with_what_a_later_release_adds_asks_for_an_upgrade(model):
    later = make_dataclass("Later", [("landmark", float, 24.0)], bases=(Schema,), frozen=True)
    saved = model.model
    for change in {"schema": later(**vars(saved.schema))}, {"predictors": saved.predictors * 3}:
        with pytest.raises(InputError, match="newer cytodiag"):
            cytodiag.load(model_bytes(replace(saved, **change)))


def test_a_damaged_or_foreign_file_gets_a_clear_error(model):
    good, pickled, foreign = model.to_bytes(), io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([print], object))
    np.savez(foreign, weights=np.ones(3))
    middle = len(good) // 2
    for content in [
        b"",
        b"id,size\n1,2\n",
        pickle.dumps({"format": "cytodiag-model"}),
        foreign.getvalue(),
        good[:middle],
        good[:middle] + bytes(100) + good[middle + 100 :],
        rewritten(good, "model.json", lambda text: b"[]"),
        rewritten(good, "model.json", lambda text: text.replace(b'"risk": 0.', b'"risk": 0.0')),
        rewritten(good, "arrays/0.npy", lambda array: pickled.getvalue()),
    ]:
        with pytest.raises(InputError, match="damaged, or is not a cytodiag model"):
            cytodiag.load(content)


def saved_with(model, family, name, change):
    """The file of a model in which one array of one family's state is another."""

    def changed(member):
        if member.pipeline.family.name != family:
            return member
        state = member.pipeline.state | {name: change(member.pipeline.state[name])}
        return replace(member, pipeline=replace(member.pipeline, state=state))

    classifier = model.model.classifier
    classifier = replace(classifier, members=tuple(map(changed, classifier.members)))
    predictor = replace(model.model.predictor, classifier=classifier)
    return model_bytes(replace(model.model, predictors=(predictor,)))


@pytest.mark.parametrize("weights", [np.ones((1, 3)), np.full((1, 30), np.nan)])
def test_a_file_whose_parts_do_not_fit_is_refused_though_its_checksum_holds(model, weights):
    with pytest.raises(InputError, match="damaged"):
        cytodiag.load(saved_with(model, "logistic", "weights", lambda _: weights))


@pytest.mark.parametrize("family", ["forest", "boosting"])
@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("children", lambda children: children + 1),  # the last one no longer exists
        ("children", np.zeros_like),  # a loop
        ("children", np.negative),
        ("children", lambda children: children + 0.5),
        ("children", lambda children: children[:, :1]),
        ("column", lambda column: np.where(column == column.max(), 1000, column)),
        ("column", lambda column: np.where(column == column.max(), -2, column)),
        ("cut", lambda cut: cut[:-1]),
        ("value", lambda value: value[..., :-1]),
        ("roots", lambda roots: roots - 1),
        ("roots", lambda roots: roots + 10**6),
        ("roots", lambda roots: roots[:, None]),
    ],
)
def test_broken_trees_are_refused_even_where_no_row_has_gone_yet(model, family, name, change):
    with pytest.raises(InputError, match="damaged"):
        cytodiag.load(saved_with(model, family, name, change))


def test_a_newer_file_asks_for_an_upgrade(model):
    newer = json.dumps({"format": "cytodiag-model", "version": 3})
    with pytest.raises(InputError, match=r"newer cytodiag.*Upgrade"):
        cytodiag.load(rewritten(model.to_bytes(), "model.json", lambda text: newer))


def test_a_failed_save_leaves_the_old_file(model, tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(InputError, match="No space left"):
        model.save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
