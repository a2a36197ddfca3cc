"""Each family needs a test against an independent implementation that can fail."""

import os
import subprocess
import sys
from pathlib import Path

from cytodiag.families import FAMILIES

HERE = Path(__file__).parent
# A plugin under which every family learns from labels of which a third are wrong.
SABOTAGE = """
import numpy as np
from cytodiag.families import FAMILIES

def misled(fit):
    return lambda x, y, *rest: fit(x, np.where(np.arange(len(y)) % 3, y.T, 1 - y.T).T, *rest)

for family in FAMILIES.values():
    object.__setattr__(family, "fit", misled(family.fit))
"""


def test_an_independent_implementation_catches_a_fault_in_each_family(tmp_path):
    (tmp_path / "sabotage.py").write_text(SABOTAGE)
    path = os.pathsep.join([str(tmp_path), *sys.path])
    flags = ["-p", "sabotage", "-p", "no:cacheprovider", "-k", "_agrees_with_", "--tb=no", "-rf"]
    run = subprocess.run(
        [sys.executable, "-m", "pytest", HERE, *flags],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": path, "COLUMNS": "300"},
    )
    disagreements = [line for line in run.stdout.splitlines() if "ssert" in line]
    for name in FAMILIES:
        assert any(f"::test_{name.replace('-', '_')}_agrees_with_" in d for d in disagreements), (
            name
        )
