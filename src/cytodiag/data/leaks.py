"""Columns that give the outcome away."""

import math
import re

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.words import words

_FALSE_ALARMS = 0.005  # the most that chance alone may cost a table of noise a column
_UNIT = r"(time|days?|weeks?|months?|mos?|mths?|years?|yrs?|duration|length|period)"
_ENDPOINT = (
    r"((overall|total|(disease|progression|recurrence|relapse|event|metastasis) free) )?"
    r"(survival|surv|follow ?up)"
)
_ABBREVIATED = r"(os|dfs|pfs|rfs|efs|dss|dmfs|pfi|dfi|fu|fup|event|death|recurrence|relapse|obs)"
_EVENT = r"(event|death|recurrence|relapse|progression|metastasis|censor\w*|last \w+( up)?)"
_FOLLOW_UP = re.compile(
    rf"({_UNIT} (of )?)?{_ENDPOINT}( ?(in )?{_UNIT})*"
    rf"|{_ABBREVIATED}( ?(in )?{_UNIT})+|{_UNIT} {_ABBREVIATED}|t (dfs|os|pfs|rfs|dmfs)"
    rf"|{_UNIT} (to|until) {_EVENT}( .*)?|time( (in )?{_UNIT})?|[sdr]time|tte|lenfol|dfs|pfs|rfs"
)
_SPLIT_NAME = re.compile(r"((cv|k|outer|test) ?)?folds?( ?(id|no|number))?")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "holdout"}


def is_follow_up(name: str) -> bool:
    return bool(_FOLLOW_UP.fullmatch(words(name)))


def marks_splits(name: str, categories: tuple[str, ...]) -> bool:
    """Someone's folds, or their division into training and test rows."""
    by_values = bool(categories) and {label.lower() for label in categories} <= _SPLITS
    return by_values or bool(_SPLIT_NAME.fullmatch(words(name)))


class LeakTest:
    """Tells a pattern that settles the outcome from one that chance could make in this table."""

    def __init__(self, y: Bools, patients: Ints, columns: int) -> None:
        self.classes = np.flatnonzero(y), np.flatnonzero(~y)
        self.patients = patients
        self.bar = math.log(max(columns, 1) / _FALSE_ALARMS)

    def reason(self, values: Floats, ordered: bool) -> str | None:
        """Why a column gives the outcome away, if it does."""
        filled = [rows[~np.isnan(values[rows])] for rows in self.classes]
        if not all(map(len, filled)):
            return "filled for one class only" if self._fills_one_class(filled) else None
        ill, well = (values[rows] for rows in filled)
        if _share_no_value(ill, well):
            levels = len(np.unique(ill)) + len(np.unique(well))
            # A plain copy is common, so it needs less proof than a pattern of many values.
            copy = _log_choose(len(ill) + len(well), len(ill)) > self.bar - 2 and levels == 2
            if copy or self._beyond_chance(filled, log_ways=levels * math.log(2)):
                return "a copy or recoding of the outcome"
        ways = ordered and (_cuts(ill, well) or _cuts(well, ill))
        if ways and self._beyond_chance(filled, math.log(ways)):
            return "separates the classes perfectly"
        return None

    def _beyond_chance(self, filled: list[Ints], log_ways: float) -> bool:
        """`log_ways` is the log of how many labellings of these rows would show the pattern."""
        ill, well = map(self._count, filled)
        return _log_choose(ill + well, ill) - log_ways > self.bar

    def _fills_one_class(self, filled: list[Ints]) -> bool:
        side = int(len(filled[1]) > 0)
        count, of = self._count(filled[side]), self._count(self.classes[side])
        everyone = of + self._count(self.classes[1 - side])
        log_odds = _log_choose(everyone, count) - _log_choose(of, count)
        return count >= of / 4 and log_odds > self.bar

    def _count(self, rows: Ints) -> int:
        return len(np.unique(self.patients[rows]))


def nearly_copies(values: Floats, y: Bools) -> bool:
    """A two-valued column that agrees with the outcome in all but a few rows of each class."""
    high = values == np.fmax.reduce(values)
    in_ill, in_well = np.count_nonzero(high & y) / y.sum(), np.count_nonzero(high & ~y) / (~y).sum()
    return len(y) >= 50 and abs(in_ill - in_well) > 0.94


def _share_no_value(ill: Floats, well: Floats) -> bool:
    """Whether each of a few values belongs to one class. In a measurement, any value might."""
    first, second = set(ill[:60].tolist()), set(well[:60].tolist())
    few = len(first) + len(second) <= (len(ill[:60]) + len(well[:60])) / 2
    return few and first.isdisjoint(second) and not np.isin(ill, well).any()


def _cuts(inner: Floats, outer: Floats) -> int:
    """If no value of `outer` lies within the range of `inner`, how many such ranges there are."""
    low, high = inner.min(), inner.max()
    below, above = np.count_nonzero(outer < low), np.count_nonzero(outer > high)
    within = len(outer) - below - above
    if within > len(outer) / 20:
        return 0
    # Rounding can leave a few rows of both classes on the cut itself.
    edge = high if above else low
    on_cut = np.count_nonzero(outer == edge), np.count_nonzero(inner == edge)
    if within and (within > on_cut[0] or on_cut[1] > len(inner) / 20):
        return 0
    return len(outer) if below and above else 2 * (1 + int(within))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
