"""Choosing a family's settings on inner folds, and fitting the winner."""

from dataclasses import dataclass

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.data.outcome import Binary
from cytodiag.fitting.calibration import calibrate, soft_clip
from cytodiag.fitting.pipeline import Pipeline, fit_on_rows, score_candidates
from cytodiag.fitting.plan import Plan, fit_to_size
from cytodiag.fitting.racing import race
from cytodiag.fitting.search import Search


@dataclass(frozen=True)
class Member:
    """One family with its chosen settings, fitted and calibrated."""

    pipeline: Pipeline
    intercept: float
    slope: float

    def log_odds(self, x: Floats) -> Floats:
        return self.intercept + self.slope * soft_clip(self.pipeline.score(x)[0])


@dataclass(frozen=True)
class Tuned:
    member: Member
    held_out: Floats  # its log odds from the inner fits, each for rows that it did not see
    held_out_rows: Ints
    truth: Binary  # theirs
    seed: int
    approximations: tuple[str, ...]


def tune(search: Search, plan: Plan, dataset: Dataset) -> Tuned:
    """The winner has the lowest inner log loss once calibrated. It sees only `plan.train`."""
    search, plan = fit_to_size(search, plan, dataset)
    family, candidates, seed = search.family, search.candidates, plan.seed
    truth, patients = dataset.binary.take(plan.held_out), dataset.patients[plan.held_out]
    finalists, scores = race(
        lambda some, f: score_candidates(family, some, dataset, f.train, f.test, seed, f.panel),
        [family.draft(c, len(plan.train)) if family.draft else c for c in candidates],
        plan.inner,
        truth,
        len(patients) / np.count_nonzero(np.bincount(patients)),
        drops=family.raced,
    )
    intercepts, slopes, losses = calibrate(scores, truth)
    best = int(losses.round(6).argmin())
    winner = candidates[finalists[best]]
    ((_, pipeline),) = fit_on_rows(family, [winner], dataset, plan.train, seed, plan.panel)
    member = Member(pipeline, float(intercepts[best]), float(slopes[best]))
    held_out = member.intercept + member.slope * scores[best]
    return Tuned(member, held_out, plan.held_out, truth, seed, plan.approximations)
