"""The outer folds, and shuffled labels for a permutation test."""

from dataclasses import replace

import numpy as np

from cytodiag.data.dataset import Dataset, Partition
from cytodiag.data.outcome import Outcome
from cytodiag.errors import InputError
from cytodiag.fitting.folds import Fold, class_patients, deal, seed_for, split
from cytodiag.options import Resampling
from cytodiag.phrases import counted

FOLDS = 10
LEAST_PATIENTS = 5  # of each class


def outer_folds(dataset: Dataset, design: Resampling) -> tuple[tuple[Fold, ...], tuple[str, ...]]:
    """The folds, and notes on them. By default there are ten, or fewer when a class is small."""
    folds, repeats, seed = design.folds, design.repeats, design.seed
    rarer = check_classes(dataset)
    if dataset.sites:
        if folds is not None or repeats > 1:
            raise InputError("--fold-column fixes the folds, so leave out --folds and --repeats.")
        return _given_folds(dataset, dataset.sites)
    patients = int(dataset.patients.max()) + 1
    if folds is not None and folds > patients:
        raise InputError(f"--folds is {folds}, but there are only {patients} patients.")
    notes: tuple[str, ...] = ()
    if folds is None and rarer < FOLDS:
        notes = (f"{rarer} folds in place of {FOLDS}, as one class has only {rarer} patients.",)
    rows, count = np.arange(len(dataset.y)), folds or min(FOLDS, rarer)
    dealt = [
        deal(dataset.outcome.strata, dataset.patients, count, seed_for(seed, r))
        for r in range(repeats)
    ]
    return tuple(f for repeat, deck in enumerate(dealt) for f in split(rows, deck, repeat)), notes


def check_classes(dataset: Dataset) -> int:
    """The number of patients in the rarer class, if that is enough to validate anything."""
    schema, questions = dataset.schema, dataset.outcome.questions
    counts = [class_patients(own, dataset.patients) for own in questions]
    sizes = dict(zip(schema.classes, (own for _, own in counts), strict=False))
    sizes = sizes or {schema.positive: counts[0][1], schema.negative: counts[0][0]}
    label = min(sizes, key=sizes.__getitem__)
    if sizes[label] < LEAST_PATIENTS:
        found = counted(sizes[label], "patient" if schema.group else "case")
        raise InputError(
            f"Too few cases: the class {label!r} has {found}, "
            f"and nested cross-validation needs at least {LEAST_PATIENTS} of each class."
        )
    return sizes[label]


def _given_folds(dataset: Dataset, sites: Partition) -> tuple[tuple[Fold, ...], tuple[str, ...]]:
    folds, patients = split(np.arange(len(dataset.y)), sites.codes), dataset.patients
    apart = [
        replace(f, train=f.train[~np.isin(patients[f.train], patients[f.test])]) for f in folds
    ]
    for fold in apart:
        truths = (own.take(fold.train) for own in dataset.outcome.questions)
        if min(min(class_patients(own, patients[fold.train])) for own in truths) < 2:
            raise InputError(
                f"Holding out {sites.labels[fold.index]!r} of {sites.column!r} leaves fewer than 2 "
                "patients of a class to train on. Merge folds, or leave out --fold-column."
            )
    note = (
        f"Some patients have rows in several folds of {sites.column!r}. While one of their rows "
        "was held out, their others were kept out of training."
    )
    shared = any(len(a.train) < len(b.train) for a, b in zip(apart, folds, strict=True))
    return tuple(apart), (note,) * shared


def shuffled_outcome(dataset: Dataset, seed: int) -> Outcome:
    """Outcomes moved between whole patients of the same site, so that only their link to the
    features is broken.
    """
    strata, patients = dataset.outcome.strata, dataset.patients
    by_patient = np.argsort(patients, kind="stable")
    sizes = np.bincount(patients)
    starts = sizes.cumsum() - sizes
    site = dataset.sites.codes[by_patient[starts]] if dataset.sites else np.zeros(len(sizes))
    # A patient with both outcomes trades only with one of as many rows, so that none is lost.
    mixed = np.bincount(patients, strata != strata[by_patient[starts]][patients]) > 0
    block = np.where(np.isin(sizes, sizes[mixed]), sizes, 0)
    donor = np.empty(len(sizes), np.intp)
    draws = np.random.default_rng(seed).random(len(sizes))
    donor[np.lexsort((block, site))] = np.lexsort((draws, block, site))
    owner = patients[by_patient]
    place = (np.arange(len(strata)) - starts[owner]) % sizes[donor[owner]]
    source = np.empty(len(strata), np.intp)
    source[by_patient] = by_patient[starts[donor[owner]] + place]
    return dataset.outcome.take(source)
