"""Columns that say where or how a study was run: hospitals, and someone's folds."""

import re

from cytodiag.tables.cells import words
from cytodiag.tables.table import Column

_PLACE = (
    r"sites?|hosp(ital)?|cent(er|re|ro)|clinic|inst(itution|itute)?|facility|klinik|zentrum"
    r"|krankenhaus|h[o\xf4]pital"
)
_ROLE = (
    r"study|trial|recruit\w+|enroll?\w+|treat(ing|ment)|referring|clinical|medical|tissue source"
)
_NAME = re.compile(
    rf"(({_ROLE}|source) )?({_PLACE})( ?({_PLACE}|id|code|name|no|nr|num|number))*"
    r"|redcap data access group"
)
_LABEL = re.compile(rf"({_PLACE}) ?(\d+|[a-z])|.{{3,}} (hospital|infirmary|medical cent(er|re))")
_IN_THE_BODY = re.compile(
    r"\b(left|right|upper|lower|proximal|distal|head|neck|trunk|limbs?|arm|leg|extremit\w+|lungs?"
    r"|liver|colon|rect\w+|breast|skin|bone|brain|stomach|oral|tongue|\w*arynx|pelvi\w+|abdom\w+"
    r"|chest|urin\w+|blood|wound|anterior|posterior|femoral|radial|nodes?|kidney|hip|knee)\b"
)
_SPLIT_NAME = re.compile(r"((cv|k|outer|test) ?)?folds?( ?(id|no|number))?")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "holdout"}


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
