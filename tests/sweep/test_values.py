import numpy as np
import pytest

from cytodiag.errors import InputError
from cytodiag.sweeps.values import values_of


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("1, 3,3,", [1, 3]),
        ("1..3,10", [1, 2, 3, 10]),
        ("5..16:5", [5, 10, 15]),
        ("0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("1e-2..1:x10", [0.01, 0.1, 1.0]),
        ("1..8:x2", [1, 2, 4, 8]),
        ("-1..1", [-1, 0, 1]),
        ("10x5,scale,False", [(10, 5), "scale", False]),
        (np.arange(1, 3), [1, 2]),
        ([[10, 5], 3], [(10, 5), 3]),
        (0.5, [0.5]),
    ],
)
def test_values_keep_their_types(given, expected):
    assert repr(values_of(given, "--values")) == repr(expected)


@pytest.mark.parametrize(
    "given", ["", "a..b", "5..1", "1..5:0", "0..1:x10", "1..9:x1", "1..inf", "1..1e12", range(201)]
)
def test_unreadable_or_endless_values_are_refused(given):
    with pytest.raises(InputError):
        values_of(given, "--values")
