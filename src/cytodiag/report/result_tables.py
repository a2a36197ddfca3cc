"""The tables of how models performed."""

from cytodiag.counts import count
from cytodiag.report.numbers import fine, percent, rough, score, whole_percent
from cytodiag.report.table import Column, Table
from cytodiag.summary.performance import Summary

SCORES = [Column("auc", "AUC", score), Column("brier", "Brier", score)]
RATES = [
    Column("accuracy", "Accuracy", percent),
    Column("sensitivity", "Sensitivity", percent),
    Column("specificity", "Specificity", percent),
    Column("false_positive_rate", "False-positive rate", percent),
    Column("precision", "Precision", percent),
    Column("npv", "NPV", percent),
    Column("f1", "F1", score),
]
CONFUSION = [Column(key, key.upper(), count) for key in ("tp", "fp", "fn", "tn")]
REFERRAL = [
    Column("uncertain_share", "Uncertain", percent),
    Column("error_rate_among_rest", "Errors in the rest", percent),
]
CALIBRATION = [Column("slope", "Slope", rough), Column("intercept", "Intercept", rough)]
MODEL = Column("model", "Model")


def leaderboard(summary: Summary) -> Table:
    """The rates are at a risk of 0.5."""
    rows = [
        {"model": name, "standing": _standing(name, summary), **model, **model["confusion"]}
        for name, model in summary["models"].items()
    ]
    verdicts = [Column("standing", "Rank"), Column("beats_no_skill", "Beats no skill")]
    return Table([MODEL, *SCORES, *RATES, *CONFUSION, *verdicts], rows)


def _standing(name: str, summary: Summary) -> str:
    if name == summary["best"]:
        return "best"
    return "tied" if summary["models"][name]["tied_with_best"] else "lower"


def operating_points(models: Summary) -> Table:
    rows = [{"model": name, **_at_threshold(model)} for name, model in models.items()]
    threshold = Column("threshold", "Threshold", score)
    return Table([MODEL, threshold, *RATES, *CONFUSION, *REFERRAL], rows)


def against_training(summary: Summary) -> Table:
    """A validation's measures beside those that training led one to expect."""
    now, before = _at_threshold(summary["performance"]), summary["expected"]
    rows = [{"cohort": "This cohort", **now}]
    if before:
        rows.append({"cohort": "Expected from training", **_at_threshold(before)})
    return Table([Column("cohort", "Cohort"), *SCORES, *RATES, *CONFUSION, *REFERRAL], rows)


def parts(divided: Summary) -> Table:
    """Sites or subgroups. The rates are at the model's threshold."""
    rows = [
        {"value": label, **part, **_at_threshold(part), **part["calibration"]}
        | {f"net_benefit_{row['threshold']}": row["model"] for row in part["net_benefit"]}
        for label, part in divided["parts"].items()
    ]
    benefits = [key for row in rows[:1] for key in row if key.startswith("net_benefit_")]
    columns = [
        Column("value", divided["column"]),
        Column("rows", "Rows", count),
        Column("positives", "Positive", count),
        Column("refused", "Refused", count),
        *SCORES,
        *RATES,
        *REFERRAL,
        *CALIBRATION,
        *(Column(key, key, score) for key in benefits),
    ]
    return Table(columns, rows)


def _at_threshold(model: Summary) -> Summary:
    point = model["operating_point"]
    return {"auc": model["auc"], "brier": model["brier"], **point, **point["confusion"]}


def net_benefit(summary: Summary) -> Table:
    columns = [
        Column("threshold", "Act at a risk of", whole_percent),
        Column("model", "Model", score),
        Column("treat_all", "Treat all", score),
    ]
    return Table(columns, summary["net_benefit"])


def predictive_values(summary: Summary) -> Table:
    columns = [
        Column("prevalence", "Prevalence", whole_percent),
        Column("precision", "Precision (PPV)", percent),
        Column("npv", "NPV", percent),
    ]
    return Table(columns, summary["predictive_values"])


def importance(summary: Summary) -> Table:
    rows = [{"feature": name, "brier_rise": rise} for name, rise in summary["importance"].items()]
    return Table([Column("feature", "Feature"), Column("brier_rise", "Rise in Brier", fine)], rows)


def settings(summary: Summary) -> Table:
    rows = [
        {"model": name, "tried": summary["models"][name]["candidates"], "chosen": _usual(stable)}
        for name, stable in summary["stability"].items()
        if stable["settings"]
    ]
    chosen = Column("chosen", "Commonest choice, and in how many folds")
    return Table([MODEL, Column("tried", "Settings tried", count), chosen], rows)


def _usual(stable: Summary) -> str:
    commonest = {name: next(iter(folds.items())) for name, folds in stable["settings"].items()}
    return "; ".join(f"{name} = {value} ({folds})" for name, (value, folds) in commonest.items())


def weights(summary: Summary) -> Table:
    members = summary["stability"][summary["recommended"]]["weights"]
    ends = [Column(key, key.capitalize(), percent) for key in ("mean", "least", "most")]
    return Table([MODEL, *ends], [{"model": name, **weight} for name, weight in members.items()])


def selected_features(summary: Summary) -> Table:
    rows = [
        {"model": name, "feature": feature, "folds": folds}
        for name, stable in summary["stability"].items()
        for feature, folds in stable["features"].items()
    ]
    return Table([MODEL, Column("feature", "Feature"), Column("folds", "Folds", count)], rows)
