"""Fluid that enters through open boundaries, and what leaves by them."""

import math

from material_support import NO_SLIP, MaterialTest, box, fixed, in_3d, source, start, velocity
from support import main

PARABOLA = "1.5*(1 - y^2)"
OUTFLOW = {"type": "outflow", "zone_indices": ["xmax"]}
SLIP = {"type": "symmetry", "zone_indices": ["ymin", "ymax"]}


def pressure(zone, value):
    return {"type": "expression_pressure", "zone_indices": [zone], "value": value}


# Poiseuille flow at Re 200, a little disturbed, on elements that meet the inlet at a slant.
CHANNEL = {
    "mesh": box([0, 20], [-1, 1], [4, 3]) | {"map": ["x", "y + 0.1*(1 - x/10)*(1 - y^2)", "z"]},
    "time": {"end_time": 40},
    "numerics": {"polynomial_order": 6},
    "fluid": {
        "mu": 0.01,
        "initial_condition": start([f"{PARABOLA} + 1e-4*sin(x)*y*(1 - y^2)", 0, 0]),
        "boundary_conditions": [pressure("xmin", 0.6), OUTFLOW, NO_SLIP],
    },
}


def with_conditions(*conditions, **fluid):
    return CHANNEL | {"fluid": CHANNEL["fluid"] | fluid | {"boundary_conditions": list(conditions)}}


class Entering(MaterialTest):
    def test_a_pressure_drives_a_channel_and_a_scalar_comes_in_with_it(self):
        case = CHANNEL | {
            "scalar": {"name": "s", "lambda": 0.01, "initial_condition": start("1 + 1e-4*cos(x)*y")}
        }
        for given, precision in (case, "double"), (in_3d(case), "single"):
            change = {"numerics.precision": precision, "time.end_time": 40 if precision == "double" else 15}
            self.assert_errors(given, {"u": PARABOLA, "v": 0, "s": 1}, 3e-5, change=change)

    def test_a_pulsating_pressure_drives_it_both_ways(self):
        case = with_conditions(
            pressure("xmin", "20*cos(t)"), OUTFLOW, SLIP, initial_condition=start(["1e-6*sin(x)*y", 0, 0])
        )
        self.assert_errors(case, {"u": "sin(t)", "v": 0}, 1e-3, change={"fluid.mu": 1e-3})

    def test_suction_resumes_and_agrees_on_three_ranks(self):
        inlet = {"type": "normal_outflow", "zone_indices": ["xmin"]}
        case = with_conditions(inlet, velocity(["xmax"], [PARABOLA, 0, 0]), NO_SLIP)
        case["fluid"] |= {
            f"{name}_solver": {"absolute_tolerance": 1e-13} for name in ("velocity", "pressure")
        }
        errors = self.assert_resumes(
            case | {"time": {"end_time": 10, "timestep": 0.1}}, [f"1e-4 + abs(u - {PARABOLA})"]
        )
        self.assertLess(errors[0], 1.3e-4)

    def test_properties_may_be_formulas(self):
        scalar = {"name": "s", "lambda": "0.01 + 0*x", "initial_condition": start("1 + 1e-4*cos(x)*y")}
        case = CHANNEL | {"scalar": scalar}
        self.assert_errors(case, {"s": 1}, 3e-5)

    def test_a_reactor_has_the_outlet_value_of_danckwerts(self):
        inlet = {"type": "robin", "zone_indices": ["xmin"], "h": 1, "value": 1}
        case = with_conditions(pressure("xmin", 0), OUTFLOW, SLIP, initial_condition=start([1, 0, 0])) | {
            "mesh": box([0, 1], [0, 0.2], [2, 1]),
            "time": {"end_time": 3},
            "scalar": {
                "name": "s",
                "lambda": 0.002,
                "source_terms": [source("-3*s")],
                "boundary_conditions": [inlet],
            },
        }
        root = math.sqrt(1 + 4 * 3 / 500)
        self.means(
            case,
            more=[
                {
                    "type": "integrals",
                    "zone_id": "xmax",
                    "fields": ["s"],
                    "mean": True,
                    "output_file": "end.csv",
                }
            ],
        )
        exact = 4 * root / (1 + root) ** 2 * math.exp(250 * (1 - root))
        self.assert_close(self.table("end.csv")["s"][-1:], [exact], relative=1e-4)

    def test_a_sector_between_two_pressures_gets_no_swirl_and_its_source_has_its_integral(self):
        mesh = box([1, 2], [0, "pi/2"], [2, 3])
        mesh |= {"map": ["x*cos(y)", "x*sin(y)", "z"], "map_nodes": True, "periodic": [["ymin", "ymax"]]}
        conditions = [pressure("xmax", 0.375), {"type": "outflow", "zone_indices": ["xmin"]}]
        case = {
            "mesh": mesh,
            "time": {"end_time": 20},
            "fluid": {"mu": 1e-3, "boundary_conditions": conditions},
        }
        case["scalar"] = {
            "name": "s",
            "lambda": 1e-3,
            "advection": False,
            "source_terms": [source("hypot(x, y) < 1.5")],
        }
        swirl, heat = self.means(case, "abs(u*y - v*x)", "s", ranks=2)
        self.assertLess(swirl, 1e-5)
        self.assert_close([heat], [20 * 1.25 / 3], relative=1e-5)

    def test_an_inlet_that_nothing_holds_straight_is_warned_of(self):
        piston = {"type": "moving_wall", "zone_indices": ["xmax"], "displacement": ["t - 1 + exp(-t)", 0, 0]}
        for kind in "outflow", "normal_outflow":
            inlet = {"type": kind, "zone_indices": ["xmin"]}
            sucked = with_conditions(inlet, piston, SLIP, initial_condition=start([0, 0, 0]))
            sucked |= {"mesh": box([0, 0.5], [-1, 1], [2, 3]), "time": {"end_time": 3}}
            stressed = with_conditions(inlet, pressure("xmax", -0.6), NO_SLIP, full_stress_formulation=True)
            for case in sucked, stressed | {"time": {"end_time": 1}}:
                log = self.run_case(case, "--fresh").stderr
                self.assertEqual("nothing holds its direction" in log, kind == "outflow")

    def test_substeps_get_a_warning(self):
        log = self.run_case(
            CHANNEL, "--steps=8", change={"numerics.oifs": True, "time.timestep": 0.01}
        ).stderr
        self.assertRegex(log, "oifs: at time .* fluid enters through an open zone")


class Leaving(MaterialTest):
    def plug(self, where, outflow=OUTFLOW):
        return {
            "mesh": box([0, 0.3], [0, 0.1], [6, 1]),
            "time": {"end_time": 0.5},
            "fluid": {
                "rho": 1000,
                "mu": 1e-3,
                "source_terms": [{"type": "darcy_forchheimer", "permeability": 1e-8, "where": where}],
                "boundary_conditions": [velocity(["xmin"], [0.01, 0, 0]), outflow, SLIP],
            },
        }

    def test_a_porous_plug_that_ends_on_faces_keeps_the_flow_uniform(self):
        for where in "(x > 0.1)*(x < 0.2)", "(x >= 0.1)*(x <= 0.2)":
            error, mean = self.means(self.plug(where), "abs(u/0.01 - 1)", "p", arguments=["--strict"])
            self.assertLess(error, 3e-3)
            self.assert_close([mean], [50], relative=2e-3)

    def test_one_that_ends_within_elements_is_warned_of(self):
        log = self.run_case(self.plug("(x > 0.107)*(x < 0.13)"), change={"time.end_time": 2}).stderr
        self.assertIn("mass is not kept: the outflow is", log)

    def test_a_source_that_jumps_on_faces_has_the_integral_of_its_pieces(self):
        case = {
            "mesh": box([0, 1], [0, 1], [3, 2]) | {"map": ["x^2", "y", "z"]},
            "time": {"end_time": 1, "timestep": 0.25},
            "numerics": {"polynomial_order": 3},
            "fluid": {
                "mu": 1,
                "freeze": True,
                "boundary_conditions": [SLIP, SLIP | {"zone_indices": ["xmin", "xmax"]}],
            },
            "scalar": {"name": "s", "lambda": 1, "source_terms": [source("(x > 1/9)*(y <= 0.5)*exp(y/8)")]},
        }
        exact = 8 / 9 * 8 * (math.exp(1 / 16) - 1)
        for ranks in 1, 3:
            self.assert_close(self.means(case, "s", ranks=ranks), [exact], relative=1e-5)

    def test_a_guard_against_backflow_that_is_too_wide_is_warned_of(self):
        for scale in 1, 0.01:
            log = self.run_case(
                self.plug(0, OUTFLOW | {"type": "outflow+dong", "velocity_scale": scale}), "--fresh"
            ).stderr
            self.assertEqual("give that speed as velocity_scale" in log, scale == 1)

    def test_the_heat_flux_between_a_cold_inlet_and_a_hot_wall_is_warned_of(self):
        for hot, is_singular in ("333", True), ("293 + 40*tanh(100*x)", False):
            scalar = {
                "name": "s",
                "lambda": 1,
                "boundary_conditions": [fixed(["xmin"], "293"), fixed(["ymax"], hot)],
            }
            case = self.plug(0) | {
                "scalar": scalar,
                "simulation_components": [{"type": "heat_flux", "zone_id": "ymax"}],
            }
            log = self.run_case(case, "--fresh", "--steps=1", ranks=2).stderr
            self.assertEqual("heat_flux_ymax.csv: the given value jumps by 40" in log, is_singular)


if __name__ == "__main__":
    main()
