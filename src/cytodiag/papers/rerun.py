"""What rerunning a paper yields, and its text."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from cytodiag.families import FAMILIES
from cytodiag.fitting.search import search_of
from cytodiag.report.table import ReportTable, Row
from cytodiag.report.text import bullets, paragraph, table
from cytodiag.sweeps.running import Recipe, Sweep
from cytodiag.sweeps.summary import measured

MOST_POINTS = 1.5  # of accuracy, between a published figure and one that reproduces it

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Exhibit(NamedTuple):
    name: str  # of its CSV file
    title: str
    table: ReportTable  # unrounded; rates are fractions
    shown: str  # the table in a terminal
    note: str = ""


class Claim(NamedTuple):
    claim: str
    reproduced: bool
    rule: str
    found: str


@dataclass(frozen=True)
class Rerun:
    source: str
    protocol: Sequence[str]  # with the choices that the paper leaves open
    exhibits: Sequence[Exhibit]
    claims: Sequence[Claim]
    draw: Callable[[], dict[str, "Figure"]]

    def text(self) -> str:
        blocks = [paragraph(self.source), bullets("Protocol", self.protocol)]
        for exhibit in self.exhibits:
            parts = paragraph(exhibit.title), exhibit.shown, paragraph(exhibit.note)
            blocks.append("\n".join(filter(None, parts)))
        return "\n\n".join([*blocks, "\n".join(["Verdicts", *self._verdicts()])])

    def _verdicts(self) -> Iterable[str]:
        rule = None
        for claim in self.claims:
            if claim.rule != rule:
                yield paragraph(rule := claim.rule, "Rule: ")
            verdict = "reproduced" if claim.reproduced else "NOT reproduced"
            yield paragraph(f"{claim.claim} {claim.found}", f"  {verdict:<16}")


def recipe(family: str, **fixed: Any) -> Recipe:
    return Recipe(search_of(FAMILIES[family]), fixed)


def rows_of(sweep: Sweep) -> list[Row]:
    """Its points, as rows that the papers' tables add columns to."""
    return [dict(point) for point in measured(sweep)]


def points(share: float) -> str:
    """A share in percent, without the sign."""
    return f"{100 * share:z.1f}"


def crosstab(
    rows: Sequence[Row], down: Sequence[str], across: str, cell: Callable[[Row], str]
) -> str:
    """A line for each combination of the `down` keys, and a column for each value of `across`."""
    columns = list(dict.fromkeys(row[across] for row in rows))
    lines: dict[tuple[Any, ...], dict[Any, str]] = {}
    for row in rows:
        lines.setdefault(tuple(row[key] for key in down), {})[row[across]] = cell(row)
    body = [[*name, *(cells.get(c, "") for c in columns)] for name, cells in lines.items()]
    header = [*(key.capitalize() if len(key) > 1 else key for key in down), *map(str, columns)]
    return table(header, body, "<" * len(down) + ">" * len(columns))
