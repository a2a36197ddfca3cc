"""What a model's risks and threshold can and cannot be used for."""

import math
from collections.abc import Sequence

from cytodiag.phrases import listing
from cytodiag.report import findings
from cytodiag.report.numbers import percent, whole_percent
from cytodiag.stats.intervals import Estimate, ends, point_value
from cytodiag.stats.metrics import Rates
from cytodiag.summary.types import Performance, RiskQuality, Threshold

LEAST_SPECIFICITY = 0.25  # of a threshold that is of use in ruling out
LEAST_GAIN = 0.01  # in net benefit: one more case found in a hundred patients


def calibration_faults(fit: dict[str, Estimate] | None) -> str:
    """Only clear ones: in a large cohort even a trivial fault is significant."""
    if not fit:
        return ""
    slope, intercept = fit["slope"], fit["intercept"]
    checks = {
        "too extreme": _beyond(slope, below=0.8),
        "too timid": _beyond(slope, above=1.25),
        "too high on average": _beyond(intercept, below=-0.2),
        "too low on average": _beyond(intercept, above=0.2),
    }
    return " and ".join(fault for fault, found in checks.items() if found)


def _beyond(estimate: Estimate, below: float = -math.inf, above: float = math.inf) -> bool:
    _, low, high = ends(estimate)
    return high < below or low > above


def risks(quality: RiskQuality, model: Performance) -> str:
    """Calibration, and where there is a net benefit."""
    if not model["beats_no_skill"]:
        return ""
    faults, tried = calibration_faults(quality["calibration"]), quality["net_benefit"]
    useful = useful_risks(quality)
    span = " to ".join(whole_percent(tried[end]["threshold"]) for end in (0, -1))
    benefit = f"It gains little over treating all or none at the risks tried, {span}."
    if useful:
        benefit = (
            f"It beats treating all or none if one acts at any of these risks: {listing(useful)}."
        )
    lead = f"Its risks are {faults}" if faults else "Overall, its calibration shows no clear fault"
    return f"{lead}. {findings.calibration(quality['calibration'])} {benefit}"


def useful_risks(quality: RiskQuality) -> list[str]:
    """Those at which acting on the model beats treating all or none."""
    return [
        whole_percent(row["threshold"])
        for row in quality["net_benefit"]
        if point_value(row["model"]) >= max(row["treat_all"] or 0, 0) + LEAST_GAIN
    ]


def only_ranks(model: Performance) -> bool:
    point = model["operating_point"]
    # Those who set another kind of threshold are not trying to rule out.
    return bool(point["target_sensitivity"]) and (
        point_value(point["specificity"]) < LEAST_SPECIFICITY
        or point_value(point["uncertain_share"]) > 0.5
    )


def limits(model: Performance, others: Sequence[Threshold] = ()) -> str:
    """For a model that only ranks: why, and what it can do."""
    if not (model["beats_no_skill"] and only_ranks(model)):
        return ""
    point = model["operating_point"]
    cleared, unsure = (point_value(point[key]) for key in ("specificity", "uncertain_share"))
    options: dict[str, Rates] = {
        f"with the threshold set {findings.aim(other)}": other
        for other in others
        if (aim := findings.target(other)) and aim[1] == 0.8
    }
    uses = (
        f"{how} it finds {percent(point_value(rates['sensitivity']))} of the positive cases and "
        f"clears {percent(point_value(rates['specificity']))} of the negative ones"
        for how, rates in (options or {"at a risk of 50%": model}).items()
    )
    whom = "" if cleared < LEAST_SPECIFICITY else " most of them with confidence"
    return (
        f"It ranks patients, but cannot rule out{whom}: its threshold "
        f"{findings.aim(point)} clears {percent(cleared)} of the negative cases, and "
        f"{percent(unsure)} of all cases are uncertain. What it can do: {'; '.join(uses)}."
    )
