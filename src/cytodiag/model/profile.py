"""What the training rows looked like, column by column. It holds no patient's row."""

import math
from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset, Feature
from cytodiag.data.scales import Ranges
from cytodiag.data.target import FEWEST_NAMED

MOST_CODES = 6
TAIL = 0.001  # left out of the usual range at each end, since large tables hold typing errors


@dataclass(frozen=True)
class Profile:
    """Each array has an entry for each feature."""

    low: Floats  # rounded outward
    high: Floats
    typical: Floats  # the median, or the commonest category
    mean: Floats
    spread: Floats  # the standard deviation
    missing: Floats  # the share of blank cells
    shares: dict[str, list[float]]  # a categorical feature's name -> the share of each category
    usual_low: Floats  # as low and high, without the most extreme values of a large table
    usual_high: Floats
    most_blank: float  # the `blank_shares` past which a row is refused
    codes: dict[str, list[float]] = field(default_factory=dict)  # of a number such as 3, 6 or 7

    @property
    def ranges(self) -> Ranges:
        return Ranges(self.usual_low, self.typical, self.usual_high, self.shares)


def profile_of(dataset: Dataset) -> Profile:
    shares, codes, lines = {}, {}, []
    for feature, column in zip(dataset.schema.features, dataset.x.T, strict=True):
        known = np.sort(column[~np.isnan(column)])
        missing = 1 - len(known) / len(column)
        known = known if len(known) else np.zeros(1)
        typical = known[len(known) // 2]
        if feature.categories:
            shares[feature.name] = _shares(feature, known)
            typical = np.argmax(shares[feature.name])
        elif found := _codes(column, known, dataset.patients):
            codes[feature.name] = found
        extremes = rounded_outward(known[0], known[-1])
        trimmed = int(TAIL * len(known))
        usual = rounded_outward(known[trimmed], known[-1 - trimmed])
        usual = usual if usual[0] < usual[1] else extremes
        lines.append((*extremes, typical, known.mean(), known.std(), missing, *usual))
    low, high, typical, mean, spread, blank, usual_low, usual_high = np.array(lines).T.copy()
    # Half, unless rows with more blanks are ordinary in this cohort, and so were measured.
    ordinary = np.quantile(blank_shares(dataset.x, blank), 0.98, method="lower")
    most_blank = float(np.clip(ordinary, 0.5, 0.8))
    return Profile(
        low, high, typical, mean, spread, blank, shares, usual_low, usual_high, most_blank, codes
    )


def rounded_outward(low: float, high: float) -> tuple[float, float]:
    """Round limits around a range, since each extreme is one patient's value. Signs are kept."""
    if low == high:
        return low, high
    places = -math.floor(math.log10(high / 2 - low / 2))
    return _rounded(low, places, ROUND_FLOOR), _rounded(high, places, ROUND_CEILING)


def _rounded(value: float, places: int, way: str) -> float:
    number = Decimal(repr(float(value)))
    inward = (value > 0) == (way == ROUND_FLOOR)  # towards 0, which it must not reach
    places = max(places, -number.adjusted()) if inward and value else places
    return float(number.scaleb(places).to_integral_value(way).scaleb(-places))


def blank_shares(x: Floats, missing: Floats) -> Floats:
    """How much of each row is blank. A column that training rows often lacked counts for less."""
    rows, columns = places_of(np.isnan(x))
    return (np.bincount(rows, 1 - missing[columns], len(x)) / (1 - missing).sum()).round(9)


def places_of(cells: Bools) -> tuple[Ints, Ints]:
    """Rows and columns, as from np.nonzero but several times as fast."""
    columns, rows = np.divmod(np.flatnonzero(cells.T), len(cells))
    return rows, columns


def _codes(column: Floats, known: Floats, patients: Ints) -> list[float]:
    """Its values, if they are a few whole ones that are all common. A count thins out instead."""
    if np.count_nonzero(np.diff(known)) >= MOST_CODES or np.any(known % 1):
        return []
    values = np.unique(known).tolist()
    common = all(len(np.unique(patients[column == value])) >= FEWEST_NAMED for value in values)
    return values if common else []


def _shares(feature: Feature, codes: Floats) -> list[float]:
    counts = np.bincount(codes.astype(np.intp), minlength=len(feature.categories))
    return (counts / len(codes)).tolist()
