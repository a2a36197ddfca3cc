"""Each model's held-out results, gathered fold by fold."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.errors import nothing_fitted
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier, decide, risks
from cytodiag.options import Design
from cytodiag.stats.classes import mean_fold_auc
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.lineup import Lineup
from cytodiag.study.record import Choice, HeldOut
from cytodiag.study.units import FoldResult, Unit, finish_fold

Units = Sequence[Sequence[Unit | str]]  # a search's in one fold: (sizes of panel, questions)


@dataclass
class _Sheet:
    """One model's results so far. The lists have an entry for each fold, and then each question."""

    risk: Floats  # (questions, repeats, rows)
    decision: np.ndarray
    uncertain: np.ndarray
    by_size: dict[int, Floats] = field(default_factory=dict)  # as risk, for each size of panel
    choices: list[list[Choice]] = field(default_factory=list)
    classifiers: list[list[Classifier]] = field(default_factory=list)

    def add(self, fold: Fold, sizes: Sequence[Sequence[FoldResult]]) -> None:
        """Of several sizes of panel, the one with the lowest inner loss counts."""
        cells = slice(None), fold.repeat, fold.test
        found = [risks(np.array([result.log_odds for result in own])) for own in sizes]
        for place, risk in enumerate(found if len(sizes) > 1 else ()):
            self.by_size.setdefault(place, np.zeros_like(self.risk))[cells] = risk
        best = int(np.argmin([round(sum(r.loss for r in own), 6) for own in sizes]))
        classifiers = [result.classifier for result in sizes[best]]
        self.risk[cells] = found[best]
        self.decision[cells], self.uncertain[cells] = decide(classifiers, found[best])
        self.choices.append([result.choice for result in sizes[best]])
        if fold.repeat == 0:  # enough to measure importance
            self.classifiers.append(classifiers)


class Tally:
    def __init__(self, lineup: Lineup, dataset: Dataset, design: Design) -> None:
        self.lineup, self.dataset, self.design = lineup, dataset, design
        self.folds: list[Fold] = []
        self.failures: dict[str, str] = {}
        self.approximations: dict[str, None] = {}  # a set that keeps its order
        shape = len(dataset.outcome.asked), design.repeats, len(dataset.y)
        self._sheets = {
            name: _Sheet(np.zeros(shape), np.zeros(shape, bool), np.zeros(shape, bool))
            for name in lineup.entries
        }

    def add(self, fold: Fold, units: Mapping[str, Units]) -> None:
        """A model that fails in any fold gets no score at all."""
        self.folds.append(fold)
        causes = {}
        for name, unit in ((n, u) for n, sizes in units.items() for own in sizes for u in own):
            if isinstance(unit, str):
                causes[name] = unit
            else:
                self.approximations |= dict.fromkeys(unit.tuned.approximations)
        for name, sheet in list(self._sheets.items()):
            members = self.lineup.entries[name].members
            if failed := [member for member in members if member in causes]:
                self._fail(name, failed[0], causes[failed[0]])
                continue
            by_size = zip(*(units[member] for member in members), strict=True)
            sheet.add(
                fold, [[self._finish(name, u) for u in zip(*s, strict=True)] for s in by_size]
            )

    def _finish(self, name: str, units: Sequence[Unit | str]) -> FoldResult:
        entry = self.lineup.entries[name]
        own = {
            m: unit for m, unit in zip(entry.members, units, strict=True) if isinstance(unit, Unit)
        }
        names = entry.columns or self.dataset.schema.names
        contends = name in self.lineup.contenders(self._sheets)
        return finish_fold(own, self.lineup.searches, names, self.dataset, self.design, contends)

    def _fail(self, name: str, member: str, cause: str) -> None:
        self.failures[name] = cause if member == name else f"its member {member}: {cause}"
        del self._sheets[name]
        if not self.lineup.models(self._sheets):
            raise nothing_fitted(self.failures)

    def best(self) -> tuple[str, float]:
        """The model to recommend, and its AUC: the mean over the questions."""
        samples = [FoldedSample.of(own, self.folds) for own in self.dataset.by_question]
        names = sorted(self.lineup.contenders(self._sheets))
        aucs = {name: mean_fold_auc(samples, self.risk(name)) for name in names}
        return max(aucs.items(), key=lambda entry: entry[1])

    def risk(self, name: str) -> Floats:
        """(questions, repeats, rows)."""
        return self._sheets[name].risk

    def risks_by_size(self, name: str) -> list[Floats]:
        return list(self._sheets[name].by_size.values()) or [self.risk(name)]

    def classifiers(self, name: str) -> list[list[Classifier]]:
        """For each fold of the first repeat, each question's."""
        return self._sheets[name].classifiers

    def results(self, question: int) -> dict[str, HeldOut]:
        return {
            name: HeldOut(
                self.lineup.entries[name].role,
                s.risk[question],
                s.decision[question],
                s.uncertain[question],
                tuple(choices[question] for choices in s.choices),
                self._tried(name),
            )
            for name, s in self._sheets.items()
        }

    def _tried(self, name: str) -> int:
        members = self.lineup.entries[name].members
        settings = sum(len(self.lineup.searches[member].candidates) for member in members)
        return settings * len(self.risks_by_size(name))
