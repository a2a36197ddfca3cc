"""Outlines from other tools, as label images or QuPath's GeoJSON, and ours as label images."""

import io
import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import tifffile
from scipy import ndimage
from skimage import draw, measure

from cytodiag.arrays import Floats, Ints
from cytodiag.errors import InputError
from cytodiag.images.reading import Unreadable, decoding, listed, read_header, read_values
from cytodiag.phrases import listing

REGION = 3  # a region is over this many times as wide as the nuclei in it
_GEOJSON = (".geojson", ".json")
_ENDING = r"(?i)(\.(ome|jpe?g|png|tiff?))?([-_ ](cp_masks|masks?|labels?))?(\.ome)?$"


def find_masks(folder: Path, images: Sequence[Path]) -> dict[Path, Path]:
    """Each image's file of outlines, where it has one."""
    named = defaultdict(list)
    for file in listed(folder, (".png", ".tif", ".tiff", *_GEOJSON)):
        for name in {file.stem, re.sub(_ENDING, "", file.stem)}:
            named[name].append(file)
    found = {}
    for image in images:
        files = named[image.stem] or named[image.stem.removesuffix(".ome")]
        files = [file for file in files if file.resolve() != image.resolve()]
        if len(files) > 1:
            names = listing(file.name for file in files)
            raise InputError(f"{image.name} has several files of outlines: {names}. Keep one.")
        if files:
            found[image] = files[0]
    if not found:
        stem = images[0].stem
        raise InputError(
            f"No file in {folder} holds an image's outlines. Those of {images[0].name} would be "
            f"{stem}.png, {stem}.tif or {stem}.geojson."
        )
    return found


def read_mask(path: Path, shape: tuple[int, ...]) -> Ints:
    """A number from 1 for each nucleus, on 0."""
    try:
        if path.suffix.lower() in _GEOJSON:
            with decoding():
                return _drawn(json.loads(path.read_bytes()), shape)
        read_header(path)
        values = read_values(path)
        if values.shape[:2] != shape:
            sizes = (f"{width} x {height}" for height, width, *_ in (values.shape, shape))
            raise Unreadable("{} pixels, where the image has {}".format(*sizes))
        return _numbered(values)
    except (Unreadable, InputError) as error:
        raise Unreadable(f"outlines in {path.name}: {error}") from error


def label_file(stem: str, labels: Ints) -> tuple[str, bytes]:
    if labels.max() < 2**16:
        return f"{stem}.png", bytes(imagecodecs.png_encode(labels.astype(np.uint16), level=1))
    tifffile.imwrite(content := io.BytesIO(), labels, compression="zlib")  # too many for a PNG
    return f"{stem}.tif", content.getvalue()


def _numbered(values: np.ndarray) -> Ints:
    """One value may mark many nuclei: in a binary mask, or where labels were cut to 8 bits."""
    if values.ndim == 3:  # a colour for each nucleus
        colours = values[..., : 3 if values.shape[2] > 2 else 1]
        values = colours @ 256 ** np.arange(colours.shape[2])
    if values.dtype.kind == "f" and np.any(values != np.round(values)):
        raise Unreadable("its values are not whole numbers")
    values = values.astype(np.int64).clip(0)
    pieces = measure.label(values)
    boxes, areas = ndimage.find_objects(pieces), np.bincount(pieces.ravel())
    if areas[0] < pieces.size / 100:
        raise Unreadable("it has no background of zeros")
    if np.median(areas) < 4 and len(areas) > 2 * measure.label(values > 0).max() + 1:
        raise Unreadable("its edges are blurred, as by JPEG or resizing; export it again")
    owners = np.zeros(len(areas), np.int64)
    owners[pieces] = values
    shared = defaultdict(list)
    for piece in range(1, len(areas)):
        shared[owners[piece]].append(piece)
    numbers = np.arange(len(areas), dtype=np.int32)
    for own in shared.values():
        if len(shared) > 1 and 1 < len(own) < 8:
            edges = [[(s.start, s.stop) for s in boxes[piece - 1]] for piece in own]
            if np.ptp(edges, axis=(0, 2)).prod() < 5 * areas[own].sum():
                numbers[own] = own[0]  # one nucleus, which a neighbour has cut in two
    return np.unique(numbers, return_inverse=True)[1].astype(np.int32)[pieces]


def _drawn(content: Any, shape: tuple[int, ...]) -> Ints:
    objects = content if isinstance(content, list) else content.get("features", [content])
    # Beside detections, an annotation is the region in which they were sought.
    chosen = [o for o in objects if _kind(o) in ("detection", "cell")] or objects
    labels = np.zeros(shape, np.int32)
    # QuPath counts from a pixel's corner.
    rings = [np.transpose(ring)[:2] - 0.5 for own in chosen for ring in _rings(own)]
    for number, (x, y) in enumerate(_without_regions(rings), 1):
        if x.max() > 1.1 * shape[1] + 50 or y.max() > 1.1 * shape[0] + 50:
            raise Unreadable("they lie outside the image; are they a whole slide's?")
        labels[draw.polygon(y, x, shape)] = number
    if chosen and not labels.any():
        raise Unreadable("it has no polygon of a nucleus")
    return labels


def _rings(feature: dict[str, Any]) -> list[Any]:
    """The outer edge of each piece, since one merged annotation may hold all the nuclei."""
    is_cell = _kind(feature) == "cell" or "nucleusGeometry" in feature
    geometry = feature.get("nucleusGeometry" if is_cell else "geometry", feature) or {}
    form, corners = geometry.get("type", ""), geometry.get("coordinates", [])
    pieces = {"Polygon": [corners], "MultiPolygon": corners}.get(form, [])
    return [rings[0] for rings in pieces if rings]


def _without_regions(rings: list[Floats]) -> list[Floats]:
    """Where nuclei were drawn by hand, the region around several of them is an annotation too."""
    middles = np.reshape([ring.mean(1) for ring in rings], (-1, 2))
    widths = np.array([np.ptp(ring, axis=1).max() for ring in rings])

    def is_region(ring: Floats, width: float) -> bool:
        smaller = middles[widths < width / REGION]
        return len(smaller) > 1 and measure.points_in_poly(smaller, ring.T).sum() > 1

    usual = np.percentile(widths, 50, method="lower") if rings else 0
    return [
        ring
        for ring, width in zip(rings, widths, strict=True)
        if not (width > REGION * usual and is_region(ring, width))
    ]


def _kind(feature: dict[str, Any]) -> str:
    said = feature.get("properties") or {}
    before = {"PathCellObject": "cell", "PathDetectionObject": "detection"}  # QuPath 0.2
    return (
        said.get("objectType") or said.get("object_type") or before.get(feature.get("id", ""), "")
    )
