"""What tuning will do with a set of training rows, decided from their number before any fit."""

from dataclasses import dataclass, replace
from functools import partial
from math import ceil

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError
from cytodiag.families.family import Family
from cytodiag.fitting.folds import Fold, class_patients, deal, seed_for, split
from cytodiag.fitting.pipeline import usable_rows
from cytodiag.fitting.search import Search

ENOUGH_PATIENTS = 600  # of the rarer class, held out; more would barely change any choice
MOST_HELD_OUT = 10_000  # rows, unless the rarer class needs more
MOST_TUNING_ROWS = 30_000
MOST_CELLS, SCREENED_COLUMNS = 5_000_000, 500  # a larger table keeps this many columns


@dataclass(frozen=True)
class Plan:
    """All families tune on the same inner folds, so that their predictions can be combined."""

    train: Ints  # positions in the Dataset
    inner: tuple[Fold, ...]
    seed: int
    approximations: tuple[str, ...] = ()
    panel: Ints | None = None  # the only features that the final fit may read

    def on_panels(self, *panels: Ints) -> "Plan":
        """One for each inner fold, and then the final one."""
        inner = (replace(f, panel=own) for f, own in zip(self.inner, panels[:-1], strict=True))
        return replace(self, inner=tuple(inner), panel=panels[-1])

    @property
    def held_out(self) -> Ints:
        return np.concatenate([fold.test for fold in self.inner])


def make_plan(dataset: Dataset, train: Ints, inner_folds: int, seed: int) -> Plan:
    """Rows whose answer is not known are never held out."""
    patients, known = dataset.patients[train], dataset.binary.known
    rarer = min(min(class_patients(own.take(train), patients)) for own in dataset.outcome.questions)
    folds = min(inner_folds, rarer)
    inner = split(train, deal(dataset.outcome.strata[train], patients, folds, seed))
    inner = [replace(fold, test=fold.test[known[fold.test]]) for fold in inner]
    needed = ceil(folds * ENOUGH_PATIENTS / rarer)
    if needed >= folds:
        return Plan(train, tuple(inner), seed)
    most = max(MOST_HELD_OUT, ceil(len(train) * ENOUGH_PATIENTS / rarer))
    inner = [
        replace(fold, test=_sample(fold.test, dataset.y, _shares(dataset.y[fold.test], most), seed))
        for fold in inner[:needed]
    ]
    note = (
        f"Tuning, calibration and the threshold used only as much of the {folds} inner folds as "
        f"holds out at least {ENOUGH_PATIENTS} patients of each class."
    )
    return Plan(train, tuple(inner), seed, (note,))


def fit_to_size(search: Search, plan: Plan, dataset: Dataset) -> tuple[Search, Plan]:
    """One family's own search and plan: fewer rows or columns where all would take too long."""
    usable = partial(usable_rows, search.family, dataset)
    inner = tuple(replace(fold, train=usable(fold.train)) for fold in plan.inner)
    plan = replace(plan, train=usable(plan.train), inner=inner)
    columns = dataset.x.shape[1] if plan.panel is None else len(plan.panel)
    search, notes = screen_columns(search, len(plan.train), columns)
    plan = _thin(search, plan, dataset.y)
    notes += shortcuts(search.family, len(plan.train))
    return search, replace(plan, approximations=plan.approximations + notes)


def screen_columns(search: Search, rows: int, columns: int) -> tuple[Search, tuple[str, ...]]:
    chooses = "features" in search.tuned or not search.family.uses_features
    if chooses or columns <= SCREENED_COLUMNS or rows * columns <= MOST_CELLS:
        return search, ()
    candidates = tuple(c | {"features": SCREENED_COLUMNS} for c in search.candidates)
    note = f"Each fit kept the {SCREENED_COLUMNS} columns with the highest chi-square in its rows."
    return replace(search, candidates=candidates), (note,)


def sample_size(search: Search, rows: int) -> int | None:
    """How many of its training rows a family is fitted on at most. None is all."""
    asked, least = {c["sample"] for c in search.candidates}, search.family.most_rows
    if len(asked) > 1:
        raise InputError("The setting sample takes one value; a learning curve compares several.")
    if asked != {"auto"}:
        return asked.pop()
    # A very large table needs fewer inner fits, and can afford a larger sample for each.
    return least and min(max(rows // 5000 * 500, least), 3 * least)


def shortcuts(family: Family, rows: int) -> tuple[str, ...]:
    """What the family itself approximates on so many rows."""
    taken = family.shortcut
    return (f"{family.name} {taken[1]}.",) if taken and rows >= taken[0] else ()


def sampled(family: Family, rows: int) -> str:
    return f"{family.name} was fitted on a sample of {rows:,} training rows (its setting sample)."


def _thin(search: Search, plan: Plan, y: Bools) -> Plan:
    train, inner, notes = plan.train, plan.inner, plan.approximations
    sample = sample_size(search, len(train))
    smallest = min((fold.train for fold in inner), key=len)
    if len(smallest) <= min(sample or MOST_TUNING_ROWS, MOST_TUNING_ROWS):
        return plan
    seed = seed_for(plan.seed, 1)
    if sample and len(smallest) > sample:
        # The final fit gets the same balance as the inner ones, so their calibration holds for it.
        quotas = _balanced(y[smallest], sample)
        train, smallest = _sample(train, y, quotas, seed), _sample(smallest, y, quotas, seed)
        notes += (sampled(search.family, sample),)
    if len(smallest) > MOST_TUNING_ROWS:
        quotas = _shares(y[smallest], MOST_TUNING_ROWS)
        notes += (f"Tuning used a sample of {MOST_TUNING_ROWS:,} training rows.",)
    inner = tuple(replace(f, train=_sample(f.train, y, quotas, seed)) for f in inner)
    return replace(plan, train=train, inner=inner, approximations=notes)


def _shares(y: Bools, size: int) -> tuple[int, int]:
    """Rows of each class that keep the prevalence."""
    return ceil(size * (1 - y.mean())), ceil(size * y.mean())


def _balanced(y: Bools, size: int) -> tuple[int, int]:
    """Rows of each class, as nearly equal as the rarer one allows: its rows tell the most."""
    positives = int(np.clip(size // 2, size - (~y).sum(), y.sum()))
    return size - positives, positives


def _sample(rows: Ints, y: Bools, quotas: tuple[int, int], seed: int) -> Ints:
    shuffled = np.random.default_rng(seed).permutation(rows)
    kept = [shuffled[y[shuffled] == label][:quota] for label, quota in enumerate(quotas)]
    return np.sort(np.concatenate(kept))
