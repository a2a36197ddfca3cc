"""What needs the reader's attention, the most pressing first."""

from collections.abc import Iterator

from cytodiag.phrases import count, counted, listing
from cytodiag.report import findings, support
from cytodiag.report.numbers import percent, whole_percent, with_interval
from cytodiag.stats.intervals import ends, point_value
from cytodiag.summary.types import (
    Aims,
    Analysis,
    ComparisonSummary,
    DesignSummary,
    Leaderboard,
    OperatingPoint,
    Shift,
    StudySummary,
    ValidationSummary,
)


def of_comparison(summary: ComparisonSummary) -> list[str]:
    point = summary["models"][summary["recommended"]]["operating_point"]
    return [
        *failures(summary),
        *summary["data"]["warnings"],
        *too_few_patients(point),
        *_threshold(point),
        *gaps(summary),
        *few_sites(summary["design"]),
        *_risks_and_size(summary),
        *selection(summary),
        *summary["approximations"],
    ]


def of_validation(summary: ValidationSummary) -> list[str]:
    return [
        *_seen_before(summary),
        *_refusals(summary),
        *summary["data"]["warnings"],
        *_threshold(summary["performance"]["operating_point"]),
        *gaps(summary),
        *shift(summary["shift"]),
        *_risks_and_size(summary),
        *(f"In the update: {text}" for text in _thin_update(summary)),
    ]


def failures(summary: StudySummary) -> list[str]:
    return [f"{name} failed and has no score: {why}" for name, why in summary["failures"].items()]


def too_few_patients(aims: Aims) -> Iterator[str]:
    if (found := findings.target(aims)) and found[2] < found[1] - 1e-9:
        measure, target, supported = found
        yield (
            f"There are too few {'positive' if measure == 'sensitivity' else 'negative'} patients "
            f"to promise {whole_percent(target)} {measure}. "
            f"The threshold supports {percent(supported)}."
        )


def _threshold(point: OperatingPoint) -> Iterator[str]:
    if not (found := findings.target(point)):
        return
    measure, target, _ = found
    if ends(point[measure])[2] < target:
        yield (
            f"The threshold's {measure} was {with_interval(point[measure], percent)}, "
            f"short of the {whole_percent(target)} it aims for."
        )
    cost, errors = 1 - point_value(point["specificity"]), "negative cases are called positive too"
    if measure == "specificity":
        cost, errors = 1 - point_value(point["sensitivity"]), "positive cases are missed"
    if cost > 0.5:
        yield (
            f"Aiming for {whole_percent(target)} {measure} is costly here: {percent(cost)} of "
            f"the {errors}."
        )


def _risks_and_size(summary: ComparisonSummary | ValidationSummary) -> Iterator[str]:
    if faults := support.calibration_faults(summary["calibration"]):
        yield f"The risks are {faults}; do not take them at face value."
    if not summary["sample_size"]["adequate"]:
        yield findings.sample_size(summary)


def gaps(summary: Analysis) -> Iterator[str]:
    shares = {name: rows / summary["data"]["rows"] for name, rows in summary["missing"].items()}
    if many := [f"{name} ({share:.0%})" for name, share in shares.items() if share > 0.2]:
        yield f"Many values are missing, and were filled in: {listing(many, 6)}."


def few_sites(design: DesignSummary) -> Iterator[str]:
    if design["fold_column"] and design["folds"] < 6:
        yield (
            f"Only {design['folds']} values of {design['fold_column']} serve as folds, so the "
            "intervals rest on how those few differ, and are wide."
        )


def selection(summary: Leaderboard) -> Iterator[str]:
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
            "range. Its figures leave them out, except where they say otherwise."
        )


def _seen_before(summary: ValidationSummary) -> Iterator[str]:
    used = [update["provenance"]["data_sha256"] for update in summary["earlier_updates"]]
    if summary["provenance"]["data_sha256"] in used:
        yield (
            "The model was recalibrated on these very rows, so its calibration and its threshold "
            "look better here than they will on new patients."
        )


def _thin_update(summary: ValidationSummary) -> Iterator[str]:
    if update := summary["update"]:
        yield from too_few_patients(update)


def shift(moved: dict[str, Shift]) -> Iterator[str]:
    if names := [name for name, feature in moved.items() if feature["shifted"]]:
        yield f"{counted(len(names), 'feature')} shifted since training: {listing(names, 6)}."
