"""Whether the sites differ, in plain words."""

from cytodiag.phrases import counted
from cytodiag.report.numbers import Format, interval, p_value, score, with_interval
from cytodiag.summary.types import ComparisonSummary, Pooled


def _shift(value: float) -> str:
    return f"{value:+z.2f}"


def differences(summary: ComparisonSummary) -> str:
    """For the first screen. Empty unless the sites differ."""
    if not (found := summary["heterogeneity"]):
        return ""
    auc, intercept, said = found["auc"], found["intercept"], []
    if intercept["differs"]:
        said.append(
            f"Calibration intercepts run {_spread(intercept, _shift)}, ideally 0, so the risks "
            "are too high or too low at some sites. Before use at a new one, validate and "
            "update the model there."
        )
    if auc["differs"]:
        said.append(f"AUCs run {_spread(auc, score)}.")
    if not said:
        return ""
    return " ".join(
        [f"The sites differ (column {found['column']!r}).", *said, _new_site(auc, intercept)]
    )


def pooled(summary: ComparisonSummary) -> str:
    """For beside the table of sites."""
    if not (found := summary["heterogeneity"]):
        return ""
    auc, intercept = found["auc"], found["intercept"]
    said = [
        f"Pooled over {found['sites']} sites by random effects, the AUC is "
        f"{with_interval(auc['mean'], score)} and the calibration intercept "
        f"{with_interval(intercept['mean'], _shift)}. The test for a difference between sites "
        f"gives p {p_value(auc['p'])} for the AUC and p {p_value(intercept['p'])} for the "
        "intercept.",
        _new_site(auc, intercept),
    ]
    if found["left_out"]:
        said.append(f"Too small to pool, or of one class: {counted(found['left_out'], 'site')}.")
    return " ".join(said)


def _spread(measure: Pooled, style: Format) -> str:
    low, high = map(style, measure["range"])
    return f"from {low} to {high}"


def _new_site(auc: Pooled, intercept: Pooled) -> str:
    if auc["new_site"]["low"] is None:
        return "Two sites are too few to predict a third."
    return (
        f"At a new site, expect an AUC of {interval(auc['new_site'], score)} and an intercept of "
        f"{interval(intercept['new_site'], _shift)} (95% prediction intervals)."
    )
