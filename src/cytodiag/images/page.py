"""One offline page on which a cytologist can check the outlines."""

import base64
import io
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import jinja2
import numpy as np
import pandas as pd
from PIL import Image

from cytodiag.data.measured import FLAGS, RECORD
from cytodiag.images.features import Nuclei
from cytodiag.images.reading import Pixels
from cytodiag.phrases import counted

PAGE = "outlines.html"
_PIXELS = 150_000_000  # of all previews, which keeps the page near 40 MB
_PALETTE = (0, 0, 0, 0, 255, 60, 255, 210, 0)  # clear, measured, on the border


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
    lines = np.zeros(small.shape[:2], np.uint8)
    points = (np.dstack([nuclei.outlines.real, nuclei.outlines.imag]) + 0.5) * zoom - 0.5
    for colour, chosen in enumerate((~nuclei.on_border, nuclei.on_border), 1):
        cv2.polylines(lines, list((points[chosen] * 16).astype(np.int32)), True, colour, shift=4)
    overlay = Image.fromarray(lines)
    overlay.putpalette(_PALETTE)
    return Preview(
        _address(Image.fromarray(small), "jpeg", quality=80),
        _address(overlay, "png", transparency=0),
    )


def _address(picture: Image.Image, form: str, **settings: Any) -> str:
    picture.save(content := io.BytesIO(), form, **settings)
    return f"data:image/{form};base64,{base64.b64encode(content.getvalue()).decode()}"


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
