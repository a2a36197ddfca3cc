"""Finding nuclei with the networks that ship here. The repository's training/ makes them.

A network says of each pixel whether it is in a nucleus, and which way that one's centre lies. The
pixels that point to one place are one nucleus.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnxruntime
from scipy import ndimage
from scipy.special import expit

from cytodiag.arrays import Floats, Ints
from cytodiag.errors import unknown
from cytodiag.images.reading import Pixels

# These are in the networks' pixels.
NUCLEUS = 13  # an image is resized until a typical nucleus is this wide
TILE, OVERLAP = 768, 64
STEP = 4  # the unit of the way to a centre
REACH = 3  # how near to a centre a pixel must point
LEAST_AREA = 24
LEAST_SPREAD = 0.04  # of colours, so that an empty field's noise is not magnified

Box = tuple[slice, slice]


class Cutoffs(NamedTuple):
    edge: float  # the logit at which a nucleus ends
    votes: float  # the density of pixels pointing to a place that makes it a centre
    confidence: float  # the mean probability that a nucleus needs
    window: int  # colours are standardised within it


CUTOFFS = {"tissue": Cutoffs(0.6, 3.5, 0.79, 513), "smear": Cutoffs(0.0, 2.5, 0.76, 129)}


class Found(NamedTuple):
    box: Box
    inside: np.ndarray
    confidence: float


@dataclass(frozen=True)
class Segmenter:
    preparation: str
    name: str  # changes with the weights, so that tables from other weights are told apart
    session: onnxruntime.InferenceSession

    def outline(
        self, image: Pixels, diameter: float, spread: Callable[..., Iterable[Any]] = map
    ) -> tuple[Ints, float]:
        """A label image, and the mean confidence in its nuclei. `spread` maps over tiles."""
        zoom = NUCLEUS / diameter
        tiles = product(*(_spans(length, zoom) for length in image.shape[:2]))
        labels, confidences = np.zeros(image.shape[:2], np.int32), []
        for nuclei in spread(lambda tile: list(self._in_tile(image, zoom, *tile)), tiles):
            for box, inside, confidence in nuclei:
                free = inside & (labels[box] == 0)
                if np.count_nonzero(free) > 0.7 * np.count_nonzero(inside):  # or two tiles saw it
                    confidences.append(confidence)
                    labels[box][free] = len(confidences)
        return labels, float(np.mean(confidences)) if confidences else 0.0

    def _in_tile(self, image: Pixels, zoom: float, rows: slice, columns: slice) -> Iterator[Found]:
        """The nuclei whose middle is in the tile or just beside it, each seen whole."""
        overlap, near = round(OVERLAP / zoom), NUCLEUS / zoom
        top, left = max(rows.start - overlap, 0), max(columns.start - overlap, 0)
        seen = image[top : rows.stop + overlap, left : columns.stop + overlap]
        if min(seen.shape[:2]) * zoom < 4:
            return
        maps = self.maps(seen, zoom)
        for box, inside, confidence in separate(maps, seen.shape, zoom, CUTOFFS[self.preparation]):
            y, x = (
                slice(s.start + by, s.stop + by) for s, by in zip(box, (top, left), strict=True)
            )
            if all(
                own.start - near <= (span.start + span.stop) / 2 < own.stop + near
                for span, own in ((y, rows), (x, columns))
            ):
                yield Found((y, x), inside, confidence)

    def maps(self, image: Pixels, zoom: float) -> Floats:
        """(4, rows, columns): the logits of nucleus and of depth, and the way across and down."""
        shrink = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
        x = cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=shrink) / np.float32(255)
        height, width = x.shape[:2]
        window = (CUTOFFS[self.preparation].window,) * 2
        mean = cv2.blur(x, window)
        squares = cv2.transform(x * x, np.ones((1, 3)) / 3)
        variance = cv2.blur(squares, window) - cv2.transform(mean * mean, np.ones((1, 3)) / 3)
        planes = np.array(cv2.split(x - mean)) / (np.sqrt(variance.clip(0)) + LEAST_SPREAD)
        padded = np.pad(planes, ((0, 0), (0, -height % 8), (0, -width % 8)), "symmetric")
        return self.session.run(None, {"image": padded[None]})[0][0, :, :height, :width]


@cache
def segmenter(preparation: str) -> Segmenter:
    if preparation not in CUTOFFS:
        raise unknown("preparation", preparation, CUTOFFS)
    weights = (Path(__file__).with_name("networks") / f"{preparation}.onnx").read_bytes()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # images and tiles run side by side instead
    options.enable_mem_pattern = False  # it would keep a block for each size of tile
    session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
    checksum = hashlib.sha256(weights + repr(CUTOFFS[preparation]).encode()).hexdigest()
    return Segmenter(preparation, f"{preparation}-{checksum[:6]}", session)


def _spans(length: int, zoom: float) -> list[slice]:
    count = int(np.ceil(length * zoom / TILE))
    return [slice(length * n // count, length * (n + 1) // count) for n in range(count)]


def separate(maps: Floats, shape: tuple[int, ...], zoom: float, cut: Cutoffs) -> Iterator[Found]:
    """The nuclei in a network's maps, at the size of the image."""
    logit = cv2.GaussianBlur(maps[0], (5, 5), 0.7)
    owners = _owners(maps, logit > cut.edge, cut.votes)
    areas = np.bincount(owners.ravel())
    confidences = np.bincount(owners.ravel(), expit(logit).ravel()) / np.maximum(areas, 1)
    for number, box in enumerate(ndimage.find_objects(owners), 1):
        if areas[number] < LEAST_AREA or confidences[number] < cut.confidence:
            continue
        y, x = (slice(max(span.start - 2, 0), span.stop + 2) for span in box)
        # Positive inside. Enlarging this, and not the labels, places the edge between pixels.
        own = cv2.GaussianBlur((owners[y, x] == number).astype(np.float32), (5, 5), 0.9)
        level = np.minimum(logit[y, x] - cut.edge, 10 * (own - 0.4))
        top, left = int(y.start / zoom), int(x.start / zoom)
        bottom, right = min(int(y.stop / zoom), shape[0]), min(int(x.stop / zoom), shape[1])
        back = np.array(
            [
                [zoom, 0, (left + 0.5) * zoom - 0.5 - x.start],
                [0, zoom, (top + 0.5) * zoom - 0.5 - y.start],
            ]
        )
        flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (right - left, bottom - top)
        level = cv2.warpAffine(level, back, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
        pieces, _ = cv2.findContours(
            (level > 0).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
        )
        if pieces:
            inside = np.zeros(level.shape, np.uint8)
            cv2.drawContours(inside, [max(pieces, key=cv2.contourArea)], 0, 1, cv2.FILLED)
            yield Found(np.s_[top:bottom, left:right], inside.view(bool), confidences[number])


def _owners(maps: Floats, nuclear: np.ndarray, least_votes: float) -> Ints:
    """For each pixel, the number of the centre that it points to, or 0."""
    height, width = nuclear.shape
    start = y, x = np.nonzero(nuclear)
    exact_y, exact_x = y.astype(float), x.astype(float)
    for _ in range(2):  # the way is surer from near the centre
        exact_y, exact_x = exact_y + STEP * maps[3, y, x], exact_x + STEP * maps[2, y, x]
        y = exact_y.round().clip(0, height - 1).astype(int)
        x = exact_x.round().clip(0, width - 1).astype(int)
    votes = np.bincount(y * width + x, minlength=nuclear.size).reshape(nuclear.shape)
    elsewhere = cv2.GaussianBlur(votes.astype(np.float32), (0, 0), 0.8) < least_votes
    distance, nearest = cv2.distanceTransformWithLabels(elsewhere.view(np.uint8), cv2.DIST_L2, 3)
    owners = np.zeros(nuclear.shape, np.int32)
    owners[start] = nearest[y, x] * (distance[y, x] <= REACH)
    return owners
