"""One offline page on which a cytologist can check the outlines."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import jinja2
import numpy as np
import pandas as pd
from PIL import Image

from cytodiag.arrays import Floats
from cytodiag.data.measured import FLAGS, RECORD
from cytodiag.images.features import Nuclei
from cytodiag.images.reading import Pixels
from cytodiag.phrases import counted

PAGE = "outlines.html"
_PIXELS = 150_000_000  # of all previews, which keeps the page near 40 MB
_FINE = 3  # steps of an outline to a preview's pixel
# Lines keep their width at any size, and a dark edge sets them off from a green stain.
_DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}" fill="none">'
    "<style>path{{vector-effect:non-scaling-stroke;stroke-width:1.5px;stroke-linejoin:round}}"
    "svg{{filter:drop-shadow(0 0 .5px #000)}}</style>"
    '<path stroke="#00ff3c" d="{}"/><path stroke="#ffd200" d="{}"/></svg>'
)


class Preview(NamedTuple):
    """Both are data addresses."""

    image: str
    outlines: str


def preview_side(images: int) -> int:
    return int(np.clip(np.sqrt(_PIXELS / images), 300, 3000))


def preview(image: Pixels, nuclei: Nuclei, side: int) -> Preview:
    zoom = min(1, side / max(image.shape[:2]))
    size = [max(1, round(length * zoom)) for length in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    Image.fromarray(small).save(picture := io.BytesIO(), "jpeg", quality=80)
    points = (np.dstack([nuclei.outlines.real, nuclei.outlines.imag]) + 0.5) * zoom * _FINE
    paths = (_path(points[chosen]) for chosen in (~nuclei.on_border, nuclei.on_border))
    drawing = _DRAWING.format(*(length * _FINE for length in size), *paths)
    return Preview(_address(picture.getvalue(), "jpeg"), _address(drawing.encode(), "svg+xml"))


def _path(outlines: Floats) -> str:
    """With only the corners that show, each as a step from the last, to keep the page small."""
    corners = (cv2.approxPolyDP(own, 1, True)[:, 0] for own in outlines.round().astype(np.int32))
    steps = (np.diff(own, axis=0, prepend=0).ravel().tolist() for own in corners)
    return "".join(f"M0 0m{' '.join(map(str, own))}z" for own in steps).replace(" -", "-")


def _address(content: bytes, form: str) -> str:
    return f"data:image/{form};base64,{base64.b64encode(content).decode()}"


def outlines_page(table: pd.DataFrame, seen: Sequence[tuple[float, Preview | None]]) -> str:
    """`seen` has each row's confidence and preview. No diagnosis is shown, to sway nobody."""
    cards = [
        row | {"confidence": confidence, "preview": own}
        for row, (confidence, own) in zip(table.to_dict("records"), seen, strict=True)
    ]
    cards.sort(key=lambda card: (not card[FLAGS], bool(card["preview"]), card["confidence"]))
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader("cytodiag.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    records = sorted({*table[RECORD]} - {""})
    return pages.get_template(PAGE).render(cards=cards, records=records, counted=counted)
