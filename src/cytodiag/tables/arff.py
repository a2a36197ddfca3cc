"""Weka's ARFF. SciPy's reader refuses text attributes, and gives no line numbers."""

import re

import numpy as np
import pyarrow as pa

from cytodiag.errors import InputError
from cytodiag.tables.cells import tidy
from cytodiag.tables.limits import check_shape
from cytodiag.tables.table import Column, Table

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|[,\t])\s*({_QUOTED}|[^,\t%]*)")


def is_arff(text: bytes) -> bool:
    return bool(re.match(rb"(\s*+%[^\r\n]*+)*+\s*@relation", text, re.IGNORECASE))


def read_arff(name: str, text: bytes, notes: tuple[str, ...]) -> Table:
    stripped = (line.decode().strip() for line in text.splitlines())
    lines = {n: line for n, line in enumerate(stripped, 1) if line and line[0] != "%"}
    start = next((n for n, line in lines.items() if line.lower().startswith("@data")), np.inf)
    attributes = [m for n, line in lines.items() if n < start and (m := _ATTRIBUTE.match(line))]
    numbers = [n for n in lines if n > start]
    if not numbers:
        raise InputError(f"{name} has no rows of data after an @data line.")
    check_shape(name, len(numbers), len(attributes))
    rows = [_values(f"Row {n} of {name}", lines[n], len(attributes)) for n in numbers]
    columns = tuple(
        Column(tidy(_unescaped(attribute[1])), pa.array(cells), nominal=attribute[2][:1] == "{")
        for attribute, cells in zip(attributes, zip(*rows, strict=True), strict=True)
    )
    return Table(name, columns, np.array(numbers), notes=notes)


def _values(where: str, line: str, width: int) -> list[str]:
    if line.startswith("{"):
        raise InputError(f"{where} is sparse ARFF. Convert it with Weka's SparseToNonSparse.")
    values = _VALUE.findall(line)
    if len(values) < width or any(values[width:]):
        raise InputError(f"{where} has {len(values)} values for {width} attributes.")
    return [_unescaped(value) for value in values[:width]] if "\\" in line else values[:width]


def _unescaped(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value)
