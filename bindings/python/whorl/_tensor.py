"""Tensor products."""

import math
from ctypes import byref
from typing import cast

from numpy.typing import ArrayLike

from . import _library as api
from ._arrays import REAL_TYPES, Array, View, converted, output, view
from ._context import Context
from ._errors import ArgumentError
from ._library import lib
from ._session import Session
from ._work import Work, on_host


def _describe(u: View, matrices: list[View], entries: tuple[int, ...]) -> api.whorl_tensor_data:
    if len(u.shape) < 3 or len(set(u.shape[-3:])) != 1:
        raise ArgumentError(f"u has the shape {u.shape}, not (..., n, n, n)")
    size, rows = u.shape[-1], matrices[0].shape[-2:-1] or (1,)
    for matrix in matrices:
        matrix.require((*entries, *rows, size), u.dtype)
    sizes = {"elements": math.prod(u.shape[:-3]), "from": size, "to": rows[0]}
    return api.whorl_tensor_data(
        type=u.type_among(REAL_TYPES), **{name: api.int32(name, n) for name, n in sizes.items()}
    )


def _apply(session: Session, u: View, matrices: list[View], out: object) -> View:
    data = _describe(u, matrices, ())
    v = output(out, u, u.shape[:-3] + 3 * (data.to,), session.gpu)
    host = [on_host(session, matrix) for matrix in matrices]
    data.a, data.b, data.c = (matrix.ctypes.data for matrix in host)
    with Work(session, u, v) as work:
        data.u, data.v = work.pointer(u), work.pointer(v, reads=False, writes=True)
        session.check(lib.whorl_tensor_apply(work.stream, byref(data)))
    return v


def _apply_list(session: Session, u: View, matrices: list[View], elements: View, out: object) -> View:
    entries = api.int32("the length of elements", math.prod(elements.shape))
    data = _describe(u, matrices, elements.shape)
    v = output(out, u, elements.shape + 3 * (data.to,), session.gpu)
    for each in [elements, *matrices]:
        v.apart_from(each)
    with Work(session, u, v, elements, *matrices) as work:
        data.a, data.b, data.c = map(work.pointer, matrices)
        data.u, data.v = work.pointer(u), work.pointer(v, reads=False, writes=True)
        session.check(lib.whorl_tensor_apply_list(work.stream, byref(data), entries, work.pointer(elements)))
    return v


def tensor_product(
    context: Context,
    u: Array,
    a: ArrayLike,
    b: ArrayLike,
    c: ArrayLike,
    *,
    elements: ArrayLike | None = None,
    out: Array | None = None,
) -> Array:
    """Local. Returns einsum("il,jm,kn,...nml->...kji", a, b, c, u), in the library and on the device of `u`.

    `u` is float64 or float32, of the shape (..., n, n, n). The matrices are (m, n), with m and n up to 16.
    They travel with the call, so matrices on the GPU make it wait for their copy.

    With `elements`, cube e of the result comes from cube elements[e] of `u` and the matrices a[e], b[e] and
    c[e]. These are read on the device. An entry that names no cube gives NaN.
    """
    session = context._session
    with context._using():
        cubes = view("u", u, session.gpu)
        cubes.type_among(REAL_TYPES)
        matrices = [
            converted(name, m, session.gpu, cubes.dtype) for name, m in {"a": a, "b": b, "c": c}.items()
        ]
        if elements is None:
            return cast(Array, _apply(session, cubes, matrices, out).owner)
        chosen = converted("elements", elements, session.gpu, "int32")
        return cast(Array, _apply_list(session, cubes, matrices, chosen, out).owner)
