"""What was read and what will be used, as plain JSON data."""

from typing import Any

from cytodiag.data.dataset import Dataset


def describe_data(dataset: Dataset) -> dict[str, Any]:
    """The `data` object that every command's JSON holds."""
    schema = dataset.schema
    return {
        "name": dataset.name,
        "rows": len(dataset.y),
        "rows_read": dataset.rows_read,
        "patients": int(dataset.patients.max()) + 1,
        "target": schema.target,
        "positive": schema.positive,
        "negative": schema.negative,
        "positives": int(dataset.y.sum()),
        "group": schema.group,
        "features": schema.names,
        "categorical": [feature.name for feature in schema.features if feature.categories],
        "ignored": dict(dataset.ignored),
        "assumptions": list(dataset.assumptions),
        "warnings": list(dataset.warnings),
    }
