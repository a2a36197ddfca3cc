"""The families that scikit-learn lacks, each fitted with one candidate.

The parameters are the family's settings, which docs/classifiers.md lists. The thesis is M. Anvesh,
"Machine Learning Approaches for Breast Cancer Diagnosis and their Comparison".
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from cytodiag.arrays import Floats
from cytodiag.errors import InputError
from cytodiag.estimators.base import TwoClassEstimator, parameters, seed_from
from cytodiag.families import c45, knn, mlp, nb_discrete, nb_kde, rbfn, svm_kmeans
from cytodiag.families.family import Family
from cytodiag.fitting.pipeline import fit_pipeline
from cytodiag.fitting.search import candidate_of

_PREPARATION = """scaling : {"standard", "clipped", "minmax", "rank", "none"}
        How each column is scaled.
    categories : {"one-hot", "rate"}
        A column for each category, or one with the category's share of positives.
    features : int, float or "all"
        How many columns chi-square selection keeps, or what share."""


@parameters
class FamilyClassifier(TwoClassEstimator, ClassifierMixin, BaseEstimator):
    """Imputation, encoding, scaling, chi-square selection and one family, fitted together."""

    family: ClassVar[Family]
    scaling: str = "standard"
    categories: str = "one-hot"
    features: int | float | str = "all"

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        cls.__doc__ = (cls.__doc__ or "").replace("{preparation}", _PREPARATION)

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from X, which may have text and missing cells, and from the two classes in y."""
        settings = self.get_params()
        seed = seed_from(settings.pop("random_state", 0))
        candidate = candidate_of(self.family, settings)
        x, y = self._read_training(X, y)
        self.pipeline_ = fit_pipeline(self.family, candidate, x, y, self._categorical(), seed)
        return self

    def decision_function(self, X: Any) -> Floats:
        """On about the scale of the log odds of `classes_[1]`."""
        cases = self._read_cases(X)
        return self.pipeline_.score(cases.x)[0]

    def predict_proba(self, X: Any) -> Floats:
        """The method's own probabilities, without calibration."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: Any) -> np.ndarray:
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "pipeline_")


@parameters
class KernelDensityNB(FamilyClassifier):
    """Naive Bayes with a Gaussian kernel density for each class and feature.

    Anvesh's thesis, section 2.2.2.

    Parameters
    ----------
    bandwidth : float
        The kernel's standard deviation, in scaled units.
    points : int
        The most values that are kept for each density.
    {preparation}

    Examples
    --------
    >>> model = KernelDensityNB().fit([[1], [5], [9]], ["ill", "well", "ill"])
    >>> model.predict([[0], [5], [10]]).tolist()
    ['ill', 'well', 'ill']
    """

    family = nb_kde.FAMILY
    bandwidth: float = 0.4
    points: int = 512


@parameters
class DiscreteNB(FamilyClassifier):
    """Naive Bayes from smoothed counts. A feature with more than `bins` values is cut into bins.

    Anvesh's thesis, section 2.1.

    Parameters
    ----------
    bins : int
        The most bins for a feature.
    smoothing : float
        The count that is added to each bin.
    blur : float
        How far a bin counts its neighbours' rows, as a share of all rows.
    {preparation}

    Examples
    --------
    >>> model = DiscreteNB().fit([["cough"], ["cough"], ["none"], ["none"]], [1, 1, 0, 0])
    >>> model.predict_proba([["cough"]]).round(2).tolist()
    [[0.25, 0.75]]
    """

    family = nb_discrete.FAMILY
    bins: int = 10
    smoothing: float = 1.0
    blur: float = 0
    scaling: str = "none"
    categories: str = "rate"


@parameters
class KNNClassifier(FamilyClassifier):
    """k nearest neighbours, by Euclidean, Minkowski or Mahalanobis distance.

    Anvesh's thesis, chapter 3. Rows tied with the k-th share the votes that are left, so their
    order cannot matter. The covariance may be singular.

    Parameters
    ----------
    k : int
        The number of neighbours.
    metric : {"euclidean", "minkowski", "mahalanobis"}
        The distance.
    p : float
        The power of the Minkowski distance.
    {preparation}

    Examples
    --------
    >>> twice = [[1, 2], [2, 4], [8, 16], [9, 18]]
    >>> KNNClassifier(k=1, metric="mahalanobis").fit(twice, [0, 0, 1, 1]).predict([[7, 14]])
    array([1])
    """

    family = knn.FAMILY
    k: int = 5
    metric: str = "euclidean"
    p: float = 1


@parameters
class SigmoidMLPClassifier(FamilyClassifier):
    """A multilayer perceptron of sigmoid units. `hidden=(8, 4)` gives two hidden layers.

    `training="online"` is Algorithm 1 of Anvesh's thesis: backpropagation of the squared error,
    one row at a time in the given order.

    Parameters
    ----------
    hidden : int or sequence of int
        The units in each hidden layer.
    penalty : float
        The ridge penalty on the weights, under Adam.
    training : {"adam", "online"}
        How the weights are learnt.
    rate : float or "auto"
        The learning rate.
    epochs : int
        Passes through the rows.
    random_state : int, RandomState or None
        The seed of everything random in the fit.
    {preparation}

    Examples
    --------
    >>> model = SigmoidMLPClassifier(hidden=3, training="online", rate=1.0, epochs=500)
    >>> model.fit([[1], [2], [8], [9]], [0, 0, 1, 1]).predict([[3], [7]])
    array([0, 1])
    """

    family = mlp.FAMILY
    hidden: int | Sequence[int] = 10
    penalty: float = 0.5
    training: str = "adam"
    rate: float | str = "auto"
    epochs: int = 30
    random_state: Any = 0


@parameters
class RBFNetworkClassifier(FamilyClassifier):
    """A network of Gaussian units on k-means centres.

    Anvesh's thesis, chapter 5. `width` multiplies the radius that its rule gives, and
    `training="delta"` is its Algorithm 2.

    Parameters
    ----------
    units : int
        The number of centres.
    width : float
        A factor on each unit's radius.
    training : {"least-squares", "delta"}
        How the output weights are learnt.
    penalty : float
        The ridge penalty of least squares.
    rate : float
        The learning rate of the delta rule.
    epochs : int
        Its passes through the rows.
    bias : bool
        Whether the output has a constant term.
    random_state : int, RandomState or None
        The seed of everything random in the fit.
    {preparation}

    Examples
    --------
    >>> RBFNetworkClassifier(units=3).fit([[1], [5], [9]], [1, 0, 1]).predict([[2], [5]])
    array([1, 0])
    """

    family = rbfn.FAMILY
    units: int = 10
    width: float = 1.0
    training: str = "least-squares"
    penalty: float = 0.0
    rate: float = 0.1
    epochs: int = 100
    bias: bool = True
    random_state: Any = 0


@parameters
class SVMKmeansClassifier(FamilyClassifier):
    """k-means, chi-square selection and an RBF support vector machine.

    Walaa Gad, "SVM-Kmeans: Support Vector Machine based on Kmeans Clustering for Breast Cancer
    Diagnosis". With `reading="membership"` a row's cluster joins its features; with `"centres"`
    the machine trains on each class's cluster centres.

    Parameters
    ----------
    reading : {"membership", "centres"}
        How the clusters reach the machine.
    k : int
        The number of clusters.
    C : float
        The cost of a margin error.
    gamma : float or "scale"
        The RBF kernel's coefficient.
    landmarks : int, "all" or "auto"
        The rows that the function is built from. "auto" is all of up to 2,000.
    random_state : int, RandomState or None
        The seed of everything random in the fit.
    {preparation}

    Examples
    --------
    >>> model = SVMKmeansClassifier(k=2, features=1, reading="centres")
    >>> model.fit([[1, 5], [2, 6], [8, 6], [9, 5]], [0, 0, 1, 1]).predict([[3, 5], [7, 5]])
    array([0, 1])
    """

    family = svm_kmeans.FAMILY
    reading: str = "membership"
    k: int = 2
    C: float = 10.0
    gamma: float | str = "scale"
    landmarks: int | str = "auto"
    scaling: str = "minmax"
    random_state: Any = 0


@parameters
class C45Classifier(FamilyClassifier):
    """A decision tree by gain ratio, with error-based pruning. A lower `confidence` prunes more.

    J. R. Quinlan's C4.5, by the rules of Weka's J48.

    Parameters
    ----------
    confidence : float
        The confidence level of the pruning.
    leaf : int
        The fewest rows in a branch.
    {preparation}

    Examples
    --------
    >>> model = C45Classifier().fit([[1], [2], [3], [7], [8], [9]], [0, 0, 0, 1, 1, 1])
    >>> print(model.export_text(feature_names=["size"], class_names=["benign", "malignant"]))
    size <= 3: benign (3.0)
    size > 3: malignant (3.0)
    """

    family = c45.FAMILY
    confidence: float = 0.25
    leaf: int = 2
    scaling: str = "none"

    def export_text(
        self, feature_names: Sequence[str] | None = None, class_names: Sequence[str] | None = None
    ) -> str:
        """The tree in Weka's layout, by default with the names that `fit` saw."""
        check_is_fitted(self)
        names = self._names() if feature_names is None else feature_names
        labels = self.classes_ if class_names is None else class_names
        if (len(names), len(labels)) != (self.n_features_in_, 2):
            raise InputError(f"Give {self.n_features_in_} feature names and 2 class names.")
        features = [replace(f, name=name) for f, name in zip(self.features_, names, strict=True)]
        columns = self.pipeline_.describe_columns(features)
        return c45.describe(self.pipeline_.state, columns, list(map(str, labels)), (0.0, 1.0))
