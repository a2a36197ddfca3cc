"""A trained model as text."""

from cytodiag.report import cautions, findings, panel, support, terminal, transfer
from cytodiag.report.numbers import risk, score, with_interval
from cytodiag.report.text import bullets, paragraph, plain
from cytodiag.summary.choices import setting
from cytodiag.summary.types import (
    MemberSummary,
    ModelSummary,
)

ROWS_WARNING = (
    "This model stores patients' rows. Handle its file as you would the data, or train the "
    "default model, which stores none."
)


def model_text(summary: ModelSummary) -> str:
    name, performance = summary["model"], summary["performance"]
    role = "updated" if summary["updates"] else "trained"
    return terminal.blocks(
        terminal.cohort(summary["data"], len(summary["features"])),
        paragraph(findings.reliance(summary)),
        *(paragraph(f"Updated. {transfer.refit(update)}") for update in summary["updates"]),
        paragraph(f"Model: {name}{_make_up(summary['members'])}. {decision_rule(summary)}"),
        paragraph(panel.of_model(summary)),
        "\n".join(map(plain, (summary["rule"] or "").split("\n"))),
        paragraph(summary["equation"]["note"] if summary["equation"] else ""),
        paragraph(
            f"{findings.verdict(role, name, performance)} {how_measured(summary)}, its AUC is "
            f"{with_interval(performance['auc'], score)} and its Brier score "
            f"{with_interval(performance['brier'], score)}."
        ),
        paragraph(support.limits(performance)),
        terminal.facts(
            "With a threshold chosen the same way inside each fold",
            terminal.outcomes(performance["operating_point"]),
        ),
        bullets("Needs attention", model_cautions(summary)),
        bullets("Notes", summary["notes"]),
        "For research use. Not a medical device.",
    )


def how_measured(summary: ModelSummary) -> str:
    if not summary["updates"]:
        return f"By nested cross-validation, with {findings.resampling(summary['design'])}"
    last = summary["updates"][-1]
    return f"On {last['cohort']}, by {last['folds']}-fold cross-validation of the update"


def _make_up(members: list[MemberSummary]) -> str:
    if len(members) > 1:
        return ", a blend of " + ", ".join(f"{m['family']} {m['weight']:.0%}" for m in members)
    settings = ", ".join(f"{name} = {setting(v)}" for name, v in members[0]["settings"].items())
    return settings and f", with {settings}"


def decision_rule(summary: ModelSummary) -> str:
    low, high = map(risk, summary["uncertain_bounds"])
    positive = findings.side_name(summary["data"], "positive")
    return (
        f"With a threshold set {findings.aim(summary)}, it calls a case "
        f"{positive} from a risk of {risk(summary['threshold'])}. A case is uncertain between "
        f"{low} and {high}, or when the call goes against the likelier class."
    )


def model_cautions(summary: ModelSummary) -> list[str]:
    return [
        *[ROWS_WARNING] * summary["holds_patient_rows"],
        *summary["data"]["warnings"],
        *cautions.too_few_patients(summary),
    ]
