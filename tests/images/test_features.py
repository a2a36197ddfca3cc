"""Shapes with known answers, turned and scaled."""

import numpy as np
import pytest
from scipy.special import ellipe
from skimage import draw, measure

from cytodiag.data.measured import SHAPES
from cytodiag.images.features import summarise, trace

T = np.linspace(0, 2 * np.pi, 720, endpoint=False)
CIRCLE = np.exp(1j * T)
ELLIPSE = 1.5 * np.cos(T) + 0.75j * np.sin(T)
FLOWER = (1 + 0.25 * np.cos(5 * T)) * CIRCLE
BEAN = ELLIPSE + 0.45j * np.cos(2 * T)


def drawn(shape, radius=30, degrees=0):
    side = int(4 * radius) + 10
    z = shape * radius * np.exp(1j * np.radians(degrees)) + (side / 2 + 0.3) * (1 + 1j)
    labels = np.zeros((side, side), np.int32)
    labels[draw.polygon(z.imag, z.real)] = 1
    return labels


def features(labels, pixel_size=1.0, grey=None):
    grey = np.zeros(labels.shape, np.uint8) if grey is None else grey
    return dict(zip(SHAPES, trace(labels, grey).features(pixel_size)[0], strict=True))


@pytest.mark.parametrize("radius", [8, 15, 40, 100])
def test_a_circle(radius):
    found = features(drawn(CIRCLE, radius))
    assert found["radius"] == pytest.approx(radius, rel=0.015)
    assert found["perimeter"] == pytest.approx(2 * np.pi * radius, rel=0.02)
    assert found["area"] == pytest.approx(np.pi * radius**2, rel=0.02)
    assert found["texture"] == found["concave_points"] == 0
    for name in "compactness", "concavity", "smoothness", "symmetry", "fractal_dimension":
        assert 0 <= found[name] < 0.04, name


def test_an_ellipse():
    found, perimeter, area = features(drawn(ELLIPSE)), 4 * 45 * ellipe(0.75), np.pi * 45 * 22.5
    assert (found["perimeter"], found["area"]) == pytest.approx((perimeter, area), rel=0.01)
    assert found["compactness"] == pytest.approx(perimeter**2 / (4 * np.pi * area) - 1, abs=0.01)
    assert max(found["symmetry"], found["concavity"], found["concave_points"]) < 0.01


def test_dents_and_lopsidedness_are_told_apart():
    plain, flower, bean = (features(drawn(shape, 60)) for shape in (ELLIPSE, FLOWER, BEAN))
    solidity = measure.regionprops(drawn(FLOWER, 60))[0].solidity
    assert flower["concavity"] == pytest.approx(1 - solidity, abs=0.025)
    assert flower["concave_points"] > 0.5 > bean["concave_points"] > 0.1
    assert flower["smoothness"] > 3 * plain["smoothness"]
    assert flower["fractal_dimension"] > 3 * plain["fractal_dimension"]
    assert bean["symmetry"] > 0.3


@pytest.mark.parametrize("shape", [ELLIPSE, FLOWER, BEAN])
@pytest.mark.parametrize(("radius", "degrees"), [(30, 17), (30, 45), (30, 90), (15, 0), (90, 200)])
def test_turning_and_magnifying_change_nothing(shape, radius, degrees):
    first = features(drawn(shape), 0.25)
    other = features(drawn(shape, radius, degrees), 0.25 * 30 / radius)
    for name in "radius", "perimeter", "area":
        assert other.pop(name) == pytest.approx(first[name], rel=0.03)
    if shape is FLOWER:
        del other["symmetry"]  # it has no long axis
    assert other.pop("concave_points") == pytest.approx(first["concave_points"], abs=0.07)
    assert other == pytest.approx({name: first[name] for name in other}, rel=0.15, abs=0.015)


def test_texture_is_the_spread_of_the_grey_inside():
    labels = drawn(ELLIPSE)
    grey = np.random.default_rng(0).integers(0, 256, labels.shape, np.uint8)
    assert features(labels, grey=grey)["texture"] == pytest.approx(grey[labels > 0].std())


def test_border_nuclei_are_left_out_and_specks_are_none():
    labels = np.zeros((60, 60), np.int32)
    labels[:9, 20:30], labels[50:, 50:], labels[20:30, 20:32], labels[40, 40] = 1, 2, 4, 5
    nuclei = trace(labels, labels.astype(np.uint8))
    assert nuclei.on_border.tolist() == [True, True, False]
    assert nuclei.features()[:, SHAPES.index("area")] == pytest.approx([120])


def test_any_scribble_has_finite_features():
    labels = np.zeros((80, 80), np.int32)
    labels[5, 5:40], labels[range(10, 40), range(10, 40)] = 1, 2
    labels[45:75, 5:75] = np.random.default_rng(0).integers(3, 40, (30, 70))
    assert np.isfinite(trace(labels, labels.astype(np.uint8)).features()).all()


def test_mean_standard_error_and_worst():
    assert summarise(np.c_[[1.0, 2, 3, 4, 10]]) == pytest.approx([4, np.sqrt(12.5 / 5), 17 / 3])
    assert summarise(np.c_[[2.0]]) == pytest.approx([2, np.nan, 2], nan_ok=True)
