"""What a study records."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from cytodiag.arrays import Bools, Floats
from cytodiag.data.dataset import Dataset
from cytodiag.errors import InputError
from cytodiag.fitting.folds import Fold

_COUNTS = {
    "folds": (2, 100_000),
    "inner_folds": (2, 1000),
    "repeats": (1, 1000),
    "seed": (0, 2**63 - 1),
    "permutations": (0, 100_000),
}


@dataclass(frozen=True)
class Design:
    """How a study ran."""

    folds: int = 10  # after lowering for a small class
    inner_folds: int = 5
    repeats: int = 1
    seed: int = 0
    sensitivity: float = 0.95  # what the threshold aims for
    uncertain: tuple[float, float] = (0.1, 0.9)  # risks between these are referred
    permutations: int = 0

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "Design":
        """From a call's arguments, of which others are passed over. NumPy's numbers are welcome."""
        values = {f.name: given[f.name] for f in fields(cls) if given.get(f.name) is not None}
        plain = {name: np.asarray(value).tolist() for name, value in values.items()}
        plain |= {name: tuple(value) for name, value in plain.items() if isinstance(value, list)}
        return cls(**plain)

    def __post_init__(self) -> None:
        for name, (least, most) in _COUNTS.items():
            value = getattr(self, name)
            if not (isinstance(value, int) and least <= value <= most):
                option = name.replace("_", "-")
                raise InputError(
                    f"--{option} must be a whole number from {least} to {most:,}, not {value!r}."
                )
        if not (isinstance(self.sensitivity, float) and 0 < self.sensitivity < 1):
            raise InputError(
                f"--sensitivity is a fraction below 1, such as 0.95, not {self.sensitivity}."
            )
        match self.uncertain:
            case (float() | int() as low, float() | int() as high) if 0 <= low <= high <= 1:
                return
        raise InputError(
            f"--uncertain is a low and a high risk, such as 0.1,0.9, not {self.uncertain}."
        )


@dataclass(frozen=True)
class Choice:
    """What one outer fold chose for one model, from its training rows alone."""

    settings: dict[str, Any]  # the winning candidate's tuned settings; empty for auto
    weights: dict[str, float]  # auto's members; empty for a single family
    features: tuple[str, ...] | None  # those that selection kept; None when it kept all
    threshold: float
    # The sensitivity that the threshold supports with 95% confidence: the one asked for, or less
    # when there were too few positive patients.
    supported_sensitivity: float


@dataclass(frozen=True)
class HeldOut:
    """One model's out-of-fold results."""

    risk: Floats  # (repeats, rows); the probability of the positive class
    decision: Bools  # (repeats, rows); positive by the fold's threshold
    uncertain: Bools  # (repeats, rows)
    choices: tuple[Choice, ...]  # one for each of Study.folds
    candidates: int  # how many settings were tried


@dataclass(frozen=True)
class Reliance:
    """The column that a result rests on, and the recommended model's held-out risks without it."""

    column: str
    risk: Floats  # (repeats, rows)


@dataclass(frozen=True)
class Study:
    dataset: Dataset
    design: Design
    folds: tuple[Fold, ...]  # in each repeat, every row is held out once
    results: dict[str, HeldOut]  # always "baseline"; "reference" under --reference
    recommended: str  # auto if it ran, otherwise the best other model by AUC
    failures: dict[str, str] = field(default_factory=dict)  # model -> cause
    notes: tuple[str, ...] = ()  # such as a lowered number of folds
    approximations: tuple[str, ...] = ()  # what was cut down because the table is large
    # The recommended model's rise in held-out Brier score when a feature is shuffled:
    # feature name -> one value for each fold of the first repeat. Wide tables list only some.
    importance: dict[str, Floats] = field(default_factory=dict)
    reliance: Reliance | None = None
    # The AUC that the whole procedure recommended, for each run on shuffled labels.
    permuted_aucs: tuple[float, ...] = ()
    versions: dict[str, str] = field(default_factory=dict)
    command: str = ""  # how to run it again, without folder names
