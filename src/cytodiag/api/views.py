"""What all results share: text, JSON, display in a notebook and, for most, a folder of files."""

import html
import json
import os
from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import pandas as pd

from cytodiag.report.folder import write_folder
from cytodiag.report.spreadsheet import csv_bytes

Shown = TypeVar("Shown", bound=Mapping[str, Any])


class View(Generic[Shown]):
    """Print it for the terminal's view. `summary` holds every number as plain JSON data."""

    summary: Shown

    def to_json(self) -> str:
        return json.dumps(self.summary, indent=2, allow_nan=False)

    def _repr_html_(self) -> str:
        # The classes stop a notebook from typesetting a name such as $x$.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(str(self))}</pre>'


class FolderView(View[Shown], ABC):
    command: str  # the one that gives this result; it replaces only its own earlier output

    def files(self) -> dict[str, bytes]:
        """Everything that `save` writes, by file name."""
        return {"results.json": f"{self.to_json()}\n".encode(), **self._other_files()}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the JSON, the tables, the figures and any report."""
        write_folder(folder, self.files(), self.command)

    @abstractmethod
    def _other_files(self) -> dict[str, bytes]: ...


if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Exhibits(FolderView[Shown]):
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
