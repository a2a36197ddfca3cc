"""A manuscript's Methods and Results, with their tables, figures and references."""

import re
from collections.abc import Iterable, Mapping

from cytodiag.report import cautions, cohort_tables
from cytodiag.report.classes import of_comparison
from cytodiag.report.classes import of_validation as of_classes_validation
from cytodiag.report.grids import grids
from cytodiag.report.manuscript.classes import ClassesResults
from cytodiag.report.manuscript.typescript import Typescript
from cytodiag.report.manuscript.word import Passage, docx_bytes
from cytodiag.report.manuscript.yes_or_no import Results
from cytodiag.report.methods import Methods, Sections
from cytodiag.report.readers import label, retold
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.summary.types import (
    Analysis,
    Characteristic,
    ClassesComparisonSummary,
    ClassesValidationSummary,
    ComparisonSummary,
    Details,
    Leaderboard,
    Validated,
    ValidationSummary,
)

Pictures = Mapping[str, bytes]  # PNG, by the figure's name
# Notes on the file's layout, or on what the Methods say already.
_CLERICAL = re.compile(
    r"--(target|positive|time|sheet|header|separator|decimal|encoding|transpose)"
)
TO_ADD = (
    "Only the authors can add the setting and dates, eligibility, how the outcome and the "
    "predictors were measured and whether blindly, and ethical approval. Check the finished paper "
    "against TRIPOD+AI. This software is for research, and is no medical device."
)


def of_study(study: ComparisonSummary, details: Details, pictures: Pictures) -> bytes:
    script, name = Typescript(study["data"], pictures), study["recommended"]
    methods, features = _begin_study(script, study), details["characteristics"]
    Results(script, study, features, name, study["models"][name], details["plots"]).of_study(study)
    return _end(script, methods, cautions.of_comparison(study))


def of_validation(summary: ValidationSummary, details: Details, pictures: Pictures) -> bytes:
    script, model = (
        Typescript(summary["data"], pictures),
        (summary["model"], summary["performance"]),
    )
    methods, features = _begin_validation(script, summary), details["characteristics"]
    Results(script, summary, features, *model, details["plots"]).of_validation(summary)
    return _end(script, methods, cautions.of_validation(summary))


def of_classes(
    summary: ClassesComparisonSummary | ClassesValidationSummary,
    features: list[Characteristic],
    pictures: Pictures,
) -> bytes:
    script = Typescript(summary["data"], pictures)
    if "models" in summary:
        methods, name = _begin_study(script, summary), summary["recommended"]
        ClassesResults(script, summary, features, name, summary["models"][name]).of_study(summary)
        return _end(script, methods, of_comparison(summary))
    methods, model = _begin_validation(script, summary), (summary["model"], summary["performance"])
    ClassesResults(script, summary, features, *model).of_validation(summary)
    return _end(script, methods, of_classes_validation(summary))


def _supplement(script: Typescript, summary: Analysis, notes: list[str]) -> dict[str, str]:
    data = summary["data"]
    notes = [*(note for note in data["assumptions"] if not _CLERICAL.search(note)), *notes]
    steps = [{"step": retold(data, note)} for note in notes]
    tables = {
        "left-out": ("Variables that were not used.", cohort_tables.left_out_together(data)),
        "preparation": (
            "Decisions in preparing and analysing the data.",
            ReportTable([ReportColumn("step", "Decision")], steps),
        ),
    }
    return {
        name: f" ({script.table(caption, table, later=True)})"
        for name, (caption, table) in tables.items()
        if table.rows
    }


def _begin_study(script: Typescript, study: Leaderboard) -> Methods:
    places = _supplement(script, study, [*study["notes"], *study["approximations"]])
    if (table := grids(study)).rows:
        note = "Hyperparameters that are not listed kept the software’s defaults."
        places["grids"] = f" ({script.table('Hyperparameter grids.', table, note, later=True)})"
    methods = Methods(places)
    _begin(script, "development and internal validation", methods.of_study(study))
    return methods


def _begin_validation(script: Typescript, summary: Validated) -> Methods:
    methods = Methods(_supplement(script, summary, []))
    _begin(script, "validation", methods.of_validation(summary))
    return methods


def _begin(script: Typescript, kind: str, sections: Sections) -> None:
    outcome = label(script.data, script.data["target"])
    script.blocks.append(Passage(f"A prediction model for “{outcome}”: {kind}", "Title"))
    script.head("Methods", 1)
    for heading, paragraphs in sections.items():
        script.head(heading)
        for paragraph in paragraphs:
            script.say(paragraph)
    script.head("Results", 1)


def _end(script: Typescript, methods: Methods, attention: Iterable[str]) -> bytes:
    script.head("References", 1)
    for number, source in enumerate(methods.cite.cited, 1):
        script.blocks.append(Passage(f"{number}. {source}", "Bibliography"))
    if script.supplement:
        script.head("Supplementary tables", 1)
        script.blocks += script.supplement
    script.head("Notes for the authors, to remove before submission", 1)
    script.say(TO_ADD)
    script.blocks += [Passage(retold(script.data, note), "List Bullet") for note in attention]
    return docx_bytes(script.blocks)
