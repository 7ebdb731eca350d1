"""Matplotlib plots of a run's tables."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from ._arrays import Reals
from ._errors import ArgumentError
from ._library import StrPath, choice
from ._tables import read_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Table = StrPath | Mapping[str, Reals]


def _plot(table: Mapping[str, Reals], along: str, columns: str | Sequence[str], ax: "Axes | None") -> "Axes":
    names = [columns] if isinstance(columns, str) else list(columns)
    for name in [along, *names]:
        choice("a column", name, list(table))
    if ax is None:
        from matplotlib import pyplot  # only now, since it is slow to load

        ax = pyplot.subplots(layout="constrained")[1]
    for name in names:
        (line,) = ax.plot(table[along], table[name], label=name)
        if (error := table.get(f"{name}_error")) is not None:
            low, high = table[name] - error, table[name] + error
            ax.fill_between(table[along], low, high, color=line.get_color(), alpha=0.25, linewidth=0)
    ax.set_xlabel(along)
    if len(ax.lines) == 1:
        ax.set_ylabel(names[0])
    else:
        ax.set_ylabel("")
        ax.legend()
    return ax


def _columns(table: Table) -> Mapping[str, Reals]:
    return table if isinstance(table, Mapping) else read_table(table)


def plot_history(
    table: Table, columns: str | Sequence[str] = "energy", *, ax: "Axes | None" = None
) -> "Axes":
    """Plots columns against time. `table` is a file such as history.csv, or what read_table gives."""
    return _plot(_columns(table), "time", columns, ax)


def plot_profile(table: Table, columns: str | Sequence[str] = "u", *, ax: "Axes | None" = None) -> "Axes":
    """Plots columns of statistics.csv against its coordinate, each in a band of one standard error."""
    profile = _columns(table)
    along = next(iter(profile), None)
    if along not in ("x", "y", "z", "r"):
        raise ArgumentError(f"the first column of a profile is x, y, z or r, not {along}")
    return _plot(profile, along, columns, ax)
