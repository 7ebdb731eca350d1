"""Reads the CSV files of a run."""

from pathlib import Path

import numpy as np

from ._arrays import Reals
from ._errors import reading
from ._library import StrPath


def _lines(path: StrPath) -> tuple[list[str], list[str]]:
    """The header's items, and the rows. A row that a running job has not finished is left out."""
    lines = Path(path).read_text(encoding="utf-8").split("\n")[:-1]
    if not lines:
        raise ValueError("it has no header")
    return lines[0].removeprefix("# ").split(","), lines[1:]


def _columns(rows: list[str], count: int) -> Reals:
    table = np.loadtxt(rows, delimiter=",", ndmin=2) if rows else np.empty((0, count))
    if table.shape[1] != count:
        raise ValueError(f"its rows have {table.shape[1]} columns, not {count}")
    return np.ascontiguousarray(table.T)


def read_table(path: StrPath) -> dict[str, Reals]:
    """The columns of history.csv, statistics.csv or another table, by name and in order."""
    with reading(path, "a table"):
        names, rows = _lines(path)
        return dict(zip(names, _columns(rows, len(names)), strict=True))


def read_probes(path: StrPath) -> dict[str, Reals]:
    """`x`, `y` and `z` of each point, the `time` of each sample, and each field as (samples, points)."""
    with reading(path, "probes"):
        header, rows = _lines(path)
        points, names = int(header[0]), header[2:]
        samples = len(rows) // points - 1
        x, y, z = _columns(rows[:points], 3)
        values = _columns(rows[points : points * (samples + 1)], 1 + len(names))
        times, *fields = values.reshape(1 + len(names), samples, points)
        return {**dict(zip(names, fields, strict=True)), "time": times[:, 0], "x": x, "y": y, "z": z}
