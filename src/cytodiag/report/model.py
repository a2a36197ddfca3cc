"""A trained model as text."""

from typing import Any

from cytodiag.report import findings, terminal
from cytodiag.report.numbers import whole_percent
from cytodiag.report.text import bullets, paragraph, plain

ROWS_WARNING = (
    "This model stores patients' rows. Handle its file as you would the data, or train the "
    "default model, which stores none."
)


def model_text(summary: dict[str, Any]) -> str:
    name, performance = summary["model"], summary["performance"]
    data = summary["data"] | {"features": summary["features"]}
    rule = summary["rule"] or ""
    return terminal._blocks(
        terminal._cohort(data),
        paragraph(f"Model: {name}, {_make_up(summary['members'])}."),
        "\n".join(map(plain, rule.split("\n"))),
        paragraph(_decision(summary)),
        paragraph(
            f"Measured by nested cross-validation ({findings.resampling(summary['design'])}). "
            + findings.verdict(name, performance)
        ),
        terminal._operating_point(name, performance["operating_point"]),
        bullets("Needs attention", _cautions(summary)),
        bullets("Notes", summary["notes"]),
        "For research use. Not a medical device.",
    )


def _make_up(members: list[dict[str, Any]]) -> str:
    if len(members) == 1:
        return "with " + ", ".join(f"{k} = {v}" for k, v in members[0]["settings"].items())
    return "a blend of " + ", ".join(f"{m['family']} {m['weight']:.0%}" for m in members)


def _decision(summary: dict[str, Any]) -> str:
    low, high = summary["uncertain_bounds"]
    return (
        f"It calls a case {summary['positive']} at a risk of {summary['threshold']:.3g} or more, and "
        f"marks it uncertain between {low:g} and {high:g} or when the call goes against the "
        "likelier class."
    )


def _cautions(summary: dict[str, Any]) -> list[str]:
    cautions = [ROWS_WARNING] * summary["holds_patient_rows"]
    if not summary["performance"]["beats_no_skill"]:
        cautions.append("It was not shown to beat knowing only the prevalence.")
    target, supported = summary["target_sensitivity"], summary["supported_sensitivity"]
    if supported < target:
        cautions.append(
            f"There are too few positive patients to promise {whole_percent(target)} sensitivity. "
            f"The threshold is the most cautious one, and supports {supported:.1%}."
        )
    return cautions + summary["data"]["warnings"]
