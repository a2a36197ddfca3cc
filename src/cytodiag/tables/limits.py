"""Sizes past which a table is refused before it can exhaust the memory."""

from cytodiag.errors import InputError

MOST = {
    "rows": 5_000_000,
    "columns": 100_000,
    "cells": 250_000_000,
    "bytes": 2_000_000_000,
    "bytes when unpacked": 1_000_000_000,
    "cells in a sheet": 50_000_000,
}


def check_size(name: str, count: int, unit: str) -> None:
    if count > MOST[unit]:
        raise InputError(f"{name} is too large: the limit is {MOST[unit]:,} {unit}.")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_size(name, rows, "rows")
    check_size(name, columns, "columns")
    check_size(name, rows * columns, "cells")
