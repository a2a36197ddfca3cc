"""`cytodiag.validate`."""

import os
from pathlib import Path
from typing import Any

from cytodiag.api.predicting import Source, TrainedModel, load
from cytodiag.api.provenance import command_line, versions
from cytodiag.api.results import ValidationResult
from cytodiag.data.cases import load_cohort
from cytodiag.data.options import DataOptions
from cytodiag.study.validation import run_validation


def validate(
    model: Source | TrainedModel, data: Any, y: Any = None, **data_options: Any
) -> ValidationResult:
    """Measure a model, or a model file, on another labelled cohort. `by` names subgroups."""
    loaded = load(model).model
    dataset = load_cohort(
        data, y, loaded.schema, DataOptions.of(**data_options), loaded.profile.ranges
    )
    file = Path(model).name if isinstance(model, str | os.PathLike) else "MODEL"
    command = command_line(["validate", file, dataset.name], validate, data_options)
    return ValidationResult(run_validation(loaded, dataset, versions(), command))
