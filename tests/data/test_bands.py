import numpy as np
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_allclose

import cytodiag
from cytodiag.data.bands import midpoints
from cytodiag.data.loading import load_dataset
from cytodiag.options import DataOptions

MIDDLES = {"<40": 35, "40-50": 45, "50-60": 55, "60-70": 65, "70+": 75}


@pytest.fixture
def banded(frame):
    age = frame["age"] + 12 * (frame["diagnosis"] == "M")
    bands = pd.cut(age, [0, 40, 50, 60, 70, 200], labels=list(MIDDLES))
    return frame.assign(age=bands.astype(str))


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("10-14|5-9|0-4", (12, 7, 2)),
        ("20-50|<=20|>50", (35, 10, 65)),
        ("0|1-3|4+", (0, 2, 5)),
        ("0|1|2|3 or more", (0, 1, 2, 3.5)),
        ("Under 1 year|01-04 years|5 to 15 Years|16 years and over", (0.5, 2.5, 10, 21)),
        ("\u226410 mm|10\u201320 mm|\u226520mm", (5, 15, 25)),
        ("0,5-1,5|1,5-2,5|2,5-<4,5", (1, 2, 3.5)),
        ("-10 to -4|-4--2|-2-0", (-7, -3, -1)),
        ("(-inf, 1.125]|(1.125, 2.125]|(2.125,1e+01]", (0.625, 1.625, 6.0625)),
        ("<20 kg/m2|20-30 kg/m2|30+ kg/m2", (15, 25, 35)),
    ],
)
def test_bands_stand_for_their_middles(labels, expected):
    assert midpoints(labels.split("|")) == expected


@pytest.mark.parametrize(
    "labels",
    [
        "<50|50+",  # two values need no order
        "1|2|3",
        "1a|2a|3a",
        "0|1+|2+|3+",
        "3+3|3+4|4+3",
        "1-2|1-3|2-3",
        "2018-19|2019-20|2020-21",
        "1-6 months|7-11 months|12-20 years",
        "0-499|500-999|1,000-2,000",
        "500-749|750-999|1.000-2.000",
        "0-4|5-9|unknown",
        "0|0 mm|1-2",
    ],
)
def test_other_categories_have_no_order(labels):
    assert midpoints(labels.split("|")) == ()


@pytest.mark.parametrize("name", ["logistic", "auto"])
def test_a_saved_model_treats_bands_as_their_middles(banded, name, tmp_path):
    numbers = banded.assign(age=banded["age"].map(MIDDLES))
    cytodiag.train(banded, model=name, folds=2).save(tmp_path / "model")
    expected = cytodiag.train(numbers, model=name, folds=2).predict(numbers)
    assert_allclose(cytodiag.load(tmp_path / "model").predict(banded)["p_M"], expected["p_M"])


def test_features_and_subgroups_list_bands_from_the_lowest(banded):
    banded.loc[:4, "age"] = None
    dataset = load_dataset(banded, None, DataOptions.of(by="age"))
    assert dataset.schema.features[0].categories == tuple(MIDDLES)
    assert dataset.subgroups.labels == (*MIDDLES, "(blank)")
    places = banded["age"].map({label: at for at, label in enumerate(MIDDLES)})
    assert_allclose(dataset.x[:, 0], places)
    assert_allclose(dataset.subgroups.codes, places.fillna(len(MIDDLES)))


def test_bands_that_label_codes_keep_their_codes(banded, tmp_path):
    coded = banded.assign(age=banded["age"].map(MIDDLES))
    labels = {"age": {code: label for label, code in MIDDLES.items()}}
    pyreadstat.write_sav(coded, tmp_path / "cohort.sav", variable_value_labels=labels)
    model = cytodiag.train(tmp_path / "cohort.sav", model="logistic", folds=2)
    assert model.model.schema.features[0].categories == tuple(MIDDLES)
    assert_allclose(model.predict(coded)["p_M"], model.predict(banded)["p_M"])


def test_the_equation_names_each_band_and_gives_them_one_trend(banded):
    terms = cytodiag.train(banded, model="logistic", folds=2).summary["equation"]["terms"]
    rises = {term["name"]: term["coefficient"] for term in terms}
    steps = np.diff([rises[f"[age = {band}]"] for band in ("40-50", "50-60", "60-70")])
    assert steps[0] == pytest.approx(steps[1]) != 0


def test_bands_count_as_one_parameter_for_the_sample_size(banded):
    summary = cytodiag.compare(banded, models="logistic", folds=2).summary
    assert summary["sample_size"]["parameters"] == 4  # age, size and two for smoker


def test_the_estimators_read_bands_as_the_commands_do(banded):
    x, y = banded[["smoker", "age"]], banded["diagnosis"]
    numbers = x.assign(age=x["age"].map(MIDDLES))
    ours, expected = (
        cytodiag.estimators.KNNClassifier().fit(table, y).predict_proba(table)
        for table in (x, numbers)
    )
    assert_allclose(ours, expected)


def test_bands_are_announced_and_can_be_declined(frame):
    frame["age"] = pd.cut(frame["age"], [20, 40, 60, 80])
    dataset = load_dataset(frame, None, DataOptions.of())
    assert dataset.schema.features[0].midpoints == (30, 50, 70)
    assert any("keep their order in 'age'" in note.text for note in dataset.assumptions)
    declined = load_dataset(frame, None, DataOptions.of(categorical="age"))
    assert declined.schema.features[0].midpoints == ()


def test_a_band_that_a_spreadsheet_made_a_date_is_named(frame):
    frame["nodes"] = np.resize(["0-2", "Oct-14", "15-19", "20-24"], len(frame))
    (warning,) = load_dataset(frame, None, DataOptions.of()).warnings
    assert "'nodes' was read without its order" in warning.text
    assert "'Oct-14' in row" in warning.private
    assert "Oct-14" not in warning.told(privately=False)


def test_an_unknown_band_is_missing(banded):
    banded.loc[:9, "age"] = "unknown"
    dataset = load_dataset(banded, None, DataOptions.of())
    assert sorted(dataset.schema.features[0].midpoints) == list(MIDDLES.values())
    assert not dataset.warnings
