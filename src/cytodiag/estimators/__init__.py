"""cytodiag's methods as scikit-learn estimators. docs/estimators.md shows them in use."""

from cytodiag.estimators.classifiers import (
    C45Classifier,
    DiscreteNB,
    KernelDensityNB,
    KNNClassifier,
    RBFNetworkClassifier,
    SigmoidMLPClassifier,
    SVMKmeansClassifier,
)
from cytodiag.estimators.diagnostic import DiagnosticClassifier
from cytodiag.estimators.selector import ChiSquareSelector

__all__ = [
    "C45Classifier",
    "ChiSquareSelector",
    "DiagnosticClassifier",
    "DiscreteNB",
    "KNNClassifier",
    "KernelDensityNB",
    "RBFNetworkClassifier",
    "SVMKmeansClassifier",
    "SigmoidMLPClassifier",
]
