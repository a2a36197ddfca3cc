"""Tuned families made into one rule that gives a risk and a decision."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, softmax

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.tuning import Member, Tuned
from cytodiag.model.blend import blend
from cytodiag.model.threshold import Cut, Scores
from cytodiag.options import Design

# A risk this far below the threshold still counts as reaching it. Rounding differs between a batch
# and a single row, and the threshold can be the very risk that a tree's leaf gives.
ROUNDING = 1e-9


@dataclass(frozen=True)
class Classifier:
    members: tuple[Member, ...]
    weights: tuple[float, ...]
    intercept: float
    cut: Cut
    uncertain: tuple[float, float]

    def log_odds(self, x: Floats) -> Floats:
        return self.combine([member.log_odds(x) for member in self.members])

    def combine(self, member_log_odds: Sequence[Floats]) -> Floats:
        return self.intercept + np.array(self.weights) @ np.array(member_log_odds)

    def decide(self, risk: Floats) -> tuple[Bools, Bools]:
        """Which rows are called positive, and which should be referred as uncertain."""
        decision = reaches(risk, self.cut.risk)
        low, high = self.uncertain
        return decision, ((low < risk) & (risk < high)) | (decision != (risk >= 0.5))


def risks(log_odds: Floats) -> Floats:
    """From each question's log odds, along the first axis. Several classes' risks sum to one."""
    return expit(log_odds) if len(log_odds) == 1 else softmax(log_expit(log_odds), axis=0)


def decide(classifiers: Sequence[Classifier], risk: Floats) -> tuple[Bools, Bools]:
    """For (questions, rows) risks. Of several classes the likeliest is called."""
    if len(classifiers) == 1:
        return classifiers[0].decide(risk)
    low, high = classifiers[0].uncertain
    unsure = ((low < risk) & (risk < high)).any(axis=0) | (risk.max(axis=0) < 0.5)
    called = risk.round(12).argmax(axis=0) == np.arange(len(risk))[:, None]
    return called, np.tile(unsure, (len(risk), 1))


def reaches(risk: Floats, threshold: Floats | float) -> Bools:
    return risk >= threshold * (1 - ROUNDING)


def assemble(tuned: Sequence[Tuned], dataset: Dataset, design: Design) -> tuple[Classifier, Scores]:
    """Weights and threshold come from the inner out-of-fold predictions alone.

    Every outer fold and the final model go through `tune` and then this function, so the procedure
    that was measured is the one that is saved.
    """
    rows, log_odds = tuned[0].held_out_rows, np.array([one.held_out for one in tuned])
    truth, patients = tuned[0].truth, dataset.patients[rows]
    weights: Floats = np.ones(1)
    intercept = 0.0
    if len(tuned) > 1:
        weights, intercept = blend(log_odds, truth, len(rows) / len(np.unique(patients)))
    scores = Scores.of(intercept + weights @ log_odds, truth, patients, tuned[0].seed)
    members, cut = tuple(one.member for one in tuned), scores.cut(*design.aim)
    return Classifier(members, tuple(weights.tolist()), intercept, cut, design.uncertain), scores
