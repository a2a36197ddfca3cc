"""The model file: a zip of `model.json` and NumPy arrays. docs/model-file.md has the format.

Nothing in it is pickled, so opening one runs no code.
"""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from functools import partial
from types import UnionType
from typing import IO, Any, get_args, get_origin

import numpy as np

from cytodiag.data.dataset import Cases
from cytodiag.errors import InputError
from cytodiag.families import FAMILIES
from cytodiag.fitting.encoding import Encoder
from cytodiag.fitting.pipeline import Pipeline
from cytodiag.fitting.search import candidate_of
from cytodiag.model.migration import MIGRATIONS
from cytodiag.model.model import Model
from cytodiag.model.narrowing import narrowed
from cytodiag.options import RULES

FORMAT, VERSION = "cytodiag-model", 2
MANIFEST, CHECKSUM = "model.json", "sha256.txt"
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


class _NewerError(Exception):
    """The file is sound, but has a version, a key or a family that this release does not know."""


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
        store(CHECKSUM, _checksum(archive))
    return buffer.getvalue()


def _plain(value: Any) -> dict[str, Any]:
    parts = {field.name: getattr(value, field.name) for field in fields(value)}
    return parts | {"family": value.family.name} if isinstance(value, Pipeline) else parts


def _checksum(archive: zipfile.ZipFile) -> bytes:
    """The zip's own checksums miss an edit, such as another threshold."""
    digest = hashlib.sha256()
    for name in sorted(archive.namelist()):
        if name == MANIFEST or name.endswith(".npy"):
            digest.update(archive.read(name))
    return digest.hexdigest().encode()


def read_model(source: IO[bytes], name: str) -> Model:
    """`name` is how messages refer to the file."""
    try:
        with zipfile.ZipFile(source) as archive:
            _check(archive, name)
            document = json.loads(archive.read(MANIFEST), object_hook=partial(_array, archive))
        saved = document["model"]
        for version in range(document["version"], VERSION):
            saved = MIGRATIONS[version](saved)
        model: Model = _build(Model, saved)
        known = all(own.classifier.cut.rule in RULES for own in model.predictors)
        if not known or len(model.predictors) != max(len(model.schema.classes), 1):
            raise _NewerError
        _try_out(model)
        model = narrowed(model)
    except InputError:
        raise
    except _NewerError:
        message = f"{name} was saved by a newer cytodiag. Upgrade cytodiag to use it."
        raise InputError(message) from None
    except _DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is not a cytodiag model. Use one from `cytodiag train`."
        ) from error
    return model


def _check(archive: zipfile.ZipFile, name: str) -> None:
    if sum(entry.file_size for entry in archive.filelist) > MOST_BYTES:
        raise InputError(f"{name} unpacks to more than 1 GiB, the limit for a model file.")
    document = json.loads(archive.read(MANIFEST))
    if document["format"] != FORMAT:
        raise ValueError("another format")
    if document["version"] > VERSION:
        raise _NewerError
    if archive.read(CHECKSUM) != _checksum(archive):
        raise ValueError("changed since it was saved")


def _array(archive: zipfile.ZipFile, entry: dict[str, Any]) -> Any:
    match entry:
        case {"$array": [str(name)]}:
            array = np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
            if array.dtype not in (np.float64, np.int64, np.int32):
                raise ValueError("no such array is ever saved")
            return array
    return entry


def _build(kind: Any, saved: Any) -> Any:
    """JSON as the dataclass or tuple that a field is declared to be."""
    if saved is None:
        return None
    if isinstance(kind, UnionType):  # with None
        kind = get_args(kind)[0]
    if get_origin(kind) is tuple:
        return tuple(_build(get_args(kind)[0], part) for part in saved)
    if not (isinstance(kind, type) and is_dataclass(kind)):
        return saved
    declared = {field.name: field.type for field in fields(kind)}
    if saved.keys() - declared.keys():
        raise _NewerError
    if kind is Pipeline:
        return _pipeline(saved)
    return kind(**{name: _build(declared[name], part) for name, part in saved.items()})


def _pipeline(saved: dict[str, Any]) -> Pipeline:
    if not (family := FAMILIES.get(saved["family"])):
        raise _NewerError
    batch = [candidate_of(family, settings) for settings in saved["batch"]]
    encoder = _build(Encoder, saved["encoder"])
    return Pipeline(family, batch, encoder, saved["columns"], saved["state"])


def _try_out(model: Model) -> None:
    """Score a typical row, so that parts which do not fit together show now."""
    x = model.profile.typical[None]
    clean = np.zeros(x.shape, bool)
    log_odds = [own.log_odds for own in model.judge_each(Cases(x, clean, clean, None))]
    if not (np.isfinite(log_odds).all() and 0 <= model.predictors[0].classifier.cut.risk <= 1):
        raise ValueError("the model gives no usable risk")
