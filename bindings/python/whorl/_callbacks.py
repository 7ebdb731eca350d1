"""Lets the library call Python functions, and carries their exceptions back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.ctypeslib import as_array
from numpy.typing import ArrayLike

from . import _library as c
from ._arrays import Reals
from ._errors import ArgumentError
from ._session import Session


@dataclass(frozen=True, eq=False, kw_only=True)
class Request:
    """What a callback is asked for: `field` at the points `x`, `y`, `z` and at `time`."""

    field: str  # "u", "v", "w", "p", or the name of a scalar
    time: float
    x: Reals
    y: Reals
    z: Reals
    zone_name: str | None  # both are None but for boundary values
    zone_label: int | None


Callback = Callable[[Request], ArrayLike]


def _answer(function: Callback, asked: c.whorl_request, values: Any) -> None:
    shape = (asked.count,)
    x, y, z = (as_array(axis, shape).copy() for axis in (asked.x, asked.y, asked.z))  # it may keep them
    on_zone = asked.zone_name is not None
    request = Request(
        field=asked.field.decode(errors="replace"),
        time=asked.time,
        x=x,
        y=y,
        z=z,
        zone_name=asked.zone_name.decode(errors="replace") if on_zone else None,
        zone_label=asked.zone_label if on_zone else None,
    )
    result = np.asarray(function(request))
    if result.dtype.kind not in "biuf" or result.shape not in ((), shape):
        raise ArgumentError(
            f'the callback for "{request.field}" must return a real number or {asked.count} of them, '
            f"not {result.dtype} of the shape {result.shape}"
        )
    as_array(values, shape)[:] = result


class Callbacks:
    """`pointers` has a C function for each one given, which lasts as long as this object."""

    def __init__(self, **functions: Callback | None) -> None:
        self._raised: list[BaseException] = []
        self.pointers = {name: _wrap(name, f, self._raised) for name, f in functions.items() if f is not None}

    def check(self, session: Session, status: int) -> None:
        """For a collective call that may have called back. A rank whose callback raised raises the same."""
        if self._raised:
            error = self._raised[0]
            self._raised.clear()
            raise session.shared(error)
        session.check_collective(status)


def _wrap(name: str, function: Callback, raised: list[BaseException]) -> Any:
    if not callable(function):
        raise ArgumentError(f"{name} must be a function, not {type(function).__name__}")

    def call(_data: int | None, request: Any, values: Any) -> int:
        try:
            _answer(function, request.contents, values)
        except BaseException as error:
            raised.append(error)
            return 1
        return 0

    return c.whorl_callback(call)
