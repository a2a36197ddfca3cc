"""Images, outlines and label sheets as people save them."""

import json

import imagecodecs
import numpy as np
import pandas as pd
import pytest
import tifffile
from PIL import Image
from skimage import draw

from cytodiag import InputError
from cytodiag.images.labels import read_labels
from cytodiag.images.masks import find_masks, label_file, read_mask
from cytodiag.images.reading import Unreadable, read_header, read_image

RGB = np.random.default_rng(0).integers(0, 256, (40, 50, 3), np.uint8)
GREY, DEEP = RGB[..., 0], RGB.astype(np.uint16) * 257
OPAQUE = np.dstack([RGB, np.full_like(GREY, 255)])


def png(values):
    return lambda path: path.write_bytes(imagecodecs.png_encode(np.ascontiguousarray(values)))


def tiff(values, **how):
    return lambda path: tifffile.imwrite(path, values, **how)


def pillow(form, mode="RGB", **how):
    return lambda path: Image.fromarray(RGB).convert(mode).save(path, form, **how)


@pytest.mark.parametrize(
    ("save", "expected"),
    [
        (png(RGB), RGB),
        (png(DEEP), RGB),
        (png(OPAQUE), RGB),
        (png(DEEP[..., 0]), GREY),
        (pillow("png", "P"), np.asarray(Image.fromarray(RGB).convert("P").convert("RGB"))),
        (pillow("tiff", "P"), np.asarray(Image.fromarray(RGB).convert("P").convert("RGB"))),
        (tiff(RGB, compression="lzw"), RGB),
        (tiff(DEEP, byteorder=">", bigtiff=True), RGB),
        (tiff((DEEP >> 4), tile=(16, 16)), RGB),
        (tiff(np.moveaxis(RGB, 2, 0), photometric="rgb", planarconfig="separate"), RGB),
        (tiff(RGB[None, None], photometric="rgb"), RGB),
        (tiff(OPAQUE), RGB),
        (tiff(GREY), GREY),
        (tiff(255 - GREY, photometric="miniswhite"), GREY),
    ],
)
def test_every_form_gives_the_same_pixels(tmp_path, save, expected):
    save(path := tmp_path / "wrongly named.jpg")
    assert read_header(path).pixel_size is None
    assert read_image(path).shape == RGB.shape
    assert (read_image(path) == np.atleast_3d(expected)).all()


@pytest.mark.parametrize(
    ("save", "microns"),
    [
        (tiff(RGB, ome=True, metadata={"PhysicalSizeX": 0.25, "PhysicalSizeY": 0.25}), 0.25),
        (tiff(RGB, ome=True, metadata={"PhysicalSizeX": 250, "PhysicalSizeXUnit": "nm"}), 0.25),
        (tiff(RGB, imagej=True, resolution=(4, 4), metadata={"unit": "micron"}), 0.25),
        (tiff(RGB, resolution=(40_000, 40_000), resolutionunit="centimeter"), 0.25),
        (pillow("png", dpi=(101_600, 101_600)), 0.25),
        (pillow("jpeg", dpi=(50_800, 50_800)), 0.5),
        (tiff(RGB, description="Aperio Image Library|AppMag = 40|MPP = 0.2520"), 0.252),
        (tiff(RGB, ome=True, metadata={"PhysicalSizeX": 25_400 / 300}), None),
        (pillow("jpeg", dpi=(300, 300)), None),
        (tiff(RGB, resolution=(72, 72), resolutionunit="inch"), None),
    ],
)
def test_the_pixel_size_is_the_microscopes_and_never_a_printers(tmp_path, save, microns):
    save(path := tmp_path / "a.tif")
    assert read_header(path).pixel_size == pytest.approx(microns)


def test_a_hot_pixel_or_an_overshoot_does_not_darken_twelve_bits(tmp_path):
    hot = DEEP >> 4
    hot[0, 0] = 65_535
    tifffile.imwrite(path := tmp_path / "a.tif", hot)
    assert (read_image(path)[1:] == RGB[1:]).all()
    tifffile.imwrite(path, ((DEEP >> 4) * 1.02).astype(np.uint16))
    assert read_image(path).mean() == pytest.approx(RGB.mean(), rel=0.05)


def test_a_thumbnail_is_no_stack(tmp_path):
    with tifffile.TiffWriter(path := tmp_path / "a.tif") as file:
        file.write(RGB[::3, ::3])
        file.write(RGB)
    assert read_header(path).pixels == 2000
    assert (read_image(path) == RGB).all()


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("a.svs", tiff(RGB), "whole slide. Export regions"),
        ("a.tif", tiff(np.stack([RGB] * 4), photometric="rgb"), "stack of 4 .* Save one plane"),
        ("a.tif", tiff(np.stack([GREY] * 3), imagej=True), "stack of 3"),
        ("a.tif", tiff(None, shape=(12_000, 9000), dtype="u1"), "limit is 100 megapixels"),
    ],
)
def test_refusals_name_the_way_on(tmp_path, name, save, message):
    save(tmp_path / name)
    with pytest.raises(InputError, match=message):
        read_header(tmp_path / name)


@pytest.mark.parametrize("save", [png(RGB), pillow("jpeg"), tiff(RGB), tiff(GREY / 2)])
@pytest.mark.parametrize("kept", [0, 6, 900])
def test_a_cut_file_is_unreadable(tmp_path, save, kept):
    save(path := tmp_path / "a.tif")
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(Unreadable):
        read_image(path)


def squares(across):
    numbers = np.arange(1, across**2 + 1, dtype=np.int32).reshape(across, across)
    return np.kron(numbers, np.pad(np.ones((3, 3), np.int32), ((1, 0), (1, 0))))


@pytest.mark.parametrize(
    "stored",
    [
        lambda labels: labels.astype(np.float32),
        lambda labels: labels * 1_000_000,
        lambda labels: labels > 0,
        lambda labels: labels.clip(0, 255).astype(np.uint8),
        lambda labels: np.where(labels, labels % 255 + 1, 0).astype(np.uint8),
        lambda labels: np.dstack([labels % 256, labels // 256, labels * 0]).astype(np.uint8),
    ],
)
def test_a_mask_keeps_every_nucleus_however_it_is_numbered(tmp_path, stored):
    labels = squares(20)
    tifffile.imwrite(tmp_path / "a.tif", stored(labels))
    assert (read_mask(tmp_path / "a.tif", labels.shape) == labels).all()


def test_a_blurred_mask_is_refused_and_a_speckled_one_is_not(tmp_path):
    mask = np.zeros((60, 60), np.uint8)
    mask[draw.disk((30, 30), 12)] = 255
    Image.fromarray(mask).resize((90, 90)).save(path := tmp_path / "a.png")
    with pytest.raises(Unreadable, match="blurred"):
        read_mask(path, (90, 90))
    mask[2, ::3] = np.arange(1, 21)
    Image.fromarray(mask).save(path)
    assert read_mask(path, mask.shape).max() == 21


def test_more_labels_than_a_png_holds(tmp_path):
    name, content = label_file("a", labels := squares(257))
    (tmp_path / name).write_bytes(content)
    assert (name, read_mask(tmp_path / name, labels.shape).max()) == ("a.tif", 257**2)


def box(low, high):
    ring = [[low, low], [high, low], [high, high], [low, high], [low, low]]
    return {"type": "Polygon", "coordinates": [ring]}


NUCLEI = [box(low, low + 5) for low in (5, 15, 25)]


@pytest.mark.parametrize(
    "objects",
    [
        [{"geometry": own} for own in (*NUCLEI, box(2, 38))],
        [{"geometry": {"type": "MultiPolygon", "coordinates": [n["coordinates"] for n in NUCLEI]}}],
        [{"geometry": box(2, 38), "nucleusGeometry": own} for own in NUCLEI],
    ],
    ids=["drawn inside a region", "merged", "cells without a type"],
)
def test_each_drawn_nucleus_is_one_and_nothing_else_is(tmp_path, objects):
    (path := tmp_path / "a.geojson").write_text(json.dumps(objects))
    assert np.bincount(read_mask(path, (40, 50)).ravel())[1:].tolist() == [25, 25, 25]


def test_qupaths_cells_give_their_nuclei_and_not_their_region(tmp_path):
    bow_tie = {"type": "Polygon", "coordinates": [[[30, 2], [40, 12], [40, 2], [30, 12]]]}
    objects = [
        {"geometry": box(0, 40), "properties": {"objectType": "annotation"}},
        {
            "geometry": box(2, 20),
            "nucleusGeometry": box(5, 10),
            "properties": {"objectType": "cell"},
        },
        {"geometry": bow_tie, "properties": {"objectType": "detection"}},
    ]
    (path := tmp_path / "a.geojson").write_text(json.dumps({"features": objects}), "utf-8-sig")
    labels = read_mask(path, (40, 50))
    assert (labels[5:10, 5:10] == 1).all()
    assert np.bincount(labels.ravel())[1:] == pytest.approx([25, 55], rel=0.1)
    path.write_text(json.dumps([{"geometry": box(5000, 5010)}]))
    with pytest.raises(Unreadable, match="outside the image"):
        read_mask(path, (40, 50))


def test_masks_are_found_under_the_names_that_tools_give(tmp_path):
    for name in "a.png", "b_cp_masks.png", "c.jpg.geojson", "d-labels.tif":
        (tmp_path / name).touch()
    found = find_masks(tmp_path, [tmp_path / f"{stem}.jpg" for stem in "abcde"])
    assert [mask.name[0] for mask in found.values()] == [*"abcd"]


def test_labels_are_joined_by_name_and_keep_their_text(tmp_path):
    lines = ["Image;patient;size", "C:\\scans\\B.JPG;007;1,5", "7;008;2,25", "gone.jpg;009;3,5"]
    (sheet := tmp_path / "labels.csv").write_text("\n".join(lines))
    joined = read_labels(sheet, ["007.jpg", "b.jpg", "new.jpg"], notes := [])
    assert joined.fillna("").to_numpy().tolist() == [["008", "2.25"], ["007", "1.5"], ["", ""]]
    assert "new.jpg" in notes[-2] and "gone.jpg" in notes[-1]
    by_stem = pd.DataFrame({"image": ["a"], "ill": ["yes"]})
    assert read_labels(by_stem, ["a.ome.tif"], []).ill[0] == "yes"


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ({"file": ["a.jpg"]}, "needs a column 'image'"),
        ({"image": ["a.jpg", "A.jpg"]}, "a.jpg twice"),
        ({"image": ["a"]}, "could be a.jpg, a.png"),
        ({"image": ["b.jpg"]}, "names none of the images"),
        ({"image": ["a.jpg"], "Nuclei": [3]}, "writes 'Nuclei' itself"),
    ],
)
def test_labels_that_cannot_be_joined(sheet, message):
    with pytest.raises(InputError, match=message):
        read_labels(pd.DataFrame(sheet), ["a.jpg", "a.png"], [])
