"""The C API in ctypes, under the names of the headers, and conversions of plain values to its types."""

import ctypes
import operator
import os
from collections.abc import Sequence
from ctypes import CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int32, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import ArgumentError

StrPath = str | os.PathLike[str]

# Each name stands at the index that is its value in C.
BACKENDS = ("auto", "cpu", "cuda")
TRANSPORTS = ("auto", "mpi", "gpu-mpi", "nccl", "nvshmem")
TYPES = ("float64", "float32", "int32", "int64")
OPS = ("add", "mul", "min", "max")
LOG_LEVELS = ("error", "warning", "info")
MEMORY_DEVICE = 0
DEVICE_HOST = -1


def _all(kind: Any, names: str) -> tuple[tuple[str, Any], ...]:
    return tuple((name, kind) for name in names.split())


class _Sized(Structure):
    """Starts with its own size."""

    def __init__(self, **fields: object) -> None:
        super().__init__(size=ctypes.sizeof(self), **fields)


class whorl_request(Structure):
    _fields_ = (
        *_all(c_char_p, "field zone_name"),
        ("zone_label", c_int32),
        ("time", c_double),
        ("count", c_size_t),
        *_all(POINTER(c_double), "x y z"),
        ("stream", c_void_p),
    )


whorl_log_function = CFUNCTYPE(None, c_void_p, c_int32, c_char_p)
whorl_callback = CFUNCTYPE(c_int32, c_void_p, POINTER(whorl_request), POINTER(c_double))


class whorl_context_options(_Sized):
    _fields_ = (
        ("size", c_size_t),
        *_all(c_int32, "backend transport"),
        ("log", whorl_log_function),
        ("log_user", c_void_p),
        ("device", POINTER(c_int32)),
    )


class whorl_gs_options(_Sized):
    _fields_ = (("size", c_size_t), *_all(c_int32, "max_fields assembled"))


class whorl_gs_data(_Sized):
    _fields_ = (
        ("size", c_size_t),
        ("values", c_void_p),
        ("stride", c_size_t),
        *_all(c_int32, "fields type op transpose"),
    )


class whorl_tensor_data(_Sized):
    _fields_ = (("size", c_size_t), *_all(c_int32, "type elements from to"), *_all(c_void_p, "a b c u v"))


class whorl_locator_mesh(_Sized):
    _fields_ = (
        ("size", c_size_t),
        *_all(c_int32, "elements order"),
        *_all(c_void_p, "x y z"),
        ("tolerance", c_double),
    )


class whorl_points_query(_Sized):
    _fields_ = (("size", c_size_t), ("count", c_int32), ("position", c_void_p), ("reach", c_double))


class whorl_location(Structure):
    _fields_ = (*_all(c_int32, "status rank element"), ("r", c_double * 3), ("distance", c_double))


class whorl_points_data(_Sized):
    _fields_ = (
        ("size", c_size_t),
        *_all(c_int32, "type fields order"),
        ("u", c_void_p),
        ("u_stride", c_size_t),
        ("v", c_void_p),
        ("v_stride", c_size_t),
    )


class whorl_simulation_options(_Sized):
    _fields_ = (
        ("size", c_size_t),
        ("output_directory", c_char_p),
        ("settings", POINTER(c_char_p)),
        *_all(c_int32, "setting_count fresh strict profile"),
        *_all(whorl_callback, "start boundary source"),
        ("callback_data", c_void_p),
        ("callbacks_on_device", c_int32),
    )


class whorl_progress(Structure):
    _fields_ = (
        ("step", c_int64),
        *_all(c_double, "time start_time end_time dt cfl energy step_seconds"),
        *_all(c_int32, "pressure_iterations velocity_iterations finished out_of_time"),
    )


class whorl_check_options(_Sized):
    _fields_ = (
        ("size", c_size_t),
        ("settings", POINTER(c_char_p)),
        *_all(c_int32, "setting_count order strict"),
    )


_status, _pointer = c_int32, c_void_p

# The result, and then the arguments.
SIGNATURES: dict[str, tuple[Any, ...]] = {
    "whorl_version": (c_char_p,),
    "whorl_context_create_f": (_status, c_int32, _pointer, _pointer),
    "whorl_context_destroy": (None, _pointer),
    "whorl_context_transport": (c_int32, _pointer),
    "whorl_context_device": (c_int32, _pointer),
    "whorl_context_bind": (_status, _pointer),
    "whorl_last_error": (c_char_p, _pointer),
    "whorl_malloc_at": (_status, _pointer, c_int32, c_size_t, c_char_p, c_char_p, c_int32, _pointer),
    "whorl_free": (_status, _pointer, _pointer),
    "whorl_context_stream": (_pointer, _pointer),
    "whorl_stream_adopt": (_status, _pointer, _pointer, _pointer),
    "whorl_stream_destroy": (None, _pointer),
    "whorl_stream_synchronize": (_status, _pointer),
    "whorl_stream_wait": (_status, _pointer, _pointer),
    "whorl_copy": (_status, _pointer, _pointer, _pointer, c_size_t),
    "whorl_copy_async": (_status, _pointer, _pointer, _pointer, c_size_t),
    "whorl_event_create": (_status, _pointer, _pointer),
    "whorl_event_destroy": (None, _pointer),
    "whorl_event_record": (_status, _pointer, _pointer),
    "whorl_gs_create": (_status, _pointer, c_int32, _pointer, _pointer, _pointer),
    "whorl_gs_destroy": (None, _pointer),
    "whorl_gs_apply": (_status, _pointer, _pointer, _pointer),
    "whorl_gs_assembled": (_status, _pointer, _pointer, _pointer, _pointer),
    "whorl_gs_gather": (_status, _pointer, _pointer, _pointer, _pointer, c_size_t),
    "whorl_gs_scatter": (_status, _pointer, _pointer, _pointer, _pointer, c_size_t),
    "whorl_tensor_apply": (_status, _pointer, _pointer),
    "whorl_tensor_apply_list": (_status, _pointer, _pointer, c_int32, _pointer),
    "whorl_locator_create": (_status, _pointer, _pointer, _pointer),
    "whorl_locator_destroy": (None, _pointer),
    "whorl_points_find": (_status, _pointer, _pointer, _pointer, _pointer),
    "whorl_points_destroy": (None, _pointer),
    "whorl_points_locations": (_pointer, _pointer),
    "whorl_points_evaluate": (_status, _pointer, _pointer, _pointer),
    "whorl_simulation_create": (_status, _pointer, c_char_p, _pointer, _pointer),
    "whorl_simulation_destroy": (None, _pointer),
    "whorl_simulation_step": (_status, _pointer),
    "whorl_simulation_checkpoint": (_status, _pointer, c_int32),
    "whorl_simulation_progress": (POINTER(whorl_progress), _pointer),
    "whorl_simulation_point_count": (c_size_t, _pointer),
    "whorl_simulation_points": (_status, _pointer, _pointer, _pointer, _pointer, _pointer),
    "whorl_simulation_read": (_status, _pointer, c_char_p, _pointer),
    "whorl_simulation_write": (_status, _pointer, c_char_p, _pointer),
    "whorl_check": (_status, _pointer, c_char_p, _pointer, _pointer),
}


def _load() -> ctypes.CDLL:
    """pip puts the library in the package. A package that is used from the source has the system's."""
    bundled = Path(__file__).with_name("libwhorl.so.1")
    library = ctypes.CDLL(str(bundled) if bundled.exists() else bundled.name)
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


lib = _load()
free = ctypes.CDLL(None).free


def int32(name: str, value: int) -> int:
    """ctypes would wrap a larger number around."""
    if not -(2**31) <= operator.index(value) < 2**31:
        raise ArgumentError(f"{name} is {value}, which is beyond 32 bits")
    return int(value)


def text(name: str, value: StrPath) -> bytes:
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise ArgumentError(f"{name} holds a null character")
    return encoded


def choice(name: str, value: str, choices: Sequence[str]) -> int:
    if value not in choices:
        raise ArgumentError(f"{name} must be one of {', '.join(choices)}, not {value}")
    return choices.index(value)
