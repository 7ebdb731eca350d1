"""Puts a call on the stream of its arrays, and carries those of the host to the GPU and back."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from ctypes import byref, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _library as c
from ._arrays import View
from ._library import lib
from ._session import Session


@contextmanager
def _adopted(session: Session, native: int) -> Iterator[c_void_p]:
    stream = c_void_p()
    session.check(lib.whorl_stream_adopt(session.root.pointer, native, byref(stream)))
    try:
        yield stream
    finally:
        lib.whorl_stream_destroy(stream)


def settled(session: Session, view: View) -> int:
    """The array's pointer, once the work before on its stream is done."""
    if view.stream is not None:
        with _adopted(session, view.stream) as stream:
            session.check(lib.whorl_stream_synchronize(stream))
    return view.pointer


def on_host(session: Session, view: View) -> NDArray[Any]:
    if view.stream is None:
        return np.asarray(view.owner)
    copy = np.empty(view.shape, view.dtype)
    session.check(lib.whorl_copy(session.root.pointer, copy.ctypes.data, settled(session, view), view.bytes))
    return copy


class Work:
    """One call on the device, in a with block. It waits for its end only if an array is not on its stream.

    Calls of one context follow each other even on different streams, since a plan has one set of buffers.
    """

    def __init__(self, session: Session, *views: View) -> None:
        self._session = session
        self._native = next((view.stream for view in views if view.stream is not None), None)
        self._waits = any(view.stream is None or view.stream != self._native for view in views)
        self._results: list[tuple[View, int | None]] = []
        self._cleanup = ExitStack()

    def __enter__(self) -> "Work":
        session = self._session
        if self._native is None:
            self.stream = c_void_p(lib.whorl_context_stream(session.root.pointer))
        else:
            self.stream = self._cleanup.enter_context(_adopted(session, self._native))
        lib.whorl_stream_wait(self.stream, session.last_work)  # the stream keeps a failure for the next call
        return self

    def pointer(self, view: View, *, reads: bool = True, writes: bool = False) -> int | None:
        """Where the device finds the array."""
        session = self._session
        if view.stream is not None or session.gpu == c.DEVICE_HOST:
            return view.pointer if view.stream == self._native else settled(session, view)
        context, copy = session.root.pointer, c_void_p()
        name = f"a copy of {view.name}".encode()
        session.check(
            lib.whorl_malloc_at(context, c.MEMORY_DEVICE, view.bytes, name, b"Python", 0, byref(copy))
        )
        self._cleanup.callback(lib.whorl_free, context, copy)
        if reads:
            session.check(lib.whorl_copy_async(self.stream, copy, view.pointer, view.bytes))
        if writes:
            self._results.append((view, copy.value))
        return copy.value

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            for view, copy in [] if kind else self._results:
                lib.whorl_copy_async(self.stream, view.pointer, copy, view.bytes)
            status = lib.whorl_event_record(self._session.last_work, self.stream)
            if self._waits:
                status = lib.whorl_stream_synchronize(self.stream)
            if not kind:
                self._session.check(status)
