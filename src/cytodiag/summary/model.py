"""What a model remembers of its training, and its description for every interface."""

from typing import Any

from cytodiag.fitting.tuning import Member
from cytodiag.model.model import Model


def training_record(summary: dict[str, Any]) -> dict[str, Any]:
    """The part of a study's summary that goes into the model file."""
    data = {k: v for k, v in summary["data"].items() if k not in ("features", "categorical")}
    return {
        "data": data,
        "design": summary["design"],
        "performance": summary["models"][summary["recommended"]],
        "rests_on": summary["rests_on"],
        "notes": summary["notes"] + summary["approximations"],
        "provenance": summary["provenance"],
    }


def describe_model(model: Model) -> dict[str, Any]:
    schema, classifier = model.schema, model.classifier
    total = sum(classifier.weights)
    members = [
        {
            "family": member.pipeline.family.name,
            "weight": weight / total,
            "settings": dict(member.pipeline.batch[0]),
        }
        for member, weight in zip(classifier.members, classifier.weights, strict=True)
    ]
    return {
        "model": model.name,
        "positive": schema.positive,
        "negative": schema.negative,
        "prevalence": model.prevalence,
        "threshold": classifier.threshold,
        "target_sensitivity": classifier.sensitivity,
        "supported_sensitivity": classifier.supported_sensitivity,
        "uncertain_bounds": list(classifier.uncertain),
        "holds_patient_rows": model.holds_rows,
        "members": members,
        "rule": _rule(model, classifier.members[0]) if len(members) == 1 else None,
        "features": [_feature(model, at) for at in range(len(schema.features))],
        "rests_on": None,
        **model.record,
    }


def _rule(model: Model, member: Member) -> str | None:
    """The equation or the tree, for a family that has one."""
    pipeline, schema = member.pipeline, model.schema
    if not pipeline.family.describe:
        return None
    labels = schema.negative, schema.positive
    columns = pipeline.describe_columns(schema.features)
    return pipeline.family.describe(
        pipeline.state, columns, labels, (member.intercept, member.slope)
    )


def _feature(model: Model, at: int) -> dict[str, Any]:
    feature, profile = model.schema.features[at], model.profile
    if feature.categories:
        commonest = feature.categories[int(profile.typical[at])]
        return {"name": feature.name, "categories": list(feature.categories), "typical": commonest}
    low, high, typical = (float(a[at]) for a in (profile.low, profile.high, profile.typical))
    return {"name": feature.name, "low": low, "high": high, "typical": typical}
