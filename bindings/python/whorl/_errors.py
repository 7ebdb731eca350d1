"""An exception for each status of the C API."""

import os
from collections.abc import Iterator
from contextlib import contextmanager


class Error(Exception):
    """The base of Whorl's exceptions."""


class ArgumentError(Error, ValueError):
    """The caller broke a function's contract."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class DeviceError(Error):
    """There is no such device, or it failed."""


class InputError(Error):
    """A case, mesh or other input file is missing or wrong."""


class OutputError(Error, OSError):
    """Output could not be written."""


class UnsupportedError(Error):
    """Valid, but beyond this build or this machine."""


class DivergedError(Error):
    """The simulation or a linear solve broke down."""


class CommunicationError(Error):
    """An exchange between ranks failed."""


OF_STATUS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: OutOfMemoryError,
    3: DeviceError,
    4: InputError,
    5: OutputError,
    6: UnsupportedError,
    7: DivergedError,
    8: CommunicationError,
}


@contextmanager
def reading(path: str | os.PathLike[str], what: str) -> Iterator[None]:
    """Turns what a missing, foreign or damaged file causes into an InputError that names it."""
    try:
        yield
    except (OSError, ValueError, LookupError, ArithmeticError) as error:
        raise InputError(f"cannot read {os.fspath(path)} as {what}: {error}") from error
