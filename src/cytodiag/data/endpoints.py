"""Columns that are known only once the outcome is: other endpoints, their times, forms' statuses.

No pattern tells a second endpoint from a strong predictor, so here names and labels count too.
The more a name leaves open, the more the values must show.
"""

import re
from collections.abc import Collection, Container, Iterator, Mapping
from itertools import combinations, pairwise

import numpy as np
import pandas as pd

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Encoded
from cytodiag.data.notes import Finding
from cytodiag.tables.cells import words
from cytodiag.tables.table import Table

_UNIT = r"time|days?|weeks?|wks?|months?|mos?|mths?|years?|yrs?|duration|length|period|interval"
_DEATH = (
    r"deaths?|dead|died|deceased|dth|mortality|expired?|alive|surviv(al|ed|or)|surv|vital status"
)
_EVENT = (
    r"recur(rence|red)?|relapsed?|progress(ion|ed)|events?|censor(ed|ing)?|cens|cnsr"
    r"|readmi(ssion|tted)"
    r"|(disease|progression|recurrence|relapse|event|metastasis|tumou?r|cancer) ?free"
    r"|dss|css|dfs|pfs|rfs|efs|dmfs|mfs|lrfs|pfi|dfi|ttp|bcr"
)
_FOLLOW_UP = (
    r"follow ?up|followed|fu|fup|obs|observation|last (contact|seen|known|alive|visit|follow ?up)"
)
_FILLER = (
    rf"status|stat|flag|ind|indicator|event|to|until|of|in|at|any|all|cause|overall|total|local"
    rf"|distant|tumou?r|disease|cancer|specific|hospital|yn|first|\d+[a-z]?|{_UNIT}"
)
_EARLIER = (
    r"prior|prev(ious)?|history|hx|past|baseline|before|pre|since|famil(y|ial)|father|mother"
    r"|parents?|sibling|spouse|partner|child(ren)?|donor|life|predicted|expected|risk|score"
)
_TIME_NAME = re.compile(
    rf"time( (in )?({_UNIT}))?|((overall|total) )?({_DEATH}|follow ?up)|[sdr]time|tte|lenfol"
    rf"|({_DEATH}|{_EVENT}|os|fu|study|obs|follow(up)?)(time|days|weeks|months|years)"
    rf"|(t ?|time)({_DEATH}|{_EVENT}|os)|dfs|pfs|rfs|dss"
)
_VAGUE_TIME = (
    rf"days|months|years|t\d?|[a-z]{{1,2}}time\d?|time\d|t?stop|exit|({_UNIT}) (to|until) .*"
)
_BARE_TIME = r"days?|weeks?|months?|years?|t|duration|fup?|py|p(years|yrs?)|aval"
_EITHER_WAY = r"alive|surv\w*|cens\w*|cnsr|free|status"  # 1 may mark those without the event
_START, _STOP = "t? ?start", "t? ?stop|exit"
_STATE = re.compile(  # a label that tells how a patient fared
    rf"(\d+ )?(({_DEATH}|{_EVENT})( .*)?|living|ned|with tumou?r|no evidence of disease)"
)
_FORM = r"form|e?crf|survey|questionnaire|instrument|visit|follow ?up"
_FORM_STATES = {"incomplete", "unverified", "complete"}
_SHORTER = 0.35  # the AUC of a time that is clearly shorter for those with an event
_MOST_ROWS, _MOST_COMPARED = 5000, 40

TIME = Finding("survival or follow-up time, which gives the outcome away")
ENDPOINT = Finding("another endpoint, not known at the time of prediction")
FORM = Finding("a form's completion status")
MAYBE_TIME = Finding("may be a follow-up time: it is shorter for those with the outcome", False)
BARE_TIME = Finding("may be the time to the event, or to the last contact", False)
LATER_TIME = Finding("may be a time during follow-up: it never exceeds the follow-up time", False)
MAYBE_ENDPOINT = Finding("may be another endpoint: it follows the outcome closely", False)


def is_follow_up(name: str) -> bool:
    """Whether the name alone says so."""
    spelt = words(name)
    timed = says(f"{_UNIT}|age at", spelt) and not says(_EARLIER, spelt)
    ends = says(f"{_DEATH}|{_EVENT}|{_FOLLOW_UP}|os|(to|until) metastasis", spelt)
    return (timed and ends) or bool(_TIME_NAME.fullmatch(spelt))


def is_indicator(name: str) -> bool:
    """Whether an outcome's name may be that of how follow-up ended."""
    return _names_event(name) or words(name) in ("status", "delta")


def _names_event(name: str) -> bool:
    return says(f"{_DEATH}|{_EVENT}|os", words(name))


def is_last_contact(name: str) -> bool:
    """Whether the name is that of the end of follow-up, be it a span, a date or an age."""
    spelt = words(name)
    dated = says("date|dt", spelt) and says(f"{_FOLLOW_UP}|{_DEATH}|{_EVENT}", spelt)
    return is_follow_up(name) or bool(dated or re.fullmatch(_STOP, spelt))


def within_follow_up(columns: Mapping[str, Encoded], time: Floats) -> dict[str, Finding]:
    """The times of what happened on the way, such as a transplant, which only the living reach.

    A measurement would exceed some of the short follow-ups by chance.
    """
    found, ordered = {}, np.sort(time)
    for name, (feature, values) in columns.items():
        if feature.categories or (values > time).any() or _is_status(values):
            continue
        expected = ordered.searchsorted(values[~np.isnan(values)]).sum() / len(time)
        if expected > (3 if re.search(rf"time|\b({_UNIT})\b", words(name)) else 15):
            found[name] = LATER_TIME
    return found


def number_forms(table: Table) -> Table:
    """REDCap heads every form's status "Complete?". They are no features, so need no new names."""
    forms = [column for column in table.columns if column.name.lower() == "complete?"]
    names = {column: f"{column.name} ({number})" for number, column in enumerate(forms, 1)}
    if len(forms) < 2 or any({*map(words, c.levels.labels)} - _FORM_STATES for c in forms):
        return table
    return table.renamed(names.get(column, column.name) for column in table.columns)


def find_endpoints(
    columns: Mapping[str, Encoded], target: str, table: Table, y: Bools, times: Collection[str] = ()
) -> dict[str, Finding]:
    """By the columns' names and titles. `times` are known to be the outcome's, and no other's."""
    found = _find_by_names(columns, target, table.names, y, times)
    if not any(column.title for column in table.columns):
        return found
    # Trailing spaces keep equal titles apart, and are no words.
    titles = {c.name: (c.title or c.name) + " " * at for at, c in enumerate(table.columns)}
    titled = {titles[name]: column for name, column in columns.items()}
    more = _find_by_names(
        titled, titles[target], list(titles.values()), y, [titles[name] for name in times]
    )
    for name in columns:
        if titles[name] in more and not (name in found and found[name].plain):
            found[name] = more[titles[name]]
    return found


def _find_by_names(
    columns: Mapping[str, Encoded], target: str, layout: list[str], y: Bools, taken: Container[str]
) -> dict[str, Finding]:
    """`layout` has the table's names in order, since an event and its time stand side by side."""
    step = -(-len(y) // _MOST_ROWS)
    y, values = y[::step], {name: column.values[::step] for name, column in columns.items()}
    statuses = {name: own for name, own in values.items() if _is_status(own)}
    others = [name for name in values if name not in statuses]
    numbers = {name: values[name] for name in others if not columns[name].feature.categories}
    found = {name: TIME for name in others if is_follow_up(name)}
    found |= dict(_own_times(statuses | {target: y.astype(float)}, numbers))
    named_event = _names_event(target)
    beside = _beside(layout, [target])
    if indicator := is_indicator(target):
        found |= dict.fromkeys(_interval_ends(numbers), TIME)
    else:
        beside = {name for name in beside if words(target) in words(name)}
    found = dict(_times_by_values(numbers, found, beside, y)) | found
    if indicator and not found:  # an event without a time, beside a column that may be it
        events = (y, ~y) if says(_EITHER_WAY, words(target)) else (y,)
        bare = (n for n in numbers if any(_is_bare_span(n, numbers[n], own) for own in events))
        found = dict.fromkeys(bare, BARE_TIME)
    times = [name for name in numbers if name in found]
    is_event = named_event or any(found[time].plain for time in times)
    # With several times, the outcome has one, and the others belong to events nearby.
    nearby = _beside(layout, [target, *times]) if len(times) > 1 else set()
    timed = {subject(time) for time in times if found[time].plain} - {""}
    for name, own in statuses.items():
        labels = [words(label) for label in columns[name].feature.categories]
        if _is_form_status(words(name), labels, own):
            found[name] = FORM
        elif finding := _named_endpoint(words(name), labels, is_event, _linked(own, y)):
            found.setdefault(name, finding)
        elif words(name).endswith("stat") and subject(name).removesuffix("stat") in timed:
            found.setdefault(name, ENDPOINT)
        elif name in nearby and _linked(own, y) and any(shorter(numbers[t], own) for t in times):
            found.setdefault(name, MAYBE_ENDPOINT)
    for one, other in pairwise(name for name in layout if name != target):
        for event, time in (one, other), (other, one):
            if (
                time in numbers
                and time not in taken
                and event in statuses
                and found.get(event) != FORM
            ):
                known = event in found or time in found
                if _are_event_and_time(statuses[event], numbers[time], y, known):
                    found.setdefault(time, MAYBE_TIME)
                    if not says(_EARLIER, words(event)):
                        found.setdefault(event, MAYBE_ENDPOINT)
    return found


def _interval_ends(numbers: Mapping[str, Floats]) -> Iterator[str]:
    """Follow-up written from a start to a stop. An age at entry is known beforehand, and stays."""
    starts = [name for name in numbers if re.fullmatch(f"{_START}|entry", words(name))]
    for stop in (name for name in numbers if re.fullmatch(_STOP, words(name))):
        for start in starts:
            if (numbers[stop] < numbers[start]).mean() < 0.01:
                yield from (name for name in (start, stop) if words(name) != "entry")


def _are_event_and_time(status: Floats, times: Floats, y: Bools, known: bool) -> bool:
    """Two values tied to the outcome, and a span from near 0 that the event cuts short.

    With one of the two `known` for what it is, the other needs less proof.
    """
    levels = np.unique(status[~np.isnan(status)])
    if len(levels) != 2 or not np.fmin.reduce(times) >= 0 or not _linked(status, y, 0.1):
        return False
    # Some code the event as 1, and some the censoring.
    event = status == max(levels, key=lambda level: y[status == level].mean())
    most = 0.4 if known else 0.25
    return any(
        _is_time_to(times, one, most) and shorter(times, other.astype(float), 0.45)
        for one, other in ((event, y), (y, event))
    )


def _beside(layout: list[str], names: list[str]) -> set[str]:
    places = (layout.index(name) + side for name in names for side in (-1, 1))
    return {layout[place] for place in places if 0 <= place < len(layout)}


def says(pattern: str, spelt: str) -> bool:
    return bool(re.search(rf"\b({pattern})\b", spelt))


def subject(name: str) -> str:
    """What a name is about: "mi" for mi_status, days_to_mi and TIMEMI."""
    rest = re.sub(rf"\b({_FILLER}|t|tt|e)\b", "", words(name)).replace(" ", "")
    return rest.removeprefix("time").removesuffix("time")


def _is_status(values: Floats) -> bool:
    """Whether it has four values at most. The first rows settle that for most columns."""
    return all(len(np.unique(part[~np.isnan(part)])) <= 4 for part in (values[:20], values))


def _is_form_status(name: str, labels: list[str], values: Floats) -> bool:
    """REDCap's are 0, 1 and 2. A complete resection, coded 0 or 1, is a predictor."""
    if says(_FORM, name) and says("completed?|completion|status", name):
        return True
    if labels:
        return set(labels) <= _FORM_STATES and ("unverified" in labels or says("complete", name))
    return name.endswith(" complete") and np.fmax.reduce(values) == 2 and 0 in values % 2


def _named_endpoint(name: str, labels: list[str], is_event: bool, linked: bool) -> Finding | None:
    if says(_EARLIER, name):
        return None
    rest = re.sub(rf"\b({_DEATH}|{_EVENT}|{_FOLLOW_UP}|os|{_FILLER})\b", "", name).strip()
    states = sum(bool(_STATE.fullmatch(label)) for label in labels)
    if not rest and (says(_DEATH, name) or (says("os", name) and is_event)):
        return ENDPOINT
    named = says(f"{_DEATH}|{_EVENT}", name) or name in ("status", "outcome")
    later = not rest or says(f"new|after|post|during|{_FOLLOW_UP}", name)
    if is_event and ((named and later) or (states > 1 and linked)):
        return ENDPOINT
    maybe = named or states or (is_event and says(f"outcome|{_FOLLOW_UP}|discharge", name))
    return MAYBE_ENDPOINT if maybe and linked else None


def _own_times(
    statuses: Mapping[str, Floats], numbers: Mapping[str, Floats]
) -> Iterator[tuple[str, Finding]]:
    """A time named after a yes-or-no column, and shorter where that is yes, is the time to it.

    So is a "time to" it that even those without it have, however long.
    """
    timed = [name for name in numbers if re.search(rf"\b({_UNIT}|t|tt)\b|time", words(name))]
    subjects = {subject(name): name for name in statuses} if timed else {}
    for name in timed:
        status = subjects.get(subject(name)) if subject(name) else None
        if not status:
            continue
        censored = says("to|until", words(name)) and (numbers[name] > 0).mean() > 0.9
        if censored or shorter(numbers[name], statuses[status]):
            yield from ((name, TIME), (status, ENDPOINT))


def _times_by_values(
    numbers: Mapping[str, Floats], named: Mapping[str, Finding], beside: set[str], y: Bools
) -> Iterator[tuple[str, Finding]]:
    """`beside` holds those of the outcome's neighbours that could be the time to it."""
    spans = {name: own for name, own in numbers.items() if np.fmin.reduce(own) >= 0}
    for name, own in spans.items():
        if (most := _suspicion(words(name), name in beside)) and _is_time_to(own, y, most):
            yield name, MAYBE_TIME
    # Follow-up is mostly at a table's end, and a wide table has too many pairs.
    compared = dict.fromkeys([*list(spans)[-_MOST_COMPARED:], *(n for n in named if n in spans)])
    for one, other in combinations(compared, 2):
        known = one in named or other in named
        if _end_together(spans[one], spans[other], None if known else y) or (
            known and same_but_for_unit(spans[one], spans[other])
        ):
            yield from ((name, TIME if known else MAYBE_TIME) for name in (one, other))


def _suspicion(name: str, beside_outcome: bool) -> float:
    """The AUC below which such a column is asked about, or 0 for never."""
    if re.fullmatch(_VAGUE_TIME, name):
        return _SHORTER
    if says(f"{_EARLIER}|age", name):
        return 0
    return 0.3 if says(_UNIT, name) else 0.2 if beside_outcome else 0


def _is_bare_span(name: str, values: Floats, y: Bools) -> bool:
    """Named only by a unit, starting near 0, and no longer for those with the event."""
    if not re.fullmatch(_BARE_TIME, words(name)):
        return False
    early = 0 <= np.fmin.reduce(values) < np.nanmedian(values) / 4
    return bool(early and not shorter(values, (~y).astype(float), 0.45))


def _is_time_to(values: Floats, y: Bools, most: float) -> bool:
    """Events come from the very start of follow-up, where a measurement seldom nears 0."""
    own = values[y & (values > 0)]
    early = len(own) > 0.8 * y.sum() and own.min() < np.nanmedian(values) / 4
    varied = len(np.unique(values)) > 20 or most == _SHORTER
    return bool(early and varied and shorter(values, y.astype(float), most))


def _end_together(one: Floats, other: Floats, y: Bools | None) -> bool:
    """Two times are equal for those without an event, whose follow-up simply ended.

    Given `y`, those must mostly be the negative cases.
    """
    equal = one == other
    rows = np.count_nonzero(equal)
    if rows < 10 or len(np.unique(one[equal])) < max(10, min(rows / 3, 30)):
        return False
    below, above = np.count_nonzero(one < other), np.count_nonzero(one > other)
    if min(below, above) > max(below, above) / 20:
        return False
    if y is None:
        return bool(rows > (below + above) / 3)
    well = equal[~y].sum() / max(np.count_nonzero(~np.isnan(one + other)[~y]), 1)
    return bool(well > max(0.6, equal[y].mean() + 0.25))


def same_but_for_unit(one: Floats, other: Floats) -> bool:
    both = (one > 0) & (other > 0)
    if both.sum() < 20 or not (one[both].std() and other[both].std()):
        return False
    return bool(np.corrcoef(one[both], other[both])[0, 1] > 0.99)


def shorter(times: Floats, status: Floats, most: float = _SHORTER) -> bool:
    """Whether the times are clearly shorter where the status has its higher value."""
    known = ~np.isnan(times + status)
    event = status[known] > np.fmin.reduce(status)
    if not 0 < event.sum() < len(event):
        return False
    ranks = pd.Series(times[known]).rank().to_numpy()
    auc = 0.5 + (ranks[event].mean() - ranks[~event].mean()) / len(ranks)
    return bool(auc < most and (0.5 - auc) * np.sqrt(12 * event.var() * len(event)) > 3)


def _linked(status: Floats, y: Bools, least: float = 0.02) -> bool:
    """Whether a column of few values has enough to do with the outcome to change the result."""
    codes = pd.factorize(status, use_na_sentinel=False)[0]
    rates = np.bincount(codes, y) / np.bincount(codes)
    explained = rates[codes].var() / max(y.var(), 1e-12)
    return bool(explained > least and explained * len(y) > 6 + len(rates))
