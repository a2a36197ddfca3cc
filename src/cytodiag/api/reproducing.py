"""`cytodiag.reproduce`."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from cytodiag.api.calling import takes
from cytodiag.api.views import Exhibits
from cytodiag.errors import unknown
from cytodiag.options import Design, Resources
from cytodiag.papers import anvesh_report, gad_report
from cytodiag.papers.rerun import Rerun
from cytodiag.study.runner import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAPERS = {"anvesh": anvesh_report.rerun, "gad": gad_report.rerun}


class Reproduction(Exhibits[dict[str, Any]]):
    """A paper's experiments beside its published figures, with a verdict on each claim."""

    def __init__(self, paper: str, seed: int, rerun: Rerun) -> None:
        self.rerun, self.command = rerun, f"reproduce {paper}"
        self.summary = {
            "paper": paper,
            "source": rerun.source,
            "seed": seed,
            "protocol": list(rerun.protocol),
            "tables": {
                name: {
                    "title": title,
                    "note": note,
                    "rows": [{c.key: row[c.key] for c in table.columns} for row in table.rows],
                }
                for name, title, table, _, note in rerun.exhibits
            },
            "claims": [claim._asdict() for claim in rerun.claims],
        }

    def __repr__(self) -> str:
        return self.rerun.text()

    @property
    def claims(self) -> pd.DataFrame:
        return pd.DataFrame(self.summary["claims"])

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {exhibit.name: exhibit.table.frame() for exhibit in self.rerun.exhibits}
        return tables | {"claims": self.claims}

    @property
    def figures(self) -> dict[str, "Figure"]:
        from cytodiag.report.style import styled

        with styled():
            return self.rerun.draw()


@takes("reproduce")
def reproduce(paper: str, *, progress: Progress | None = None, **options: Any) -> Reproduction:
    """Rerun a paper beside its published figures.

    Parameters
    ----------
    paper : {"anvesh", "gad"}
        Anvesh's thesis, or Gad's SVM-Kmeans.
    {progress}
    {options}

    Returns
    -------
    Reproduction
        Print it for the tables and verdicts. It has `tables`, `figures`, `claims` and `save`.

    Examples
    --------
    >>> list(reproduce("anvesh").tables)
    ['7.1', '7.1-to-7.4-curves', 'cross-validated', 'claims']
    """
    name, seed = str(paper).lower(), Design.of(**options).seed
    if name not in PAPERS:
        raise unknown("paper", paper, PAPERS)
    return Reproduction(name, seed, PAPERS[name](seed, Resources.of(**options), progress))
