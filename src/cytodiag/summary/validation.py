"""The summary of a saved model's results on another cohort."""

import numpy as np

from cytodiag.stats.samples import Sample
from cytodiag.study.validation import Validation
from cytodiag.summary.cohort import describe_data
from cytodiag.summary.performance import (
    Scored,
    Summary,
    by_part,
    other_prevalences,
    performance,
    risk_quality,
)
from cytodiag.summary.provenance import provenance
from cytodiag.summary.shift import feature_shift

ENOUGH = 100  # patients of each class: the usual minimum for validating a risk model


def summarise_validation(validation: Validation) -> Summary:
    dataset, refused, scored = validation.dataset, validation.refused, scored_rows(validation)
    measured = performance(scored)
    measured["operating_point"] = _threshold(validation) | measured["operating_point"]
    measured["beats_no_skill"] = (measured["auc"]["low"] or 0) > 0.5
    return {
        "data": describe_data(dataset),
        "model": validation.model,
        "refused": {"rows": int(refused.sum()), "positives": int(dataset.y[refused].sum())},
        "performance": measured,
        "expected": validation.expected,
        "no_skill_brier": float(scored.sample.y.var()) if scored.risk.size else None,
        **risk_quality(scored),
        "predictive_values": other_prevalences(measured["operating_point"]),
        "sample_size": _sample_size(scored.sample),
        "subgroups": by_part(scored, dataset.subgroups, ~refused),
        "shift": feature_shift(dataset, validation.profile),
        "provenance": provenance(dataset, validation.command, validation.versions),
    }


def scored_rows(validation: Validation) -> Scored:
    """The rows that the model did not refuse."""
    sample = Sample(validation.dataset.y, validation.dataset.patients)
    arrays = validation.risk.astype(float), validation.decision, validation.uncertain
    return Scored(sample, *(array[None] for array in arrays)).subset(~validation.refused)


def _threshold(validation: Validation) -> Summary:
    return {
        "threshold": float(validation.threshold),
        "target_sensitivity": validation.sensitivity,
        "uncertain_bounds": list(validation.uncertain_bounds),
    }


def _sample_size(sample: Sample) -> Summary:
    rarer = min(len(np.unique(sample.patients[rows])) for rows in (sample.y, ~sample.y))
    return {"smaller_class": rarer, "required": ENOUGH, "adequate": rarer >= ENOUGH}
