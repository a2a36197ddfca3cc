"""Stratified folds that keep each patient's rows together."""

from dataclasses import dataclass

from cytodiag.arrays import Ints


@dataclass(frozen=True)
class Fold:
    repeat: int
    index: int  # under --fold-column, the index into Dataset.sites.labels
    train: Ints  # positions in the Dataset
    test: Ints
