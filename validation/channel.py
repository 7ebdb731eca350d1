"""The turbulent channel at Re_tau 180 against Moser, Kim and Mansour (1999)."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.polynomial import Chebyshev

from .study import Array, Check, Settings, Study, Table, at_most, near, panels, read_table

BULK_REYNOLDS = 2793
FRICTION_REYNOLDS = 178.12
# A quarter of the box, on a thirtieth of the nodes that it needs.
COARSE: Settings = {
    "mesh.box.elements": [4, 4, 4],
    "mesh.box.x": [0, "2*pi"],
    "mesh.box.z": [0, "2*pi/3"],
    "numerics.polynomial_order": 5,
    "time.end_time": 60,
    "simulation_components[0].start_time": 30,
    "simulation_components[1].scale": "3/(4*pi^2)",
    "simulation_components[2].scale": "3/(4*pi^2)",
}


@dataclass(frozen=True)
class Profiles:
    """Half a channel: the distance from the wall in half heights, and velocities in wall units."""

    friction_reynolds: float
    distance: Array
    mean: Array
    rms: list[Array]


def between_nodes(values: Array, y: Array, order: int, places: Array) -> Array:
    """Evaluates the polynomial that each element's nodes define, which finds peaks between nodes."""
    result = np.empty_like(places)
    for first in range(0, len(y) - 1, order):
        nodes = slice(first, first + order + 1)
        above = places >= (y[first] if first else -np.inf)
        result[above] = Chebyshev.fit(y[nodes], values[nodes], order)(places[above])
    return result


def read_profiles(folder: Path, order: int) -> Profiles:
    """Both halves are averaged. The friction velocity comes from the force on the walls."""
    table = read_table(folder / "statistics.csv")
    stresses = []
    for wall in "ymin", "ymax":
        force = read_table(folder / f"force_torque_{wall}.csv")
        times = np.linspace(force["time"][-1] - table["averaging_time"][0], force["time"][-1], 4000)
        stresses.append(np.interp(times, force["time"], force["force_x"]))
    friction = float(np.sqrt(np.mean(stresses)))
    distance = 1 - np.cos(np.linspace(0, np.pi / 2, 513))[1:]

    def folded(name: str) -> Array:
        return between_nodes((table[name] + table[name][::-1]) / 2, table["y"], order, distance - 1)

    rms = [np.sqrt(folded(name).clip(0)) / friction for name in ("uu", "vv", "ww")]
    return Profiles(friction * BULK_REYNOLDS, distance, folded("u") / friction, rms)


def read_published(study: Study) -> Profiles | None:
    means, stresses = study.reference("chan180.means"), study.reference("chan180.reystress")
    if means is None or stresses is None:
        return None
    return Profiles(FRICTION_REYNOLDS, means[0, 1:], means[2, 1:], list(np.sqrt(stresses[2:5, 1:])))


def check_budget(table: Table, limit: float) -> list[Check]:
    def share(names: list[str]) -> float:
        residual = np.abs([table[f"{name}_residual"] for name in names]).max()
        return float(100 * residual / table[f"{names[0]}_production"].max())

    return [
        at_most("Largest residual of k, in % of its peak production", share(["k"]), limit),
        at_most("That of any stress, in % of the peak for uu", share(["uu", "vv", "ww", "uv"]), limit),
    ]


def draw(figure: Figure, ours: Profiles, published: Profiles | None) -> None:
    means, rms = panels(figure, ("y⁺", "U⁺"), ("y⁺", "rms of u⁺, w⁺ and v⁺, from the top"))
    for profiles, style, label in (ours, "C0-", "Whorl"), (published, "k--", "Moser, Kim and Mansour"):
        if profiles:
            y_plus = profiles.distance * profiles.friction_reynolds
            means.semilogx(y_plus, profiles.mean, style, linewidth=1.2, label=label)
            rms.plot(y_plus, np.transpose(profiles.rms), style, linewidth=1.2)
    means.set_xlim(1, 200)
    means.legend()


def compare(
    study: Study,
    figure: Figure,
    example: str,
    mean_limit: float,
    rms_limit: float,
    variant: tuple[str, Settings] | None = None,
) -> list[Check]:
    """`variant` has a name for the run, and keys that it changes."""
    name, changes = variant or (example, {})
    if study.coarse:
        mean_limit, rms_limit = 20, 30
    folder = study.run(example, name, (COARSE if study.coarse else {}) | changes)
    ours, published = read_profiles(folder, 5 if study.coarse else 7), read_published(study)
    draw(figure, ours, published)
    checks = [near("Friction Reynolds number", ours.friction_reynolds, FRICTION_REYNOLDS, mean_limit)]
    if published:
        y_plus = published.distance * published.friction_reynolds
        mean = np.interp(y_plus, ours.distance * ours.friction_reynolds, ours.mean)
        gap = 100 * np.abs(mean / published.mean - 1).max()
        checks.append(at_most("Largest difference of U⁺ at equal y⁺, in %", gap, mean_limit))
        for component, rms, reference in zip("uvw", ours.rms, published.rms, strict=True):
            checks.append(near(f"Peak rms of {component}⁺", rms.max(), reference.max(), rms_limit))
    return checks


def compare_dns(study: Study, figure: Figure) -> list[Check]:
    """The budget has a run of its own, with shorter steps: the time scheme's damping is in its residual."""
    checks = compare(study, figure, "channel", 2, 5)
    folder = study.output / "channel/results"
    if not study.coarse:
        folder = study.run("channel", "channel-budget", {"time.target_cfl": 0.35})
    budget = read_table(folder / "statistics_budget.csv")
    return checks + check_budget(budget, 50 if study.coarse else 2)


def compare_les(study: Study, figure: Figure) -> list[Check]:
    return compare(study, figure, "channel-les", 10, 10)
