"""Studies run one at a time, each in a process of its own.

So they never hold the server's GIL, they yield the cores to scoring, and cancelling is immediate.
"""

import multiprocessing
import os
import secrets
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from typing import Any, Literal

from starlette.exceptions import HTTPException

from cytodiag.errors import InputError
from cytodiag.memory import out_of_memory
from cytodiag.study.runner import Progress
from cytodiag.web.problems import fault_text

MOST_UNFINISHED = 4
PAUSE = 0.05  # seconds between looks at whether a job was cancelled
FAULT = "The study stopped on a fault in cytodiag. The server's terminal shows where."
NO_MEMORY = "The study ran out of memory. Allow the server more, or use fewer rows or columns."
DIED = "The study's process ended unexpectedly, perhaps for lack of memory."

JobState = Literal["waiting", "running", "done", "failed", "cancelled"]
Work = Callable[[Progress], Any]  # must pickle, and so must what it returns


@dataclass
class Job:
    kind: str  # the command
    ticket: str = field(default_factory=lambda: secrets.token_hex(16))
    state: JobState = "waiting"
    done: int = 0
    total: int = 0
    error: str | None = None
    result: Any = None

    @property
    def unfinished(self) -> bool:
        return self.state in ("waiting", "running")


@dataclass
class Jobs:
    _queue: list[Job] = field(default_factory=list)
    _runner: ThreadPoolExecutor = field(default_factory=lambda: ThreadPoolExecutor(1))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def start(self, kind: str, work: Work, finish: Callable[[Any], Any]) -> Job:
        """`finish` turns what `work` returned into the job's result, in the server's process."""
        with self._lock:
            self._queue = self.unfinished()
            if len(self._queue) >= MOST_UNFINISHED:
                raise HTTPException(
                    429, f"{MOST_UNFINISHED} studies are under way. Wait for one, or cancel one."
                )
            self._queue.append(job := Job(kind))
        self._runner.submit(self._run, job, work, finish)
        return job

    def unfinished(self) -> list[Job]:
        return [job for job in self._queue if job.unfinished]

    def cancel(self, job: Job) -> None:
        self._update(job, state="cancelled")

    def close(self) -> None:
        for job in self._queue:
            self.cancel(job)
        self._runner.shutdown()

    def _update(self, job: Job, **changes: Any) -> None:
        with self._lock:
            if job.unfinished:
                vars(job).update(changes)

    def _run(self, job: Job, work: Work, finish: Callable[[Any], Any]) -> None:
        self._update(job, state="running")
        try:
            if job.unfinished:
                # A process that is killed cannot remove its own temporary files.
                with tempfile.TemporaryDirectory(prefix="cytodiag-") as scratch:
                    news = self._follow(job, work, scratch)
                if "result" in news:
                    news = {"result": finish(news["result"]), "state": "done"}
                self._update(job, **news)
        except (EOFError, OSError):
            self._update(job, state="failed", error=DIED)
        except Exception as error:  # the executor would hide it, and the job would never end
            self._update(job, **_fault(error))

    def _follow(self, job: Job, work: Work, scratch: str) -> dict[str, Any]:
        """Pass on the job's progress, and give its last news."""
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe(duplex=False)
        process = context.Process(target=_work, args=(work, theirs, scratch), daemon=True)
        with ours:
            with theirs:
                process.start()
            try:
                while job.unfinished:
                    news = ours.recv() if ours.poll(PAUSE) else {}
                    if "result" in news or "error" in news:
                        return news
                    self._update(job, **news)
                return {}
            finally:
                process.kill()
                process.join()


def _work(work: Work, pipe: Connection, scratch: str) -> None:
    """Runs in the job's process, and sends changes to the job's fields."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    tempfile.tempdir = scratch
    if hasattr(os, "nice"):
        os.nice(10)
    try:
        pipe.send({"result": work(lambda done, total: pipe.send({"done": done, "total": total}))})
    except BrokenPipeError:
        os._exit(1)  # the server was killed
    except Exception as error:  # left alone, Python would print a message that may quote a cell
        pipe.send(_fault(error))


def _fault(error: Exception) -> dict[str, str]:
    if out_of_memory(error):
        return {"state": "failed", "error": NO_MEMORY}
    if isinstance(error, InputError):
        return {"state": "failed", "error": str(error)}
    print(fault_text(error), file=sys.stderr, flush=True)
    return {"state": "failed", "error": FAULT}
