"""Nested cross-validation: its units of work, gathered into a Study for each question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, tee
from typing import Any

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError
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
from cytodiag.study.lineup import Lineup, Role
from cytodiag.study.record import PanelRecord, Reliance, Study
from cytodiag.study.runner import Runner
from cytodiag.study.splitting import outer_folds, shuffled_outcome
from cytodiag.study.tally import Tally
from cytodiag.study.units import UNCHANGED, Change, Panels, choose_panels, run_unit

Run = tuple[Change, Sequence[Fold]]


@dataclass(frozen=True)
class NestedValidation:
    runner: Runner
    design: Design

    @property
    def _dataset(self) -> Dataset:
        return self.runner.dataset

    def studies(self, lineup: Lineup) -> tuple[Study, ...]:
        """One for each question. They share their folds and their recommended model."""
        dataset, design = self._dataset, self.design
        lineup = lineup.suited_to(dataset.outcome)
        lineup = lineup.against([column.feature.name for column in dataset.reference])
        lineup = lineup.against([column.feature.name for column in dataset.colour], Role.COLOUR)
        if lineup.panel and not any(lineup.panel.counts(dataset)):
            raise InputError("--features has no column to choose from beside those of --reference.")
        outer, notes = outer_folds(dataset, design)
        # Under shuffled labels only what could be recommended has to run again.
        rivals = lineup.only(lineup.contenders())
        units = self.units(lineup) + design.permutations * self.units(rivals)
        self.runner.total += len(outer) * units
        (tally,) = self._tallies(lineup, [(UNCHANGED, outer)])
        recommended, auc = tally.best()
        rises = self._importance(tally.classifiers(recommended), outer)
        reliances = self._reliances(tally, recommended, auc, rises)
        permuted, panel = self._permuted_aucs(rivals), lineup.panel_of(recommended)
        chosen = panel.choose(dataset, np.arange(len(dataset.y))) if panel else []
        return tuple(
            Study(
                own,
                replace(design, folds=len(outer) // design.repeats),
                outer,
                tally.results(own.question),
                recommended,
                tally.failures,
                notes,
                tuple(tally.approximations),
                rises,
                reliances[own.question] if reliances else None,
                permuted,
                lineup.searches,
                panel=PanelRecord(
                    panel, chosen, [risk[own.question] for risk in tally.risks_by_size(recommended)]
                )
                if panel
                else None,
            )
            for own in dataset.by_question
        )

    def final_classifiers(self, lineup: Lineup, name: str) -> list[Classifier]:
        """The same procedure as in an outer fold, on all rows."""
        rows = np.arange(len(self._dataset.y))
        everything = Fold(0, len(rows), rows, rows[:0])
        lineup = lineup.suited_to(self._dataset.outcome).only([name])
        (tally,) = self._tallies(lineup, [(UNCHANGED, [everything])])
        return tally.classifiers(name)[0]

    def units(self, lineup: Lineup) -> int:
        """In one fold."""
        return sum(self._sizes(lineup).values()) * len(self._dataset.outcome.asked)

    def _sizes(self, lineup: Lineup) -> dict[str, int]:
        """On how many panels each search runs."""
        sizes: dict[str, int] = {}
        for name, entry in lineup.entries.items():
            panel, seen = lineup.panel_of(name), Change(columns=entry.columns)
            count = len(panel.counts(seen.applied(self._dataset))) if panel else 1
            sizes |= dict.fromkeys(entry.members, count)
        return {name: sizes[name] for name in lineup.searches}

    def _tallies(self, lineup: Lineup, runs: Iterable[Run]) -> Iterator[Tally]:
        """The units of all runs form one stream, so that no worker idles between runs."""
        ahead, behind = tee(runs)
        tasks = (
            t for change, folds in ahead for f in folds for t in self._tasks(lineup, change, f)
        )
        units, sizes = self.runner.map(run_unit, tasks), self._sizes(lineup)
        questions = len(self._dataset.outcome.asked)
        for change, folds in behind:
            tally = Tally(lineup, change.applied(self._dataset), self.design)
            for fold in folds:
                done = {
                    name: [list(islice(units, questions)) for _ in range(count)]
                    for name, count in sizes.items()
                }
                tally.add(fold, done)
            yield tally

    def _tasks(self, lineup: Lineup, change: Change, fold: Fold) -> Iterator[tuple[Any, ...]]:
        """A fold's panels are chosen once, for every model and question."""
        chosen: dict[tuple[str, ...] | None, list[Panels]] = {}
        for name, search in lineup.searches.items():
            entry = lineup.entry_with(name)
            seen = replace(change, columns=lineup.entries[entry].columns)
            if (panel := lineup.panel_of(entry)) and seen.columns not in chosen:
                dataset = seen.applied(self._dataset)
                chosen[seen.columns] = choose_panels(dataset, panel, fold, self.design)
            for panels in chosen[seen.columns] if panel else [()]:
                for question in range(len(self._dataset.outcome.asked)):
                    yield search, fold, self.design, replace(seen, question=question), panels

    def _importance(
        self, classifiers: list[list[Classifier]], folds: Sequence[Fold]
    ) -> dict[str, Floats]:
        features = features_to_measure(self._dataset, [c for own in classifiers for c in own])
        tasks = (
            (own, fold, features, seed_for(self.design.seed, fold.index))
            for own, fold in zip(classifiers, folds, strict=False)
        )
        rises = np.array(list(self.runner.pool.map(brier_rises, tasks)))
        names = self._dataset.schema.names
        return {names[feature]: own for feature, own in zip(features, rises.T, strict=True)}

    def _reliances(
        self, tally: Tally, name: str, auc: float, rises: dict[str, Floats]
    ) -> list[Reliance]:
        """For each question, if the model's result rests on one column. Cheap tests come first."""
        dataset, folds = self._dataset, tally.folds
        if auc < LEAST_AUC or not (column := main_column(dataset, rises, tally.risk(name))):
            return []
        if not rests_on_it(auc, blanked_auc(dataset, tally.classifiers(name), folds, column)):
            return []
        lineup = tally.lineup.only([name]).seeing(n for n in dataset.schema.names if n != column)
        self.runner.total += len(folds) * self.units(lineup)
        (without,) = self._tallies(lineup, [(UNCHANGED, folds)])
        if not rests_on_it(auc, without.best()[1]):
            return []
        return [Reliance(column, risk) for risk in without.risk(name)]

    def _permuted_aucs(self, lineup: Lineup) -> tuple[float, ...]:
        design = self.design

        def run(number: int) -> Run:
            shuffled = shuffled_outcome(self._dataset, seed_for(design.seed, number, 0, 0))
            change = Change(outcome=shuffled)
            return change, outer_folds(change.applied(self._dataset), design)[0]

        tallies = self._tallies(lineup, map(run, range(design.permutations)))
        return tuple(tally.best()[1] for tally in tallies)
