"""Where an updated model may be written."""

import os
from pathlib import Path
from typing import Any

from cytodiag.api.predicting import TrainedModel, load
from cytodiag.errors import InputError
from cytodiag.files import check_file


def check_destination(path: str, model: TrainedModel, *sources: Any) -> None:
    """An input held in memory has no path, so a file that is there is judged by its content too."""
    check_file(path, [os.fspath(s) for s in sources if isinstance(s, str | os.PathLike)])
    if not (Path(path).exists() and Path(path).stat().st_size):
        return
    try:
        earlier = load(path)
    except InputError:
        message = f"Writing {path} would overwrite a file that is no model. Give another name."
        raise InputError(message) from None
    if earlier.to_bytes() == model.to_bytes():
        raise InputError(f"Writing {path} would overwrite the input model. Give another name.")
