"""The cavity with walls at 960 K and 240 K, against the benchmark of Le Quéré and others (2005)."""

from matplotlib.figure import Figure

from .study import Check, Settings, Study, near, panels, read_table

NUSSELT, PRESSURE = 8.85978, 0.856338
COARSE: Settings = {"mesh.box.elements": [5, 5], "time.end_time": 4}


def compare(study: Study, figure: Figure) -> list[Check]:
    folder = study.run("hot-cavity", "hot-cavity", COARSE if study.coarse else {})
    flux, integrals = read_table(folder / "heat_flux_xmin.csv"), read_table(folder / "integrals.csv")
    left, right = panels(figure, ("t in s", "Nusselt number of the hot wall"), ("t in s", "p0 / p0(0)"))
    curves = (left, flux, "mean_flux", NUSSELT), (right, integrals, "p0_ratio", PRESSURE)
    for plot, table, column, published in curves:
        plot.plot(table["time"], table[column], label="Whorl")
        plot.axhline(published, color="k", linestyle="dashed", linewidth=1, label="Le Quéré and others")
    left.set_ylim(6, 12)
    right.legend()
    percent = 1.5 if study.coarse else 0.3
    return [
        near("Nusselt number", flux["mean_flux"][-1], NUSSELT, percent),
        near("p0 over that of the start", integrals["p0_ratio"][-1], PRESSURE, percent),
    ]
