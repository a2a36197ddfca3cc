"""CSV that is safe to open in a spreadsheet."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# Where the decimal mark is a comma, a spreadsheet splits on semicolons and overlooks our quotes,
# so a cell can also begin in the middle of our text.
_FORMULA = r"""(^|[;\t\r\n])([\s"]*[=+\-@\x{FF1D}\x{FF0B}\x{FF0D}\x{FF20}])"""
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_TEXT = pa.large_string()


def csv_bytes(frame: pd.DataFrame, names: bool = True) -> bytes:
    """UTF-8 CSV without the index. Text that could be a formula gets a leading apostrophe.

    Numbers keep every digit, booleans are true and false, and a missing value is an empty cell.
    """
    header = _escaped(pa.array([str(name) for name in frame.columns], _TEXT))
    cells = [_cells(column) for _, column in frame.items()]
    lines = pc.binary_join_element_wise(*cells, _text(","), null_handling="replace")
    return "\n".join([*[",".join(header.to_pylist())] * names, *lines.to_pylist(), ""]).encode()


def _cells(column: pd.Series) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column):
        return pa.array(column).cast(_TEXT)
    return _escaped(pa.array(column.astype("str")).cast(_TEXT))


def _escaped(text: pa.Array) -> pa.Array:
    if pc.any(pc.match_substring_regex(text, _FORMULA)).as_py():
        defused = pc.replace_substring_regex(text, _FORMULA, r"\1'\2")
        text = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, defused)
    quote, doubled = _text('"'), pc.replace_substring(text, '"', '""')
    quoted = pc.binary_join_element_wise(quote, doubled, quote, _text(""))
    return pc.if_else(pc.match_substring_regex(text, r'[",\r\n]'), quoted, text)


def _text(value: str) -> pa.Scalar:
    return pa.scalar(value, _TEXT)
