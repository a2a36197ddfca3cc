"""Which rows a sweep trains on and which it tests on."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cytodiag.arrays import Bools, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError
from cytodiag.fitting.folds import Fold, class_patients, seed_for, split
from cytodiag.options import Protocol
from cytodiag.study.splitting import outer_folds

REST = "rest"  # a holdout of whatever each training size leaves
FEWEST = 2  # patients of each class to train on
USUAL_SIZES = (0.05, 0.1, 0.2, 0.4, 0.7, 1.0)
USUAL_FEWEST = 5  # patients of the rarer class in the smallest of the usual sizes
LARGE_ROWS, LARGE_PATIENTS, LARGE_HOLDOUT = 20_000, 1000, 0.2


def affordable(dataset: Dataset, protocol: Protocol) -> Protocol:
    """On a large cohort, tuning at every point in ten folds takes minutes and adds little."""
    unasked = protocol.folds is None and protocol.holdout is None and protocol.repeats == 1
    free = unasked and not protocol.file_order and not dataset.sites
    rarer = min(class_patients(dataset.binary, dataset.patients))
    large = len(dataset.y) >= LARGE_ROWS and rarer >= LARGE_PATIENTS
    return (
        replace(protocol, holdout=LARGE_HOLDOUT) if protocol.tune and free and large else protocol
    )


def splits(dataset: Dataset, protocol: Protocol) -> tuple[Fold, ...]:
    """The folds of a cross-validation, or the one fold of a holdout."""
    if protocol.holdout is not None:
        rows = len(dataset.y)
        tested = _count(protocol.holdout, rows, rows - 1, "--holdout")
        return _checked(dataset, protocol, [_cut(dataset, protocol, rows - tested)])
    folds, _ = outer_folds(dataset, protocol)
    if protocol.file_order:
        return _checked(dataset, protocol, _blocks(dataset, len(folds)))
    return _checked(dataset, protocol, folds)


def split_notes(dataset: Dataset, protocol: Protocol) -> tuple[str, ...]:
    if protocol.holdout is not None:
        return ()
    return outer_folds(dataset, protocol)[1]


def splits_by_size(
    dataset: Dataset, protocol: Protocol, sizes: Sequence[int | float] | None
) -> dict[int, tuple[Fold, ...]]:
    """Folds for each number of training rows. A smaller training set lies within a larger one."""
    if protocol.holdout == REST:
        rows = len(dataset.y)
        counts = _counts(sizes or _usual(dataset, rows)[:-1], rows, rows - 1)
        return {n: _checked(dataset, protocol, [_cut(dataset, protocol, n)]) for n in counts}
    folds = splits(dataset, protocol)
    most = min(len(fold.train) for fold in folds)
    orders = [_order(dataset, protocol, fold.train, fold.repeat, fold.index) for fold in folds]
    return {
        size: _checked(
            dataset,
            protocol,
            [replace(f, train=np.sort(o[:size])) for f, o in zip(folds, orders, strict=True)],
        )
        for size in _counts(sizes or _usual(dataset, most), most, most)
    }


def stratified_order(strata: Ints | Bools, patients: Ints, seed: int) -> Ints:
    """A shuffle that keeps a patient's rows together, and the prevalence in any first part."""
    patient = np.unique(patients, return_inverse=True)[1]
    kind = np.ceil(np.bincount(patient, strata) / np.bincount(patient))
    rng, place = np.random.default_rng(seed), np.empty(len(kind))
    for members in kind == np.unique(kind)[::-1, None]:
        place[members] = rng.permutation(members.sum()) / members.sum()
    return np.lexsort((patient, place[patient]))


def _order(dataset: Dataset, protocol: Protocol, rows: Ints, *path: int) -> Ints:
    if protocol.file_order:
        return rows
    seed = seed_for(protocol.seed, *path)
    return rows[stratified_order(dataset.outcome.strata[rows], dataset.patients[rows], seed)]


def _cut(dataset: Dataset, protocol: Protocol, size: int) -> Fold:
    """Train on the first rows and test on the rest, with no patient on both sides."""
    train, test = np.split(_order(dataset, protocol, np.arange(len(dataset.y))), [size])
    patients = dataset.patients
    if protocol.file_order:  # moving a patient's later rows would break the order
        return Fold(0, 0, train, test[~np.isin(patients[test], patients[train])])
    tested = np.isin(patients, patients[test])
    return Fold(0, 0, np.flatnonzero(~tested), np.flatnonzero(tested))


def _blocks(dataset: Dataset, folds: int) -> list[Fold]:
    """Consecutive stretches of the file. A patient belongs to the one where they first appear."""
    first_rows = np.unique(dataset.patients, return_index=True)[1]
    arrival = first_rows.argsort().argsort()
    return split(np.arange(len(dataset.y)), (arrival * folds // len(arrival))[dataset.patients])


def _usual(dataset: Dataset, rows: int) -> list[float]:
    rarer = min(class_patients(dataset.binary, dataset.patients)) * rows / len(dataset.y)
    return [share for share in USUAL_SIZES if share * rarer >= USUAL_FEWEST or share > 0.5]


def _counts(sizes: Sequence[int | float], whole: int, most: int) -> list[int]:
    shares = [1.0 if size == 1 else size for size in sizes]  # nobody trains on one row
    return sorted({_count(size, whole, most, "Each of --sizes") for size in shares})


def _count(given: object, whole: int, most: int, option: str) -> int:
    rows = round(given * whole) if isinstance(given, float) and 0 < given <= 1 else given
    if type(rows) is not int or not 0 < rows <= most:
        raise InputError(
            f"{option} must be a number of rows from 1 to {most:,}, or a share such as 0.3, "
            f"not {given!r}."
        )
    return rows


def _checked(dataset: Dataset, protocol: Protocol, folds: Sequence[Fold]) -> tuple[Fold, ...]:
    truth, patients = dataset.binary, dataset.patients
    unsorted = " If the file is sorted by class, leave out --file-order." * protocol.file_order
    for fold in folds:
        if min(class_patients(truth.take(fold.train), patients[fold.train])) < FEWEST:
            raise InputError(
                f"A training set of {len(fold.train):,} rows has fewer than {FEWEST} patients of "
                f"one class. Train on more rows.{unsorted}"
            )
    tested = truth.y[folds[0].test]
    if not len(tested):
        raise InputError(
            "Every patient in the last rows also has an earlier row, so nobody is left to test. "
            "Hold out more rows, or leave out --file-order."
        )
    if len(folds) == 1 and not all(truth.take(folds[0].test).totals):
        raise InputError(f"The test rows are all of one class. Hold out more rows.{unsorted}")
    return tuple(folds)
