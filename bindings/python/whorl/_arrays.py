"""Checks arrays of NumPy, CuPy and PyTorch, and finds their memory and their stream."""

import functools
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _library as c
from ._errors import ArgumentError

Array = TypeVar("Array")
Reals = NDArray[np.float64]
REAL_TYPES = c.TYPES[:2]
_name_of = functools.cache(str)  # of a dtype, which takes NumPy longer than all checks together


@dataclass(eq=False, slots=True)
class View:
    """An array that is contiguous in C order. It keeps `owner`, and so the memory, alive."""

    name: str
    owner: Any
    pointer: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    stream: int | None  # a cudaStream_t, or None on the host

    @property
    def bytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    def type_among(self, types: Sequence[str]) -> int:
        """The whorl_type."""
        return c.TYPES.index(types[c.choice(f"the dtype of {self.name}", _name_of(self.dtype), types)])

    def require(self, shape: tuple[int, ...], dtype: DTypeLike) -> "View":
        if self.dtype != dtype:
            raise ArgumentError(f"the dtype of {self.name} must be {dtype}, not {self.dtype}")
        if self.shape != shape:
            raise ArgumentError(f"{self.name} has the shape {self.shape}, not {shape}")
        return self

    def leading(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        """What comes before `shape`: nothing for one field, or the number of fields."""
        if self.shape == shape:
            return ()
        if self.shape[1:] != shape or not self.shape[0]:
            wanted = ", ".join(["fields", *map(str, shape)])
            raise ArgumentError(f"{self.name} has the shape {self.shape}, not {shape} or ({wanted})")
        return (c.int32("the number of fields", self.shape[0]),)

    def apart_from(self, other: "View") -> "View":
        if self.pointer < other.pointer + other.bytes and other.pointer < self.pointer + self.bytes:
            raise ArgumentError(f"{self.name} overlaps {other.name}")
        return self


def _is_tensor(array: object) -> bool:
    return "torch" in sys.modules and isinstance(array, sys.modules["torch"].Tensor)


def is_on_gpu(array: Any) -> bool:
    return array.is_cuda if _is_tensor(array) else hasattr(array, "__cuda_array_interface__")


def _stream(array: Any, interface: dict[str, Any]) -> int:
    if _is_tensor(array):  # its interface names none
        return int(sys.modules["torch"].cuda.current_stream(array.device).cuda_stream)
    stream = interface.get("stream")
    return 0 if stream in (None, 1) else int(stream)  # the interface writes 1 for the default stream


def _interface(name: str, array: Any, gpu: int) -> tuple[dict[str, Any], int | None]:
    if _is_tensor(array) and array.requires_grad:
        raise ArgumentError(f"{name} requires a gradient, which Whorl cannot give; detach it")
    if is_on_gpu(array):
        where = array.__dlpack_device__()[1]
        if where != gpu:
            context = "the CPU" if gpu == c.DEVICE_HOST else f"cuda:{gpu}"
            raise ArgumentError(f"{name} is on cuda:{where}, but the context is on {context}")
        interface = array.__cuda_array_interface__
        return interface, _stream(array, interface)
    host = array.numpy() if _is_tensor(array) else array
    if not isinstance(host, np.ndarray):
        raise ArgumentError(f"{name} must be an array of NumPy, CuPy or PyTorch, not {type(array).__name__}")
    return host.__array_interface__, None


def _is_contiguous(shape: tuple[int, ...], strides: tuple[int, ...] | None, item: int) -> bool:
    if strides is None or 0 in shape:
        return True
    return all(n == 1 or strides[i] == item * math.prod(shape[i + 1 :]) for i, n in enumerate(shape))


def view(name: str, array: Any, gpu: int, *, writes: bool = False) -> View:
    """Makes no copy. The array may be on the host, or on the GPU of that number."""
    interface, stream = _interface(name, array, gpu)
    (pointer, read_only), shape = interface["data"], tuple(interface["shape"])
    dtype = np.dtype(interface["typestr"])
    if not _is_contiguous(shape, interface.get("strides"), dtype.itemsize):
        raise ArgumentError(f"{name} is not contiguous in C order")
    if pointer % dtype.alignment:
        raise ArgumentError(f"{name} is not aligned")
    if writes and read_only:
        raise ArgumentError(f"{name} is read-only")
    return View(name, array, pointer, shape, dtype, stream)


def converted(name: str, array: Any, gpu: int, dtype: DTypeLike) -> View:
    """Like view, for input only: on the host it takes whatever NumPy can convert to numbers of that kind."""
    if is_on_gpu(array):
        found = view(name, array, gpu)
        return found.require(found.shape, dtype)
    host, wanted = np.asarray(array), np.dtype(dtype)
    if host.size and not np.can_cast(host.dtype, wanted, "same_kind"):
        raise ArgumentError(f"{name} holds {host.dtype}, which does not convert to {wanted}")
    result = np.require(host, wanted, ["C", "A"])
    if wanted.kind == "i" and not np.array_equal(result, host):
        raise ArgumentError(f"{name} holds numbers beyond {wanted}")
    return view(name, result, gpu)


def output(out: Any, like: View, shape: tuple[int, ...], gpu: int) -> View:
    """Checks `out`, or makes an array of the same library and device as `like`."""
    if out is None:
        owner = like.owner
        out = owner.new_empty(shape) if _is_tensor(owner) else np.empty_like(owner, shape=shape, order="C")
    return view("out", out, gpu, writes=True).require(shape, like.dtype).apart_from(like)
