"""The context, and the base of the objects that live in one."""

import re
import weakref
from contextlib import AbstractContextManager
from ctypes import byref, c_int, c_int32, pointer
from types import TracebackType
from typing import TYPE_CHECKING, NoReturn, TypeVar

from . import _library as c
from ._errors import ArgumentError, CommunicationError
from ._library import lib
from ._session import Handle, Session, agreeing

if TYPE_CHECKING:
    from mpi4py import MPI

_Self = TypeVar("_Self", bound="Resource")


class Resource:
    """Holds something of the library's until it is closed."""

    def __init__(self, session: Session, handle: Handle) -> None:
        self._session, self._handle = session, handle
        self._to_close = handle  # the context's instead, for an object that made its own
        weakref.finalize(self, session.collect, handle).atexit = False

    def _using(self) -> AbstractContextManager[int]:
        return self._session.using(self._handle, type(self).__name__)

    def close(self) -> None:
        """Collective. Frees it, and with a context all that was made in it. A second call does nothing."""
        self._session.close(self._to_close)

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._session.leave(self._to_close, error)

    def __reduce__(self) -> NoReturn:
        raise TypeError(f"a {type(self).__name__} cannot be copied or pickled")


def _communicator(comm: "MPI.Intracomm | None") -> "MPI.Intracomm":
    from mpi4py import MPI  # only now, since it starts MPI

    if MPI.Is_finalized():
        raise ArgumentError("MPI has been finalized")
    started = c_int()
    lib.MPI_Initialized(byref(started))
    if not started:
        raise CommunicationError("MPI is not initialized, or mpi4py uses another MPI library than Whorl does")
    if comm is None:
        return MPI.COMM_WORLD
    if not isinstance(comm, MPI.Intracomm) or comm == MPI.COMM_NULL:
        raise ArgumentError(f"comm must be an intracommunicator of mpi4py that has this rank, not {comm!r}")
    return comm


def _options(device: str, transport: str) -> c.whorl_context_options:
    numbered = re.fullmatch(r"cuda:([0-9]{1,9})", device)
    return c.whorl_context_options(
        backend=c.choice("device", "cuda" if numbered else device, c.BACKENDS),
        transport=c.choice("transport", transport, c.TRANSPORTS),
        device=pointer(c_int32(int(numbered[1]))) if numbered else None,
    )


class Context(Resource):
    """Ties a communicator, by default COMM_WORLD, to a device and a transport. Collective.

    `device` is "auto", "cpu", "cuda", or a GPU such as "cuda:1". `transport` is "auto", "mpi", "gpu-mpi",
    "nccl" or "nvshmem". The attributes of the same names hold what was chosen. The library's messages go to
    the logger "whorl".
    """

    comm: "MPI.Intracomm"
    device: str
    transport: str

    def __init__(
        self, comm: "MPI.Intracomm | None" = None, *, device: str = "auto", transport: str = "auto"
    ) -> None:
        self.comm = _communicator(comm)
        with agreeing(self.comm):
            options = _options(device, transport)
        session = Session(self.comm, options)
        super().__init__(session, session.root)
        self.device = "cpu" if session.gpu == c.DEVICE_HOST else f"cuda:{session.gpu}"
        self.transport = c.TRANSPORTS[lib.whorl_context_transport(session.root.pointer)]
