import numpy as np
import pandas as pd
import pyreadstat
import pytest

from cytodiag.data.cases import load_cases, load_cohort
from cytodiag.data.loading import load_dataset
from cytodiag.errors import InputError
from cytodiag.model.profile import profile_of
from cytodiag.options import DataOptions

NAN = np.nan


@pytest.fixture
def frame(frame):
    frame.loc[:4, "age"] = -99
    return frame.assign(grade=np.arange(120) % 3 + 1, id=[f"{n // 2:04}" for n in range(120)])


@pytest.fixture
def trained(frame):
    return load_dataset(frame, options=DataOptions.of(categorical="grade"))


def test_every_source_gives_the_training_matrix(frame, trained, tmp_path):
    shuffled = frame.iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}").assign(extra="x")
    shuffled.to_csv(tmp_path / "a.csv", index=False, sep=";", decimal=",")
    frame[trained.schema.names].to_csv(tmp_path / "b.csv", index=False, header=False)
    for data in (
        shuffled,
        tmp_path / "a.csv",
        tmp_path / "b.csv",
        frame.to_dict("records"),
        frame.to_dict("list"),
        frame[trained.schema.names].to_numpy(),
        frame.drop(columns="diagnosis").to_numpy(),
    ):
        cases = load_cases(data, trained.schema)
        np.testing.assert_array_equal(cases.x, trained.x)
        assert not cases.unseen.any() and not cases.unreadable.any()


def test_a_row_reads_the_same_alone_or_in_a_batch(trained, tmp_path):
    records = [
        {"age": 50, "size": "12,5", "smoker": " NEVER", "grade": 1.0},
        {"age": "-99.0", "size": "1.234", "smoker": "pipe", "grade": "2"},
        {"age": None, "size": None, "smoker": None, "grade": None},
        {"age": "forty", "size": np.inf, "smoker": "n/a", "grade": 7},
        {"age": True, "size": "2.5", "smoker": "former", "grade": "3.0"},
    ]
    expected = [[50, 12.5, 2, 0], [NAN, 1.234, NAN, 1], [NAN] * 4, [NAN] * 4, [1, 2.5, 1, 2]]
    batch = load_cases(records, trained.schema)
    np.testing.assert_array_equal(batch.x, expected)
    assert np.argwhere(batch.unseen).tolist() == [[1, 2], [3, 3]]
    assert np.argwhere(batch.unreadable).tolist() == [[3, 0], [3, 1]]
    pd.DataFrame(records).to_csv(tmp_path / "all.csv", index=False)
    np.testing.assert_array_equal(load_cases(tmp_path / "all.csv", trained.schema).x, expected)
    for row, record in enumerate(records):
        pd.DataFrame([record]).to_csv(tmp_path / "one.csv", index=False)
        for data in (record, pd.Series(record), list(record.values()), tmp_path / "one.csv"):
            alone = load_cases(data, trained.schema)
            for field in ("x", "unseen", "unreadable"):
                np.testing.assert_array_equal(getattr(alone, field), getattr(batch, field)[[row]])


def test_identifiers_are_carried_as_written(trained, tmp_path):
    text = "MRN,id,age,size,smoker,grade\n1e5,0007,1,2,never,1\n,,,,,\n\nNA,08,1,2,never,1\n,,,,,\n"
    (tmp_path / "a.csv").write_text(text)
    assert load_cases(tmp_path / "a.csv", trained.schema).identifiers.to_dict("list") == {
        "MRN": ["1e5", "", "NA", ""],
        "id": ["0007", "", "08", ""],
    }


def test_missing_columns_are_named_together(frame, trained):
    with pytest.raises(InputError, match=r"lacks 2 .*'age', 'grade'"):
        load_cases(frame.drop(columns=["age", "grade"]), trained.schema)
    with pytest.raises(InputError, match="3 columns without names"):
        load_cases(np.ones((2, 3)), trained.schema)


def test_numbered_columns_do_not_turn_the_header_into_a_case(rng, tmp_path):
    table = pd.DataFrame(rng.normal(size=(30, 3)))
    schema = load_dataset(table.assign(target=np.arange(30) % 2)).schema
    table.to_csv(tmp_path / "a.csv", index=False)
    np.testing.assert_array_equal(load_cases(tmp_path / "a.csv", schema).x, table)


def test_value_labels_and_their_codes_are_the_same_category(frame, trained, tmp_path):
    labels = {"grade": {1: "low", 2: "mid", 3: "high"}}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", variable_value_labels=labels)
    labelled = load_dataset(tmp_path / "a.sav")
    for data in (frame, frame.replace(labels), tmp_path / "a.sav"):
        np.testing.assert_array_equal(load_cases(data, labelled.schema).x, labelled.x)
    np.testing.assert_array_equal(load_cases(tmp_path / "a.sav", trained.schema).x, trained.x)


def test_a_cohort_is_read_as_the_training_table_was(frame, trained):
    frame["diagnosis"] = frame["diagnosis"].replace({"M": "Malignant", "B": "b"})
    frame.loc[0, "diagnosis"], frame.loc[1, "smoker"] = None, "pipe"
    cohort = load_cohort(frame, None, trained.schema, DataOptions.of(by="age"))
    np.testing.assert_array_equal(cohort.y, trained.y[1:])
    np.testing.assert_array_equal(cohort.x[1:], trained.x[2:])
    np.testing.assert_array_equal(cohort.patients, trained.patients[1:])
    assert (cohort.schema, cohort.rows_read) == (trained.schema, 120)
    assert np.argwhere(cohort.unseen).tolist() == [[0, 2]]
    assert cohort.subgroups.labels[cohort.subgroups.codes[0]] == "(blank)"


def test_a_cohort_with_other_labels_needs_options(frame, trained):
    other = frame.drop(columns=["diagnosis", "id"]).assign(truth=trained.y + 1)
    with pytest.raises(InputError, match="lacks the model's outcome, 'diagnosis'"):
        load_cohort(other, None, trained.schema)
    with pytest.raises(InputError, match=r"knows 'M' and 'B', but 'truth' holds '1', '2'"):
        load_cohort(other, None, trained.schema, DataOptions.of(target="truth"))
    cohort = load_cohort(other, None, trained.schema, DataOptions.of(target="truth", positive=2))
    np.testing.assert_array_equal(cohort.y, trained.y)
    assert cohort.schema.group is None


def test_a_cohort_from_arrays(frame, trained):
    x, y = frame[trained.schema.names].to_numpy(), frame["diagnosis"].to_numpy()
    cohort = load_cohort(x, y, trained.schema)
    np.testing.assert_array_equal(cohort.x, trained.x)
    np.testing.assert_array_equal(cohort.y, trained.y)


def test_a_cohort_keeps_the_models_positive_class_against_convention(frame):
    trained = load_dataset(frame, options=DataOptions.of(positive="B"))
    cohort = load_cohort(frame, None, trained.schema)
    np.testing.assert_array_equal(cohort.y, frame["diagnosis"] == "B")


def test_a_number_with_two_readings_is_the_one_in_the_training_range(frame):
    spread = np.linspace(0, 1, 120)
    sizes = {"area": 150 + 2400 * spread, "ratio": 0.4 + 4 * spread**2, "count": 3000 * spread**3}
    trained = load_dataset(frame.assign(**sizes), options=DataOptions.of(keep=list(sizes)))
    case = frame.iloc[9].to_dict() | dict.fromkeys(sizes, "1,214")
    cases = load_cases(case, trained.schema, ranges=profile_of(trained).ranges)
    np.testing.assert_array_equal(cases.x[0, -3:], [1214, 1.214, NAN])
    assert cases.unreadable[0, -3:].tolist() == [False, False, True]


def test_a_file_without_names_may_have_whole_rows_but_no_empty_column(frame, tmp_path):
    frame = frame[["id", "diagnosis", *frame.columns.drop(["id", "diagnosis"])]]
    trained, path = load_dataset(frame), tmp_path / "new.csv"
    frame.to_csv(path, index=False, header=False)
    np.testing.assert_array_equal(load_cases(path, trained.schema).x, trained.x)
    frame.drop(columns="diagnosis").assign(age=None).to_csv(path, index=False, header=False)
    with pytest.raises(InputError, match="has an empty column and no column names"):
        load_cases(path, trained.schema)


def test_a_missing_code_may_hold_a_comma_or_a_semicolon(frame):
    grades = np.resize(["low", "high", "low, high", "anaplastic; Grade IV"], 120)
    options = DataOptions.of(missing=["grade=low, high", "grade=anaplastic; Grade IV"])
    grade = load_dataset(frame.assign(grade=grades), options=options).schema.features[-1]
    assert sorted(grade.categories) == ["high", "low"]


def test_a_patient_column_that_groups_nothing_is_noted(frame):
    options = DataOptions.of(group="id")
    for ids, noted in (frame["id"], False), ([f"X{n**3}" for n in range(120)], True):
        notes = load_dataset(frame.assign(id=ids), options=options).assumptions
        assert any("groups nothing" in note.text for note in notes) == noted


def test_a_profile_knows_codes_from_counts(frame):
    coded = frame.assign(thal=np.resize([3, 6, 7], 120), nodes=[4, 3, *np.resize([0, 1, 2], 118)])
    codes = profile_of(load_dataset(coded)).codes
    assert (codes["thal"], "nodes" in codes, "age" in codes) == ([3, 6, 7], False, False)
