"""The ten features of a nucleus, after Street, Wolberg and Mangasarian, "Nuclear feature
extraction for breast tumor diagnosis" (1993). Their own scaling of four of them is unknown.

An outline is POINTS complex numbers, x + iy, evenly spaced along it.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy import ndimage

from cytodiag.arrays import Bools, Floats, Ints

POINTS = 64
LEAST_PIXELS = 10  # a smaller speck has no shape
DENT = 0.03  # a point is concave if it lies this share of the radius inside the hull
_FINE = 3  # edges are traced at this many times the resolution
# Waves that are shorter than a sixteenth of the outline are mostly the pixels' steps.
_KEPT = np.interp(abs(np.fft.fftfreq(POINTS, 1 / POINTS)), [8, 16], [1, 0])


@dataclass(frozen=True)
class Nuclei:
    outlines: np.ndarray  # (nuclei, POINTS)
    texture: Floats
    on_border: Bools

    def features(self, pixel_size: float = 1.0) -> Floats:
        """(nuclei off the border, 10), in the order of `SHAPES`."""
        whole = self.outlines[~self.on_border] * pixel_size
        parts = [_shapes(whole[at : at + 500]) for at in range(0, len(whole), 500)]
        return np.insert(np.vstack([np.empty((0, 9)), *parts]), 1, self.texture[~self.on_border], 1)


def trace(labels: Ints, grey: np.ndarray) -> Nuclei:
    outlines, texture, on_border, areas = [], [], [], []
    height, width = labels.shape
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        if box is None:
            continue
        inside, (y, x) = (labels[box] == number).view(np.uint8), box
        if (area := cv2.countNonZero(inside)) < LEAST_PIXELS:
            continue
        outline, area = _outline(inside, area)
        outlines.append(outline + complex(x.start, y.start))
        texture.append(cv2.meanStdDev(grey[box], mask=inside)[1][0, 0])
        on_border.append(0 in (y.start, x.start, height - y.stop, width - x.stop))
        areas.append(area)
    smooth = np.fft.ifft(np.fft.fft(np.reshape(outlines, (-1, POINTS))) * _KEPT)
    # Smoothing shrinks an outline a little, so each gets the area of its pixels back.
    centres = smooth.mean(1, keepdims=True)
    growth = np.sqrt(areas / np.maximum(abs(_area(smooth)), 1))[:, None]
    return Nuclei(
        centres + (smooth - centres) * growth, np.array(texture), np.array(on_border, bool)
    )


def summarise(features: Floats) -> Floats:
    """Each feature's mean, then its standard error, then the mean of its three largest."""
    count, unknown = len(features), np.full(features.shape[1], np.nan)
    if not count:
        return np.tile(unknown, 3)
    error = features.std(0, ddof=1) / np.sqrt(count) if count > 1 else unknown
    return np.r_[features.mean(0), error, np.sort(features, 0)[-3:].mean(0)]


def _outline(inside: np.ndarray, area: int) -> tuple[np.ndarray, int]:
    """The outer edge of the largest piece, and the pixels that it holds."""
    padded = cv2.copyMakeBorder(inside, 2, 2, 2, 2, cv2.BORDER_CONSTANT)
    edges, _ = cv2.findContours(padded, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    if len(edges) > 1:  # it has holes or crumbs
        padded[:] = 0
        cv2.drawContours(padded, [max(edges, key=cv2.contourArea)], 0, 1, cv2.FILLED)
        area = cv2.countNonZero(padded)
    soft = cv2.resize(cv2.GaussianBlur(padded * 255, (3, 3), 0.6), None, fx=_FINE, fy=_FINE)
    edges, _ = cv2.findContours(
        (soft > 110).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
    )
    edge = (max(edges or [np.zeros((1, 1, 2))], key=len)[::_FINE, 0] + 0.5) / _FINE - 2.5
    points = edge.view(complex)[:, 0]
    points = np.concatenate([points, points[:1]])
    along = np.concatenate([[0], abs(points[1:] - points[:-1]).cumsum()])
    return np.interp(np.arange(POINTS) * (along[-1] / POINTS), along, points), area


def _shapes(outlines: np.ndarray) -> Floats:
    """All but the texture."""
    z = outlines - outlines.mean(1, keepdims=True)
    # Start at the farthest point, which is on the hull.
    z = np.take_along_axis(z, (abs(z).argmax(1)[:, None] + np.arange(POINTS)) % POINTS, 1)
    radii, area = abs(z), np.maximum(abs(_area(z)), 1e-9)
    radius, rulers = np.maximum(radii.mean(1), 1e-9), np.array([1, 2, 4, 8])
    # The coastline: the longer the ruler, the shorter a ragged outline.
    lengths = np.array([abs(z - np.roll(z, n, 1)).sum(1) / n for n in rulers]) + 1e-9
    perimeter = lengths[0]
    between = (np.roll(radii, 1, 1) + np.roll(radii, -1, 1)) / 2
    hull, depth = _hull(z)
    return np.c_[
        radius,
        perimeter,
        area,
        abs(radii - between).sum(1) / perimeter,
        perimeter**2 / (4 * np.pi * area) - 1,
        (1 - area / np.maximum(hull, 1e-9)).clip(0).round(12),
        (depth > DENT * radius[:, None]).mean(1),
        _asymmetry(z),
        -np.polyfit(np.log(rulers), np.log(lengths), 1)[0],
    ]


def _area(z: np.ndarray) -> Floats:
    return (z.conj() * np.roll(z, -1, 1)).imag.sum(1) / 2


def _hull(z: np.ndarray) -> tuple[Floats, Floats]:
    """The convex hull's area, and how deep each point lies under the chord that spans it."""
    corner = np.zeros(z.shape, bool)
    for own, points in zip(corner, np.dstack([z.real, z.imag]).astype(np.float32), strict=True):
        own[cv2.convexHull(points, returnPoints=False)] = True
    places = np.arange(POINTS)
    before = np.maximum.accumulate(np.where(corner, places, 0), 1)
    after = np.minimum.accumulate(np.where(corner, places, POINTS)[:, ::-1], 1)[:, ::-1] % POINTS
    start, end = np.take_along_axis(z, before, 1), np.take_along_axis(z, after, 1)
    depth = abs(((z - start) * (end - start).conj()).imag) / (abs(end - start) + 1e-12)
    return abs(_area(start)), depth


def _asymmetry(z: np.ndarray, cuts: int = 12) -> Floats:
    """How unequally the long axis divides the chords across it; 0 for a mirror image."""
    z = (z * np.exp(-0.5j * np.angle((z**2).sum(1, keepdims=True)))).astype(np.complex64)
    x, y = z.real, z.imag
    shares = (np.arange(cuts, dtype=np.float32)[:, None, None] + 0.5) / cuts
    beyond = x - x.min(1, keepdims=True) - shares * np.ptp(x, axis=1, keepdims=True) > 0
    cut, nucleus, point = np.nonzero(beyond != np.roll(beyond, -1, 2))
    here, there = z[nucleus, point], z[nucleus, (point + 1) % POINTS]
    at = x.min(1)[nucleus] + shares.ravel()[cut] * np.ptp(x, axis=1)[nucleus]
    crossing = y[nucleus, point] + (at - here.real) * (there - here).imag / (there - here).real
    top, bottom = np.zeros((2, cuts, len(z)))
    np.maximum.at(top, (cut, nucleus), crossing.astype(float))
    np.minimum.at(bottom, (cut, nucleus), crossing.astype(float))
    return abs(top + bottom).sum(0) / ((top - bottom).sum(0) + 1e-12)
