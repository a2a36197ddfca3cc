"""Products of small matrices, for which BLAS spends most of its time on copying them."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from cytodiag.arrays import Floats
from cytodiag.numerics.compiled import subroutine

HEIGHT, WIDTH = 5, 16  # of the piece of a product that stays in the processor's registers


def padded(b: Floats) -> Floats:
    """A copy whose last axis is filled up with zeros to whole pieces."""
    out = np.zeros((*b.shape[:-1], -(-b.shape[-1] // WIDTH) * WIDTH), b.dtype)
    out[..., : b.shape[-1]] = b
    return out


@subroutine
def multiply(a: Floats, b: Floats, out: Floats) -> None:
    """a @ b into `out`, which may leave out padding. It is quick only where b is `padded`."""
    if b.shape[1] % WIDTH:
        for row in range(len(out)):
            for column in range(out.shape[1]):
                out[row, column] = 0
                for at in range(len(b)):
                    out[row, column] += a[row, at] * b[at, column]
    else:
        for left in range(0, out.shape[1], WIDTH):
            for top in range(0, len(out), HEIGHT):
                _piece(a, b, out, top, left)  # type: ignore[call-arg]


@subroutine
def multiply_rows(a: Floats, b: Floats, out: Floats) -> None:
    """a @ b.T into `out`."""
    for row in range(len(a)):
        for other in range(len(b)):
            total = np.float32(0)  # which takes on the precision of the terms
            for at in range(a.shape[1]):
                total += a[row, at] * b[other, at]
            out[row, other] = total


@intrinsic
def _piece(typing: Any, a: Any, b: Any, out: Any, top: Any, left: Any) -> tuple[Any, Any]:
    """In LLVM's own terms, since it keeps the sums of a plain loop in memory."""

    def write(context: Any, code: Any, signature: Any, values: Any) -> None:
        *matrices, top, left = values
        kinds = signature.args
        a, b, out = (context.make_array(kinds[n])(context, code, matrices[n]) for n in range(3))
        rows, columns = cgutils.unpack_tuple(code, out.shape)
        vector = ir.VectorType(context.get_value_type(kinds[0].dtype), WIDTH)

        def cell(matrix: Any, row: Any, column: Any) -> Any:
            kind = kinds[0] if matrix is a else kinds[1]
            return cgutils.get_item_pointer(context, code, kind, matrix, [row, column])

        # Past the last row, that row is worked out again.
        last, lines = (
            code.sub(rows, top.type(1)),
            [code.add(top, top.type(n)) for n in range(HEIGHT)],
        )
        lines = [code.select(code.icmp_signed("<", line, last), line, last) for line in lines]
        sums = [cgutils.alloca_once_value(code, vector(None)) for _ in lines]
        with cgutils.for_range(code, code.extract_value(b.shape, 0)) as loop:
            strip = code.load(code.bitcast(cell(b, loop.index, left), vector.as_pointer()), align=1)
            for line, total in zip(lines, sums, strict=True):
                factor = code.load(cell(a, line, loop.index))
                factors = vector(None)
                for lane in range(WIDTH):
                    factors = code.insert_element(factors, factor, top.type(lane))
                code.store(code.fadd(code.load(total), code.fmul(factors, strip)), total)
        with code.if_else(code.icmp_signed(">=", code.sub(columns, left), top.type(WIDTH))) as ways:
            with ways[0]:
                for line, total in zip(lines, sums, strict=True):
                    place = code.bitcast(cell(out, line, left), vector.as_pointer())
                    code.store(code.load(total), place, align=1)
            with ways[1], cgutils.for_range(code, code.sub(columns, left)) as loop:
                for line, total in zip(lines, sums, strict=True):
                    value = code.extract_element(code.load(total), loop.index)
                    code.store(value, cell(out, line, code.add(left, loop.index)))

    if not (b == out and b.layout == "C" and a.dtype == b.dtype):
        raise TypeError("b and out must be contiguous, and all of one type")
    return types.void(a, b, out, top, left), write
