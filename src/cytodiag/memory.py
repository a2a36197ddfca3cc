"""Staying within a limit on memory, and recognising a lack of it."""

import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

MB = 1 << 20
_M_TRIM_THRESHOLD, _M_TOP_PAD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -2, -3, -8
# What the system, the loader of libraries, Python's threads, Arrow and C++ say.
_WORDS = re.compile(
    "cannot allocate memory|failed to map segment|cannot map zero-fill|paging file is too small"
    "|can't start new thread|can't allocate lock|failed to launch worker thread|bad_alloc",
    re.IGNORECASE,
)


def out_of_memory(error: BaseException | None) -> bool:
    """Whether a lack of memory is this error or lies behind it."""
    if error is None:
        return False
    if isinstance(error, MemoryError) or _WORDS.search(str(error)):
        return True
    return out_of_memory(error.__cause__ or error.__context__)


def room() -> float:
    """The bytes that `ulimit -v` still allows. Only Linux enforces it."""
    if sys.platform == "linux":
        import resource

        limit, _ = resource.getrlimit(resource.RLIMIT_AS)
        if limit != resource.RLIM_INFINITY:
            with suppress(OSError):
                pages = int(Path("/proc/self/statm").read_bytes().split()[0])
                return limit - pages * resource.getpagesize()
    return math.inf


def require_room(size: int) -> None:
    """Ask before LLVM or BLAS do: when they are refused memory, they abort or retry for ever."""
    if room() < size:
        raise MemoryError(f"ulimit -v leaves less than {size // MB} MB")


def tune_allocator() -> None:
    """For a command, which owns its process. Only glibc has these settings."""
    import ctypes

    if room() < math.inf:
        # Arrow sets aside 1 GB, and malloc 64 MB for each thread. Unused, it still counts.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        settings = {_M_ARENA_MAX: 1}
    else:
        # Or each fit returns its arrays to the system, and the next waits to get them back.
        settings = {_M_TRIM_THRESHOLD: 64 * MB, _M_MMAP_THRESHOLD: 32 * MB, _M_TOP_PAD: 16 * MB}
    if sys.platform == "linux":
        with suppress(AttributeError):
            for setting in settings.items():
                ctypes.CDLL(None).mallopt(*setting)
