"""`auto` against the model that the scikit-learn baseline would pick.

    python3 run.py benchmark against_best [TABLE.csv ...]

Each table needs a column `outcome`, in which 1 is positive, and a column `fold`. Without tables,
it takes those of public_cohorts.py.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from cohorts import FOLDS
from public_cohorts import write_cohorts
from scipy.stats import sem
from timing import BASELINE, CYTODIAG, run, show


def rows(paths):
    gains = []
    for path in paths:
        best = json.loads(run(*BASELINE, path, *FOLDS, "--jobs", -1).output)["best"]
        study = run(*CYTODIAG, "compare", path, *FOLDS, "--models", "auto", "--json").output
        auc, brier = (json.loads(study)["models"]["auto"][m]["value"] for m in ("auc", "brier"))
        gains.append((auc - best["auc"], brier / best["brier"]))
        yield Path(path).stem, f"{auc:.4f}", f"{gains[-1][0]:+.4f}", f"{gains[-1][1]:.3f}"
    gain, ratio = np.mean(gains, axis=0)
    yield "Mean", "", f"{gain:+.4f}", f"{ratio:.3f}"
    if len(gains) > 1:
        gain, ratio = sem(gains)
        yield "Standard error", "", f"{gain:.4f}", f"{ratio:.3f}"


if __name__ == "__main__":
    header = ["Cohort", "AUC of auto", "Against best", "Brier ratio"]
    with TemporaryDirectory() as folder:
        show("auto against best", header, rows(sys.argv[1:] or write_cohorts(Path(folder))))
