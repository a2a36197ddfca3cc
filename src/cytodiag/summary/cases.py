"""Results row by row. They go into files of their own, and never into a report."""

import numpy as np
import pandas as pd

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.data.outcome import Binary
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation

MOST_MISSED = 100


def study_predictions(study: Study) -> pd.DataFrame:
    dataset = study.dataset
    repeats = study.design.repeats
    fold_of = np.zeros((repeats, len(dataset.y)), dtype=int)
    for fold in study.folds:
        fold_of[fold.repeat, fold.test] = fold.index
    return pd.DataFrame(
        {
            "row": np.tile(dataset.rows, repeats),
            "repeat": np.repeat(np.arange(repeats), len(dataset.y)),
            "fold": fold_of.ravel(),
            "truth": _truth(dataset.binary.tiled(repeats)),
            **{name: result.risk.ravel() for name, result in study.results.items()},
        }
    )


def validation_predictions(validation: Validation) -> pd.DataFrame:
    dataset, refused = validation.dataset, validation.refused
    labels = np.where(validation.decision, dataset.schema.positive, dataset.schema.negative)
    return pd.DataFrame(
        {
            "row": dataset.rows,
            "truth": _truth(dataset.binary),
            f"p_{dataset.schema.positive}": validation.risk,
            "decision": pd.Series(labels).mask(refused),
            "uncertain": validation.uncertain,
            "refused": refused,
        }
    )


def _truth(truth: Binary) -> pd.Series:
    """Empty for a row that was censored before the horizon."""
    answers = pd.Series(truth.y.astype(int))
    return answers.astype("Int64").where(truth.known) if truth.follow_up else answers


def missed_cases(dataset: Dataset, risk: Floats) -> pd.DataFrame:
    """The rows whose risk was furthest on the wrong side of 0.5. Their labels deserve a look."""
    wrong = np.flatnonzero(np.where(dataset.y, risk < 0.5, risk >= 0.5) & dataset.binary.known)
    worst = wrong[np.argsort(-np.abs(risk - dataset.y)[wrong], kind="stable")][:MOST_MISSED]
    return pd.DataFrame(
        {
            "row": dataset.rows[worst],
            "outcome": np.where(dataset.y[worst], dataset.schema.positive, dataset.schema.negative),
            f"p_{dataset.schema.positive}": risk[worst],
        }
    )
