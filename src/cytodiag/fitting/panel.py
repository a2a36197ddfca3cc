"""A short panel: which of the user's own columns to keep, judged on some training rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.declaring import entries
from cytodiag.errors import InputError
from cytodiag.families.family import places_by
from cytodiag.families.settings import FEATURES
from cytodiag.fitting.encoding import categorical_of, fit_encoder
from cytodiag.numerics.chi_square import best_columns, rank_in_turns
from cytodiag.numerics.logistic import fit_logistic

PENALTY = 5.0  # on standardised columns
EXTRA_TERM = 2.0  # what a column's statistic pays for each further category, as in Akaike's rule
MOST_ROWS, MOST_SIZES = 10_000, 30
ONE_BY_ONE = 20  # columns; after these, each step adds a tenth more


@dataclass(frozen=True)
class Panel:
    """What the user asked for. One order of the columns serves every size."""

    sizes: tuple[int | float | str, ...]  # counts, shares or "all"
    selection: str = "forward"

    @classmethod
    def of(cls, features: Any, selection: str | None) -> Self:
        several = isinstance(features, list | tuple | range)
        sizes = tuple(features) if several else (features,)
        if not 0 < len(sizes) <= MOST_SIZES or not all(map(FEATURES.accepts, sizes)):
            raise InputError(
                f"--features must be {FEATURES.expects}, or up to {MOST_SIZES} of those, not "
                f"{','.join(entries(sizes))!r}."
            )
        return cls(sizes, selection or cls.selection)

    def counts(self, dataset: Dataset) -> list[int]:
        """The sizes as numbers of columns, rising. The reference's come on top."""
        free = np.arange(len(dataset.schema.columns) - len(reference_columns(dataset)))
        return sorted({len(best_columns(free, size)) for size in self.sizes})

    def choose(self, dataset: Dataset, rows: Ints) -> list[Ints]:
        """For each of `counts`, the numbers of the features to keep."""
        counts, forced = self.counts(dataset), reference_columns(dataset)
        owners = np.array(dataset.schema.owners)
        order = list(range(len(dataset.schema.columns)))
        if most := max((n for n in counts if n + len(forced) < len(order)), default=0):
            x, source, labels = _standardised(dataset, rows[:: -(-len(rows) // MOST_ROWS)])
            rank = _forward if self.selection == "forward" else _by_chi_square
            chosen = rank(x, owners[source], labels, forced, len(forced) + most)
        else:
            chosen = forced
        order = list(dict.fromkeys([*chosen, *order]))
        return [np.flatnonzero(np.isin(owners, order[: len(forced) + n])) for n in counts]


def reference_columns(dataset: Dataset) -> list[int]:
    """The places in `Schema.columns` of those that every panel has."""
    schema, named = dataset.schema, {column.feature.name for column in dataset.reference}
    return sorted(
        {at for name, at in zip(schema.names, schema.owners, strict=True) if name in named}
    )


def _standardised(dataset: Dataset, rows: Ints) -> tuple[Floats, Ints, Floats]:
    """Normal scores, the feature behind each, and (questions, rows) labels."""
    outcome, categorical = dataset.outcome.take(rows), categorical_of(dataset.schema.features)
    follow_up = outcome.follow_up
    labels = np.array(
        [follow_up.fractions()] if follow_up else [q.y for q in outcome.questions], float
    )
    encoder, x = fit_encoder(dataset.x[rows], labels[0], categorical, "rank", "one-hot")
    return x, encoder.source, labels


def _by_chi_square(
    x: Floats, owners: Ints, labels: Floats, forced: list[int], count: int
) -> list[int]:
    """Each column alone, as in Gad's paper. Several classes take turns."""
    ranked = owners[rank_in_turns(x, labels)]
    return list(dict.fromkeys([*forced, *ranked.tolist()]))[:count]


def _forward(x: Floats, owners: Ints, labels: Floats, forced: list[int], count: int) -> list[int]:
    """Add the column that a ridge logistic model of those chosen lacks most, by the score test.

    A column that repeats a chosen one explains nothing further, and so is passed over.
    """
    chosen, squares = list(forced), x * x
    terms = places_by(owners.tolist(), lambda owner: owner)
    several = [places for places in terms.values() if len(places) > 1]
    while len(chosen) < count:
        design = np.column_stack([np.ones(len(x)), x[:, np.isin(owners, chosen)]])
        gains = np.sum([_gains(design, x, squares, y, several) for y in labels], axis=0)
        ranked = dict.fromkeys(owners[np.argsort(-gains.round(9), kind="stable")].tolist())
        step = 1 if len(chosen) < ONE_BY_ONE else len(chosen) // 10
        chosen += [owner for owner in ranked if owner not in chosen][:step]
    return chosen[:count]


def _gains(
    design: Floats, x: Floats, squares: Floats, y: Floats, several: Sequence[list[int]]
) -> Floats:
    """The score statistic for adding each of `x`. Those of one of `several` are tested together."""
    penalty = np.append(0.01, np.full(design.shape[1] - 1, PENALTY))
    risk = expit(design @ fit_logistic(design, y, penalty, np.zeros(len(penalty))))
    weights = risk * (1 - risk)
    shared = (design.T * weights) @ x
    explained = np.linalg.solve((design.T * weights) @ design + np.diag(penalty), shared)
    pull = (y - risk) @ x
    gains = pull**2 / (weights @ squares + PENALTY - (shared * explained).sum(axis=0))
    for own in several:
        left = (x[:, own].T * weights) @ x[:, own] - shared[:, own].T @ explained[:, own]
        solved = np.linalg.solve(
            left + PENALTY * np.eye(len(own)), np.column_stack([pull[own], left])
        )
        freedom = np.trace(solved[:, 1:])
        gains[own] = pull[own] @ solved[:, 0] - EXTRA_TERM * max(freedom - 1, 0)
    return gains
