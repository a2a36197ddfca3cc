import pytest
from sklearn.datasets import load_breast_cancer

import cytodiag


@pytest.fixture(scope="session")
def wdbc():
    """Training rows, and new cases."""
    frame = load_breast_cancer(as_frame=True).frame
    frame["diagnosis"] = frame.pop("target").map({0: "malignant", 1: "benign"})
    return frame[frame.index % 3 > 0], frame[::3].reset_index(drop=True)


@pytest.fixture(scope="session")
def model(wdbc):
    return cytodiag.train(wdbc[0], folds=3)
