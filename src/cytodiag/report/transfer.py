"""How a saved model carries over to another cohort, in plain words."""

from cytodiag.phrases import count, counted
from cytodiag.report.numbers import p_value, percent, risk, rough, score, signed, with_interval
from cytodiag.stats.intervals import ends, point_value
from cytodiag.summary.types import UpdateSummary, ValidationSummary


def reversal(summary: ValidationSummary) -> str:
    auc, _, high = ends(summary["performance"]["auc"])
    if not auc < 0.5:
        return ""
    data, sure = summary["data"], "" if high < 0.5 else ", though chance could explain that"
    return (
        f"Negative cases tend to get the higher risks{sure}. With the classes swapped, the AUC "
        f"would be {score(1 - auc)}. Check that {data['target']} = {data['positive']} means here "
        "what it meant in training; if the coding is reversed, name the other value in --positive."
    )


def refused_positives(summary: ValidationSummary) -> str:
    if not (refused := summary["refused"])["positives"]:
        return ""
    found = summary["performance"]["operating_point"]["confusion"]["tp"]
    data = summary["data"]
    tally = "has" if data["time"] else f"found {count(found)} of {count(data['positives'])}:"
    return (
        f"Counting the {counted(refused['positives'], 'refused positive row')} as missed, it "
        f"{tally} a sensitivity of "
        f"{with_interval(summary['sensitivity_with_refused'], percent)}."
    )


def observed_expected(summary: ValidationSummary) -> str:
    if (ratio := summary["calibration"]["observed_expected"])["value"] is None:
        return ""
    _, low, high = ends(ratio)
    said = f"Observed over expected is {with_interval(ratio, rough)}, ideally 1"
    if not (high < 1 or low > 1):
        return f"{said}."
    return f"{said}: {'fewer' if high < 1 else 'more'} cases were positive than the risks foretold."


def reference(summary: ValidationSummary) -> str:
    if not (found := summary["reference"]):
        return ""
    gain, name = found["auc_difference"], found["columns"][0]
    if gain["value"] is None:
        return f"Too few rows have both a risk and the reference ({name}) to compare them."
    outcome = "is not shown to differ from"
    if gain["p"] < 0.05:
        outcome = "does better than" if point_value(gain) > 0 else "does worse than"
    ours, theirs = point_value(found["model_auc"]), point_value(found["auc"])
    said = [
        f"The model {outcome} the reference ({name}, as it stands). On the "
        f"{counted(found['rows'], 'row')} with both, its AUC is {score(ours)} against "
        f"{score(theirs)}, a difference of {with_interval(gain, signed)}, p {p_value(gain['p'])}."
    ]
    if (brier := found["brier_difference"])["value"] is not None:
        said.append(
            f"Taking {name} as a risk, the model's Brier score differs by "
            f"{with_interval(brier, signed)}; lower is better."
        )
    if theirs < 0.5:
        said.append(
            f"But higher values of {name} go with fewer positive cases. If it is meant to run "
            f"that way, its AUC is {score(1 - theirs)}: negate it and compare again."
        )
    return " ".join(said)


def refit(update: UpdateSummary) -> str:
    shift = f"{'minus' if update['intercept'] < 0 else 'plus'} {rough(abs(update['intercept']))}"
    change = f"the old {shift}; the data did not support a new slope"
    if update["slope"] != 1:
        change = f"{rough(update['slope'])} times the old, {shift}"
    return (
        f"Recalibrated on {update['cohort']} ({counted(update['rows'], 'row')}, "
        f"{count(update['positives'])} positive). The new log odds are {change}."
    )


def update(summary: ValidationSummary) -> str:
    if not (found := summary["update"]):
        return ""
    # Never "worse": where there is nothing to mend, each fold's refit errs against its held-out
    # rows, and that trifling loss looks surer than it is.
    outcome = (
        "are better" if ends(found["brier_difference"])[2] < 0 else "are not shown to be better"
    )
    return (
        f"{refit(found)} The threshold moves from a risk of {risk(found['earlier_threshold'])} to "
        f"{risk(found['threshold'])}. By {found['folds']}-fold cross-validation of the update, the "
        f"new risks {outcome}: the Brier score changes by "
        f"{with_interval(found['brier_difference'], signed)}. The AUC stays as it is."
    )
