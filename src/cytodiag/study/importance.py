"""How much a model relies on each feature, measured on held-out rows.

Whether it rests on just one is the last net for a leak that no check caught.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier, risks
from cytodiag.numerics.chi_square import rank_in_turns
from cytodiag.stats.classes import mean_fold_auc
from cytodiag.stats.samples import FoldedSample

MOST_FEATURES = 60
MOST_ROWS = 2000  # of a fold


def features_to_measure(dataset: Dataset, classifiers: Sequence[Classifier]) -> Ints:
    """All that are read, or of many those most tied to the outcome. This choice feeds no model."""
    read = [member.pipeline.encoder.source for own in classifiers for member in own.members]
    features = np.unique(np.concatenate(read))
    if len(features) <= MOST_FEATURES:
        return features
    step = -(-len(dataset.y) // MOST_ROWS)
    labels = np.array([question.y[::step] for question in dataset.outcome.questions], float)
    ranked = rank_in_turns(np.nan_to_num(dataset.x[::step, features]), labels)
    return np.sort(features[ranked[:MOST_FEATURES]])


def brier_rises(
    dataset: Dataset, classifiers: Sequence[Classifier], fold: Fold, features: Ints, seed: int
) -> Floats:
    """The rise in Brier score when a feature takes its values from random training rows."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(fold.test[dataset.binary.known[fold.test]])[:MOST_ROWS]
    if not len(rows):
        return np.zeros(len(features))
    donors = dataset.x[rng.choice(fold.train, len(rows))]
    x, weights = dataset.x[rows], dataset.outcome.weights[rows]
    truth = np.array([question.y[rows] for question in dataset.outcome.questions])[:, None]

    def briers(tables: Floats) -> Floats:
        risk = risks(np.array([c.log_odds(tables.reshape(-1, x.shape[1])) for c in classifiers]))
        errors = np.square(risk.reshape(len(truth), -1, len(x)) - truth).sum(axis=0)
        return errors @ weights / weights.sum()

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
    skill = sum(
        truth.mean((truth.prevalence - truth.y) ** 2 - (own - truth.y) ** 2)
        for truth, own in zip(dataset.outcome.questions, risk, strict=True)
    )
    # Shuffling a column costs about twice its share of the skill.
    return name if len(dataset.schema.features) > 1 and rises[name].mean() > 0.8 * skill else None


def blanked_auc(
    dataset: Dataset,
    classifiers: Sequence[Sequence[Classifier]],
    folds: Sequence[Fold],
    column: str,
) -> float:
    """The AUC when the models get no value in the column. A study without it does about as
    well or better, so it is needed only where this is low.
    """
    risk, folds = np.zeros((len(classifiers[0]), 1, len(dataset.y))), folds[: len(classifiers)]
    for own, fold in zip(classifiers, folds, strict=True):
        x = dataset.x[fold.test]
        x[:, dataset.schema.names.index(column)] = np.nan
        risk[:, 0, fold.test] = risks(np.array([classifier.log_odds(x) for classifier in own]))
    return mean_fold_auc([FoldedSample.of(own, folds) for own in dataset.by_question], risk)


def rests_on_it(auc: float, without: float) -> bool:
    """Not where other columns stand in for it."""
    return auc - without >= LEAST_LOSS * (auc - 0.5)
