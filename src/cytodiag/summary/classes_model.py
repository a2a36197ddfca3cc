"""As `summary.model`, for a model of several classes."""

from cytodiag.model.model import Model
from cytodiag.model.record import ClassesEstimate, ClassEstimate, Interval
from cytodiag.summary.model import as_estimate, describe_training
from cytodiag.summary.types import (
    ClassesComparisonSummary,
    ClassesExpected,
    ClassesModelSummary,
)


def classes_estimate(summary: ClassesComparisonSummary) -> ClassesEstimate:
    found, rests = summary["models"][summary["recommended"]], summary["rests_on"]
    each = (
        ClassEstimate(
            Interval(**own["auc"]),
            Interval(**own["sensitivity"]),
            Interval(**own["precision"]),
            tuple(found["confusion"][label].values()),
        )
        for label, own in found["classes"].items()
    )
    return ClassesEstimate(
        Interval(**found["auc"]),
        Interval(**found["brier"]),
        Interval(**found["accuracy"]),
        found["beats_no_skill"],
        tuple(each),
        rests["column"] if rests else None,
        Interval(**rests["auc_without"]) if rests else None,
    )


def describe_classes_model(model: Model) -> ClassesModelSummary:
    assert model.classes_estimate
    return {
        **describe_training(model, model.classes_estimate),
        "classes": list(model.schema.classes),
        "performance": expected_of_classes(model),
    }


def expected_of_classes(model: Model) -> ClassesExpected:
    stored, labels = model.classes_estimate, model.schema.classes
    assert stored
    each = dict(zip(labels, stored.classes, strict=True))
    return {
        "auc": as_estimate(stored.auc),
        "brier": as_estimate(stored.brier),
        "accuracy": as_estimate(stored.accuracy),
        "beats_no_skill": stored.beats_no_skill,
        "classes": {
            label: {
                "rows": round(sum(own.calls)),
                "auc": as_estimate(own.auc),
                "sensitivity": as_estimate(own.sensitivity),
                "precision": as_estimate(own.precision),
            }
            for label, own in each.items()
        },
        "confusion": {
            label: dict(zip(labels, own.calls, strict=True)) for label, own in each.items()
        },
    }
