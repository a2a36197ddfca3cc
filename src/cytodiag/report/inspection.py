"""How a table was read, as text within 80 columns."""

from cytodiag.phrases import count, counted, moment
from cytodiag.report.numbers import percent
from cytodiag.report.text import bullets, paragraph, table
from cytodiag.summary.types import CohortSummary, ColumnSummary, InspectionSummary

MOST_COLUMNS = 60


def inspection_text(summary: InspectionSummary) -> str:
    data = summary["data"]
    blocks = (
        _overview(data, summary["duplicate_rows"]),
        _classes(data),
        paragraph(follow_up(data)),
        _columns(summary["columns"]),
        bullets("Assumed", data["assumptions"]),
        bullets("Needs attention", data["warnings"]),
    )
    return "\n\n".join(block for block in blocks if block)


def _overview(data: CohortSummary, duplicates: int) -> str:
    rows = counted(data["rows"], "row")
    if data["patients"] < data["rows"]:
        rows += f" from {counted(data['patients'], 'patient')}"
    text = f"{data['name']}: {rows}, {counted(len(data['features']), 'feature')}."
    if lacking := data["rows_read"] - data["rows"]:
        text += f" Left out for lack of an outcome{' or time' * bool(data['time'])}: "
        text += f"{counted(lacking, 'row')}."
    return paragraph(f"{text} Duplicate rows (equal in every feature): {count(duplicates)}.")


def _classes(data: CohortSummary) -> str:
    if not data["positive"]:
        each = [[k, count(n), percent(n / data["rows"])] for k, n in data["classes"].items()]
        return table([data["target"], "Rows", "Share"], each)
    sizes = data["positives"], data["rows"] - data["positives"]
    classes = zip(
        ("positive", "negative"), (data["positive"], data["negative"]), sizes, strict=True
    )
    rows = [[side, label, count(n), percent(n / data["rows"])] for side, label, n in classes]
    return table(["Class", data["target"], "Rows", "Share"], rows, "<<>>")


def _columns(columns: list[ColumnSummary]) -> str:
    """Of a wide table, the columns that are not plain features are shown first."""
    ranked = sorted(columns, key=lambda c: (c["role"] != "target", c["role"] == "feature"))
    shown = {column["name"] for column in ranked[:MOST_COLUMNS]}
    rows = [
        [c["name"], c["role"], c["type"], percent(c["missing"]) if c["missing"] else "-", _why(c)]
        for c in columns
        if c["name"] in shown
    ]
    header = ["Column", "Role", "Type", "Missing", "Why (--keep overrides)"]
    width = 5 if any(row[4] for row in rows) else 4
    text = table(header[:width], [row[:width] for row in rows], "<<<><"[:width])
    if rest := len(columns) - len(rows):
        text += f"\nand {counted(rest, 'more column')}; --json lists them all."
    return text


def _why(column: ColumnSummary) -> str:
    return "" if column["reason"] == column["role"] else column["reason"] or ""


def follow_up(data: CohortSummary) -> str:
    if not (time := data["time"]):
        return ""
    when = moment(time["horizon"], time["unit"], time["column"])
    return (
        f"Risks are those of the event by {when}. By then {count(time['events'])} had it, "
        f"and {count(time['censored'])} had left follow-up without it; allowing for those, the "
        f"risk is {percent(time['risk'])}."
    )
