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
        rows = np.flatnonzero(self.doubts.any(axis=1))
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
    rows, columns = places_of(~((x >= profile.usual_low) & (x <= profile.usual_high)))
    values = x[rows, columns]
    numeric = np.array([not feature.categories for feature in schema.features])[columns]
    missing = np.isnan(values)
    outside = numeric & ((values < profile.low[columns]) | (values > profile.high[columns]))
    wild = numeric & _is_wild(values, profile.usual_low[columns], profile.usual_high[columns])
    doubts[rows, columns] = np.select([wild, outside, missing], [WILD, OUTSIDE, IMPUTED])
    for kind, cells in (UNSEEN, unseen), (UNREADABLE, unreadable):
        if cells is not None:
            doubts[cells] = kind
    blank = blank_shares(x, profile.missing) > profile.most_blank
    wild_cells = np.bincount(rows[wild], minlength=len(x))
    return Screening(doubts, blank, wild_cells > WILD_SHARE * x.shape[1])


def _is_wild(values: Floats, low: Floats, high: Floats) -> Bools:
    reach = REACH * np.where(high > low, high - low, np.inf)
    far = (values > high + reach) | (values < low - reach)
    negative = (low >= 0) & (values < 0)
    # A size that never came near zero in training, now a tenth of the smallest: another unit.
    shrunk = (low > 0) & (high < 10 * low) & (values < low / 10)
    return far | negative | shrunk
