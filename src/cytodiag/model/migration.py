"""From each earlier format to the next. These work on JSON, and never change once released."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]


def _from_version_1(model: Json) -> Json:
    """One classifier became a list of predictors, and the stored display became a record."""
    classifier, record = dict(model["classifier"]), model["record"]
    classifier["cut"] = {
        "risk": classifier.pop("threshold"),
        "aim": classifier.pop("sensitivity"),
        "supported": classifier.pop("supported_sensitivity"),
        "rule": "sensitivity",
    }
    predictor = {
        "label": model["schema"]["positive"],
        "prevalence": model["prevalence"],
        "classifier": classifier,
        "estimate": _estimate(record["performance"], record.get("rests_on") or {}),
    }
    cohort = _picked(record["data"], "name rows rows_read patients ignored assumptions warnings")
    training = {
        "cohort": cohort,
        "notes": record["notes"],
        **record["design"],
        **record["provenance"],
    }
    return _picked(model, "name schema profile") | {"predictors": [predictor], "record": training}


def _estimate(shown: Json, rests_on: Json) -> Json:
    point = shown["operating_point"]
    least, most = point["threshold_range"]
    return _picked(shown, "auc brier beats_no_skill p_no_skill candidates") | {
        "at_half": _calls(shown),
        "at_threshold": _calls(point),
        "thresholds": [least, point["threshold"], most],
        "supported": point["supported_sensitivity"],
        "uncertain": point["uncertain"],
        "uncertain_share": point["uncertain_share"],
        "other_errors": point["errors_among_rest"],
        "other_error_rate": point["error_rate_among_rest"],
        "main_column": rests_on.get("column"),
        "auc_without": rests_on.get("auc_without"),
    }


def _calls(shown: Json) -> Json:
    return shown["confusion"] | _picked(shown, "accuracy sensitivity specificity precision npv f1")


def _picked(saved: Json, keys: str) -> Json:
    return {key: saved[key] for key in keys.split()}


MIGRATIONS: dict[int, Callable[[Json], Json]] = {1: _from_version_1}
