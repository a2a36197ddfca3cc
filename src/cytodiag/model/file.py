"""The model file: a zip of `model.json` and NumPy arrays. docs/model-file.md has the format.

Nothing in it is pickled, so opening one runs no code.
"""

import io
import json
import zipfile
import zlib
from dataclasses import fields
from typing import IO, Any

import numpy as np

from cytodiag.data.dataset import Cases, Feature, Schema
from cytodiag.errors import InputError
from cytodiag.families import FAMILIES
from cytodiag.fitting.encoding import Encoder
from cytodiag.fitting.pipeline import Pipeline
from cytodiag.fitting.search import candidate_of
from cytodiag.fitting.tuning import Member
from cytodiag.model.classifier import Classifier
from cytodiag.model.model import Model
from cytodiag.model.profile import Profile

FORMAT, VERSION = "cytodiag-model", 1
MANIFEST = "model.json"
MOST_BYTES = 1 << 30  # unpacked
# What reading a file can raise when its bytes or its structure are not as written.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def model_bytes(model: Model) -> bytes:
    """The same model always gives the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:

        def store(name: str, content: bytes) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)

        def plain(value: Any) -> Any:
            if not isinstance(value, np.ndarray):
                return _plain(value)
            name, content = f"arrays/{len(archive.filelist)}.npy", io.BytesIO()
            np.save(content, np.ascontiguousarray(value), allow_pickle=False)
            store(name, content.getvalue())
            return {"$array": [name]}

        document = {"format": FORMAT, "version": VERSION, "model": model}
        store(MANIFEST, json.dumps(document, default=plain, allow_nan=False, indent=1).encode())
    return buffer.getvalue()


def _plain(value: Any) -> dict[str, Any]:
    parts = {field.name: getattr(value, field.name) for field in fields(value)}
    return parts | {"family": value.family.name} if isinstance(value, Pipeline) else parts


def read_model(source: IO[bytes], name: str) -> Model:
    """`name` is how messages refer to the file."""
    try:
        with zipfile.ZipFile(source) as archive:
            _check_header(archive, name)
            text = archive.read(MANIFEST)
            model = _model(json.loads(text, object_hook=lambda o: _array(archive, o))["model"])
        _try_out(model)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a cytodiag model. Use a file that `cytodiag train` wrote."
        ) from error
    return model


def _check_header(archive: zipfile.ZipFile, name: str) -> None:
    if sum(entry.file_size for entry in archive.filelist) > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than 1 GiB, the limit for a model file.")
    document = json.loads(archive.read(MANIFEST))
    if document["format"] != FORMAT:
        raise ValueError("another format")
    families = {m["pipeline"]["family"] for m in _members(document)} - FAMILIES.keys()
    if document["version"] > VERSION or families:
        raise InputError(
            f"{name} was saved by a newer cytodiag (format version {document['version']}; this one "
            f"reads up to {VERSION}). Upgrade cytodiag to use it."
        )


def _members(document: dict[str, Any]) -> list[dict[str, Any]]:
    return document["model"]["classifier"]["members"] if document["version"] <= VERSION else []


def _array(archive: zipfile.ZipFile, entry: dict[str, Any]) -> Any:
    match entry:
        case {"$array": [str(name)]}:
            # Read whole, so that the zip's checksum is tested.
            array = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            if array.dtype not in (np.float64, np.int64, np.int32):
                raise ValueError("no such array is ever saved")
            return array
    return entry


def _model(saved: dict[str, Any]) -> Model:
    features = tuple(Feature(**_tuples(feature)) for feature in saved["schema"]["features"])
    members = tuple(map(_member, saved["classifier"]["members"]))
    parts = {
        "schema": Schema(**_tuples(saved["schema"]) | {"features": features}),
        "classifier": Classifier(**_tuples(saved["classifier"]) | {"members": members}),
        "profile": Profile(**saved["profile"]),
    }
    return Model(**saved | parts)


def _member(saved: dict[str, Any]) -> Member:
    pipeline = saved["pipeline"]
    family = FAMILIES[pipeline["family"]]
    parts = {
        "family": family,
        "batch": [candidate_of(family, settings) for settings in pipeline["batch"]],
        "encoder": Encoder(**pipeline["encoder"]),
    }
    return Member(**saved | {"pipeline": Pipeline(**pipeline | parts)})


def _tuples(saved: dict[str, Any]) -> dict[str, Any]:
    return {key: tuple(value) if isinstance(value, list) else value for key, value in saved.items()}


def _try_out(model: Model) -> None:
    """Score a typical row, so that parts which do not fit together show now."""
    x = model.profile.typical[None]
    clean = np.zeros(x.shape, bool)
    verdicts = model.judge(Cases(x, clean, clean, None))
    if not (np.isfinite(verdicts.log_odds).all() and 0 <= model.classifier.threshold <= 1):
        raise ValueError("the model gives no usable risk")
