"""What `compare` and `validate` return for several classes."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cytodiag.api.results import Result, StudyResult, indexed
from cytodiag.report import classes, cohort_tables
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation
from cytodiag.summary import cases
from cytodiag.summary.characteristics import characteristics
from cytodiag.summary.classes import ScoredClasses, summarise_classes, summarise_classes_validation
from cytodiag.summary.comparison import folded_sample
from cytodiag.summary.types import ClassesComparisonSummary, ClassesValidationSummary

if TYPE_CHECKING:
    from cytodiag.report.document import Document


class ClassesComparison(StudyResult[ClassesComparisonSummary]):
    """Classifiers of several classes, compared by nested cross-validation."""

    def __init__(self, studies: Sequence[Study]) -> None:
        self.studies, self.summary = studies, summarise_classes(studies)

    def __repr__(self) -> str:
        return classes.comparison_text(self.summary)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, the highest mean AUC first."""
        return indexed(classes.leaderboard(self.summary))

    @property
    def classes(self) -> pd.DataFrame:
        """The recommended model's measures for each class against the rest."""
        return indexed(classes.by_class(self.summary["models"][self.recommended]))

    @property
    def confusion(self) -> pd.DataFrame:
        """What the recommended model called the rows of each class."""
        return pd.DataFrame(self.summary["models"][self.recommended]["confusion"]).T

    @property
    def missed(self) -> pd.DataFrame:
        return cases.mistaken_cases(self.studies[0].dataset, self._scored.risk.mean(axis=1))

    @property
    def _scored(self) -> ScoredClasses:
        samples = [folded_sample(study) for study in self.studies]
        return ScoredClasses.held_out(self.studies, samples, self.recommended)

    @cached_property
    def _document(self) -> "Document":
        from cytodiag.report import document

        features = characteristics(self.studies[0].dataset)
        return document.of_classes(self.summary, self._scored.plots(), features)


class ClassesTraining(ClassesComparison):
    command = "train"


class ClassesValidation(Result[ClassesValidationSummary]):
    """A saved model of several classes, measured on another cohort."""

    command = "validate"

    def __init__(self, validations: Sequence[Validation]) -> None:
        self.validations, self.summary = validations, summarise_classes_validation(validations)

    def __repr__(self) -> str:
        return classes.validation_text(self.summary)

    @property
    def performance(self) -> pd.DataFrame:
        """This cohort beside the estimate from training."""
        return indexed(classes.against_training(self.summary))

    @property
    def classes(self) -> pd.DataFrame:
        return indexed(classes.by_class(self.summary["performance"]))

    @property
    def confusion(self) -> pd.DataFrame:
        return pd.DataFrame(self.summary["performance"]["confusion"]).T

    @property
    def shift(self) -> pd.DataFrame:
        return indexed(cohort_tables.shift(self.summary))

    @property
    def predictions(self) -> pd.DataFrame:
        return cases.validation_predictions(*self.validations)

    @property
    def missed(self) -> pd.DataFrame:
        risk = np.array([own.risk for own in self.validations])
        return cases.mistaken_cases(self.validations[0].dataset, risk)

    @cached_property
    def _document(self) -> "Document":
        from cytodiag.report import document

        scored = ScoredClasses.validated(self.validations).without_refused()
        features = characteristics(self.validations[0].dataset)
        return document.of_classes_validation(self.summary, scored.plots(), features)
