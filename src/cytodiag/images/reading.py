"""Image files: which there are, what their headers say, and their pixels as 8-bit RGB."""

import logging
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import cv2
import imagecodecs
import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ImageFile, JpegImagePlugin, PngImagePlugin

from cytodiag.errors import InputError
from cytodiag.memory import out_of_memory
from cytodiag.tables.cells import natural_order

Pixels = NDArray[np.uint8]  # (height, width, 3)

MOST_PIXELS = 100_000_000
READ = (".jpg", ".jpeg", ".png", ".tif", ".tiff")
SLIDES = (".svs", ".ndpi", ".mrxs", ".scn", ".vsi", ".bif", ".qptiff", ".isyntax", ".svslide")
# These get a flagged row, so that nobody overlooks that they were not measured.
_OTHERS = (".bmp", ".gif", ".webp", ".heic", ".jp2", ".dcm", ".czi", ".nd2", ".lif")
_REGIONS = "Export regions as TIFF or PNG, for example with QuPath, and measure those."
_MICRONS = {"nm": 1e-3, "um": 1, "\xb5m": 1, "\u03bcm": 1, "\\u00B5m": 1, "micron": 1,
            "microns": 1, "micrometer": 1, "mm": 1e3, "cm": 1e4, "inch": 25_400}  # fmt: skip
_COARSEST = 2.0  # microns; a coarser resolution tag is a screen's or a printer's
_COARSEST_STATED = 20.0  # converters restate such a tag in microns: 1,200 dpi is 21

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # a damaged file gets a flag


class Unreadable(Exception):
    """One file cannot be used. Its row says why, and the batch goes on."""


@dataclass(frozen=True)
class ImageHeader:
    pixels: int
    pixel_size: float | None  # microns


def image_files(places: Iterable[Path]) -> list[Path]:
    """These files, and the images directly in these folders."""
    files = []
    for place in places:
        files += listed(place, READ + SLIDES + _OTHERS) if not place.is_file() else [place]
    return files


def listed(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    try:
        shown = [path for path in folder.iterdir() if not path.name.startswith(".")]
    except OSError as error:
        raise InputError(f"Cannot open the folder {folder}: {error.strerror}.") from error
    files = [path for path in shown if path.suffix.lower() in suffixes and not path.is_dir()]
    if not files:
        inner = " Folders inside it are not searched." * any(map(Path.is_dir, shown))
        raise InputError(f"{folder} holds no {', '.join(suffixes[:5])} file.{inner}")
    return sorted(files, key=lambda path: (natural_order(path.name), path.name))


def read_header(path: Path) -> ImageHeader:
    """Refuses whole slides, stacks and huge images without decoding them."""
    if path.suffix.lower() in SLIDES:
        raise InputError(f"{path.name} is a whole slide. {_REGIONS}")
    with decoding(), _opened(path) as file:
        if isinstance(file, tifffile.TiffFile):
            page = _largest(file).keyframe
            width, height, planes = page.imagewidth, page.imagelength, _planes(file)
            across, down = _tiff_scale(file)
        else:
            width, height = file.size
            planes = getattr(file, "n_frames", 1)
            across, down = _plausible(file.info.get("dpi", (0, 0)), _MICRONS["inch"])
    if width * height > MOST_PIXELS:
        raise InputError(
            f"{path.name} has {width:,} x {height:,} pixels, and the limit is "
            f"{MOST_PIXELS // 10**6} megapixels. {_REGIONS}"
        )
    if planes > 1:
        raise InputError(
            f"{path.name} is a stack of {planes} planes or channels. Save one plane, or a "
            "projection, as an RGB or grey image, for example with Fiji."
        )
    if not math.isclose(across, down, rel_tol=0.02):
        raise Unreadable(f"pixels are not square ({across:.3g} by {down:.3g} microns)")
    return ImageHeader(width * height, across if 0.001 <= across <= _COARSEST_STATED else None)


def read_image(path: Path) -> Pixels:
    with decoding(), _opened(path) as file:
        if isinstance(file, tifffile.TiffFile):
            pixels = _tiff_colours(file)
        elif isinstance(file, PngImagePlugin.PngImageFile):  # Pillow would drop 8 of 16 bits
            pixels = imagecodecs.png_decode(path.read_bytes())
        else:
            pixels = np.asarray(file if file.mode in ("RGB", "L") else file.convert("RGB"))
    pixels = np.atleast_3d(pixels)
    colours = _eight_bit(pixels[..., : 3 if pixels.shape[2] > 2 else 1])
    if pixels.shape[2] in (2, 4) and pixels[..., -1].any():
        colours[pixels[..., -1] == 0] = 255  # what is transparent is bare glass
    return colours if colours.shape[2] == 3 else colours.repeat(3, axis=2)


def read_values(path: Path) -> np.ndarray:
    """The numbers as they are stored, with any channels last."""
    with decoding(), _opened(path) as file:
        return _tiff_values(file) if isinstance(file, tifffile.TiffFile) else np.asarray(file)


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders raise errors of every kind on a damaged file."""
    try:
        yield
    except Exception as error:
        if isinstance(error, Unreadable) or out_of_memory(error):
            raise
        cause = getattr(error, "strerror", None) or "the file is damaged"
        raise Unreadable(f"unreadable: {cause}") from error


def _opened(path: Path) -> tifffile.TiffFile | ImageFile.ImageFile:
    """By its content, since names are often wrong."""
    with path.open("rb") as file:
        start = file.read(4)
    if start[:2] in (b"II", b"MM"):
        return tifffile.TiffFile(path)
    if start == b"\x89PNG":
        return PngImagePlugin.PngImageFile(path)
    if start[:2] == b"\xff\xd8":
        return JpegImagePlugin.JpegImageFile(path)
    raise Unreadable("unreadable: not a JPEG, PNG or TIFF file")


def _area(series: tifffile.TiffPageSeries) -> int:
    return series.keyframe.imagewidth * series.keyframe.imagelength


def _largest(file: tifffile.TiffFile) -> tifffile.TiffPageSeries:
    return max(file.series, key=_area)


def _planes(file: tifffile.TiffFile) -> int:
    """Thumbnails do not count, and up to four samples of a pixel are its colour."""
    large = (series for series in file.series if _area(series) > 0.3 * _area(_largest(file)))
    colours = _largest(file).keyframe.samplesperpixel
    return sum(series.size // _area(series) for series in large) // (colours if colours <= 4 else 1)


def _tiff_values(file: tifffile.TiffFile) -> np.ndarray:
    series = _largest(file)
    values = series.asarray(maxworkers=1)
    if "S" in series.axes:
        values = np.moveaxis(values, series.axes.index("S"), -1)
    return values.reshape(values.shape[-2 - ("S" in series.axes) :])


def _tiff_colours(file: tifffile.TiffFile) -> np.ndarray:
    page, values, kinds = _largest(file).keyframe, _tiff_values(file), tifffile.PHOTOMETRIC
    if page.photometric == kinds.PALETTE and page.colormap is not None:
        return (page.colormap.T >> 8 * int(page.colormap.max() > 255)).astype(np.uint8)[values]
    if page.photometric == kinds.MINISWHITE:
        return 2**page.bitspersample - 1 - values
    decoded = page.photometric == kinds.YCBCR and page.compression == tifffile.COMPRESSION.JPEG
    if not decoded and page.photometric not in (kinds.RGB, kinds.MINISBLACK):
        raise Unreadable("unreadable: its colours are neither RGB nor grey")
    return values


def _eight_bit(values: np.ndarray) -> Pixels:
    if values.dtype == np.uint8:
        return np.ascontiguousarray(values)
    if values.dtype != np.uint16:
        raise Unreadable(f"unreadable: {values.dtype} pixels; save it with 8 or 16 bits")
    return np.atleast_3d(cv2.convertScaleAbs(values, alpha=255 / _white(values))).astype(np.uint8)


def _white(values: np.ndarray) -> float:
    """Cameras put 8, 10, 12 or 14 bits into 16, and the lamp's white is in their top half.

    Between those halves white rises smoothly, or the slight overshoot of a shading correction
    would darken an image fourfold. Hot pixels and a scale bar do not count.
    """
    step = 1 + max(values.shape) // 500
    bright = np.percentile(values[::step, ::step].max(2), 99.5)
    tops = 2.0 ** np.array([8, 10, 12, 14, 16]) - 1
    return float(np.interp(bright, np.c_[tops / 2, tops].ravel(), tops.repeat(2)))


def _tiff_scale(file: tifffile.TiffFile) -> tuple[float, float]:
    """A pixel's width and height in microns, or zeros."""
    page = _largest(file).keyframe
    if file.ome_metadata:
        said = ElementTree.fromstring(file.ome_metadata).findall(".//{*}Pixels")[0].attrib
        across, down = (
            float(said.get(f"PhysicalSize{axis}", 0))
            * _MICRONS.get(said.get(f"PhysicalSize{axis}Unit", "um"), 0)
            for axis in "XY"
        )
        if across:
            return across, down or across
    if aperio := re.search(r"\|MPP = (\d*\.?\d+)", page.description):
        return float(aperio[1]), float(aperio[1])
    unit = _MICRONS.get((file.imagej_metadata or {}).get("unit", ""))
    if unit and unit <= _MICRONS["mm"]:
        return _plausible(page.resolution, unit, math.inf)
    units = {2: "inch", 3: "cm", 4: "mm", 5: "um"}
    return _plausible(page.resolution, _MICRONS.get(units.get(page.resolutionunit, ""), 0))


def _plausible(
    per_unit: tuple[float, float], microns: float, coarsest: float = _COARSEST
) -> tuple[float, float]:
    across, down = (microns / float(count) if count else 0 for count in per_unit)
    return (across, down) if 0 < across <= coarsest else (0, 0)
