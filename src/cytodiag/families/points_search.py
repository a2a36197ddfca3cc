"""The score card's two searches: for round cuts, and for whole points."""

import math

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import exact_kernel, kernel, subroutine

FEWEST = 5  # rows on each side of a cut
CUT_COST = 0.5  # in log likelihood: what a further line on the card must gain
POINT_COST = 0.1  # the same, for a scale that is one point longer


@exact_kernel
def round_cuts(columns: Floats, ordered: Floats, most: int) -> tuple[Floats, Ints, Floats, Ints]:
    """A round cut in each of `most` equal shares of each of (columns, rows), where values differ.

    Returns the cuts, each row's band, each band's mean rank from -0.5 to 0.5, and the median's
    band, which missing cells join. A value at a cut lies above it.
    """
    count, rows = columns.shape
    cuts, ranks = np.full((count, most), np.inf), np.zeros((count, most + 1))
    bands, typical = np.zeros((count, rows), np.int64), np.zeros(count, np.int64)
    for column in range(count):
        values, known, placed = ordered[column], rows, 0
        while known and math.isnan(values[known - 1]):
            known -= 1
        spare = min(FEWEST, known // 2) - 1
        for share in range(most if known > 1 else 0):
            first = spare + (known - 1 - 2 * spare) * share // most
            last = spare + (known - 1 - 2 * spare) * (share + 1) // most
            if values[first] < values[last]:
                cut = _roundest(values[first], values[(first + last) // 2], values[last])
                cuts[column, placed] = cut
                typical[column] += values[known // 2] >= cut
                placed += 1
        sizes = np.zeros(most + 1)
        for row in range(rows):
            value, band = columns[column, row], 0
            for at in range(placed):
                band += value >= cuts[column, at]
            bands[column, row] = typical[column] if math.isnan(value) else band
            sizes[bands[column, row]] += 1
        below = 0.0
        for band in range(most + 1):
            ranks[column, band] = (below + sizes[band] / 2) / rows - 0.5
            below += sizes[band]
            if band > placed:
                ranks[column, band] = ranks[column, placed]
    return cuts, bands, ranks, typical


@exact_kernel
def _roundest(low: float, middle: float, high: float) -> float:
    """The number above `low` and up to `high` with the fewest digits, near `middle`."""
    if low < 0 <= high:
        return 0.0
    first = math.floor(math.log10(abs(middle) or max(abs(low), abs(high))))
    for power in range(first, first - 12, -1):
        scale = math.pow(10.0, abs(power))
        for step in (10.0, 5.0, 1.0):
            units = (middle / scale if power > 0 else middle * scale) / step
            near = np.floor(units + 0.5)
            for whole in (near, near + 1, near - 1):
                # Dividing gives the very number that its decimals are read as.
                cut = whole * step * scale if power > 0 else whole * step / scale
                if low < cut <= high:
                    return cut
    return high


@kernel
def nearest_steps(
    smooth: Floats, curvature: Floats, most_cuts: int, most_points: int
) -> tuple[Ints, float]:
    """Whole steps for (items, cuts), and the log odds of one point, that lose least to `smooth`."""
    items, cuts = smooth.shape
    pull, widest = np.zeros(items * cuts), 1e-9
    for item in range(items):
        level = low = high = 0.0
        for cut in range(cuts):
            level += smooth[item, cut]
            low, high = min(low, level), max(high, level)
            for other in range(len(pull)):
                pull[other] += curvature[item * cuts + cut, other] * smooth[item, cut]
        widest = max(widest, high - low)
    best, best_unit, best_gain = np.zeros((items, cuts), np.int64), widest, -1e30
    for halves in range(2, 2 * most_points + 3):
        points = halves / 2  # that the widest item's range comes to
        steps, unit = np.zeros((items, cuts), np.int64), widest / points
        gain = _descend(steps, pull.copy(), curvature, unit, most_cuts, most_points)
        if gain - POINT_COST * points > best_gain:
            best, best_unit, best_gain = steps, unit, gain - POINT_COST * points
    return best, best_unit


@subroutine
def _descend(
    steps: Ints, pull: Floats, curvature: Floats, unit: float, most_cuts: int, most_points: int
) -> float:
    """Make the best change while one gains: add points at a cut, or move them to another."""
    items, cuts = steps.shape
    total = 0.0
    while True:
        best, move = 1e-6, (0, 0, 0, 0)
        for item in range(items):
            own = steps[item]
            for source in range(-1, cuts):  # -1 adds points
                held = own[source] if source >= 0 else 0
                if source >= 0 and not held:
                    continue
                for cut in range(cuts):
                    to, away = item * cuts + cut, item * cuts + source
                    slope, bend = pull[to], curvature[to, to]
                    if cut == source or bend < 1e-9:
                        continue
                    if held:
                        slope -= pull[away]
                        bend += curvature[away, away] - 2 * curvature[to, away]
                    sign = 1 if (held or slope) > 0 else -1
                    for size in range(1, (abs(held) or most_points) + 1):
                        change = sign * size
                        lines = (own[cut] == 0) - (own[cut] == -change) - (held == change)
                        gain = unit * change * (slope - unit * change * bend / 2) - CUT_COST * lines
                        if gain > best and _fits(own, source, cut, change, most_cuts, most_points):
                            best, move = gain, (item, source, cut, change)
        item, source, cut, change = move
        if not change:
            return total
        total += best
        for at, by in ((cut, change), (source, -change)):
            if at >= 0:
                steps[item, at] += by
                for other in range(len(pull)):
                    pull[other] -= unit * by * curvature[item * cuts + at, other]


@subroutine
def _fits(steps: Ints, source: int, cut: int, change: int, most_cuts: int, most: int) -> bool:
    level = low = high = lines = 0
    for at in range(len(steps)):
        step = steps[at] + change * ((at == cut) - (at == source))
        level, lines = level + step, lines + (step != 0)
        low, high = min(low, level), max(high, level)
    return lines <= most_cuts and high - low <= most
