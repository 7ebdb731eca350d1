"""A channel between heated plates, against an independent calculation of Nek5000's conj_ht problem."""

import numpy as np
from matplotlib.figure import Figure

from .study import Check, Settings, Study, between, panels, read_probes, read_table

COARSE: Settings = {"numerics.polynomial_order": 5, "time.timestep": 0.1, "fluid.freeze": True}


def compare(study: Study, figure: Figure) -> list[Check]:
    history, wall = panels(figure, ("t", "Largest temperature"), ("x", "Steady flux into the fluid"))
    settings: Settings = {"time.end_time": 200} | (COARSE if study.coarse else {})
    folder = study.run("conjugate-channel", "conjugate-channel", settings)
    _, times, values = read_probes(folder / "probes.csv")
    peak = values[:, 0, 0]
    history.plot(times, peak, label="Whorl")
    history.plot([50, 200], [13.1226, 13.2895], "ko", label="Reference")
    history.legend()
    plates = read_table(folder / "wall_plates.csv")
    wall.plot(plates["x"], plates["heat_flux"], ".")
    wall.set_ylim(0, 1.5)
    figures = [
        ("Largest temperature at t = 50", peak[np.argmin(abs(times - 50))], 13.1226),
        ("Largest steady temperature", peak[-1], 13.2895),
        ("Steady bulk temperature at the outlet", read_table(folder / "integrals.csv")["bulk"][-1], 10.7505),
    ]
    return [between(name, value, known - 0.002, known + 0.002) for name, value, known in figures]
