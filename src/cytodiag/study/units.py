"""The unit of work, one family in one outer fold, and what a fold's units add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.fitting.plan import make_plan
from cytodiag.fitting.search import Search
from cytodiag.fitting.tuning import Tuned, tune
from cytodiag.memory import out_of_memory
from cytodiag.model.classifier import Classifier, assemble
from cytodiag.options import Design, Resampling
from cytodiag.study.record import Choice


@dataclass(frozen=True)
class Change:
    """How a run's data differ from the study's. This travels to a cluster in place of the data."""

    labels: Bools | None = None  # shuffled ones, for a permutation test
    without: str | None = None  # a feature

    def applied(self, dataset: Dataset) -> Dataset:
        if self.labels is not None:
            dataset = replace(dataset, y=self.labels)
        if self.without is not None:
            features = tuple(f for f in dataset.schema.features if f.name != self.without)
            x = np.delete(dataset.x, dataset.schema.names.index(self.without), axis=1)
            dataset = replace(dataset, schema=replace(dataset.schema, features=features), x=x)
        return dataset


UNCHANGED = Change()


@dataclass(frozen=True)
class Unit:
    tuned: Tuned
    log_odds: Floats  # of the fold's test rows


@dataclass(frozen=True)
class FoldResult:
    classifier: Classifier
    risk: Floats  # of the fold's test rows
    choice: Choice


def run_unit(
    dataset: Dataset,
    name: str,
    search: Search,
    fold: Fold,
    design: Resampling,
    change: Change = UNCHANGED,
) -> Unit | str:
    """The tuned family, or why it failed."""
    if name == "reference" and dataset.reference:
        dataset = dataset.reference
    dataset = change.applied(dataset)
    seed = seed_for(design.seed, fold.repeat, fold.index)
    try:
        tuned = tune(search, make_plan(dataset, fold.train, design.inner_folds, seed), dataset)
        return Unit(tuned, tuned.member.log_odds(dataset.x[fold.test]))
    except Exception as error:
        return failure(error)


def failure(error: Exception) -> str:
    """Why a model failed. A user's own classifier may raise anything, and the rest go on.

    A lack of memory ends the study, or the machine's load would decide what is recommended.
    """
    if out_of_memory(error):
        raise error
    return f"{type(error).__name__}: {error}"


def finish_fold(
    units: Mapping[str, Unit], searches: Mapping[str, Search], dataset: Dataset, design: Design
) -> FoldResult:
    """One model from its members' units."""
    tuned = [unit.tuned for unit in units.values()]
    classifier = assemble(tuned, dataset, design.sensitivity, design.uncertain)
    risk = expit(classifier.combine([unit.log_odds for unit in units.values()]))
    settings, weights, features = {}, {}, None
    if len(units) > 1:
        total = sum(classifier.weights)
        weights = {name: w / total for name, w in zip(units, classifier.weights, strict=True)}
    else:
        (name,), pipeline = units, classifier.members[0].pipeline
        settings = {key: _plain(pipeline.batch[0][key]) for key in searches[name].tuned}
        if (selected := pipeline.selected_features()) is not None:
            features = tuple(dataset.schema.features[at].name for at in selected)
    choice = Choice(
        settings, weights, features, classifier.threshold, classifier.supported_sensitivity
    )
    return FoldResult(classifier, risk, choice)


def _plain(value: object) -> object:
    return value if isinstance(value, str | int | float | None) else repr(value)
