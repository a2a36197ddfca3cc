"""What all results share: text, JSON, display in a notebook and, for most, a folder of files."""

import html
import json
import os
from abc import ABC, abstractmethod
from typing import Any

from cytodiag.report.folder import write_folder


class View:
    """Print it for the terminal's view. `summary` holds every number as plain JSON data."""

    summary: dict[str, Any]

    def to_json(self) -> str:
        return json.dumps(self.summary, indent=2, allow_nan=False)

    def _repr_html_(self) -> str:
        # The classes stop a notebook from typesetting a name such as $x$.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(str(self))}</pre>'


class FolderView(View, ABC):
    command: str  # the one that gives this result; it replaces only its own earlier output

    def files(self) -> dict[str, bytes]:
        """Everything that `save` writes, by file name."""
        return {"results.json": f"{self.to_json()}\n".encode(), **self._other_files()}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the JSON, the tables, the figures and any report."""
        write_folder(folder, self.files(), self.command)

    @abstractmethod
    def _other_files(self) -> dict[str, bytes]: ...
