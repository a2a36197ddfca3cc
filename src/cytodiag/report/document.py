"""The report: one HTML page, with each of its figures and tables as a file too."""

import base64
from collections.abc import Iterator
from dataclasses import dataclass

import jinja2
from matplotlib.figure import Figure

from cytodiag.phrases import count, counted, listing
from cytodiag.report import cautions, cohort_tables, figures, findings, numbers, result_tables
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.report.style import styled, svg_bytes
from cytodiag.report.table import ReportTable
from cytodiag.report.text import plain
from cytodiag.summary.performance import Summary

MOST_FEATURES = 15  # in a figure; the CSV has them all


@dataclass(frozen=True)
class Document:
    html: str
    figures: dict[str, bytes]
    tables: dict[str, ReportTable]

    def files(self) -> dict[str, bytes]:
        return {
            "report.html": self.html.encode(),
            **{f"figure-{name}.svg": svg for name, svg in self.figures.items()},
            **{f"table-{name}.csv": csv_bytes(rows.frame()) for name, rows in self.tables.items()},
        }


def of_comparison(summary: Summary, details: Summary) -> Document:
    name = summary["recommended"]
    tables = {
        "leaderboard": result_tables.leaderboard(summary),
        "operating-points": result_tables.operating_points(summary["models"]),
        "importance": result_tables.importance(summary),
        "settings": result_tables.settings(summary),
        "weights": result_tables.weights(summary),
        "selected-features": result_tables.selected_features(summary),
    }
    context = {"name": name, "model": summary["models"][name], "details": details, **summary}
    context["cautions"] = cautions.of_comparison(summary)
    return _document("comparison.html", context, tables)


def of_validation(summary: Summary, details: Summary) -> Document:
    tables = {
        "performance": result_tables.against_training(summary),
        "shift": cohort_tables.shift(summary),
    }
    context = {**summary, "name": summary["model"], "model": summary["performance"]}
    context |= {"details": details, "cautions": cautions.of_validation(summary)}
    return _document("validation.html", context, tables)


def _document(template: str, context: Summary, own_tables: dict[str, ReportTable]) -> Document:
    data = context["data"]
    context = context | {
        "positive": findings.class_name(data, "positive"),
        "negative": findings.class_name(data, "negative"),
    }
    tables = own_tables | _shared_tables(context)
    tables = {name: table for name, table in tables.items() if table.rows}
    with styled():
        drawn = {name: svg_bytes(figure) for name, figure in _figures(context)}
    page = _environment().get_template(template)
    html = page.render(context, summary=context, tables=tables, figures=drawn)
    return Document(html, drawn, tables)


def _shared_tables(context: Summary) -> dict[str, ReportTable]:
    data, features = context["data"], context["details"]["characteristics"]
    return {
        "characteristics": cohort_tables.characteristics(data, features),
        "missing": cohort_tables.missing(data, context["missing"]),
        "left-out": cohort_tables.left_out(data),
        "net-benefit": result_tables.net_benefit(context),
        "predictive-values": result_tables.predictive_values(context),
        **{kind: result_tables.parts(divided) for kind, divided in _divisions(context).items()},
    }


def _divisions(context: Summary) -> Summary:
    return {kind: context[kind] for kind in ("subgroups", "sites") if context.get(kind)}


def _figures(context: Summary) -> Iterator[tuple[str, Figure]]:
    name, model, details = context["name"], context["model"], context["details"]
    point, auc = model["operating_point"], model["auc"]["value"]
    if "models" in context:
        yield "leaderboard", figures.leaderboard(context)
    if details["curves"]:
        yield "roc", figures.roc(name, details, point)
        yield "precision-recall", figures.precision_recall(name, details)
        yield "calibration", figures.calibration(details["calibration_bins"])
        yield (
            "risks",
            figures.risk_distribution(details["risk_distribution"], context, point),
        )
        yield "decision-curve", figures.decision_curve(name, details)
    if rises := dict(list(context.get("importance", {}).items())[:MOST_FEATURES]):
        yield "importance", figures.intervals(rises, "Rise in held-out Brier score", line=0)
    for kind, divided in _divisions(context).items():
        if aucs := {label: part["auc"] for label, part in divided["parts"].items()}:
            yield kind, figures.intervals(aucs, "AUC with 95% interval", line=auc)
    if test := context.get("permutation"):
        yield "permutations", figures.permutations(test["aucs"], auc)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cytodiag.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(findings=findings, n=numbers, cohort_tables=cohort_tables)
    environment.globals.update(count=count, counted=counted)
    environment.filters.update(listing=listing, base64=lambda svg: base64.b64encode(svg).decode())
    return environment
