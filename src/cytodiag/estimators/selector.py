"""Chi-square feature selection as a transformer."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from cytodiag.errors import InputError
from cytodiag.estimators.base import TwoClassEstimator, parameters
from cytodiag.families.settings import FEATURES, count
from cytodiag.fitting.encoding import fit_encoder
from cytodiag.numerics.bins import MOST_BINS, bin_codes, bin_edges
from cytodiag.numerics.chi_square import BINS, best_columns, chi_square, rank_columns

_SETTINGS = {"features": FEATURES, "bins": count(BINS, least=2, most=MOST_BINS)}


@parameters
class ChiSquareSelector(OneToOneFeatureMixin, TransformerMixin, TwoClassEstimator):
    """Keep the features whose contingency table with the class is furthest from independence.

    This is equation 3 of Walaa Gad, "SVM-Kmeans: Support Vector Machine based on Kmeans Clustering
    for Breast Cancer Diagnosis". scikit-learn's `chi2` is another statistic, meant for counts.
    After `fit`, `scores_` and `degrees_of_freedom_` describe each feature's table.

    Parameters
    ----------
    features : int, float or "all"
        How many to keep, or what share.
    bins : int
        Numbers are cut into so many bins of about equal counts.

    Examples
    --------
    >>> X = [[-1, 5], [-2, 6], [3, 5], [4, 6]]
    >>> ChiSquareSelector(features=1, bins=2).fit(X, [0, 0, 1, 1]).scores_
    array([4., 0.])
    """

    features: int | float | str = 10
    bins: int = BINS

    def fit(self, X: Any, y: Any) -> Self:
        features, bins = self._checked("features"), self._checked("bins")
        x, y = self._read_training(X, y)
        _, x = fit_encoder(x, y, {}, "none", "one-hot")
        # Each bin and each category is then one value, and gets a line of the table.
        cells = bin_codes(x, bin_edges(x, bins)).T.astype(float)
        categorical = list(self._categorical())
        cells[:, categorical] = x[:, categorical]
        lines = min(int(cells.max()) + 2, MOST_BINS)
        self.scores_, self.degrees_of_freedom_ = chi_square(cells, y, lines)
        self.columns_ = best_columns(rank_columns(cells, y, lines), features)
        return self

    def transform(self, X: Any) -> Any:
        """The kept columns as they came, with their text and their missing cells."""
        check_is_fitted(self, "columns_")
        if isinstance(X, pd.DataFrame) and hasattr(self, "feature_names_in_"):
            return validate_data(self, X, reset=False, skip_check_array=True).iloc[:, self.columns_]
        X = validate_data(self, X, reset=False, dtype=None, ensure_all_finite="allow-nan")
        return X[:, self.columns_]

    def get_support(self, indices: bool = False) -> np.ndarray:
        """Which features are kept: a mask, or their places."""
        check_is_fitted(self, "columns_")
        return self.columns_ if indices else np.isin(range(self.n_features_in_), self.columns_)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return super().get_feature_names_out(input_features)[self.get_support()]

    def _checked(self, name: str) -> Any:
        given = getattr(self, name)
        value = given.item() if isinstance(given, np.generic) else given
        if not _SETTINGS[name].accepts(value):
            raise InputError(f"{name} must be {_SETTINGS[name].expects}, not {given!r}.")
        return value

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
