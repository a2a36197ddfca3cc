"""Cells keep their meaning, in training and in new cases."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import cytodiag
from cytodiag import InputError
from cytodiag.data.cases import load_cases
from cytodiag.data.loading import load_dataset
from cytodiag.model.profile import rounded_outward
from cytodiag.options import DataOptions
from cytodiag.tables.numbers import NOTATIONS, read_limit
from cytodiag.tables.question import Doubts

N = np.arange(120)


def load(table, **options):
    """The dataset, after checking that the same rows are read the same as new cases."""
    dataset = load_dataset(table, None, DataOptions.of(**options))
    assert_array_equal(load_cases(table, dataset.schema).x[dataset.rows], dataset.x)
    return dataset


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<5", 4), ("< 5.0", 4), ("<0,1", 0.05), ("<1", 0.5), ("<-2", -3), ("> 89", 90), (">0.5", 0.6),
     ("90+", 90), (">=60", 60), ("\u22643", 3), ("<5%", 4), (">1 000", 1001), ("<LOD", np.nan),
     ("less than 5", 4), ("Greater than 60", 61), ("80 and over", 80), ("under way", np.nan)],
)  # fmt: skip
def test_limits(cell, value):
    assert_array_equal(read_limit(cell, NOTATIONS[None]), value)


def test_two_bands_are_no_limits(frame):
    feature = load(frame.assign(k=np.resize(["<50", "50+"], 120))).schema.features[-1]
    assert set(feature.categories) == {"<50", "50+"}


@pytest.mark.parametrize(
    "rising",
    [
        "Tis,T1,T1a,T2,T4b",
        "pN0,pN1mi,pN1a,pN2",
        "0,I,IIA,IIB,III,IV",
        "Stage I,Stage II,Stage IV",
        "G1,G2,G3",
        "I,II,III,IVB",
        "-,+/-,+,++",
        "Well differentiated; Grade I,Moderately differentiated; Grade II,Anaplastic; Grade IV",
        "Low,Intermediate,High",
        "none,mild,moderate,severe",
        "Well differentiated,Moderately differentiated,Poorly differentiated",
        "negative,trace,1+,2+",
    ],
)
def test_ordered_words_keep_their_order(frame, rising):
    labels = rising.split(",")
    feature = load(frame.assign(k=np.resize(labels[::-1], 120))).schema.features[-1]
    assert (list(feature.categories), feature.midpoints) == (labels, (*range(1, len(labels) + 1),))


@pytest.mark.parametrize("labels", ["A,B,C", "C1,C2,C3", "T1,N1,M1", "low,high,mixed"])
def test_other_words_have_none(frame, labels):
    assert not load(frame.assign(k=np.resize(labels.split(","), 120))).schema.features[-1].midpoints


def test_an_ordered_pandas_category_keeps_its_order(frame):
    labels = ["walks", "stick", "chair", "bed"]
    table = frame.assign(k=pd.Categorical(np.resize(labels, 120), labels, ordered=True))
    assert_array_equal(load(table).x[:, -1], N % 4)
    terms = cytodiag.train(table, model="logistic", folds=2).summary["equation"]["terms"]
    steps = np.diff([term["coefficient"] for term in terms if term["feature"] == "k"])
    assert steps[:3] == pytest.approx([steps[0]] * 3)  # the last term is for a missing value


def test_a_blood_pressure_gives_two_numbers(frame):
    high, low = 100 + N * 7 % 59, 60 + N % 31
    table = frame.assign(bp=[f"{a}/{b}" for a, b in zip(high, low, strict=True)])
    table.loc[0, "bp"] = "not done"
    dataset = load(table, keep="bp")
    assert dataset.schema.names[-2:] == ["bp (1st)", "bp (2nd)"]
    assert_array_equal(dataset.x[:, -2:], [[np.nan] * 2, *np.column_stack([high, low])[1:]])
    assert list(load(table, ignore="bp").ignored) == ["bp"]
    model = cytodiag.train(table, model="logistic", folds=2)
    assert cytodiag.validate(model, table).summary["refused"]["rows"] == 0
    assert (
        model.predict(table[1:2].assign(bp=120))["flags"][1] == "not a number: bp (1st), bp (2nd)"
    )


@pytest.mark.parametrize("word", ["Unknown", "[Not Evaluated]", "Don't know", "9 = refused", "pTX"])
def test_words_for_unknown_are_missing_unless_declared_categories(frame, word):
    frame.loc[:9, "smoker"] = word
    assert np.isnan(load(frame).x[:, 2]).sum() == 10
    assert word in load(frame, categorical="smoker").schema.features[2].categories


@pytest.mark.parametrize(
    ("values", "codes"),
    [(N % 2 + 1, [7, 9, 9, 9]), (N % 31, [77, 88, 99, 99]), (N % 50 + 20, [-1] * 3)],
)
def test_families_of_codes_are_missing(frame, values, codes):
    assert np.isnan(load(frame.assign(k=[*codes, *values[len(codes) :]])).x).sum() == len(codes)


@pytest.mark.parametrize("values", [N % 3 - 1, N % 10 + 1, np.resize([0, 5, 10, 20, 100], 120)])
def test_scores_and_doses_are_no_codes(frame, values):
    assert_array_equal(load(frame.assign(k=values)).x[:, -1], values)


@pytest.mark.parametrize(
    ("yes", "no", "neither"),
    [("1", "0", "x"), ("1", "0", "9"), ("yes", "no", "moved away"), ("dead", "alive", "lost")],
)
def test_what_is_neither_yes_nor_no_is_no_negative(frame, yes, no, neither):
    table = frame.assign(diagnosis=np.resize([yes, no, no, neither], 120))
    assert len(load(table, positive=yes).y) == 90
    assert load(table, positive=[yes, neither]).y.sum() == 60


def test_rare_categories_are_pooled_and_new_ones_join_them(frame):
    frame.loc[:5, "smoker"] = ["pipe", "pipe", "cigar", "snuff", "snuff", "hookah"]
    dataset = load(frame)
    assert dataset.schema.features[2].categories == ("current", "former", "never", "(other)")
    new = load_cases(frame[:1].assign(smoker="vape"), dataset.schema)
    assert (new.x[0, 2], new.unseen[0, 2]) == (3, True)


@pytest.mark.parametrize(
    ("exact", "rounded"),
    [((23, 87), (20, 90)), ((185.2, 4254), (100, 5000)), ((36.1, 41.2), (36, 42)), ((0, 1), (0, 1)),
     ((-3.7, -0.02), (-4, -0.02)), ((0.0526, 0.1634), (0.05, 0.17))],
)  # fmt: skip
def test_ranges_are_rounded_outward(exact, rounded):
    assert rounded_outward(*exact) == rounded


def test_a_default_model_holds_no_extreme_value(frame):
    frame = frame[:60].assign(size=frame["size"] + N / 1009)
    saved = zipfile.ZipFile(io.BytesIO(cytodiag.train(frame, folds=2).to_bytes()))
    arrays = [np.load(io.BytesIO(saved.read(n))).ravel() for n in saved.namelist() if ".npy" in n]
    for extreme in frame["size"].min(), frame["size"].max():
        assert extreme not in np.concatenate(arrays)
        assert str(extreme)[:7].encode() not in saved.read("model.json")


@pytest.fixture
def model(frame, rng):
    frame["crp"] = np.exp(rng.normal(2, 0.8, 120))
    return cytodiag.train(frame, model="logistic", folds=2)


@pytest.mark.parametrize(
    ("name", "factor"), [("size", 2.54), ("size", 0.1), ("crp", 10), ("crp", 0.1)]
)
def test_a_column_in_another_unit_stops_predict(model, frame, name, factor):
    cases = frame.assign(**{name: frame[name] * factor})
    with pytest.raises(
        InputError, match=f"'{name}' seems to be on another scale.*\n.*--keep {name}"
    ):
        model.predict(cases)
    assert len(model.predict(cases, keep=name)) == 120


def test_the_sickest_or_the_fittest_patients_are_on_the_same_scale(model, frame):
    for name in "age", "size", "crp":
        for cases in frame.nlargest(15, name), frame.nsmallest(15, name):
            assert model.predict(cases)["decision"].notna().all()


def test_results_keep_a_frames_index(model, frame):
    expected, shuffled = model.predict(frame)["p_M"], frame.sample(frac=1, random_state=0)
    joined = shuffled.assign(risk=model.predict(shuffled)["p_M"])
    np.testing.assert_allclose(joined["risk"].sort_index(), expected)
    assert model.explain(shuffled).index.equals(shuffled.index)


@pytest.mark.parametrize(
    ("call", "options"),
    [
        (cytodiag.validate, {"fold_column": "smoker"}),
        (cytodiag.validate, {"ignore": "age"}),
        (cytodiag.validate, {"categorical": "age"}),
        (cytodiag.predict, {"target": "diagnosis"}),
        (cytodiag.predict, {"by": "smoker"}),
        (cytodiag.predict, {"sheet": "2"}),
    ],
)
def test_no_option_is_accepted_and_ignored(model, frame, call, options):
    with pytest.raises(InputError, match=f"--{next(iter(options)).replace('_', '-')} "):
        call(model, frame, **options)


@pytest.mark.parametrize(
    ("labels", "positive"),
    [("Yes,No,Y,N", "Yes,Y"), ("Yes,No,Y,N", None), ("1,0,yes,no", "1"), ("M,B,Malignant,B", "M")],
)
def test_spellings_of_one_answer_are_one_class(frame, labels, positive):
    table = frame.assign(diagnosis=np.resize(labels.split(","), 120))
    assert_array_equal(load(table, positive=positive).y, N % 2 == 0)


def test_validate_reads_any_spelling_of_an_answer(frame):
    ill = frame["diagnosis"] == "M"
    table = frame.assign(diagnosis=np.where(ill, "Yes", "No"))
    model = cytodiag.train(table, model="logistic", folds=2)
    for spelt in np.where(ill, "Y", "N"), ill * 1:
        mixed = table.assign(diagnosis=np.where(N < 90, spelt.astype(str), table["diagnosis"]))
        data = cytodiag.validate(model, mixed).summary["data"]
        assert (data["rows"], data["positives"]) == (120, 48)


@pytest.mark.parametrize(
    ("labels", "rows"),
    [
        ("1,0,-1,-3", 60),
        ("3,1,2,9", 90),
        ("CR,SD,PD,NE", 90),
        ("cancer,benign,Inadequate,Patient refused biopsy", 60),
        ("relapse,remission,tbc", 80),
        ("N1,N0,NX", 80),
        ("1,0,-1", 120),
        ("deficient,insufficient,sufficient", 120),
        ("lung,colon,cancer of unknown primary", 120),
        ("dead,dialysis,Tx", 120),
    ],
)
def test_an_unknown_outcome_is_left_out_and_a_third_class_is_not(frame, labels, rows):
    labels = labels.split(",")
    dataset = load(frame.assign(diagnosis=np.resize(labels, 120)), positive=labels[0])
    assert (len(dataset.y), dataset.y.sum()) == (rows, 120 / len(labels))


@pytest.fixture
def coded(frame, rng):
    return frame.assign(
        hb=rng.normal(13, 1.8, 120).clip(8.2, 18).round(1),
        flag=N % 2,
        stage=np.resize(["I", "II", "III"], 120),
        treated=np.where(N % 5 < 2, "Yes", "No"),
    )


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("hb", lambda hb: hb * 0.6206),
        ("hb", lambda hb: "low"),
        ("flag", lambda flag: flag + 1),
        ("stage", lambda stage: stage.str.len()),
        ("treated", lambda treated: (treated == "Yes") + 1),
    ],
)
def test_a_column_in_another_coding_stops_predict(coded, name, change):
    model = cytodiag.train(coded, model="logistic", folds=2)
    cases = coded.assign(**{name: change(coded[name])})
    with pytest.raises(Doubts, match=f"--keep {name}$"):
        model.predict(cases)
    assert len(model.predict(cases, keep=name)) == 120
    assert len(model.predict(cases[:4])) == 4


def test_a_column_of_mostly_rare_labels_does_not_stop_predict(frame):
    frame["town"] = ["City" if row < 12 else f"town {row % 40}" for row in range(len(frame))]
    model = cytodiag.train(frame, model="logistic", keep="town", group="none", folds=3)
    assert model.predict(frame).iloc[:, 1].notna().all()


def test_plain_spellings_are_mapped_and_sicker_patients_scored(coded):
    model = cytodiag.train(coded, model="logistic", folds=2)
    cases = coded.assign(
        flag=coded["flag"].map({0: "No", 1: "Yes"}),
        stage="Stage " + coded["stage"],
        treated=coded["treated"].str[0],
    )
    assert_array_equal(model.predict(cases)["p_M"], model.predict(coded)["p_M"])
    assert len(model.predict(coded.assign(hb=coded["hb"] - 3.5, flag=1, stage="III"))) == 120


@pytest.mark.parametrize("mark", ["x", "Yes", 1])
def test_a_blank_tick_box_is_a_no(frame, mark):
    dataset = load(frame.assign(k=[mark, None, None] * 40))
    assert_array_equal(dataset.x[:, -1], N % 3 == 0)
    new = load_cases(frame[:5].assign(k=["", "X", "no", "unknown", "maybe"]), dataset.schema)
    assert_array_equal(new.x[:, -1], [0, 1, 0, np.nan, np.nan])
    assert new.unreadable[:, -1].tolist() == [False] * 4 + [True]
    leak = frame.assign(k=frame["diagnosis"].map({"M": mark}))
    assert "gives the outcome away" in load(leak).ignored["k"]


def test_zeros_of_a_skewed_amount_are_real(frame, rng):
    values = np.where(N % 3, np.exp(rng.normal(5, 0.7, 120)).round() + 20, 0)
    assert_array_equal(load(frame.assign(k=values)).x[:, -1], values)


@pytest.mark.parametrize(
    ("values", "codes"),
    [(N % 50 + 60, [0] * 30), (N % 9, [-1, -3] * 4), (N % 50, [98, 99] * 4), (N % 4, [8] * 4)],
)
def test_what_may_be_a_code_is_asked_about(frame, values, codes):
    table = frame.assign(k=[*codes, *values[len(codes) :]])
    with pytest.raises(Doubts) as asked:
        load(table)
    missing, real = asked.value.doubts[0].answers
    assert np.isnan(load(table, **missing.options).x).sum() == len(codes)
    assert_array_equal(load(table, **real.options).x[:, -1], table["k"])


@pytest.mark.parametrize(
    ("values", "codes"),
    [
        (N % 4, [7, 9] * 2),
        (N % 20, [95, 97, 98, 99] * 3),
        (N % 7 + 4, [-1, -3] * 3),
        (N / 4 + 8, [-1, -3, -10] * 3),
        (N / 4 + 8, ["Blank(s)", ".A", "NAVU", "NP"]),
        (np.resize(["T1", "T2", "T3"], 120), ["TX"] * 6),
        (np.resize(["I", "II", "III"], 120), ["II/III"]),
    ],
)
def test_codes_beside_a_scale_are_missing(frame, values, codes):
    dataset = load(frame.assign(k=[*codes, *values[len(codes) :]]))
    assert_array_equal(np.isnan(dataset.x[:, -1]), len(codes) > N)
    assert len(dataset.schema.features[-1].midpoints) == len(dataset.schema.features[-1].categories)


def test_texas_is_a_state(frame):
    table = frame.assign(k=np.resize(["CA", "NY", "TX"], 120))
    assert load(table).schema.features[-1].categories == ("CA", "NY", "TX")


@pytest.mark.parametrize(
    "values", [[0] * 119 + [417.3], [None] * 117 + [1.5, 2.5, 7], ["Yes"] + ["No"] * 119]
)
def test_a_column_that_singles_a_patient_out_is_left_out(frame, values):
    assert load(frame.assign(k=values)).ignored == {"k": "too few patients share its values"}


@pytest.mark.parametrize(
    ("labels", "lone", "numbers"),
    [(("I", "III", "IV"), "IIB", (1, 2, 3)), (("50-60", "60-70"), "100-104", (55, 65))],
)
def test_a_step_that_one_patient_has_is_not_stored(frame, labels, lone, numbers):
    feature = load(frame.assign(k=[lone, *np.resize(labels, 119)])).schema.features[-1]
    assert (feature.categories, feature.midpoints) == (labels, numbers)


def test_numbers_in_one_unit_are_numbers(frame):
    dataset = load(frame.assign(k=["90+ years", "1 year", *(f"{n % 60} years" for n in N[2:])]))
    assert_array_equal(dataset.x[:, -1], [90, 1, *N[2:] % 60])
    new = load_cases(frame[:3].assign(k=["7 years", "7", "7 months"]), dataset.schema)
    assert_array_equal(new.x[:, -1], [7, 7, np.nan])
