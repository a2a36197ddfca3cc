"""The summary of a saved model's results on another cohort."""

from cytodiag.stats.intervals import patient_count
from cytodiag.stats.samples import Sample
from cytodiag.study.validation import Validation
from cytodiag.summary.characteristics import missing_counts
from cytodiag.summary.cohort import describe_data, provenance
from cytodiag.summary.performance import (
    Scored,
    Summary,
    by_part,
    other_prevalences,
    performance,
    risk_quality,
)
from cytodiag.summary.shift import feature_shift

ENOUGH = 100  # patients of each class: the usual minimum for validating a risk model


def summarise_validation(validation: Validation) -> Summary:
    dataset, refused, everyone = validation.dataset, validation.refused, all_rows(validation)
    scored = everyone.without_refused()
    measured = performance(scored)
    measured["operating_point"] = _threshold(validation) | measured["operating_point"]
    measured["beats_no_skill"] = (measured["auc"]["low"] or 0) > 0.5
    return {
        "data": describe_data(dataset),
        "missing": missing_counts(dataset),
        "model": validation.model,
        "refused": {"rows": int(refused.sum()), "positives": int(dataset.y[refused].sum())},
        "performance": measured,
        "expected": validation.expected,
        "no_skill_brier": float(scored.sample.y.var()) if scored.risk.size else None,
        **risk_quality(scored),
        "predictive_values": other_prevalences(measured["operating_point"]),
        "sample_size": _sample_size(scored.sample),
        "subgroups": by_part(everyone, dataset.subgroups),
        "shift": feature_shift(dataset, validation.profile),
        "provenance": provenance(dataset, validation.command, validation.versions),
    }


def all_rows(validation: Validation) -> Scored:
    sample = Sample(validation.dataset.y, validation.dataset.patients)
    arrays = validation.risk.astype(float), validation.decision, validation.uncertain
    return Scored(sample, *(array[None] for array in arrays))


def _threshold(validation: Validation) -> Summary:
    return {
        "threshold": float(validation.threshold),
        "target_sensitivity": validation.sensitivity,
        "uncertain_bounds": list(validation.uncertain_bounds),
    }


def _sample_size(sample: Sample) -> Summary:
    rarer = min(patient_count(sample.patients[rows]) for rows in (sample.y, ~sample.y))
    return {"smaller_class": rarer, "required": ENOUGH, "adequate": rarer >= ENOUGH}
