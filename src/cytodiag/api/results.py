"""What `compare` and `validate` return."""

from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import pandas as pd

from cytodiag.api.predicting import TrainedModel
from cytodiag.api.views import FolderView
from cytodiag.model.model import Model
from cytodiag.report import cohort_tables, panel, result_tables, terminal
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.report.table import ReportTable
from cytodiag.study.record import Study
from cytodiag.study.updating import run_update
from cytodiag.study.validation import Validation
from cytodiag.summary import cases, curves
from cytodiag.summary.comparison import summarise
from cytodiag.summary.types import (
    Analysis,
    Assessment,
    ComparisonSummary,
    Parts,
    StudySummary,
    UpdateGain,
    ValidationSummary,
)
from cytodiag.summary.update import updated
from cytodiag.summary.validation import summarise_validation

if TYPE_CHECKING:
    from cytodiag.report.document import Document


Analysed = TypeVar("Analysed", bound=Analysis)
Studied = TypeVar("Studied", bound=StudySummary)
Assessed = TypeVar("Assessed", bound=Assessment)


class Result(FolderView[Analysed]):
    """Risks for labelled rows, with a report."""

    @property
    @abstractmethod
    def predictions(self) -> pd.DataFrame:
        """Each row's held-out risk. `row` is its 0-based place in the input."""

    @property
    @abstractmethod
    def missed(self) -> pd.DataFrame:
        """The cases that were most confidently missed."""

    @cached_property
    @abstractmethod
    def _document(self) -> "Document": ...

    def report(self) -> str:
        """The report, as one HTML page that needs no other file."""
        return self._document.html

    def _other_files(self) -> dict[str, bytes]:
        return {
            "predictions.csv": csv_bytes(self.predictions),
            "missed-cases.csv": csv_bytes(self.missed),
            **self._document.files,
        }


class YesOrNoResult(Result[Assessed]):
    @property
    def subgroups(self) -> pd.DataFrame:
        """Performance for each value of `by`, with rates at the model's threshold."""
        return _parts(self.summary["subgroups"])

    @property
    def net_benefit(self) -> pd.DataFrame:
        return indexed(result_tables.net_benefit(self.summary))


class StudyResult(Result[Studied]):
    """What a comparison has for any kind of outcome."""

    command = "compare"
    studies: Sequence[Study]

    @property
    def recommended(self) -> str:
        return self.summary["recommended"]

    @property
    def importance(self) -> pd.DataFrame:
        return indexed(result_tables.importance(self.summary))

    @property
    def panel(self) -> pd.DataFrame:
        """How many folds chose each column, with `features`."""
        return indexed(panel.columns(self.summary["panel"]))

    @property
    def predictions(self) -> pd.DataFrame:
        return cases.study_predictions(*self.studies)


class Comparison(StudyResult[ComparisonSummary], YesOrNoResult[ComparisonSummary]):
    """Classifiers compared by nested cross-validation."""

    def __init__(self, study: Study) -> None:
        self.study, self.studies = study, [study]
        self.summary = summarise(study)

    def __repr__(self) -> str:
        return terminal.comparison(self.summary)

    @property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each model, the highest AUC first, with rates at a risk of 0.5."""
        return indexed(result_tables.leaderboard(self.summary))

    @property
    def operating_points(self) -> pd.DataFrame:
        """Each model's rates at the threshold that it chose inside the folds."""
        return indexed(result_tables.operating_points(self.summary["models"]))

    @property
    def sites(self) -> pd.DataFrame:
        """Performance for each value of `fold_column`."""
        return _parts(self.summary["sites"])

    @property
    def missed(self) -> pd.DataFrame:
        risk = self.study.results[self.recommended].risk.mean(axis=0)
        return cases.missed_cases(self.study.dataset, risk)

    @cached_property
    def _document(self) -> "Document":
        from cytodiag.report import document  # Matplotlib and Jinja are slow to load

        return document.of_comparison(self.summary, curves.comparison_details(self.study))


class Training(Comparison):
    """The study that measured a trained model."""

    command = "train"


class ValidationResult(YesOrNoResult[ValidationSummary]):
    """A saved model measured on another cohort."""

    command = "validate"

    def __init__(self, validation: Validation, update: bool = False) -> None:
        self.validation = validation
        self.summary = summarise_validation(validation)
        if update:
            _, self.summary["update"] = self._update

    def __repr__(self) -> str:
        return terminal.validation(self.summary)

    @property
    def performance(self) -> pd.DataFrame:
        """This cohort beside the estimate from training, with rates at the model's threshold."""
        return indexed(result_tables.against_training(self.summary))

    @property
    def updated_model(self) -> TrainedModel:
        """The model with its risks and its threshold fitted to this cohort."""
        return TrainedModel(self._update[0])

    @cached_property
    def _update(self) -> tuple[Model, UpdateGain]:
        return updated(self.validation, run_update(self.validation))

    @property
    def shift(self) -> pd.DataFrame:
        """How each feature differs from training, the most shifted first."""
        return indexed(cohort_tables.shift(self.summary))

    @property
    def predictions(self) -> pd.DataFrame:
        return cases.validation_predictions(self.validation)

    @property
    def missed(self) -> pd.DataFrame:
        return cases.missed_cases(self.validation.dataset, self.validation.risk)

    @cached_property
    def _document(self) -> "Document":
        from cytodiag.report import document

        return document.of_validation(self.summary, curves.validation_details(self.validation))


def _parts(divided: Parts | None) -> pd.DataFrame:
    return indexed(result_tables.parts(divided)) if divided else pd.DataFrame()


def indexed(table: ReportTable) -> pd.DataFrame:
    return table.frame().set_index(table.columns[0].key)
