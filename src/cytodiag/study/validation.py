"""A saved model's results on another cohort."""

from dataclasses import dataclass

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.model.model import Model


@dataclass(frozen=True)
class Validation:
    dataset: Dataset  # in the model's own features and categories
    model: Model
    risk: Floats  # (rows,); NaN where the model refused the row
    decision: Bools
    uncertain: Bools
    refused: Bools
    versions: dict[str, str]
    command: str


def run_validation(
    model: Model, dataset: Dataset, versions: dict[str, str], command: str
) -> Validation:
    verdicts = model.judge(dataset)
    calls = verdicts.risk, verdicts.decision, verdicts.uncertain, verdicts.screening.refused
    return Validation(dataset, model, *calls, versions, command)
