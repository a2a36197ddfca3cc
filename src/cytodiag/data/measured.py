"""The columns that `measure` writes, and the record in them of how each image was measured."""

import math
import re
from dataclasses import dataclass

from cytodiag.errors import InputError

IMAGE, RECORD, FLAGS = "image", "measured_with", "image_flags"
COUNTS = ("nuclei", "border_nuclei")
SHAPES = ("radius", "texture", "perimeter", "area", "smoothness", "compactness", "concavity",
          "concave_points", "symmetry", "fractal_dimension")  # fmt: skip
# No copy of the Wisconsin data has these names, so its models cannot take the columns by mistake.
NUCLEAR = tuple(f"nucleus_{s}_{summary}" for summary in ("mean", "se", "worst") for s in SHAPES)
_CHANNELS = ("red", "green", "blue", "hue", "saturation", "value")
COLOUR = tuple(f"colour_{channel}_{s}" for s in ("mean", "sd") for channel in _CHANNELS)
MASKS = "masks"  # the segmenter of outlines that users bring
SAME_SCALE = 0.05

_NUMBER = r"[1-9]\d{0,5}(?:\.\d+)?|0\.\d*[1-9]"
_RECORD = re.compile(
    rf"segmenter=(\S+)(?: pixel_size=({_NUMBER}))?(?: diameter=({_NUMBER}))?(?: embed=(.+@\w+))?"
)


@dataclass(frozen=True)
class Measuring:
    """How an image was measured. It stands in every row as text, which a spreadsheet keeps."""

    segmenter: str  # MASKS, or a preparation and the checksum of its network
    pixel_size: float | None = None  # in microns; without it the features are in pixels
    diameter: float | None = None  # in pixels
    embed: str | None = None  # the model's name, then @ and the checksum of its weights

    def __str__(self) -> str:
        return " ".join(f"{name}={value}" for name, value in vars(self).items() if value)

    @classmethod
    def parse(cls, text: str) -> "Measuring":
        if not (found := _RECORD.fullmatch(text)):
            raise InputError(
                f"{RECORD!r} holds {text!r}, which `cytodiag measure` did not write. "
                "Measure the images again."
            )
        size, diameter = (float(number) if number else None for number in found.group(2, 3))
        return cls(found[1], size, diameter, found[4])

    def same_tools(self, other: "Measuring") -> bool:
        weights = {(own.embed or "").rpartition("@")[2] for own in (self, other)}
        same_unit = bool(self.pixel_size) == bool(other.pixel_size)
        return self.segmenter == other.segmenter and same_unit and len(weights) == 1

    def same_scale(self, other: "Measuring") -> bool:
        pairs = (self.pixel_size, other.pixel_size), (self.diameter, other.diameter)
        return all(math.isclose(a or 0, b or 0, rel_tol=SAME_SCALE) for a, b in pairs)
