"""Recalibrating a saved model on another cohort, and measuring that by cross-validation."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Bools, Floats
from cytodiag.errors import InputError
from cytodiag.fitting.calibration import LEAST_SLOPE
from cytodiag.fitting.folds import class_patients, deal
from cytodiag.model.classifier import Classifier
from cytodiag.model.threshold import Cut, Scores
from cytodiag.stats import ranking
from cytodiag.stats.calibration import calibration
from cytodiag.stats.intervals import ends, point_value
from cytodiag.stats.samples import Sample
from cytodiag.study.validation import Validation

FOLDS, SEED = 10, 0
FEWEST, FOR_SLOPE = 10, 25  # patients of each class: for any update, and for a new slope


@dataclass(frozen=True)
class Refit:
    """The new log odds are `intercept + slope *` the old."""

    intercept: float
    slope: float
    cut: Cut

    def applied(self, classifier: Classifier) -> Classifier:
        """Folded into the blend, so that all that reads a classifier sees the new risks."""
        return replace(
            classifier,
            weights=tuple(self.slope * weight for weight in classifier.weights),
            intercept=self.intercept + self.slope * classifier.intercept,
            cut=self.cut,
        )


@dataclass(frozen=True)
class Updating:
    """The refit on all scored rows, and those rows' results from refits that never saw them."""

    refit: Refit
    risk: Floats
    decision: Bools
    uncertain: Bools
    cuts: tuple[Cut, ...]  # each fold's


def run_update(validation: Validation) -> Updating:
    dataset, classifier, rows = validation.dataset, validation.model.classifier, ~validation.refused
    if bool(dataset.schema.horizon) != bool(validation.model.schema.horizon):
        raise InputError("--update keeps what a model predicts, so leave out --time and --horizon.")
    sample = Sample(dataset.binary, dataset.patients).subset(rows)
    log_odds = validation.model.judge(dataset).log_odds[rows]
    _check(sample, log_odds)
    # Not stratified: folds that all had the cohort's prevalence would hide the intercept's error.
    fold_of = deal(np.zeros_like(sample.y), sample.patients, FOLDS, SEED)
    risk, cuts = np.empty(len(log_odds)), []
    decision, uncertain = np.empty_like(sample.y), np.empty_like(sample.y)
    for fold in range(FOLDS):
        test = fold_of == fold
        own = refit(sample.subset(~test), log_odds[~test], classifier.cut)
        risk[test] = expit(own.intercept + own.slope * log_odds[test])
        decision[test], uncertain[test] = own.applied(classifier).decide(risk[test])
        cuts.append(own.cut)
    return Updating(refit(sample, log_odds, classifier.cut), risk, decision, uncertain, tuple(cuts))


def refit(sample: Sample, log_odds: Floats, old: Cut) -> Refit:
    """A new intercept and threshold, and a new slope if its interval excludes 1."""
    slope, low, high = ends(calibration(sample, expit(log_odds)[None])["slope"])
    shown = (high < 1 or low > 1) and min(
        class_patients(sample.truth, sample.patients)
    ) >= FOR_SLOPE
    slope = max(slope, LEAST_SLOPE) if shown else 1.0
    intercept = point_value(calibration(sample, expit(slope * log_odds)[None])["intercept"])
    scores = Scores.of(intercept + slope * log_odds, sample.truth, sample.patients, SEED)
    return Refit(intercept, slope, scores.cut(old.rule, old.aim))


def _check(sample: Sample, log_odds: Floats) -> None:
    if (rarer := min(class_patients(sample.truth, sample.patients))) < FEWEST:
        raise InputError(
            f"--update needs {FEWEST} scored patients of each class, and the smaller class has "
            f"{rarer}. Leave it out to measure the model as it is."
        )
    if (auc := ranking.auc(sample.truth, log_odds)) <= 0.5:
        raise InputError(
            f"The model does no better than chance here (AUC {auc:.3f}), and --update cannot mend "
            "that. The outcome's coding may be reversed (--positive)."
        )
