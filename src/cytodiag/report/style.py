"""The look of every figure.

    with styled():
        figure = Figure(figsize=(4, 3))
        figure.subplots().plot(x, y)
        svg = svg_bytes(figure)

No text is parsed as mathtext, so a logarithmic axis needs a plain tick formatter such as "{x:g}".
"""

import io
import logging
import re
import threading
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

from cytodiag.report.text import plain

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, PINK, SKY, AMBER = COLOURS = (
    "#0072b2",
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#56b4e9",
    "#e69f00",
)
INK, GREY, PALE, GRID = "#1c2530", "#66717e", "#c3cad2", "#e9ecef"

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": PALE,
    "axes.grid": True,
    "axes.labelcolor": INK,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "font.size": 9,
    "grid.color": GRID,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 5,
    "svg.fonttype": "none",  # text stays text: small, searchable and editable
    "svg.hashsalt": "cytodiag",  # the same ids in every run
    "text.color": INK,
    "text.parse_math": False,
    "xtick.color": GREY,
    "xtick.major.size": 0,
    "xtick.major.pad": 5,
    "ytick.color": GREY,
    "ytick.major.size": 0,
    "ytick.major.pad": 5,
}
# Text is measured in DejaVu Sans, which ships with Matplotlib, and shown in a narrower face.
_FONTS = "'Helvetica Neue', Helvetica, Arial, sans-serif"
# For the scripts that it lacks, PDF and PNG need a font of this machine's.
_OTHER_SCRIPTS = sorted(
    {font.name for font in fontManager.ttflist}
    & {"Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei", "Nirmala UI", "Noto Sans CJK JP"}
)
logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)  # some have no bold
_METADATA = ("Creator", "Date", "Format", "Type")
_PRINT: dict[str, dict[str, Any]] = {
    "pdf": {"metadata": {"CreationDate": None}},
    "png": {"pil_kwargs": {"compress_type": zlib.Z_RLE}},
}
_LOCK = threading.RLock()  # Matplotlib's settings belong to the whole process


@contextmanager
def styled() -> Iterator[None]:
    """Draw inside this block. It overrides the user's own settings and then restores them."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    fonts: dict[Any, Any] = {"font.family": ["sans-serif", *_OTHER_SCRIPTS]}
    with _LOCK, matplotlib.rc_context(defaults | _STYLE | fonts), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
        warnings.filterwarnings("ignore", "Matplotlib currently does not support .* natively")
        yield


def svg_bytes(figure: Figure) -> bytes:
    """The figure as SVG. The same figure gives the same bytes."""
    buffer = io.StringIO()
    with styled():
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(_METADATA))
    svg = re.sub(r"<!DOCTYPE.*?>\n", "", buffer.getvalue(), count=1, flags=re.DOTALL)
    svg = re.sub(r"'DejaVu Sans'[^;\"<]*sans-serif", _FONTS, svg)
    return "\n".join(map(plain, svg.split("\n"))).encode()  # XML forbids control characters


def print_bytes(figure: Figure, kind: Literal["pdf", "png"]) -> bytes:
    """For a journal: PDF with its glyphs, or 300 dpi PNG. The same figure gives the same bytes."""
    buffer = io.BytesIO()
    with styled():
        figure.savefig(buffer, format=kind, dpi=300, **_PRINT[kind])
    return buffer.getvalue()


def short(label: str, most: int = 32) -> str:
    """A user's label cut to fit a figure. The middle goes, as names often differ at the end."""
    label = plain(label)
    return label if len(label) <= most else f"{label[: most - 11]}…{label[-10:]}"
