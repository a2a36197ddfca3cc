"""What is known of each row's outcome, in the form that folds, fits and measures take."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Binary:
    """The rows' answers to one yes-or-no question, and how much each row counts."""

    y: Bools
    weights: Floats  # about 1 on average; 0 where the answer is not known

    @classmethod
    def of(cls, y: Bools) -> Self:
        return cls(y, np.ones(len(y)))

    def __len__(self) -> int:
        return len(self.y)

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, y=self.y[rows], weights=self.weights[rows])

    def tiled(self, repeats: int) -> Self:
        return replace(self, y=np.tile(self.y, repeats), weights=np.tile(self.weights, repeats))

    def mean(self, values: Floats | Bools) -> float:
        """Of (rows,) or (repeats, rows) values."""
        return float(np.mean(values @ self.weights) / self.weights.sum())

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

    @classmethod
    def of(cls, y: Bools) -> Self:
        """A plain yes or no."""
        return cls(y.astype(np.intp), np.ones(len(y)))

    def take(self, rows: Ints) -> Self:
        return replace(self, strata=self.strata[rows], weights=self.weights[rows])

    @cached_property
    def questions(self) -> tuple[Binary, ...]:
        return tuple(Binary(self.strata == label, self.weights) for label in self.asked)
