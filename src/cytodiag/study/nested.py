"""Nested cross-validation: hands out the units of work, and gathers them into a Study."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import tee

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.model.classifier import Classifier
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.importance import brier_rises, features_to_measure
from cytodiag.study.lineup import Lineup
from cytodiag.study.record import Choice, Design, HeldOut, Study
from cytodiag.study.splitting import outer_folds, shuffled_labels
from cytodiag.study.units import Unit, finish_fold, run_unit
from cytodiag.study.workers import Pool

# Called with (units done, units in all). What it raises ends the study.
Progress = Callable[[int, int], None]
Run = tuple[Bools | None, Sequence[Fold]]  # labels in place of the true ones, and the folds


@dataclass
class Tally:
    """One model's results, as its folds come in."""

    risk: Floats
    decision: Bools
    uncertain: Bools
    choices: list[Choice] = field(default_factory=list)
    classifiers: list[Classifier] = field(default_factory=list)  # of the first repeat


@dataclass
class Outcome:
    tallies: dict[str, Tally]
    failures: dict[str, str] = field(default_factory=dict)
    approximations: dict[str, None] = field(default_factory=dict)  # a set that keeps its order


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
        rivals = lineup.only(_rivals(lineup.members))
        self.total += len(outer) * (
            len(lineup.searches) + design.permutations * len(rivals.searches)
        )
        (outcome,) = self._outcomes(lineup, [(None, outer)])
        recommended, _ = self._best(outcome, dataset.y, outer)
        results = {
            name: HeldOut(
                tally.risk,
                tally.decision,
                tally.uncertain,
                tuple(tally.choices),
                sum(len(lineup.searches[member].candidates) for member in lineup.members[name]),
            )
            for name, tally in outcome.tallies.items()
        }
        return Study(
            dataset,
            replace(design, folds=len(outer) // design.repeats),
            outer,
            results,
            recommended,
            outcome.failures,
            notes,
            tuple(outcome.approximations),
            self._importance(outcome.tallies[recommended].classifiers, outer),
            self._permuted_aucs(rivals, folds),
        )

    def final_classifier(self, lineup: Lineup, name: str) -> Classifier:
        """The same procedure as in an outer fold, on all rows."""
        rows = np.arange(len(self.dataset.y))
        lineup = lineup.only([name])
        (outcome,) = self._outcomes(lineup, [(None, [Fold(0, len(rows), rows, rows[:0])])])
        _require_any([name], outcome)
        return outcome.tallies[name].classifiers[0]

    def _outcomes(self, lineup: Lineup, runs: Iterable[Run]) -> Iterator[Outcome]:
        """The units of all runs form one stream, so that no worker idles between runs."""
        ahead, behind = tee(runs)
        tasks = (
            (name, search, fold, self.design, labels)
            for labels, folds in ahead
            for fold in folds
            for name, search in lineup.searches.items()
        )
        units = self._counted(self.pool.map(run_unit, tasks))
        for labels, folds in behind:
            dataset = self.dataset if labels is None else replace(self.dataset, y=labels)
            shape = self.design.repeats, len(dataset.y)
            outcome = Outcome(
                {
                    name: Tally(np.zeros(shape), *np.zeros((2, *shape), bool))
                    for name in lineup.members
                }
            )
            for fold in folds:
                own = {name: next(units) for name in lineup.searches}
                self._record(outcome, lineup, dataset, fold, own)
            yield outcome

    def _counted(self, units: Iterator[Unit | str]) -> Iterator[Unit | str]:
        report = self.progress or (lambda done, total: None)
        report(self.done, self.total)
        for unit in units:
            self.done += 1
            report(self.done, self.total)
            yield unit

    def _record(
        self,
        outcome: Outcome,
        lineup: Lineup,
        dataset: Dataset,
        fold: Fold,
        units: dict[str, Unit | str],
    ) -> None:
        fitted = {name: unit for name, unit in units.items() if isinstance(unit, Unit)}
        for unit in fitted.values():
            outcome.approximations |= dict.fromkeys(unit.tuned.approximations)
        for name, tally in list(outcome.tallies.items()):
            members = lineup.members[name]
            if failed := [member for member in members if member not in fitted]:
                within = f"its member {failed[0]} failed with " * (failed[0] != name)
                outcome.failures[name] = f"{within}{units[failed[0]]}"
                del outcome.tallies[name]
                continue
            own = {member: fitted[member] for member in members}
            result = finish_fold(own, lineup.searches, dataset, self.design)
            cells = fold.repeat, fold.test
            tally.risk[cells] = result.risk
            tally.decision[cells], tally.uncertain[cells] = result.classifier.decide(result.risk)
            tally.choices.append(result.choice)
            tally.classifiers += [result.classifier] * (fold.repeat == 0)

    def _best(self, outcome: Outcome, y: Bools, folds: Sequence[Fold]) -> tuple[str, float]:
        """The model to recommend, and its AUC."""
        rivals = _rivals(outcome.tallies)
        if outcome.failures:
            _require_any([name for name in rivals if name != "baseline"], outcome)
        sample = FoldedSample.of(y, self.dataset.patients, folds)
        aucs = {
            name: sample.fold_aucs(outcome.tallies[name].risk).mean() for name in sorted(rivals)
        }
        best = max(aucs, key=aucs.__getitem__)
        return best, float(aucs[best])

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

    def _permuted_aucs(self, lineup: Lineup, folds: int | None) -> tuple[float, ...]:
        design = self.design

        def run(number: int) -> tuple[Bools, Sequence[Fold]]:
            labels = shuffled_labels(self.dataset, seed_for(design.seed, number, 0, 0))
            shuffled = replace(self.dataset, y=labels)
            return labels, outer_folds(shuffled, folds, design.repeats, design.seed)[0]

        runs, again = tee(map(run, range(design.permutations)))
        outcomes = zip(self._outcomes(lineup, runs), again, strict=True)
        return tuple(self._best(outcome, *own)[1] for outcome, own in outcomes)


def _rivals(names: Iterable[str]) -> list[str]:
    """The models that could be recommended."""
    names = [name for name in names if name not in ("reference", "baseline")]
    return ["auto"] if "auto" in names else names or ["baseline"]


def _require_any(names: list[str], outcome: Outcome) -> None:
    if not any(name in outcome.tallies for name in names):
        causes = "; ".join(f"{name}: {cause}" for name, cause in outcome.failures.items())
        raise InputError(f"No model could be fitted. {causes}")
