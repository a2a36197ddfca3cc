"""What the shortcuts for large tables cost in AUC.

    python3 run.py benchmark approximation_cost [FAMILY ...]

Each family is tuned on the same inner folds with its shortcuts and without, and both fits are
measured on 50,000 new rows.
"""

import sys
import time
from contextlib import nullcontext
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from cohorts import bent_cohort, cohort
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from timing import show

from cytodiag.data.loading import load_dataset
from cytodiag.families import FAMILIES, forest
from cytodiag.fitting import plan
from cytodiag.fitting.search import search_of
from cytodiag.fitting.tuning import tune

NO_LIMIT = 10**9
# A family, a table, its training rows and features. An exact SVM could not take many more rows.
CASES = [
    *((name, table, 6300, 15) for name in ("svm", "svm-kmeans") for table in (cohort, bent_cohort)),
    ("nb-kde", cohort, 20_000, 15),
    *((name, cohort, 80_000, 15) for name in ("knn", "c45", "rbfn", "forest", "boosting", "mlp")),
    ("logistic", cohort, 3000, 2000),
]
EXACT = {
    "nb-kde": {"points": 100_000},
    "svm": {"landmarks": "all"},
    "svm-kmeans": {"landmarks": "all"},
}


def measure(name, dataset, rows, exact):
    family = FAMILIES[name]
    limits = dict.fromkeys(["MOST_TUNING_ROWS", "MOST_CELLS"], NO_LIMIT)
    if exact:
        grid = [block | EXACT.get(name, {}) for block in family.grid]
        family = replace(family, most_rows=None, draft=None, grid=grid)
    with (
        patch.multiple(plan, **limits) if exact else nullcontext(),
        patch.object(forest, "MOST_LEAVES", NO_LIMIT) if exact else nullcontext(),
    ):
        start = time.process_time()
        tuned = tune(search_of(family), plan.make_plan(dataset, np.arange(rows), 5, 0), dataset)
        seconds = time.process_time() - start
    return roc_auc_score(dataset.y[rows:], tuned.member.log_odds(dataset.x[rows:])), seconds


def rows(families):
    for name, table, size, features in CASES:
        if name in families:
            dataset = load_dataset(table(size + 50_000, features))
            (exact, slow), (short, fast) = (measure(name, dataset, size, w) for w in (True, False))
            figures = f"{exact:.4f}", f"{short - exact:+.4f}", f"{slow:.1f} s", f"{fast:.1f} s"
            yield name, f"{table.__name__}, {size:,} x {features:,}", *figures


if __name__ == "__main__":
    header = ["Family", "Table", "Exact AUC", "Change", "Exact tuning", "With shortcuts"]
    with threadpool_limits(1):
        show("The cost of the shortcuts", header, rows(sys.argv[1:] or FAMILIES))
