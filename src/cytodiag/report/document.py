"""The report: one HTML page, with each of its figures and tables as a file too."""

import base64
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import get_args

import jinja2
from matplotlib.figure import Figure

from cytodiag.phrases import count, counted, listing
from cytodiag.report import (
    cautions,
    classes,
    cohort_tables,
    figures,
    findings,
    manuscript,
    numbers,
    panel,
    result_tables,
    rule_tables,
    sites,
    support,
    transfer,
)
from cytodiag.report.findings import Side
from cytodiag.report.grids import grids
from cytodiag.report.methods import Methods
from cytodiag.report.readers import label, the, with_full_names
from cytodiag.report.spreadsheet import csv_bytes
from cytodiag.report.style import print_bytes, styled, svg_bytes
from cytodiag.report.table import ReportTable
from cytodiag.report.text import plain
from cytodiag.stats.intervals import point_value
from cytodiag.study.lineup import full_name, title_of
from cytodiag.summary.types import (
    Assessment,
    Characteristic,
    ClassesComparisonSummary,
    ClassesPerformance,
    ClassesValidationSummary,
    ClassPlots,
    ComparisonSummary,
    Details,
    Leaderboard,
    Parts,
    Performance,
    StudySummary,
    Validated,
    ValidationSummary,
)

MOST_FEATURES = 15  # in a figure; the CSV has them all


@dataclass(frozen=True)
class Document:
    html: str
    figures: dict[str, Figure]
    drawn: dict[str, bytes]  # as SVG
    tables: dict[str, ReportTable]
    manuscript: Callable[[dict[str, bytes]], bytes]  # given the figures as PNG

    @cached_property
    def files(self) -> dict[str, bytes]:
        pdf = {name: print_bytes(figure, "pdf") for name, figure in self.figures.items()}
        png = {name: print_bytes(figure, "png") for name, figure in self.figures.items()}
        kinds = {"svg": self.drawn, "pdf": pdf, "png": png}
        return {
            "report.html": self.html.encode(),
            "manuscript.docx": self.manuscript(png),
            **{f"figure-{name}.{k}": own for k in kinds for name, own in kinds[k].items()},
            **{f"table-{name}.csv": csv_bytes(rows.frame()) for name, rows in self.tables.items()},
        }


def of_comparison(summary: ComparisonSummary, details: Details) -> Document:
    name = summary["recommended"]
    model = summary["models"][name]
    tables = {
        "leaderboard": result_tables.leaderboard(summary),
        "standings": result_tables.standings(summary),
        "thresholds": result_tables.thresholds(summary),
        "operating-points": result_tables.operating_points(summary["models"]),
        "importance": result_tables.importance(summary),
        "settings": result_tables.settings(summary),
        "weights": result_tables.weights(summary),
        "selected-features": result_tables.selected_features(summary),
        "grids": grids(summary),
        **_panel_tables(summary),
    }
    trained = summary.get("trained")
    rule = rule_tables.of(trained, summary["data"]) if trained else {}
    tables |= {name: own.table for name, own in rule.items()}
    divisions = {"subgroups": summary["subgroups"], "sites": summary["sites"]}
    page = _Page(summary, details, name, model, cautions.of_comparison(summary), divisions, rule)
    written = partial(manuscript.of_study, summary, details)
    return page.document("comparison.html", tables, _study_figures(summary), written)


def of_validation(summary: ValidationSummary, details: Details) -> Document:
    tables = {
        "performance": result_tables.against_training(summary),
        "update": result_tables.update(summary),
        "shift": cohort_tables.shift(summary),
    }
    name, model, attention = (
        summary["model"],
        summary["performance"],
        cautions.of_validation(summary),
    )
    page = _Page(summary, details, name, model, attention, {"subgroups": summary["subgroups"]})
    written = partial(manuscript.of_validation, summary, details)
    return page.document("validation.html", tables, _validation_figures(summary), written)


def of_classes(
    summary: ClassesComparisonSummary, plots: dict[str, ClassPlots], features: list[Characteristic]
) -> Document:
    name = summary["recommended"]
    tables = {
        "leaderboard": classes.leaderboard(summary),
        "grids": grids(summary),
        "importance": result_tables.importance(summary),
        **_panel_tables(summary),
        **({"sites": classes.parts(summary["sites"])} if summary["sites"] else {}),
    }
    seen = {"name": name, "cautions": classes.of_comparison(summary)}
    return _of_classes(
        summary, summary["models"][name], plots, features, seen, tables, _study_figures(summary)
    )


def of_classes_validation(
    summary: ClassesValidationSummary, plots: dict[str, ClassPlots], features: list[Characteristic]
) -> Document:
    tables = {
        "performance": classes.against_training(summary),
        "shift": cohort_tables.shift(summary),
    }
    seen = {"name": summary["model"], "cautions": classes.of_validation(summary)}
    return _of_classes(
        summary, summary["performance"], plots, features, seen, tables, _validation_figures(summary)
    )


def _of_classes(
    summary: ClassesComparisonSummary | ClassesValidationSummary,
    model: ClassesPerformance,
    plots: dict[str, ClassPlots],
    features: list[Characteristic],
    seen: Mapping[str, object],
    tables: dict[str, ReportTable],
    own: Iterable[tuple[str, Figure]],
) -> Document:
    tables |= {"classes": classes.by_class(model), "confusion": classes.confusion(model)}
    tables |= {"subgroups": classes.parts(summary["subgroups"])} if summary["subgroups"] else {}
    drawings = {"roc": figures.class_rocs, "calibration": figures.class_calibrations}
    drawn = chain(own, ((name, draw(plots)) for name, draw in drawings.items() if plots))
    seen = {**summary, **seen, "summary": summary, "model": model}
    written = partial(manuscript.of_classes, summary, features)
    return _rendered("classes.html", seen, tables, drawn, written)


def _rendered(
    template: str,
    seen: Mapping[str, object],
    tables: dict[str, ReportTable],
    undrawn: Iterable[tuple[str, Figure]],
    written: Callable[[dict[str, bytes]], bytes],
) -> Document:
    tables = {name: table for name, table in tables.items() if table.rows}
    with styled():
        made = dict(undrawn)
    drawn = {name: svg_bytes(figure) for name, figure in made.items()}
    methods = Methods({"grids": " (see the table below)"})
    page = _environment().get_template(template)
    html = page.render(seen, tables=tables, figures=drawn, methods=methods)
    return Document(html, made, drawn, tables, written)


def _panel_tables(summary: StudySummary) -> dict[str, ReportTable]:
    return {"panel": panel.columns(summary["panel"]), "panel-sizes": panel.sizes(summary["panel"])}


def _validation_figures(summary: Validated) -> Iterator[tuple[str, Figure]]:
    yield "flow", figures.flow(summary["data"], summary["refused"]["rows"])


def _study_figures(summary: Leaderboard) -> Iterator[tuple[str, Figure]]:
    data, leading = summary["data"], list(summary["importance"].items())[:MOST_FEATURES]
    yield "flow", figures.flow(data)
    yield "leaderboard", figures.leaderboard(summary)
    if summary["panel"] and len(summary["panel"]["sizes"]) > 1:
        yield "panel-sizes", figures.panel_sizes(summary["panel"])
    if rises := {label(data, name): rise for name, rise in leading}:
        yield "importance", figures.intervals(rises, "Rise in held-out Brier score", line=0)
    if test := summary["permutation"]:
        auc = point_value(summary["models"][summary["recommended"]]["auc"])
        yield "permutations", figures.permutations(test["aucs"], auc)


@dataclass(frozen=True)
class _Page:
    """What both reports show of one model. The templates see these fields and the summary's."""

    summary: Assessment
    details: Details
    name: str
    model: Performance
    cautions: list[str]
    divisions: dict[str, Parts | None]
    rule: dict[str, rule_tables.Captioned] = field(default_factory=dict)

    def document(
        self,
        template: str,
        own_tables: dict[str, ReportTable],
        own: Iterable[tuple[str, Figure]],
        written: Callable[[dict[str, bytes]], bytes],
    ) -> Document:
        sides = {side: findings.side_name(self.summary["data"], side) for side in get_args(Side)}
        seen = {**self.summary, **vars(self), **sides}
        tables = own_tables | self._tables()
        return _rendered(template, seen, tables, chain(own, self._figures()), written)

    def _tables(self) -> dict[str, ReportTable]:
        summary, data = self.summary, self.summary["data"]
        return {
            "characteristics": cohort_tables.characteristics(data, self.details["characteristics"]),
            "missing": cohort_tables.missing(data, summary["missing"]),
            "left-out": cohort_tables.left_out(data),
            "risk-groups": result_tables.risk_groups(self.details["plots"]),
            "net-benefit": result_tables.net_benefit(summary),
            "predictive-values": result_tables.predictive_values(summary),
            **{kind: result_tables.parts(parts) for kind, parts in self.divisions.items() if parts},
        }

    def _figures(self) -> Iterator[tuple[str, Figure]]:
        name, point = self.name, self.model["operating_point"]
        if plots := self.details["plots"]:
            yield "roc", figures.roc(name, plots, point)
            yield "precision-recall", figures.precision_recall(name, plots)
            smooth = plots.get("calibration_curve")
            yield "calibration", figures.calibration(plots["calibration_bins"], smooth)
            shares = plots["risk_distribution"]
            yield "risks", figures.risk_distribution(shares, self.summary["data"], point)
            yield "decision-curve", figures.decision_curve(name, plots)
            if (groups := plots["risk_groups"]) and (time := self.summary["data"]["time"]):
                yield (
                    "kaplan-meier",
                    figures.kaplan_meier(
                        groups, time | {"column": label(self.summary["data"], time["column"])}
                    ),
                )
        for kind, parts in self.divisions.items():
            if parts and (aucs := {label: part["auc"] for label, part in parts["parts"].items()}):
                yield (
                    kind,
                    figures.intervals(aucs, "AUC with 95% interval", self.model["auc"]["value"]),
                )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cytodiag.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.globals.update(findings=findings, support=support, by_site=sites, transfer=transfer)
    environment.globals.update(n=numbers, cohort_tables=cohort_tables, count=count, counted=counted)
    environment.globals.update(title_of=title_of, label=label, tree_note=rule_tables.TREE)
    environment.globals.update(classes=classes, panels=panel, the=the, full_name=full_name)
    environment.filters.update(with_full_names=with_full_names, full_name=full_name)
    environment.filters.update(listing=listing, base64=lambda svg: base64.b64encode(svg).decode())
    return environment
