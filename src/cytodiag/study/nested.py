"""Nested cross-validation: its units of work, gathered into a Study."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee
from typing import Any

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.model.classifier import Classifier
from cytodiag.options import Design
from cytodiag.study.importance import (
    LEAST_AUC,
    blanked_auc,
    brier_rises,
    features_to_measure,
    main_column,
    rests_on_it,
)
from cytodiag.study.lineup import Lineup
from cytodiag.study.record import Reliance, Study
from cytodiag.study.runner import Runner
from cytodiag.study.splitting import outer_folds, shuffled_outcome
from cytodiag.study.tally import Tally
from cytodiag.study.units import Change, run_unit

Run = tuple[Change, Sequence[Fold]]


@dataclass(frozen=True)
class NestedValidation:
    runner: Runner
    design: Design
    question: int = 0  # of the outcome's; all of them get the same folds

    @property
    def _unchanged(self) -> Change:
        return Change(self.question)

    @property
    def _dataset(self) -> Dataset:
        return self._unchanged.applied(self.runner.dataset)

    def study(self, lineup: Lineup) -> Study:
        dataset, design = self._dataset, self.design
        lineup = lineup.suited_to(dataset.outcome)
        lineup = lineup.against([column.feature.name for column in dataset.reference])
        outer, notes = outer_folds(dataset, design)
        # Under shuffled labels only what could be recommended has to run again.
        rivals = lineup.only(lineup.contenders())
        units = len(lineup.searches) + design.permutations * len(rivals.searches)
        self.runner.total += len(outer) * units
        (tally,) = self._tallies(lineup, [(self._unchanged, outer)])
        recommended, auc = tally.best()
        rises = self._importance(tally.classifiers(recommended), outer)
        results = tally.results()
        column = (
            main_column(dataset, rises, results[recommended].risk) if auc >= LEAST_AUC else None
        )
        classifiers = tally.classifiers(recommended)
        if column and not rests_on_it(auc, blanked_auc(dataset, classifiers, outer, column)):
            column = None
        return Study(
            dataset,
            replace(design, folds=len(outer) // design.repeats),
            outer,
            results,
            recommended,
            tally.failures,
            notes,
            tuple(tally.approximations),
            rises,
            self._reliance(lineup.only([recommended]), outer, column, auc) if column else None,
            self._permuted_aucs(rivals),
            searches=lineup.searches,
        )

    def final_classifier(self, lineup: Lineup, name: str) -> Classifier:
        """The same procedure as in an outer fold, on all rows."""
        rows = np.arange(len(self._dataset.y))
        everything = Fold(0, len(rows), rows, rows[:0])
        lineup = lineup.suited_to(self._dataset.outcome).only([name])
        (tally,) = self._tallies(lineup, [(self._unchanged, [everything])])
        return tally.classifiers(name)[0]

    def _tallies(self, lineup: Lineup, runs: Iterable[Run]) -> Iterator[Tally]:
        """The units of all runs form one stream, so that no worker idles between runs."""
        ahead, behind = tee(runs)
        tasks = (
            (search, fold, self.design, replace(change, columns=lineup.columns_of(name)))
            for change, folds in ahead
            for fold in folds
            for name, search in lineup.searches.items()
        )
        units = self.runner.map(run_unit, tasks)
        for change, folds in behind:
            tally = Tally(lineup, change.applied(self.runner.dataset), self.design)
            for fold in folds:
                tally.add(fold, {name: next(units) for name in lineup.searches})
            yield tally

    def _importance(
        self, classifiers: list[Classifier], folds: Sequence[Fold]
    ) -> dict[str, Floats]:
        features = features_to_measure(self._dataset)
        tasks = (
            (self.question, classifier, fold, features, seed_for(self.design.seed, fold.index))
            for classifier, fold in zip(classifiers, folds, strict=False)
        )
        rises = np.array(list(self.runner.pool.map(_rises, tasks)))
        names = self._dataset.schema.names
        return {names[feature]: own for feature, own in zip(features, rises.T, strict=True)}

    def _reliance(
        self, lineup: Lineup, folds: Sequence[Fold], column: str, auc: float
    ) -> Reliance | None:
        others = [name for name in self._dataset.schema.names if name != column]
        self.runner.total += len(folds) * len(lineup.searches)
        (tally,) = self._tallies(lineup.seeing(others), [(self._unchanged, folds)])
        name, without = tally.best()
        return Reliance(column, tally.results()[name].risk) if rests_on_it(auc, without) else None

    def _permuted_aucs(self, lineup: Lineup) -> tuple[float, ...]:
        design = self.design

        def run(number: int) -> Run:
            change = Change(
                self.question, shuffled_outcome(self._dataset, seed_for(design.seed, number, 0, 0))
            )
            return change, outer_folds(change.applied(self.runner.dataset), design)[0]

        tallies = self._tallies(lineup, map(run, range(design.permutations)))
        return tuple(tally.best()[1] for tally in tallies)


def _rises(dataset: Dataset, question: int, *task: Any) -> Floats:
    return brier_rises(Change(question).applied(dataset), *task)
