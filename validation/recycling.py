"""A channel with a recycled inlet against a periodic one, at Re_tau 180."""

import numpy as np
from matplotlib.figure import Figure

from .channel import BULK_REYNOLDS, FRICTION_REYNOLDS, Profiles
from .study import Check, Settings, Study, at_most, near, panels, read_table

LOOP = 3 * np.pi
POINTS = 129
# That of the example, with waves that fit this box.
START = [
    "9/8*(1 - y^8) + (1 - y^2)*(0.6*y^2*cos(6*z + sin(2*x)) + 0.05*noise(1))",
    "0.09*(1 - y^2)^2*cos(8*z + 2*sin(4*x/3))",
    "(1 - y^2)*(0.04*y*sin(8*z + 2*sin(4*x/3)) + 0.12*sin(8*x/3 + 4*y))",
]
WALLS = {"type": "no_slip", "zone_indices": ["ymin", "ymax"]}
INLET = {"type": "recycled", "zone_indices": ["xmin"], "offset": [LOOP, 0, 0], "bulk_velocity": 1}
OUTLET = {"type": "outflow+dong", "zone_indices": ["xmax"]}


def settings(coarse: bool, recycled: bool) -> Settings:
    """The recycled channel goes on beyond its plane, so that the outlet does not reach that."""
    along, more, across = (5, 1, [4, 4]) if coarse else (13, 4, [12, 10])
    count = along + more * recycled
    mean = {"start_time": 20 if coarse else 70, "compute_value": 20, "avg_direction": "z"}
    line = {"start": [0, -1, 0], "end": [0, 1, 0], "x": list(range(1, 10)), "amount": POINTS}
    return {
        "mesh.box": {
            "x": [0, LOOP * count / along],
            "y": [-1, 1],
            "z": [0, np.pi],
            "elements": [count, *across],
            "periodic": [not recycled, False, True],
        },
        "numerics.polynomial_order": 5 if coarse else 7,
        "time.end_time": 40 if coarse else 350,
        "fluid": {
            "Re": BULK_REYNOLDS,
            "initial_condition": {"type": "expression", "value": START},
            "boundary_conditions": [INLET, OUTLET, WALLS] if recycled else [WALLS],
            **(
                {}
                if recycled
                else {"flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True}}
            ),
        },
        "simulation_components": [
            {"type": "profiles", **mean, "lines": [line | {"spacing": "cosine"}]},
            *({"type": "wall", "zone_id": wall, **mean} for wall in ("ymin", "ymax")),
        ],
    }


def measure(study: Study, name: str) -> Profiles:
    """Averages over both halves, and over the length of the loop."""
    folder = study.run("channel", f"channel-{name}", settings(study.coarse, name == "recycled"))
    stresses = []
    for wall in "ymin", "ymax":
        rows = read_table(folder / f"wall_{wall}.csv")
        within = rows["x"] < LOOP + 1e-6
        stresses.append(np.average(rows["tau_x"][within], weights=rows["area"][within]))
    friction = float(np.sqrt(np.mean(stresses)))
    table = read_table(folder / "profiles.csv")
    lines = {key: table[key].reshape(-1, POINTS).mean(axis=0) for key in ("y", "u", "uu", "vv", "ww")}
    half = slice(1, POINTS // 2 + 1)
    mean, *squares = ((lines[key] + lines[key][::-1])[half] / 2 for key in ("u", "uu", "vv", "ww"))
    rms = [np.sqrt(square.clip(0)) / friction for square in squares]
    return Profiles(friction * BULK_REYNOLDS, 1 + lines["y"][half], mean / friction, rms)


def compare(study: Study, figure: Figure) -> list[Check]:
    mean_limit, rms_limit = (20, 30) if study.coarse else (2, 5)
    ours, periodic = measure(study, "recycled"), measure(study, "periodic")
    means, rms = panels(figure, ("y⁺", "U⁺"), ("y⁺", "rms of u⁺, w⁺ and v⁺, from the top"))
    for profiles, style, label in (ours, "C0-", "Recycled"), (periodic, "k--", "Periodic"):
        y_plus = profiles.distance * profiles.friction_reynolds
        means.semilogx(y_plus, profiles.mean, style, linewidth=1.2, label=label)
        rms.plot(y_plus, np.transpose(profiles.rms), style, linewidth=1.2)
    means.set_xlim(1, 200)
    means.legend()
    speeds = [profiles.mean * profiles.friction_reynolds for profiles in (ours, periodic)]
    gap = 100 * np.abs(speeds[0] - speeds[1]).max() / BULK_REYNOLDS
    return [
        near("Friction Reynolds number", ours.friction_reynolds, FRICTION_REYNOLDS, 1.5 * mean_limit),
        near(
            "That, against the periodic channel",
            ours.friction_reynolds,
            periodic.friction_reynolds,
            mean_limit,
        ),
        at_most("Largest difference of U, in % of the bulk velocity", gap, mean_limit),
        *(
            near(f"Peak rms of {name}⁺", own.max(), other.max(), rms_limit)
            for name, own, other in zip("uvw", ours.rms, periodic.rms, strict=True)
        ),
    ]
