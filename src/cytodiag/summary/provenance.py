"""What a reader needs to run the same analysis again."""

import hashlib
import json

import numpy as np

from cytodiag.data.dataset import Dataset
from cytodiag.summary.performance import Summary


def provenance(dataset: Dataset, command: str, versions: dict[str, str]) -> Summary:
    return {"command": command, "versions": dict(versions), "data_sha256": _digest(dataset)}


def _digest(dataset: Dataset) -> str:
    """A hash of the values that were analysed, so the file's name and format do not matter."""
    columns = [[feature.name, feature.categories] for feature in dataset.schema.features]
    digest = hashlib.sha256(json.dumps(columns).encode())
    for values in dataset.x, dataset.y, dataset.patients:
        # NaN has many bit patterns, and no real value is infinite.
        digest.update(np.ascontiguousarray(np.fmin(values, np.inf), "<f8").data)
    return digest.hexdigest()
