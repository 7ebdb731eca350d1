"""The large-eddy simulation of the channel, with the dynamic Smagorinsky model."""

from matplotlib.figure import Figure

from . import channel
from .study import Check, Settings, Study, at_most, between, read_table

NAME = "channel-dynamic"
WALL_LAYER = "(abs(y) > 0.99)"  # below y+ = 2
BUFFER_LAYER = "(abs(y) > 0.7)*(abs(y) < 0.9)"
INTEGRANDS = [f"{factor}*{layer}" for layer in (WALL_LAYER, BUFFER_LAYER) for factor in ("nut", "1")]
CHANGES: Settings = {
    "simulation_components[3]": {"type": "les_model", "model": "dynamic_smagorinsky"},
    "simulation_components[4]": {"type": "integrals", "fields": INTEGRANDS, "compute_value": 50},
}


def compare(study: Study, figure: Figure) -> list[Check]:
    checks = channel.compare(study, figure, "channel-les", 10, 10, (NAME, CHANGES))
    *_, at_wall, wall, in_buffer, buffer = (
        column[len(column) // 2 :].mean()
        for column in read_table(study.output / NAME / "results/integrals.csv").values()
    )
    near_wall, farther = (float(channel.BULK_REYNOLDS * x) for x in (at_wall / wall, in_buffer / buffer))
    return [
        *checks,
        between("Eddy viscosity over the molecular one, at y⁺ of 18 to 53", farther, 0.02, 2),
        at_most("That below y⁺ = 2, in % of it", 100 * near_wall / farther, 50 if study.coarse else 10),
    ]
