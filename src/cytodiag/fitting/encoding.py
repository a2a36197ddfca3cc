"""From a table's features to the full, scaled matrix that a family takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Feature
from cytodiag.families.family import Term
from cytodiag.numerics.compiled import exact_kernel
from cytodiag.numerics.knots import fence_knots, interpolate, normal_score_knots

KNOTS = {"rank": normal_score_knots, "clipped": fence_knots}
Categorical = Mapping[int, Feature]  # the features that have categories, by their number


@dataclass(frozen=True)
class Encoder:
    """Arrays of one entry for each column that comes out, unless a comment says otherwise."""

    source: Ints  # the feature that it is made from
    category: Ints  # the category that it indicates, or -1
    rated: Ints  # the columns in which a category stands for a number: its rate or its midpoint
    rates: Floats  # (rated, categories)
    knots: Floats  # see numerics.knots; empty for a scaling that needs none
    fill: Floats  # for a missing cell
    centre: Floats
    spread: Floats

    def __call__(self, x: Floats) -> Floats:
        return self._finish(self._expand(x))

    def _expand(self, x: Floats) -> Floats:
        out = np.empty((len(x), len(self.source)))
        if not _take_columns(x, self.source, out):
            raise ValueError("a column is made from a feature that does not exist")
        if (indicators := (self.category >= 0).nonzero()[0]).size:
            codes = out[:, indicators]
            out[:, indicators] = np.where(
                np.isnan(codes), codes, codes == self.category[indicators]
            )
        for column, rates in zip(self.rated.tolist(), self.rates, strict=True):
            known = out[:, column] < len(rates)
            out[known, column] = rates[out[known, column].astype(np.intp)]
            out[~known, column] = np.nan
        if self.knots.size:
            interpolate(out, self.knots)
        return out

    def _finish(self, out: Floats) -> Floats:
        if not self.fill.shape == self.centre.shape == self.spread.shape == out.shape[1:]:
            raise ValueError("the scales do not fit the columns")
        _standardise(out, self.fill, self.centre, self.spread)
        return out

    def columns(self, features: Sequence[Feature], scaling: str) -> list[Term]:
        """What each column is called, and how to get back to the user's units."""
        columns = []
        for at, (source, category) in enumerate(zip(self.source, self.category, strict=True)):
            feature = features[source]
            name = f"{feature.name} = {feature.categories[category]}" if category >= 0 else None
            name = f"[{name}]" if name else feature.name
            if at in self.rated:
                name = f"{_stand_in(feature)}({name})"
            name = f"{scaling}({name})" if scaling in KNOTS else name
            columns.append(Term(name, self.centre[at], self.spread[at]))
        return columns


def _stand_in(feature: Feature) -> str:
    """What a category's number is."""
    if not feature.midpoints:
        return "rate"
    return (
        "step" if feature.midpoints == tuple(range(1, len(feature.midpoints) + 1)) else "midpoint"
    )


def categorical_of(features: Sequence[Feature]) -> Categorical:
    return {number: feature for number, feature in enumerate(features) if feature.categories}


def fit_encoder(
    x: Floats, y: Floats, categorical: Categorical, scaling: str, categories: str
) -> tuple[Encoder, Floats]:
    """The encoder and its own training rows, encoded."""
    encoder = _layout(x, y, categorical, one_hot=categories == "one-hot")
    out = encoder._expand(x)
    if scaling == "raw":  # for a family that handles missing cells itself
        ones = np.ones(out.shape[1])
        return replace(encoder, fill=ones * np.nan, centre=ones * 0, spread=ones), out
    knots = KNOTS[scaling](out) if scaling in KNOTS else encoder.knots
    if knots.size:
        interpolate(out, knots)
    moments = np.zeros((5, out.shape[1]))
    _measure(out, moments)
    low, high, _, fill, deviation = moments
    if scaling == "none":
        centre, spread = np.zeros_like(fill), np.ones_like(fill)
    elif scaling == "minmax":
        centre, spread = low, high - low
    else:
        centre, spread = fill, deviation
        spread[encoder.category >= 0] = 0.5  # or a rare category would be the loudest column
    spread[spread <= 0] = 1
    encoder = replace(encoder, knots=knots, fill=fill, centre=centre, spread=spread)
    return encoder, encoder._finish(out)


def _layout(x: Floats, y: Floats, categorical: Categorical, one_hot: bool) -> Encoder:
    """Which columns come out. Only the categories in these rows count."""
    none = np.empty(0)
    if not categorical:  # the usual case, thousands of times in a study
        source = np.arange(x.shape[1])
        return Encoder(source, source * 0 - 1, source[:0], np.empty((0, 0)), none, none, none, none)
    widths, shown, rates = np.ones(x.shape[1], np.intp), {}, {}
    prevalence = y.sum() / len(y)
    for feature in categorical:
        if midpoints := categorical[feature].midpoints:
            rates[feature] = np.array(midpoints)
            continue
        known = ~np.isnan(x[:, feature])
        codes = x[known, feature].astype(np.intp)
        counts = np.bincount(codes)
        if one_hot:
            seen = np.flatnonzero(counts) if len(codes) else np.zeros(1, np.intp)
            shown[feature] = seen[1:] if len(seen) == 2 else seen
            widths[feature] = len(shown[feature])
        else:
            rates[feature] = (np.bincount(codes, y[known]) + prevalence) / (counts + 1)
    source = np.repeat(np.arange(x.shape[1]), widths)
    category = np.full(len(source), -1)
    for feature, seen in shown.items():
        category[source == feature] = seen
    table = np.full((len(rates), max(map(len, rates.values()), default=0)), prevalence)
    for line, own in zip(table, rates.values(), strict=True):
        line[: len(own)] = own
    rated = np.searchsorted(source, np.array(list(rates), np.intp))
    return Encoder(source, category, rated, table, none, none, none, none)


@exact_kernel
def _take_columns(x: Floats, source: Ints, out: Floats) -> bool:
    """NumPy takes three times as long to turn a table's columns into rows."""
    for feature in source:
        if not 0 <= feature < x.shape[1]:
            return False
    if x.strides[0] > x.strides[1]:  # stored by rows
        for row in range(len(x)):
            for column in range(len(source)):
                out[row, column] = x[row, np.uint64(source[column])]
        return True
    for start in range(0, len(x), 64):
        for column, feature in enumerate(source):
            for row in range(np.uint64(start), np.uint64(min(start + 64, len(x)))):
                out[row, column] = x[row, np.uint64(feature)]
    return True


@exact_kernel
def _measure(x: Floats, out: Floats) -> None:
    """Each column's least and largest value, count, mean and, once filled, standard deviation."""
    low, high, known, mean, deviation = out[0], out[1], out[2], out[3], out[4]
    for row in range(len(x)):
        for column in range(x.shape[1]):
            value = x[row, column]
            if value == value:
                low[column] = min(low[column], value) if known[column] else value
                high[column] = max(high[column], value) if known[column] else value
                known[column] += 1
                mean[column] += value
    for column in range(x.shape[1]):  # the mean of equal values must be that very value
        mean[column] = mean[column] / known[column] if low[column] < high[column] else low[column]
    for row in range(len(x)):
        for column in range(x.shape[1]):
            gap = x[row, column] - mean[column]
            deviation[column] += gap * gap if gap == gap else 0.0
    for column in range(x.shape[1]):
        deviation[column] = np.sqrt(deviation[column] / len(x))


@exact_kernel
def _standardise(x: Floats, fill: Floats, centre: Floats, spread: Floats) -> None:
    for row in range(len(x)):
        for column in range(x.shape[1]):
            value, usual = x[row, column], fill[column]
            x[row, column] = ((value if value == value else usual) - centre[column]) / spread[
                column
            ]
