"""Follow-up times, and what Kaplan and Meier's estimator makes of them.

A row is censored if its follow-up ended without the event before the horizon. At equal times,
events come first.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class FollowUp:
    time: Floats  # to the event, or to the last contact
    event: Bools  # at any time
    horizon: float

    def take(self, rows: Ints | Bools) -> Self:
        return replace(self, time=self.time[rows], event=self.event[rows])

    @property
    def positive(self) -> Bools:
        return self.event & (self.time <= self.horizon)

    @property
    def censored(self) -> Bools:
        return ~self.event & (self.time < self.horizon)

    @property
    def event_free(self) -> Bools:
        return ~(self.positive | self.censored)

    def risk(self, by: Floats | float, among: Bools | None = None) -> Floats:
        """The chance of the event by these times."""
        times, places = self._steps
        counted = np.ones(len(places), bool) if among is None else among
        at_risk = self._count(counted)[::-1].cumsum()[::-1]
        survival = np.cumprod(1 - self._count(counted & self.event) / np.maximum(at_risk, 1))
        return 1 - np.append(1, survival)[times.searchsorted(by, "right")]

    def followed(self, until: Floats | float) -> Floats:
        """The chance that follow-up would last so long: the estimator with its roles reversed."""
        times, places = self._steps
        at_risk = np.bincount(places)[::-1].cumsum()[::-1] - self._count(self.event)
        staying = np.cumprod(1 - self._count(~self.event) / np.maximum(at_risk, 1))
        return np.append(1, staying)[times.searchsorted(until, "left")]

    def weights(self) -> Floats:
        """Each known row also stands for those like it who were censored earlier.

        Where all who had no event were censored, nobody can stand for them and nothing is known.
        """
        if self.censored.any() and not self.event_free.any():
            return np.zeros(len(self.time))
        chance = self.followed(np.minimum(self.time, self.horizon))
        return np.where(self.censored, 0, 1 / chance)

    def fractions(self) -> Floats:
        """1 and 0 where the answer is known, and else the risk in the time that was left."""
        free = 1 - self.risk(self.time[self.censored])
        labels = self.positive.astype(float)
        labels[self.censored] = 1 - (1 - self.risk(self.horizon)) / free
        return labels

    @cached_property
    def _steps(self) -> tuple[Floats, Ints]:
        return np.unique(self.time, return_inverse=True)

    def _count(self, rows: Bools) -> Floats:
        times, places = self._steps
        return np.bincount(places, rows, len(times)).astype(float)
