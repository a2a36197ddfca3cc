"""How much a model relies on each feature, measured on held-out rows.

Whether it rests on just one is the last net for a leak that no check caught.
"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier
from cytodiag.numerics.chi_square import rank_columns
from cytodiag.stats.samples import FoldedSample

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
    rows = rng.permutation(fold.test[dataset.binary.known[fold.test]])[:MOST_ROWS]
    if not len(rows):
        return np.zeros(len(features))
    donors = dataset.x[rng.choice(fold.train, len(rows))]
    x, truth = dataset.x[rows], dataset.binary.take(rows)

    def briers(tables: Floats) -> Floats:
        risk = expit(classifier.log_odds(tables.reshape(-1, x.shape[1])))
        return (risk.reshape(-1, len(x)) - truth.y) ** 2 @ truth.weights / truth.weights.sum()

    rises = []
    for some in np.array_split(features, min(len(features), 1 + len(features) * x.size // 10**6)):
        tables = np.repeat(x[None], len(some), axis=0)
        tables[np.arange(len(some)), :, some] = donors[:, some].T
        rises.append(briers(tables))
    return np.concatenate(rises) - briers(x)


LEAST_AUC = 0.7  # a weaker result misleads no one
LEAST_LOSS = 1 / 3  # of the AUC's lead over 0.5


def main_column(dataset: Dataset, rises: Mapping[str, Floats], risk: Floats) -> str | None:
    """The column that is worth a second study without it, as shuffling it undoes the model."""
    name = max(rises, key=lambda name: rises[name].mean())
    truth = dataset.binary
    skill = truth.mean((truth.prevalence - truth.y) ** 2 - (risk - truth.y) ** 2)
    # Shuffling a column costs about twice its share of the skill.
    return name if len(dataset.schema.features) > 1 and rises[name].mean() > 0.8 * skill else None


def blanked_auc(
    dataset: Dataset, classifiers: Sequence[Classifier], folds: Sequence[Fold], column: str
) -> float:
    """The AUC when the models get no value in the column. A study without it does about as
    well or better, so it is needed only where this is low.
    """
    risk, folds = np.zeros((1, len(dataset.y))), folds[: len(classifiers)]
    for classifier, fold in zip(classifiers, folds, strict=True):
        x = dataset.x[fold.test]
        x[:, dataset.schema.names.index(column)] = np.nan
        risk[0, fold.test] = expit(classifier.log_odds(x))
    return float(FoldedSample.of(dataset, folds).fold_aucs(risk).mean())


def rests_on_it(auc: float, without: float) -> bool:
    """Not where other columns stand in for it."""
    return auc - without >= LEAST_LOSS * (auc - 0.5)
