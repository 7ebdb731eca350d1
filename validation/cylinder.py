"""Schaefer and Turek's (1996) cylinder in a channel: their cases 2D-1 (Re 20) and 2D-2 (Re 100)."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .study import Array, Check, Settings, Study, between, near, panels, read_probes, read_table

DIAMETER = 0.1
COARSE: Settings = {
    "numerics.polynomial_order": 5,
    "numerics.oifs": True,
    "numerics.time_order": 2,
    "time.target_cfl": 3,
}


def run(study: Study, name: str, speed: float, end_time: float) -> tuple[Array, Array, Array, Array]:
    """Time, and at each the coefficients of drag and lift and the pressure difference across the cylinder."""
    settings: Settings = {"constants[0].value": speed, "time.end_time": end_time}
    folder = study.run("cylinder", name, settings | (COARSE if study.coarse else {}))
    forces = read_table(folder / "force_torque_cylinder.csv")
    _, times, pressure = read_probes(folder / "probes.csv")
    difference = np.interp(forces["time"], times, pressure[:, 0, 0] - pressure[:, 1, 0])
    return forces["time"], forces["force_x"], forces["force_y"], difference


def steady(study: Study) -> list[Check]:
    _, drag, lift, difference = run(study, "cylinder-20", 0.2, 4 if study.coarse else 20)
    checks = [
        near("Re 20: drag", drag[-1], 5.57953523384, 0.5),
        near("Re 20: pressure difference", difference[-1], 0.11752016697, 0.5),
    ]
    # The lift is 0.2% of the drag, and has not settled by the end of the coarse run.
    return checks if study.coarse else [*checks, near("Re 20: lift", lift[-1], 0.010618948146, 0.5)]


def last_period(time: Array, lift: Array) -> tuple[float, float]:
    """The last two times at which the lift rises through zero."""
    before = np.flatnonzero((lift[:-1] < 0) & (lift[1:] >= 0))
    start, end = (float(np.interp(0, lift[i : i + 2], time[i : i + 2])) for i in before[-2:])
    return start, end


def shedding(study: Study, drag_plot: Axes, lift_plot: Axes) -> list[Check]:
    time, drag, lift, difference = run(study, "cylinder-100", 1, 1.7 if study.coarse else 8)
    start, end = last_period(time, lift)
    period = (start <= time) & (time <= end)
    opposite = time[period][lift[period].argmax()] + (end - start) / 2
    shown = time > time[-1] - 1
    drag_plot.plot(time[shown], drag[shown], label="Whorl, Re 100")
    drag_plot.axhspan(3.22, 3.24, color="0.85", label="Published range of the peak")
    drag_plot.legend(loc="lower right")
    lift_plot.plot(time[shown], lift[shown])
    lift_plot.axhspan(0.99, 1.01, color="0.85")
    strouhal, peak_drag = DIAMETER / (end - start), drag[period].max()
    if study.coarse:
        return [
            near("Re 100: Strouhal number", strouhal, 0.3, 3),
            near("Re 100: peak drag", peak_drag, 3.23, 3),
        ]
    return [
        between("Re 100: Strouhal number", strouhal, 0.295, 0.305),
        between("Re 100: peak drag", peak_drag, 3.22, 3.24),
        near("Re 100: peak lift", lift[period].max(), 1, 2),
        between("Re 100: pressure difference", float(np.interp(opposite, time, difference)), 2.46, 2.50),
    ]


def compare(study: Study, figure: Figure) -> list[Check]:
    return steady(study) + shedding(
        study, *panels(figure, ("t", "Drag coefficient"), ("t", "Lift coefficient"))
    )
