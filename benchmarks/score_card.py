"""Score cards of five items beside FasterRisk's, on the same folds.

    python3 -m venv rival && rival/bin/pip install fasterrisk
    python benchmarks/score_card.py rival/bin/python COHORT.csv ...

Each cohort has the columns `outcome` (0 or 1) and `fold`. A line of a card is one cut. With five
lines each item has one; with more, both programs still use five columns.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from timing import show

import cytodiag
from cytodiag.families import FAMILIES
from cytodiag.fitting.encoding import categorical_of
from cytodiag.fitting.pipeline import fit_pipeline
from cytodiag.fitting.search import candidate_of

FOLDS = {"target": "outcome", "positive": "1", "fold_column": "fold"}


def ours(path):
    """The AUC as tuned, the AUC with one cut for each item, and the CPU seconds of one fit."""
    results = [
        cytodiag.compare(path, models="points", config=config, **FOLDS)
        for config in (None, {"points": {"cuts": 1}})
    ]
    study, family = results[0].study, FAMILIES["points"]
    x, y = study.dataset.x, study.dataset.y
    categorical, start = categorical_of(study.dataset.schema.features), time.process_time()
    for fold in study.folds:
        fit_pipeline(family, candidate_of(family, {}), x[fold.train], y[fold.train], categorical, 0)
    seconds = (time.process_time() - start) / len(study.folds)
    return *(result.leaderboard.loc["points", "auc"] for result in results), seconds


def theirs(python, path, lines):
    command = [python, Path(__file__).with_name("fasterrisk_cards.py"), path, str(lines)]
    return map(float, subprocess.check_output(command).split())


def rows(python, paths):
    found = []
    for path in paths:
        found.append([*ours(path), *theirs(python, path, 5), *theirs(python, path, 10)])
        yield Path(path).stem, *(f"{value:.4f}" for value in found[-1])
    yield "Mean", *(f"{value:.4f}" for value in np.mean(found, axis=0))


if __name__ == "__main__":
    header = ["Cohort", "points", "5 lines", "s", "FasterRisk, 5 lines", "s", "10 lines", "s"]
    show("AUC, and CPU seconds a fit", header, rows(sys.argv[1], sys.argv[2:]))
