"""Which column holds the time to the outcome. Only the plain is inferred, and the rest is asked."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.endpoints import (
    is_follow_up,
    is_last_contact,
    same_but_for_unit,
    says,
    shorter,
    subject,
)
from cytodiag.data.horizons import unit_of
from cytodiag.data.missing import without_unknowns
from cytodiag.data.notes import Notes
from cytodiag.data.target import Target
from cytodiag.phrases import listing
from cytodiag.tables.cells import words
from cytodiag.tables.question import Answer
from cytodiag.tables.table import Column, Table

PLAIN = Answer("take the outcome as a plain yes or no", {"horizon": "none"})
# The first that a name says is the endpoint that it speaks of.
_ENDPOINTS = {
    "specific death": r"dss|css|bcss|(disease|cancer|cause) specific",
    "progression": r"progress\w*|pfs|pfi|ttp",
    "metastasis": r"metasta\w+|dmfs|mfs",
    "recurrence": r"recur\w*|relaps\w*|rfs\w*|dfs\w*|dfi|lrfs|bcr|disease ?free|rtime",
    "death": r"death\w*|dead|died|deceased|dth|mortality|expired?|alive|living|surv\w*|vital|os"
    r"|os(time|days|months|years)|[ds]time",
}
_EVENT = r"events?|censor\w*|cens|cnsr|fail(ed|ure)$|readmi\w+|efs"
_NO_EVENT = r"alive|living|surviv(ed|or)|censored|ned|free|no|non|not"
_DIAGNOSIS = r"diagnos\w+|dx|malignan\w+|benign|histolog\w+|patholog\w+|subtype|type|grade|stage"
_DIAGNOSIS += r"|case|controls?|healthy|normal"
_UNNAMED = re.compile(r"outcome|target|label|class|y|d|e|")
_BOUNDED = re.compile(  # an outcome that has its own horizon
    r"(\d|one|two|three|five|ten) ?(d|days?|w|wks?|weeks?|m|mos?|months?|y|yrs?|years?)\b"
    r"|\b(day|week|month|year) ?\d|\b(in ?hospital|hospital|icu|inpatient|(peri|post) ?op\w*)\b"
)


@dataclass(frozen=True)
class Times:
    """One column, or two: a registry may keep the time of death apart from the last contact."""

    columns: tuple[Column, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns)

    @property
    def name(self) -> str:
        return ",".join(self.names)

    @property
    def unit(self) -> str:
        return unit_of(_spelt(self.columns[0]))

    @cached_property
    def values(self) -> Floats:
        return np.fmax.reduce([without_unknowns(c).numbers.values for c in self.columns])


def find_times(
    table: Table, outcome: Column, target: Target, settled: Collection[str], notes: Notes
) -> Times | None:
    """`table` has the rows of `target`, without `outcome`. The `settled` columns have a role."""
    name, label, y = _spelt(outcome), words(target.labels["positive"]), target.y
    said = f"{name} {label} {words(target.labels['negative'])}"
    endpoint = _endpoint(label) or _endpoint(name)
    named_event = bool(endpoint or says(_EVENT, said))
    if _BOUNDED.search(name) or (says(_DIAGNOSIS, said) and not named_event):
        return None
    is_event, unnamed = named_event or _is_status(outcome), _UNNAMED.fullmatch(words(outcome.name))
    spans = [Times((c,)) for c in table.columns if c.name not in settled and _is_span(c, outcome)]
    usable = [t for t in (*spans, *_joined(spans, y)) if _covers_both(t.values, y)]
    if not is_event:  # then the values must show it
        usable = [t for t in usable if shorter(t.values, y.astype(float), 0.42)]
    if not (is_event or unnamed):  # a time may well be that of another endpoint
        other = death_columns(table) or any(map(_is_status, table.columns))
        usable = [
            t
            for t in usable
            if _shares_subject(t.columns[0], outcome)
            or not (other or _endpoint(_spelt(t.columns[0])))
        ]
    found, own = _belonging(usable, outcome, endpoint)
    if not found:
        _say_untimed(table, outcome, spans, y, is_event, notes)
        return None
    time = found[0].values
    if np.nanmin(time[~y]) >= np.nanmax(time[y]):  # all were followed to the end
        return None
    if is_event_free(outcome, target, time):
        event = Answer("predict the event", {"positive": target.labels["negative"]})
        problem = f"{found[0].name!r} is a follow-up time, but the positive class seems to be "
        notes.doubt(outcome.name, f"{problem}those without the event.", event, PLAIN)
        return None
    # A time without a subject may run to a death that another column records.
    rival = endpoint not in ("death", "specific death", None) and death_columns(table)
    # Some follow-up ends early, unlike the time that an operation takes.
    early = np.nanmin(time) < np.nanmedian(time) / 3 or shorter(time, y.astype(float))
    likely = (is_event or name in ("outcome", "d", "e")) and not rival
    if len(found) == 1 and (own or (likely and (early or words(found[0].name) != "time"))):
        return found[0]
    uses = (Answer(f"use {t.name!r} as its time", {"time": t.name}) for t in found)
    problem = f"{outcome.name!r} may be an event that a follow-up time belongs to."
    notes.doubt(outcome.name, problem, *uses, PLAIN)
    return None


def _say_untimed(
    table: Table, outcome: Column, spans: Sequence[Times], y: Bools, is_event: bool, notes: Notes
) -> None:
    """Where the table shows that follow-up varied, a plain yes or no must not pass in silence."""
    harm = "a row without the event counts as free of it however briefly it was followed"
    ends = [
        column
        for column in table.columns
        if (is_last_contact(column.name) or is_last_contact(column.title))
        and len(np.unique(column.levels.places[~y])) > 4
    ]
    named = listing(repr(t.name) for t in spans)
    if is_event and spans:
        notes.warn(
            f"No time in {named} is plainly the one to {outcome.name!r}, so {harm}. Name the time "
            "to the event or last contact with --time."
        )
    elif is_event and (declined := [c.name for c in ends if _is_span(c, outcome)]):
        notes.warn(
            f"{declined[0]!r} is not used as the follow-up time, so {harm}. To allow for that, "
            "name it with --time."
        )
    elif is_event and ends:
        notes.warn(
            f"Follow-up seems to end at {listing(repr(c.name) for c in ends)}, which is no time "
            f"from its start, so {harm}. Add a column with that time, and name it with --time."
        )
    elif spans and ends:
        notes.assume(
            f"{outcome.name!r} is a plain yes or no, and {named} is not its follow-up (--time)."
        )


def is_event_free(outcome: Column, target: Target, time: Floats) -> bool:
    """Whether the positive class seems to be those whose follow-up simply ended."""
    label, name = words(target.labels["positive"]), words(outcome.name)
    if re.search(r"[a-z]{4}", label):
        return says(_NO_EVENT, label) and not says(_NO_EVENT, words(target.labels["negative"]))
    if name in ("alive", "survived", "survivor", "censored", "cnsr"):
        return True
    plain = name == "event" or (_endpoint(name) and not says(r"free|surv\w*", name))
    return not plain and shorter(time, (~target.y).astype(float))


def death_columns(table: Table) -> list[Column]:
    """Those that say who died."""
    few = (column for column in table.columns if 1 < column.distinct <= 4)
    return [
        column
        for column in few
        if _endpoint(words(" ".join(column.levels.labels))) == "death"
        or re.fullmatch(r"death|dead|died|(os|death|vital) (status|event)|os", words(column.name))
    ]


def _spelt(column: Column) -> str:
    return f"{words(column.name)} {words(column.title)}".strip()


def _is_status(column: Column) -> bool:
    """The usual names of a survival table's indicator."""
    return bool(re.fullmatch(r"\w{0,2}stat|status|event|delta", words(column.name)))


def _endpoint(spelt: str) -> str | None:
    return next((name for name, pattern in _ENDPOINTS.items() if says(pattern, spelt)), None)


def _shares_subject(column: Column, outcome: Column) -> bool:
    return subject(column.name) == subject(outcome.name).removesuffix("stat") != ""


def _is_span(column: Column, outcome: Column) -> bool:
    """An age at death or a calendar year is no time from the start of follow-up."""
    named = is_follow_up(column.name) or is_follow_up(column.title) or words(column.name) == "ttr"
    timed = unit_of(column.name) or re.search(r"time|\bt\b", words(column.name))
    if not (named or (timed and _shares_subject(column, outcome))) or column.distinct < 4:
        return False
    values = Times((column,)).values
    filled = values[~np.isnan(values)]
    spelt = _spelt(column)
    dated = says("age|date|(year|month|day) of", spelt) or (filled.size and filled.min() > 1900)
    return bool(filled.size) and not dated


def _covers_both(values: Floats, y: Bools) -> bool:
    return all(np.isnan(values[side]).mean() < 0.5 for side in (y, ~y))


def _joined(spans: Sequence[Times], y: Bools) -> list[Times]:
    """A time that only those with the event have, with a last contact that the others have."""
    parts = [t for t in spans if not _covers_both(t.values, y)]
    ends = [t for t in parts if np.isnan(t.values[y]).mean() < 0.5]
    contacts = [t for t in spans if t not in ends and not _endpoint(_spelt(t.columns[0]))]
    return [Times(a.columns + b.columns) for a in ends for b in contacts if a.unit == b.unit]


def _belonging(
    usable: Sequence[Times], outcome: Column, endpoint: str | None
) -> tuple[list[Times], bool]:
    """The times that fit the outcome most closely, and whether their names tie them to it."""
    about = [(t, _endpoint(_spelt(t.columns[0]))) for t in usable]
    about = [(t, own) for t, own in about if None in (own, endpoint) or own == endpoint]
    named = [t for t, _ in about if _shares_subject(t.columns[0], outcome)]
    named = named or [t for t, own in about if own and own == endpoint]
    found = named or [t for t, _ in about]
    others = [t for t in found[1:] if not same_but_for_unit(found[0].values, t.values)]
    return found[:1] + others, bool(named)
