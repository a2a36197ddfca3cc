"""How often one of several equally good models is said to be worse.

    python3 run.py benchmark equal_models [RUNS]

Each model sees its own columns, which are as good as the others' and share half their noise with
them. The models are fitted in the same folds and judged as `compare` judges its leaderboard.
"""

import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from scipy.special import expit
from timing import show

from cytodiag.data.dataset import Dataset, Feature, Schema
from cytodiag.data.outcome import Outcome
from cytodiag.options import Design, ModelOptions
from cytodiag.stats.contrasts import Losses, confidence_set_p
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.lineup import make_lineup
from cytodiag.study.splitting import outer_folds
from cytodiag.study.units import Change, run_unit

COLUMNS = 3  # of each model
# The family, how many models, the patients, and the distance between the classes in each column.
SCENARIOS = (
    ("logistic", 2, 200, 0.8),
    ("logistic", 6, 60, 0.0),
    ("logistic", 6, 100, 0.8),
    ("nb-gaussian", 12, 300, 1.5),
    ("knn", 6, 150, 0.8),
    ("c45", 6, 200, 1.0),
)


def false_alarm(family, models, patients, distance, seed):
    random = np.random.default_rng([models, patients, seed])
    ill = np.arange(patients) < 0.4 * patients
    noise = random.normal(size=(patients, 1, COLUMNS)) + random.normal(
        size=(patients, models, COLUMNS)
    )
    x = (noise / 2**0.5 + distance * ill[:, None, None]).reshape(patients, -1)
    schema = Schema(tuple(Feature(f"x{at}") for at in range(x.shape[1])), "y", "1", "0")
    rows, design = np.arange(patients), Design(seed=seed)
    dataset = Dataset("equals", schema, x, Outcome.of(ill), rows, rows, patients)
    folds, search = (
        outer_folds(dataset, design)[0],
        make_lineup(ModelOptions(models=family)).searches[family],
    )
    sample, losses = FoldedSample.of(dataset, folds), {}
    for columns in np.reshape(schema.names, (models, COLUMNS)).tolist():
        risk = np.zeros((1, patients))
        for fold in folds:
            unit = run_unit(dataset, search, fold, design, Change(columns=tuple(columns)))
            risk[0, fold.test] = expit(unit.log_odds)
        losses[columns[0]] = Losses.brier(sample, risk)
    return min(confidence_set_p(losses).values()) < 0.05


def rows(runs):
    with ProcessPoolExecutor() as pool:
        for scenario in SCENARIOS:
            alarms = list(pool.map(partial(false_alarm, *scenario), range(runs)))
            yield *scenario, f"{np.mean(alarms):.1%}"


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    header = ["Family", "Models", "Patients", "Distance", "Any called worse"]
    show(f"Equally good models, {runs} runs each", header, rows(runs))
