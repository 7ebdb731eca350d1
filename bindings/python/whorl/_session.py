"""Owns a whorl_context and all that is made in it, apart from the objects that the program holds. So the
order in which those are collected does not matter."""

import atexit
import logging
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import byref, c_void_p
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _library as c
from ._errors import OF_STATUS, ArgumentError, Error
from ._library import lib

if TYPE_CHECKING:
    from mpi4py import MPI

_logger = logging.getLogger("whorl")


@dataclass(eq=False)
class Handle:
    pointer: int | None
    destroy: Callable[[int], None]


class Session:
    def __init__(self, comm: "MPI.Intracomm", options: c.whorl_context_options) -> None:
        from mpi4py import MPI

        self._mpi_has_ended = MPI.Is_finalized
        self._lock = threading.RLock()
        self._busy = False
        self._messages: list[str] = []
        self._shared_error: BaseException | None = None  # the last that all ranks raised
        self._in_step = True  # whether the ranks can still be trusted to close things together
        self._log_function = options.log = c.whorl_log_function(self._log)
        pointer = c_void_p()
        status = lib.whorl_context_create_f(comm.py2f(), byref(options), byref(pointer))
        if status:
            raise OF_STATUS.get(status, Error)("\n".join(self._messages))
        self.comm = comm.Dup()
        self.ranks = comm.size
        self.gpu: int = lib.whorl_context_device(pointer)
        self.root = Handle(pointer.value, self._destroy_context)
        self._handles = [self.root]  # the oldest first
        atexit.register(self._close_at_exit)
        event = c_void_p()
        self.check(lib.whorl_event_create(pointer, byref(event)))
        self.last_work = self.own(event, lib.whorl_event_destroy).pointer

    def _log(self, _user: int | None, level: int, message: bytes) -> None:
        line = message.decode(errors="replace")
        if c.LOG_LEVELS[level] == "error":
            self._messages.append(line)  # it becomes an exception
        else:
            getattr(_logger, c.LOG_LEVELS[level])("%s", line)

    def _destroy_context(self, pointer: int) -> None:
        lib.whorl_context_destroy(pointer)
        self.comm.Free()

    def own(self, pointer: c_void_p, destroy: Callable[[int], None]) -> Handle:
        self._handles.append(Handle(pointer.value, destroy))
        return self._handles[-1]

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        with self._lock:
            if self._busy:
                raise ArgumentError("a callback cannot use the context that called it")
            try:
                self._busy = True
                yield
            finally:
                self._busy = False

    @contextmanager
    def using(self, handle: Handle, name: str) -> Iterator[int]:
        """Gives the pointer, and keeps other threads and the collector off the context meanwhile."""
        with self._exclusive():
            if handle.pointer is None:
                raise ArgumentError(f"this {name} is closed")
            if self._mpi_has_ended():
                raise ArgumentError("MPI has been finalized")
            yield handle.pointer

    def check(self, status: int) -> None:
        if status:
            raise self._error(status)

    def check_collective(self, status: int) -> None:
        """For a status that all ranks have."""
        if status:
            raise self.shared(self._error(status))

    def _error(self, status: int) -> Error:
        return OF_STATUS.get(status, Error)(lib.whorl_last_error(self.root.pointer).decode(errors="replace"))

    def shared(self, error: BaseException) -> BaseException:
        """Notes that every rank raises an exception here."""
        if self.ranks > 1:
            self._shared_error = error
        return error

    @contextmanager
    def agreeing(self) -> Iterator[None]:
        """Collective. If the body raises on one rank, so do the others, and none waits in the next call."""
        try:
            with agreeing(self.comm):
                yield
        except Exception as error:
            self.shared(error)
            raise

    def close(self, handle: Handle) -> None:
        if handle.pointer is None:
            return
        with self._exclusive():
            for each in self._handles[::-1] if handle is self.root else [handle]:
                pointer, each.pointer = each.pointer, None
                if pointer is None:
                    continue
                self._handles.remove(each)
                if not self._mpi_has_ended():
                    each.destroy(pointer)
        if handle is self.root:
            atexit.unregister(self._close_at_exit)

    def leave(self, handle: Handle, error: BaseException | None) -> None:
        """Ends a with block. A rank that raised alone would wait in a collective close, with no traceback."""
        if error is None or self.ranks == 1 or error is self._shared_error:
            self.close(handle)
        else:
            self._in_step = False

    def collect(self, handle: Handle) -> None:
        """Ranks collect garbage at different times, so with several a handle stays as long as the context."""
        if self.ranks == 1 and self._lock.acquire(blocking=False):
            try:
                if not self._busy:
                    self.close(handle)
            finally:
                self._lock.release()

    def _close_at_exit(self) -> None:
        if self.ranks == 1:
            self.collect(self.root)
        elif self._in_step and not hasattr(sys, "last_value"):  # which an uncaught exception sets
            self.close(self.root)


@contextmanager
def agreeing(comm: "MPI.Intracomm") -> Iterator[None]:
    try:
        yield
    except Exception as error:
        comm.allreduce([f"on rank {comm.rank}: {error}"])
        raise
    if failures := comm.allreduce([]):
        raise ArgumentError(failures[0])
