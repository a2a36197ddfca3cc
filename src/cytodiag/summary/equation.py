"""A regression as it is printed: in the user's units, with reference levels and intervals."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.dataset import Dataset
from cytodiag.fitting.encoding import KNOTS
from cytodiag.fitting.pipeline import Pipeline
from cytodiag.model.model import Model
from cytodiag.model.record import Limits
from cytodiag.stats.effects import best_stretch, effect_limits
from cytodiag.stats.intervals import Estimate
from cytodiag.summary.types import Equation, EquationTerm

LARGEST = 700  # log ratio; its exponential is still a number


class _Contrast(NamedTuple):
    """A term, and what one unit of it adds to the columns that the family was given."""

    term: EquationTerm
    change: Floats
    estimable: bool = True


def with_limits(model: Model, dataset: Dataset) -> Model:
    """The model still has all of the features of `dataset`, from which any selection chose."""
    if not (pipeline := _linear(model)):
        return model
    contrasts = [own for own in _contrasts(model, pipeline)[1] if own.estimable]
    x, changes = pipeline.encoded(dataset.x), np.array([own.change for own in contrasts])
    sources = pipeline.encoder.source
    rivals = dataset.x.shape[1] - len(set(sources)) + len(sources) - x.shape[1]
    fixed = {column.feature.name for column in dataset.reference}
    beaten = np.array([0 if own.term["feature"] in fixed else rivals for own in contrasts])
    timed = pipeline.family.timed
    found = None
    if contrasts:
        found = effect_limits(x, changes, dataset.binary, dataset.patients, beaten, timed)
    names = (own.term["name"] for own in contrasts)
    terms = {} if found is None else dict(zip(names, found.tolist(), strict=True))
    stretch = best_stretch(x @ pipeline.state["weights"][0], dataset.binary) if timed else None
    predictor = replace(model.predictor, limits=Limits(terms, rivals, stretch))
    return replace(model, predictors=(predictor,))


def equation_of(model: Model) -> Equation | None:
    if not (pipeline := _linear(model)):
        return None
    (member,), (weight,) = model.classifier.members, model.classifier.weights  # with any update
    shift, slope = model.classifier.intercept + weight * member.intercept, weight * member.slope
    # The sum takes in the calibration's slope, or a heavy penalty would show in the ratios. That
    # slope is for one horizon, and must not raise a hazard ratio past what the times support.
    limits = model.predictor.limits
    scale = min(slope, limits.stretch or slope) if limits else slope
    intercept, weights = (scale * pipeline.state[part][0] for part in ("intercept", "weights"))
    if hazards := pipeline.family.timed:
        a, b, c = map(coefficient, (-shift, slope, scale))
        risk = f"1 / (1 + exp({a} - {b} * ln(exp(exp(S / {c})) - 1)))"
    else:
        intercept, risk = intercept + shift, "1 / (1 + exp(-S))"
    origin, contrasts = _contrasts(model, pipeline)
    for term, change, _ in contrasts:
        term["coefficient"] = value = float(change @ weights)
        if term["per"]:
            found = limits and limits.terms.get(term["name"])
            term["ratio"] = _ratio(value, found or None, term["per"])
    used = {own.term["feature"] for own in contrasts}
    ordered = any(f.midpoints[2:] for f in model.schema.features if f.name in used)
    return {
        "ratio": "hazard ratio" if hazards else "odds ratio",
        "intercept": float(intercept[0] + origin @ weights),
        "terms": [own.term for own in contrasts],
        "risk": risk,
        "level": 1 - 0.05 / (1 + limits.rivals) if limits and limits.terms else None,
        "note": _note(limits) + " Ordered categories share one trend." * ordered,
    }


def _linear(model: Model) -> Pipeline | None:
    member, *others = model.classifier.members
    return member.pipeline if member.pipeline.family.linear and not others else None


def _contrasts(model: Model, pipeline: Pipeline) -> tuple[Floats, list[_Contrast]]:
    """The columns of a case with zeros and reference levels, and every term."""
    encoder, features = pipeline.encoder, model.schema.features
    given = np.arange(len(encoder.source)) if pipeline.columns is None else pipeline.columns
    described, sources = pipeline.describe_columns(features), encoder.source[given]
    origin = -(encoder.centre / encoder.spread)[given]
    contrasts: list[_Contrast] = []
    for source in np.unique(sources):
        feature, own = features[source], sources == source
        if feature.categories:
            rows = np.full((len(feature.categories) + 1, len(features)), np.nan)
            rows[:-1, source] = range(len(feature.categories))
            levels = pipeline.encoded(rows) * own
            # The commonest category gives the narrowest intervals; a scale starts at its foot.
            first = feature.midpoints or len(feature.categories) == 2
            reference = 0 if first else int(model.profile.typical[source])
            origin[own] = levels[reference, own]
            # A category's rate is made from the outcome, which a refit would take for evidence.
            estimable = bool(feature.midpoints) or pipeline.batch[0]["categories"] != "rate"
            contrasts += _levels(feature.name, feature.categories, levels, reference, estimable)
            continue
        column, fill = described[own.argmax()], float(encoder.fill[given][own.argmax()])
        spread = 1 if pipeline.batch[0]["scaling"] in KNOTS else model.profile.spread[source]
        per = 10.0 ** round(math.log10(spread)) if spread and not model.levels(source) else 1.0
        term = _term(column.name, feature.name) | {"per": per, "fill": fill}
        contrasts.append(_Contrast(term, own / column.spread))
    return origin, contrasts


def _levels(
    feature: str, names: tuple[str, ...], levels: Floats, reference: int, estimable: bool
) -> Iterator[_Contrast]:
    """`levels` has the columns for each category, and then for a missing one."""
    changes = levels - levels[reference]
    for at in sorted(range(len(names)), key=lambda at: at != reference):
        term = _term(f"[{feature} = {names[at]}]", feature)
        term |= {"level": True, "reference": at == reference, "per": None if at == reference else 1}
        yield _Contrast(term, changes[at], estimable and changes[at].any())
    yield _Contrast(_term(f"[{feature} missing]", feature) | {"level": True}, changes[-1], False)


def _term(name: str, feature: str) -> EquationTerm:
    return {
        "name": name,
        "feature": feature,
        "level": False,
        "reference": False,
        "coefficient": 0.0,
        "ratio": {"value": None, "low": None, "high": None},
        "per": None,
        "fill": None,
    }


def _ratio(value: float, limits: list[float] | None, per: float) -> Estimate:
    """The interval reaches to the penalised value, which errs on the other side of the truth."""
    logs = per * np.array([value, *(limits or ())])
    ratios = np.exp(logs.clip(-LARGEST, LARGEST)).tolist()
    low, high = (min(ratios), max(ratios)) if limits else (None, None)
    return {"value": ratios[0], "low": low, "high": high}


def _note(limits: Limits | None) -> str:
    lead = "The ratios are penalised towards 1"
    if not limits:
        return f"{lead}."
    if not limits.terms:
        return f"{lead}, and the data cannot support intervals for these terms."
    selected = ", widened for the selection of predictors" * bool(limits.rivals)
    return f"{lead}. Their 95% intervals come from an unpenalised refit{selected}."


def coefficient(value: float) -> str:
    return f"{value:z.6g}"


def _rounded(value: float) -> str:
    return f"{value:#.3g}" if 1e-3 <= value < 99.95 else f"{value:.3g}"


def equation_text(equation: Equation, outcome: str) -> str:
    lead = "prognostic index" if equation["ratio"] == "hazard ratio" else "log odds"
    width = max(len(term["name"]) for term in equation["terms"])
    lines = [f"{lead} of {outcome} = {coefficient(equation['intercept'])}"]
    for term in equation["terms"]:
        line = f"  {term['coefficient']:+z12.6g} * {term['name']:<{width}}  "
        lines.append(
            (line + f"{equation['ratio']} " * bool(term["per"]) + ratio_words(term)).rstrip()
        )
    lines.append(f"risk = {equation['risk']}, where S is that sum")
    fills = {term["name"]: term["fill"] for term in equation["terms"] if term["fill"] is not None}
    return "\n".join([*lines, *fill_lines(fills)])


def fill_lines(fills: dict[str, float]) -> list[str]:
    lines = [f"  {fill:z12.6g}   {name}" for name, fill in fills.items()]
    return ["A missing value counts as:", *lines] if lines else []


def ratio_words(term: EquationTerm) -> str:
    value, low, high = (term["ratio"][end] for end in ("value", "low", "high"))
    if value is None:
        return "reference" * term["reference"]
    limits = f" ({_rounded(low)} to {_rounded(high)})" if low and high else ""
    return f"{_rounded(value)}{limits}" + f" per {term['per']:g}" * (term["per"] != 1)
