"""Whether a result rests on one column. That is the last net for a leak that no check caught."""

from collections.abc import Mapping

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset

LEAST_AUC = 0.7  # a weaker result misleads no one
LEAST_LOSS = 1 / 3  # of the AUC's lead over 0.5


def main_column(dataset: Dataset, rises: Mapping[str, Floats], risk: Floats) -> str | None:
    """The column that is worth a second study without it, as shuffling it undoes the model."""
    name = max(rises, key=lambda name: rises[name].mean())
    skill = dataset.y.var() - np.mean((risk - dataset.y) ** 2)
    # Shuffling a column costs about twice its share of the skill.
    return name if len(dataset.schema.features) > 1 and rises[name].mean() > 0.8 * skill else None


def rests_on_it(auc: float, without: float) -> bool:
    """Not where other columns stand in for it."""
    return auc - without >= LEAST_LOSS * (auc - 0.5)
