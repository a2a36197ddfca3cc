"""What needs the reader's attention, the most pressing first."""

import math
from collections.abc import Iterator

from cytodiag.phrases import count, counted, listing
from cytodiag.report import findings
from cytodiag.report.numbers import percent, whole_percent, with_interval
from cytodiag.stats.intervals import Estimate, ends
from cytodiag.summary.types import (
    Assessment,
    ComparisonSummary,
    DesignSummary,
    ModelSummary,
    OperatingPoint,
    Shift,
    ValidationSummary,
)


def of_comparison(summary: ComparisonSummary) -> list[str]:
    point = summary["models"][summary["recommended"]]["operating_point"]
    return [
        *(f"{name} failed and has no score: {why}" for name, why in summary["failures"].items()),
        *summary["data"]["warnings"],
        *too_few_positives(point),
        *_threshold(point),
        *_gaps(summary),
        *_few_sites(summary["design"]),
        *_risks_and_size(summary),
        *_selection(summary),
        *summary["approximations"],
    ]


def of_validation(summary: ValidationSummary) -> list[str]:
    return [
        *_refusals(summary),
        *summary["data"]["warnings"],
        *_threshold(summary["performance"]["operating_point"]),
        *_gaps(summary),
        *_shift(summary["shift"]),
        *_risks_and_size(summary),
    ]


def too_few_positives(point: OperatingPoint | ModelSummary) -> Iterator[str]:
    target, supported = point["target_sensitivity"], point["supported_sensitivity"]
    if supported < target - 1e-9:
        yield (
            f"There are too few positive patients to promise {whole_percent(target)} sensitivity. "
            f"The threshold is the most cautious one, and supports {percent(supported)}."
        )


def _threshold(point: OperatingPoint) -> Iterator[str]:
    target = point["target_sensitivity"]
    if (highest := point["sensitivity"]["high"]) is not None and highest < target:
        yield (
            f"Sensitivity at the threshold was {with_interval(point['sensitivity'], percent)}, "
            f"short of the {whole_percent(target)} it aims for."
        )
    if (alarms := point["false_positive_rate"]["value"] or 0) > 0.5:
        yield (
            f"Aiming for {whole_percent(target)} sensitivity is costly here: {percent(alarms)} of "
            "the negative cases are called positive too."
        )


def _risks_and_size(summary: ComparisonSummary | ValidationSummary) -> Iterator[str]:
    slope, intercept = summary["calibration"]["slope"], summary["calibration"]["intercept"]
    # Only clear faults: in a large cohort even a trivial one is significant.
    checks = {
        "too extreme": _beyond(slope, below=0.8),
        "too timid": _beyond(slope, above=1.25),
        "too high on average": _beyond(intercept, below=-0.2),
        "too low on average": _beyond(intercept, above=0.2),
    }
    if faults := [fault for fault, found in checks.items() if found]:
        yield f"The risks are {' and '.join(faults)}; do not take them at face value."
    if not summary["sample_size"]["adequate"]:
        yield findings.sample_size(summary)


def _beyond(estimate: Estimate, below: float = -math.inf, above: float = math.inf) -> bool:
    _, low, high = ends(estimate)
    return high < below or low > above


def _gaps(summary: Assessment) -> Iterator[str]:
    shares = {name: rows / summary["data"]["rows"] for name, rows in summary["missing"].items()}
    if gaps := [f"{name} ({share:.0%})" for name, share in shares.items() if share > 0.2]:
        yield f"Many values are missing, and were filled in: {listing(gaps, 6)}."


def _few_sites(design: DesignSummary) -> Iterator[str]:
    if design["fold_column"] and design["folds"] < 6:
        yield (
            f"Only {design['folds']} values of {design['fold_column']} serve as folds, so the "
            "intervals rest on how those few differ, and are wide."
        )


def _selection(summary: ComparisonSummary) -> Iterator[str]:
    name = summary["recommended"]
    if name != "auto" and len(findings.models(summary)) > 1:
        yield (
            f"{name} was picked for coming first, which flatters its figures. The model auto makes "
            "its choice inside the folds, and is the one to quote."
        )


def _refusals(summary: ValidationSummary) -> Iterator[str]:
    if rows := summary["refused"]["rows"]:
        yield (
            f"The model refused {count(rows)} of {counted(summary['data']['rows'], 'row')} "
            f"({count(summary['refused']['positives'])} positive) as mostly blank or far out of "
            "range. Its figures leave them out."
        )


def _shift(shift: dict[str, Shift]) -> Iterator[str]:
    if names := [name for name, feature in shift.items() if feature["shifted"]]:
        yield f"{counted(len(names), 'feature')} shifted since training: {listing(names, 6)}."
