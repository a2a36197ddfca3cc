import errno
import runpy
import tempfile

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

SOURCE = """
from cytodiag.numerics.compiled import kernel

@kernel
def add(x):
    return x + {}
"""
DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: content[::-1],
    "a hole": lambda content: content[:400] + bytes(200) + content[600:],
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Defines a kernel afresh, checks its answer, and says whether it came from the cache."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")

    def run(term=1):
        source = tmp_path / "tiny.py"
        source.write_text(SOURCE.format(term))
        add = runpy.run_path(str(source), run_name="runpy")["add"]
        assert add(1) == 1 + term
        return bool(add.stats.cache_hits)

    return run


def refuse(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_a_damaged_cache_heals(run, tmp_path, pattern, damage):
    run()
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [run(), run()] == [False, True]


def test_with_nowhere_to_write_kernels_are_read_or_compiled(run, monkeypatch):
    run()
    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert [run(), run(term=2)] == [True, False]


def test_a_save_cut_short_by_a_full_disk_does_not_revive_earlier_code(run, monkeypatch):
    run()
    monkeypatch.setattr(IndexDataCacheFile, "_save_data", refuse)
    assert [run(term=20), run(term=20)] == [False, False]
