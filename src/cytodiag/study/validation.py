"""A saved model's results on another cohort."""

from dataclasses import dataclass
from typing import Any

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.model.model import Model
from cytodiag.model.profile import Profile


@dataclass(frozen=True)
class Validation:
    dataset: Dataset  # in the model's own features and categories
    model: str  # such as "auto"
    threshold: float
    sensitivity: float  # what the threshold aimed for
    uncertain_bounds: tuple[float, float]
    profile: Profile  # of the training rows
    expected: dict[str, Any]  # the nested estimate stored at training
    risk: Floats  # (rows,); NaN where the model refused the row
    decision: Bools
    uncertain: Bools
    refused: Bools
    versions: dict[str, str]
    command: str


def run_validation(
    model: Model, dataset: Dataset, versions: dict[str, str], command: str
) -> Validation:
    verdicts, classifier = model.judge(dataset), model.classifier
    return Validation(
        dataset,
        model.name,
        classifier.threshold,
        classifier.sensitivity,
        classifier.uncertain,
        model.profile,
        model.record["performance"],
        verdicts.risk,
        verdicts.decision,
        verdicts.uncertain,
        verdicts.screening.refused,
        versions,
        command,
    )
