"""Everything that is needed to judge new cases, and what it says about them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Cases, Dataset, Schema
from cytodiag.model.classifier import Classifier, decide, risks
from cytodiag.model.profile import Profile, profile_of
from cytodiag.model.record import ClassesEstimate, Limits, NestedEstimate, TrainingRecord, Update
from cytodiag.model.screening import Screening, screen


@dataclass(frozen=True)
class Verdicts:
    log_odds: Floats  # NaN where the row is refused
    decision: Bools  # False where refused
    uncertain: Bools  # True where refused
    screening: Screening

    @property
    def risk(self) -> Floats:
        return expit(self.log_odds)


@dataclass(frozen=True)
class Predictor:
    """The answer to one of the outcome's questions: this class, or the rest?"""

    label: str
    prevalence: float  # that the risks stand for
    classifier: Classifier
    estimate: NestedEstimate | None = None
    updates: tuple[Update, ...] = ()  # the earliest first
    limits: Limits | None = None

    @property
    def latest_estimate(self) -> NestedEstimate | None:
        """The one that describes the risks and the threshold as they are now."""
        return self.updates[-1].estimate if self.updates else self.estimate

    @property
    def training_prevalence(self) -> float:
        return self.updates[0].earlier_prevalence if self.updates else self.prevalence


@dataclass(frozen=True)
class Model:
    name: str
    schema: Schema
    profile: Profile
    predictors: tuple[Predictor, ...]
    record: TrainingRecord | None = None
    classes_estimate: ClassesEstimate | None = None  # in place of the predictors' own

    @classmethod
    def of(cls, name: str, dataset: Dataset, classifiers: Sequence[Classifier]) -> Self:
        """Not yet measured."""
        labels = dataset.schema.classes or (dataset.schema.positive,)
        answers = zip(labels, dataset.outcome.questions, classifiers, strict=True)
        predictors = tuple(Predictor(label, own.prevalence, c) for label, own, c in answers)
        return cls(name, dataset.schema, profile_of(dataset), predictors)

    def measured(
        self, estimate: NestedEstimate | ClassesEstimate, record: TrainingRecord | None
    ) -> Self:
        if isinstance(estimate, ClassesEstimate):
            return replace(self, classes_estimate=estimate, record=record)
        predictor = replace(self.predictor, estimate=estimate)
        return replace(self, predictors=(predictor,), record=record)

    @property
    def predictor(self) -> Predictor:
        """The one that a yes-or-no model has."""
        (only,) = self.predictors
        return only

    @property
    def classifier(self) -> Classifier:
        return self.predictor.classifier

    @property
    def holds_rows(self) -> bool:
        members = self.predictors[0].classifier.members
        return any(member.pipeline.family.holds_rows for member in members)

    def levels(self, at: int) -> tuple[str, ...]:
        """What a feature's values 0, 1, ... are called. Empty for a measurement."""
        feature, mean = self.schema.features[at], self.profile.mean[at]
        within = (self.profile.low[at], self.profile.high[at]) == (0, 1)
        # Only zeros and ones reach the greatest variance that their mean allows.
        if feature.categories or not within or self.profile.spread[at] ** 2 < mean - mean**2 - 1e-9:
            return feature.categories
        return ("blank", "marked") if feature.ticked else ("0", "1")

    def judge(self, cases: Cases | Dataset) -> Verdicts:
        """For a yes or no."""
        (only,) = self.judge_each(cases)
        return only

    def judge_each(self, cases: Cases | Dataset) -> list[Verdicts]:
        """For each predictor."""
        screening = screen(cases.x, cases.unseen, cases.unreadable, self.schema, self.profile)
        refused, classifiers = screening.refused, [own.classifier for own in self.predictors]
        # A refused row may overflow on its way through; its result is thrown away.
        with np.errstate(all="ignore"):
            log_odds = np.where(refused, np.nan, self.log_odds(cases.x))
            decision, uncertain = decide(classifiers, expit(log_odds))
        each = zip(log_odds, decision & ~refused, uncertain | refused, strict=True)
        return [Verdicts(*own, screening) for own in each]

    def log_odds(self, x: Floats) -> Floats:
        """(predictors, rows), of risks that sum to one where there are several."""
        own = np.array([predictor.classifier.log_odds(x) for predictor in self.predictors])
        return own if len(own) == 1 else logit(risks(own).clip(1e-15, 1 - 1e-15))
