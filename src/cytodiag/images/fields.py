"""One image, from its file to its row, with the reasons to doubt it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cytodiag.arrays import Floats
from cytodiag.data.measured import COLOUR, COUNTS, NUCLEAR, Measuring
from cytodiag.images.features import summarise, trace
from cytodiag.images.masks import label_file, read_mask
from cytodiag.images.page import Preview, preview
from cytodiag.images.reading import Pixels, Unreadable, read_image
from cytodiag.images.segmentation import Segmenter

FEW_NUCLEI = 3  # "worst" is the mean of three
LEAST_CONTRAST = 60  # grey levels from the darkest spots to the lightest
LEAST_CONFIDENCE = 0.88


@dataclass
class FieldOfView:
    path: Path
    measuring: Measuring | None = None
    values: dict[str, float] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    confidence: float = 1.0
    preview: Preview | None = None
    label_file: tuple[str, bytes] | None = None

    @property
    def name(self) -> str:
        """An old archive can leave bytes in a file's name that are no text."""
        return self.path.name.encode(errors="replace").decode()


@dataclass(frozen=True)
class Bench:
    """What the images of one batch are measured with."""

    segmenter: Segmenter | None
    masks: dict[Path, Path]
    embed: Callable[[Pixels], Floats] | None
    preview_side: int  # 0 if no outlines are to be written

    def measure(self, view: FieldOfView, spread: Callable[..., Iterable[Any]] = map) -> None:
        try:
            self._measure(view, spread)
        except Unreadable as error:
            view.flags.append(str(error))

    def _measure(self, view: FieldOfView, spread: Callable[..., Iterable[Any]]) -> None:
        assert view.measuring
        image, diameter = read_image(view.path), view.measuring.diameter
        if self.segmenter and diameter:
            labels, view.confidence = self.segmenter.outline(image, diameter, spread)
        elif view.path in self.masks:
            labels = read_mask(self.masks[view.path], image.shape[:2])
        else:
            raise Unreadable("no file of outlines")
        grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        nuclei, scale = trace(labels, grey), view.measuring.pixel_size or 1.0
        features = nuclei.features(scale)
        view.values |= zip(COUNTS, (len(features), nuclei.on_border.sum()), strict=True)
        view.values |= zip(COLOUR, _colour(image), strict=True)
        view.values |= zip(NUCLEAR, summarise(features), strict=True)
        if self.embed and len(features):  # an empty field must not get a diagnosis
            view.values |= {f"embedding_{n}": v for n, v in enumerate(self.embed(image), 1)}
        view.flags += _doubts_of_nuclei(2 * features[:, 0] / scale, diameter, view.confidence)
        if self.segmenter:
            view.flags += _doubts_of_stain(grey)
        if self.preview_side:
            view.preview = preview(image, nuclei, self.preview_side)
            view.label_file = label_file(Path(view.name).stem, labels)


def _colour(image: Pixels) -> Floats:
    step = 1 + max(image.shape) // 1000
    rgb = np.ascontiguousarray(image[::step, ::step])
    both = [cv2.meanStdDev(own) for own in (rgb, cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV))]
    return np.concatenate(both, axis=1).ravel()


def _doubts_of_nuclei(widths: Floats, expected: float | None, confidence: float) -> list[str]:
    if len(widths) < FEW_NUCLEI:
        return ["few nuclei" if len(widths) else "no nuclei"]
    width = np.median(widths)
    doubts = ["unsure outlines"] * (confidence < LEAST_CONFIDENCE)
    if expected and not 0.55 < width / expected < 2.5:
        doubts.append(f"nuclei are {width:.0f} pixels wide, not {expected:.0f}: check the scale")
    return doubts


def _doubts_of_stain(grey: np.ndarray) -> list[str]:
    sample = grey[:: 1 + len(grey) // 300, :: 1 + grey.shape[1] // 300]
    dark, middle, light = np.percentile(sample, [0.05, 50, 99]).tolist()
    return ["weak stain"] * (light - dark < LEAST_CONTRAST) + ["dark background"] * (middle < 40)
