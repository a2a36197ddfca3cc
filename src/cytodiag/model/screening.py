"""Finding what is doubtful about new rows, and which of them should get no decision."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Schema
from cytodiag.model.profile import Profile, blank_shares, places_of
from cytodiag.phrases import listing

REACH = 3  # a value is wild this many training ranges beyond the range
WILD_SHARE = 0.01  # of a wide table's columns may be wild, as some always are by chance
CACHED_CELLS = 1 << 20
KINDS = ("", "imputed", "unseen category", "not a number", "outside range", "far outside range")
IMPUTED, UNSEEN, UNREADABLE, OUTSIDE, WILD = range(1, 6)


@dataclass(frozen=True)
class Screening:
    doubts: Ints  # (rows, features); an index into KINDS
    blank: Bools  # (rows,); most of what training rows usually have is missing
    wild: Bools  # (rows,)

    @property
    def refused(self) -> Bools:
        return self.blank | self.wild

    def flags(self, names: list[str]) -> pd.api.extensions.ExtensionArray:
        """Each row's doubts in words. Rows with the same doubts share one text."""
        rows = np.unique(np.flatnonzero(self.doubts > 0) // len(names))
        patterns = self.doubts[rows].view(f"V{len(names)}").ravel()
        _, firsts, places = np.unique(patterns, return_index=True, return_inverse=True)
        codes = np.zeros(len(self.doubts), np.intp)
        codes[rows] = places + 1
        texts = ["", *(self._describe(row, names) for row in rows[firsts])]
        return pd.array(texts, "str").take(codes)

    def _describe(self, row: int, names: list[str]) -> str:
        parts = ["refused: mostly blank"] if self.blank[row] else []
        parts += ["refused: implausible values"] if self.wild[row] else []
        for kind in np.unique(self.doubts[row][self.doubts[row] > 0])[::-1]:
            columns = (names[at] for at in np.flatnonzero(self.doubts[row] == kind))
            parts.append(f"{KINDS[kind]}: {listing(columns, most=40)}")
        return "; ".join(parts)


def screen(
    x: Floats, unseen: Bools | None, unreadable: Bools | None, schema: Schema, profile: Profile
) -> Screening:
    doubts = np.zeros(x.shape, np.int8)
    # Few cells are in doubt, so the finer checks look at those alone.
    rows, columns = _unusual(x, profile)
    values = x[rows, columns]
    numeric = np.array([not feature.categories for feature in schema.features])[columns]
    missing = np.isnan(values)
    outside = numeric & ((values < profile.low[columns]) | (values > profile.high[columns]))
    wild = numeric & _is_wild(values, profile.usual_low[columns], profile.usual_high[columns])
    doubts[rows, columns] = np.select([wild, outside, missing], [WILD, OUTSIDE, IMPUTED])
    for kind, cells in (UNSEEN, unseen), (UNREADABLE, unreadable):
        if cells is not None and cells.any():
            doubts[cells] = kind
    blank, refused = np.zeros((2, len(x)), bool)
    doubted, places = np.unique(rows, return_inverse=True)
    blank[doubted] = blank_shares(x[doubted], profile.missing) > profile.most_blank
    refused[doubted] = np.bincount(places, wild) > WILD_SHARE * x.shape[1]
    return Screening(doubts, blank, refused)


def _unusual(x: Floats, profile: Profile) -> tuple[Ints, Ints]:
    """The rows and columns of cells that are blank or outside the usual range."""
    usual, step = np.empty_like(x, bool), max(1, CACHED_CELLS // len(x))
    for start in range(0, x.shape[1], step):
        some = slice(start, start + step)
        np.greater_equal(x[:, some], profile.usual_low[some], out=usual[:, some])
        usual[:, some] &= x[:, some] <= profile.usual_high[some]
    return places_of(np.logical_not(usual, out=usual))


def _is_wild(values: Floats, low: Floats, high: Floats) -> Bools:
    reach = REACH * np.where(high > low, high - low, np.inf)
    far = (values > high + reach) | (values < low - reach)
    negative = (low >= 0) & (values < 0)
    # A size that never came near zero in training, now a tenth of the smallest: another unit.
    shrunk = (low > 0) & (high < 10 * low) & (values < low / 10)
    return far | negative | shrunk
