"""`measure`, on the fields in examples/ and on made-up ones."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from PIL import Image
from scipy import ndimage
from skimage import draw

import cytodiag
from cytodiag import InputError
from cytodiag.cli import app
from cytodiag.data.measured import NUCLEAR
from cytodiag.images import batch, segmentation
from cytodiag.images.reading import read_image, read_values

PAP = Path(__file__).parents[2] / "examples" / "pap"
# The nuclei that CRIC marks in 004.jpg, as (x, y).
MARKS = [(480, 297), (218, 318), (231, 378), (119, 349), (588, 225), (278, 141),
         (85, 177), (320, 163), (265, 175), (249, 166), (216, 169), (232, 144),
         (206, 149), (170, 153), (180, 183), (150, 183)]  # fmt: skip


def section(across=6, seed=0):
    """Purple ellipses on pink, about 22 pixels wide, and their labels."""
    random, labels = np.random.default_rng(seed), np.zeros((50 * across + 10,) * 2, np.int32)
    for number, place in enumerate(np.ndindex(across, across), 1):
        centre = 30 + 50 * np.array(place) + random.uniform(-7, 7, 2)
        labels[draw.ellipse(*centre, 13, 10, rotation=random.uniform(0, 3))] = number
    image = np.where(labels[..., None], [85.0, 50, 130], [225.0, 170, 205])
    image = ndimage.gaussian_filter(image + random.normal(0, 12, image.shape), (1, 1, 0))
    return image.astype(np.uint8), labels


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "images").mkdir()
    for seed, name in enumerate(["a.png", "b.tif"]):
        Image.fromarray(section(seed=seed)[0]).save(folder / name)
    return folder


@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_known_nuclei_in_microns(tmp_path, mode):
    Image.fromarray(section()[0][:, 30:]).convert(mode).save(tmp_path / "a.png")
    row = cytodiag.measure(tmp_path, pixel_size=0.25).iloc[0]
    assert (row.image, row.nuclei, row.border_nuclei, row.image_flags) == ("a.png", 30, 6, "")
    assert row.nucleus_area_mean == pytest.approx(np.pi * 13 * 10 / 16, rel=0.2)


def test_tiles_cut_no_nucleus_and_count_none_twice(monkeypatch):
    image, truth = section(12)
    whole, _ = segmentation.segmenter("tissue").outline(image, 22)
    monkeypatch.setattr(segmentation, "TILE", 100)
    tiled, _ = segmentation.segmenter("tissue").outline(image, 22)
    assert whole.max() == tiled.max() == 144
    centres = np.array(ndimage.center_of_mass(truth > 0, truth, range(1, 145)), int)
    areas = [np.bincount(own.ravel())[own[*centres.T]] for own in (whole, tiled)]
    assert areas[0] == pytest.approx(areas[1], rel=0.1)


def test_cores_change_nothing(folder, monkeypatch):
    monkeypatch.setattr(segmentation, "TILE", 100)
    steps = []
    alone = cytodiag.measure(folder, jobs=1, progress=lambda *step: steps.append(step))
    monkeypatch.setattr(batch, "LARGE", 1)
    assert cytodiag.measure(folder, jobs=3).equals(alone)
    assert steps == [(0, 2), (1, 2), (2, 2)]


@pytest.mark.parametrize("preparation", ["tissue", "smear"])
def test_an_empty_field_has_no_nuclei(tmp_path, preparation):
    random = np.random.default_rng(0)
    lamp = np.exp(-np.square(np.indices((300, 300)) / 300 - 0.5).sum(0))[..., None]
    fields = [np.full((300, 300, 3), level) for level in (0, 255)] + [np.ones((1, 1, 3))]
    fields += [random.normal(235 * lamp, noise, (300, 300, 3)) for noise in (2, 8, 25)]
    for number, field in enumerate(fields):
        Image.fromarray(field.clip(0, 255).astype(np.uint8)).save(tmp_path / f"{number}.jpg")
    table = cytodiag.measure(tmp_path, preparation=preparation)
    assert not table[["nuclei", "border_nuclei"]].any(axis=None)
    assert table.image_flags.str.startswith("no nuclei").all()
    assert table[[*NUCLEAR]].isna().all(axis=None)


def test_the_nuclei_that_cric_marks_in_a_field_are_found():
    marks = np.array(MARKS)
    image = read_image(PAP / "images" / "004.jpg")
    labels, _ = segmentation.segmenter("smear").outline(image, 11)
    assert len({*labels[marks[:, 1], marks[:, 0]]} - {0}) >= 0.8 * len(marks)
    assert labels.max() < 2 * len(marks)


def test_the_stain_tells_the_preparation(folder):
    smears = cytodiag.measure([PAP / "images" / name for name in ("004.jpg", "108.jpg")])
    assert smears.measured_with[0].startswith("segmenter=smear")
    assert cytodiag.measure(folder).measured_with[0].startswith("segmenter=tissue")


def test_the_command_flags_a_bad_file_and_goes_on(folder, tmp_path):
    (folder / "c.jpg").write_text("not an image")
    (folder / "._a.png").write_text("a Mac's litter")
    (labels := tmp_path / "labels.csv").write_text("image,patient\nb.tif,007\nc.jpg,008\n")
    done = CliRunner().invoke(app, ["measure", str(folder), "--labels", str(labels)])
    table = pd.read_csv(io.StringIO(done.stdout), dtype=str).fillna("")
    assert table[["image", "patient", "nuclei"]].to_numpy().tolist() == [
        ["a.png", "", "36"],
        ["b.tif", "007", "36"],
        ["c.jpg", "008", ""],
    ]
    assert "c.jpg: unreadable" in done.stderr
    onto = CliRunner().invoke(
        app, ["measure", str(folder), f"--labels={labels}", f"--out={labels}"]
    )
    assert "would overwrite an input" in str(onto.exception)


def test_our_outlines_as_masks_give_the_same_features(folder, tmp_path):
    ours = cytodiag.measure(folder, outlines=tmp_path / "outlines")
    assert read_values(tmp_path / "outlines" / "b.png").max() == 36
    again = cytodiag.measure(folder, masks=tmp_path / "outlines")
    assert again[[*NUCLEAR]].equals(ours[[*NUCLEAR]])
    assert again.measured_with[0] == "segmenter=masks"
    Image.new("L", (9, 9)).save(tmp_path / "outlines" / "b.png")
    assert "9 x 9 pixels" in cytodiag.measure(folder, masks=tmp_path / "outlines").image_flags[1]


def test_outlines_replace_no_image_and_no_corrected_mask(folder, tmp_path):
    with pytest.raises(InputError, match=r"would replace .*a\.png"):
        cytodiag.measure(folder, outlines=folder)
    for _ in range(2):
        cytodiag.measure(folder, outlines=tmp_path / "outlines")
    Image.new("L", (9, 9)).save(tmp_path / "outlines" / "b.png")
    with pytest.raises(InputError, match=r"edited since: b\.png"):
        cytodiag.measure(folder, outlines=tmp_path / "outlines")


def test_microns_and_pixels_are_never_mixed(folder):
    Image.fromarray(section()[0]).save(folder / "c.png", dpi=(101_600, 101_600))
    with pytest.raises(InputError, match="unknown for 2 of 3 images"):
        cytodiag.measure(folder)
    assert cytodiag.measure(folder / "c.png").measured_with[0].endswith("=0.25 diameter=22.0")


def test_the_page_is_offline_and_has_doubtful_images_first(folder, tmp_path, page):
    Image.new("RGB", (99, 99), "white").save(folder / "z<b>&amp;.png")
    cytodiag.measure(folder, outlines=tmp_path / "outlines")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (tmp_path / "outlines" / "outlines.html").as_uri())
    first, *rest = page.locator("figcaption").all_inner_texts()
    assert first.startswith("z<b>&amp;.png 0 measured") and "no nuclei" in first
    assert all("36 measured" in text for text in rest) and requests == [address]
    page.add_style_tag(content="figure { width: 150px }")  # half of the image's width
    shown = np.asarray(Image.open(io.BytesIO(page.locator("figure label").last.screenshot())))
    green = shown[..., 1] > shown[..., 0] + 100.0
    assert green.sum() > 36 * 30  # the length of the outlines at that size
    page.get_by_label("Show the outlines").uncheck()
    assert page.locator("img:visible").count() == 3


def test_an_embedding_by_name_or_from_a_folder(folder, tmp_path):
    transformers = pytest.importorskip("transformers", reason="needs the embed extra")
    name, copy = "facebook/dinov2-small", tmp_path / "my model"
    shutil.copy(folder / "a.png", folder / "c.png")
    table = cytodiag.measure(folder, embed=name)
    values = table.filter(like="embedding_").to_numpy()
    assert values.shape == (3, 384)
    assert (values[0] == values[2]).all() and (values[0] != values[1]).any()
    for part in transformers.AutoModel, transformers.AutoImageProcessor:
        part.from_pretrained(name).save_pretrained(copy)
    again = cytodiag.measure(folder, embed=copy)
    assert (again.filter(like="embedding_").to_numpy() == values).all()
    assert again.measured_with[0][-7:] == table.measured_with[0][-7:]
    with pytest.raises(InputError, match="Cannot load"):
        cytodiag.measure(folder, embed=folder)
