"""Each model's held-out results, gathered fold by fold."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.errors import nothing_fitted
from cytodiag.fitting.folds import Fold
from cytodiag.model.classifier import Classifier
from cytodiag.options import Design
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.lineup import Lineup
from cytodiag.study.record import OTHER_AIMS, Choice, HeldOut
from cytodiag.study.units import FoldResult, Unit, finish_fold


@dataclass
class _Sheet:
    """One model's results so far."""

    risk: Floats
    decision: Bools
    uncertain: Bools
    choices: list[Choice] = field(default_factory=list)
    classifiers: list[Classifier] = field(default_factory=list)

    def add(self, fold: Fold, result: FoldResult) -> None:
        cells = fold.repeat, fold.test
        self.risk[cells] = result.risk
        self.decision[cells], self.uncertain[cells] = result.classifier.decide(result.risk)
        self.choices.append(result.choice)
        if fold.repeat == 0:  # enough to measure importance
            self.classifiers.append(result.classifier)


class Tally:
    def __init__(self, lineup: Lineup, dataset: Dataset, design: Design) -> None:
        self.lineup, self.dataset, self.design = lineup, dataset, design
        self.folds: list[Fold] = []
        self.failures: dict[str, str] = {}
        self.approximations: dict[str, None] = {}  # a set that keeps its order
        shape = design.repeats, len(dataset.y)
        self._sheets = {
            name: _Sheet(np.zeros(shape), np.zeros(shape, bool), np.zeros(shape, bool))
            for name in lineup.entries
        }

    def add(self, fold: Fold, units: Mapping[str, Unit | str]) -> None:
        """A model that fails in any fold gets no score at all."""
        self.folds.append(fold)
        fitted = {name: unit for name, unit in units.items() if isinstance(unit, Unit)}
        for unit in fitted.values():
            self.approximations |= dict.fromkeys(unit.tuned.approximations)
        for name, sheet in list(self._sheets.items()):
            members = self.lineup.entries[name].members
            if failed := [member for member in members if member not in fitted]:
                self._fail(name, failed[0], str(units[failed[0]]))
            else:
                own = {member: fitted[member] for member in members}
                names = self.lineup.entries[name].columns or self.dataset.schema.names
                aims = OTHER_AIMS if name in self.lineup.contenders(self._sheets) else ()
                done = finish_fold(
                    own, self.lineup.searches, names, self.dataset, self.design, aims
                )
                sheet.add(fold, done)

    def _fail(self, name: str, member: str, cause: str) -> None:
        self.failures[name] = cause if member == name else f"its member {member}: {cause}"
        del self._sheets[name]
        if not self.lineup.models(self._sheets):
            raise nothing_fitted(self.failures)

    def best(self) -> tuple[str, float]:
        """The model to recommend, and its AUC."""
        sample = FoldedSample.of(self.dataset, self.folds)
        names = sorted(self.lineup.contenders(self._sheets))
        aucs = {name: float(sample.fold_aucs(self._sheets[name].risk).mean()) for name in names}
        return max(aucs.items(), key=lambda entry: entry[1])

    def classifiers(self, name: str) -> list[Classifier]:
        """One for each fold of the first repeat."""
        return self._sheets[name].classifiers

    def results(self) -> dict[str, HeldOut]:
        return {
            name: HeldOut(
                self.lineup.entries[name].role,
                s.risk,
                s.decision,
                s.uncertain,
                tuple(s.choices),
                self._tried(name),
            )
            for name, s in self._sheets.items()
        }

    def _tried(self, name: str) -> int:
        return sum(
            len(self.lineup.searches[one].candidates) for one in self.lineup.entries[name].members
        )
