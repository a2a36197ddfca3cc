"""The data and the commands that gave these values are in tests/stats/survival_oracles.*"""

import numpy as np
from pytest import approx
from scipy.special import expit

from cytodiag.families import FAMILIES

ROW = np.arange(240)
X = np.column_stack([(1 + ROW * 37 % 49) / 50, ROW % 3])
END, LEFT = (1 + ROW * 53 % 97) * (1.1 - X[:, 0]) + ROW / 1000, 1.5 + ROW * 29 % 71
Y = np.column_stack([np.ceil(np.minimum(END, LEFT)) / 30, END <= LEFT])


def test_cox_agrees_with_r_and_scikit_survival():
    family, batch = FAMILIES["cox"], [{"C": 1e9}, {"C": 0.5}]
    state = family.fit(X, Y, batch, 0)
    assert state["weights"][0] == approx([3.227789623, -0.001990277], abs=1e-4)
    assert state["weights"][1] == approx([2.5315146, 0.00069002], abs=1e-4)
    risks = expit(family.score(state, X[:3], batch)[1])
    assert risks == approx([0.24430271, 0.83874518, 0.63012672], abs=1e-4)
