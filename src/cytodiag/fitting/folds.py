"""Stratified folds that keep each patient's rows together."""

from dataclasses import dataclass

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data.outcome import Binary


@dataclass(frozen=True)
class Fold:
    repeat: int
    index: int  # under --fold-column, the index into Dataset.sites.labels
    train: Ints  # positions in the Dataset
    test: Ints
    panel: Ints | None = None  # the only features that its fits may read


def seed_for(*path: int) -> int:
    """A seed of its own for each unit of work, so that no result depends on the order of work."""
    return int(np.random.SeedSequence([len(path), *path]).generate_state(1)[0] >> 1)


def class_patients(truth: Binary, patients: Ints) -> tuple[int, int]:
    """How many patients are known to have a negative row, and how many a positive one."""
    sides = ~truth.y & truth.known, truth.y & truth.known
    negative, positive = (np.count_nonzero(np.bincount(patients[rows])) for rows in sides)
    return int(negative), int(positive)


def deal(strata: Ints | Bools, patients: Ints, folds: int, seed: int) -> Ints:
    """Each row's fold. Patients are dealt out in turn, ordered by class and by number of rows."""
    _, patient, sizes = np.unique(patients, return_inverse=True, return_counts=True)
    # Patients with rows of two classes go between them, so that each class is dealt in one run.
    mean = np.bincount(patient, strata) / sizes
    kind = np.floor(mean) + np.ceil(mean)
    shuffled = np.random.default_rng(seed).random(len(sizes))
    order = np.lexsort((shuffled, np.log2(sizes).round(), kind))
    fold_of = np.empty(len(sizes), np.intp)
    fold_of[order] = np.arange(len(sizes)) % folds
    return fold_of[patient]


def split(rows: Ints, fold_of: Ints, repeat: int = 0) -> list[Fold]:
    return [
        Fold(repeat, int(index), rows[fold_of != index], rows[fold_of == index])
        for index in np.unique(fold_of)
    ]
