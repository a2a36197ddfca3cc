"""C4.5 against the trees of Weka 3.6.14's J48, which weka_trees.txt stores with their options.

To write that file anew, with Debian's `weka` package installed:

    python tests/families/test_weka.py /usr/share/java/weka.jar
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cytodiag.data.loading import load_dataset
from cytodiag.estimators import C45Classifier

TREES = Path(__file__).with_name("weka_trees.txt")
# (table, confidence, leaf). A number seeds a made-up table, which past 1000 is five times as long.
CASES = [
    ("wdbc", 0.25, 2),
    ("wdbc", 0.01, 2),
    ("wbc", 0.25, 2),
    ("wbc", 0.1, 10),
    ("wpbc", 0.5, 2),
    ("wpbc", 0.1, 1),
    (1, 0.5, 1),
    (2, 0.05, 2),
    (3, 0.25, 5),
    (14, 0.5, 1),  # two branches of equal size could be raised
    (1015, 0.1, 30),  # two cuts gain all but the same
]
RAISING = (1, 0.5, 1)  # also stored without subtree raising


def table(name):
    """Complete rows only, since J48 does not impute."""
    if isinstance(name, str):
        data = load_dataset(name)
        # J48 takes values within 0.00001 for equal, and WPBC has some that close.
        x = data.x * (1000 if name == "wpbc" else 1)
        frame = pd.DataFrame(x, columns=data.schema.names).round(6)
        return frame.assign(y=np.where(data.labelled_positive, "yes", "no")).dropna()
    if name > 1000:
        return pd.concat(map(table, range(name - 1000, 500, 100)))
    rng = np.random.RandomState(name)  # its stream is frozen
    x = np.column_stack([rng.randn(200, 3).round(2), rng.randint(0, 4, (200, 3))])
    risk = x[:, 0] + (x[:, 1] > 0) * x[:, 3] - x[:, 4] / 2 + rng.logistic(size=200) / 2
    return pd.DataFrame(x, columns=list("abcdef")).assign(y=np.where(risk > 0, "yes", "no"))


def heading(name, confidence, leaf):
    return f"{name}: -C {confidence} -M {leaf}"


def stored():
    return dict(block.split("\n", 1) for block in TREES.read_text().strip().split("\n\n"))


def our_tree(frame, confidence, leaf):
    model = C45Classifier(confidence=confidence, leaf=leaf)
    return model.fit(frame.drop(columns="y"), frame["y"]).export_text()


@pytest.mark.parametrize(("name", "confidence", "leaf"), CASES)
def test_c45_agrees_with_weka(name, confidence, leaf):
    assert our_tree(table(name), confidence, leaf) == stored()[heading(name, confidence, leaf)]


def test_subtree_raising_shapes_a_stored_tree():
    assert stored()[heading(*RAISING)] != stored()[heading(*RAISING) + " -S"]


def weka_tree(jar, frame, options):
    attributes = "".join(f"@attribute '{name}' numeric\n" for name in frame.columns[:-1])
    rows = frame.to_csv(header=False, index=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.arff")
        path.write_text(f"@relation r\n{attributes}@attribute y {{no,yes}}\n@data\n{rows}")
        command = ["java", "-cp", jar, "weka.classifiers.trees.J48", "-no-cv", "-t", path, *options]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return printed.split("------------------")[1].split("Number of Leaves")[0].strip()


if __name__ == "__main__":
    runs = [(case[0], heading(*case)) for case in CASES] + [(RAISING[0], heading(*RAISING) + " -S")]
    trees = [f"{t}\n{weka_tree(sys.argv[1], table(name), t.split()[1:])}\n" for name, t in runs]
    TREES.write_text("\n".join(trees))
