"""How alike rows are: those that share a value, and those that are copies of one another."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from cytodiag.arrays import Bools, Floats, Ints

MOST_ROWS, MOST_COLUMNS = 20_000, 40
MOST_PAIRS, FEWEST_PAIRS = 2000, 6
MOST_COPIES = 20  # more equal rows than this are a common finding, such as all zeros


class Likeness(NamedTuple):
    """How much rows that share a value differ, where 1 is as much as other rows do."""

    features: float = 1.0
    outcome: float = 1.0
    z: float = 0.0  # standard errors between `features` and 1

    @property
    def plain(self) -> bool:
        return self.z > 5 and (self.features < 0.5 or (self.features < 0.8 and self.outcome < 0.2))

    @property
    def doubtful(self) -> bool:
        return self.z > 5 and self.features < (0.8 if self.z > 8 else 0.7)


class RankedRows:
    """A table's features as ranks, to compare its rows by. Copied rows count once."""

    def __init__(self, columns: Mapping[str, Floats], y: Bools, copies: Ints) -> None:
        self.names = list(columns)[:: -(-len(columns) // MOST_COLUMNS) or 1]
        frame = pd.DataFrame(
            np.array([y[:MOST_ROWS], *(columns[n][:MOST_ROWS] for n in self.names)]).T
        )
        ranks = frame.rank()
        self.scores = ((ranks - ranks.mean()) / ranks.std()).to_numpy()
        self.shuffled = np.random.default_rng(0).permutation(
            np.unique(copies[:MOST_ROWS], return_index=True)[1]
        )

    def likeness(self, name: str, keys: Floats) -> Likeness:
        """Rows with equal keys, against rows with neighbouring keys.

        Equal measurements go with like rows too, but no more than nearly equal ones do.
        """
        order = self.shuffled[np.argsort(keys[self.shuffled], kind="stable")]
        steps = np.diff(keys[order])
        same, near = (np.flatnonzero(pairs) for pairs in (steps == 0, steps > 0))
        others = [at for at, other in enumerate(self.names, 1) if other != name]
        if min(len(same), len(near)) < FEWEST_PAIRS or not others:
            return Likeness()
        within, between = (self._gaps(order, pairs)[:, [0, *others]] for pairs in (same, near))
        # The constant spares a column that follows the keys, such as the same in another unit.
        usual = _mean(between) + 0.1
        ratios = (_mean(within) + 0.1) / usual
        # A visit's number differs more within a patient than between two, and is no evidence.
        counted = ratios < 1 + 3 / np.sqrt(min(len(within), len(between)))
        counted[0] = False
        if counted.sum() < 2:
            return Likeness()
        within, between = (_mean((gaps / usual)[:, counted].T) for gaps in (within, between))
        error = np.sqrt(within.var() / len(within) + between.var() / len(between)) + 1e-9
        z = (between.mean() - within.mean()) / error
        return Likeness(float(ratios[counted].mean()), float(ratios[0]), float(z))

    def _gaps(self, order: Ints, pairs: Ints) -> Floats:
        pairs = pairs[:: -(-len(pairs) // MOST_PAIRS)]
        return (self.scores[order[pairs]] - self.scores[order[pairs + 1]]) ** 2 / 2


def _mean(gaps: Floats) -> Floats:
    """Of each column. One with nothing to compare counts as unrelated rows would."""
    known = (~np.isnan(gaps)).sum(axis=0)
    return np.where(known, np.nansum(gaps, axis=0) / np.maximum(known, 1), 1)


def join_copies(x: Floats, patients: Ints) -> Ints:
    """Patient codes in which copied rows are one patient, since each gives its twin away.

    Rows that could agree by chance stay apart.
    """
    twins = equal_rows(x)
    if twins.max() + 1 == len(x):
        return patients
    first = np.unique(twins, return_index=True)[1]
    sizes = np.bincount(twins)
    crossing = np.bincount(twins, patients != patients[first][twins]) > 0
    expected = _expected_twins(x[first])
    unlikely = expected < 0.05
    copied = crossing & unlikely & (sizes <= MOST_COPIES)
    if copied.sum() < max(1, 10 * expected[unlikely].sum(), 1 + (expected[unlikely].sum() > 0.002)):
        return patients
    if _near_twins(x[first[unlikely]]) > copied.sum():
        return patients
    copied = (expected < 0.5) & (sizes <= MOST_COPIES)  # where rows were copied, so were these
    return _merged(patients, np.where(copied[twins], twins, len(x) + np.arange(len(x))))


def _expected_twins(x: Floats) -> Floats:
    """How many others would equal each of these different rows if the columns were independent."""
    expected = np.full(len(x), float(len(x)))
    for values in x.T:
        codes = pd.factorize(values, use_na_sentinel=False)[0]
        # Blanks come together, so their agreeing is no evidence.
        expected *= np.where(np.isnan(values), 1, (np.bincount(codes)[codes] - 0.5) / len(x))
    return expected


def _near_twins(x: Floats) -> int:
    """Rows that differ in one column only. Where chance makes twins, it makes more of these."""
    hashes = _hashes(x)
    total = hashes.sum(axis=1)
    return max(len(x) - len(pd.unique(total - own)) for own in hashes.T[:MOST_COLUMNS])


def _merged(one: Ints, other: Ints) -> Ints:
    """Codes that are equal wherever a chain of equal codes in either joins two rows."""
    codes = pd.Series(one)
    while not (
        joined := codes.groupby(other).transform("min").groupby(one).transform("min")
    ).equals(codes):
        codes = joined
    return pd.factorize(codes)[0]


def equal_rows(x: Floats) -> Ints:
    """One code for each set of equal rows."""
    blocks = np.array_split(x, 1 + x.size // 100_000)  # small enough to stay in the cache
    return pd.factorize(np.concatenate([_hashes(block).sum(axis=1) for block in blocks]))[0]


def _hashes(x: Floats) -> Ints:
    weights = pd.util.hash_array(np.arange(x.shape[1])) | 1
    return pd.util.hash_array(x.ravel()).reshape(x.shape) * weights
