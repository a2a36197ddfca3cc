"""The procedure of `cytodiag train` as a scikit-learn classifier."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset, Schema
from cytodiag.data.likeness import join_copies
from cytodiag.data.notes import Notes
from cytodiag.data.outcome import Binary, Outcome
from cytodiag.data.target import read_outcome
from cytodiag.errors import InputError, unknown
from cytodiag.estimators.base import TwoClassEstimator, parameters, seed_from
from cytodiag.fitting.folds import class_patients
from cytodiag.model.model import Model
from cytodiag.model.predictions import prediction_table
from cytodiag.options import Design, ModelOptions, Resources, Scoring
from cytodiag.phrases import counted
from cytodiag.study.lineup import Config, one_model
from cytodiag.study.nested import NestedValidation
from cytodiag.study.runner import running
from cytodiag.summary.performance import aims
from cytodiag.tables.frames import series_column
from cytodiag.tables.question import Question

LEAST_PATIENTS = 2  # of each class: one to learn from while another is held out


@parameters
class DiagnosticClassifier(TwoClassEstimator, ClassifierMixin, BaseEstimator):
    """A tuned and calibrated model, with a threshold that aims for a required sensitivity.

    `fit` does what `cytodiag.train` does for its final model, and the parameters are those of
    `train`. The threshold is the Neyman-Pearson cut of Tong, Feng and Li, so `predict` is not the
    likelier class. It is stored as `threshold_`, beside `supported_sensitivity_` and `positive_`.

    A row that is mostly blank or far out of range is refused. scikit-learn wants an answer for
    every row, so it gets the positive class and, as its risk, the prevalence. `refuse=False`
    scores such rows like any other.

    Parameters
    ----------
    model : str
        "auto", or the name of one family.
    positive : label, optional
        The class to detect. Of two numbers it is by default the larger.
    sensitivity : float
        What the threshold must reach.
    uncertain : (float, float)
        Risks between these are uncertain.
    config : path or dict, optional
        Your own grids to tune on.
    features : int, float or list, optional
        Keep a panel of this many columns; several sizes are tuned.
    allow_patient_rows : bool
        Let auto use families that store patients' rows.
    inner_folds : int
        Folds for tuning.
    refuse : bool
        Whether a row that is mostly blank or far out of range is refused.
    random_state : int, RandomState or None
        The seed of everything random in the fit.
    n_jobs : int, optional
        Cores to use: one by default, and all with -1.
    specificity : float, optional
        Set the threshold to reach this in place of a sensitivity.
    threshold : float, optional
        Call a case positive from this risk in place of a sensitivity.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> X, y = load_breast_cancer(return_X_y=True)  # here 0 is malignant
    >>> model = DiagnosticClassifier(model="logistic", positive=0).fit(X[100:], y[100:])
    >>> model.predict(X[[0, 20]]), model.supported_sensitivity_
    (array([0, 1]), 0.95)
    """

    model: str = "auto"
    positive: Any = None
    sensitivity: float = Design.sensitivity
    uncertain: tuple[float, float] = Design.uncertain
    config: Config = None
    features: Any = None
    allow_patient_rows: bool = False
    inner_folds: int = Design.inner_folds
    refuse: bool = True
    random_state: Any = 0
    n_jobs: int | None = None
    specificity: float | None = None
    threshold: float | None = None

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` names each row's patient, whose rows then stay within one inner fold."""
        options = self.get_params() | {"seed": seed_from(self.random_state)}
        if self.sensitivity == Design.sensitivity:  # not given, so another rule may be
            del options["sensitivity"]
        design, (name, lineup) = Design.of(**options), one_model(ModelOptions.of(**options))
        dataset = self._dataset(X, y, groups)
        with running(
            dataset, Resources.of(jobs=1 if self.n_jobs is None else self.n_jobs)
        ) as runner:
            (classifier,) = NestedValidation(runner, design).final_classifiers(lineup, name)
        self.model_ = Model.of(name, dataset, [classifier])
        self.threshold_ = classifier.cut.risk
        self.supported_sensitivity_ = aims(classifier.cut)["supported_sensitivity"]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities, in the order of `classes_`."""
        risk, _ = self._judge(X)
        return np.where(self.classes_ == self.positive_, risk[:, None], 1 - risk[:, None])

    def predict(self, X: Any) -> np.ndarray:
        """The positive class where the risk reaches `threshold_`."""
        _, decision = self._judge(X)
        second = decision == (self.classes_[1] == self.positive_)
        return self.classes_[second.astype(int)]

    def predict_table(
        self, X: Any, prevalence: float | None = None, explain: bool = False
    ) -> pd.DataFrame:
        """The table of `cytodiag predict`: risk, decision, `uncertain` and `flags`."""
        cases = self._read_cases(X)
        table = prediction_table(
            self.model_, cases, Scoring.of(prevalence=prevalence, explain=explain)
        )
        return table.set_axis(X.index) if isinstance(X, pd.DataFrame) else table

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def _dataset(self, X: Any, y: Any, groups: Any) -> Dataset:
        x, second = self._read_training(X, y)
        labels = self.classes_.tolist()
        place = _positive_place(labels, self.positive)
        self.positive_, y = labels[place], second == place
        patients = (
            join_copies(x, np.arange(len(x))) if groups is None else _patients(groups, len(x))
        )
        if (fewest := min(class_patients(Binary.of(y), patients))) < LEAST_PATIENTS:
            raise InputError(
                f"Too few cases: one class has {counted(fewest, 'patient')}, and tuning needs at "
                f"least {LEAST_PATIENTS} of each."
            )
        schema = Schema(self.features_, "y", str(labels[place]), str(labels[1 - place]))
        return Dataset("X", schema, x, Outcome.of(y), patients, np.arange(len(x)), len(x))

    def _judge(self, X: Any) -> tuple[Floats, Bools]:
        """Each row's risk, and whether it is called positive."""
        cases = self._read_cases(X)
        if not self.refuse:
            risk = expit(self.model_.classifier.log_odds(cases.x))
            return risk, self.model_.classifier.decide(risk)[0]
        verdicts = self.model_.judge(cases)
        if (refused := verdicts.screening.refused).any():
            warnings.warn(
                f"Refused as mostly blank or implausible: {counted(refused.sum(), 'row')}. Such a "
                f"row is called {self.positive_!r}, to be safe. predict_table gives the reasons.",
                stacklevel=3,
            )
        return np.where(
            refused, self.model_.predictor.prevalence, verdicts.risk
        ), verdicts.decision | refused


def _positive_place(labels: list[Any], positive: Any) -> int:
    if positive is not None:
        if positive not in labels:
            raise unknown("class", positive, map(repr, labels))
        return labels.index(positive)
    if not isinstance(labels[0], str):
        return 1
    try:  # sorted order would make "healthy" the positive class beside "cancer"
        return int(read_outcome(series_column("y", pd.Series(labels)), (), Notes()).y[1])
    except Question as error:
        choices = " or ".join(f"positive={label!r}" for label in labels)
        raise InputError(f"Which class should the model detect? Give {choices}.") from error


def _patients(groups: Any, rows: int) -> Ints:
    if np.shape(groups) != (rows,) or pd.isna(groups).any():
        raise InputError(f"groups must name a patient for each of the {rows} rows.")
    return pd.factorize(pd.Series(groups))[0]
