"""What a study records."""

from dataclasses import dataclass, field
from typing import Any

from cytodiag.arrays import Bools, Floats, Ints
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.folds import Fold
from cytodiag.fitting.panel import Panel
from cytodiag.fitting.search import Search
from cytodiag.model.threshold import Cut, Scores
from cytodiag.options import Design
from cytodiag.study.lineup import Role

# A report shows these operating points beside the one that was asked for.
OTHER_AIMS = (
    ("sensitivity", 0.95),
    ("sensitivity", 0.8),
    ("threshold", 0.5),
    ("specificity", 0.8),
    ("specificity", 0.95),
)


@dataclass(frozen=True)
class Choice:
    """What one outer fold chose for one model, from its training rows alone."""

    settings: dict[str, Any]  # the winning candidate's tuned settings; empty for auto
    weights: dict[str, float]  # auto's members; empty for a single family
    features: tuple[str, ...] | None  # those that selection kept; None when it kept all
    cut: Cut
    # Those that set the cut, for a model that could be recommended.
    scores: Scores | None = field(default=None, compare=False)
    panel: tuple[int, ...] = ()  # the numbers of the features that it was offered, if not all


@dataclass(frozen=True)
class HeldOut:
    """One model's out-of-fold results."""

    role: Role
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
class PanelRecord:
    """Each list has an entry for each size."""

    asked: Panel
    on_all_rows: list[Ints]  # the numbers of its features
    risks: list[Floats]  # the recommended model's, (repeats, rows)


@dataclass(frozen=True)
class Study:
    """The answers to one of the outcome's questions."""

    dataset: Dataset
    design: Design  # with the number of folds that it came to
    folds: tuple[Fold, ...]  # in each repeat, every row is held out once
    results: dict[str, HeldOut]  # always with the baseline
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
    searches: dict[str, Search] = field(default_factory=dict)  # everything that was tuned
    versions: dict[str, str] = field(default_factory=dict)
    command: str = ""  # how to run it again, without folder names
    panel: PanelRecord | None = None
