"""What the training rows looked like, column by column. It holds no patient's row."""

from dataclasses import dataclass

from cytodiag.arrays import Floats


@dataclass(frozen=True)
class Profile:
    """Each array has one entry for each feature."""

    low: Floats
    high: Floats
    typical: Floats  # the median, or the commonest category
    mean: Floats
    spread: Floats  # the standard deviation
    missing: Floats  # the share of blank cells
    shares: dict[str, list[float]]  # a categorical feature's name -> the share of each category
