"""Timing whole processes, with their peak memory. For Linux and macOS."""

import os
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

CYTODIAG = (sys.executable, "-m", "cytodiag")
BASELINE = (sys.executable, Path(__file__).with_name("sklearn_study.py"))


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: str

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(*command, **environment):
    # Through this small script, since a child's peak memory starts at its parent's.
    words = [sys.executable, __file__, *map(str, command)]
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # as when installed
    done = subprocess.run(words, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Run(*map(float, done.stderr.split()[-2:]), done.stdout)


def median_run(*command, times=3):
    runs = [run(*command) for _ in range(times)]
    return statistics.median_low(runs)


def run_python(setup, call):
    """Time one call in a fresh Python, after `setup` and with the imports and kernels loaded."""
    warm = "cytodiag.compare('wpbc', folds=2, inner_folds=2).report(); cytodiag.train"
    code = f"import time, cytodiag; {warm}; {setup}; t = time.perf_counter(); {call}"
    done = run(sys.executable, "-c", f"{code}; print(time.perf_counter() - t)")
    return done._replace(seconds=float(done.output))


def show(title, header, rows):
    """A Markdown table, line by line as the rows are measured."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


if __name__ == "__main__":
    start = time.perf_counter()
    status = subprocess.call(sys.argv[1:])
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    print("", time.perf_counter() - start, megabytes, file=sys.stderr)
    sys.exit(status)
