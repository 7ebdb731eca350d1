"""Reads the checkpoints of a run."""

from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from ._errors import reading
from ._library import StrPath
from ._snapshots import Snapshot

_CHECKPOINT_FORMAT = 2


def _checksum(values: Any) -> int:
    """As docs/checkpoints.md defines it. It goes in pieces, to need little memory."""
    words, total, piece = values.reshape(-1).view(np.uint64), 0, 1 << 16
    for first in range(0, words.size, piece):
        z = words[first : first + piece]
        z = z + np.arange(first + 1, first + 1 + z.size, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        z = (z ^ z >> 30) * np.uint64(0xBF58476D1CE4E5B9)
        z = (z ^ z >> 27) * np.uint64(0x94D049BB133111EB)
        total += int((z ^ z >> 31).sum())
    return total % 2**64


def _verified(dataset: Any) -> Any:
    values = dataset.astype(dataset.dtype.newbyteorder("="))[()]
    if _checksum(values) != dataset.attrs["checksum"].item() % 2**64:
        raise ValueError(f"{dataset.name} is damaged")
    return values


def _checkpoint_fields(flow: Any) -> dict[str, Any]:
    fields = dict(zip("uvw", _verified(flow["level0/velocity"]), strict=True), p=_verified(flow["pressure"]))
    for name, group in flow.get("fields", {}).items():
        fields[unquote(name)] = _verified(group.get("level0", group)["values"])
    return fields


def read_checkpoint(path: StrPath) -> Snapshot:
    """Reads "u", "v", "w", "p", the scalars and the eddy viscosities, and tests their checksums.

    `path` is a checkpoint, or an output folder for its newest. The pressure is divided by the density.
    The arrays have the shape of the run's field files.
    """
    import h5py  # type: ignore[import-untyped]  # only now, since it is slow to load

    path = Path(path)
    if path.is_dir():
        path = max(path.glob("checkpoint*.h5"), default=path / "checkpoint*.h5")
    with reading(path, "a checkpoint"), h5py.File(path) as file:
        if (version := file.attrs["whorl_checkpoint"].item()) > _CHECKPOINT_FORMAT:
            raise ValueError(f"its format is {version}, which needs a later Whorl")
        order, step, time = (
            _verified(file[n]).item() for n in ("mesh/order", "progress/step", "progress/time")
        )
        n, nodes = order + 1, _verified(file["mesh/nodes"])
        if "mesh/z" in file:  # a plane
            heights = _verified(file["mesh/z"])
            x, y = nodes.reshape(-1, 2, 1, n, n).swapaxes(0, 1).repeat(heights.size, axis=2)
            z = np.zeros_like(x) + heights[:, None, None]
        else:
            x, y, z = nodes.reshape(-1, 3, n, n, n).swapaxes(0, 1).copy()
        fields = {
            name: values.reshape(len(x), -1, n, n)
            for name, values in _checkpoint_fields(file["flow"]).items()
        }
        turns = "mesh/is_axisymmetric" in file
        if "mesh/z" in file:
            fields = {name: values.repeat(heights.size, axis=1) for name, values in fields.items()}
    return Snapshot(step=step, time=time, x=x, y=y, z=z, fields=fields, axisymmetric=turns)
