"""`auto` against the model that the scikit-learn baseline would pick, on cohorts of your own.

    python3 run.py benchmark against_best TABLE.csv ...

Each table needs a column `outcome`, in which 1 is positive, and a column `fold`.
"""

import json
import sys
from pathlib import Path

import numpy as np
from cohorts import FOLDS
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


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    header = ["Cohort", "AUC of auto", "Against best", "Brier ratio"]
    show("auto against best", header, rows(sys.argv[1:]))
