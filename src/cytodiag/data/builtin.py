"""The three Wisconsin breast cancer cohorts. docs/datasets.md credits their creators."""

from importlib.util import find_spec
from pathlib import Path

import pandas as pd

NAMES = ("wdbc", "wbc", "wpbc")
_SHAPES = ("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
           "concave points", "symmetry", "fractal dimension")  # fmt: skip
NUCLEI = [form.format(shape) for form in ("mean {}", "{} error", "worst {}") for shape in _SHAPES]


def builtin_frame(name: str) -> pd.DataFrame:
    if name != "wdbc":
        return pd.read_csv(Path(__file__).with_name("shipped") / f"{name}.csv")
    path = Path(str(find_spec("sklearn").origin)).parent / "datasets/data/breast_cancer.csv"
    frame = pd.read_csv(path, skiprows=1, names=[*NUCLEI, "diagnosis"])
    return frame.assign(diagnosis=frame["diagnosis"].map({0: "malignant", 1: "benign"}))
