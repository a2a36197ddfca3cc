import subprocess
import sys

import pytest

from cytodiag.cli import compiling
from cytodiag.study import workers


@pytest.mark.parametrize(
    ("models", "jobs", "cores", "shares"),
    [
        (None, None, 2, [["svm", "forest", "points"]]),
        (None, -1, 16, [["svm"], ["forest"], ["points"]]),
        ("auto,svm-kmeans", 2, 16, [["svm", "forest"]]),
        (None, 1, 16, []),
        (None, 4, 1, []),
        ("logistic", None, 16, []),
    ],
)
def test_spare_cores_compile_only_what_the_run_needs(models, jobs, cores, shares, monkeypatch):
    monkeypatch.setattr(workers, "cores", lambda: cores)
    assert compiling.shares(models, jobs) == shares


def test_a_helper_fits_each_slow_family():
    command = [sys.executable, "-m", compiling.__name__, *compiling.SLOWEST]
    assert subprocess.run(command).returncode == 0
