"""Reads field files, in the Nek format and as VTKHDF."""

import math
import re
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Reals
from ._errors import reading
from ._library import StrPath
from ._names import FieldsByName, find_names
from ._snapshots import Snapshot

_HEADER_BYTES = 132
_BYTE_ORDER_MARK = np.float32(6.54321)
_LAGRANGE_QUADRILATERAL = 70


def _blocks(letters: str, dimension: int, ends_with_w: bool) -> list[list[str]]:
    """The names in each block of a Nek file. Within a block they take turns, element by element."""
    named = {"X": list("xyz"[:dimension]), "U": list("uvw"[:dimension]), "P": ["p"], "T": ["temperature"]}
    found = re.fullmatch(r"(X?U?P?T?)(?:S(\d\d))?", letters)
    if not found:
        raise ValueError(f"its header lists the fields {letters}")
    scalars = [[f"s{n + 1}"] for n in range(int(found[2] or 0))]
    if dimension == 2 and "U" in letters and scalars and ends_with_w:
        scalars[-1] = ["w"]
    return [named[letter] for letter in found[1]] + scalars


def _header(path: Path) -> list[str]:
    with path.open("rb") as file:
        words = file.read(_HEADER_BYTES).decode("ascii").split()
    if len(words) < 12 or words[0] != "#std":
        raise ValueError("its header is not that of a Nek field file")
    return words


def _read_part(path: Path) -> dict[str, Any]:
    """The slots of one file, and the `id` of each element."""
    _, size, i, j, k, count, _, _, _, _, _, letters, *rest = _header(path)
    ends_with_w = not rest or rest[-1] == "w=last"  # 2D statistics have no more words; Nek5000's files do
    data, shape = np.memmap(path, np.uint8, "r"), (int(count), int(k), int(j), int(i))
    if min(shape) < 1:
        raise ValueError("its header gives it no nodes")
    order = "<" if np.frombuffer(data, "<f4", 1, _HEADER_BYTES)[0] == _BYTE_ORDER_MARK else ">"
    arrays: dict[str, Any] = {"id": np.frombuffer(data, order + "i4", shape[0], _HEADER_BYTES + 4)}
    real, offset = order + {"4": "f4", "8": "f8"}[size], _HEADER_BYTES + 4 + 4 * shape[0]
    for names in _blocks(letters, 2 if shape[1] == 1 else 3, ends_with_w):
        block = np.frombuffer(data, real, len(names) * math.prod(shape), offset)
        offset += block.nbytes
        arrays.update(zip(names, block.reshape(shape[0], len(names), *shape[1:]).swapaxes(0, 1), strict=True))
    if rest[1:2] == ["T"]:  # on the Gauss mesh
        arrays.pop("p", None)
    return arrays


def _read_slots(path: Path) -> dict[str, Reals]:
    """Of all parts of an output, which have their number before the last dot."""
    header = _header(path)
    count, total, files = header[5], header[6], header[10]
    stem, width = path.stem[: -len(files)], len(files)
    paths = [path.with_stem(f"{stem}{n:0{width}}") for n in range(int(files))] if count != total else [path]
    parts = [_read_part(each) for each in paths]
    by_id = np.argsort(np.concatenate([part.pop("id") for part in parts]))
    if by_id.size != int(total):
        raise ValueError(f"its header gives {total} elements, but its files hold {by_id.size}")
    return {
        slot: np.concatenate([part[slot] for part in parts])[by_id].astype(np.float64) for slot in parts[0]
    }


def _file_with_mesh(path: Path) -> Path:
    """The nearest earlier file of the series that has coordinates."""
    for counter in reversed(range(int(path.suffix[2:]) if re.fullmatch(r"\.f\d+", path.suffix) else 0)):
        earlier = path.with_suffix(f".f{counter:05}")
        if earlier.exists() and "X" in _header(earlier)[11]:
            return earlier
    raise ValueError(f"it has no mesh, and nor has an earlier file such as {path.with_suffix('.f00000')}")


def _read_nek(path: Path) -> dict[str, Any]:
    header, slots = _header(path), _read_slots(path)
    mesh = slots if "x" in slots else _read_slots(_file_with_mesh(path))
    if any(values.shape != mesh["x"].shape for values in slots.values()):
        raise ValueError("the mesh of its series is not its own")
    x, y = mesh.pop("x"), mesh.pop("y")
    z = mesh.pop("z", np.zeros_like(x))
    names, axes, axisymmetric = find_names(path, list(slots))
    fields = FieldsByName(slots, names)
    return {
        "step": int(header[8]),
        "time": float(header[7]),
        "x": x,
        "y": y,
        "z": z,
        "fields": fields,
        "axes": axes,
        "axisymmetric": axisymmetric,
    }


def _shape_of_grid(grid: Any) -> tuple[int, ...]:
    """An element is (n - 1)^3 hexahedra on n^3 points, or one quadrilateral on n^2."""
    if grid.get("Points") is None:
        raise ValueError("it has no grid; the first file of its series, which holds that, must lie beside it")
    points, cells, is_flat = (
        len(grid["Points"]),
        len(grid["Types"]),
        grid["Types"][0] == _LAGRANGE_QUADRILATERAL,
    )
    for n in range(2, 17):
        if points == cells * n**2 if is_flat else points * (n - 1) ** 3 == cells * n**3:
            return (-1, 1 if is_flat else n, n, n)
    raise ValueError("its grid is not one of spectral elements, as Whorl writes them")


def _read_vtkhdf(path: Path) -> dict[str, Any]:
    import h5py  # type: ignore[import-untyped]  # only now, since it is slow to load

    with h5py.File(path, locking=False) as file:
        if "Files" in file:  # the index
            return _read_vtkhdf(path.with_stem(f"{path.stem}_{file['Files'][-1]:05}"))
        grid = file["VTKHDF"]
        shape = _shape_of_grid(grid)
        arrays = dict(zip("xyz", grid["Points"][()].T, strict=True))
        data = {name: values[()] for name, values in grid["PointData"].items()}
        time = float(grid["FieldData/TimeValue"][0])
        axisymmetric = "Whorl/is_axisymmetric" in file
    flow = dict(zip("uvw", data.pop("velocity").T, strict=True)) if "velocity" in data else {}
    flow |= {"p": data.pop("pressure")} if "pressure" in data else {}
    mesh, fields = (
        {name: np.ascontiguousarray(values, np.float64).reshape(shape) for name, values in each.items()}
        for each in (arrays, flow | data)
    )
    return {"step": -1, "time": time, **mesh, "fields": fields, "axisymmetric": axisymmetric}


def read_fields(path: StrPath, *, axisymmetric: bool | None = None) -> Snapshot:
    """Reads a Nek field file or one of Whorl's VTKHDF files, with the mesh from its series if need be.

    The index of a VTKHDF series gives its last file. That format has no step, which is then -1.

    Fields have the names that the run gave them. A Nek file also answers to those of its slots: "u", "v",
    "w", "p", "temperature", "s1", "s2" and so on. It has only those if no names lie beside it, unless it is
    of Neko's statistics. A 2D file has one node along k, and z = 0; it may lack "w" if that is zero.

    Whorl's files say whether they are `axisymmetric`, a Nek file through its names. For others, give that.
    """
    path = Path(path)
    with reading(path, "a field file"):
        with path.open("rb") as file:
            is_hdf5 = file.read(4) == b"\x89HDF"
        contents = _read_vtkhdf(path) if is_hdf5 else _read_nek(path)
    if axisymmetric is not None:
        contents["axisymmetric"] = axisymmetric
    return Snapshot(**contents)
