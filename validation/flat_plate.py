"""The boundary layer of a flat plate by RANS, against the Kármán-Schoenherr relation."""

import numpy as np
from matplotlib.figure import Figure

from .study import Array, Check, Settings, Study, near, panels, read_table

REYNOLDS = 5e6
COARSE: Settings = {
    "mesh.box.elements": [4, 12],
    "mesh.map[0]": "x^2",
    "time.end_time": 1.5,
    "simulation_components[0].profiles.x": [0.9],
}


def karman_schoenherr(reynolds: Array) -> Array:
    """The skin friction at a Reynolds number of the momentum thickness."""
    power = np.log10(reynolds)
    return np.asarray(1 / (17.08 * power**2 + 25.11 * power + 6.012))


def compare(study: Study, figure: Figure) -> list[Check]:
    left, right = panels(figure, ("x", "Skin friction"), ("y⁺ at the last station", "u⁺"))
    checks = []
    for model in ["sst"] if study.coarse else ["sst", "k-tau"]:
        settings = (COARSE if study.coarse else {}) | {"fluid.rans.model": model}
        folder = study.run("flat-plate", f"flat-plate-{model}", settings)
        wall, layers, profiles = (
            read_table(folder / f"wall_ymin{end}.csv") for end in ("", "_layers", "_profiles")
        )
        friction = 2 * (layers["friction_velocity"] / layers["edge_velocity"]) ** 2
        published = karman_schoenherr(REYNOLDS * layers["edge_velocity"] * layers["momentum_thickness"])
        for x, own, reference in zip(layers["x"], friction, published, strict=True):
            checks.append(
                near(f"{model}: skin friction at x = {x:g}", own, reference, 5 if study.coarse else 3)
            )
        left.plot(wall["x"], wall["cf"], label=model)
        last = profiles["station"] == layers["station"][-1]
        right.semilogx(profiles["y_plus"][last][1:], profiles["u_plus"][last][1:])
    heights = np.array([10.0, 3000.0])
    right.semilogx(heights, np.log(heights) / 0.41 + 5, "k--", linewidth=1, label="ln(y⁺)/0.41 + 5")
    left.set_ylim(0.002, 0.006)
    left.legend()
    right.legend()
    return checks
