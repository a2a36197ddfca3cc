"""How often a trained model's true sensitivity reaches what it promised.

    python3 run.py benchmark promised_sensitivity [RUNS]

Each run trains on a new cohort. The truth is how the model does on 20,000 new rows.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from cohorts import cohort
from timing import show

from cytodiag.estimators import DiagnosticClassifier

FEATURES = 10
# The model, its training patients (about 38% are positive), and each patient's rows.
SCENARIOS = (
    ("auto", 30, 1),
    ("auto", 60, 1),
    ("auto", 150, 1),
    ("auto", 500, 1),
    ("auto", 150, 3),
    ("logistic", 150, 1),
    ("logistic", 2000, 1),
    ("svm", 500, 1),
    ("boosting", 500, 1),
)


def one_run(model, patients, visits, seed):
    x = cohort(patients, FEATURES, seed=seed + 1).loc[np.repeat(np.arange(patients), visits)]
    fitted = DiagnosticClassifier(model=model, random_state=seed, refuse=False)
    fitted.fit(x.drop(columns="outcome"), x["outcome"], groups=x.index)
    new = cohort(20_000, FEATURES)
    positive, called = new.pop("outcome") == 1, fitted.predict(new)
    return fitted.supported_sensitivity_, called[positive].mean(), 1 - called[~positive].mean()


def rows(runs):
    with ProcessPoolExecutor() as pool:
        for scenario in SCENARIOS:
            results = list(pool.map(partial(one_run, *scenario), range(runs)))
            promised, true, specificity = np.array(results).T
            shares = promised.mean(), true.mean(), np.mean(true >= promised), specificity.mean()
            yield *scenario, *(f"{share:.1%}" for share in shares)


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 1000
    header = ["Model", "Patients", "Rows each", "Promised", "True, mean", "Kept", "Specificity"]
    show(f"Aiming for 95% sensitivity, {runs} runs each", header, rows(runs))
