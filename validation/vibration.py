"""A cylinder in vortex-induced vibration at Re 100, against Shiels, Leonard and Roshko (2001)."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .cylinder import last_period
from .study import Check, Settings, Study, near, panels, read_table

MASS, STIFFNESS = 2.5, 4.96
AMPLITUDE, FREQUENCY = 0.58, 0.196
COARSE: Settings = {"numerics.polynomial_order": 4, "mesh.box.elements": [10, 12], "time.end_time": 40}


def swing(study: Study, plot: Axes, mass: float, stiffness: float) -> tuple[float, float]:
    """The amplitude and the frequency of the last whole period."""
    body = "fluid.boundary_conditions[0].body"
    settings: Settings = {f"{body}.mass": mass, f"{body}.y.stiffness": stiffness}
    folder = study.run("vibration", f"vibration-{mass:.2f}", settings | (COARSE if study.coarse else {}))
    motion = read_table(folder / "motion.csv")
    time, y = motion["time"], motion["y"]
    start, end = last_period(time, y)
    period = y[(start <= time) & (time <= end)]
    plot.plot(time, y, label=f"Mass ratio {mass / (math.pi / 4):.3g}")
    return float(period.max() - period.min()) / 2, 1 / (end - start)


def compare(study: Study, figure: Figure) -> list[Check]:
    """A nearly harmonic swing depends only on k - m w^2, so a lighter body with the same must swing alike."""
    (plot,) = panels(figure, ("t", "y"))
    amplitude, frequency = swing(study, plot, MASS, STIFFNESS)
    light = math.pi / 2
    light_amplitude, _ = swing(
        study, plot, light, STIFFNESS - (MASS - light) * (2 * math.pi * frequency) ** 2
    )
    plot.axhline(AMPLITUDE, color="0.6", label="Published amplitude")
    plot.legend(loc="lower left")
    return [
        near("Amplitude", amplitude, AMPLITUDE, 5),
        near("Frequency", frequency, FREQUENCY, 5),
        near("Amplitude at a mass ratio of 2", light_amplitude, AMPLITUDE, 5),
    ]
