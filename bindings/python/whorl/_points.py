"""Point search."""

import math
from ctypes import byref, c_void_p, memmove
from enum import IntEnum
from typing import cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _library as c
from ._arrays import REAL_TYPES, Array, View, converted, output, view
from ._context import Context, Resource
from ._errors import ArgumentError
from ._library import lib
from ._work import Work, settled


class PointStatus(IntEnum):
    """Where a point lies. BOUNDARY is within the tolerance, either way, of a face with nothing behind it."""

    INSIDE = 0
    BOUNDARY = 1
    OUTSIDE = 2


def _order(field: View) -> int:
    if len(field.shape) < 4 or len(set(field.shape[-3:])) != 1 or field.shape[-1] < 2:
        raise ArgumentError(f"{field.name} has the shape {field.shape}, not (elements, n, n, n) with n > 1")
    return c.int32("the order", field.shape[-1] - 1)


class Locator(Resource):
    """A curved mesh of hexahedra, prepared for searches. Collective.

    `x`, `y` and `z` are (elements, n, n, n), at the Gauss-Lobatto-Legendre nodes of this rank's elements.
    `tolerance` is a length, by default 1e-10 of the diagonal of the mesh's bounding box.
    """

    context: Context

    def __init__(
        self, context: Context, x: ArrayLike, y: ArrayLike, z: ArrayLike, *, tolerance: float | None = None
    ) -> None:
        self.context = context
        session, locator = context._session, c_void_p()
        with context._using() as ctx:
            with session.agreeing():
                given = {"x": x, "y": y, "z": z}
                views = [converted(name, array, session.gpu, "float64") for name, array in given.items()]
                mesh = c.whorl_locator_mesh(order=_order(views[0]), tolerance=tolerance or 0)
                mesh.elements = self._elements = c.int32("the number of elements", views[0].shape[0])
                shape = (mesh.elements, *3 * [mesh.order + 1])
                mesh.x, mesh.y, mesh.z = (settled(session, each.require(shape, "float64")) for each in views)
            session.check_collective(lib.whorl_locator_create(ctx, byref(mesh), byref(locator)))
            super().__init__(session, session.own(locator, lib.whorl_locator_destroy))

    def find(self, positions: ArrayLike, *, reach: float = 0.0) -> "Points":
        """Collective. Finds positions of the shape (..., 3), on whichever rank they lie.

        Points up to `reach` outside the mesh take the values of its nearest point.
        """
        return Points(self, positions, reach=reach)


class Points(Resource):
    """What `Locator.find` returns. It may outlive the locator.

    `locations` has a record for each position, about the nearest point of the mesh: its `status` (a
    PointStatus), `rank`, `element` on that rank, reference coordinates `r`, and `distance`.
    """

    context: Context
    locations: NDArray[np.void]

    def __init__(self, locator: Locator, positions: ArrayLike, *, reach: float = 0.0) -> None:
        self.context, self._elements = locator.context, locator._elements
        session, points = locator._session, c_void_p()
        with locator._using() as mesh:
            with session.agreeing():
                asked = converted("positions", positions, session.gpu, "float64")
                self._shape = asked.shape[:-1]
                query = c.whorl_points_query(
                    count=c.int32("the number of positions", math.prod(self._shape)),
                    position=settled(session, asked.require((*self._shape, 3), "float64")),
                    reach=reach,
                )
            stream = lib.whorl_context_stream(session.root.pointer)
            session.check_collective(lib.whorl_points_find(mesh, stream, byref(query), byref(points)))
            super().__init__(session, session.own(points, lib.whorl_points_destroy))
            self.locations = np.empty(self._shape, np.dtype(c.whorl_location))
            memmove(self.locations.ctypes.data, lib.whorl_points_locations(points), self.locations.nbytes)

    def evaluate(self, u: Array, *, out: Array | None = None) -> Array:
        """Collective. Interpolates `u` to the points. Those outside and beyond reach get NaN.

        `u` is float64 or float32, of any order, and (elements, n, n, n) or (fields, elements, n, n, n).
        """
        session = self._session
        with self._using() as points:
            with session.agreeing():
                field = view("u", u, session.gpu)
                fields = field.leading((self._elements, *3 * [_order(field) + 1]))
                data = c.whorl_points_data(
                    type=field.type_among(REAL_TYPES), fields=math.prod(fields), order=_order(field)
                )
                values = output(out, field, fields + self._shape, session.gpu)
            with Work(session, field, values) as work:
                data.u, data.v = work.pointer(field), work.pointer(values, reads=False, writes=True)
                session.check_collective(lib.whorl_points_evaluate(points, work.stream, byref(data)))
        return cast(Array, values.owner)
