"""`cytodiag.sweep`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from cytodiag.api.calling import takes
from cytodiag.api.views import Exhibits
from cytodiag.data.loading import load_dataset
from cytodiag.options import DataOptions, ModelOptions, Protocol, Resources, SweepOptions
from cytodiag.study.runner import Progress
from cytodiag.sweeps.request import request_of
from cytodiag.sweeps.running import Sweep
from cytodiag.sweeps.summary import Metric, SweepSummary, summarise_sweep
from cytodiag.sweeps.text import points_table, sweep_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class SweepResult(Exhibits[SweepSummary]):
    """Performance along one setting, or along the number of training rows."""

    command = "sweep"

    def __init__(self, record: Sweep, vary: str | None, metric: Metric) -> None:
        self.record = record
        self.summary = summarise_sweep(record, vary, metric)

    def __repr__(self) -> str:
        return sweep_text(self.summary)

    @property
    def table(self) -> pd.DataFrame:
        """One row for each model and value, with every measure and its 95% interval."""
        vary = self.summary["vary"]
        return points_table(self.summary["points"], vary).frame().rename(columns={"value": vary})

    @property
    def figure(self) -> "Figure":
        from cytodiag.report.style import styled
        from cytodiag.sweeps.figures import sweep_figure

        with styled():
            return sweep_figure(self.summary)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"sweep": self.table}

    @property
    def figures(self) -> dict[str, "Figure"]:
        return {"sweep": self.figure}


@takes("sweep")
def sweep(
    data: Any, y: Any = None, *, progress: Progress | None = None, **options: Any
) -> SweepResult:
    """Measure models at each value of the setting `vary`, or without it at each training size.

    Parameters
    ----------
    {data}
    {progress}
    {options}

    Returns
    -------
    SweepResult
        Print it for the table. It has `table`, `figure`, `summary` and `save(folder)`.

    Notes
    -----
    `values` and `sizes` may also be lists, and `fix` a dict.

    Examples
    --------
    >>> result = sweep("wbc", models="knn", vary="k", values=[1, 5, 15])
    >>> result.table["model"].tolist()
    ['knn', 'knn', 'knn', 'baseline']
    """
    asked, reading = SweepOptions.of(**options), DataOptions.of(**options)
    request = request_of(asked, ModelOptions.of(**options), Protocol.of(**options), reading)
    record = request.run(load_dataset(data, y, reading), Resources.of(**options), progress)
    return SweepResult(record, request.setting, request.metric)
