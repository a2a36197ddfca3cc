import csv
import io

import numpy as np
import pandas as pd
import pytest

from cytodiag.report.spreadsheet import csv_bytes


def read(frame):
    return list(csv.reader(io.StringIO(csv_bytes(frame).decode(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\uff1d1"])
@pytest.mark.parametrize("dtype", ["str", object, "category"])
def test_formulas_are_defused_in_cells_and_headers(text, dtype):
    header, row = read(pd.DataFrame({text: pd.Series([text], dtype=dtype)}))
    assert header == row == ["'" + text]


def test_a_formula_after_a_semicolon_is_defused():
    assert read(pd.DataFrame({"a": ["x;=1+1"]}))[1] == ["x;'=1+1"]


def test_numbers_and_harmless_text_are_unchanged():
    frame = pd.DataFrame(
        {
            "x": [-0.1 - 0.2, np.nan],
            "n": [-3, 2**60],
            "ok": [True, False],
            "label": ["-1", None],
            "mixed": [-2.5, 'a,"b"\nü'],
        }
    )
    assert read(frame) == [
        ["x", "n", "ok", "label", "mixed"],
        ["-0.30000000000000004", "-3", "true", "-1", "-2.5"],
        ["", str(2**60), "false", "", 'a,"b"\nü'],
    ]


def test_no_rows_and_repeated_names():
    assert csv_bytes(pd.DataFrame(columns=["a", "a"])) == b"a,a\n"
