"""Nested cross-validation: hands out the units of work, and gathers them into a Study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import tee

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.model.classifier import Classifier
from cytodiag.study.importance import (
    LEAST_AUC,
    brier_rises,
    features_to_measure,
    main_column,
    rests_on_it,
)
from cytodiag.study.lineup import Lineup
from cytodiag.study.record import Design, Reliance, Study
from cytodiag.study.splitting import outer_folds, shuffled_labels
from cytodiag.study.tally import Tally, contenders
from cytodiag.study.units import UNCHANGED, Change, Unit, run_unit
from cytodiag.study.workers import Pool

# Called with (units done, units in all). What it raises ends the study.
Progress = Callable[[int, int], None]
Run = tuple[Change, Sequence[Fold]]


@dataclass
class Runner:
    dataset: Dataset
    design: Design
    pool: Pool
    progress: Progress | None = None
    done: int = 0
    total: int = 0

    def study(self, lineup: Lineup, folds: int | None) -> Study:
        dataset, design = self.dataset, self.design
        outer, notes = outer_folds(dataset, folds, design.repeats, design.seed)
        # Under shuffled labels only what could be recommended has to run again.
        rivals = lineup.only(contenders(lineup.members))
        units = len(lineup.searches) + design.permutations * len(rivals.searches)
        self.total += len(outer) * units
        (tally,) = self._tallies(lineup, [(UNCHANGED, outer)])
        recommended, auc = tally.best()
        rises = self._importance(tally.classifiers(recommended), outer)
        results = tally.results()
        column = (
            main_column(dataset, rises, results[recommended].risk) if auc >= LEAST_AUC else None
        )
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
            self._permuted_aucs(rivals, folds),
        )

    def final_classifier(self, lineup: Lineup, name: str) -> Classifier:
        """The same procedure as in an outer fold, on all rows."""
        rows = np.arange(len(self.dataset.y))
        everything = Fold(0, len(rows), rows, rows[:0])
        (tally,) = self._tallies(lineup.only([name]), [(UNCHANGED, [everything])])
        return tally.classifiers(name)[0]

    def _tallies(self, lineup: Lineup, runs: Iterable[Run]) -> Iterator[Tally]:
        """The units of all runs form one stream, so that no worker idles between runs."""
        ahead, behind = tee(runs)
        tasks = (
            (name, search, fold, self.design, change)
            for change, folds in ahead
            for fold in folds
            for name, search in lineup.searches.items()
        )
        units = self._counted(self.pool.map(run_unit, tasks))
        for change, folds in behind:
            tally = Tally(lineup, change.applied(self.dataset), self.design)
            for fold in folds:
                tally.add(fold, {name: next(units) for name in lineup.searches})
            yield tally

    def _counted(self, units: Iterator[Unit | str]) -> Iterator[Unit | str]:
        report = self.progress or (lambda done, total: None)
        report(self.done, self.total)
        for unit in units:
            self.done += 1
            report(self.done, self.total)
            yield unit

    def _importance(
        self, classifiers: list[Classifier], folds: Sequence[Fold]
    ) -> dict[str, Floats]:
        features = features_to_measure(self.dataset)
        tasks = (
            (classifier, fold, features, seed_for(self.design.seed, fold.index))
            for classifier, fold in zip(classifiers, folds, strict=False)
        )
        rises = np.array(list(self.pool.map(brier_rises, tasks)))
        names = self.dataset.schema.names
        return {names[feature]: own for feature, own in zip(features, rises.T, strict=True)}

    def _reliance(
        self, lineup: Lineup, folds: Sequence[Fold], column: str, auc: float
    ) -> Reliance | None:
        self.total += len(folds) * len(lineup.searches)
        (tally,) = self._tallies(lineup, [(Change(without=column), folds)])
        name, without = tally.best()
        return Reliance(column, tally.results()[name].risk) if rests_on_it(auc, without) else None

    def _permuted_aucs(self, lineup: Lineup, folds: int | None) -> tuple[float, ...]:
        design = self.design

        def run(number: int) -> Run:
            change = Change(shuffled_labels(self.dataset, seed_for(design.seed, number, 0, 0)))
            return change, outer_folds(
                change.applied(self.dataset), folds, design.repeats, design.seed
            )[0]

        tallies = self._tallies(lineup, map(run, range(design.permutations)))
        return tuple(tally.best()[1] for tally in tallies)
