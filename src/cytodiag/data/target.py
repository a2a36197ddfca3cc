"""Which column is the outcome, and which of its values are positive. Only the plain is inferred."""

import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data.dataset import Schema
from cytodiag.data.missing import means_unknown
from cytodiag.data.notes import Notes
from cytodiag.data.outcome import Outcome
from cytodiag.data.survival import FollowUp
from cytodiag.errors import InputError
from cytodiag.phrases import counted, listing
from cytodiag.tables.cells import key, numeral, split_names, words
from cytodiag.tables.question import Question
from cytodiag.tables.table import MOST_CLASSES, Column, Levels, Table
from cytodiag.tables.transposing import transpose_hint

FEWEST_NAMED = 5  # patients; a model or a report names no label that fewer have

_OUTCOME_NAME = re.compile(r"target|outcome|diagnosis|class|classification|label|class label")
_LIKELY_NAME = re.compile(
    r"y|status|disease|result|dx|event|death|died|death event|recurrence|malignan(t|cy)|cancer"
)
_NO_OUTCOME = re.compile(
    r"-9|-?(9{1,4}[789]|7{2,4}|8{2,4})|ni|nav|nk|dk|tbd|ltfu|lost( to .*)?"
    r"|un(determined|certain|clear)|tb[ac]|to be (confirmed|determined|decided)"
    r"|indeterminate|inconclusive|withdr(awn|ew).*|--+|\?+"
)
# These can name a class too, so they mean "no outcome" only beside two others.
_NO_RESULT = re.compile(
    r"n[./]?e|(sample |specimen )?(inadequate|insufficient|unsatisfactory|invalid)"
    r"( (sample|specimen|material|tissue|for .*))?|qns|(non|un|in)[ -]?(diagnostic|evaluable)"
    r"|unknown (if|whether) .*|(patient|pt) (declined|withdrew|lost).*|declined .*"
    r"|(.* )?(refus(ed|al)|pending|await(ed|ing)|unknown$|not (done|performed|evalua\w+))( .*)?"
)
_ANSWERS = (  # positive, negative; beside these no third value is a "no"
    ("1", "0"), ("yes", "no"), ("y", "n"), ("pos", "neg"), ("positive", "negative"),
    ("present", "absent"), ("presence", "absence"), ("ja", "nein"), ("oui", "non"),
    ("s\xed", "no"), ("si", "no"),
)  # fmt: skip
_SAYS_YES = {word: word == yes for yes, no in _ANSWERS for word in (yes, no)}
_PAIRS = (
    *_ANSWERS, ("1", "-1"), ("t", "f"), ("+", "-"), ("m", "b"), ("r", "n"), ("dead", "alive"),
    ("deceased", "alive"), ("deceased", "living"), ("died", "survived"), ("die", "live"),
    ("poor", "good"),
)  # fmt: skip
_WELL = {
    "benign",
    "healthy",
    "normal",
    "control",
    "controls",
    "healthy control",
    "healthy controls",
}
_INITIALS = {"m": "malignant", "b": "benign", "r": "recurrent", "n": "non-recurrent"}


@dataclass(frozen=True)
class Target:
    rows: Ints  # those that have an outcome
    y: Bools
    labels: dict[str, Any]  # the fields of a Schema that describe the outcome
    follow_up: FollowUp | None = None
    classes: Ints | None = None  # where each is told from the rest; `y` then marks the commonest

    @property
    def times(self) -> tuple[str, ...]:
        """The columns of the follow-up."""
        return self.labels["horizon"].columns if self.follow_up else ()

    @property
    def outcome(self) -> Outcome:
        if self.classes is not None:
            asked = tuple(range(len(self.labels["classes"])))
            return Outcome(self.classes, np.ones(len(self.y)), asked)
        return Outcome.by_horizon(self.follow_up) if self.follow_up else Outcome.of(self.y)


def find_target(table: Table, notes: Notes) -> Column:
    few = [column for column in table.columns if column.distinct <= MOST_CLASSES]
    named = [column for column in few if _OUTCOME_NAME.fullmatch(words(column.name))]
    if not named:
        binary = [column for column in few if len(_classes(column).labels) == 2]
        named = [column for column in binary if _LIKELY_NAME.fullmatch(words(column.name))]
        if not named and len(binary) == 1 and _stands_as_outcome(table, binary[0]):
            notes.assume(
                f"The outcome is {binary[0].name!r}, the only column with two values (--target)."
            )
            return binary[0]
    if len(named) != 1:
        raise target_question(table, f"Which column of {table.name} is the outcome?", named)
    last = table.columns[-1]
    rival = (
        last in few and last is not named[0] and not _OUTCOME_NAME.fullmatch(words(named[0].name))
    )
    beside = (
        f", and not the last column, {last.name!r}"
        if rival and _stands_as_outcome(table, last)
        else ""
    )
    notes.assume(f"The outcome is {named[0].name!r}, by its name{beside} (--target).")
    return named[0]


def target_question(table: Table, problem: str, likely: Sequence[Column] = ()) -> Question:
    few = [column for column in table.columns if column.distinct <= MOST_CLASSES]
    binary = [column for column in reversed(few) if len(_classes(column).labels) == 2]
    names = [column.name for column in likely or binary or few or table.columns]
    message = f"{problem} Name it with --target, for example: {listing(map(repr, names))}."
    return Question(message + transpose_hint(table), "target", names)


def read_outcome(column: Column, positive: Sequence[str], notes: Notes) -> Target:
    levels = _checked_classes(column, notes, positive)
    if positive:
        chosen = _named_classes(column.name, levels, positive)
    else:
        chosen = [_plain_class(column.name, levels)]
        notes.assume(
            f"The positive class is {levels.labels[chosen[0]]!r}, by convention (--positive)."
        )
    return _outcome(column.name, levels, chosen, notes)


def read_classes(column: Column, notes: Notes) -> Target:
    levels = _checked_classes(column, notes, ())
    counts = dict(zip(levels.labels, _counts(levels), strict=True))
    if rare := [label for label, rows in counts.items() if rows < FEWEST_NAMED]:
        raise InputError(
            f"Too few cases: each class needs {FEWEST_NAMED}, and {column.name!r} has fewer of "
            f"{listing(map(repr, rare))}. Merge such a class with another, or leave its rows out: "
            f"--missing {shlex.quote(f'{column.name}={rare[0]}')}"
        )
    return _classes_target(column.name, levels.places, levels.labels, levels.codes)


def match_classes(column: Column, schema: Schema, notes: Notes) -> Target:
    """Read the outcome by the classes that a model was trained on. Some may be absent."""
    levels = _checked_classes(column, notes, schema.classes)
    known = {code: at for at, code in enumerate(schema.class_codes)}
    known |= {_meaning(label): at for at, label in enumerate(schema.classes)}
    by_label = all(_meaning(label) in known for label in levels.labels)
    values = levels.labels if by_label or schema.class_codes else levels.codes or levels.labels
    if strange := [value for value in values if _meaning(value) not in known]:
        raise InputError(
            f"The model knows {listing(map(repr, schema.classes))}, but {column.name!r} holds "
            f"{listing(map(repr, strange))}. Rename those, or leave their rows out with --missing."
        )
    places = np.array([*(known[_meaning(value)] for value in values), -1])[levels.places]
    return _classes_target(column.name, places, schema.classes, schema.class_codes)


def _classes_target(
    name: str, places: Ints, labels: tuple[str, ...], codes: tuple[str, ...]
) -> Target:
    rows = np.flatnonzero(places >= 0)
    named = {
        "target": name,
        "positive": "",
        "negative": "",
        "classes": labels,
        "class_codes": codes,
    }
    commonest = places[rows] == np.bincount(places[rows]).argmax()
    return Target(rows, commonest, named, classes=places[rows])


def match_outcome(column: Column, schema: Schema, notes: Notes) -> Target:
    """Read the outcome by the labels that a model was trained on."""
    levels = _checked_classes(column, notes, schema.positive_values, schema.negative_values)
    sides = dict.fromkeys(map(_meaning, (schema.negative, *schema.negative_values)), False)
    sides |= dict.fromkeys(map(_meaning, (schema.positive, *schema.positive_values)), True)
    by_label = all(_meaning(label) in sides for label in levels.labels)
    said = answers([schema.positive, schema.negative])
    if not by_label and {*said} == {*answers(levels.labels)} == {True, False}:
        chosen = answers(levels.labels).index(said[0])  # as when the model knows 1 for Yes
        return _outcome(column.name, levels, [chosen], notes)
    # Codes count only where labels are absent, or where the model knows nothing but codes.
    by_code = levels.codes and not by_label and len(sides) == len(levels.codes)
    found = [sides.get(_meaning(value)) for value in (levels.codes if by_code else levels.labels)]
    if (
        schema.negative == f"not {schema.positive}"
    ):  # the model does not name the rest's rare values
        found = [
            side or (False if n < FEWEST_NAMED else side)
            for side, n in zip(found, _counts(levels), strict=True)
        ]
    if None in found:
        strange = [label for label, side in zip(levels.labels, found, strict=True) if side is None]
        problem = (
            f"The model knows {schema.positive!r} and {schema.negative!r}, but {column.name!r} "
            f"holds {listing(map(repr, strange))}."
        )
        raise _positive_question(problem, levels)
    return _outcome(column.name, levels, [i for i, side in enumerate(found) if side], notes)


def _meaning(label: str) -> str:
    return _INITIALS.get(key(label), key(label))


def answers(labels: Sequence[str]) -> list[bool | None]:
    """Which labels say yes, and which no. Beside a 2, a 1 may be either."""
    keys = [key(label) for label in labels]
    coded = any(numeral(own) and own not in ("0", "1") for own in keys)
    return [None if coded and numeral(own) else _SAYS_YES.get(own) for own in keys]


def _merged(levels: Levels) -> Levels:
    """One class for Yes, Y and 1, or for M and Malignant, under its commonest spelling."""
    said, counts = answers(levels.labels), _counts(levels)
    senses = [
        answer if answer is not None and (not answer) in said else _meaning(label)
        for label, answer in zip(levels.labels, said, strict=True)
    ]
    commonest = {senses[at]: int(at) for at in np.argsort(counts, kind="stable")}
    kept = sorted(commonest.values())
    places = np.array([*(kept.index(commonest[sense]) for sense in senses), -1])
    return Levels(
        tuple(levels.labels[at] for at in kept),
        places[levels.places],
        levels.codes and tuple(levels.codes[at] for at in kept),
    )


def _classes(column: Column, named: Collection[str] = ()) -> Levels:
    return _merged(_outcomes(column, named))


def _outcomes(column: Column, named: Collection[str]) -> Levels:
    """The column's values, apart from those that are no outcome, unless they are `named`."""
    labels, _, codes = column.levels
    free = [
        label
        for label, code in zip(labels, codes or labels, strict=True)
        if _meaning(label) not in named and code not in named
    ]
    unknown = [
        label
        for label in free
        if _is_unknown(label, labels) or (label == "-" and "+" not in labels)
    ]
    rows = dict(zip(labels, _counts(column.levels), strict=True))
    rows = {label: count for label, count in rows.items() if label not in unknown}
    unknown += [label for label in (*_no_results(rows), *_stray_codes(rows)) if label in free]
    rest = [label for label in labels if label not in unknown]
    unknown += [label for label in _beside_an_answer(rest) if named and label in free]
    return column.without(unknown).levels if unknown else column.levels


def _is_unknown(label: str, beside: Collection[str] = ()) -> bool:
    return means_unknown(label, beside) or bool(_NO_OUTCOME.fullmatch(key(label)))


def _no_results(labels: Collection[str]) -> list[str]:
    """Such as "inadequate", unless "adequate" is there to make it a class."""
    keys = {key(label): label for label in labels}
    found = [
        label
        for own, label in keys.items()
        if _NO_RESULT.fullmatch(own) and not (own[:2] in ("in", "un") and own[2:] in keys)
    ]
    return found if len(labels) - len(found) > 1 else []


def _stray_codes(rows: Mapping[str, int]) -> list[str]:
    """Numbers apart from the run of the classes' own, as 9 is from 1 to 3, or -3 from 0 and 1."""
    numbers = {float(key(label)): label for label in rows if numeral(key(label))}
    below = [n for n in numbers if n < 0]
    above = [n for n in numbers if n in (7, 8, 9) and 9 in numbers]
    own = numbers.keys() - {*below, *above}
    if len(own) < 2:
        return []
    # A scale may run through 0, as from -2 to 2. A lone -1 is part of it if it is common.
    signed = {*below} == {*range(-len(below), 0)} and 0 in own
    if below == [-1]:
        signed &= rows[numbers[-1]] > sum(rows.values()) / (2 * len(numbers))
    apart = min(above, default=0) > max(own) + 1
    return [numbers[n] for n in below * (not signed) + above * apart]


def _beside_an_answer(labels: Sequence[str]) -> list[str]:
    """What stands beside yes and no is neither."""
    keys = {key(label): label for label in labels}
    if sum(bool(numeral(own)) for own in keys) > 2:
        return []
    said = answers(labels)
    if True in said and False in said:
        return [label for label, answer in zip(labels, said, strict=True) if answer is None]
    pairs = ((own, f"{no} {own}") for own in keys for no in ("no", "not"))
    pair = next((pair for pair in pairs if set(pair) <= keys.keys()), None)
    return [label for own, label in keys.items() if pair and own not in pair]


def _checked_classes(
    column: Column, notes: Notes, positive: Sequence[str], negative: Sequence[str] = ()
) -> Levels:
    if column.distinct > 4 * MOST_CLASSES or len(_classes(column).labels) > MOST_CLASSES:
        raise InputError(
            f"{column.name!r} has {column.distinct:,} different values, so it is no class label. "
            "Choose a --target that has a few."
        )
    stored = {_meaning(value) for value in (*column.levels.labels, *column.levels.codes)}
    named = split_names([*positive, *negative], lambda value: _meaning(value) in stored)
    spelt = _outcomes(column, set(map(_meaning, named)))
    levels = _merged(spelt)
    if len(levels.labels) < 2:
        held = f"only one class, {levels.labels[0]!r}" if levels.labels else "no values"
        raise InputError(f"The outcome {column.name!r} has {held}. Two classes are needed.")
    if unknown := [label for label in column.levels.labels if label not in spelt.labels]:
        shown, rare = _named_safely(column.levels, unknown)
        notes.assume(f"An outcome of {shown} counts as none.", rare)
    for at, label in enumerate(spelt.labels):
        if label not in levels.labels:
            same = levels.labels[levels.places[np.argmax(spelt.places == at)]]
            notes.assume(f"An outcome of {label!r} is the same as {same!r}.")
    return levels


def _stands_as_outcome(table: Table, column: Column) -> bool:
    labels = _classes(column).labels
    if set(map(_meaning, labels)) == {"malignant", "benign"}:
        return True
    return column is table.columns[-1] and plain_positive(labels) is not None


def is_plain_pair(labels: Sequence[str]) -> bool:
    sexes = {key(label) for label in labels} in ({"male", "female"}, {"m", "f"})
    return sexes or (len(labels) == 2 and any({*map(key, labels)} == {*pair} for pair in _PAIRS))


def plain_positive(labels: Sequence[str]) -> int | None:
    if len(labels) != 2:
        return None
    if {*(said := answers(labels))} == {True, False}:
        return said.index(True)
    for place in (0, 1):
        ill, well = key(labels[place]), key(labels[1 - place])
        negated = re.fullmatch(rf"(no|non|not)[ _-]?{re.escape(ill)}", well)
        if (ill, well) in _PAIRS or negated or (well in _WELL and ill not in _WELL):
            return place
    codes = [re.sub(r"(?<=^[01]) ?[:=_] ?\D.*", "", label) for label in labels]  # 1:DECEASED
    return codes.index("1") if {*codes} == {"0", "1"} else None


def _plain_class(name: str, levels: Levels) -> int:
    for values in (levels.labels, levels.codes):
        if (place := plain_positive(values)) is not None:
            return place
    every = " To tell every class from every other, give --all-classes." * (len(levels.labels) > 2)
    raise _positive_question(f"Which values of {name!r} are positive?", levels, every)


def _named_classes(name: str, levels: Levels, entries: Sequence[str]) -> list[int]:
    places = {
        _meaning(v): i for values in (levels.codes, levels.labels) for i, v in enumerate(values)
    }
    said = answers(levels.labels)
    if True in said and False in said:  # any spelling names an answer, unless it is a code
        places = {_meaning(word): said.index(yes) for word, yes in _SAYS_YES.items()} | places
    wanted = split_names(entries, lambda value: _meaning(value) in places)
    for value in wanted:
        if _meaning(value) not in places:
            raise _positive_question(f"The outcome {name!r} has no value {value!r}.", levels)
    return sorted({places[_meaning(value)] for value in wanted})


def _counts(levels: Levels) -> list[int]:
    return np.bincount(levels.places[levels.places >= 0], minlength=len(levels.labels)).tolist()


def _named_safely(levels: Levels, labels: Collection[str]) -> tuple[str, str]:
    """These labels as a note may list them, and the rare ones that it keeps private."""
    rows = dict(zip(levels.labels, _counts(levels), strict=True))
    rare = [
        repr(label) for label in labels if rows[label] < FEWEST_NAMED and not _is_unknown(label)
    ]
    shown = [repr(label) for label in labels if repr(label) not in rare]
    shown += [counted(len(rare), "rare value")] * bool(rare)
    return listing(shown), f"Rare: {listing(rare)}." if rare else ""


def _positive_question(problem: str, levels: Levels, other_way: str = "") -> Question:
    counts = _counts(levels)
    values = (f"{v!r} ({counted(n, 'row')})" for v, n in zip(levels.labels, counts, strict=True))
    message = f"{problem} Choose with --positive from: {listing(values, MOST_CLASSES)}."
    return Question(message + other_way, "positive", levels.labels)


def _outcome(name: str, levels: Levels, chosen: Collection[int], notes: Notes) -> Target:
    others = [place for place in range(len(levels.labels)) if place not in chosen]
    if not chosen or not others:
        side = "positive" if chosen else "negative"
        raise InputError(f"Every value of {name!r} counts as {side}. Two classes are needed.")
    ill, well = ([levels.labels[place] for place in side] for side in (chosen, others))
    if len(well) > 1:
        shown, rare = _named_safely(levels, well)
        notes.assume(f"The negative class is the rest: {shown}.", rare)
        counts = _counts(levels)
        others = [place for place in others if counts[place] >= FEWEST_NAMED]
    rows = np.flatnonzero(levels.places >= 0)
    codes = [[levels.codes[i] for i in side if levels.codes] for side in (chosen, others)]
    labels = {
        "target": name,
        "positive": "+".join(ill),
        "negative": well[0] if len(well) == 1 else f"not {'+'.join(ill)}",
        "positive_values": tuple(dict.fromkeys(ill + codes[0])),
        "negative_values": tuple(dict.fromkeys([levels.labels[i] for i in others] + codes[1])),
    }
    return Target(rows, np.isin(levels.places[rows], list(chosen)), labels)
