"""Any scikit-learn classifier as a family, for comparing only: its state is no plain data."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone

from cytodiag.arrays import Floats
from cytodiag.errors import InputError
from cytodiag.families.family import Batch, Family, Grid, State
from cytodiag.families.settings import Unchecked
from cytodiag.numerics.logistic import log_odds


def adapt(name: str, estimator: Any, grid: Grid) -> Family:
    scores = hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function")
    if isinstance(estimator, type) or not (scores and hasattr(estimator, "get_params")):
        raise InputError(
            f"The model {name!r} must be a scikit-learn classifier object "
            "with predict_proba or decision_function."
        )
    settings = {key: Unchecked(value, "anything") for key, value in estimator.get_params().items()}
    return Family(name, partial(_fit, estimator), _score, settings, grid, holds_rows=True)


def _fit(estimator: Any, x: Floats, y: Floats, batch: Batch, seed: int) -> State:
    fitted, given = [], estimator.get_params()
    for candidate in batch:
        changed = {k: v for k, v in candidate.items() if k in given and repr(v) != repr(given[k])}
        own = clone(estimator).set_params(**clone(changed, safe=False))
        unseeded = [k for k, v in own.get_params().items() if "random_state" in k and v is None]
        fitted.append(own.set_params(**dict.fromkeys(unseeded, seed)).fit(x, y.astype(int)))
    return {"estimators": fitted}


def _score(state: State, x: Floats, batch: Batch) -> Floats:
    return np.array(
        [
            estimator.decision_function(x)
            if hasattr(estimator, "decision_function")
            else log_odds(estimator.predict_proba(x)[:, 1], 1, prior=1e-4)
            for estimator in state["estimators"]
        ]
    )
