"""The commands on a console that lacks characters, and on streams that take nothing."""

import io
import os
import subprocess
import sys

import pytest

from cytodiag.cli import console

COMMAND = [sys.executable, "-m", "cytodiag"]


@pytest.mark.parametrize(
    ("encoding", "text", "shown"),
    [
        ("cp1252", "β2M \N{GREATER-THAN OR EQUAL TO} 3 µg, Łódź", r"beta2M >= 3 µg, \u0141ódz"),
        ("cp932", "0.9\N{EN DASH}1.0 µg, β, âge 年齢", "0.9-1.0 ug, β, age 年齢"),
        ("utf-8", "β2M \udcff", r"β2M \udcff"),
    ],
)
def test_text_is_spelt_in_the_consoles_characters_and_bytes_pass(
    monkeypatch, encoding, text, shown
):
    screen = io.BytesIO()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "__stdout__", sys.__stdout__)
        patch.setattr(sys, "stdout", stream := io.TextIOWrapper(screen, encoding))
        console.guard("stdout")
        print(text, end="", flush=True)
        sys.stdout.buffer.write("β".encode())
        sys.stdout.flush()
    assert stream.buffer.getvalue() == shown.encode(encoding) + "β".encode()


def test_messages_are_spelt_too():
    done = subprocess.run(
        [*COMMAND, "β"], capture_output=True, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert b"No such command 'beta'" in done.stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_stdout_is_one_line_and_costs_no_file(tmp_path):
    arguments = ["sweep", "wbc", "--models", "nb-gaussian", "--sizes", "50,99", "--out", tmp_path]
    with open("/dev/full", "wb") as full:  # noqa: PTH123
        done = subprocess.run([*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.endswith(b"\nError: Cannot write to stdout: No space left on device.\n")
    assert (tmp_path / "results.json").exists()


def test_a_closed_pipe_is_one_line():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "--help"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert done.stderr.startswith(b"Error: Cannot write to stdout")
