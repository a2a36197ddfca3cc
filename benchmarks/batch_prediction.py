"""A million rows through a trained model, and through scikit-learn's with the same settings."""

import timeit
import tracemalloc
import warnings

from cohorts import cohort
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn_study import pipeline

import cytodiag

PAIRS = {
    "nb-gaussian": ({}, GaussianNB()),
    "logistic": ({}, LogisticRegression()),
    "mlp": ({"hidden": 25}, MLPClassifier(25, activation="logistic")),
    "knn": ({"k": 15}, KNeighborsClassifier(15)),
    "svm": ({}, SVC()),
    "forest": ({}, RandomForestClassifier(200, min_samples_leaf=3)),
    "boosting": (
        {},
        LGBMClassifier(n_estimators=200, learning_rate=0.05, num_leaves=8, verbose=-1),
    ),
}


def seconds(call, *arguments):
    """The best of five where it is quick: single times of the cheap models vary threefold."""
    timer = timeit.Timer(lambda: call(*arguments))
    first = timer.timeit(1)
    return first if first > 1 else min(first, *timer.repeat(4, 1))


def rows():
    x, new = cohort(600, 20), cohort(1_000_000, 20, seed=1).drop(columns="outcome")
    y, plain = x.pop("outcome"), new.to_numpy()  # arrays are scikit-learn's fastest route
    for name, (settings, rival) in PAIRS.items():
        ours = cytodiag.train(x, y, model=name, config={name: settings})
        with warnings.catch_warnings(action="ignore"):
            theirs = pipeline(rival, plain).fit(x.to_numpy(), y)
            slow = seconds(
                getattr(theirs, "predict_proba", None) or theirs.decision_function, plain
            )
        fast = seconds(ours.predict, new)
        tracemalloc.start()
        ours.predict(new)
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
        yield name, f"{slow:.2f} s", f"{fast:.2f} s", f"{slow / fast:.1f}x", f"{peak:.0f} MB"
