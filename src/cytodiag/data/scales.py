"""Whether new cases are on the scale of the rows that a model was trained on."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import OTHER, Feature, Schema
from cytodiag.errors import InputError
from cytodiag.phrases import listing
from cytodiag.tables.question import Doubt, Doubts, keep

FEWEST_ROWS = 5  # of fewer, each is judged alone, as a row
MOST_ROWS = 2000
MOST_UNREAD = 0.8  # of a column's filled cells
CHANCE_SHARE = 0.01  # of a wide table's columns may look rescaled


class Ranges(NamedTuple):
    """Of the training rows, for each feature."""

    low: Floats
    typical: Floats
    high: Floats
    shares: Mapping[str, list[float]]  # of the categories, by feature


def percent_factor(feature: Feature, marked: Floats, low: float, high: float) -> float:
    """What makes 35% the number that the model knows: 35, or 0.35 if it was given fractions."""
    if feature.percent or high > 10:
        return 1.0
    too_large = (marked > 2 * high) & (marked / 100 >= low / 2)
    if too_large.mean() > (0.5 if high > 2 else 0):
        return 0.01
    if high > 2 or len(marked) >= FEWEST_ROWS or np.all(marked / 100 < low / 2):
        return 1.0
    raise InputError(
        f"{marked[0]:g}% in {feature.name!r} could be {marked[0]:g} or {marked[0] / 100:g} to this "
        f"model, which knows values from {low:g} to {high:g}. Write it without the % sign."
    )


def check_scales(
    name: str, x: Floats, unread: Bools, schema: Schema, ranges: Ranges, kept: Collection[str]
) -> None:
    """Stop if a whole column seems to be in another unit or coding.

    `unread` marks the cells that are no number, or no category that the model knows.
    """
    if len(x) < FEWEST_ROWS:
        return
    sample = x[:: -(-len(x) // MOST_ROWS)]
    doubts = [*_unread(x, unread, schema, ranges, kept), *_shifted(sample, schema, ranges, kept)]
    if doubts:
        raise Doubts(name, doubts)


def _unread(
    x: Floats, unread: Bools, schema: Schema, ranges: Ranges, kept: Collection[str]
) -> Iterator[Doubt]:
    counts = np.bincount(np.flatnonzero(unread) % x.shape[1])
    for at in np.flatnonzero(counts >= MOST_UNREAD * FEWEST_ROWS):
        feature, filled = schema.features[at], np.count_nonzero(unread[:, at] | ~np.isnan(x[:, at]))
        if feature.name in kept or filled < FEWEST_ROWS or counts[at] < MOST_UNREAD * filled:
            continue
        shares = dict(zip(feature.categories, ranges.shares.get(feature.name, ()), strict=True))
        if shares.get(OTHER, 0) > 0.5:  # most labels were too rare to name in training too
            continue
        known = listing(map(repr, feature.categories)) if feature.categories else "numbers"
        problem = (
            f"{feature.name!r} seems to be in another coding: the model cannot read "
            f"{counts[at]:,} of its {filled:,} values. Write them as in training: {known}."
        )
        yield Doubt(feature.name, problem, (keep(feature.name, "score the cases without them"),))


def _shifted(x: Floats, schema: Schema, ranges: Ranges, kept: Collection[str]) -> list[Doubt]:
    doubts = []
    for at in np.flatnonzero(_suspects(x, ranges)):
        feature, values = schema.features[at], x[~np.isnan(x[:, at]), at]
        low, typical, high = ranges.low[at], ranges.typical[at], ranges.high[at]
        if feature.categories or feature.name in kept or len(values) < FEWEST_ROWS:
            continue
        if _recoded(values, low, typical, high):
            problem = (
                f"{feature.name!r} seems to be in another coding: it holds "
                f"{listing(f'{value:g}' for value in np.unique(values))}, where training had "
                f"{low:g} and {high:g}. Write it as in training."
            )
        elif _rescaled(values, low, typical, high):
            problem = (
                f"{feature.name!r} seems to be on another scale: its median is "
                f"{np.median(values):.3g}, where training had {typical:.3g}, from {low:g} to "
                f"{high:g}. Convert it to the training unit."
            )
        else:
            continue
        doubts.append(Doubt(feature.name, problem, (keep(feature.name, "score it as it is"),)))
    return doubts if len(doubts) > CHANCE_SHARE * x.shape[1] else []


def _suspects(x: Floats, ranges: Ranges) -> Bools:
    odd = (x < np.maximum(ranges.low, ranges.typical / 4)) | (
        x > np.minimum(ranges.high, ranges.typical * 4)
    )
    two_codes = ranges.high - ranges.low == 1
    return (3 * odd.sum(axis=0) >= (~np.isnan(x)).sum(axis=0)) | (two_codes & odd.any(axis=0))


def _recoded(values: Floats, low: float, typical: float, high: float) -> bool:
    """Such as 1 and 2 for 0 and 1: one of the two codes is gone, and another has come."""
    if high - low != 1 or typical not in (low, high) or np.any(values % 1):
        return False
    return not (low in values and high in values) and np.isin(values, (low, high)).mean() < 0.95


def _rescaled(values: Floats, low: float, typical: float, high: float) -> bool:
    """Sicker or healthier patients shift a column, but leave most of it within the range."""
    if len(np.unique(values)) < 3:
        return False
    middle = float(np.median(values))
    outside = float(max((values < low).mean(), (values > high).mean()))
    if low < 0 or not typical:  # such a column has no ratio to go by
        return bool(outside > 0.8 and abs(middle - typical) > high - low)
    factor = max(middle / typical, typical / max(middle, 1e-300))
    # The further the median has moved, the fewer values need lie outside.
    least = 1.5 if outside > 0.9 else 2 if outside >= 0.5 else 6 if outside >= 0.15 else np.inf
    if factor > least and (outside > 0.9 or outside * len(values) >= 5):
        return True
    if factor > 1.5 and outside >= 1 / 3 and high < 4 * low and middle > 0:
        # A narrow measurement that has moved as a whole, and that one factor would put right.
        restored = values * typical / middle
        crossing = (values > typical) != (middle > typical)
        if crossing.mean() < 0.02 and ((low <= restored) & (restored <= high)).mean() > 0.95:
            return True
    return bool(np.quantile(values, 0.9) < typical / (4 if len(values) >= 20 else 20))
