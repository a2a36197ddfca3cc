"""A score card as it is printed. Every number is read off the saved model's own steps."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
from scipy.special import expit

from cytodiag.arrays import Floats
from cytodiag.families import points
from cytodiag.fitting.pipeline import Pipeline
from cytodiag.model.classifier import reaches
from cytodiag.model.model import Model
from cytodiag.summary.types import Card, CardItem, CardTotal


def card_of(model: Model) -> Card | None:
    member, *others = model.classifier.members
    if others or member.pipeline.family.name != points.FAMILY.name:
        return None
    state = member.pipeline.state["cards"][0]
    items = [_item(model, member.pipeline, at) for at in np.argsort(state["columns"])]
    reachable = {0}
    for item in items:
        own = {item["missing"], *(band["points"] for band in item["bands"])}
        reachable = {total + more for total in reachable for more in own}
    risks = expit(model.classifier.combine([member.intercept + member.slope * state["log_odds"]]))
    called = reaches(risks, model.classifier.cut.risk)
    totals: list[CardTotal] = [
        {"total": total, "risk": float(risks[total]), "positive": bool(called[total])}
        for total in sorted(reachable)
    ]
    return {"items": items, "totals": totals}


def _item(model: Model, pipeline: Pipeline, at: int) -> CardItem:
    state = pipeline.state["cards"][0]
    source = pipeline.encoder.source[state["columns"][at]]
    feature = model.schema.features[source]

    def scores(values: Floats) -> list[int]:
        rows = np.full((len(values), len(model.schema.features)), np.nan)
        rows[:, source] = values
        return points.points_of(state, pipeline.encoded(rows)[:, state["columns"]])[:, at].tolist()

    if levels := model.levels(source):
        alike = defaultdict(list)
        for level, own in zip(levels, scores(np.arange(len(levels), dtype=float)), strict=True):
            alike[own].append(level)
        bands = [("; ".join(alike[own]), own) for own in sorted(alike)]
    else:
        cuts = state["cuts"][at][np.isfinite(state["cuts"][at])]
        bands = list(
            zip(_ranges(cuts, feature.unit), scores(np.append(-np.inf, cuts)), strict=True)
        )
    return {
        "feature": feature.name,
        "bands": [{"values": values, "points": own} for values, own in bands],
        "missing": int(state["missing"][at]),
    }


def _ranges(cuts: Floats, unit: str) -> list[str]:
    ends = [f"{repr(cut).removesuffix('.0')} {unit}".strip() for cut in cuts.tolist()]
    if not ends:
        return ["any"]
    between = (f"{low} to under {high}" for low, high in pairwise(ends))
    return [f"under {ends[0]}", *between, f"{ends[-1]} or more"]


def card_text(card: Card, labels: tuple[str, str], outcome: str) -> str:
    """`labels` are the decisions: the negative one, and the positive one."""
    lines = ["Add up the points:"]
    for item in card["items"]:
        bands = [(band["points"], band["values"]) for band in item["bands"]]
        lines.append(f"  {item['feature']}")
        lines += [f"  {own:>4}  {values}" for own, values in [*bands, (item["missing"], "missing")]]
    lines.append(f"Total points, risk of {outcome}, and decision:")
    for row in card["totals"]:
        lines.append(f"  {row['total']:>4}  {row['risk']:>7.2%}  {labels[row['positive']]}")
    return "\n".join(lines)
