"""What is known of each row's outcome, in the form that folds, fits and measures take."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.survival import FollowUp

CENSORED = 2  # the stratum of the rows whose follow-up ended before the horizon


@dataclass(frozen=True)
class Binary:
    """The rows' answers to one yes-or-no question, and how much each row counts."""

    y: Bools
    weights: Floats  # about 1 on average; 0 where the answer is not known
    follow_up: FollowUp | None = None  # where the question is "the event by the horizon?"

    @classmethod
    def of(cls, y: Bools) -> Self:
        return cls(y, np.ones(len(y)))

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Bools) -> Self:
        follow_up = self.follow_up and self.follow_up.take(rows)
        return replace(self, y=self.y[rows], weights=self.weights[rows], follow_up=follow_up)

    def within(self, rows: Ints | Bools) -> Self:
        """These rows as a cohort of their own, which may have been followed for longer or less."""
        own = self.take(rows)
        return replace(own, weights=own.follow_up.weights()) if own.follow_up else own

    def tiled(self, repeats: int) -> Self:
        return self.take(np.tile(np.arange(len(self)), repeats))

    def mean(self, values: Floats | Bools) -> float:
        """Of (rows,) or (repeats, rows) values."""
        return float(np.mean(values @ self.weights) / self.weights.sum())

    @property
    def known(self) -> Bools:
        return self.weights > 0

    @property
    def totals(self) -> tuple[float, float]:
        """The weights of the positive rows and of the negative ones."""
        return float(self.weights[self.y].sum()), float(self.weights[~self.y].sum())

    @property
    def prevalence(self) -> float:
        return self.mean(self.y)


@dataclass(frozen=True)
class Outcome:
    """Folds are dealt by `strata`, and the engine then answers one of `questions` at a time."""

    strata: Ints  # each row's class
    weights: Floats
    asked: tuple[int, ...] = (1,)  # the classes that are each told from the rest
    follow_up: FollowUp | None = None

    @classmethod
    def of(cls, y: Bools) -> Self:
        """A plain yes or no."""
        return cls(y.astype(np.intp), np.ones(len(y)))

    @classmethod
    def by_horizon(cls, follow_up: FollowUp) -> Self:
        strata = np.where(follow_up.censored, CENSORED, follow_up.positive)
        return cls(strata, follow_up.weights(), follow_up=follow_up)

    def take(self, rows: Ints) -> Self:
        follow_up = self.follow_up and self.follow_up.take(rows)
        return replace(
            self, strata=self.strata[rows], weights=self.weights[rows], follow_up=follow_up
        )

    def learnt_from(self, train: Ints) -> Self:
        """With weights that owe nothing to the other rows, which get none."""
        if not self.follow_up:
            return self
        weights = np.zeros(len(self.weights))
        weights[train] = self.follow_up.take(train).weights()
        return replace(self, weights=weights)

    @cached_property
    def questions(self) -> tuple[Binary, ...]:
        return tuple(Binary(self.strata == k, self.weights, self.follow_up) for k in self.asked)
