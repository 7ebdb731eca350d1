"""Runs and checks cases."""

import dataclasses
import json
import os
from collections.abc import Mapping
from contextlib import ExitStack
from ctypes import byref, c_char_p, c_void_p
from typing import Any, cast, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _library as c
from ._arrays import Array, Reals, converted, view
from ._callbacks import Callback, Callbacks
from ._context import Context, Resource
from ._errors import ArgumentError
from ._interrupt import Interrupt
from ._library import StrPath, lib
from ._work import settled


@dataclasses.dataclass(frozen=True, kw_only=True)
class Progress:
    """Where a run stands: the last row of its history.csv, or zeros for what no step has measured yet."""

    step: int
    time: float
    start_time: float
    end_time: float
    dt: float
    cfl: float
    energy: float
    step_seconds: float
    pressure_iterations: int
    velocity_iterations: int
    finished: bool  # the time is end_time
    out_of_time: bool  # a time limit or a STOP file asks to stop, and that step wrote a checkpoint


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise ArgumentError(f"a setting cannot hold a {type(value).__name__}")


def _settings(settings: Mapping[str, object] | None) -> dict[str, object]:
    """As fields of a struct of options."""
    lines = [
        c.text("a setting", f"{key}={json.dumps(value, default=_plain, allow_nan=False)}")
        for key, value in (settings or {}).items()
    ]
    return {"settings": (c_char_p * len(lines))(*lines), "setting_count": len(lines)}


class Simulation(Resource):
    """A run of a case file. It resumes if the output folder has a checkpoint. All methods are collective.

    `settings` changes keys of the case, as in {"time.end_time": 2}; None removes one. `output`, `fresh` and
    `strict` are the options of `whorl run`. Without a `context`, it has one of its own on COMM_WORLD.

    `start`, `boundary` and `source` serve the case's entries of the types "user". Each takes a Request, and
    returns a number or one for each point. They must not communicate. An exception in one fails the run, and
    comes out of the call that led there.
    """

    context: Context

    def __init__(
        self,
        case: StrPath,
        *,
        context: Context | None = None,
        settings: Mapping[str, object] | None = None,
        output: StrPath | None = None,
        fresh: bool = False,
        strict: bool = False,
        start: Callback | None = None,
        boundary: Callback | None = None,
        source: Callback | None = None,
    ) -> None:
        with ExitStack() as undo:
            self.context = context or undo.enter_context(Context())
            session, run = self.context._session, c_void_p()
            with Interrupt(), self.context._using() as ctx:
                with session.agreeing():
                    path = c.text("case", case)
                    self._callbacks = Callbacks(start=start, boundary=boundary, source=source)
                    options = c.whorl_simulation_options(
                        output_directory=None if output is None else c.text("output", output),
                        fresh=bool(fresh),
                        strict=bool(strict),
                        **_settings(settings),
                        **self._callbacks.pointers,
                    )
                self._callbacks.check(
                    session, lib.whorl_simulation_create(ctx, path, byref(options), byref(run))
                )
                super().__init__(session, session.own(run, lib.whorl_simulation_destroy))
                self._shape = (lib.whorl_simulation_point_count(run),)
            if context is None:
                self._to_close = session.root
            undo.pop_all()

    @property
    def progress(self) -> Progress:
        """Local. A copy, which later steps leave as it is."""
        with self._using() as run:
            now = lib.whorl_simulation_progress(run).contents
            fields = dataclasses.fields(Progress)
            return Progress(**{f.name: cast(type, f.type)(getattr(now, f.name)) for f in fields})

    def step(self) -> Progress:
        """Takes one step, and writes what is due."""
        with Interrupt(), self._using() as run:
            self._callbacks.check(self._session, lib.whorl_simulation_step(run))
        return self.progress

    def run(self, steps: int | None = None) -> Progress:
        """Goes on to the end, to job_timelimit or for `steps` more, and leaves a checkpoint to resume from.

        Ctrl-C on any rank finishes the step, writes a checkpoint, and raises KeyboardInterrupt on all.
        """
        session = self._session
        with Interrupt() as interrupt, self._using() as run:
            with session.agreeing():
                if steps is not None and steps < 0:
                    raise ArgumentError(f"steps is {steps}, and must not be negative")
            now = lib.whorl_simulation_progress(run).contents
            last = np.inf if steps is None else now.step + steps
            while not (stopped := session.comm.allreduce(interrupt.pending)):
                if now.finished or now.out_of_time or now.step >= last:
                    break
                self._callbacks.check(session, lib.whorl_simulation_step(run))
            if not now.finished:
                session.check_collective(lib.whorl_simulation_checkpoint(run, bool(stopped)))
            if stopped:
                raise session.shared(KeyboardInterrupt())
        return self.progress

    def checkpoint(self) -> None:
        """Writes a checkpoint of the current step, even if the case has switched them off."""
        with Interrupt(), self._using() as run:
            self._session.check_collective(lib.whorl_simulation_checkpoint(run, True))

    def points(self) -> tuple[Reals, Reals, Reals, Reals]:
        """x, y and z of this rank's points, and weights with which a sum over all ranks is the integral.

        A point where ranks meet is on each of them.
        """
        with self._using() as run:
            x, y, z, weights = arrays = np.empty((4, *self._shape))
            self._session.check_collective(lib.whorl_simulation_points(run, *(a.ctypes.data for a in arrays)))
        return x, y, z, weights

    @overload
    def read(self, field: str) -> Reals: ...
    @overload
    def read(self, field: str, *, out: Array) -> Array: ...
    def read(self, field: str, *, out: object = None) -> object:
        """Copies "u", "v", "w", "p", a scalar or an eddy viscosity, at `points`. `out` may be on the GPU."""
        session = self._session
        with self._using() as run:
            with session.agreeing():
                values = view("out", np.empty(self._shape) if out is None else out, session.gpu, writes=True)
                name, to = c.text("field", field), settled(session, values.require(self._shape, "float64"))
            session.check_collective(lib.whorl_simulation_read(run, name, to))
        return values.owner

    def write(self, field: str, values: ArrayLike) -> None:
        """Replaces a field other than an eddy viscosity. The next step goes on from there."""
        session = self._session
        with self._using() as run:
            with session.agreeing():
                given = converted("values", values, session.gpu, "float64").require(self._shape, "float64")
                name, source = c.text("field", field), settled(session, given)
            session.check_collective(lib.whorl_simulation_write(run, name, source))


def check(
    path: StrPath,
    *,
    context: Context | None = None,
    settings: Mapping[str, object] | None = None,
    order: int | None = None,
    strict: bool = False,
) -> dict[str, Any]:
    """Collective. Validates a case or a mesh, and returns the report of `whorl check --json`."""
    with ExitStack() as stack:
        context = context or stack.enter_context(Context(device="cpu"))
        session, report = context._session, c_char_p()
        with Interrupt(), context._using() as ctx:
            with session.agreeing():
                file = c.text("path", path)
                options = c.whorl_check_options(
                    order=c.int32("order", order or 0), strict=bool(strict), **_settings(settings)
                )
            status = lib.whorl_check(ctx, file, byref(options), byref(report))
            found = report.value or b""
            c.free(report)
            session.check_collective(status)
    return dict(json.loads(found.decode(errors="replace")))
