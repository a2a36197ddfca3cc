"""Cutting columns into bins of about equal counts."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.numerics.compiled import exact_kernel, kernel

MOST_BINS = 255


def bin_edges(x: Floats, bins: int) -> Floats:
    """(columns, bins - 1), padded with infinity. A column with few values gets a bin for each."""
    edges = np.full((x.shape[1], bins - 1), np.inf)
    ordered = x.T.copy()
    ordered.sort()
    _place_edges(ordered, edges)
    return edges


def bin_codes(x: Floats, edges: Floats) -> Ints:
    """(columns, rows): how many of its column's edges lie below each value."""
    if edges.ndim != 2 or len(edges) != x.shape[1]:
        raise ValueError("the bins do not fit the columns")
    codes = np.zeros((x.shape[1], len(x)), np.uint8)
    _find_bins(np.ascontiguousarray(x.T), edges, codes)
    return codes


def class_counts(codes: Ints, y: Floats, bins: int) -> Floats:
    """(2, columns, bins): the negative and the positive rows in each bin."""
    columns = len(codes)
    cells = (np.arange(columns)[:, None] * bins + codes).ravel()
    positive = np.bincount(cells, np.tile(y, columns), columns * bins)
    negative = np.bincount(cells, minlength=columns * bins) - positive
    return np.array([negative, positive]).reshape(2, columns, bins)


@kernel
def _place_edges(ordered: Floats, edges: Floats) -> None:
    rows, most = ordered.shape[1], edges.shape[1]
    for column in range(ordered.shape[0]):
        values = ordered[column]
        # A value that fills a bin alone gets one, and the other rows share the bins left.
        gaps = common = common_rows = first = 0
        for row in range(1, rows + 1):
            if row == rows or values[row] > values[row - 1]:
                if (row - first) * (most + 1) > rows:
                    common, common_rows = common + 1, common_rows + row - first
                gaps, first = gaps + (row < rows), row
        placed = start = first = 0
        reach = rows // (most + 1)
        for row in range(1, rows):
            if placed < most and values[row] > values[row - 1]:
                closes = (row - first) * (most + 1) > rows
                if closes:
                    common, common_rows = common - 1, common_rows - (row - first)
                filled = (row - start) * (most + 1 - placed - common)
                ahead = row + reach
                opens = ahead < rows and values[ahead] == values[row]
                full = filled * (1 + opens) >= max(rows - start - common_rows, 1)
                if closes or full or gaps <= most - placed:
                    edges[column, placed] = (values[row - 1] + values[row]) / 2
                    placed, start = placed + 1, row
                gaps, first = gaps - 1, row


@exact_kernel
def _find_bins(columns: Floats, edges: Floats, codes: Ints) -> None:
    # Counting vectorises, which makes it faster than a binary search.
    for column in range(len(columns)):
        for at in range(edges.shape[1]):
            edge = edges[column, at]
            for row in range(columns.shape[1] if edge < np.inf else 0):
                codes[column, row] += edge < columns[column, row]
