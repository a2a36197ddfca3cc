from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
from matplotlib.figure import Figure

from cytodiag.report.style import styled, svg_bytes


def draw(label):
    with styled():
        figure = Figure()
        axes = figure.subplots(subplot_kw={"xlabel": label})
        axes.plot([0, 1], "o-")
        return svg_bytes(figure)


def test_labels_stay_text():
    svg = ElementTree.fromstring(draw("<b> $x^$ 年齢\x01"))
    assert r"<b> $x^$ 年齢\x01" in list(svg.itertext())


def test_threads_give_the_same_bytes_and_leave_the_users_settings():
    expected = draw("a")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        with ThreadPoolExecutor(3) as pool:
            assert set(pool.map(draw, "aaa")) == {expected}
        assert matplotlib.rcParams["font.size"] == 30
        assert matplotlib.rcParams["text.parse_math"]
