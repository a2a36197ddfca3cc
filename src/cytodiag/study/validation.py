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
) -> list[Validation]:
    """One for each of the model's predictors."""
    return [
        Validation(
            own, model, v.risk, v.decision, v.uncertain, v.screening.refused, versions, command
        )
        for own, v in zip(dataset.by_question, model.judge_each(dataset), strict=True)
    ]
