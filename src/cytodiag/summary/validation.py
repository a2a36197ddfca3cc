"""The summary of a saved model's results on another cohort."""

from cytodiag.data.outcome import Binary
from cytodiag.fitting.folds import class_patients
from cytodiag.model.classifier import Classifier
from cytodiag.stats.intervals import ends
from cytodiag.stats.samples import Sample
from cytodiag.study.validation import Validation
from cytodiag.summary.characteristics import missing_counts
from cytodiag.summary.cohort import describe_data, provenance
from cytodiag.summary.model import describe_update, expected
from cytodiag.summary.performance import (
    Scored,
    aims,
    by_part,
    other_prevalences,
    risk_quality,
)
from cytodiag.summary.reference import against_score
from cytodiag.summary.shift import feature_shift
from cytodiag.summary.types import (
    Performance,
    ValidationSize,
    ValidationSummary,
)

ENOUGH = 100  # patients of each class: the usual minimum for validating a risk model


def summarise_validation(validation: Validation) -> ValidationSummary:
    dataset, refused, everyone = validation.dataset, validation.refused, all_rows(validation)
    scored = everyone.without_refused()
    model, estimate = validation.model, validation.model.predictor.latest_estimate
    measured = _performance(scored, model.classifier)
    return {
        "data": describe_data(dataset),
        "missing": missing_counts(dataset),
        "model": model.name,
        "refused": {"rows": int(refused.sum()), "positives": int(dataset.y[refused].sum())},
        "sensitivity_with_refused": everyone.sample.rate(everyone.decision, dataset.y),
        "performance": measured,
        "expected": expected(model, estimate) if estimate else None,
        "no_skill_brier": _no_skill_brier(scored.sample.truth) if scored.risk.size else None,
        **risk_quality(scored),
        "predictive_values": other_prevalences(measured["operating_point"]),
        "sample_size": _sample_size(scored.sample),
        "subgroups": by_part(everyone, dataset.subgroups),
        "shift": feature_shift(dataset, model.profile),
        "reference": against_score(everyone, *dataset.reference) if dataset.reference else None,
        "earlier_updates": [describe_update(update) for update in model.predictor.updates],
        "update": None,
        "provenance": provenance(dataset, validation.command, validation.versions),
    }


def all_rows(validation: Validation) -> Scored:
    sample = Sample(validation.dataset.binary, validation.dataset.patients)
    calls = validation.decision[None], validation.uncertain[None]
    return Scored(sample, validation.risk[None], *calls)


def _performance(scored: Scored, classifier: Classifier) -> Performance:
    measures = scored.measures()
    return {
        **measures,
        "operating_point": {
            "threshold": float(classifier.cut.risk),
            **aims(classifier.cut),
            "uncertain_bounds": list(classifier.uncertain),
            **scored.referral(),
        },
        "beats_no_skill": ends(measures["auc"])[1] > 0.5,
    }


def _no_skill_brier(truth: Binary) -> float:
    return truth.prevalence * (1 - truth.prevalence)


def _sample_size(sample: Sample) -> ValidationSize:
    rarer = min(class_patients(sample.truth, sample.patients))
    return {"smaller_class": rarer, "required": ENOUGH, "adequate": rarer >= ENOUGH}
