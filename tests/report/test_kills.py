"""Real signals before each step that changes a folder."""

import itertools
import os
import signal
import subprocess
import sys

import pytest

from cytodiag.drafts import SUFFIX
from cytodiag.files import write_file
from cytodiag.report.folder import CHECKSUMS, INCOMPLETE, write_folder

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs signals")
OLD = {"results.json": b"old", "figure-sites.svg": b"old"}
NEW = {"results.json": b"new", "predictions.csv": b"new"}
SCRIPT = """
import os, sys
from cytodiag import drafts
from cytodiag.files import write_file
from cytodiag.report.folder import write_folder

steps = iter(range(1000))
def hook(event, arguments):
    if event in ("os.link", "os.remove", "os.rename") and next(steps) == {step}:
        os.kill(os.getpid(), {number})
if {named}:
    drafts._open_unnamed = lambda folder: None
sys.addaudithook(hook)
{call}
"""
WAYS = pytest.mark.parametrize(
    ("name", "named"), [("SIGKILL", False), ("SIGKILL", True), ("SIGTERM", True)]
)


def kills(call, name, named, folder, prepare):
    """Yields the folder's visible files after each kill, until the call gets through."""
    number = int(getattr(signal, name))
    for step in itertools.count():
        prepare()
        script = SCRIPT.format(step=step, number=number, named=named, call=call)
        code = subprocess.run([sys.executable, "-c", script, folder]).returncode
        if code == 0:
            assert step > 1
            return
        assert code == -number
        left = {file.name: file.read_bytes() for file in folder.iterdir() if file.name != CHECKSUMS}
        assert not any(file.startswith(".") for file in left)
        yield left


def without_drafts(files):
    return {name: content for name, content in files.items() if not name.endswith(SUFFIX)}


@WAYS
def test_a_killed_run_leaves_one_whole_run_or_a_marked_part_of_one(tmp_path, name, named):
    (tmp_path / "notes.txt").write_bytes(b"mine")

    def rerun():
        write_folder(tmp_path, OLD, "compare")
        assert {file.name for file in tmp_path.iterdir()} == {*OLD, CHECKSUMS, "notes.txt"}

    call = f"write_folder(sys.argv[1], {NEW}, 'compare')"
    for left in kills(call, name, named, tmp_path, rerun):
        assert left.pop("notes.txt") == b"mine"
        if name == "SIGKILL" and (named or sys.platform != "linux"):
            left = without_drafts(left)
        marked = name == "SIGKILL" and left.pop(INCOMPLETE, None) is not None
        if left not in (OLD, NEW):
            assert marked
            assert "results.json" not in left
            assert left.items() <= OLD.items() or left.items() <= NEW.items()


@WAYS
def test_a_killed_save_leaves_the_old_file_or_the_new(tmp_path, name, named):
    file = tmp_path / "risks.csv"

    def rerun():
        write_file(file, b"old")
        assert list(tmp_path.iterdir()) == [file]

    call = "write_file(sys.argv[1] + '/risks.csv', b'new')"
    for left in kills(call, name, named, tmp_path, rerun):
        left = without_drafts(left) if name == "SIGKILL" else left
        assert left in ({file.name: b"old"}, {file.name: b"new"})


def test_a_file_is_flushed_with_its_folders_and_keeps_its_permissions(tmp_path, monkeypatch):
    flushed, file = [], tmp_path / "new" / ("é" * 127)
    monkeypatch.setattr(os, "fsync", lambda descriptor: flushed.append(os.fstat(descriptor).st_ino))
    write_file(file, b"old")
    assert flushed == [place.stat().st_ino for place in (tmp_path, file, file.parent)]
    file.chmod(0o600)
    write_file(file, b"new")
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"new", 0o600)
