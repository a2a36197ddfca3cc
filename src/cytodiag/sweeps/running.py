"""Held-out scores along one setting, or along the number of training rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.fitting.pipeline import score_candidates, usable_rows
from cytodiag.fitting.plan import sample_size, sampled, screen_columns, shortcuts
from cytodiag.fitting.search import Search, candidate_of
from cytodiag.options import Protocol, Resources
from cytodiag.study.lineup import Role
from cytodiag.study.runner import Progress, running
from cytodiag.study.units import failure, run_unit
from cytodiag.sweeps.splits import split_notes, splits, splits_by_size, stratified_order

# One fold's (searches, test rows) scores and what was approximated, or why it failed.
FoldScores = tuple[Floats, list[str]] | str


@dataclass(frozen=True)
class Recipe:
    """A family with some settings fixed. The others are tuned over `grid`, or left at defaults."""

    grid: Search
    fixed: Mapping[str, Any] = field(default_factory=dict)

    @property
    def role(self) -> Role:
        return Role.MODEL if self.grid.family.uses_features else Role.BASELINE

    def fixing(self, **fixed: Any) -> "Recipe":
        return replace(self, fixed={**self.fixed, **fixed})

    def search(self, tuned: bool | None) -> Search:
        family, starts = self.grid.family, self.grid.candidates if tuned else ({},)
        candidates = [candidate_of(family, {**start, **self.fixed}) for start in starts]
        distinct = {repr(candidate): candidate for candidate in candidates}
        named = (*self.grid.tuned, *self.fixed) if tuned else tuple(self.fixed)
        return Search(family, tuple(distinct.values()), named)


@dataclass(frozen=True)
class Point:
    model: str
    value: Any  # of the setting, or the training size; None when nothing varies
    folds: tuple[Fold, ...]
    scores: Floats  # (repeats, rows); above 0 is positive; NaN for a row that was not tested


@dataclass(frozen=True)
class Sweep:
    dataset: Dataset
    protocol: Protocol
    recipes: Mapping[str, Recipe]
    points: tuple[Point, ...]
    failures: dict[str, str]  # model -> cause
    notes: tuple[str, ...]  # on the folds, and on what was cut down because the table is large


@dataclass(frozen=True)
class Trial:
    """Points of one model that train on the same rows, and so can share work."""

    model: str
    values: Sequence[Any]
    searches: Sequence[Search]
    folds: tuple[Fold, ...]


@dataclass(frozen=True)
class Sweeper:
    """Runs sweeps on one cohort under one protocol. `recipes` are keyed by the names to show."""

    dataset: Dataset
    protocol: Protocol
    resources: Resources
    progress: Progress | None = None

    def with_protocol(self, **changes: Any) -> "Sweeper":
        return replace(self, protocol=replace(self.protocol, **changes))

    def with_data(self, **changes: Any) -> "Sweeper":
        return replace(self, dataset=replace(self.dataset, **changes))

    def measure(self, recipes: Mapping[str, Recipe]) -> Sweep:
        """One point for each model."""
        return self._run(recipes, self._as_they_are(recipes, splits(self.dataset, self.protocol)))

    def by_setting(self, recipes: Mapping[str, Recipe], name: str, values: Sequence[Any]) -> Sweep:
        """A point for each model and value. The baseline has no settings, and gets one point."""
        folds, tuned = splits(self.dataset, self.protocol), self.protocol.tune
        flat = {model: r for model, r in recipes.items() if r.role is Role.BASELINE}
        trials = [
            Trial(
                model, values, [r.fixing(**{name: value}).search(tuned) for value in values], folds
            )
            for model, r in recipes.items()
            if model not in flat
        ]
        return self._run(recipes, trials + self._as_they_are(flat, folds))

    def by_size(self, recipes: Mapping[str, Recipe], sizes: Sequence[int | float] | None) -> Sweep:
        """A point for each model and number of training rows."""
        sized = splits_by_size(self.dataset, self.protocol, sizes)
        trials = [t for size in sized for t in self._as_they_are(recipes, sized[size], size)]
        return self._run(recipes, trials)

    def _as_they_are(
        self, recipes: Mapping[str, Recipe], folds: tuple[Fold, ...], value: Any = None
    ) -> list[Trial]:
        tuned = self.protocol.tune
        return [Trial(model, [value], [r.search(tuned)], folds) for model, r in recipes.items()]

    def _run(self, recipes: Mapping[str, Recipe], trials: list[Trial]) -> Sweep:
        points: dict[str, list[Point]] = {model: [] for model in recipes}
        failures, notes = {}, list(split_notes(self.dataset, self.protocol))
        tasks = [(t.searches, fold, self.protocol) for t in trials for fold in t.folds]
        score = _tuned_scores if self.protocol.tune else _raw_scores
        with running(self.dataset, self.resources, self.progress) as runner:
            runner.total = len(tasks)
            results = runner.map(score, tasks)
            for trial in trials:
                own = list(islice(results, len(trial.folds)))
                if causes := [result for result in own if isinstance(result, str)]:
                    failures[trial.model] = causes[0]
                    continue
                scored = [result for result in own if not isinstance(result, str)]
                points[trial.model] += self._points(trial, [scores for scores, _ in scored])
                notes += [note for _, fold_notes in scored for note in fold_notes]
        kept = tuple(p for model in points if model not in failures for p in points[model])
        return Sweep(self.dataset, self.protocol, recipes, kept, failures, (*dict.fromkeys(notes),))

    def _points(self, trial: Trial, by_fold: list[Floats]) -> list[Point]:
        scores = np.full((len(trial.values), self.protocol.repeats, len(self.dataset.y)), np.nan)
        for fold, own in zip(trial.folds, by_fold, strict=True):
            scores[:, fold.repeat, fold.test] = own
        pairs = zip(trial.values, scores, strict=True)
        return [Point(trial.model, value, trial.folds, own) for value, own in pairs]


def _tuned_scores(
    dataset: Dataset, searches: Sequence[Search], fold: Fold, protocol: Protocol
) -> FoldScores:
    """What `compare` does in an outer fold, once for each search."""
    scores = []
    notes: list[str] = []
    for search in searches:
        unit = run_unit(dataset, search, fold, protocol)
        if isinstance(unit, str):
            return unit
        scores.append(unit.log_odds)
        notes += unit.tuned.approximations
    return np.array(scores), notes


def _raw_scores(
    dataset: Dataset, searches: Sequence[Search], fold: Fold, protocol: Protocol
) -> FoldScores:
    """Each search has one candidate, and they are fitted together."""
    together = replace(searches[0], candidates=tuple(s.candidates[0] for s in searches))
    family, train, notes = together.family, usable_rows(together.family, dataset, fold.train), []
    seed = seed_for(protocol.seed, fold.repeat, fold.index)
    if (most := sample_size(together, len(train))) and len(train) > most:
        # Tuning samples the classes equally, but here no calibration follows to undo that.
        train = np.sort(train[stratified_order(dataset.outcome.strata[train], train, seed)[:most]])
        notes.append(sampled(family, most))
    notes += shortcuts(family, len(train))
    together, screened = screen_columns(together, len(train), dataset.x.shape[1])
    try:
        scores = score_candidates(family, together.candidates, dataset, train, fold.test, seed)
    except Exception as error:
        return failure(error)
    return (scores, [*notes, *screened]) if np.isfinite(scores).all() else "scores were not finite"
