"""Which columns a panel has, how often the folds chose them, and what each size achieves."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from cytodiag.data.dataset import Schema
from cytodiag.fitting.panel import reference_columns
from cytodiag.stats import classes
from cytodiag.stats.samples import FoldedSample
from cytodiag.study.record import Study
from cytodiag.summary.types import PanelSize, PanelSummary


def describe_panel(
    studies: Sequence[Study], samples: Sequence[FoldedSample]
) -> PanelSummary | None:
    study, dataset = studies[0], studies[0].dataset
    if not study.panel:
        return None
    schema, counts = dataset.schema, study.panel.asked.counts(dataset)
    always = [schema.columns[at] for at in reference_columns(dataset)]
    panels = [_columns(schema, choice.panel) for choice in study.results[study.recommended].choices]
    taken = Counter(len(panel) - len(always) for panel in panels)
    sizes: list[PanelSize] = []
    for place, (count, features) in enumerate(zip(counts, study.panel.on_all_rows, strict=True)):
        risk = np.array([own.panel.risks[place] for own in studies if own.panel])
        sizes.append(
            {
                "size": count,
                "columns": [name for name in _columns(schema, features) if name not in always],
                "auc": classes.mean_auc(samples, risk),
                "brier": classes.brier(samples, risk),
                "folds": taken[count],
            }
        )
    usual = max(sizes, key=lambda size: size["folds"])
    chosen = Counter(name for panel in panels for name in panel if name not in always)
    chosen.update(dict.fromkeys(usual["columns"], 0))
    return {
        "selection": study.panel.asked.selection,
        "columns": sorted(usual["columns"], key=lambda name: -chosen[name]),
        "always": always,
        "folds": len(panels),
        "chosen": dict(chosen.most_common()),
        "sizes": sizes,
    }


def _columns(schema: Schema, features: Iterable[int]) -> list[str]:
    columns, owners = schema.columns, schema.owners
    return list(dict.fromkeys(columns[owners[at]] for at in features))
