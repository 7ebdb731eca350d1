"""The Taylor-Green vortex at Re 1600 against the 512^3 spectral simulation of the High-Order CFD Workshop."""

import numpy as np
from matplotlib.figure import Figure

from .study import Check, Settings, Study, at_most, near, panels, read_table

PEAK_DISSIPATION = 0.0128575
DISSIPATION_AT_3 = 0.00112652
# It ends before the vortices become too thin for the mesh.
COARSE: Settings = {"mesh.box.elements": [6, 6, 6], "time.timestep": 0.025, "time.end_time": 3}


def compare(study: Study, figure: Figure) -> list[Check]:
    folder = study.run("taylor-green", "taylor-green", COARSE if study.coarse else {"time.end_time": 12})
    history = read_table(folder / "history.csv")
    time = history["time"]
    dissipation = -np.gradient(history["energy"], time, edge_order=2)
    if study.coarse:
        checks = [near("-dE/dt at t = 3", dissipation[-1], DISSIPATION_AT_3, 10)]
    else:
        checks = [near("Peak of -dE/dt", dissipation.max(), PEAK_DISSIPATION, 2)]
    curves, gaps = panels(figure, ("t", "-dE/dt"), ("t", "Difference, % of the peak"))
    curves.plot(time, dissipation, label="Whorl")
    if (reference := study.reference("tgv_re1600_spectral512.dat")) is not None:
        published = np.interp(time, reference[0], reference[2])
        gap = 100 * (dissipation - published) / PEAK_DISSIPATION
        checks.append(at_most("Largest difference, in % of the peak", np.abs(gap).max(), 2))
        curves.plot(time, published, "k--", linewidth=1, label="Spectral, 512³")
        gaps.plot(time, gap)
    curves.legend()
    return checks
