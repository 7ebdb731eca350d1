"""whorl steady, against exact and published states."""

from results_support import read_fields, read_probes
from search_support import SearchTest, start, walls
from support import long_study, main
from test_stability import channel

DECAY = "(20-sqrt(400+4*pi^2))"
KOVASZNAY = [f"1-exp({DECAY}*x)*cos(2*pi*y)", f"{DECAY}*exp({DECAY}*x)*sin(2*pi*y)/(2*pi)", 0]


def mean_of(formula):
    return [{"type": "integrals", "mean": True, "formulas": [{"name": "mean", "value": formula}]}]


def from_file(folder):
    return {"fluid.initial_condition": {"type": "field", "file_name": f"{folder}/field0.f00000"}}


class Steady(SearchTest):
    def miss(self, case, exact, *arguments, change=None, **options):
        """The mean distance of the state from these formulas."""
        text = (
            "sqrt("
            + "+".join(f"({name}-({value}))^2" for name, value in zip("uvw", exact, strict=True))
            + ")"
        )

        change = {"simulation_components": mean_of(text)} | (change or {})
        self.search("steady", case, "--fresh", *arguments, change=change, **options)
        return self.table("integrals.csv")["mean"][-1]

    def test_kovasznay_flow_from_rest(self):
        case, rest = (
            self.example("kovasznay"),
            {"fluid.initial_condition": None, "numerics.polynomial_order": 11},
        )
        self.assertLess(self.miss(case, KOVASZNAY, change=rest), 1e-7)
        self.assertLess(self.miss(case, KOVASZNAY, "--tolerance=1e-3", change=rest, ranks=3), 1e-3)
        residuals = self.table("residuals.csv")["residual"]
        self.assertLess(residuals[-1], residuals[0] / 100)

    def test_a_flow_rate_in_any_units(self):
        for length, speed in (1e-3, 1e-2), (1e3, 50):
            case = channel(0.02 * length * speed, order=4)
            case["mesh"]["map"] = [f"{length}*x", f"{length}*y", "z"]
            del case["fluid"]["initial_condition"], case["fluid"]["source_terms"]
            case["fluid"]["flow_rate_force"] = {"direction": 1, "value": speed, "use_averaged_flow": True}
            self.assertLess(self.miss(case, [f"1.5*{speed}*(1-(y/{length})^2)", 0, 0]), 2e-7 * speed)

    def test_a_steady_state_is_its_own_mean(self):
        line = {"start": [1, -1, 0], "end": [1, 1, 0]}
        components = [
            {"type": "statistics", "avg_direction": "xz", "start_time": 50},
            {"type": "profiles", "lines": [line]},
            {"type": "fluid_stats"},
            {"type": "wall", "zone_id": "ymin", "start_time": 50},
        ]
        self.search("steady", channel(0.1, order=4), change={"simulation_components": components}, ranks=2)
        for name in "statistics.csv", "profiles.csv":
            table = self.table(name)
            self.assert_close(table["u"], [1 - y * y for y in table["y"]], 1e-6)
            self.assertLess(max(map(abs, table["uu"])), 1e-12)
        self.assertEqual(len(self.names("fluid_stats*.f00000")), 1)
        friction = self.table("wall_ymin.csv")["tau_x"]
        self.assert_close(friction, [0.2] * len(friction), 1e-6)

    def test_results_have_the_time_of_the_formulas(self):
        probe = {"type": "probes", "fields": ["u"], "start_time": 9}
        probe["points"] = [{"type": "points", "coordinates": [1, 0, 0]}]
        case = channel(0.1, order=4) | {"time": {"end_time": 3}, "simulation_components": [probe]}
        case["fluid"]["source_terms"] = [{"type": "expression", "value": ["0.2*t", 0, 0]}]
        self.search("steady", case)
        self.assertEqual(read_fields(self.folder / "field0.f00000")[0], 3)
        _, _, times, values = read_probes(self.folder / "probes.csv")
        self.assert_close([*times, *values.flat], [3, 3], 1e-6)

    def miss_of_scalar(self, peclet, initial):
        case = channel(0.1, order=3)
        del case["fluid"]["initial_condition"]
        case["scalar"] = {
            "Pe": peclet,
            "initial_condition": {"type": "expression", "value": f"{initial}*(1-y^2)"},
            "boundary_conditions": [{"type": "dirichlet", "zone_indices": ["ymin", "ymax"], "value": 0}],
            "source_terms": [{"type": "constant", "values": [2 / peclet]}],
        }
        self.search("steady", case | {"simulation_components": mean_of("abs(s-1+y^2)")})
        return self.table("integrals.csv")["mean"][-1]

    @long_study
    def test_a_slow_scalar_does_not_hide_under_a_fast_flow(self):
        self.assertLess(self.miss_of_scalar(1e4, 0.99999), 1e-7)

    def test_the_tolerance_is_a_share_of_the_state_and_not_of_the_start(self):
        self.assertLess(self.miss_of_scalar(10, 1e9), 1e-7)

    def test_the_pipe_of_nek5000(self):
        exact = ["1-4*y^2", 0, 0]
        conditions = [
            {"type": "axis", "zone_indices": ["A"]},
            {"type": "expression_velocity", "zone_indices": ["v"], "value": exact},
            {"type": "normal_outflow", "zone_indices": ["on"]},
            walls("W"),
        ]
        case = {
            "mesh_file": str(self.data("physics/nek5000/axi.re2")),
            "mesh": {"axisymmetric": True},
            "numerics": {"polynomial_order": 4},
            "fluid": {"Re": 10, "boundary_conditions": conditions},
        }
        self.assertLess(self.miss(case, exact, "--tolerance=1e-11"), 1e-11)

    @long_study
    def test_an_unstable_wake_is_symmetric_and_sheds_from_there(self):
        """Behind a square between walls. The push at the start would make a run shed at once."""
        case = {
            "mesh": {"box": {"x": [-2, 6], "y": [-2, 2], "elements": [8, 4]}},
            "numerics": {"polynomial_order": 5},
            "fluid": {
                "Re": 100,
                "initial_condition": start(1, "0.1*exp(-(x-1)^2-y^2)", 0),
                "boundary_conditions": [
                    {"type": "velocity_value", "zone_indices": ["xmin"], "value": [1, 0, 0]},
                    {"type": "symmetry", "zone_indices": ["ymin", "ymax"]},
                    {"type": "outflow", "zone_indices": ["xmax"]},
                ],
                "source_terms": [
                    {"type": "darcy_forchheimer", "permeability": 1e-3, "where": "exp(-4*(x^2+y^2))"}
                ],
            },
            "simulation_components": mean_of("v"),
        }
        self.search("steady", case, output="base")
        self.assertLess(abs(self.table("base/integrals.csv")["mean"][-1]), 1e-7)
        mode = self.modes(case, change=from_file("base"), output="modes")[0]
        self.assertGreater(mode.real, 0.01)
        self.assertGreater(mode.imag, 0.3)

    @long_study
    def test_a_start_from_rest_beside_fine_elements(self):
        change = {"fluid.initial_condition": None, "constants[0].value": 20, "numerics.polynomial_order": 4}
        self.search("steady", self.example("wake"), "--tolerance=1e-3", change=change)
        self.assert_close(self.table("force_torque_xmin.csv")["force_x"], [2.03], absolute=0.03)

    def test_rolls_have_the_published_heat_flux(self):
        """At Ra 2000 and Pr 0.71 the Nusselt number is 1.212 (Clever and Busse, J. Fluid Mech. 65, 1974)."""
        flux = {"type": "heat_flux", "zone_id": "ymin", "scale": "sqrt(Ra*Pr)"}
        change = {"constants[0].value": 2000, "constants[2].value": 0.2, "simulation_components": [flux]}
        self.search("steady", self.example("rayleigh-benard"), change=change)
        self.assert_close(self.table("heat_flux_ymin.csv")["mean_flux"], [1.212], absolute=2e-3)

    def test_continuation_starts_from_the_last_state(self):
        case = self.example("cavity")
        lid = {"type": "expression_velocity", "zone_indices": ["ymax"], "value": ["sin(pi*x)^2", 0, 0]}
        coarse = {"mesh.box.elements": [4, 4], "fluid.Re": 200, "fluid.boundary_conditions[0]": lid}
        self.search("steady", case, change=coarse, output="first")
        energy = {}
        for name, way in ("on", from_file("first")), ("rest", {}):
            self.search("steady", case, change=coarse | {"fluid.Re": 205} | way, output=name)
            energy[name] = self.table(f"{name}/history.csv")["energy"]
        self.assert_close(energy["on"], energy["rest"], relative=1e-5)
        self.assertLess(
            len(self.table("on/residuals.csv")["step"]), len(self.table("rest/residuals.csv")["step"])
        )


if __name__ == "__main__":
    main()
