"""A trained model's equation or score card as tables, with what a reader needs to use them."""

from typing import NamedTuple

from cytodiag.report import findings
from cytodiag.report.readers import label
from cytodiag.report.table import ReportColumn, ReportTable, Row
from cytodiag.summary.equation import coefficient, ratio_words
from cytodiag.summary.types import Card, CohortSummary, Equation, EquationTerm, ModelSummary

TREE = "The tree follows. A category in brackets counts 1 if it applies, and 0 if not."
UNLISTED = "A category that is not listed counts as (other) if there is one, or else as missing."


class Captioned(NamedTuple):
    caption: str
    table: ReportTable
    note: str = ""


def of(trained: ModelSummary, data: CohortSummary) -> dict[str, Captioned]:
    if card := trained["card"]:
        return {"score-card": _items(card, data), "score-risks": _totals(card, data)}
    return {"equation": _equation(found, data)} if (found := trained["equation"]) else {}


def _items(card: Card, data: CohortSummary) -> Captioned:
    rows = [
        {"item": label(data, item["feature"]) * (at == 0), **band}
        for item in card["items"]
        for at, band in enumerate(
            [*item["bands"], {"values": "missing", "points": item["missing"]}]
        )
    ]
    columns = [
        ReportColumn("item", "Item"),
        ReportColumn("values", "Value"),
        ReportColumn("points", "Points", str),
    ]
    return Captioned(
        "The score card.", ReportTable(columns, rows), f"Add up the items’ points. {UNLISTED}"
    )


def _totals(card: Card, data: CohortSummary) -> Captioned:
    rows = [row | {"call": "positive" if row["positive"] else "negative"} for row in card["totals"]]
    columns = [
        ReportColumn("total", "Total points", str),
        ReportColumn("risk", "Risk", "{:.2%}".format),
        ReportColumn("call", "Classification"),
    ]
    caption = f"Risk of {findings.side_name(data, 'positive')} for each total."
    return Captioned(caption, ReportTable(columns, rows))


def _equation(equation: Equation, data: CohortSummary) -> Captioned:
    first = {"term": "Intercept", "coefficient": equation["intercept"], "ratio": "", "fill": ""}
    columns = [
        ReportColumn("term", "Term"),
        ReportColumn("coefficient", "Coefficient", coefficient),
        ReportColumn(
            "ratio", equation["ratio"].capitalize() + " (95% CI)" * bool(equation["level"])
        ),
        ReportColumn("fill", "Value if missing"),
    ]
    rows = [first, *(_term(term, data) for term in equation["terms"])]
    return Captioned("The regression equation.", ReportTable(columns, rows), _use(equation, data))


def _term(term: EquationTerm, data: CohortSummary) -> Row:
    name = term["name"][1:-1] if term["level"] else term["name"]
    return {
        "term": name.replace(term["feature"], label(data, term["feature"]), 1),
        "coefficient": term["coefficient"],
        "ratio": ratio_words(term),
        "fill": "" if term["fill"] is None else coefficient(term["fill"]),
    }


def _use(equation: Equation, data: CohortSummary) -> str:
    return (
        "Let S be the intercept plus each coefficient times its predictor’s value, where a "
        f"category counts 1 if it applies. The risk of {findings.side_name(data, 'positive')} is "
        f"{equation['risk']}. {UNLISTED} {equation['note']}"
    )
