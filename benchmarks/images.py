"""How good the outlines are, and how long they and the features take, in CPU time.

    python3 run.py benchmark images MONUSEG CRIC

MONUSEG holds images/ and masks/ (label images), and CRIC holds images/ and cells.csv. Nuclei are
22 pixels wide in both. The cutoffs were chosen on every other MoNuSeg tile, from the first.
"""

import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from scipy import ndimage, sparse
from skimage import color, feature, filters, measure, segmentation
from timing import show

from cytodiag.images.features import trace
from cytodiag.images.reading import read_image, read_values
from cytodiag.images.segmentation import segmenter

DIAMETER = 22


def watershed(image):
    """scikit-image's usual recipe: threshold the haematoxylin, and split at the necks."""
    haematoxylin = filters.gaussian(color.rgb2hed(image)[..., 0], DIAMETER / 15)
    dark = ndimage.binary_fill_holes(haematoxylin > filters.threshold_otsu(haematoxylin))
    dark = ndimage.binary_opening(dark, iterations=2)
    depth = filters.gaussian(ndimage.distance_transform_edt(dark), DIAMETER / 15)
    peaks = feature.peak_local_max(depth, DIAMETER // 3, 1, exclude_border=False)
    seeds = sparse.coo_array((np.arange(len(peaks)) + 1, peaks.T), dark.shape).toarray()
    labels = segmentation.watershed(-depth, seeds, mask=dark)
    return np.where(np.bincount(labels.ravel())[labels] < DIAMETER**2 / 10, 0, labels)


def network(preparation):
    loaded = segmenter(preparation)
    return lambda image: loaded.outline(image, DIAMETER)[0]


def agreement(truth, found):
    """The aggregated Jaccard index (Kumar et al., 2017) and the panoptic quality."""
    places = [np.unique(labels.ravel(), return_inverse=True)[1] for labels in (truth, found)]
    counts = sparse.coo_array((np.ones(truth.size), places)).toarray()
    shared, true, ours = counts[1:, 1:], counts.sum(1)[1:], counts.sum(0)[1:]
    joint = np.add.outer(true, ours) - shared
    overlap, touched = shared / joint, shared.any(1)
    pairs = np.flatnonzero(touched), overlap[touched].argmax(1)
    unpaired = true[~touched].sum() + np.delete(ours, pairs[1]).sum()
    aji = shared[pairs].sum() / (joint[pairs].sum() + unpaired)
    return aji, 2 * overlap[overlap > 0.5].sum() / sum(overlap.shape)


def timed(function, items):
    start = time.process_time()
    return [function(item) for item in items], time.process_time() - start


def tissue(images, masks, methods):
    for name, method in methods.items():
        found, seconds = timed(method, images)
        scores = np.array([agreement(*pair) for pair in zip(masks, found, strict=True)])
        parts = ("{:.3f} / {:.3f}".format(*own.mean(0)) for own in (scores[::2], scores[1::2]))
        yield name, *parts, f"{1e6 * seconds / sum(mask.size for mask in masks):.3f}"


def smears(folder, methods):
    """A mark is found if it lies in an outline of its own, no more than 4 diameters wide."""
    cells = pd.read_csv(folder / "cells.csv")
    cells = cells[cells.image.str[:3].astype(int) % 4 == 0]  # as training/sources.py holds out
    for name, method in methods.items():
        found, outlines = pd.Series(False, cells.index), 0
        for file, own in cells.groupby("image"):
            labels = method(read_image(folder / "images" / file))
            areas = np.bincount(labels.ravel())
            hit = ndimage.map_coordinates(labels, [own.y, own.x], order=0, mode="nearest")
            alone = ~pd.Series(hit).duplicated().to_numpy()
            found[own.index] = (hit > 0) & alone & (areas[hit] < np.pi * (2 * DIAMETER) ** 2)
            outlines += np.count_nonzero(areas[1:])
        shares = found.mean(), found[cells.bethesda != "NILM"].mean(), found.sum() / outlines
        yield name, f"{len(cells)} in {cells.image.nunique()}", *(f"{s:.0%}" for s in shares)


def features(images, masks):
    pairs = [(m, cv2.cvtColor(i, cv2.COLOR_RGB2GRAY)) for i, m in zip(images, masks, strict=True)]
    five = "area", "perimeter", "eccentricity", "solidity", "intensity_std"
    count = sum(len(np.unique(mask)) - 1 for mask in masks)
    for name, method in {
        "cytodiag, ten features": lambda pair: trace(*pair).features(),
        "scikit-image's regionprops, five": lambda pair: measure.regionprops_table(*pair, five),
    }.items():
        yield name, f"{1000 * timed(method, pairs)[1] / count:.3f}"


def main(monuseg, cric):
    cv2.setNumThreads(1)
    files = sorted((monuseg / "images").iterdir())
    images = [read_image(file) for file in files]
    masks = [read_values(monuseg / "masks" / f"{file.stem}.png") for file in files]
    heads = "Method", "AJI / PQ, tuning tiles", "AJI / PQ, other tiles", "CPU s a megapixel"
    rivals = {"watershed": watershed}
    show("Tissue", heads, tissue(images, masks, {"cytodiag": network("tissue")} | rivals))
    heads = "Method", "Marks in fields", "Found", "Abnormal ones found", "Outlines with a mark"
    show("Smears", heads, smears(cric, {"cytodiag": network("smear")} | rivals))
    show("Features", ("Method", "CPU s for 1,000 nuclei"), features(images, masks))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*map(Path, sys.argv[1:]))
