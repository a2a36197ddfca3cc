"""A manuscript's Methods and Results, with their tables, figures and references."""

from collections.abc import Iterable, Mapping

from cytodiag.report import cautions, cohort_tables
from cytodiag.report.grids import grids
from cytodiag.report.methods import Methods, Sections
from cytodiag.report.prose import Results
from cytodiag.report.readers import label, without_flags
from cytodiag.report.table import ReportColumn, ReportTable
from cytodiag.report.typescript import Typescript
from cytodiag.report.word import Passage, docx_bytes
from cytodiag.summary.types import (
    Assessment,
    ComparisonSummary,
    Details,
    ValidationSummary,
)

Pictures = Mapping[str, bytes]  # PNG, by the figure's name
TO_ADD = (
    "Only the authors can add the setting and dates, eligibility, how the outcome and the "
    "predictors were measured and whether blindly, and ethical approval. Check the finished paper "
    "against TRIPOD+AI. This software is for research, and is no medical device."
)


def of_study(study: ComparisonSummary, details: Details, pictures: Pictures) -> bytes:
    script, name = Typescript(study["data"], pictures), study["recommended"]
    places = _supplement(script, study, [*study["notes"], *study["approximations"]])
    if (table := grids(study)).rows:
        note = "Hyperparameters that are not listed kept the software’s defaults."
        places["grids"] = f" ({script.table('Hyperparameter grids.', table, note, later=True)})"
    methods = Methods(places)
    _begin(script, "development and internal validation", methods.of_study(study))
    results = Results(script, study, details, name, study["models"][name])
    results.of_study(study)
    return _end(script, methods, cautions.of_comparison(study))


def of_validation(summary: ValidationSummary, details: Details, pictures: Pictures) -> bytes:
    script = Typescript(summary["data"], pictures)
    methods = Methods(_supplement(script, summary, []))
    _begin(script, "validation", methods.of_validation(summary))
    results = Results(script, summary, details, summary["model"], summary["performance"])
    results.of_validation(summary)
    return _end(script, methods, cautions.of_validation(summary))


def _supplement(script: Typescript, summary: Assessment, notes: list[str]) -> dict[str, str]:
    data = summary["data"]
    steps = [{"step": without_flags(note)} for note in [*data["assumptions"], *notes]]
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


def _begin(script: Typescript, kind: str, methods: Sections) -> None:
    outcome = label(script.data, script.data["target"])
    script.blocks.append(Passage(f"A prediction model for “{outcome}”: {kind}", "Title"))
    script.head("Methods", 1)
    for heading, paragraphs in methods.items():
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
    script.blocks += [Passage(without_flags(note), "List Bullet") for note in attention]
    return docx_bytes(script.blocks)
