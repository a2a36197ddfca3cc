"""Leaks and patients under names that tell nothing, and clean tables that must lose nothing."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy.stats import binom

from cytodiag.data.builtin import builtin_frame
from cytodiag.data.cases import load_cohort
from cytodiag.data.leaks import _at_most
from cytodiag.data.loading import load_dataset
from cytodiag.options import DataOptions
from cytodiag.tables.question import Doubts

N = np.arange(120)
LEAKS = {
    "copy": lambda ill, rng: np.where(ill, "a", "b"),
    "recoding": lambda ill, rng: np.where(ill, rng.choice([1, 4], 120), rng.choice([2, 7], 120)),
    "stage": lambda ill, rng: ill * rng.integers(1, 5, 120),
    "separator": lambda ill, rng: 50 + np.where(ill, 9, -9) * rng.random(120),
    "filled": lambda ill, rng: np.where(ill, rng.normal(size=120), np.nan),
    "blank": lambda ill, rng: np.where(ill, np.nan, rng.normal(size=120)),
    "yes only among positives": lambda ill, rng: ill & (rng.random(120) < 0.7),
}


def load(table, **options):
    return load_dataset(table, None, DataOptions.of(**options))


def out(table, **options):
    """The columns that are left out or asked about."""
    try:
        return set(load(table, **options).ignored)
    except Doubts as asked:
        return set(load(table, ignore=[d.column for d in asked.doubts], **options).ignored)


@pytest.fixture
def ill(frame):
    return (frame["diagnosis"] == "M").to_numpy()


@pytest.mark.parametrize("slips", [0, 1, 2])
@pytest.mark.parametrize("kind", LEAKS)
def test_a_leak_is_still_one_when_a_few_rows_disagree(frame, ill, rng, kind, slips):
    assert out(frame.assign(k=LEAKS[kind](ill ^ (slips > N), rng))) == {"k"}


def test_the_binomial_tail_is_scipys():
    for count, trials, rate in (0, 30, 0.07), (4, 109, 0.2), (40, 900, 0.05):
        assert _at_most(count, trials, rate) == pytest.approx(binom.cdf(count, trials, rate))


@pytest.mark.parametrize("name", ["wdbc", "wbc"])
def test_small_samples_of_a_strong_cohort_lose_nothing_and_are_seldom_asked_about(name):
    whole, asked = builtin_frame(name).drop(columns="id", errors="ignore"), 0
    for seed in range(100):
        try:
            assert set(load(whole.sample(30, random_state=seed)).ignored.values()) <= {"constant"}
        except Doubts:
            asked += 1
    assert asked <= 5


def test_every_doubt_comes_in_one_question_that_its_answers_settle(frame, ill):
    table = frame.assign(
        **{"given, or not": ill ^ (N < 5), "it's": np.where(N == 3, "lost", N % 31 / 4)},
        crp=np.where(N == 9, "see note", N % 41 / 4),
    )
    with pytest.raises(Doubts, match="3 columns") as asked:
        load(table)
    assert [doubt.column for doubt in asked.value.doubts] == ["it's", "crp", "given, or not"]
    assert str(asked.value).endswith(
        """--numeric 'it'"'"'s' --numeric crp --ignore 'given, or not'"""
    )
    dataset = load(table, numeric=["it's", "crp"], keep="given, or not")
    assert (dataset.ignored, np.isnan(dataset.x).sum()) == ({}, 2)


def test_the_dummies_of_a_leak_go_with_it(frame, ill, rng):
    kind = pd.Series(np.where(ill, rng.choice([*"abcdef"], 120), rng.choice([*"ghi"], 120)))
    table = frame.assign(kind=kind, **pd.get_dummies(kind, dtype=int))
    assert out(table) >= {"kind", *kind.value_counts()[lambda rows: rows >= 5].index}


@pytest.fixture
def followed(frame, ill, rng):
    """Times to a relapse and to death, both ended by the last visit."""
    seen = rng.uniform(300, 3000, 120).round()
    first = np.where(ill, seen * rng.random(120) / 2, seen).round()
    died = ill & (rng.random(120) < 0.5) | (N % 15 == 0)
    return frame, first, died * 1, np.where(ill & died, (first + seen) // 3 + first // 2, seen)


@pytest.mark.parametrize(
    "names",
    [
        ("rtime", "death", "dtime"),
        ("RFS (days)", "Vital Status", "Overall Survival Days"),
        ("time_to_relapse", "mi", "TIMEMI"),
        ("v1", "os_event", "v2"),
    ],
)
def test_other_endpoints_and_their_times_are_no_predictors(followed, names):
    frame, *columns = followed
    assert out(frame.assign(**dict(zip(names, columns, strict=True)))) == set(names)


@pytest.mark.parametrize(
    "name", ["prior recurrence", "family history of sudden death", "resection_complete", "os"]
)
def test_what_is_known_beforehand_stays(frame, ill, rng, name):
    assert out(frame.assign(**{name: (rng.random(120) < 0.2 + 0.4 * ill) * 1})) == set()


@pytest.fixture
def visits(rng):
    who = rng.permutation(np.repeat(np.arange(60), rng.integers(1, 5, 60)))
    own = rng.normal(size=(60, 4))[who] + rng.normal(size=(len(who), 4)) / 2
    table = pd.DataFrame(own, columns=[*"abcd"]).assign(age=rng.integers(30, 80, 60)[who])
    return table.assign(outcome=rng.integers(2, size=60)[who]), who


@pytest.mark.parametrize(
    "write",
    [lambda n: n + 1, lambda n: 7000 + 13 * n, lambda n: f"{chr(97 + n % 26)}{'xyz'[n // 26]}"],
)
def test_a_column_that_marks_like_rows_groups_them_whatever_its_name(visits, write):
    table, who = visits
    dataset = load(table.assign(k=list(map(write, who.tolist()))))
    assert (dataset.schema.group, dataset.schema.names) == ("k", [*"abcd", "age"])
    np.testing.assert_array_equal(dataset.patients, pd.factorize(who)[0])


def test_stems_that_mark_like_rows_group_them(visits):
    table, who = visits
    dataset = load(table.assign(name=[f"S{n}_{row}" for row, n in enumerate(who)]))
    np.testing.assert_array_equal(dataset.patients, pd.factorize(who)[0])


def test_blocks_of_a_sorted_table_are_patients(frame):
    assert load(frame.assign(k=N // 4 + 1)).schema.group == "k"
    assert load(frame.sort_values("age")).schema.group is None


def test_a_measurement_that_others_follow_groups_nothing(frame):
    dataset = load(frame.assign(born=2020 - frame["age"], months=12 * frame["age"]))
    assert (dataset.schema.group, dataset.ignored) == (None, {})


def test_blank_rows_are_no_copies(frame):
    frame.loc[:9, ["age", "size"]] = np.nan
    assert load(frame).patients.max() == 119


def test_icd_codes_are_a_feature(frame):
    dataset = load(frame.assign(k=[f"C{n % 24 + 10}.{n % 2}" for n in N]))
    assert (dataset.schema.names[-1], dataset.schema.group) == ("k", None)


@pytest.mark.parametrize(
    ("name", "values", "is_site"),
    [
        ("Centre", [1, 2, 3], True),
        ("study_site", ["Leeds", "York"], True),
        ("k", ["Hospital A", "Hospital B"], True),
        ("site", ["colon", "rectum", "other"], False),
        ("tumour site", ["a", "b"], False),
        ("hospital", ["yes", "no"], False),
    ],
)
def test_a_hospital_is_offered_as_the_fold_column(frame, name, values, is_site):
    table = frame.assign(**{name: np.resize(values, 120)})
    assert (f"--fold-column {name}" in load(table).ignored.get(name, "")) == is_site
    assert name in load(table, keep=name).schema.names


def test_surnames_are_no_feature_and_no_patients(frame):
    dataset = load(frame.assign(Nachname=np.resize(["Meyer", "Huber", "Koch", "Wolf"], 120)))
    assert (dataset.ignored, dataset.schema.group) == ({"Nachname": "identifier"}, None)


@pytest.fixture
def eyes(rng):
    """Sixty patients with two like rows each."""
    own = rng.normal(size=(60, 8))[N // 2] + rng.normal(size=(120, 8)) / 4
    return pd.DataFrame(own, columns=[*"abcdefgh"]).assign(outcome=rng.integers(2, size=60)[N // 2])


@pytest.mark.parametrize(
    "write",
    [
        lambda n, side: f"{700 + n}{('OD', 'OS')[side]}",
        lambda n, side: f"{n:03}{'LR'[side]}",
        lambda n, side: f"{n}_{('left', 'right')[side]}.png",
        lambda n, side: f"H19-{400 + n} {'AB'[side]}1",
        lambda n, side: f"BANK-{n % 5}X-A{n // 3}{'KLM'[n % 3]}-0{side}A-{side}1R-07",
        lambda n, side: f"scans/case{n}/slice_{2 * n + side}.dcm",
    ],
)
def test_an_id_is_cut_where_its_rows_are_alike(eyes, write):
    table = eyes.assign(k=[write(row // 2, row % 2) for row in range(120)])
    dataset = load(table)
    pasted = load(table, group="k", group_pattern=dataset.schema.group_pattern)
    for read in dataset, pasted, load_cohort(table, None, dataset.schema):
        np.testing.assert_array_equal(read.patients, N // 2)
        assert read.schema.names == [*"abcdefgh"]


def test_both_eyes_visits_are_one_patient(eyes, rng):
    table = eyes.loc[N.repeat(2)].reset_index(drop=True)
    table[[*"abcdefgh"]] += rng.normal(size=(240, 8)) / 10
    ids = [f"{100 + row // 4}{('OD', 'OS')[row // 2 % 2]}_{row % 2}" for row in range(240)]
    np.testing.assert_array_equal(load(table.assign(id=ids)).patients, np.arange(240) // 4)


def test_an_id_on_the_first_row_only_holds_for_like_rows_below(eyes):
    ids = [None if row % 2 else f"P{row}" for row in N]
    dataset = load(table := eyes.assign(patient_id=ids))
    for read in dataset, load_cohort(table, None, dataset.schema):
        np.testing.assert_array_equal(read.patients, N // 2)
    assert (
        load(
            eyes[::2].assign(patient_id=[None if n % 2 else f"P{n}" for n in N[:60]])
        ).patients.max()
        == 59
    )


def test_a_date_groups_rows_only_if_they_are_alike(eyes, frame):
    dates = pd.date_range("1950-01-01", periods=60, freq="97D").astype(str)[N // 2]
    np.testing.assert_array_equal(load(eyes.assign(k=dates)).patients, N // 2)
    assert load(frame.assign(k=dates)).patients.max() == 119


@pytest.mark.parametrize("event", [0, 1])
def test_an_event_beside_its_time_is_asked_about_whatever_the_names(frame, ill, rng, event):
    died = rng.random(120) < 0.15 + 0.6 * ill
    time = (rng.uniform(1, 100, 120) * np.where(died, 0.25, 1)).round(1)
    status = np.where(died, event, 1 - event)
    assert out(frame.assign(u=status, v=time)) == {"u", "v"}
    assert out(frame.assign(u=status, futime=time)) == {"u", "futime"}
    assert out(frame.assign(u=status, v=time + 100)) == set()


def test_a_files_variable_labels_count_as_names(frame, rng, tmp_path):
    table = frame.assign(v1=N % 2, v2=rng.uniform(1, 90, 120), v3=N % 3, v4=N % 2)
    titles = {"v1": "Death", "v2": "Survival (months)", "v3": "Study centre", "v4": "Diabetes"}
    pyreadstat.write_sav(table, str(tmp_path / "a.sav"), column_labels=titles)
    assert set(load(tmp_path / "a.sav").ignored) == {"v1", "v2", "v3"}


def test_a_category_or_a_count_of_positives_only_is_caught(frame, ill, rng):
    treated = ill & (rng.random(120) < 0.6)
    assert out(frame.assign(k=np.where(treated, "w", rng.choice([*"xyz"], 120)))) == {"k"}
    assert out(frame.assign(k=treated * rng.integers(1, 9, 120))) == {"k"}


def test_long_numbers_are_ids_only_with_a_fixed_width(frame, rng):
    assert out(frame.assign(k=rng.integers(100_000, 5_000_000, 120))) == set()
    assert out(frame.assign(k=rng.integers(1_000_000, 9_000_000, 120))) == {"k"}
    assert out(frame.assign(copies=rng.integers(1_000_000, 9_000_000, 120))) == set()


def test_a_mere_site_needs_evidence_to_be_a_hospital(frame, ill, rng):
    site = rng.choice(["Fundus", "Antrum", "Cardia"], 120)
    assert out(frame.assign(site=site)) == set()
    assert set(load(frame.assign(site=N % 3)).ignored) == {"site"}
    unmeasured = frame.assign(site=site, k=np.where(site == "Fundus", np.nan, rng.random(120)))
    assert set(load(unmeasured).ignored) == {"site"}
    telling = frame.assign(site=np.where(rng.random(120) < 0.1 + 0.6 * ill, "Fundus", site))
    with pytest.raises(Doubts, match="--fold-column site"):
        load(telling)
    assert "site" in load(telling, keep="site").schema.names
    assert load(telling, fold_column="site").sites.column == "site"


@pytest.mark.parametrize(
    ("name", "values", "stays"),
    [
        ("Cohort assessment centre", [11, 12, 13], False),
        ("state registry", ["Ohio", "Maine"], False),
        ("miles to treatment centre", [1, 2, 3], True),
        ("pat_last", ["Adler", "Brandt", "Celik"], False),
        ("Surgeon", ["Adler", "Brandt", "Celik"], False),
        ("Surgeon", ["Junior", "Senior"], True),
        ("Family", ["Adler", "Brandt", "Celik"], False),
        ("Family", ["Yes", "No"], True),
        ("Family", ["Mother", "Father", "Neither"], True),
    ],
)
def test_centres_and_people_are_told_from_predictors(frame, name, values, stays):
    assert (name in load(frame.assign(**{name: np.resize(values, 120)})).schema.names) == stays


def test_forms_statuses_may_share_a_name(frame, tmp_path):
    table = frame.assign(a=np.resize(["Complete", "Incomplete"], 120), b="Complete")
    table.to_csv(tmp_path / "a.csv", index=False, header=[*frame, "Complete?", "Complete?"])
    dataset = load(tmp_path / "a.csv")
    assert set(dataset.ignored) == {"Complete? (1)", "Complete? (2)"}
    np.testing.assert_array_equal(
        load_cohort(tmp_path / "a.csv", None, dataset.schema).x, dataset.x
    )
