"""Gather-scatter."""

import math
from ctypes import POINTER, byref, c_int32, c_int64, c_void_p
from typing import Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library as c
from ._arrays import Array, View, converted, output, view
from ._context import Context, Resource
from ._library import lib
from ._work import Work, on_host

Op = Literal["add", "mul", "min", "max"]


class GatherScatter(Resource):
    """A plan that combines the values of all points with the same id, on all ranks. Collective.

    A point with id 0 is left alone. One with id -k only receives the result of id k; in the transpose it
    only contributes. Values have the shape of `ids`, or that after a first axis of up to `max_fields` fields,
    and are float64, float32, int32 or int64. With `assembled`, the plan can `gather` and `scatter` too.
    """

    context: Context

    def __init__(
        self, context: Context, ids: ArrayLike, *, max_fields: int = 3, assembled: bool = False
    ) -> None:
        self.context = context
        session, plan = context._session, c_void_p()
        with context._using() as ctx:
            with session.agreeing():
                host = on_host(session, converted("ids", ids, session.gpu, "int64"))
                count = c.int32("the number of ids", host.size)
                options = c.whorl_gs_options(
                    max_fields=c.int32("max_fields", max_fields), assembled=bool(assembled)
                )
            status = lib.whorl_gs_create(ctx, count, host.ctypes.data, byref(options), byref(plan))
            session.check_collective(status)
            super().__init__(session, session.own(plan, lib.whorl_gs_destroy))
        self._shape = host.shape

    def _data(self, values: View, op: Op, transpose: bool) -> c.whorl_gs_data:
        return c.whorl_gs_data(
            fields=math.prod(values.leading(self._shape)),
            type=values.type_among(c.TYPES),
            op=c.choice("op", op, c.OPS),
            transpose=bool(transpose),
        )

    def apply(self, values: object, op: Op = "add", *, transpose: bool = False) -> None:
        """Collective. Gives each point the result of its id, in place."""
        session = self._session
        with self._using() as plan:
            points = view("values", values, session.gpu, writes=True)
            data = self._data(points, op, transpose)
            with Work(session, points) as work:
                data.values = work.pointer(points, writes=True)
                session.check(lib.whorl_gs_apply(plan, work.stream, byref(data)))

    def _assembled(self, plan: int) -> tuple[NDArray[np.int64], int]:
        """The ids, still in the plan's memory, and how many of them this rank owns."""
        count, owned, ids = c_int32(), c_int32(), POINTER(c_int64)()
        self._session.check(lib.whorl_gs_assembled(plan, byref(count), byref(owned), byref(ids)))
        return np.ctypeslib.as_array(ids, (count.value,)), owned.value

    @property
    def assembled_ids(self) -> NDArray[np.int64]:
        """The id of each entry of an assembled vector: every distinct id of this rank, once."""
        with self._using() as plan:
            return self._assembled(plan)[0].copy()

    @property
    def owned(self) -> int:
        """How many leading entries this rank owns. Each id has one owner, so global sums run over those."""
        with self._using() as plan:
            return self._assembled(plan)[1]

    def gather(
        self, values: Array, op: Op = "add", *, transpose: bool = False, out: Array | None = None
    ) -> Array:
        """Collective. Returns the result of each id as an assembled vector, and leaves `values` alone."""
        session = self._session
        with self._using() as plan:
            points = view("values", values, session.gpu)
            data = self._data(points, op, transpose)
            shape = points.leading(self._shape) + self._assembled(plan)[0].shape
            vector = output(out, points, shape, session.gpu)
            with Work(session, points, vector) as work:
                data.values = work.pointer(points)
                to = work.pointer(vector, reads=False, writes=True)
                session.check(lib.whorl_gs_gather(plan, work.stream, byref(data), to, 0))
        return cast(Array, vector.owner)

    def scatter(self, assembled: object, values: object, *, transpose: bool = False) -> None:
        """Local. Copies each entry of an assembled vector to its points in `values`."""
        session = self._session
        with self._using() as plan:
            points = view("values", values, session.gpu, writes=True)
            data = self._data(points, "add", transpose)
            shape = points.leading(self._shape) + self._assembled(plan)[0].shape
            vector = view("assembled", assembled, session.gpu).require(shape, points.dtype).apart_from(points)
            with Work(session, points, vector) as work:
                data.values = work.pointer(points, writes=True)
                session.check(lib.whorl_gs_scatter(plan, work.stream, byref(data), work.pointer(vector), 0))
