"""CSV, TSV and other text with one row a line."""

import csv
import io
import re
from collections import Counter

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from cytodiag.arrays import Ints
from cytodiag.errors import InputError
from cytodiag.memory import MB, require_room
from cytodiag.tables.cells import tidy
from cytodiag.tables.grid import CellGrid
from cytodiag.tables.limits import check_shape, check_size

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_WORD = re.compile(rb'"[^"]*"|\S+')
_QUOTED = re.compile(rb'(?<![^\t;|, \r\n])"(?:[^"]++|"")*+"(?![^\t;|, \r\n])')
# A no-break space between thousands, as Windows-1252 shows that of DOS, Mac and KOI8 text.
_GAPS = [gap.encode() for gap in "\xff\xca\u0161"]


def read_delimited(
    name: str,
    text: bytes,
    separator: str | None,
    notes: tuple[str, ...],
    origins: Ints | None = None,
) -> CellGrid:
    """For a message, `origins` gives each line's number in the file that the text is cut from."""
    check_size(name, text.count(b"\n") - 1, "rows")
    text = _with_plain_gaps(text) if notes else text
    lines, sample = _survey(text)
    if any(line.count(b'"') % 2 for line in sample):  # a line may be a part of a row
        sample = _survey(_QUOTED.sub(b'""', text))[1]
    if not sample:
        raise InputError(f"{name} is empty.")
    separator = _named_separator(separator) if separator else _infer_separator(sample)
    width = _usual_width(sample, separator)[1]
    check_shape(name, len(lines) - 1, width)
    if separator != ",":
        notes += (f"Cells are separated by {_SEPARATORS.get(separator, separator)} (--separator).",)
    if separator == " ":  # any run of spaces is one gap
        text = b"\n".join(b" ".join(_WORD.findall(line)) for line in text.splitlines())
        lines, _ = _survey(text)
    try:
        regular, odd = _split(text, separator, width)
        if len(regular) + len(odd) != len(lines):
            lines = _record_lines(name, text, separator, origins)
        ragged = {i: next(csv.reader([row], delimiter=separator)) for i, row in odd.items()}
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(f"Cannot split {name} into cells; look for an unclosed quote.") from error
    return _merge(CellGrid(name, regular.columns, lines, notes, separator, ragged))


def _with_plain_gaps(text: bytes) -> bytes:
    for gap in _GAPS:
        text = re.sub(rb"%s(?<=\d%s)(?=\d{3}(?!\d))" % (gap, gap), "\xa0".encode(), text)
    return text


def _survey(text: bytes) -> tuple[Ints, list[bytes]]:
    """The numbers of the lines that are not empty, and some from both ends below any comments."""
    codes = np.frombuffer(text, np.uint8)
    # A line ends at each \r, and at each \n that follows none. Listing the lines would be slow.
    parts = ((start, codes[start : start + MB]) for start in range(0, len(text) + 1, MB))
    ends = np.concatenate([start + np.flatnonzero((c == 10) | (c == 13)) for start, c in parts])
    starts, ends = np.append(0, ends + 1), np.append(ends, len(text))
    if b"\r\n" in text:
        second = np.zeros(len(ends), bool)
        second[1:-1] = (np.diff(ends[:-1]) == 1) & (np.diff(codes[ends[:-1]].astype(int)) < 0)
        starts, ends = starts[~second], ends[~second]
    places = np.flatnonzero(ends > starts)
    count = int(np.clip(200_000 // (ends - starts).max(initial=1), 10, 100))
    top = next((n for n, i in enumerate(places[:-1]) if not text.startswith(b"#", starts[i])), 0)
    some = np.union1d(places[top:][:count], places[top:][-count:])
    return places + 1, [line for i in some if (line := text[starts[i] : ends[i]]).strip()]


def _named_separator(separator: str) -> str:
    separator = {"tab": "\t", "\\t": "\t", "space": " "}.get(separator, separator)
    if len(separator.encode()) != 1 or separator in '"\r\n\0':
        raise InputError(f"--separator takes one character, 'tab' or 'space', not {separator!r}.")
    return separator


def _infer_separator(sample: list[bytes]) -> str:
    """The one that gives most lines the same width. On a tie, commas may be decimal ones."""
    agreeing = {separator: _usual_width(sample, separator)[0] for separator in _SEPARATORS}
    best = max("\t;|,", key=agreeing.__getitem__)
    spaced = agreeing[" "] > 1 and agreeing[" "] > 4 * agreeing[best]
    return " " if spaced else best if agreeing[best] else ","


def _usual_width(sample: list[bytes], separator: str) -> tuple[int, int]:
    """How many lines share the commonest width above one, and that width."""
    if separator == " ":
        widths = [len(_WORD.findall(line)) for line in sample]
    else:
        mark = separator.encode()
        quoted = re.compile(b'(?:^|(?<=%s))"(?:[^"]|"")*"' % re.escape(mark))
        widths = [(quoted.sub(b"", s) if b'"' in s else s).count(mark) + 1 for s in sample]
    counts = Counter(width for width in widths if width > 1)
    commonest = max(counts.values(), default=0)
    return commonest, next((w for w in reversed(widths) if w > 1 and counts[w] == commonest), 1)


def _split(text: bytes, separator: str, width: int) -> tuple[pa.Table, dict[int, str]]:
    """The rows of the usual width, and the text of the others by their place."""
    odd = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    require_room(6 * len(text) + 64 * MB)  # Arrow's reader aborts when it is refused memory
    names = [str(place) for place in range(width)]
    regular = arrow_csv.read_csv(
        pa.BufferReader(text if text.endswith(b"\n") else text + b"\n"),
        # Rows are numbered only when one thread reads them.
        arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
        arrow_csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, invalid_row_handler=set_aside
        ),
        arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return regular, odd


def _record_lines(name: str, text: bytes, separator: str, origins: Ints | None) -> Ints:
    """Where each row begins when cells span lines. An unclosed quote would swallow rows."""
    reader = csv.reader(io.StringIO(text.decode(), newline=""), delimiter=separator, strict=True)
    starts, line = [], 1
    try:
        for row in reader:
            if row:
                starts.append(line)
            line = reader.line_num + 1
    except csv.Error as error:
        line = line if origins is None else origins[line]
        raise InputError(f"Row {line} of {name} opens a quote and does not close it.") from error
    return np.array(starts)


def _merge(grid: CellGrid) -> CellGrid:
    """Put the ragged rows back in their places, apart from lines of nothing but spaces."""
    if not grid.ragged:
        return grid
    is_odd = np.zeros(len(grid.row_numbers), bool)
    is_odd[list(grid.ragged)] = True
    source = np.argsort(np.argsort(is_odd, kind="stable"))  # regular rows, then ragged ones
    kept = np.ones(len(source), bool)
    kept[[i for i, cells in grid.ragged.items() if len(cells) < 2 and not tidy(cells[0])]] = False
    columns = []
    for place, column in enumerate(grid.columns):
        extra = [cells[place] if place < len(cells) else "" for cells in grid.ragged.values()]
        columns.append(pa.chunked_array([*column.chunks, pa.array(extra)]).take(source[kept]))
    moved = np.cumsum(kept) - 1
    ragged = {int(moved[i]): cells for i, cells in grid.ragged.items() if kept[i]}
    return CellGrid(grid.name, columns, grid.row_numbers[kept], grid.notes, grid.separator, ragged)
