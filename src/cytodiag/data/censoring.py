"""From an outcome and its follow-up time to "the event by the horizon"."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from cytodiag.arrays import Floats
from cytodiag.data.builtin import WPBC_MONTHS, is_wpbc
from cytodiag.data.dataset import Horizon, Schema
from cytodiag.data.features import named_columns
from cytodiag.data.horizons import check_horizon, round_horizon
from cytodiag.data.missing import without_unknowns
from cytodiag.data.notes import Notes
from cytodiag.data.survival import FollowUp
from cytodiag.data.target import Target, plain_positive
from cytodiag.data.times import Times, death_columns, find_times, is_event_free
from cytodiag.errors import InputError
from cytodiag.options import NO_HORIZON, DataOptions
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import words
from cytodiag.tables.question import Question
from cytodiag.tables.table import Table

MOST_UNTIMED = 0.1  # of either class; with more, leaving them out would bias the risks
FEW_FOLLOWED = 0.2


def with_follow_up(table: Table, target: Target, options: DataOptions, notes: Notes) -> Target:
    """`target` as it is, where no time belongs to it."""
    if options.horizon == NO_HORIZON:
        return target
    outcome = table.column(target.labels["target"])
    rows = table.dropping(outcome.name).take(target.rows)
    if options.time:
        times: Times | None = _named(rows, options.time)
    else:
        settled = named_columns(table, [*options.keep, *options.ignore, *options.reference])
        times = find_times(rows, outcome, target, settled, notes)
    if times is None:
        if options.horizon and not notes.doubts:
            raise _time_question(rows, "--horizon needs a follow-up time, and none is plain.")
        return target
    unit, horizon = times.unit, options.horizon
    if is_wpbc(table):
        unit, horizon = "months", horizon or WPBC_MONTHS
    timed = _by_horizon(table, target, times, horizon, unit, bool(options.time), notes)
    assert timed.follow_up
    check_horizon(timed.follow_up, times.name)
    if not options.time:
        notes.assume(
            f"The outcome is an event, and {times.name!r} is the time to it or to the last "
            "contact (--time). For a plain yes or no, give --horizon none."
        )
    if not options.horizon:
        notes.assume(
            f"The horizon is {timed.labels['horizon']}, a round time that the follow-up supports "
            "(--horizon)."
        )
    return timed


def match_follow_up(
    table: Table, target: Target, schema: Schema, options: DataOptions, notes: Notes
) -> Target:
    """Read the follow-up as a model's training did. The horizon is the model's."""
    saved = schema.horizon
    if saved and options.horizon == NO_HORIZON:
        notes.warn(
            f"The model gives the risk by {saved}, but the outcome is taken as a plain yes or no. "
            "The results hold only if it says who had the event by then."
        )
    if options.horizon == NO_HORIZON or not (saved or options.time or options.horizon):
        return target
    if not saved:
        return with_follow_up(table, target, options, notes)
    rows = table.take(target.rows)
    if not (options.time or all(map(rows.find, saved.columns))):
        lacks = f"{table.name} lacks the model's follow-up time, {saved.column!r}."
        raise _time_question(rows, lacks)
    times = _named(rows, options.time or saved.column)
    if options.horizon is None and saved.unit and times.unit not in ("", saved.unit):
        raise InputError(
            f"The model's horizon is {saved}, but {times.name!r} is in {times.unit}. Give that "
            f"same time in {times.unit} with --horizon."
        )
    if options.horizon not in (None, saved.at):
        if not options.time or (saved.unit and times.unit == saved.unit):
            raise InputError(
                f"The model gives the risk by {saved}, so leave out --horizon. If this cohort's "
                "time has another unit, give --time too."
            )
        notes.assume(f"{options.horizon} in {times.name!r} is the model's {saved}.")
    unit = times.unit or saved.unit * (options.horizon in (None, saved.at))
    timed = _by_horizon(table, target, times, options.horizon or saved.at, unit, True, notes)
    assert timed.follow_up
    remedy = (
        f"The model gives only the risk by {saved}. If this cohort's time has another unit, give "
        "--time, and that same time in its unit with --horizon."
    )
    check_horizon(timed.follow_up, times.name, 1, remedy)
    if timed.follow_up.positive.sum() < timed.y.sum() / 10:
        notes.warn(
            f"Under a tenth of the events came by the horizon. Check that {times.name!r} has the "
            "unit that it had in training."
        )
    return timed


def tied_to_follow_up(columns: Mapping[str, Floats], follow_up: FollowUp) -> list[str]:
    """The columns that tell how long a patient could be followed, as the year of entry does.

    Of late entrants only those with the event are known at the horizon, so such a column would
    seem to predict it.
    """
    ended = ~follow_up.event
    if follow_up.censored.mean() < 0.05 or not np.ptp(follow_up.time[ended]):
        return []
    ranks = pd.DataFrame({name: own[ended] for name, own in columns.items()}).rank()
    ranks = ranks.loc[:, ranks.std() > 0]
    time = pd.Series(follow_up.time[ended]).rank()
    with np.errstate(invalid="ignore", divide="ignore"):
        links = ranks.corrwith(time)

    def is_year(name: str) -> bool:
        own = columns[name]
        dated = np.nanmin(own) > 1900 and np.nanmax(own) < 2100
        return bool(dated or re.search(r"(year|yr)\b", words(name)))

    sure = links[links.abs() * ranks.count() ** 0.5 > 4.5]
    return [n for n, link in sure.items() if abs(link) > 0.6 or (link < -0.3 and is_year(n))]


def _named(table: Table, entry: str) -> Times:
    return Times(tuple(map(table.column, named_columns(table, [entry]))))


def _time_question(table: Table, problem: str) -> Question:
    numeric = [c.name for c in table.columns if c.distinct > 10 and not c.numbers.stray.any()]
    advice = "Name its column with --time, or give --horizon none for a plain yes or no."
    return Question(f"{problem} {advice}", "time", numeric)


def _rows(table: Table, marked: np.ndarray) -> str:
    return f"row{'s' * int(marked.sum() > 1)} {listing(table.row_numbers[marked], 5)}"


def _by_horizon(
    table: Table,
    target: Target,
    times: Times,
    horizon: float | str | None,
    unit: str,
    named: bool,
    notes: Notes,
) -> Target:
    outcome, rows = table.column(target.labels["target"]), table.take(target.rows)
    for column in map(without_unknowns, times.columns):
        if (stray := column.numbers.stray).any():
            raise InputError(
                f"The follow-up time {column.name!r} must be a number, and is not in "
                f"{_rows(rows, stray)}. For dates, add a column with the days between them; for a "
                "code, use --missing."
            )
    if named and (times.values < 0).any():
        raise InputError(
            f"The follow-up time {times.name!r} is negative in {_rows(rows, times.values < 0)}. "
            "Correct it, or name a code for no value with --missing."
        )
    timed = _timed_rows(rows, times, target, notes)
    follow_up = FollowUp(times.values[timed], target.y[timed], np.inf)
    at = float(horizon or round_horizon(follow_up, unit))
    follow_up = replace(follow_up, horizon=at)
    labels = target.labels | {
        "horizon": Horizon(times.names, int(at) if at.is_integer() else at, unit)
    }
    if named and is_event_free(outcome, target, times.values):
        notes.warn(
            f"{outcome.name} = {labels['positive']} is taken as the event, but seems to mark those "
            "without it. If so, name the other value in --positive."
        )
    if follow_up.event_free.any() and (share := follow_up.followed(at)) < FEW_FOLLOWED:
        notes.warn(
            f"Only about {share:.0%} of the patients could be followed to the horizon, so a few "
            "stand for many. A shorter --horizon gives surer results."
        )
    _say_competing(rows.take(np.flatnonzero(timed)), outcome.name, follow_up, times.names, notes)
    return Target(target.rows[timed], target.y[timed], labels, follow_up)


def _timed_rows(rows: Table, times: Times, target: Target, notes: Notes) -> np.ndarray:
    timed = times.values >= 0
    if timed.all():
        return timed
    problem = f"The follow-up time {times.name!r} is missing"
    problem += " or negative" * bool((times.values < 0).any())
    shares = {"with": (~timed)[target.y].mean(), "without": (~timed)[~target.y].mean()}
    if (share := max(shares.values())) > MOST_UNTIMED:
        raise InputError(
            f"{problem} in {share:.0%} of the rows {max(shares, key=shares.__getitem__)} the event "
            f"({_rows(rows, ~timed)}), and leaving so many out would bias the risks. Every row "
            "needs the time to the event or to the last contact; if those are in two columns, give "
            "--time A,B. For a plain yes or no, give --horizon none."
        )
    notes.warn(f"{problem} in {counted((~timed).sum(), 'row')}, left out for that.")
    return timed


def _say_competing(
    rows: Table, target: str, follow_up: FollowUp, times: Collection[str], notes: Notes
) -> None:
    """A patient who died first can no longer have the event, unlike one who was lost."""
    labels, places, _ = rows.column(target).levels
    others = np.unique(places[~follow_up.event])
    ended = {}
    if len(others) > 1:
        usual = np.bincount(places[~follow_up.event]).argmax()
        alive = [at for at in others if words(labels[at]) in ("0", "alive", "censored", "none")]
        ended[f"another value of {target!r}"] = places != (alive or [usual])[0]
    for column in death_columns(rows.dropping(target, *times)):
        labels, places, _ = without_unknowns(column).levels
        if (dead := plain_positive(labels)) is not None:
            ended[f"a death in {column.name!r}"] = places == dead
    counts = {cause: int((own & follow_up.censored).sum()) for cause, own in ended.items()}
    if any(counts.values()):
        cause = max(counts, key=counts.__getitem__)
        notes.warn(
            f"There is a competing event: the follow-up of {counted(counts[cause], 'row')} ends "
            f"before the horizon with {cause}. That is treated as censoring, so the risks are "
            "those if it could not happen, and somewhat higher than the share who have the event."
        )
