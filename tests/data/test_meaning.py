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

N = np.arange(120)


def load(table, **options):
    """The dataset, after checking that the same rows are read the same as new cases."""
    dataset = load_dataset(table, None, DataOptions.of(**options))
    assert_array_equal(load_cases(table, dataset.schema).x[dataset.rows], dataset.x)
    return dataset


@pytest.mark.parametrize(
    ("cell", "value"),
    [("<5", 4), ("< 5.0", 4), ("<0,1", 0.05), ("<1", 0.5), ("<-2", -3), ("> 89", 90), (">0.5", 0.6),
     ("90+", 90), (">=60", 60), ("\u22643", 3), ("<5%", 4), (">1 000", 1001), ("<LOD", np.nan)],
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
    assert "* step(k)" in str(cytodiag.train(table, model="logistic", folds=2))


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


@pytest.mark.parametrize("word", ["Unknown", "[Not Evaluated]", "Don't know", "9 = refused", "TX"])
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
        (cytodiag.validate, {"reference": "age"}),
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
