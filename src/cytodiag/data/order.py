"""Categories that have an order: bands of a measurement, stages, and words such as low to high."""

import re
from collections.abc import Sequence

import numpy as np

from cytodiag.arrays import Bools
from cytodiag.data.bands import midpoints
from cytodiag.tables.cells import key
from cytodiag.tables.table import Column, Levels

# From the lowest step to the highest.
_SCALES = [
    [re.compile(step) for step in scale.split(", ")]
    for scale in (
        "none|no|nil|absent|neg(ative)?|normal|0, minimal|trace|very mild, mild|slight|weak|light, "
        "mild (to )?moderate, moderate|medium, moderate(ly)? (to )?severe, "
        "severe|marked|strong|heavy, very (severe|strong|heavy)|extreme|critical|profound",
        "none|neg(ative)?, very low, low|small, low (to )?(intermediate|medium|moderate), "
        "normal|average|medium|mid|middle|intermediate|moderate, "
        "borderline( high)?|elevated|(intermediate|medium|moderate) (to )?high, "
        "high|large, very (high|large)",
        "never, rarely|seldom, sometimes|occasionally, often|frequently, "
        "usually|very often, always",
        "never, yearly, monthly, weekly, daily",
        "very (poor|bad), poor|bad, fair|average, good, very good, excellent",
        "strongly disagree, disagree, neutral, agree, strongly agree",
        "well, moderate(ly)?, poor(ly)?, undifferentiated|anaplastic",
        "underweight, normal( weight)?, overweight, obese|obesity",
        r"neg(ative)?|0|nil|-, trace|\+/?-|\xb1, 1\+|\+, 2\+|\+\+, 3\+|\+\+\+, 4\+|\+\+\+\+",
    )
]
_SCALE_NOUN = re.compile(r" (risk|grade|differentiated)$")
_MOST_STRAYS, _MOST_STEPS = 4, 30
_ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi")
_STAGE = re.compile(
    r"(?:y?[cp](?=[tnm]))?(?P<kind>[tnmgf]|(?:figo |ajcc )?stage|grade|class|level|nyha|asa|ecog|)"
    r" ?(?P<step>\d|is|iv|vi?|i{1,3}) ?(?P<part>[a-d]\d?|mic?|\(.*\)|)"
)


def in_order(column: Column) -> tuple[Levels, tuple[float, ...]]:
    """The categories from the lowest to the highest, and the number that stands for each.

    A band stands for its middle, and a step of a scale for its place. Without an order there are
    no numbers.
    """
    labels, places, codes = column.levels
    if not (numbers := midpoints(labels) or _steps(labels, column.order)):
        return column.levels, ()
    order = np.argsort(numbers)
    moved = np.append(np.argsort(order), -1)[places]
    rising = Levels(
        tuple(labels[i] for i in order), moved, codes and tuple(codes[i] for i in order)
    )
    return rising, tuple(sorted(numbers))


def stray_steps(column: Column) -> Bools:
    """The few cells, such as II/III, without which the others are steps of one scale."""
    labels, places, _ = column.levels
    counts = np.bincount(places[places >= 0], minlength=len(labels))
    rare = np.flatnonzero(counts <= _MOST_STRAYS).tolist() if len(labels) <= _MOST_STEPS else []
    for strays in *([at] for at in rare), rare:
        few = counts[strays].sum() <= min(_MOST_STRAYS, counts.sum() / 20)
        if few and _steps([label for at, label in enumerate(labels) if at not in strays], ()):
            return np.isin(places, strays)
    return np.zeros(len(places), bool)


def stage_parts(label: str) -> tuple[str, str] | None:
    """The noun and the step of a label such as "Stage IIb". The noun may be empty."""
    if not (found := _STAGE.fullmatch(_spelling(label))):
        return None
    return found[0][: found.end("kind")], found["step"] + found["part"]


def _spelling(label: str) -> str:
    return re.sub(r"(?<=\w)[ _-]+", " ", key(label).lower())  # a key keeps II, as a genotype


def _steps(labels: Sequence[str], declared: Sequence[str]) -> tuple[float, ...]:
    if len(labels) < 3:
        return ()
    if declared:
        given = {key(label): place for place, label in enumerate(declared)}
        ranks: Sequence[object] = [given[key(label)] for label in labels]
    else:
        # Registries say it twice, as in "Well differentiated; Grade I".
        spelt = [_spelling(label.partition(";")[0]) for label in labels]
        ranks = _stage_ranks(spelt) or _word_ranks([_SCALE_NOUN.sub("", s) for s in spelt])
    if len(set(ranks)) < len(labels):
        return ()
    rising = sorted(ranks)  # type: ignore[type-var]
    return tuple(float(rising.index(rank) + 1) for rank in ranks)


def _stage_ranks(labels: Sequence[str]) -> list[tuple[float, str]]:
    """T1 to T4b, or I to IV. Bare 4a and 4b are as likely the names of clusters."""
    found = [_STAGE.fullmatch("0" if label == "none" else label) for label in labels]
    stages = [stage for stage in found if stage]
    named = [stage for stage in stages if stage[0] != "0"]
    if len(stages) < len(labels) or len({stage["kind"] for stage in named}) > 1:
        return []
    if any(not stage["kind"] and stage["step"].isdigit() for stage in named):
        return []
    values = {"is": 0.5} | {step: place for place, step in enumerate(_ROMAN)}
    return [
        (values.get(step) or float(step), "0" if part.startswith("mi") else part)
        for step, part in (stage.group("step", "part") for stage in stages)
    ]


def _word_ranks(labels: Sequence[str]) -> list[int]:
    for scale in _SCALES:
        ranks = [n for label in labels for n, step in enumerate(scale) if step.fullmatch(label)]
        if len(set(ranks)) == len(labels):
            return ranks
    return []
