"""The tables of how models performed."""

from cytodiag.phrases import count
from cytodiag.report import findings
from cytodiag.report.numbers import fine, percent, risk, rough, score, signed, whole_percent
from cytodiag.report.table import ReportColumn, ReportTable, Row
from cytodiag.summary.types import (
    Assessment,
    ComparisonSummary,
    Leaderboard,
    Part,
    Parts,
    Performance,
    Plots,
    RiskQuality,
    Stability,
    Standing,
    StudySummary,
    ValidationSummary,
)

SCORES = [ReportColumn("auc", "AUC", score), ReportColumn("brier", "Brier", score)]
RATES = [
    ReportColumn("accuracy", "Accuracy", percent),
    ReportColumn("sensitivity", "Sensitivity", percent),
    ReportColumn("specificity", "Specificity", percent),
    ReportColumn("false_positive_rate", "False-positive rate", percent),
    ReportColumn("precision", "Precision", percent),
    ReportColumn("npv", "NPV", percent),
    ReportColumn("f1", "F1", score),
]
CONFUSION = [ReportColumn(key, key.upper(), count) for key in ("tp", "fp", "fn", "tn")]
REFERRAL = [
    ReportColumn("uncertain_share", "Uncertain", percent),
    ReportColumn("error_rate_among_rest", "Errors in the rest", percent),
]
CALIBRATION = [ReportColumn("slope", "Slope", rough), ReportColumn("intercept", "Intercept", rough)]
MODEL = ReportColumn("model", "Model")
STANDING = ReportColumn("standing", "Verdict")


def leaderboard(summary: ComparisonSummary) -> ReportTable:
    """The rates are at a risk of 0.5."""
    rows = [
        {"model": name, "standing": standing(name, summary), **model, **model["confusion"]}
        for name, model in summary["models"].items()
    ]
    verdicts = [STANDING, ReportColumn("beats_no_skill", "Beats no skill")]
    return ReportTable([MODEL, *SCORES, *RATES, *CONFUSION, *verdicts], rows)


def standing(name: str, summary: Leaderboard) -> str:
    if name == summary["lowest_brier"]:
        return "best"
    return "not shown to be worse" if summary["models"][name]["tied_with_best"] else "worse"


def standings(summary: ComparisonSummary) -> ReportTable:
    rows = [
        {"model": name, "brier_gap": gap, "standing": standing(name, summary)}
        for name, gap in summary["brier_gaps"].items()
    ]
    return ReportTable(
        [MODEL, ReportColumn("brier_gap", "Brier score less the best", signed), STANDING], rows
    )


def thresholds(summary: ComparisonSummary) -> ReportTable:
    """The recommended model's operating point and its alternatives, from the lowest cut up."""
    own = summary["models"][summary["recommended"]]["operating_point"]
    rows = [
        {"aim": findings.aim(point).capitalize() + " (in use)" * (point is own), **point}
        for point in sorted([own, *summary["other_thresholds"]], key=lambda p: p["threshold"])
    ]
    columns = [
        ReportColumn("aim", "Threshold set"),
        ReportColumn("threshold", "Risk", risk),
        *RATES,
    ]
    return ReportTable(columns, rows).only(
        "threshold", "sensitivity", "specificity", "precision", "npv"
    )


def operating_points(models: dict[str, Standing]) -> ReportTable:
    rows = [{"model": name, **_at_threshold(model)} for name, model in models.items()]
    threshold = ReportColumn("threshold", "Threshold", score)
    return ReportTable([MODEL, threshold, *RATES, *CONFUSION, *REFERRAL], rows)


def against_training(summary: ValidationSummary) -> ReportTable:
    """A validation's measures beside those that training led one to expect."""
    now, before = _at_threshold(summary["performance"]), summary["expected"]
    rows = [{"cohort": "This cohort", **now}]
    if before:
        source = "its update" if summary["earlier_updates"] else "training"
        rows.append({"cohort": f"Expected from {source}", **_at_threshold(before)})
    return ReportTable(
        [ReportColumn("cohort", "Cohort"), *SCORES, *RATES, *CONFUSION, *REFERRAL], rows
    )


def update(summary: ValidationSummary) -> ReportTable:
    """The saved model beside its update, each at its own threshold. Empty without an update."""
    rows = []
    if found := summary["update"]:
        both = {"As saved": summary["performance"], "Updated": found["performance"]}
        rows = [{"model": name, **_at_threshold(model)} for name, model in both.items()]
    return ReportTable([MODEL, *SCORES, *RATES, *CONFUSION, *REFERRAL], rows)


def parts(divided: Parts) -> ReportTable:
    """Sites or subgroups. The rates are at the model's threshold."""
    rows = [
        {"value": label, **part, **_at_threshold(part), **part["calibration"]}
        | {f"net_benefit_{row['threshold']}": row["model"] for row in part["net_benefit"]}
        for label, part in divided["parts"].items()
    ]
    benefits = [key for row in rows[:1] for key in row if key.startswith("net_benefit_")]
    columns = [
        ReportColumn("value", divided["column"]),
        ReportColumn("rows", "Rows", count),
        ReportColumn("positives", "Positive", count),
        ReportColumn("refused", "Refused", count),
        *SCORES,
        *RATES,
        *REFERRAL,
        *CALIBRATION,
        *(ReportColumn(key, key, score) for key in benefits),
    ]
    return ReportTable(columns, rows)


def _at_threshold(model: Performance | Part) -> Row:
    point = model["operating_point"]
    return {"auc": model["auc"], "brier": model["brier"], **point, **point["confusion"]}


def net_benefit(summary: RiskQuality) -> ReportTable:
    columns = [
        ReportColumn("threshold", "Act at a risk of", whole_percent),
        ReportColumn("model", "Model", score),
        ReportColumn("treat_all", "Treat all", score),
    ]
    return ReportTable(columns, summary["net_benefit"])


def risk_groups(plots: Plots | None) -> ReportTable:
    columns = [
        ReportColumn("name", "Risk group"),
        ReportColumn("rows", "Rows", count),
        ReportColumn("predicted", "Mean predicted risk", percent),
        ReportColumn("observed", "Kaplan-Meier risk", percent),
    ]
    found = plots and plots["risk_groups"]
    return ReportTable(columns, found["groups"] if found else [])


def predictive_values(summary: Assessment) -> ReportTable:
    columns = [
        ReportColumn("prevalence", "Prevalence", whole_percent),
        ReportColumn("precision", "Precision (PPV)", percent),
        ReportColumn("npv", "NPV", percent),
    ]
    return ReportTable(columns, summary["predictive_values"])


def importance(summary: StudySummary) -> ReportTable:
    rows = [{"feature": name, "brier_rise": rise} for name, rise in summary["importance"].items()]
    return ReportTable(
        [ReportColumn("feature", "Feature"), ReportColumn("brier_rise", "Rise in Brier", fine)],
        rows,
    )


def settings(summary: ComparisonSummary) -> ReportTable:
    rows = [
        {"model": name, "tried": summary["models"][name]["candidates"], "chosen": _usual(stable)}
        for name, stable in summary["stability"].items()
        if stable["settings"]
    ]
    chosen = ReportColumn("chosen", "Commonest choice, and in how many folds")
    return ReportTable([MODEL, ReportColumn("tried", "Settings tried", count), chosen], rows)


def _usual(stable: Stability) -> str:
    commonest = {name: next(iter(folds.items())) for name, folds in stable["settings"].items()}
    return "; ".join(f"{name} = {value} ({folds})" for name, (value, folds) in commonest.items())


def weights(summary: ComparisonSummary) -> ReportTable:
    members = summary["stability"][summary["recommended"]]["weights"]
    ends = [ReportColumn(key, key.capitalize(), percent) for key in ("mean", "least", "most")]
    return ReportTable(
        [MODEL, *ends], [{"model": name, **weight} for name, weight in members.items()]
    )


def selected_features(summary: ComparisonSummary) -> ReportTable:
    rows = [
        {"model": name, "feature": feature, "folds": folds}
        for name, stable in summary["stability"].items()
        for feature, folds in stable["features"].items()
    ]
    return ReportTable(
        [MODEL, ReportColumn("feature", "Feature"), ReportColumn("folds", "Folds", count)], rows
    )
