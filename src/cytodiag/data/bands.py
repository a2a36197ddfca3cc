"""Categories that are bands of one measurement, such as "<30", "30-39" and "40+"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Ints
from cytodiag.tables.cells import key
from cytodiag.tables.table import Column

# 1,000 and 1.000 can each be read in two ways, so neither makes a band.
_NUMBER = r"(?![1-9]\d{0,2}[.,]\d{3}(?!\d))-?\d{1,15}(?:[.,]\d{1,15})?"
_UNIT = r"(?: ?(?P<unit>%|[^\W\d]+(?:/[^\W\d]+\d?)?))?"
_EDGE = r"-?(?:inf|\d{1,15}(?:\.\d{1,20})?(?:e[+-]\d\d)?)"
_LOW, _HIGH = rf"(?P<low>{_NUMBER})", rf"(?P<high>{_NUMBER})"
_FORMS = [
    re.compile(form)
    for form in (
        rf"{_LOW} ?(?:[-\u2010-\u2014]|to) ?<?{_HIGH}{_UNIT}",
        rf"(?:<=?|\u2264|under|below|less than|up to) ?{_HIGH}{_UNIT}",
        rf"(?:>=?|\u2265|over|above|more than) ?{_LOW}{_UNIT}",
        rf"{_HIGH}{_UNIT} (?:and|or) (?:under|below|less|younger)",
        rf"{_LOW}{_UNIT} (?:and|or) (?:over|above|more|older)",
        rf"{_LOW} ?\+{_UNIT}",
        rf"[(\[](?P<low>{_EDGE}), ?(?P<high>{_EDGE})[)\]]",  # from pandas.cut or R's cut
        rf"(?P<low>(?P<high>{_NUMBER})){_UNIT}",
    )
]


class Band(NamedTuple):
    low: float
    high: float
    unit: str


def midpoints(labels: Sequence[str]) -> tuple[float, ...]:
    """The middle of each band. Empty unless there are three or more, and none overlap."""
    bands = [band for label in labels if (band := _band(label))]
    if len(bands) < max(len(labels), 3) or len({band.unit for band in bands} - {""}) > 1:
        return ()
    rising = sorted(bands)
    if all(band.low == band.high for band in bands):
        return ()  # plain numbers that the file declares to be categories
    if any(below.high > above.low for below, above in pairwise(rising)):
        return ()
    # An open end is taken to be as wide as the band next to it, but "<1" does not go below 0.
    first, last = (_width(band) or 1 for band in (rising[1], rising[-2]))
    least, most = rising[0].high - first, rising[-1].low + last
    least = max(least, 0) if rising[0].high >= 0 else least
    closed = np.nan_to_num([band[:2] for band in bands], neginf=least, posinf=most)
    middles = closed.mean(axis=1).tolist()
    return tuple(middles) if len(set(middles)) == len(middles) else ()


def broken_bands(column: Column) -> Ints | None:
    """A row for each label that is no band among bands, as when 10-14 has become a date."""
    labels, places, _ = column.levels
    bands = [_band(label) for label in labels]
    odd = [at for at, band in enumerate(bands) if not band]
    if odd and sum(0 < _width(band) < math.inf for band in bands if band) >= max(len(odd), 2):
        return np.array([np.argmax(places == at) for at in odd])
    return None


def _width(band: Band) -> float:
    return band.high - band.low


def _band(label: str) -> Band | None:
    text = key(label)
    if not (found := next(filter(None, (form.fullmatch(text) for form in _FORMS)), None)):
        return None
    parts = {"low": "-inf", "high": "inf"} | found.groupdict("")
    low, high = (float(parts[end].replace(",", ".")) for end in ("low", "high"))
    sound = low <= high and (math.isfinite(low) or math.isfinite(high))
    return Band(low, high, parts.get("unit", "").removesuffix("s")) if sound else None
