"""Results that consist of tables and figures."""

from abc import abstractmethod
from base64 import b64encode
from typing import TYPE_CHECKING

import pandas as pd

from cytodiag.api.views import FolderView
from cytodiag.report.spreadsheet import csv_bytes

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Exhibits(FolderView):
    @property
    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]: ...

    @property
    @abstractmethod
    def figures(self) -> dict[str, "Figure"]: ...

    def _other_files(self) -> dict[str, bytes]:
        return {
            **{f"table-{name}.csv": csv_bytes(table) for name, table in self.tables.items()},
            **{f"figure-{name}.svg": svg for name, svg in self._svgs().items()},
        }

    def _svgs(self) -> dict[str, bytes]:
        from cytodiag.report.style import svg_bytes  # Matplotlib is slow to load

        return {name: svg_bytes(figure) for name, figure in self.figures.items()}

    def _repr_html_(self) -> str:
        # As images, since inline drawings would share their ids and styles with the notebook.
        return super()._repr_html_() + "".join(
            f'<img alt="Figure {name}" src="data:image/svg+xml;base64,{b64encode(svg).decode()}">'
            for name, svg in self._svgs().items()
        )
