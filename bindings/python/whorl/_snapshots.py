"""A state of a flow, and what can be computed from it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Reals
from ._context import Context
from ._elements import Geometry, lobatto
from ._errors import ArgumentError
from ._points import Locator


def _squares(slopes: Reals) -> Reals:
    """S^2 + W^2, for the symmetric and the skew part of a velocity gradient, as [...][i][j]."""
    square: Reals = np.einsum("ik...,kj...->...ij", slopes, slopes)
    return (square + square.swapaxes(-1, -2)) / 2


def _curl(g: Reals) -> Reals:
    return np.array([g[2, 1] - g[1, 2], g[0, 2] - g[2, 0], g[1, 0] - g[0, 1]])


_OF_VELOCITY: dict[str, Callable[[Reals], Reals]] = {
    "speed": lambda u: np.linalg.norm(u, axis=0),
    "energy": lambda u: (u**2).sum(axis=0) / 2,
}
_OF_GRADIENT: dict[str, Callable[[Reals], Reals]] = {
    "vorticity_x": lambda g: _curl(g)[0],
    "vorticity_y": lambda g: _curl(g)[1],
    "vorticity_z": lambda g: _curl(g)[2],
    "vorticity": lambda g: np.linalg.norm(_curl(g), axis=0),
    "enstrophy": lambda g: (_curl(g) ** 2).sum(axis=0) / 2,
    "divergence": lambda g: g[0, 0] + g[1, 1] + g[2, 2],
    "q_criterion": lambda g: -np.einsum("ij...,ji...->...", g, g) / 2,
    "lambda2": lambda g: np.linalg.eigvalsh(_squares(g))[..., 1].astype(np.float64),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Snapshot:
    """A state of a flow. All arrays are [element][k][j][i], with elements in the order of the mesh file.

    In 2D there is one node along k, and `x` and `y` hold the coordinates that `axes` names. If it is
    `axisymmetric`, x is the axis, y the radius and "w" the swirl.
    """

    step: int
    time: float
    x: Reals
    y: Reals
    z: Reals
    fields: dict[str, Reals]
    axes: str = "xy"
    axisymmetric: bool = False

    @cached_property
    def _is_flat(self) -> bool:
        return bool(self.x.shape[1] == 1)

    @cached_property
    def _geometry(self) -> Geometry:
        return Geometry([self.x, self.y] if self._is_flat else [self.x, self.y, self.z])

    @cached_property
    def weights(self) -> Reals:
        """With these, a sum over all nodes is the integral over the volume; in a plane, over the area."""
        return self._geometry.weights * (2 * np.pi * self.y if self.axisymmetric else 1)

    def _values(self, field: str | ArrayLike) -> Reals:
        values = self.field(field) if isinstance(field, str) else np.asarray(field, np.float64)
        if values.shape != self.x.shape:
            raise ArgumentError(f"a field has the shape {self.x.shape}, not {values.shape}")
        return values

    def integral(self, field: str | ArrayLike) -> float:
        """Of a field by its name, or of an array."""
        return float(np.vdot(self.weights, self._values(field)))

    def gradient(self, field: str | ArrayLike) -> Reals:
        """The derivatives along x, y and z, on a new first axis. Each element has its own."""
        slopes = np.zeros((3, *self.x.shape))
        along = ["xyz".index(axis) for axis in (self.axes if self._is_flat else "xyz")]
        slopes[along] = self._geometry.gradient(self._values(field))
        if self.axisymmetric and isinstance(field, str) and field in ("v", "w"):  # they turn with the angle
            other = self._values("w" if field == "v" else "v")
            limit, is_off_axis = self._geometry.gradient(other)[1], self.y > 1e-7 * self.y.max()
            slopes[2] = np.divide(other, self.y, out=limit, where=is_off_axis) * (-1 if field == "v" else 1)
        return slopes

    def field(self, name: str, *, viscosity: float | None = None) -> Reals:
        """One of `fields`, or a derived one as a case names it, such as "vorticity_z", "lambda2" or "dp_dx".

        "dissipation" needs the kinematic `viscosity`.
        """
        if name in self.fields:
            return self.fields[name]
        if name == "w" and self._is_flat and "v" in self.fields:
            return np.zeros_like(self.x)
        if name in _OF_VELOCITY:
            return _OF_VELOCITY[name](np.array([self.field(c) for c in "uvw"]))
        if name in _OF_GRADIENT:
            return _OF_GRADIENT[name](np.array([self.gradient(c) for c in "uvw"]))
        if name == "dissipation":
            return self._dissipation(viscosity)
        if found := re.fullmatch(r"d(.+)_d([xyz])", name):
            slope: Reals = self.gradient(found[1])["xyz".index(found[2])]
            return slope
        known = [*self.fields, *_OF_VELOCITY, *_OF_GRADIENT, "dissipation"]
        raise ArgumentError(f"there is no field {name!r}; there are {', '.join(known)}, and dF_dx and so on")

    def _dissipation(self, viscosity: float | None) -> Reals:
        if viscosity is None:
            raise ArgumentError(
                'the dissipation needs the viscosity, as in field("dissipation", viscosity=0.01)'
            )
        g = np.array([self.gradient(c) for c in "uvw"])
        rate: Reals = viscosity / 2 * ((g + g.swapaxes(0, 1)) ** 2).sum(axis=(0, 1))
        return rate

    def interpolate(
        self, field: str | Sequence[str] | Reals, positions: ArrayLike, *, reach: float | None = None
    ) -> Reals:
        """A field, or a list of names, at positions of the shape (..., 3), or (..., 2) in 2D.

        Points more than `reach` outside the mesh get NaN. By default that is 1e-6 of the mesh's diagonal.
        This starts MPI.
        """
        from mpi4py import MPI

        is_list = not isinstance(field, str | np.ndarray)
        values = np.array([self._values(each) for each in (field if is_list else [field])])
        mesh, places = np.array([self.x, self.y, self.z]), np.asarray(positions, np.float64)
        diagonal = float(np.linalg.norm([np.ptp(x) for x in mesh]))
        if self._is_flat:  # as a layer, whose middle the points lie in
            n = self.x.shape[-1]
            values, mesh = values.repeat(n, axis=2), mesh.repeat(n, axis=2)
            mesh[2] = diagonal * lobatto(n)[0][:, None, None]
            if places.shape[-1:] == (3,):
                places = places[..., ["xyz".index(axis) for axis in self.axes]]
            places = np.concatenate([places, np.zeros_like(places[..., :1])], axis=-1)
        with Context(MPI.COMM_SELF, device="cpu") as context:
            points = Locator(context, *mesh).find(places, reach=1e-6 * diagonal if reach is None else reach)
            found = points.evaluate(values)
        return found if is_list else found[0, ...]
