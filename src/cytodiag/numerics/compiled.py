"""How inner loops are compiled, and two helpers that let them use vector instructions."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba import njit

from cytodiag.numerics.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])
_FAST: dict[str, Any] = {"fastmath": True, "error_model": "numpy"}
_INNER: dict[str, Any] = _FAST | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def _cached(**options: Any) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        dispatcher: Any = njit(nogil=True, **options)(function)
        dispatcher._cache = KernelCache(function)  # as cache=True does with Numba's own
        return dispatcher

    return decorate


# Kernels release the GIL, so threads run them side by side, and are compiled once for each install.
# Callers make their arrays: a kernel that makes one takes longer to compile and to load.
kernel = _cached(**_FAST)
# For kernels that follow indices from a model file, which may be anything.
checked_kernel = _cached(boundscheck=True)
# For kernels that meet NaN, or must round as NumPy does. The caller checks every index.
exact_kernel = _cached(error_model="numpy")
# For functions that only kernels may call; the small ones are inlined.
subroutine = njit(**_INNER)
inlined = njit(forceinline=True, **_INNER)

INDEX_BITS = (1 << 24) - 1


@inlined
def exp(z: float) -> float:
    """e**z to nine digits, with z clipped to 40 either way. Unlike math.exp it vectorises."""
    t = min(max(z, -40.0), 40.0) / 256
    e = 1 + t * (
        1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * (1 / 720 + t / 5040)))))
    )
    for _ in range(8):
        e *= e
    return e


@inlined
def exp32(z: np.float32) -> np.float32:
    """e**z to six digits in single precision, with z clipped to 20 either way."""
    single = np.float32
    twos = min(max(z, single(-20)), single(20)) * single(1.442695041)
    whole = np.floor(twos + single(0.5))
    t = (twos - whole) * single(0.693147181)
    tail = single(1 / 6) + t * (single(1 / 24) + t * (single(1 / 120) + t * single(1 / 720)))
    power = np.int32((np.int32(whole) + 127) << 23).view(np.float32)
    return power * (single(1) + t * (single(1) + t * (single(1 / 2) + t * tail)))


@inlined
def tagged(value: float, index: int) -> int:
    """An integer that sorts like `value` and ends in `index`: its maximum is a vector argmax."""
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)
    return (ordered & ~INDEX_BITS) | index  # type: ignore[return-value]
