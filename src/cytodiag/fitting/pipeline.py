"""Encoding, feature selection and a family, fitted together on some rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset, Feature
from cytodiag.families.family import Batch, Candidate, Family, State, Term, places_by
from cytodiag.fitting.encoding import Categorical, Encoder, categorical_of, fit_encoder
from cytodiag.numerics.chi_square import best_columns, rank_columns

_PLAIN = (str, int, float, tuple)
BLOCK_ROWS = 1024  # scored at a time, which bounds the size of a distance matrix
BLOCK_CELLS = 1 << 16  # so that the steps on a wide block stay in the processor's cache


@dataclass(frozen=True)
class Pipeline:
    family: Family
    batch: Batch
    encoder: Encoder
    columns: Ints | None  # the encoded columns that selection kept
    state: State

    def score(self, x: Floats) -> Floats:
        """(candidates, rows)."""
        scores = np.empty((len(self.batch), len(x)))
        rows = (
            BLOCK_ROWS
            if self.family.holds_rows
            else min(BLOCK_ROWS, 16 + BLOCK_CELLS // x.shape[1])
        )
        for start in range(0, len(x), rows):
            block = self.encoded(x[start : start + rows])
            scores[:, start : start + rows] = self.family.score(self.state, block, self.batch)
        return scores

    def encoded(self, x: Floats) -> Floats:
        """What the family is given."""
        return _keep(self.encoder(x), self.columns)

    def describe_columns(self, features: Sequence[Feature]) -> list[Term]:
        columns = self.encoder.columns(features, self.batch[0]["scaling"])
        return columns if self.columns is None else [columns[at] for at in self.columns]

    def needed_features(self) -> Ints:
        """The numbers of the features that its scores depend on."""
        columns = self.family.needed(self.state) if self.family.needed else self.columns
        return np.unique(self.encoder.source if columns is None else self.encoder.source[columns])

    def selected_features(self) -> Ints | None:
        """The numbers of the features that a single candidate kept, if it selected any."""
        columns = self.family.selected(self.state) if self.family.selected else self.columns
        selects = columns is not None and len(columns) < len(self.encoder.source)
        return np.unique(self.encoder.source[columns]) if selects else None


def fit_pipelines(
    family: Family,
    candidates: Sequence[Candidate],
    x: Floats,
    y: Floats | Bools,
    categorical: Categorical,
    seed: int,
    times: Floats | None = None,
) -> Iterator[tuple[list[int], Pipeline]]:
    """Fit all candidates, in batches that share work. Yields each batch's places and its fit."""
    labels = y.astype(float)
    encoded, rankings = {}, {}
    for places in places_by(candidates, lambda c: _unshared(family, c)).values():
        batch = [candidates[place] for place in places]
        way = batch[0]["scaling"], batch[0]["categories"]
        if way not in encoded:
            encoded[way] = fit_encoder(x, labels, categorical, *way)
        encoder, matrix = encoded[way]
        columns = None
        if batch[0]["features"] != "all" and not family.selected:
            if way not in rankings:
                rankings[way] = rank_columns(matrix, labels)
            columns = best_columns(rankings[way], batch[0]["features"])
        state = family.fit(_keep(matrix, columns), labels if times is None else times, batch, seed)
        yield places, Pipeline(family, batch, encoder, columns, state)


def fit_pipeline(
    family: Family,
    candidate: Candidate,
    x: Floats,
    y: Floats | Bools,
    categorical: Categorical,
    seed: int,
    times: Floats | None = None,
) -> Pipeline:
    return next(fit_pipelines(family, [candidate], x, y, categorical, seed, times))[1]


def fit_on_rows(
    family: Family,
    candidates: Sequence[Candidate],
    dataset: Dataset,
    rows: Ints,
    seed: int,
    panel: Ints | None = None,
) -> Iterator[tuple[list[int], Pipeline]]:
    """As `fit_pipelines`. What is made of censored rows is learnt from these rows alone.

    With a `panel`, the fits read only those features, from rows that still have them all.
    """
    y: Floats | Bools = dataset.y[rows]
    x, features, times = dataset.x[rows], dataset.schema.features, None
    if panel is not None:
        x, features = x.take(panel, axis=1), tuple(features[at] for at in panel)
    if follow_up := dataset.outcome.follow_up:
        own = follow_up.take(rows)
        y = own.fractions()
        if family.timed:
            times = np.column_stack([own.time / own.horizon, own.event])
    for places, fit in fit_pipelines(
        family, candidates, x, y, categorical_of(features), seed, times
    ):
        if panel is not None:
            fit = replace(fit, encoder=replace(fit.encoder, source=panel[fit.encoder.source]))
        yield places, fit


def usable_rows(family: Family, dataset: Dataset, rows: Ints) -> Ints:
    """Without those whose answer is not known, unless the family can learn from them."""
    if dataset.outcome.follow_up and (family.fractions or family.timed):
        return rows
    return rows[dataset.binary.known[rows]]


def score_candidates(
    family: Family,
    candidates: Sequence[Candidate],
    dataset: Dataset,
    train: Ints,
    test: Ints,
    seed: int,
    panel: Ints | None = None,
) -> Floats:
    """Fit on `train` and score `test`: (candidates, test rows)."""
    scores, held_out = np.empty((len(candidates), len(test))), dataset.x[test]
    for places, pipeline in fit_on_rows(family, candidates, dataset, train, seed, panel):
        scores[places] = pipeline.score(held_out)
    return scores


def _unshared(family: Family, candidate: Candidate) -> tuple[object, ...]:
    """What candidates must have in common to be fitted together. The type tells 1 from 1.0."""
    own = [value for name, value in candidate.items() if name not in family.shared]
    return tuple([repr(value) if isinstance(value, _PLAIN) else id(value) for value in own])


def _keep(matrix: Floats, columns: Ints | None) -> Floats:
    return matrix if columns is None else matrix.take(columns, axis=1)
