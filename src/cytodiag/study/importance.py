"""How much a fold's model relies on each feature, measured on that fold's held-out rows."""

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier
from cytodiag.numerics.chi_square import rank_columns
from cytodiag.numerics.logodds import expit

MOST_FEATURES = 60
MOST_ROWS = 2000  # of a fold


def features_to_measure(dataset: Dataset) -> Ints:
    """All, or on a wide table those most tied to the outcome. This choice feeds no model."""
    if dataset.x.shape[1] <= MOST_FEATURES:
        return np.arange(dataset.x.shape[1])
    step = -(-len(dataset.y) // MOST_ROWS)
    x, y = np.nan_to_num(dataset.x[::step]), dataset.y[::step].astype(float)
    return np.sort(rank_columns(x, y)[:MOST_FEATURES])


def brier_rises(
    dataset: Dataset, classifier: Classifier, fold: Fold, features: Ints, seed: int
) -> Floats:
    """The rise in Brier score when a feature takes its values from random training rows."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(fold.test)[:MOST_ROWS]
    donors = dataset.x[rng.choice(fold.train, len(rows))]
    x, y = dataset.x[rows], dataset.y[rows]

    def briers(tables: Floats) -> Floats:
        risk = expit(classifier.log_odds(tables.reshape(-1, x.shape[1])))
        return ((risk.reshape(-1, len(y)) - y) ** 2).mean(axis=1)

    rises = []
    for some in np.array_split(features, min(len(features), 1 + len(features) * x.size // 10**6)):
        tables = np.repeat(x[None], len(some), axis=0)
        tables[np.arange(len(some)), :, some] = donors[:, some].T
        rises.append(briers(tables))
    return np.concatenate(rises) - briers(x)
