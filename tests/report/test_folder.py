import errno
import itertools
import os
from contextlib import suppress

import pytest

from cytodiag import InputError
from cytodiag.report.folder import CHECKSUMS, check_folder, write_folder

OLD = {"report.html": b"old", "figure-sites.svg": b"old"}
NEW = {"report.html": b"new", "results.json": b"new"}


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != CHECKSUMS}


def test_a_run_replaces_the_earlier_one_and_keeps_the_users_files(tmp_path):
    folder = tmp_path / "a" / "b"
    write_folder(folder, OLD, "compare")
    (folder / "notes.txt").write_bytes(b"mine")
    write_folder(folder, NEW, "compare")
    assert contents(folder) == NEW | {"notes.txt": b"mine"}


@pytest.mark.parametrize("name", ["report.html", "figure-sites.svg", "results.json"])
def test_an_edited_or_foreign_file_is_never_replaced(tmp_path, name):
    write_folder(tmp_path, OLD, "compare")
    (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InputError, match=name):
        check_folder(tmp_path, "compare")
    with pytest.raises(InputError, match=name):
        write_folder(tmp_path, NEW, "compare")
    assert contents(tmp_path) == OLD | {name: b"mine"}


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
@pytest.mark.parametrize("named", [False, True])
def test_a_failure_at_any_step_leaves_the_earlier_run(tmp_path, monkeypatch, failure, named):
    if named:
        monkeypatch.setattr("cytodiag.drafts._open_unnamed", lambda folder: None)
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)

    def failing(original, calls):
        def call(*arguments, **options):
            if next(calls) == 0:
                raise failure
            return original(*arguments, **options)

        return call

    for step in itertools.count():
        write_folder(tmp_path, OLD, "compare")
        calls = itertools.count(step, -1)
        with monkeypatch.context() as patch, suppress(InputError, KeyboardInterrupt):
            for name in ("fsync", "link", "replace", "unlink"):
                patch.setattr(os, name, failing(getattr(os, name), calls))
            write_folder(tmp_path, NEW, "compare")
        if (left := contents(tmp_path)) != OLD:
            break
    assert step > 10
    assert left == NEW


def test_the_list_of_checksums_cannot_reach_outside_the_folder(tmp_path):
    write_folder(tmp_path / "out", OLD, "compare")
    (tmp_path / "victim").write_bytes(b"old")
    record = tmp_path / "out" / CHECKSUMS
    record.write_text(record.read_text().replace("figure-sites.svg", "../victim"))
    write_folder(tmp_path / "out", NEW, "compare")
    assert (tmp_path / "victim").read_bytes() == b"old"


def test_checking_refuses_a_file_and_creates_nothing(tmp_path):
    (tmp_path / "file").write_bytes(b"")
    with pytest.raises(InputError, match="not a folder"):
        check_folder(tmp_path / "file" / "out", "compare")
    check_folder(tmp_path / "new" / "out", "compare")
    assert list(contents(tmp_path)) == ["file"]


def test_another_commands_results_are_not_replaced(tmp_path):
    write_folder(tmp_path, {"results.json": b"compared"}, "compare")
    with pytest.raises(InputError, match="holds the results of `cytodiag compare`"):
        write_folder(tmp_path, {"results.json": b"validated"}, "validate")
    assert (tmp_path / "results.json").read_bytes() == b"compared"
