"""Run cytodiag from a fresh clone. Needs only Python 3.11 or newer.

    python3 run.py compare wdbc    any cytodiag command
    python3 run.py test            the tests; further arguments go to pytest
    python3 run.py lint            ruff on all code, mypy on the source
    python3 run.py benchmark NAME  the script benchmarks/NAME.py

The first call makes .venv and installs the versions pinned in constraints.txt.
"""

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def main(arguments):
    if sys.version_info < (3, 11):  # noqa: UP036  this file must explain itself to older ones
        sys.exit("cytodiag needs Python 3.11 or newer.")
    task, rest = arguments[0] if arguments else "", arguments[1:]
    if task == "test":
        install("dev")
        return python("-m", "pytest", *rest, folder=ROOT)
    if task == "lint":
        install("dev")
        checks = ("ruff", "check"), ("ruff", "format", "--check"), ("mypy",)
        return max([python("-m", *check, folder=ROOT) for check in checks])
    if task == "benchmark":
        install("benchmarks")
        return python(str(ROOT / "benchmarks" / f"{rest[0] if rest else 'speed'}.py"), *rest[1:])
    install(",".join(extras(task, rest)))
    return python("-P", "-m", "cytodiag", *arguments)


def extras(task, words):
    flags = {word.partition("=")[0] for word in words}
    values = (word for before, word in zip([task, *words], words) if before != "--out")  # noqa: B905
    scores_images = task in ("predict", "validate") and any(map(os.path.isdir, values))
    needs = {
        "web": task == "serve",
        "dask": "--scheduler" in flags,
        "images": task in ("measure", "serve") or scores_images,
        "embed": "--embed" in flags,
    }
    return [extra for extra, needed in needs.items() if needed]


def install(extra):
    """Install once for each extra, and again when the pins change or the clone moves."""
    pins = [(ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")]
    digest = hashlib.sha256(b"".join(pins) + bytes(ROOT)).hexdigest()[:16]
    done = VENV / f"installed-{digest}-{extra}"
    if done.exists():
        return
    print("Installing cytodiag into .venv. This happens once.", file=sys.stderr)
    try:
        if not any(VENV.glob("installed-*")):
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        target = f".[{extra}]" if extra else "."
        subprocess.run(
            [*pip, "-c", "constraints.txt", "-e", target], cwd=ROOT, stdout=sys.stderr, check=True
        )
        # As pip does for other packages; compiling it anew would slow every start.
        subprocess.run([PYTHON, "-m", "compileall", "-q", ROOT / "src"], check=True)
    except subprocess.CalledProcessError:
        sys.exit("The installation failed; the cause is above.")
    done.touch()


def python(*arguments, folder=None):
    child = subprocess.Popen([PYTHON, *arguments], cwd=folder)
    # Ctrl-C reaches the child too, and it decides how to stop.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    status = child.wait()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
