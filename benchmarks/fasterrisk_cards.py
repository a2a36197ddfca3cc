"""FasterRisk's cards (Liu, Zhong, Li, Seltzer and Rudin), for score_card.py. It needs NumPy 1.

python fasterrisk_cards.py COHORT.csv LINES prints the mean AUC and the CPU seconds of one fit.
"""

import contextlib
import io
import sys
import time

import numpy as np
import pandas as pd
from fasterrisk.fasterrisk import RiskScoreOptimizer
from sklearn.metrics import roc_auc_score

ITEMS = 5


def conditions(table, train):
    """Each category, each decile of the training rows and each gap, with the column it is of."""
    found = []
    for number, (_, column) in enumerate(table.items()):
        own = [column.isna()]
        if pd.api.types.is_numeric_dtype(column):
            deciles = column[train].quantile(np.arange(1, 10) / 10, interpolation="lower")
            own += [column.fillna(column[train].median()) <= cut for cut in deciles.unique()]
        else:
            own += [column == value for value in column[train].dropna().unique()]
        found += [(marks, number) for marks in own if marks[train].nunique() == 2]
    marks, columns = zip(*found, strict=True)
    return np.column_stack(marks).astype(float), np.array(columns)


def measure(table, y, train, lines):
    x, columns = conditions(table, train)
    grouped = {"group_sparsity": ITEMS, "featureIndex_to_groupIndex": columns}
    start = time.process_time()
    with contextlib.redirect_stdout(io.StringIO()):
        search = RiskScoreOptimizer(
            x[train], 2 * y[train] - 1, min(lines, x.shape[1]), **grouped if lines > ITEMS else {}
        )
        search.optimize()
        points = search.get_models(0)[2]
    return roc_auc_score(y[~train], x[~train] @ points), time.process_time() - start


if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1])
    y, folds = table.pop("outcome").to_numpy(), table.pop("fold").to_numpy()
    print(*np.mean([measure(table, y, folds != f, int(sys.argv[2])) for f in set(folds)], axis=0))
