"""NuInsSeg and CRIC at half size, each image with the maps that the network should give."""

from dataclasses import dataclass

import cv2
import numpy as np
import pandas as pd
from scipy import ndimage
from skimage.draw import polygon

MARGIN = 0.7  # pixels: people draw a little outside the steepest edge


@dataclass
class Source:
    image: np.ndarray
    targets: tuple  # nucleus, depth and way; then the trust in the outline and in the split
    centres: np.ndarray  # where crops should mostly fall
    zoom: float  # makes a typical nucleus about 13 pixels wide


def nuinsseg(folder, random):
    """Each tile as it is, and also with crowded or open nuclei, which the set has few of."""
    sources = []
    for path in sorted((folder / "images").iterdir()):
        image = cv2.imread(path, cv2.IMREAD_COLOR_RGB)
        labels = cv2.imread(folder / "masks" / f"{path.stem}.png", cv2.IMREAD_UNCHANGED)
        crowded = crowd(image, labels, random)
        versions = [(image, labels), crowded, (roughen(image, labels, random), labels)]
        versions.append((roughen(*crowded, random), crowded[1]))
        made = [source(*version, zoom=0.78) for version in versions]
        sources += [made[0], *made] * (1 + (labels.max() > 25))
    return sources


def source(image, labels, zoom, trust=1.0):
    centres = []
    maps = np.zeros((*labels.shape, 4), np.float32)
    trusts = np.ones((*labels.shape, 2), np.float32) * np.atleast_3d(np.float32(trust))
    for box, inside in nuclei(labels):
        depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
        y, x = np.nonzero(inside)
        way = (x.mean() - x) / 8, (y.mean() - y) / 8
        maps[box][inside] = np.c_[np.ones(len(x)), depth[inside] / depth.max(), *way]
        centres.append((box[1].start + x.mean(), box[0].start + y.mean()))
        if not is_single(inside):
            trusts[box][inside, 1] *= 0.1
    image, maps, trusts = (
        cv2.resize(a, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for a in (image, maps, trusts)
    )
    return Source(image, (maps, trusts), np.array(centres) / 2, zoom)


def nuclei(labels):
    for number, box in enumerate(ndimage.find_objects(labels), 1):
        if box:
            yield box, labels[box] == number


def is_single(inside):
    """A shape far from convex is likely a clump that was never split."""
    hull = cv2.convexHull(cv2.findNonZero(inside.view(np.uint8)))
    return inside.sum() > 0.92 * cv2.contourArea(hull)


def crowd(image, labels, random):
    """Paste copies of a tile's nuclei against others, where the split is known for sure."""
    shapes = [(image[box], inside, box) for box, inside in nuclei(labels) if is_single(inside)]
    image, labels = image.copy(), labels.copy()
    for _ in range(4 * len(shapes)):
        (pixels, inside, _), (_, other, at) = (shapes[i] for i in random.choice(len(shapes), 2))
        turns, angle = random.integers(4), random.uniform(0, 2 * np.pi)
        pixels, inside = np.rot90(pixels, turns), np.rot90(inside, turns)
        step = 0.45 * np.add(inside.shape, other.shape) * [np.sin(angle), np.cos(angle)]
        corner = [at[0].start, at[1].start] + np.subtract(other.shape, inside.shape) / 2 + step
        top, left = corner.astype(int)
        box = np.s_[top : top + inside.shape[0], left : left + inside.shape[1]]
        if min(top, left) < 0 or labels[box].shape != inside.shape:
            continue
        if (labels[box][inside] > 0).mean() < 0.12:
            cover = cv2.blur(inside.astype(np.float32), (3, 3), borderType=0)[..., None]
            image[box] = cover * pixels + (1 - cover) * image[box]
            labels[box][inside] = labels.max() + 1
    return image, labels


def roughen(image, labels, random):
    """Clear the chromatin inside a membrane, and put grains and fibres in the cytoplasm."""

    def grain(width):
        field = cv2.GaussianBlur(random.standard_normal(labels.shape, np.float32), (0, 0), width)
        return field / field.std()

    white = max(image.max(), 170)
    density = -np.log(np.maximum(image, 4) / np.float32(white))
    chromatin, gain = grain(random.uniform(0.9, 2.5)), np.zeros(labels.shape, np.float32)
    share = random.uniform(0.3, 1)
    for box, inside in nuclei(labels):
        depth = cv2.distanceTransform(np.pad(inside, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
        if depth.max() > 8 and random.random() < share and is_single(inside):
            rim = random.uniform(2.5, 4.5)
            core = ((depth - rim) / 2.5).clip(0, 1)
            clearing = random.uniform(0.05, 0.3) * chromatin[box] - random.uniform(0, 0.5)
            gain[box] += core * clearing
            y, x = np.indices(inside.shape) - random.uniform(0.3, 0.7, (2, 1, 1)) * np.reshape(
                inside.shape, (2, 1, 1)
            )
            nucleolus = np.hypot(y, x) < random.uniform(-0.3, 0.35) * depth.max()
            gain[box] += core * nucleolus * random.uniform(0.4, 1)
            gain[box] += random.uniform(0, 0.2) * inside * np.exp(-(((depth - rim + 1) / 1.5) ** 2))
    outside = cv2.blur((labels == 0).astype(np.float32), (5, 5))
    fibres = np.exp(-((grain(random.uniform(4, 12)) / 0.25) ** 2))
    fibres *= (grain(12) + 0.5).clip(0, 1) * random.uniform(-0.4, 0.5)
    texture = random.uniform(0, 0.15) * grain(random.uniform(1.2, 4)) - random.uniform(-0.1, 0.3)
    gaps = grain(random.uniform(4, 14)) + 0.3 * grain(2) - random.uniform(0, 2.5)
    gain += outside * ((1 + texture + fibres) * (1 - 0.85 * (1.5 * gaps).clip(0, 1)) - 1)
    density *= np.maximum(1 + gain, 0)[..., None]
    # Red cells and collagen are as dark as nuclei, but take only eosin.
    red = (3 * (grain(random.uniform(3, 7)) - random.uniform(1.6, 3))).clip(0, 1) + abs(fibres)
    density += (outside * red * random.uniform(0, 1))[..., None] * np.float32([0.1, 1, 0.6])
    return (white * np.exp(-density)).astype(np.uint8)


def cric(folder, random):
    """The training fields, with outlines that are traced here around the marked centres."""
    sources = []
    for name, cells in pd.read_csv(folder / "cells.csv").groupby("image"):
        if int(name[:3]) % 4 == 0:  # held out; benchmarks/images.py scores these
            continue
        image = cv2.imread(folder / "images" / name, cv2.IMREAD_COLOR_RGB)
        centres = cells[["x", "y"]].to_numpy()
        labels, trust = traced(image, centres)
        made = source(image, labels, 1.1, trust)
        # Crops fall as often on what only looks like a nucleus: debris, folds and white cells.
        spots = np.argwhere((trust > 0) & (trust < 1))[:, ::-1] / 2
        marks = made.centres.reshape(-1, 2)
        made.centres = np.r_[marks, random.choice(spots, len(marks))]
        sources += [made] * (1 + len(centres) // 12)
    return sources


def traced(image, centres):
    """Labels, and how far to trust each pixel of them."""
    grey = cv2.GaussianBlur(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 1)
    labels, trust = np.zeros(grey.shape, np.uint16), np.ones(grey.shape, np.float32)
    # Some epithelial nuclei have no mark, so an unmarked dark spot is only weak evidence.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (31, 31))
    trust[grey < 0.7 * cv2.morphologyEx(grey, cv2.MORPH_CLOSE, disc)] = 0.6
    for number, centre in enumerate(centres.astype(float), 1):
        first, _ = trace(grey, centre)
        outline, clarity = trace(grey, first.mean(0))
        middle, radius = outline.mean(0), np.linalg.norm(outline - outline.mean(0), axis=1).mean()
        clear = clarity > 0.014 and np.linalg.norm(middle - centre) < 0.55 * radius
        cv2.circle(
            trust, middle.round().astype(int), int(radius + 8) if clear else 26, int(clear), -1
        )
        if clear:
            labels[polygon(outline[:, 1], outline[:, 0], grey.shape)] = number
    return labels, trust


def trace(grey, centre, rays=48, step=0.5):
    """The smooth closed path round a centre on which it gets lighter fastest, and how clearly."""
    angles, radii = np.linspace(0, 2 * np.pi, rays, endpoint=False), np.arange(3, 40, step)
    directions = np.c_[np.cos(angles), np.sin(angles)]
    x, y = (centre + directions[:, None] * radii[:, None]).T
    light = np.log(ndimage.map_coordinates(grey, [y.T, x.T], order=1, mode="nearest") + 40)
    rise = np.gradient(light, step, axis=1)
    # An edge beyond an earlier one is the cell's, and not the nucleus's.
    inner = np.cumsum(light * radii, axis=1) / np.cumsum(radii)
    core = np.median(light[:, :6])
    gain = np.minimum(rise, 0.1) - 0.12 * np.maximum(inner - core - 0.08, 0) - 0.0003 * radii
    jump = np.subtract.outer(np.log(radii), np.log(radii))
    cost, total, choices = 2.5 * jump**2, np.zeros(len(radii)), []
    for ray in np.tile(gain, (3, 1)):  # the middle lap of three closes on itself
        options = total - cost
        choices.append(options.argmax(1))
        total = ray + options.max(1)
    path = [total.argmax()]
    for choice in choices[:0:-1]:
        path.append(choice[path[-1]])
    path = np.array(path[::-1][rays : 2 * rays])
    radius = ndimage.gaussian_filter1d(radii[path], 1, mode="wrap") + MARGIN
    return centre + directions * radius[:, None], np.percentile(rise[range(rays), path], 25)
