"""Results row by row. They go into files of their own, and never into a report."""

import numpy as np
import pandas as pd

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.model.predictions import called
from cytodiag.study.record import Study
from cytodiag.study.validation import Validation

MOST_MISSED = 100


def study_predictions(*studies: Study) -> pd.DataFrame:
    study, dataset = studies[0], studies[0].dataset
    repeats, ends = study.design.repeats, [f":{label}" for label in dataset.schema.classes] or [""]
    fold_of = np.zeros((repeats, len(dataset.y)), dtype=int)
    for fold in study.folds:
        fold_of[fold.repeat, fold.test] = fold.index
    return pd.DataFrame(
        {
            "row": np.tile(dataset.rows, repeats),
            "repeat": np.repeat(np.arange(repeats), len(dataset.y)),
            "fold": fold_of.ravel(),
            "truth": pd.concat([_truth(dataset)] * repeats, ignore_index=True),
            **{
                name + end: own.results[name].risk.ravel()
                for name in study.results
                for end, own in zip(ends, studies, strict=True)
            },
        }
    )


def validation_predictions(*each: Validation) -> pd.DataFrame:
    first, dataset = each[0], each[0].dataset
    labels = dataset.schema.classes or (dataset.schema.positive,)
    return pd.DataFrame(
        {
            "row": dataset.rows,
            "truth": _truth(dataset),
            **{f"p_{label}": own.risk for label, own in zip(labels, each, strict=True)},
            "decision": called(dataset.schema, [own.decision for own in each], first.refused),
            "uncertain": first.uncertain,
            "refused": first.refused,
        }
    )


def _truth(dataset: Dataset) -> pd.Series:
    """The class's label, or 1 and 0. Empty for a row that was censored before the horizon."""
    if dataset.schema.classes:
        return pd.Series(dataset.schema.classes).take(dataset.outcome.strata).reset_index(drop=True)
    truth = dataset.binary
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


def mistaken_cases(dataset: Dataset, risk: Floats) -> pd.DataFrame:
    """As `missed_cases`, from (classes, rows) risks."""
    labels, truth = np.array(dataset.schema.classes), dataset.outcome.strata
    own, likeliest = risk[truth, np.arange(len(truth))], np.nan_to_num(risk).argmax(axis=0)
    wrong = np.flatnonzero((likeliest != truth) & ~np.isnan(own))
    worst = wrong[np.argsort(own[wrong], kind="stable")][:MOST_MISSED]
    return pd.DataFrame(
        {
            "row": dataset.rows[worst],
            "outcome": labels[truth[worst]],
            "called": labels[likeliest[worst]],
            "p_outcome": own[worst],
        }
    )
