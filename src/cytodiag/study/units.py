"""The unit of work, one family in one outer fold, and what a fold's units add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cytodiag.arrays import Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.data.outcome import Outcome
from cytodiag.fitting.folds import Fold, seed_for
from cytodiag.fitting.panel import Panel
from cytodiag.fitting.plan import Plan, make_plan
from cytodiag.fitting.search import Search
from cytodiag.fitting.tuning import Tuned, tune
from cytodiag.memory import out_of_memory
from cytodiag.model.classifier import Classifier, assemble
from cytodiag.options import Design, Resampling
from cytodiag.study.record import Choice


@dataclass(frozen=True)
class Change:
    """How a unit's data differ from the study's. This travels to a cluster in place of the data."""

    question: int = 0
    outcome: Outcome | None = None  # a shuffled one, for a permutation test
    columns: tuple[str, ...] | None = None

    def applied(self, dataset: Dataset) -> Dataset:
        dataset = replace(dataset, question=self.question, outcome=self.outcome or dataset.outcome)
        return dataset if self.columns is None else dataset.only(self.columns)


UNCHANGED = Change()
Panels = tuple[Ints, ...]  # the features for each inner fit, and then for the final one


@dataclass(frozen=True)
class Unit:
    tuned: Tuned
    log_odds: Floats  # of the fold's test rows
    panel: tuple[int, ...] = ()


@dataclass(frozen=True)
class FoldResult:
    classifier: Classifier
    log_odds: Floats  # of the fold's test rows
    loss: float  # in the inner folds
    choice: Choice


def choose_panels(dataset: Dataset, panel: Panel, fold: Fold, design: Resampling) -> list[Panels]:
    """For each size. Every inner fit gets its own, or its held-out scores would flatter it."""
    inner = _plan(dataset, fold, design).inner
    chosen = [panel.choose(dataset, own.train) for own in (*inner, fold)]
    return list(zip(*chosen, strict=True))


def _plan(dataset: Dataset, fold: Fold, design: Resampling) -> Plan:
    seed = seed_for(design.seed, fold.repeat, fold.index)
    return make_plan(dataset, fold.train, design.inner_folds, seed)


def run_unit(
    dataset: Dataset,
    search: Search,
    fold: Fold,
    design: Resampling,
    change: Change = UNCHANGED,
    panels: Panels = (),
) -> Unit | str:
    """The tuned family, or why it failed."""
    dataset = change.applied(dataset).learning_from(fold.train)
    offered = tuple(panels[-1].tolist()) if panels else ()
    try:
        plan = _plan(dataset, fold, design)
        tuned = tune(search, plan.on_panels(*panels) if panels else plan, dataset)
        return Unit(tuned, tuned.member.log_odds(dataset.x[fold.test]), offered)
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
    units: Mapping[str, Unit],
    searches: Mapping[str, Search],
    names: Sequence[str],
    dataset: Dataset,
    design: Design,
    keeps_scores: bool = False,
) -> FoldResult:
    """One model from its members' units. `names` are those of the columns that it saw."""
    tuned = [unit.tuned for unit in units.values()]
    classifier, scores = assemble(tuned, dataset, design)
    log_odds = classifier.combine([unit.log_odds for unit in units.values()])
    panel = next(iter(units.values())).panel
    settings, weights, features = {}, {}, tuple(names[at] for at in panel) or None
    if len(units) > 1:
        total = sum(classifier.weights)
        weights = {name: w / total for name, w in zip(units, classifier.weights, strict=True)}
    else:
        (name,), pipeline = units, classifier.members[0].pipeline
        settings = {key: _plain(pipeline.batch[0][key]) for key in searches[name].tuned}
        if (selected := pipeline.selected_features()) is not None:
            features = tuple(names[at] for at in selected)
    kept = scores if keeps_scores else None
    choice = Choice(settings, weights, features, classifier.cut, kept, panel)
    return FoldResult(classifier, log_odds, scores.loss, choice)


def _plain(value: object) -> object:
    return value if isinstance(value, str | int | float | None) else repr(value)
