"""What a summary means, in plain words. The terminal and the report say the same."""

from collections.abc import Callable
from typing import Literal

from cytodiag.phrases import count, counted, listing, moment
from cytodiag.report.inspection import follow_up
from cytodiag.report.numbers import (
    measurement,
    p_value,
    percent,
    risk,
    rough,
    score,
    signed,
    whole_percent,
    with_interval,
)
from cytodiag.report.readers import label, opening
from cytodiag.stats.intervals import Estimate, ends, point_value
from cytodiag.stats.metrics import CELLS
from cytodiag.study.lineup import BASELINE, Role
from cytodiag.summary.performance import FEWEST
from cytodiag.summary.types import (
    Aims,
    ClassesExpected,
    CohortSummary,
    ComparisonSummary,
    DesignSummary,
    Division,
    Leaderboard,
    OperatingPoint,
    Performance,
    StudySummary,
    TimeSummary,
    TrainingSummary,
    ValidationSummary,
)

Naming = Callable[[str], str]  # of a model: the terminal keeps the name that one types
Side = Literal["positive", "negative"]
Measure = Literal["sensitivity", "specificity"]
WEIGHTED = (
    "All measures allow for censoring: a row with a known outcome also counts for those who left "
    "follow-up earlier, so counts need not be whole. It assumes that leaving is unrelated to risk."
)
GRADES = ((0.9, "excellent"), (0.8, "good"), (0.7, "moderate"), (0.0, "weak"))


def models(summary: Leaderboard) -> list[str]:
    """The leaderboard without its yardsticks."""
    return [name for name in summary["models"] if Role.of(name) is Role.MODEL]


def grade(auc: float) -> str:
    return next(word for least, word in GRADES if auc >= least)


def class_name(data: CohortSummary, side: Side) -> str:
    """The positive or the negative label. One such as 1 or yes means little without its column."""
    return f"{label(data, data['target'])} = {data[side]}" if len(data[side]) <= 3 else data[side]


def horizon(time: TimeSummary) -> str:
    return moment(time["horizon"], time["unit"], time["column"])


def side_name(data: CohortSummary, side: Side) -> str:
    """A class as it is predicted, which is as it stands at the horizon, if there is one."""
    name, when = class_name(data, side), "by" if side == "positive" else "at"
    return f"{name} {when} {horizon(data['time'])}" if data["time"] else name


def cohort(data: CohortSummary, features: int | None = None) -> str:
    """A model's summary counts its `features` itself."""
    grouped = data["patients"] < data["rows"]
    patients = f" from {counted(data['patients'], 'patient')}" if grouped else ""
    measured = counted(features or len(data["features"]), "feature")
    size = f"{counted(data['rows'], 'row')}{patients}, {measured}."
    if not data["positive"]:
        each = (f"{label} ({count(rows)})" for label, rows in data["classes"].items())
        return f"{size} Classes of {data['target']}: {listing(each, 50)}."
    return (
        f"{size} "
        f"Positive class: {data['target']} = {data['positive']} "
        f"({count(data['positives'])}, {percent(data['positives'] / data['rows'])}). "
        f"{follow_up(data)}"
    ).strip()


def resampling(design: DesignSummary) -> str:
    outer = f"{design['folds']} outer folds"
    if design["fold_column"]:
        outer += f" given by {design['fold_column']}"
    repeats = f", repeated {design['repeats']} times" if design["repeats"] > 1 else ""
    return f"{outer} and {design['inner_folds']} inner folds{repeats}"


def verdict(role: str, name: str, model: Performance | ClassesExpected) -> str:
    """The one sentence to remember."""
    if model["auc"]["value"] is None:
        return f"Too few rows were scored to judge the {role} model."
    if (model["auc"]["high"] or 1) < 0.5 and role == "saved":
        return (
            f"The {role} model, {name}, does worse than chance here: the outcome's coding may be "
            "reversed (--positive)."
        )
    word = grade(model["auc"]["value"])
    if model["beats_no_skill"]:
        return f"The {role} model, {name}, shows {word} discrimination."
    lead = "The evidence is weak" if word == "weak" else "The data are too few to be sure"
    return f"{lead}: the {role} model, {name}, cannot be told from no skill."


def reliance(summary: StudySummary | TrainingSummary) -> str:
    if not (rests := summary["rests_on"]):
        return ""
    return (
        f"This result rests on one column, {rests['column']!r}: without it the AUC is "
        f"{with_interval(rests['auc_without'], score)}. Make sure that it is known before the "
        "outcome."
    )


def skill(summary: ComparisonSummary, named: Naming = str) -> str:
    name, entries = summary["recommended"], summary["models"]
    winners = [other for other, model in entries.items() if model["beats_no_skill"]]
    if not winners:
        return (
            "No model beats no skill: these data do not show that any of them does better than "
            "knowing only the prevalence."
        )
    if name not in winners:
        others = listing(map(named, winners))
        return f"It is not shown to beat no skill, though {others} passed that test."
    ours, theirs = (score(point_value(entries[model]["brier"])) for model in (name, BASELINE))
    answer = (
        f"It beats no skill (p {p_value(entries[name]['p_no_skill'])} against an AUC of 0.5). Its "
        f"Brier score, where lower is better, is {ours} against {theirs} for the prevalence alone."
    )
    if ends(entries[name]["auc"])[1] > 0.5:
        return answer
    return f"{answer} Its AUC interval still reaches 0.5, as results vary between the folds given."


def standings(summary: ComparisonSummary, named: Naming = str) -> str:
    lowest, gaps = summary["lowest_brier"], summary["brier_gaps"]
    if not (others := [name for name in models(summary) if name != lowest]):
        return ""
    worse = [name for name in others if not summary["models"][name]["tied_with_best"]]
    lead = f"The best risks, by the Brier score, are those of {named(lowest)}."
    if len(worse) == len(others):
        return f"{lead} Every other model is shown to be worse."
    widest = max(ends(gaps[name])[2] for name in others if name not in worse)
    beaten = listing(map(named, worse), most=20)
    shown = f"Shown to be worse: {beaten}. The rest are" if worse else "The others are"
    return (
        f"{lead} {shown} not shown to be worse, which does not make them as good: these data "
        f"leave room for a Brier score up to {score(widest)} higher."
    )


def target(aims: Aims) -> tuple[Measure, float, float] | None:
    """The measure that a threshold was set for, with what it aims for and what it supports."""
    if sensitivity := aims["target_sensitivity"]:
        return "sensitivity", sensitivity, aims["supported_sensitivity"] or 0
    if specificity := aims["target_specificity"]:
        return "specificity", specificity, aims["supported_specificity"] or 0
    return None


def aim(aims: Aims) -> str:
    """Completes "a threshold set ..."."""
    found = target(aims)
    return f"for {whole_percent(found[1])} {found[0]}" if found else "at a fixed risk"


def operating_point(point: OperatingPoint, data: CohortSummary) -> str:
    cells = point["confusion"]
    mean = ", on average over the repeats" if any(cells[key] % 1 for key in CELLS) else ""
    mean = ", as estimated with the censored rows" if data["time"] else mean
    return (
        f"At the threshold set {aim(point)}, it found "
        f"{count(cells['tp'])} of {count(cells['tp'] + cells['fn'])} positive cases and raised "
        f"{counted(cells['fp'], 'false alarm')} among {count(cells['fp'] + cells['tn'])} "
        f"negative ones{mean}."
    )


def threshold(point: OperatingPoint) -> str:
    text = f"a risk of {risk(point['threshold'])}"
    if "threshold_range" not in point or not target(point):
        return text
    low, high = map(risk, point["threshold_range"])
    return f"{text} (the median; folds chose {low} to {high})"


def reference(summary: StudySummary, named: Naming = "the {} model".format) -> str:
    if not (contrast := summary["reference"]):
        return ""
    gain = contrast["auc_difference"]
    outcome = "cannot be told from"
    if gain["p"] < 0.05:
        outcome = "does better than" if point_value(gain) > 0 else "does worse than"
    return (
        f"{opening(named(summary['recommended']))} {outcome} the reference "
        f"({listing(contrast['columns'])}). On the same folds its AUC differs by "
        f"{with_interval(gain, signed)}, p {p_value(gain['p'])}, and its Brier score by "
        f"{with_interval(contrast['brier_difference'], signed)}."
    )


def colour(summary: StudySummary) -> str:
    if not (contrast := summary["colour"]):
        return ""
    gain, auc = contrast["auc_difference"], point_value(contrast["auc"])
    figures = (
        f"(AUC {score(auc)}). On the same folds its AUC differs by "
        f"{with_interval(gain, signed)}, p {p_value(gain['p'])}."
    )
    if contrast["beaten"]:
        return f"The model beats colour alone {figures}"
    surely = " beyond chance" * (point_value(gain) > 0)
    return f"The model does not beat colour alone{surely} {figures} Stain is not ruled out."


def permutation(summary: StudySummary) -> str:
    if not (test := summary["permutation"]):
        return ""
    runs = len(test["aucs"])
    return (
        f"In {counted(runs, 'rerun')} of the whole procedure on shuffled labels, the highest AUC "
        f"was {score(max(test['aucs']))}: p {p_value(test['p'])}. The lowest p that this many can "
        f"give is {measurement(1 / (runs + 1))}."
    )


def calibration(fit: dict[str, Estimate]) -> str:
    return (
        f"The slope is {with_interval(fit['slope'], rough)}, ideally 1, and the "
        f"intercept {with_interval(fit['intercept'], rough)}, ideally 0."
    )


def sample_size(summary: ComparisonSummary | ValidationSummary) -> str:
    size = summary["sample_size"]
    if "smaller_class" in size:
        return (
            f"The smaller class has {counted(size['smaller_class'], 'scored patient')}; a "
            f"validation usually needs at least {size['required']}."
        )
    known = " whose outcome at the horizon is known" * bool(summary["data"]["time"])
    return (
        f"The sample {'meets' if size['adequate'] else 'falls short of'} Riley's minimum for "
        f"{counted(size['parameters'], 'parameter')}: {count(size['required'])} patients are "
        f"needed, and it has {count(size['patients'])}{known}."
    )


def hidden_parts(parts: Division) -> str:
    if not parts["hidden_parts"]:
        return ""
    return (
        f"Not shown: {counted(parts['hidden_parts'], 'smaller value')} of {parts['column']}, with "
        f"{counted(parts['hidden_rows'], 'row')}. A value needs at least {FEWEST} patients."
    )
