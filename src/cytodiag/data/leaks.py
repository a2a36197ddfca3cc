"""Columns whose values give the outcome away, even when a few rows disagree.

Beating chance is not enough: in 30 rows a good measurement often separates the classes. So a
pattern is weighed against what a very strong but honest predictor would show in as many patients.
"""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Encoded
from cytodiag.data.notes import Finding

FALSE_ALARMS = 0.005  # how often chance alone may raise a doubt in a table of noise
PLAIN = 0.001  # the chance of an honest predictor doing as well, below which a leak is plain
# What the best honest predictors reach. WDBC's best measurement misplaces 8% of the patients.
HONEST_ERRORS = {"two values": 0.2, "several values": 0.07}
HONEST_RATIO = {"value": 15, "filling": 3}  # likelihood ratios
MOST_CODES, MOST_GRADES = 30, 5
ENOUGH_UNUSUAL = 20  # patients without a column's commonest value, to judge it by
SEPARATES = "separates the classes almost perfectly"
MOST_ROWS, ENOUGH_OF_A_CLASS = 5000, 500


class Pattern(NamedTuple):
    reason: str
    honest: float  # the chance that an honest predictor shows it
    crisp: bool  # so few rows disagree that they look like slips
    odd: bool  # worth a question even where other columns predict nearly as well


class BestCut(NamedTuple):
    errors: float
    start: int  # the values from here
    stop: int  # to before here
    inner: Floats  # are those of this class
    outer: Floats


@dataclass(frozen=True)
class Counts:
    """The rows of each class at each of a column's values, in rising order."""

    values: Floats
    ill: Floats
    well: Floats
    weight: float  # patients for each row

    @classmethod
    def of(cls, values: Floats, y: Bools, weight: float) -> "Counts":
        filled = ~np.isnan(values)
        distinct, places = np.unique(values[filled], return_inverse=True)
        ill = np.bincount(places, y[filled], len(distinct)).astype(float)
        return cls(distinct, ill, np.bincount(places, minlength=len(distinct)) - ill, weight)

    @cached_property
    def totals(self) -> tuple[float, float]:
        return float(self.ill.sum()), float(self.well.sum())

    @cached_property
    def cut(self) -> BestCut:
        return _best_cut(self)

    @property
    def size(self) -> float:
        """The rows of a balanced table that would tell as much."""
        return 4 * math.prod(self.totals) / max(sum(self.totals), 1)

    def surprise(self, errors: float, log_rules: float) -> float:
        """Minus the log of the chance that one of so many rules fits shuffled labels this well."""
        rows, ill = sum(self.totals) * self.weight, self.totals[0] * self.weight
        return _log_choose(rows, ill) - _log_choose(rows, errors * self.weight) - log_rules

    def honest(self, errors: float, rate: float) -> float:
        return _at_most(errors * self.weight, self.size * self.weight, rate)


def find_leaks(columns: Mapping[str, Encoded], y: Bools, patients: Ints) -> dict[str, Finding]:
    rows = _sample(y)
    y, weight = y[rows], len(np.unique(patients[rows])) / len(rows)
    bar = math.log(max(len(columns), 1) / FALSE_ALARMS)
    size, patterns, errors = 4 * y.var() * len(y), {}, {}
    for name, (feature, values) in columns.items():
        counts = Counts.of(values[rows], y, weight)
        ordered = bool(feature.midpoints or not feature.categories)
        found = [*_by_filling(values[rows], y, weight, bar), *_by_value(counts, ordered, bar)]
        if found:
            patterns[name] = found
        if ordered and counts.size > size / 2 and not _verdict(found, alone=False):
            errors[name] = counts.cut.errors / counts.size

    def alone(name: str) -> bool:
        """Whether it does far better than the table's other predictors."""
        rival = min((rate for other, rate in errors.items() if rate and other != name), default=0.5)
        return errors.get(name, 0) < rival / 2 and (1 - rival) ** (size * weight) < 0.02

    verdicts = {name: _verdict(found, alone(name)) for name, found in patterns.items()}
    leaks = {name: finding for name, finding in verdicts.items() if finding}
    return leaks | dict(_indicators(columns, leaks, rows))


def find_class_leaks(
    columns: Mapping[str, Encoded], classes: Ints, patients: Ints
) -> dict[str, Finding]:
    """Among many classes, an honest measurement or graded sign often sets one wholly apart."""
    each = [find_leaks(columns, classes == label, patients) for label in np.unique(classes)]
    leaks = {}
    for name, (_, values) in columns.items():
        found = sorted((own[name] for own in each if name in own), key=lambda f: not f.plain)
        if 2 * len(found) > len(each):
            leaks[name] = found[0]
        elif found and found[0].plain and SEPARATES not in found[0].reason:
            steps = len(np.unique(values[~np.isnan(values)]))
            if not 2 < steps <= MOST_GRADES or np.isnan(values).mean() > 0.1:
                leaks[name] = found[0]
        if name not in leaks and _groups_classes(values, classes, patients):
            leaks[name] = Finding("may give the outcome away: the class settles its value", False)
    return {name: own._replace(reason=_of_one_class(own.reason)) for name, own in leaks.items()}


def _of_one_class(reason: str) -> str:
    return reason.replace("positive cases", "one class").replace("negative cases", "other classes")


def _groups_classes(values: Floats, classes: Ints, patients: Ints) -> bool:
    """Whether each class has one value, as "malignant" has beside the type of tumour."""
    filled = ~np.isnan(values)
    distinct, places = np.unique(values[filled], return_inverse=True)
    if not 1 < len(distinct) <= classes.max() + 1:
        return False
    cells = np.zeros((classes.max() + 1, len(distinct)))
    np.add.at(cells, (classes[filled], places), 1)
    slips, unusual = len(places) - cells.max(1).sum(), len(places) - cells.sum(0).max()
    weight = len(np.unique(patients)) / len(patients)
    return bool(unusual * weight >= ENOUGH_UNUSUAL and slips <= unusual / 30)


def filling_predicts(values: Floats, y: Bools) -> tuple[float, float] | None:
    """The share that is filled in each class, where those lie far apart."""
    filled = ~np.isnan(values)
    if filled.all() or not filled.any():
        return None
    ill, well = filled[y].mean(), filled[~y].mean()
    beyond_chance = np.corrcoef(filled, y)[0, 1] ** 2 * len(y) > 16
    return (ill, well) if abs(ill - well) > 0.25 and beyond_chance else None


def _sample(y: Bools) -> Ints:
    rows = max(MOST_ROWS, int(ENOUGH_OF_A_CLASS / min(y.mean(), 1 - y.mean())))
    if rows >= len(y):
        return np.arange(len(y))
    return np.random.default_rng(0).choice(len(y), rows, replace=False)


def _verdict(patterns: list[Pattern], alone: bool) -> Finding | None:
    for pattern in patterns:
        if pattern.crisp and pattern.honest < PLAIN:
            return Finding(f"gives the outcome away: {pattern.reason}")
    for pattern in patterns:
        if pattern.odd or alone or pattern.honest < PLAIN:
            return Finding(f"may give the outcome away: {pattern.reason}", plain=False)
    return None


def _by_filling(values: Floats, y: Bools, weight: float, bar: float) -> Iterator[Pattern]:
    blank = np.isnan(values)
    if blank.any():
        counts = Counts.of(blank.astype(float), y, weight)
        yield from _recoding(counts, bar, "filled for one class only")
        yield from _one_sided(counts, bar, filling=True)


def _by_value(counts: Counts, ordered: bool, bar: float) -> Iterator[Pattern]:
    if len(counts.values) < 2 or not counts.size:
        return
    repeated = 2 * len(counts.values) <= sum(counts.totals)
    if repeated and (not ordered or len(counts.values) == 2 or _are_codes(counts)):
        yield from _recoding(counts, bar, "a copy or recoding of the outcome")
    if ordered and len(counts.values) > 2:
        yield from _separator(counts, bar)
    yield from _one_sided(counts, bar, ordered)
    if not ordered and len(counts.values) > 2:
        yield from _own_categories(counts, bar)


def _own_categories(counts: Counts, bar: float) -> Iterator[Pattern]:
    """Categories that only positive cases have. A real sign can be one, so it is never plain."""
    # Each must beat chance alone, or the top of a scale of many small steps would count.
    surprise = counts.ill * counts.weight * math.log(sum(counts.totals) / counts.totals[0])
    own = surprise > bar + math.log(len(counts.values))
    own &= counts.well <= 0.02 * counts.ill + (counts.ill >= 20)
    ill, well = (
        np.array([rows[~own].sum(), rows[own].sum()]) for rows in (counts.ill, counts.well)
    )
    if ill[1] >= counts.totals[0] / 4:
        choices = _log_choose(len(own), own.sum())
        for pattern in _one_sided(Counts(np.arange(2.0), ill, well, counts.weight), bar + choices):
            yield pattern._replace(reason="has a category of positive cases only", crisp=False)


def _are_codes(counts: Counts) -> bool:
    """A few numbers, for which no cut does nearly as well as taking them one by one."""
    few = len(counts.values) <= min(MOST_CODES, sum(counts.totals) / 5)
    return few and 2 * np.minimum(counts.ill, counts.well).sum() < counts.cut.errors - 2


def _recoding(counts: Counts, bar: float, reason: str) -> Iterator[Pattern]:
    """Each value belongs to one class."""
    errors, two = np.minimum(counts.ill, counts.well).sum(), len(counts.values) == 2
    if errors > (0.075 if two else 0.05) * counts.size:
        return
    # A plain copy is common, so it needs less proof than a pattern of many values.
    if counts.surprise(errors, len(counts.values) * math.log(2)) > bar - 3.4 * two:
        honest = counts.honest(errors, HONEST_ERRORS["two values" if two else "several values"])
        yield Pattern(
            reason, honest, crisp=errors <= (0.02 if two else 0.03) * counts.size, odd=True
        )


def _one_sided(
    counts: Counts, bar: float, ordered: bool = False, filling: bool = False
) -> Iterator[Pattern]:
    """One class has a usual value, which only the other class departs from.

    With `filling`, the values are 1 for a blank and 0 for a filled cell.
    """
    ill, well = counts.totals
    sides = (
        ("positive", counts.ill, ill, counts.well, well),
        ("negative", counts.well, well, counts.ill, ill),
    )
    for side, marked, size, plain, plain_size in sides:
        usual = int(plain.argmax())
        hits, strays = size - marked[usual], plain_size - plain[usual]
        # Where only some of a class lack a value, the others' values still predict.
        least = 0.2 if not filling else 0.1 if usual else 0.6
        if hits < least * size or strays > max(0.1 * hits, 1) or strays > 0.04 * plain_size + 1:
            continue
        ratio, weight = hits / size / ((strays + 0.5) / plain_size), counts.weight
        chance = _log_choose(size * weight, hits * weight)
        chance += _log_choose(plain_size * weight, strays * weight)
        surprise = _log_choose((ill + well) * weight, (hits + strays) * weight) - chance
        if ratio < 12 or surprise < bar:
            continue
        honest_strays = plain_size / (
            plain_size + HONEST_RATIO["filling" if filling else "value"] * size
        )
        honest = _at_most(strays * weight, (hits + strays) * weight, honest_strays)
        crisp = hits >= size / 4 and (filling or strays <= 0.02 * hits + 0.005 * plain_size)
        # A sign that rules a disease out is common, and so is a score at its floor.
        odd = side == "positive" and (len(counts.values) == 2 or not ordered)
        odd |= hits == size and not strays and (counts.size > 22 or not ordered)
        # A count that only the ill ever raise above 0 is likely one of treatments.
        odd |= side == "positive" and crisp and counts.values[usual] == 0 and honest < 0.2
        if odd or honest < 0.05 or side == "positive":
            reason = f"departs from its usual value only in {side} cases"
            if filling:
                reason = f"{'filled' if usual else 'blank'} for one class only"
            yield Pattern(reason, honest, crisp, odd)


def _best_cut(counts: Counts) -> BestCut:
    """The range of values that best tells one class from the other. It may be open at an end."""
    cuts = []
    for inner, outer in (counts.ill, counts.well), (counts.well, counts.ill):
        gains = np.concatenate([[0], np.cumsum(inner - outer)])
        stop = int((gains - np.minimum.accumulate(gains)).argmax())
        start, total = int(gains[: stop + 1].argmin()), inner.sum()
        whole = int(gains.argmax())
        # A second cut must earn its place, or it would only tidy away a stray row.
        if gains[stop] - gains[start] - gains[whole] < max(3, 0.05 * total):
            start, stop = 0, whole
        cuts.append(BestCut(total - gains[stop] + gains[start], start, stop, inner, outer))
    return min(cuts, key=lambda cut: cut.errors + 2.5 * (cut.start > 0))


def _separator(counts: Counts, bar: float) -> Iterator[Pattern]:
    """An honest measurement errs beside its cut. A slip in a leak can lie anywhere."""
    cut = counts.cut
    if cut.errors > 0.05 * counts.size + 1:
        return
    if counts.surprise(cut.errors, math.log(2 + sum(counts.totals) * (cut.start > 0))) < bar:
        return
    inside = np.zeros(len(counts.values), bool)
    inside[cut.start : cut.stop] = True
    right, wrong = np.where(inside, [cut.inner, cut.outer], [cut.outer, cut.inner])
    passed = np.cumsum(right) - right / 2
    edges = [right[:edge].sum() for edge in (cut.start, cut.stop) if edge]
    depth = np.min([np.abs(passed - edge) for edge in edges], axis=0)
    depth /= np.where(inside, cut.inner.sum(), cut.outer.sum())
    gapped = _is_gapped(counts.values, right, cut)
    # An error counts in full at the cut, and for a quarter deep among the other class.
    errors = cut.errors / 4 if gapped else wrong @ np.interp(depth, [0.1, 0.5], [1, 0.25])
    honest = counts.honest(errors, HONEST_ERRORS["several values"])
    if gapped or errors <= (0.02 * counts.size if honest < PLAIN else min(1.25, counts.size / 60)):
        crisp = cut.errors <= 0.02 * counts.size and errors <= 0.01 * counts.size
        yield Pattern(SEPARATES, honest, crisp, odd=gapped)


def _is_gapped(values: Floats, rows: Floats, cut: BestCut) -> bool:
    """Whether more lies between the classes than the middle half of either spans."""
    ordered, split = np.repeat(values, rows.astype(int)), int(rows[: cut.stop].sum())
    below, above = ordered[:split], ordered[split:]
    if cut.start or len(values) < len(ordered) / 2 or min(len(below), len(above)) < 4:
        return False
    spans = (np.ptp(np.quantile(side, [0.25, 0.75])) for side in (below, above))
    return bool(above[0] - below[-1] > 1.5 * max(spans))


def _indicators(
    columns: Mapping[str, Encoded], leaks: Mapping[str, Finding], rows: Ints
) -> Iterator[tuple[str, Finding]]:
    """Columns that each mark one value of a leak with several, as its dummy coding does."""
    for source, finding in leaks.items():
        codes = columns[source].values[rows]
        levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
        if not 2 < len(levels) <= MOST_CODES:
            continue
        marks = {(codes == level).tobytes() for level in levels[counts >= 5]}
        for name, (_, values) in columns.items():
            if (values[rows] == 1).tobytes() in marks and len(np.unique(values[rows])) == 2:
                yield name, finding._replace(reason=f"restates {source!r}, which {finding.reason}")


def _at_most(count: float, trials: float, rate: float) -> float:
    """The binomial distribution function, in straight lines between whole counts."""
    return sum(
        min(1, count + 1 - k)
        * math.exp(_log_choose(trials, k) + k * math.log(rate) + (trials - k) * math.log1p(-rate))
        for k in range(min(math.ceil(count), int(trials)) + 1)
    )


def _log_choose(n: float, k: float) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)
