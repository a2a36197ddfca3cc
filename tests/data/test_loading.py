import subprocess
import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from sklearn.datasets import load_breast_cancer

from cytodiag.data.builtin import builtin_frame
from cytodiag.data.loading import load_dataset
from cytodiag.errors import InputError
from cytodiag.options import DataOptions
from cytodiag.tables.question import Question

FEATURES = ["age", "size", "smoker"]
N = np.arange(120)


def load(data, y=None, **options):
    return load_dataset(data, y, DataOptions.of(**options))


def ill(frame):
    return (frame["diagnosis"] == "M").to_numpy()


def test_wdbc_is_scikit_learns_with_malignant_positive():
    dataset, original = load("wdbc"), load_breast_cancer()
    np.testing.assert_array_equal(dataset.x, original.data)
    np.testing.assert_array_equal(dataset.y, original.target == 0)
    assert dataset.schema.names == list(original.feature_names)
    assert (dataset.schema.positive, dataset.ignored, dataset.warnings) == ("malignant", {}, ())


def test_wbc_and_wpbc():
    wbc, wpbc = load("wbc"), load("wpbc")
    assert (wbc.x.shape, wbc.y.sum(), wbc.patients.max() + 1) == ((699, 9), 241, 645)
    assert (wpbc.x.shape, wpbc.y.sum(), list(wpbc.ignored)) == ((198, 32), 29, ["time"])
    assert (str(wpbc.schema.horizon), load("wpbc", horizon="none").y.sum()) == ("24 months", 47)
    assert (np.isnan(wbc.x).sum(), np.isnan(wpbc.x).sum()) == (16, 4)
    assert load("wpbc", keep="Time").schema.names[0] == "time"


@pytest.mark.parametrize(
    ("name", "target", "codes"),
    [("wbc", "class", "24"), ("wdbc", "diagnosis", "BM"), ("wpbc", "outcome", "NR")],
)
def test_uci_layouts_need_no_option(tmp_path, name, target, codes):
    builtin, table = load(name), builtin_frame(name)
    table[target] = np.array(list(codes))[builtin.y.astype(int)]
    if name != "wbc":
        table.insert(0, target, table.pop(target))
        table.insert(0, "id", 8000 + 7 * np.arange(len(table)))
    table.to_csv(tmp_path / "a.data", header=False, index=False, na_rep="?")
    dataset = load(tmp_path / "a.data")
    assert dataset.schema.names == builtin.schema.names
    for field in ("x", "y", "patients"):
        np.testing.assert_array_equal(getattr(dataset, field), getattr(builtin, field))


def test_loading_imports_nothing_slow():
    code = (
        "import sys; from cytodiag.data.loading import load_dataset; load_dataset('wdbc');"
        "assert not {'sklearn', 'scipy', 'pyreadstat', 'python_calamine'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_source_gives_the_same_dataset(frame, tmp_path):
    frame.to_csv(tmp_path / "a.csv")
    frame.to_excel(tmp_path / "a.xlsx")
    before, clean = frame.copy(), load(frame)
    assert clean.schema.features[2].categories == ("current", "former", "never")
    for arguments in (
        [tmp_path / "a.csv"],
        [str(tmp_path / "a.xlsx")],
        [frame[FEATURES], frame["diagnosis"]],
        [frame[FEATURES].to_numpy(), ill(frame)],
        [frame[FEATURES].to_numpy().tolist(), ill(frame).astype(int).tolist()],
        [frame, "diagnosis"],
        [(frame[FEATURES], frame["diagnosis"])],
    ):
        np.testing.assert_array_equal(load(*arguments).x, clean.x)
        np.testing.assert_array_equal(load(*arguments).y, clean.y)
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    "labels",
    [("yes", "no"), (1, 0), (1.0, -1.0), (True, False), ("Dead", "Alive"), ("cancer", "Healthy"),
     ("recurrence-events", "no-recurrence-events"), ("+", "-"), ("1:RELAPSED", "0:CENSORED")],
)  # fmt: skip
def test_plain_positive_classes(frame, labels):
    dataset = load(frame.assign(diagnosis=np.where(ill(frame), *labels)))
    np.testing.assert_array_equal(dataset.y, ill(frame))


@pytest.mark.parametrize("labels", [("1", "2"), ("2", "4"), ("F", "M"), ("0", "1", "2")])
def test_other_classes_are_a_question(frame, labels):
    with pytest.raises(Question, match="--positive") as asked:
        load(frame.assign(diagnosis=np.resize(labels, 120)))
    assert (asked.value.option, asked.value.candidates) == ("positive", labels)


@pytest.mark.parametrize("positive", ["A,b, c", ["a", "b, c"], ("a,b, c",)])
def test_several_classes_against_the_rest(frame, positive):
    dataset = load(
        frame.assign(diagnosis=np.resize(["a", "b, c", "d", "e"], 120)), positive=positive
    )
    np.testing.assert_array_equal(dataset.y, N % 4 < 2)
    assert dataset.schema.negative_values == ("d", "e")


def test_the_target_is_asked_for_unless_plain(frame):
    frame = frame.assign(stroke=N % 2, relapse=N % 3 == 0)
    assert load(frame).schema.target == "diagnosis"
    assert load(frame[[*FEATURES, "stroke"]]).schema.target == "stroke"
    for table in (frame.drop(columns="diagnosis"), frame.rename(columns={"stroke": "outcome"})):
        with pytest.raises(Question, match="--target") as asked:
            load(table)
        assert len(asked.value.candidates) == 2


def test_rows_without_an_outcome_are_left_out(frame):
    frame.loc[[0, 5, 6], "diagnosis"] = [None, "?", "Unknown"]
    frame = frame.astype({"size": object})
    frame.loc[5, "size"] = "not measured"
    dataset = load(frame)
    assert (dataset.rows_read, dataset.rows[:5].tolist()) == (120, [1, 2, 3, 4, 7])


def test_value_labels(frame, tmp_path):
    table = frame[["age"]].assign(race=N % 3 + 1.0, low=ill(frame) * 1.0)
    labels = {"race": {1: "White", 2: "Black", 3: "Other"}, "low": {0: "heavy", 1: "light"}}
    pyreadstat.write_sav(table, tmp_path / "a.sav", variable_value_labels=labels)
    for positive in (None, 1, "light"):
        dataset = load(tmp_path / "a.sav", target="low", positive=positive)
        assert (dataset.schema.positive, dataset.y.sum()) == ("light", 48)
    assert dataset.schema.features[1].categories == ("Black", "Other", "White")


@pytest.mark.parametrize(
    ("name", "make", "reason"),
    [
        ("PatientID", lambda y: N * 37 % 1009, "identifier"),
        ("Case #", lambda y: N * 37 % 1009, "identifier"),
        ("k", lambda y: [f"a{n * 7919:x}9" for n in N], "identifier"),
        ("k", lambda y: [f"{n * 37 % 1009:05}" for n in N], "identifier"),
        ("k", lambda y: N * 7 % 120, "row number"),
        ("seen", lambda y: [f"{n % 28 + 1}.{n % 12 + 1}.2020" for n in N], "date"),
        ("seen", lambda y: pd.date_range("2020-01-01", periods=120), "date"),
        ("visit_date", lambda y: 44000 + N % 50 * 9, "date"),
        ("story", lambda y: [f"seen by doctor {n}" for n in N], "free text"),
        ("k", lambda y: 1, "constant"),
        ("k", lambda y: np.nan, "empty"),
        ("fold", lambda y: N % 5, "folds"),
        ("k", lambda y: np.resize(["train", "test"], 120), "splits"),
        ("k", lambda y: np.where(y, 4, 2), "recoding"),
        ("k", lambda y: np.where(N % 9 == 0, np.nan, y), "recoding"),
        ("k", lambda y: np.where(y, np.resize(["ductal", "lobular"], 120), "cyst"), "recoding"),
        ("k", lambda y: y * 200 + N * 1.1, "separates"),
        ("k", lambda y: np.where(N < 2, 150.0, y * 200 + N * 1.1), "separates"),
        ("k", lambda y: np.where(y, (-1) ** N * (200 + N), N * 1.1), "separates"),
        ("k", lambda y: np.where(y, N % 3, np.nan), "one class only"),
        *[
            (name, lambda y: N % 50, "follow-up")
            for name in ("Survival Months", "time", "futime", "OS_MONTHS", "days_to_death",
                         "Follow-up (years)", "rfstime", "Overall Survival (Months)")
        ],
    ],
)  # fmt: skip
def test_columns_that_are_no_features(frame, name, make, reason):
    dataset = load(frame.assign(**{name: make(ill(frame))}))
    assert dataset.schema.names == FEATURES
    assert reason in dataset.ignored[name]


@pytest.mark.parametrize(
    ("name", "make"),
    [
        *[(name, lambda y: N % 50) for name in ("prothrombin time", "PT", "IOP OS", "uric acid",
                                                "time to treatment", "skin fold", "ID1")],
        ("case", lambda y: N % 2),
        ("patient", lambda y: np.resize(["in", "out", "emergency"], 120)),
        ("sample", lambda y: N % 10 + 1),
        ("index", lambda y: N / 7),
        ("platelets", lambda y: 150_000 + N * 7919 % 100_003),
        ("rare sign", lambda y: y & (N < 12)),
        ("strong", lambda y: y * 100 + N * 1.1),
    ],
)  # fmt: skip
def test_real_measurements_stay(frame, name, make):
    dataset = load(frame.assign(**{name: make(ill(frame))}))
    assert (dataset.schema.names, dataset.schema.group) == ([*FEATURES, name], None)


def test_keep_and_ignore_override(frame):
    frame = frame.assign(**{"copy": ill(frame), "weight, kg": N % 40}, size=N % 7)
    dataset = load(frame, keep="COPY", ignore="Age,weight, kg", categorical=["size"])
    assert dataset.schema.names == ["size", "smoker", "copy"]
    assert all(feature.categories for feature in dataset.schema.features)


@pytest.mark.parametrize(("rows", "positives"), [(12, 4), (24, 12), (120, 3)])
def test_chance_costs_a_wide_noise_table_no_column(rng, rows, positives):
    x = np.hstack([rng.normal(size=(rows, 1000)), rng.integers(0, 5000, (rows, 500))])
    assert load(x, np.arange(rows) < positives).ignored == {}


@pytest.mark.parametrize(
    ("name", "ids", "count"),
    [("patient_id", N // 3, 40), ("id", N // 20, 6), ("who", [f"P{n // 4}" for n in N], 30),
     ("subject", np.where(N < 100, N // 2, np.nan), 70)],
)  # fmt: skip
def test_a_repeating_identifier_groups_the_rows(frame, name, ids, count):
    frame = frame.assign(**{"sample id": N, name: ids})
    for dataset in (load(frame), load(frame, ignore=name), load(frame.set_index(name))):
        assert (dataset.schema.group, dataset.schema.names) == (name, FEATURES)
        assert set(dataset.patients) == set(range(count))
    assert len(set(load(frame, group="none").patients)) == 120


def test_a_hospital_is_no_patient(frame):
    assert load(frame.assign(hospital_id=N % 30)).schema.group is None


@pytest.mark.parametrize("form", ["S{:02}_{}", "S{:02}-v{}"])
def test_shared_stems_are_a_question(frame, form):
    frame = frame.assign(name=[form.format(n // 4, n % 4) for n in N])
    for options in ({}, {"group": "name"}):
        with pytest.raises(Question, match="30 stems") as asked:
            load(frame, **options)
    for pattern in (asked.value.candidates[0], r"S\d+"):
        np.testing.assert_array_equal(load(frame, group_pattern=pattern).patients, N // 4)


def test_copied_rows_stay_together_but_chance_ties_do_not(frame, rng):
    wide = frame.assign(a=rng.normal(size=120), b=rng.normal(size=120), c=rng.normal(size=120))
    twice = pd.concat([wide, wide])
    np.testing.assert_array_equal(load(twice).patients, np.tile(N, 2))
    np.testing.assert_array_equal(load(twice.assign(id=np.arange(240))).patients, np.tile(N, 2))
    assert load(twice, group="none").patients.max() == 239
    assert load(frame[["smoker", "diagnosis"]]).patients.max() == 119


@pytest.mark.parametrize("code", [-9, -99, 999])
def test_a_far_spike_is_missing(frame, code):
    frame.loc[:4, "age"] = code
    dataset = load(frame)
    assert np.isnan(dataset.x[:, 0]).sum() == 5
    assert dataset.schema.features[0].missing_codes == (str(code),)
    assert load(frame, keep="age").x[0, 0] == code


def test_values_that_could_be_real_stay(frame):
    frame = frame.assign(excess=N % 19 - 9, count=N % 100 * 11 + 9)
    frame.loc[:2, "age"] = 99
    assert not np.isnan(load(frame).x).any()


def test_a_spike_of_zeros_is_missing_unless_it_is_a_dose(frame):
    frame.loc[:19, "size"] = 0
    dataset = load(frame.assign(dose=frame["size"].to_numpy()[::-1]))
    assert np.isnan(dataset.x).sum(axis=0).tolist() == [0, 20, 0, 0]
    assert dataset.schema.features[1].missing_codes == ("0",)


@pytest.mark.parametrize(
    "missing", ["size=0,smoker=Never", ["0", "never"], {"size": 0.0, "smoker": ["never"]}]
)
def test_declared_missing_codes(frame, missing):
    frame = frame.assign(diagnosis=ill(frame) * 1, site=N % 2)
    frame.loc[:19, "size"] = 0
    dataset = load(frame, missing=missing, fold_column="site")
    assert np.isnan(dataset.x).sum(axis=0).tolist() == [0, 20, (frame["smoker"] == "never").sum()]
    assert (dataset.warnings, dataset.sites.labels) == ((), ("0", "1"))


@pytest.mark.parametrize("cell", ["clotted", "467.408.667", "inf"])
def test_stray_cells_are_named_with_a_way_out(frame, tmp_path, cell):
    frame = frame.astype({"size": object})
    frame.loc[7, "size"] = cell
    frame.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(InputError, match=f"'size' .*'{cell}' in row 9.*\n.*--numeric size"):
        load(tmp_path / "a.csv")
    for options in ({"missing": f"size={cell}"}, {"numeric": "size"}):
        assert np.argwhere(np.isnan(load(frame, **options).x)).tolist() == [[7, 1]]
    assert load(frame, ignore="size").schema.names == ["age", "smoker"]


def test_a_mostly_censored_measurement_is_not_made_categorical(frame):
    dataset = load(frame.assign(troponin=[n / 8 if 0 < n < 10 else "<0.01" for n in N]))
    np.testing.assert_array_equal(dataset.x[:, -1], np.where((N > 0) & (N < 10), N / 8, 0.005))


def test_grades_with_a_word_are_categories_and_that_is_said(frame):
    dataset = load(frame.assign(grade=np.resize(["1", "2", "3", "anaplastic"], 120)))
    assert dataset.schema.features[-1].categories == ("1", "2", "3", "anaplastic")
    assert "'grade' has a few numbers" in dataset.assumptions[-1].text


def test_folds_subgroups_and_reference(frame):
    frame = frame.assign(site=N % 12, score=N % 7)
    frame.loc[:2, "age"] = np.nan
    dataset = load(frame, fold_column="site", by="age", reference="score,size", ignore="score")
    assert (dataset.schema.names, [c.feature.name for c in dataset.reference]) == (
        FEATURES,
        ["score", "size"],
    )
    np.testing.assert_array_equal(dataset.only(["score", "size"]).x, frame[["score", "size"]])
    np.testing.assert_array_equal(dataset.sites.codes, N % 12)
    bands = pd.qcut(frame["age"], 4, labels=False).fillna(4)
    np.testing.assert_array_equal(dataset.subgroups.codes, bands)
    assert dataset.subgroups.labels[-1] == "(blank)"


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda f: f, {"ignore": "sise"}, "no column 'sise'. Did you mean 'size'"),
        (lambda f: f, {"missing": "sise=0"}, "no column 'sise'"),
        (lambda f: f, {"positive": "X"}, "no value 'X'"),
        (lambda f: f, {"positive": "M,B"}, "Every value"),
        (lambda f: f, {"target": "size"}, "no class label"),
        (lambda f: f, {"reference": "diagnosis"}, "is the outcome"),
        (lambda f: f, {"fold_column": "smoker", "keep": "smoker"}, "both"),
        (lambda f: f, {"ignore": FEATURES}, "no column that can be a feature"),
        (lambda f: f, {"group": "smoker", "group_pattern": "("}, "no regular expression"),
        (lambda f: f, {"group": "smoker", "group_pattern": "v"}, "finds no patient"),
        (lambda f: f.assign(diagnosis="M"), {}, "only one class"),
        (lambda f: pd.concat([f, f["age"]], axis=1), {}, "duplicate column names: columns 1, 5"),
        (lambda f: f.assign(s=[None] + [1, 2] * 59 + [1]), {"fold_column": "s"}, "blank in row 1"),
        (lambda f: f[:0], {}, "no rows"),
        (lambda f: f[FEATURES], {"y": [0, 1]}, "each of the 120 rows"),
        (lambda f: f[FEATURES][::-1], {"y": pd.Series(N % 2)}, "different orders"),
        (lambda f: "wdcb", {}, "no file 'wdcb'"),
        (lambda f: None, {}, "must be a built-in name"),
    ],
)
def test_bad_input_gets_its_cause(frame, change, options, message):
    with pytest.raises(InputError, match=message):
        load(change(frame), **options)
