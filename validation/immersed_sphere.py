"""A sphere from an STL file at Re 100, against meshes that are fitted to it."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .sphere import LONG_STEPS
from .study import Check, Settings, Study, at_most, near, panels, read_table

FITTED_3D = 1.0978  # of sphere.py, in the same box

# Even round the sphere, and out to x = -8 and 12, and to 7 at the sides.
STRETCH = ["x + 176*max(x-0.5, 0)^4 - 112*max(-x-0.5, 0)^4", *(f"{s} + 96*max({s}-0.5, 0)^4" for s in "yz")]


def write_sphere(path: Path, rings: int) -> None:
    polar, azimuth = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.arange(2 * rings + 1) % (2 * rings) * np.pi / rings
    )
    radius = np.sin(polar).round(15)
    at = np.stack([radius * np.cos(azimuth), radius * np.sin(azimuth), np.cos(polar)], -1) / 2
    a, b, c, d = at[:-1, :-1], at[:-1, 1:], at[1:, 1:], at[1:, :-1]
    corners = np.stack([a, b, c, a, c, d], 2).reshape(-1, 9)
    records = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", 9), ("spare", "<u2")])
    records["corners"] = corners
    path.write_bytes(bytes(80) + len(corners).to_bytes(4, "little") + records.tobytes())


def conditions(stream: list[str], **others: list[str]) -> list[Settings]:
    given: Settings = {"type": "velocity_value", "zone_indices": stream, "value": [1, 0, 0]}
    rest: list[Settings] = [{"type": kind, "zone_indices": zones} for kind, zones in others.items()]
    return [given, *rest]


def box(cells: int, dimension: int) -> Settings:
    """So many elements along the radius. In 3D, planes of symmetry leave a quarter."""
    sides = {"x": [-1, 1], "y": [0, 1], "elements": [4 * cells, 2 * cells, 2 * cells][:dimension]}
    if dimension == 2:
        mesh = {"box": sides, "axisymmetric": True, "map": [*STRETCH[:2], "z"]}
        zones = conditions(["xmin", "ymax"], outflow=["xmax"], axis=["ymin"])
    else:
        mesh = {"box": sides | {"z": [0, 1]}, "map": STRETCH}
        zones = conditions(["xmin", "ymax", "zmax"], outflow=["xmax"], symmetry=["ymin", "zmin"])
    return LONG_STEPS | {"mesh": mesh, "fluid.boundary_conditions": zones, "numerics.polynomial_order": 3}


def rings(is_filled: bool, order: int) -> Settings:
    """Axisymmetric, and thinnest at the sphere. If filled, they go on inside it to the radius 0.01."""
    blend, radius = "sinh(8*max(y, 0))/sinh(8)", "(0.5 + 0.49*sinh(8*min(y, 0))/sinh(4.8))"
    inner = f"-{radius}*cos(pi*x/4)", f"{radius}*sin(pi*x/4)"
    outer = "(10*min(max(x-1, 0), 2) - 8)", "7*min(min(x, 4-x), 1)"
    mesh = {
        "box": {"x": [0, 4], "y": [-0.6 if is_filled else 0, 1], "elements": [12, 16 if is_filled else 10]},
        "axisymmetric": True,
        "map": [*(f"{a}*(1 - {blend}) + {b}*{blend}" for a, b in zip(inner, outer, strict=True)), "z"],
        "map_nodes": True,
        "zones": [{"name": "outlet", "where": "x > 11.999"}],
    }
    zones = conditions(["ymax"], outflow=["outlet"], axis=["xmin", "xmax"], no_slip=["ymin"])
    return {"mesh": mesh, "fluid.boundary_conditions": zones, "numerics.polynomial_order": order}


def find_drag(study: Study, name: str, settings: Settings, rate: float, end: float, after: str = "") -> float:
    """At the rate 0 the sphere is the mesh's wall. The last steps are left out, since they are cut short."""
    force: Settings = {
        "type": "force_torque",
        "compute_value": 1,
        "log": False,
        "reference": {"velocity": [1, 0, 0], "length": 1, "area": "pi/4"},
    }
    terms = []
    if rate > 0:
        surface = (study.output / "immersed-sphere.stl").resolve()
        study.output.mkdir(parents=True, exist_ok=True)
        write_sphere(surface, 200)
        objects = [{"type": "boundary_mesh", "name": str(surface)}]
        terms = [{"type": "brinkman", "brinkman": {"limits": [0, rate]}, "objects": objects}]
    force |= {"body": 1} if terms else {"zone_id": "ymin"}
    settings = {
        "fluid.source_terms": terms,
        "simulation_components": [force],
        "time.end_time": end,
    } | settings
    if after:
        settings |= {"restart_file": f"../{after}/results", "mesh2mesh_tolerance": 0.5}
    folder = study.run("immersed", name, settings)
    forces = read_table(folder / f"force_torque_{'body1' if terms else 'ymin'}.csv")
    return float(forces["cd"][-8:-3].mean())


def refine(study: Study, dimension: int, fitted: float, percents: list[float]) -> list[Check]:
    """The wake forms on the coarsest box, and each finer one goes on from the last."""
    stages = [(3, 2, 25.0)] if study.coarse else list(zip((4, 8, 16), (18, 23, 27), percents, strict=True))
    checks, last = [], ""
    for cells, end, percent in stages:
        name = f"immersed-{dimension}d-{cells}"
        drag = find_drag(study, name, box(cells, dimension), 1e5, end, last) * (4 if dimension == 3 else 1)
        checks.append(near(f"Box, {6 * cells} spacings across the sphere: drag", drag, fitted, percent))
        last = name
    return checks


def errors(checks: list[Check], fitted: float) -> list[float]:
    return [abs(check.value / fitted - 1) for check in checks]


def compare_axisymmetric(study: Study, figure: Figure) -> list[Check]:
    """Rings resolve the slip, and show the error of the rate. Boxes show that of the nodes' spacing."""
    order, end = (3, 2) if study.coarse else (5, 20)
    last = "immersed-fitted"
    fitted = find_drag(study, last, rings(False, order), 0, end)
    stages = [(1e4, 1, 10.0)] if study.coarse else [(1e2, 5, 2), (1e3, 4, 1), (1e4, 4, 0.5)]
    by_rate = []
    for rate, span, percent in stages:
        name, end = f"immersed-rings-{rate:.0f}", end + span
        drag = find_drag(study, name, rings(True, order), rate, end, last)
        by_rate.append(near(f"Rings, k₁ = {rate:.0f}: drag", drag, fitted, percent))
        last = name
    by_size = refine(study, 2, fitted, [2.5, 1.5, 0.8])
    rate_plot, size_plot = panels(figure, ("k₁", "Error of the drag"), ("Spacings across the sphere", ""))
    rate_plot.loglog([stage[0] for stage in stages], errors(by_rate, fitted), "o-")
    size_plot.loglog([24, 48, 96][: len(by_size)], errors(by_size, fitted), "o-")
    checks = [near("Fitted mesh: drag", fitted, 1.087, 25 if study.coarse else 2), *by_rate, *by_size]
    ratios = [b / a for series in (by_rate, by_size) for a, b in pairwise(errors(series, fitted))]
    return (
        [*checks, at_most("Largest ratio of an error to the last", max(ratios), 0.75)] if ratios else checks
    )


def compare(study: Study, figure: Figure) -> list[Check]:
    checks = refine(study, 3, FITTED_3D, [5, 2.5, 1.5])
    (plot,) = panels(figure, ("Spacings across the sphere", "Error of the drag"))
    plot.loglog([24, 48, 96][: len(checks)], errors(checks, FITTED_3D), "o-")
    return checks
