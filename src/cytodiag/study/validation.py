"""A saved model's results on another cohort."""

from dataclasses import dataclass
from typing import Any

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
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
