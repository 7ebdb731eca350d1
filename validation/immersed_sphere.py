"""A sphere from an STL file at Re 100, against the fitted mesh of sphere.py in the same box."""

import math
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from .study import Check, Settings, Study, at_most, near, panels, read_table

FITTED = 1.0978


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


def quarter(elements: list[int], surface: Path) -> Settings:
    """The flow is axisymmetric, so planes of symmetry cut it."""
    back, front, side = (math.asinh(length / 0.6) for length in (-8, 12, 7))
    return {
        "mesh.box": {"x": [back, front], "y": [0, side], "z": [0, side], "elements": elements},
        "fluid.boundary_conditions": [
            {"type": "velocity_value", "zone_indices": ["xmin", "ymax", "zmax"], "value": [1, 0, 0]},
            {"type": "symmetry", "zone_indices": ["ymin", "zmin"]},
            {"type": "outflow", "zone_indices": ["xmax"]},
        ],
        "fluid.source_terms[0].brinkman.limits": [0, 1e4],
        "fluid.source_terms[0].objects": [{"type": "boundary_mesh", "name": str(surface)}],
        "simulation_components[0].reference.area": "pi/16",
    }


def compare(study: Study, figure: Figure) -> list[Check]:
    """The wake forms at order 3, and each higher order goes on from the last."""
    surface = (study.output / "immersed-sphere.stl").resolve()
    study.output.mkdir(parents=True, exist_ok=True)
    write_sphere(surface, 100)
    common = quarter([10, 4, 4] if study.coarse else [40, 18, 18], surface)
    stages = [(3, 2, 25)] if study.coarse else [(3, 15, 5), (5, 18, 3), (7, 21, 2)]
    (plot,) = panels(figure, ("t", "Drag coefficient"))
    checks = []
    for order, end, percent in stages:
        settings = common | {"numerics.polynomial_order": order, "time.end_time": end}
        settings["simulation_components[0].start_time"] = end - 0.5
        if order > 3:
            settings["restart_file"] = f"../immersed-sphere-{order - 2}/results"
        folder = study.run("immersed", f"immersed-sphere-{order}", settings)
        forces, history = read_table(folder / "force_torque_body1.csv"), read_table(folder / "history.csv")
        drag = read_table(folder / "force_torque_body1_summary.csv")["cd_mean"][0]
        plot.plot(forces["time"], forces["cd"], label=f"Order {order}")
        checks += [
            near(f"Order {order}: drag coefficient", drag, FITTED, percent),
            at_most(f"Order {order}: mean pressure iterations", history["pressure_iterations"].mean(), 12),
        ]
    plot.axhline(FITTED, color="0.6", label="Fitted mesh")
    plot.set_ylim(0.9, 1.4)
    plot.legend()
    return checks
