"""Cox's partial likelihood with Breslow's rule for ties, and its ridge-penalised maximum."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cytodiag.arrays import Floats, Ints

MOST_STEPS = 50


@dataclass(frozen=True)
class RiskSets:
    """Rows from the longest time down, so that those at risk at any time are the first so many."""

    x: Floats
    event: Floats
    times: Floats  # the distinct times of events, the latest first
    ends: Ints  # the last row that is at risk at each
    events: Floats  # how many each has

    @classmethod
    def of(cls, x: Floats, time: Floats, event: Floats) -> Self:
        order = np.argsort(-time, kind="stable")
        earlier, events = np.unique(-time[event > 0], return_counts=True)
        ends = (-time[order]).searchsorted(earlier, "right") - 1
        return cls(x[order], event[order], -earlier, ends, events.astype(float))

    def fit(self, penalty: float, start: Floats, tolerance: float = 1e-4) -> Floats:
        """By Newton's method, halving any step that overshoots."""

        def loss(weights: Floats) -> Floats:
            score = self.x @ weights
            at_risk = np.logaddexp.accumulate(score)[self.ends]
            return self.events @ at_risk - self.event @ score + penalty * weights @ weights / 2

        weights, ridge = start, (penalty + 1e-10) * np.eye(len(start))
        for _ in range(MOST_STEPS):
            gradient, information = self.derivatives(weights)
            gradient += penalty * weights
            step = np.linalg.solve(information + ridge, gradient)
            if gradient @ step < tolerance:
                return weights - step
            if np.abs(self.x @ step).max() > 1:  # only a long step can overshoot
                before = loss(weights)
                while loss(weights - step) > before:
                    step /= 2
            weights = weights - step
        return weights

    def derivatives(self, weights: Floats) -> tuple[Floats, Floats]:
        """The gradient and the Hessian of minus the log partial likelihood."""
        score = self.x @ weights
        hazard = np.exp(np.maximum(score - score.max(), -500))
        at_risk = hazard.cumsum()[self.ends]
        jumps = np.bincount(self.ends, self.events / at_risk, len(hazard))
        expected = hazard * jumps[::-1].cumsum()[::-1]
        means = (self.x * hazard[:, None]).cumsum(axis=0)[self.ends] / at_risk[:, None]
        spread = (self.x.T * expected) @ self.x - (means.T * self.events) @ means
        return (expected - self.event) @ self.x, spread

    def log_hazard(self, weights: Floats, until: float) -> float:
        """The log of Breslow's cumulative hazard for a row of zeros."""
        early = self.times <= until
        at_risk = np.logaddexp.accumulate(self.x @ weights)[self.ends[early]]
        return float(np.logaddexp.reduce(np.log(self.events[early]) - at_risk))
