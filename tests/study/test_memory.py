import subprocess
import sys

import pytest

import cytodiag
from cytodiag.memory import out_of_memory

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")


def limited(megabytes, *arguments):
    shell = ["sh", "-c", f'ulimit -v {megabytes * 1024}; exec "$@"', "sh"]
    command = [*shell, sys.executable, "-m", "cytodiag", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@linux
def test_too_low_a_limit_is_one_line_and_help_still_works():
    done = limited(550, "compare", "wdbc")
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert done.stderr.startswith("Error: Out of memory.")
    assert limited(550, "compare", "--help").returncode == 0


@linux
def test_only_as_many_threads_start_as_the_limit_allows():
    assert limited(1000, "compare", "wdbc", "--models", "logistic", "--jobs", "64").returncode == 0


@pytest.mark.parametrize(
    ("where", "run"),
    [
        ("study.units.tune", lambda: cytodiag.compare("wbc", models="logistic")),
        (
            "sweeps.running.score_candidates",
            lambda: cytodiag.sweep("wbc", models="knn", vary="k", values="1,3"),
        ),
    ],
)
def test_a_lack_of_memory_ends_the_study_and_is_no_models_failure(monkeypatch, where, run):
    monkeypatch.setattr(f"cytodiag.{where}", lambda *_: bytearray(1 << 60))
    with pytest.raises(MemoryError):
        run()


def test_it_is_recognised_in_other_words_and_behind_other_errors():
    wrapped = cytodiag.InputError("The file is damaged.")
    assert not out_of_memory(wrapped)
    wrapped.__cause__ = ImportError("libm.so: failed to map segment from shared object")
    assert out_of_memory(wrapped)
    assert out_of_memory(RuntimeError("can't start new thread"))
