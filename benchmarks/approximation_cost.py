"""What the shortcuts for large tables cost in AUC.

    python3 run.py benchmark approximation_cost

Each family is tuned on the same rows with its shortcuts and without, and both fits are measured on
50,000 new rows.
"""

import time
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from cohorts import cohort
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from timing import show

from cytodiag.data.loading import load_dataset
from cytodiag.families import FAMILIES, forest
from cytodiag.fitting import plan
from cytodiag.fitting.search import search_of
from cytodiag.fitting.tuning import tune

NO_LIMIT = 10**9
# Training rows and features. The exact kernel methods could not take many more rows.
CASES = {
    "svm": (6000, 15),
    "svm-kmeans": (6000, 15),
    "nb-kde": (20_000, 15),
    "knn": (40_000, 15),
    **dict.fromkeys(["rbfn", "c45", "forest", "boosting", "mlp"], (80_000, 15)),
    "logistic": (3000, 2000),
}


def measure(name, dataset, rows, exact):
    family = FAMILIES[name]
    limits = dict.fromkeys(["ENOUGH_PATIENTS", "MOST_TUNING_ROWS", "MOST_CELLS"], NO_LIMIT)
    if exact:
        merged = {"points": 100_000} if name == "nb-kde" else {}
        family = replace(family, most_rows=None, grid=[block | merged for block in family.grid])
    with (
        patch.multiple(plan, **limits) if exact else nullcontext(),
        patch.object(forest, "MOST_LEAVES", NO_LIMIT) if exact else nullcontext(),
    ):
        start = time.process_time()
        tuned = tune(search_of(family), plan.make_plan(dataset, np.arange(rows), 5, 0), dataset)
        seconds = time.process_time() - start
    return roc_auc_score(dataset.y[rows:], tuned.member.log_odds(dataset.x[rows:])), seconds


def rows():
    for name, (size, features) in CASES.items():
        dataset = load_dataset(cohort(size + 50_000, features))
        (exact, slow), (short, fast) = (measure(name, dataset, size, way) for way in (True, False))
        figures = f"{exact:.4f}", f"{short - exact:+.4f}", f"{slow:.1f} s", f"{fast:.1f} s"
        yield name, f"{size:,} x {features:,}", *figures


if __name__ == "__main__":
    header = ["Family", "Table", "Exact AUC", "Change", "Exact tuning", "With shortcuts"]
    with threadpool_limits(1):
        show("The cost of the shortcuts", header, rows())
