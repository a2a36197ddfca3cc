"""What all the estimators share: scikit-learn's X and y, in the form that the families take."""

from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, dataclass_transform

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils import ClassifierTags, Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from cytodiag.arrays import Bools, Floats
from cytodiag.data.cases import load_cases
from cytodiag.data.dataset import Cases, Feature, Schema
from cytodiag.data.kinds import Kind, kind_of
from cytodiag.data.missing import without_unknowns
from cytodiag.data.order import in_order
from cytodiag.errors import InputError
from cytodiag.fitting.encoding import Categorical, categorical_of
from cytodiag.phrases import listing
from cytodiag.tables.frames import series_column


@dataclass_transform(eq_default=False, kw_only_default=True)
def parameters(cls: Any) -> Any:
    """Write the `__init__` that scikit-learn wants from a class's annotated attributes."""
    return dataclass(cls, eq=False, repr=False, kw_only=True)


class TwoClassEstimator(BaseEstimator):
    """Learns from two classes. X may have missing cells and columns of text.

    List it before ClassifierMixin, which would otherwise reset the tags.
    """

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.target_tags.required = True
        tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags

    def _read_training(self, X: Any, y: Any) -> tuple[Floats, Bools]:
        """Learn `features_` and `classes_`. The second result is True for `classes_[1]`."""
        if _has_text(X):
            validate_data(self, X, y, skip_check_array=True)
            columns = zip(self._names(), pd.DataFrame(X).items(), strict=True)
            self.features_ = tuple(_feature(name, cells) for name, (_, cells) in columns)
            x, y = _read_text(X, self.features_).x, column_or_1d(y, warn=True)
            check_consistent_length(x, y)
        else:
            x, y = validate_data(self, X, y, dtype=float, ensure_all_finite="allow-nan")
            self.features_ = tuple(map(Feature, self._names()))
        self.classes_ = _two_classes(y)
        return x, y == self.classes_[1]

    def _read_cases(self, X: Any) -> Cases:
        check_is_fitted(self)
        if _has_text(X) or self._categorical():
            validate_data(self, X, reset=False, skip_check_array=True)
            return _read_text(X, self.features_)
        x = validate_data(self, X, reset=False, dtype=float, ensure_all_finite="allow-nan")
        nowhere = np.zeros(x.shape, bool)
        return Cases(x, nowhere, nowhere, pd.DataFrame())

    def _names(self) -> list[str]:
        numbered = [f"x{place}" for place in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", numbered))

    def _categorical(self) -> Categorical:
        return categorical_of(self.features_)


def seed_from(random_state: Any) -> int:
    """A whole number stays as it is, and so means what `--seed` does."""
    drawn = check_random_state(random_state).randint(2**31 - 1)
    return int(random_state if isinstance(random_state, Integral) else drawn)


def _two_classes(y: np.ndarray) -> np.ndarray:
    if pd.isna(y).any():
        raise InputError("y has missing values. Leave out the rows without an outcome.")
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) != 2:
        found = f"{len(classes)} class{'es' * (len(classes) > 1)}: {listing(classes)}"
        raise InputError(f"Only binary classification is supported, but y has {found}.")
    return classes


def _has_text(X: Any) -> bool:
    if isinstance(X, pd.DataFrame):
        return any(dtype.kind not in "biufc" for dtype in X.dtypes)
    array = np.asarray(X)
    return array.ndim == 2 and array.dtype.kind in "OU" and str in map(type, array.ravel().tolist())


def _feature(name: str, cells: pd.Series) -> Feature:
    column = without_unknowns(series_column(name, cells))
    kind = kind_of(column)
    if not column.nominal and (kind == Kind.NUMERIC or not column.numbers.stray.any()):
        return Feature(name)
    if not column.nominal and kind in (Kind.DAMAGED, Kind.DATE, Kind.TEXT):
        example = column.text[int(column.measured.stray.argmax())].as_py()
        raise InputError(
            f"Column {name!r} cannot be a feature ({kind.value}, such as {example[:60]!r}). "
            "Correct it, drop it, or give it the dtype 'category'."
        )
    levels, numbers = in_order(column)
    return Feature(name, levels.labels, midpoints=numbers)


def _read_text(X: Any, features: tuple[Feature, ...]) -> Cases:
    """By position, as scikit-learn has checked the names."""
    frame = pd.DataFrame(X).set_axis(pd.RangeIndex(len(features)), axis="columns")
    numbered = tuple(replace(feature, name=f"x{at}") for at, feature in enumerate(features))
    cases = load_cases(frame, Schema(numbered, target="", positive="", negative=""))
    if (wrong := np.flatnonzero(cases.unreadable.any(axis=0))).size:
        names = listing(repr(features[at].name) for at in wrong)
        raise InputError(f"X has text or infinity where numbers belong, in {names}.")
    return cases
