"""What the folds chose, how much they agreed, and which features mattered."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import stdtrit

from cytodiag.arrays import Floats
from cytodiag.fitting.search import Search
from cytodiag.stats.intervals import (
    Estimate,
    corrected_error,
    estimate,
    symmetric,
)
from cytodiag.study.record import Choice, Study
from cytodiag.summary.types import (
    GridSummary,
    Stability,
)


def stability(choices: Sequence[Choice]) -> Stability:
    """In how many folds each setting took each value and each feature was kept, commonest first."""
    settings: dict[str, Counter[str]] = defaultdict(Counter)
    for choice in choices:
        for name, value in choice.settings.items():
            settings[name][setting(value)] += 1
    selections = [choice.features for choice in choices if choice.features is not None]
    kept = Counter(name for features in selections for name in features)
    return {
        "settings": {name: dict(counts.most_common()) for name, counts in settings.items()},
        "weights": _weights(choices),
        "selecting_folds": len(selections),
        "features": dict(kept.most_common()),
    }


def ensemble(study: Study) -> list[str]:
    made = study.results["auto"].choices if "auto" in study.results else ()
    return list(dict.fromkeys(name for choice in made for name in choice.weights))


def grids(searches: Mapping[str, Search]) -> dict[str, GridSummary]:
    return {name: _grid(own) for name, own in searches.items() if own.family.uses_features}


def _grid(search: Search) -> GridSummary:
    sizes = {"trees"} & search.family.settings.keys()  # which a reader looks for, tuned or not
    values = {
        name: list(dict.fromkeys(setting(candidate[name]) for candidate in search.candidates))
        for name in (*search.tuned, *sizes, "scaling")
    }
    return {"candidates": len(search.candidates), "values": values}


def setting(value: object) -> str:
    """As text, since a user's own grid can hold anything."""
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _weights(choices: Sequence[Choice]) -> dict[str, dict[str, float]]:
    members = dict.fromkeys(name for choice in choices for name in choice.weights)
    weights = {name: [float(choice.weights.get(name, 0)) for choice in choices] for name in members}
    return {
        name: {"mean": float(np.mean(values)), "least": min(values), "most": max(values)}
        for name, values in sorted(weights.items(), key=lambda item: -sum(item[1]))
    }


def importance(rises: dict[str, Floats]) -> dict[str, Estimate]:
    """Each feature's rise in Brier score when it is shuffled, the largest first."""
    ranked = {}
    for name, values in sorted(rises.items(), key=lambda item: -item[1].mean()):
        margin = stdtrit(len(values) - 1, 0.975) * corrected_error(values)
        ranked[name] = estimate(values.mean(), symmetric(values.mean(), margin))
    return ranked
