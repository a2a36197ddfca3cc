"""Columns that say where or how a study was run: hospitals, and someone's folds."""

import re
from collections.abc import Collection

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data.notes import Notes
from cytodiag.tables.cells import words
from cytodiag.tables.question import Answer, keep, leave_out
from cytodiag.tables.table import Column, Table

_PLACE = (
    r"sites?|hosp(ital)?|cent(er|re|ro)|clinic|inst(itution|itute)?|facility|klinik|zentrum"
    r"|krankenhaus|h[o\xf4]pital"
)
_ROLE = (
    r"study|trial|recruit\w+|enroll?\w+|treat(ing|ment)|referring|clinical|medical|tissue source"
    r"|assessment|participating|reporting|admitting"
)
_OWNER = r"((?!(to|from|at|in|of|by|on|per) )\w+ ){0,2}"  # a study's name, but no "miles to"
_NAME = re.compile(
    rf"(({_OWNER}({_ROLE}) |source )?({_PLACE})|{_OWNER}registry)"
    rf"( ?({_PLACE}|id|code|name|no|nr|num|number))*( instance \d)?"
    r"|redcap data access group"
)
_LABEL = re.compile(rf"({_PLACE}) ?(\d+|[a-z])|.{{3,}} (hospital|infirmary|medical cent(er|re))")
_VAGUE = re.compile(r"((.* )?(treatment|assessment) |source )?sites?( name)?")
_PLACE_LIKE = re.compile(rf"\d+|[a-k]|.*\b({_PLACE}|university|infirmary|st)(\b|\d).*")
_IN_THE_BODY = re.compile(
    r"\b(left|right|upper|lower|proximal|distal|head|neck|trunk|limbs?|arm|leg|extremit\w+|lungs?"
    r"|liver|colon|rect\w+|breast|skin|bone|brain|stomach|oral|tongue|\w*arynx|pelvi\w+|abdom\w+"
    r"|chest|urin\w+|blood|wound|anterior|posterior|femoral|radial|nodes?|kidney|hip|knee)\b"
)
_MOST_COMPARED = 200
_SPLIT_NAME = re.compile(r"((cv|k|outer|test) ?)?folds?( ?(id|no|number))?")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "holdout"}


def find_sites(table: Table, y: Bools, settled: Collection[str], notes: Notes) -> list[str]:
    """A mere "site" may be in the body, so the data must show that it is a hospital."""
    sites = []
    for column in filter(marks_sites, table.columns):
        name, named = column.name, _named(column)
        if not (named and _VAGUE.fullmatch(named[0])) or _are_places(table, column):
            sites.append(name)
        elif name not in settled and _differs(column.levels.places, y):
            notes.doubt(
                name,
                f"{name!r} may name hospitals, and the outcome's rate differs between them.",
                leave_out(name),
                Answer("test on each hospital in turn", {"fold_column": name}),
                keep(name, "use it, if it is a site in the body"),
            )
    return sites


def _are_places(table: Table, column: Column) -> bool:
    """Hospitals have codes or telling names, or they differ in what they measure."""
    labels, places, _ = column.levels
    if 2 * sum(bool(_PLACE_LIKE.fullmatch(words(label))) for label in labels) >= len(labels):
        return True
    others = (other for other in table.columns[:_MOST_COMPARED] if other is not column)
    blanks = (np.isnan(other.numbers.values) & ~other.numbers.stray for other in others)
    return any(_differs(places, blank, least=0.1) for blank in blanks)


def _differs(places: Ints, marked: Bools, least: float = 0) -> bool:
    """Whether the share of marked rows differs between places, by a strict chi-squared test."""
    places, marked = places[places >= 0], marked[places >= 0]
    sizes = np.bincount(places)
    rates = np.bincount(places, marked) / np.maximum(sizes, 1)
    explained = rates[places].var() / max(marked.var(), 1e-12)
    return bool(explained > least and explained * len(places) > len(sizes) + 7 * len(sizes) ** 0.5)


def marks_sites(column: Column) -> bool:
    """A hospital has many rows, so a "hospital no" with few for each value is a patient's."""
    named = _named(column)
    if not (named or column.nominal or column.numbers.stray.any()):
        return False
    if column.distinct > min(
        1000, len(column.cells) / (1.5 if named and " " not in named[0] else 6)
    ):
        return False
    labels = {words(label) for label in column.levels.labels}
    if len(labels) < 2 or labels <= {"yes", "no", "y", "n", "true", "false"}:
        return False
    if not named:
        return all(map(_LABEL.fullmatch, labels))
    bodily = "site" in named[0] and 3 * sum(bool(_IN_THE_BODY.search(s)) for s in labels) >= len(
        labels
    )
    return not bodily and not (column.numbers.values % 1 > 0).any()


def _named(column: Column) -> re.Match[str] | None:
    return _NAME.fullmatch(words(column.name)) or _NAME.fullmatch(words(column.title))


def marks_splits(name: str, categories: tuple[str, ...]) -> bool:
    """Someone's folds, or their division into training and test rows."""
    by_values = bool(categories) and {label.lower() for label in categories} <= _SPLITS
    return by_values or bool(_SPLIT_NAME.fullmatch(words(name)))
