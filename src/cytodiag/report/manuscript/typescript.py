"""A manuscript as it is being written, which numbers its tables and figures."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from cytodiag.report.manuscript.word import Block, Illustration, Passage, Tabulation
from cytodiag.report.readers import label
from cytodiag.report.table import Cell, ReportTable
from cytodiag.study.lineup import title_of
from cytodiag.summary.types import CohortSummary

_WORDY = ("values", "reason")  # keys of columns that hold phrases
_SHORT = ("difference", "folds", "rows")  # and of those with one small number
_HEADINGS = {
    "Column": "Predictor",
    "Columns": "Predictors",
    "Folds that chose it": "Folds",
    "Truth": "True class",
    "Brier": "Brier score",
    "Feature": "Predictor",
    "Precision": "PPV",
    "Precision (PPV)": "PPV",
    "Rows": "n",
}


@dataclass
class Typescript:
    """A table or a figure follows the paragraph that first mentions it."""

    data: CohortSummary
    pictures: Mapping[str, bytes]
    blocks: list[Block] = field(default_factory=list)
    supplement: list[Block] = field(default_factory=list)
    _waiting: list[Block] = field(default_factory=list)
    _counts: Counter[str] = field(default_factory=Counter)

    def head(self, text: str, level: int = 2) -> None:
        self.blocks.append(Passage(text, f"Heading {level}"))

    def say(self, *sentences: str) -> None:
        if text := " ".join(filter(None, sentences)):
            self.blocks += [Passage(text), *self._waiting]
            self._waiting = []

    def figure(self, caption: str, *names: str) -> str:
        number = self._next("Figure ")
        self._waiting.append(Illustration(number, caption, [self.pictures[n] for n in names]))
        return number

    def table(self, caption: str, table: ReportTable, note: str = "", later: bool = False) -> str:
        """One for `later` goes into the supplement. In a wide one, intervals stand below."""
        number = self._next("Table S" if later else "Table ")
        gap = " " if sum(column.key not in _SHORT for column in table.columns) < 5 else "\n"
        rows = [[_HEADINGS.get(column.heading, column.heading) for column in table.columns]]
        for row in table.rows:
            first, *cells = table.cells(row)
            cells = [self._named(table.columns[0].key, first), *cells]
            rows.append([c.value + f"{gap}({c.interval})" * bool(c.interval) for c in cells])
        words = 1 + (len(table.columns) > 1 and table.columns[1].key in _WORDY)
        place = self.supplement if later else self._waiting
        place.append(Tabulation(number, caption, rows, note, words))
        return number

    def _named(self, key: str, cell: Cell) -> Cell:
        if key in ("feature", "column"):
            return replace(cell, value=label(self.data, cell.value))
        return replace(cell, value=title_of(cell.value)) if key == "model" else cell

    def _next(self, kind: str) -> str:
        self._counts[kind] += 1
        return f"{kind}{self._counts[kind]}"
