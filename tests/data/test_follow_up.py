"""Which time belongs to an outcome, and what is said when it cannot be used."""

import numpy as np
import pandas as pd
import pytest

import cytodiag
from cytodiag import InputError
from cytodiag.tables.question import Doubts

RANDOM = np.random.default_rng(0)
END, LEFT = RANDOM.exponential(60, 300).round(1), RANDOM.uniform(1, 150, 300).round(1)
TIME, EVENT = np.minimum(END, LEFT), (END <= LEFT).astype(int)
OTHER = np.minimum(TIME + RANDOM.exponential(30, 300).round(1), LEFT)
DIED = (OTHER < LEFT).astype(int)
FEATURES = pd.DataFrame(RANDOM.normal(size=(300, 2)), columns=["a", "b"])


def data(columns, **options):
    options.setdefault("target", next(iter(columns)))
    return cytodiag.inspect(FEATURES.assign(**columns), **options).summary["data"]


@pytest.mark.parametrize(
    ("columns", "column", "horizon"),
    [
        ({"status": EVENT, "time": TIME}, "time", 50),
        ({"death": EVENT, "followup_months": TIME}, "followup_months", 60),
        ({"died": EVENT, "studytime": TIME}, "studytime", 50),
        ({"event": EVENT, "futime": TIME * 30}, "futime", 1826),
        (
            {"vital": np.where(EVENT, "Dead", "Alive"), "Survival Years": TIME / 12},
            "Survival Years",
            5,
        ),
        ({"stroke": EVENT, "days_to_stroke": TIME * 3}, "days_to_stroke", 180),
        (
            {"PFS_STATUS": EVENT, "PFS_MONTHS": TIME, "OS_STATUS": DIED, "OS_MONTHS": OTHER},
            "PFS_MONTHS",
            60,
        ),
        ({"recur": EVENT, "rtime": TIME, "death": DIED, "dtime": OTHER}, "rtime", 50),
        ({"death": EVENT, "os_months": TIME, "os_days": TIME * 30}, "os_months", 60),
        (
            {
                "death": EVENT,
                "days_to_death": np.where(EVENT, TIME * 30, np.nan),
                "days_to_last_contact": np.where(EVENT, np.nan, TIME * 30),
            },
            "days_to_death,days_to_last_contact",
            1826,
        ),
    ],
)
def test_a_plain_time_is_used_with_a_round_horizon(columns, column, horizon):
    found = data(columns)
    assert (found["time"]["column"], found["time"]["horizon"]) == (column, horizon)
    assert found["features"] == ["a", "b"]
    assert found["positives"] == EVENT.sum()
    assert any("--horizon none" in note for note in found["assumptions"])
    assert data(columns, horizon="none")["time"] is None


@pytest.mark.parametrize(
    "columns",
    [
        {"diagnosis": np.where(EVENT, "malignant", "benign"), "survival_months": TIME},
        {"death_30_days": EVENT, "followup_months": TIME},
        {"cancer": EVENT, "survival_months": TIME},
        {"diabetes": EVENT, "death": DIED, "survival_months": TIME},
        {"death": EVENT, "followup_months": np.where(EVENT, TIME, 200)},  # nobody was lost
    ],
)
def test_a_time_that_changes_nothing_is_just_left_out(columns):
    found = data(columns)
    assert (found["time"], found["features"]) == (None, ["a", "b"])


@pytest.mark.parametrize(
    ("columns", "options", "answer"),
    [
        ({"status": EVENT, "rfs_months": TIME, "os_months": OTHER}, {}, "--time os_months"),
        ({"event": EVENT, "duration": TIME[::-1]}, {}, "--time duration"),
        ({"relapse": EVENT, "death": DIED, "followup_months": OTHER}, {}, "--horizon none"),
        (
            {"status": np.where(EVENT, "dead", "alive"), "time": TIME},
            {"positive": "alive"},
            "--positive dead",
        ),
    ],
)
def test_what_is_not_plain_is_asked(columns, options, answer):
    with pytest.raises(Doubts, match=answer):
        data(columns, **options)


def test_the_counts_at_the_horizon():
    time = data({"event": EVENT, "t": TIME}, time="t", horizon=TIME[EVENT == 0][0])["time"]
    assert time["events"] == (EVENT * (time["horizon"] >= TIME)).sum()
    assert time["censored"] == ((1 - EVENT) * (time["horizon"] > TIME)).sum()


@pytest.mark.parametrize(
    ("time", "options", "message"),
    [
        (TIME, {"horizon": 500}, "past the follow-up"),
        (TIME, {"horizon": 0.01}, "Too few events"),
        (TIME, {"horizon": -3}, "a time above 0"),
        (TIME, {"horizon": "none"}, "--time does not apply"),
        (np.r_[-4, TIME[1:]], {}, "negative in row"),
        (np.where(EVENT, TIME, np.nan), {}, "missing in 100% of the rows without the event"),
        (["2020-01-03"] * 300, {}, "must be a number"),
    ],
)
def test_a_time_that_cannot_be_used_is_named(time, options, message):
    with pytest.raises(InputError, match=message):
        data({"event": EVENT, "t": time}, time="t", **options)


def test_text_in_a_time_that_was_found_is_no_missing_value():
    with pytest.raises(InputError, match="must be a number, and is not in row 1"):
        data({"event": EVENT, "time": ["about 30", *map(str, TIME[1:])]})


def test_a_few_rows_without_a_time_are_left_out_and_counted():
    found = data({"event": EVENT, "time": np.r_[np.nan, np.nan, TIME[2:]]})
    assert (found["rows"], found["rows_read"]) == (298, 300)
    assert "missing in 2 rows" in found["warnings"][0]


def test_a_competing_event_is_named():
    rival = (EVENT == 0) & (np.arange(300) % 3 == 0)
    expected = f"competing event: the follow-up of {(rival & (TIME < 50)).sum()} rows"
    coded = data({"status": EVENT + 2 * rival, "time": TIME}, positive=1)
    beside = data({"recur": EVENT, "rtime": TIME, "death": rival.astype(int)})
    assert expected in coded["warnings"][0]
    assert expected in beside["warnings"][0]


def test_the_year_of_entry_is_no_feature():
    found = data({"death": EVENT, "time": TIME, "entry": (2020 - LEFT / 12).round()})
    assert found["ignored"]["entry"] == "tells how long a patient could be followed"


def test_a_strong_sign_beside_the_outcomes_own_time_is_a_feature():
    sign = ((END < 40) ^ (np.arange(300) % 6 == 0)).astype(int)
    assert (
        "ulcer" in data({"ulcer": sign, "time": TIME, "event": EVENT}, target="event")["features"]
    )


@pytest.mark.parametrize(
    "later",
    [
        {"entry": 600 + LEFT[::-1], "exit": 600 + LEFT[::-1] + TIME},
        {"ptime": np.where(np.arange(300) % 9, TIME, TIME / 2), "pstat": np.arange(300) % 9 == 0},
        {"rash": np.arange(300) % 2, "time_to_rash": LEFT[::-1]},
    ],
)
def test_what_happens_during_follow_up_is_no_feature(later):
    found = data({"death": EVENT, "futime": TIME, **later})
    assert found["time"]["column"] == "futime"
    assert set(found["features"]) - {"entry"} == {"a", "b"}


def test_a_time_that_never_exceeds_the_follow_up_is_asked_about():
    columns = {"death": EVENT, "futime": TIME, "age": 30 + LEFT[::-1] / 3}
    assert "age" in data(columns)["features"]
    with pytest.raises(Doubts, match="'wait' may be a time during follow-up"):
        cytodiag.compare(
            FEATURES.assign(**columns, wait=0.9 * np.minimum(TIME, LEFT[::-1] / 5)), target="death"
        )


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ({"last_follow_up_date": pd.Timestamp(2010, 1, 1) + pd.to_timedelta(TIME * 30, "D")}, {}),
        ({"start": LEFT[::-1], "stop": LEFT[::-1] + TIME}, {}),
        ({"futime": TIME}, {"ignore": "futime"}),
    ],
)
def test_follow_up_that_cannot_be_used_is_not_passed_over_in_silence(columns, options):
    found = data({"death": EVENT, **columns}, **options)
    assert (found["time"], found["features"]) == (None, ["a", "b"])
    assert any("however briefly" in warning for warning in found["warnings"])


def test_classes_that_tell_how_follow_up_ended_do_not_learn_from_its_time():
    status = np.where(EVENT, 1 + np.arange(300) % 2, 0)
    found = data({"status": status, "time": TIME}, all_classes=True)
    assert any("however briefly" in warning for warning in found["warnings"])
    with pytest.raises(Doubts, match="'days' may be"):
        cytodiag.compare(
            FEATURES.assign(status=status, days=TIME), target="status", all_classes=True
        )


def test_a_grouping_of_the_classes_is_asked_about():
    kind = np.arange(300) % 4
    table = FEATURES.assign(diagnosis=np.array(list("wxyz"))[kind], invasive=kind > 1)
    with pytest.raises(Doubts, match="'invasive' may give the outcome away"):
        cytodiag.compare(table, all_classes=True)


def test_validation_never_suggests_another_horizon():
    table = FEATURES.assign(death=EVENT, time=TIME)
    model = cytodiag.train(table, target="death", model="logistic", folds=2)
    with pytest.raises(InputError, match="gives only the risk by time = 50"):
        cytodiag.validate(model, table.assign(time=TIME / 12))
    warnings = cytodiag.validate(model, table, horizon="none").summary["data"]["warnings"]
    assert any("plain yes or no" in warning for warning in warnings)


@pytest.mark.parametrize(
    "columns",
    [
        {"died": EVENT, "fu": TIME},
        {"death": EVENT, "pyears": TIME / 12},
        {"delta": EVENT, "duration": TIME},
        {"survived": 1 - EVENT, "months": TIME},
        {"CNSR": 1 - EVENT, "AVAL": TIME},
        {"CNSR": 1 - EVENT, "time": TIME},
        {"death": EVENT, "time": 90 + LEFT[::-1] / 3},  # of an operation
    ],
)
def test_a_doubtful_time_is_neither_used_nor_learnt_from_without_asking(columns):
    with pytest.raises(Doubts):
        cytodiag.compare(FEATURES.assign(**columns), target=next(iter(columns)))
