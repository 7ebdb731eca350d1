"""Single precision, and the parts of a step in double precision that may be rounded or left out."""

import json
import math

from support import DUCT, CommandTest, long_study, main

SINGLE = {"numerics.precision": "single"}
OWN_TOLERANCES = {"fluid.velocity_solver": None, "fluid.pressure_solver": None}
TIGHT = {
    "fluid.velocity_solver": {"weighted_tolerance": 1e-13},
    "fluid.pressure_solver": {"weighted_tolerance": 1e-11},
}
LOOSE = {"fluid.velocity_solver.weighted_tolerance": 1e-6, "fluid.pressure_solver.weighted_tolerance": 1e-4}
LOOSE["scalar.solver.weighted_tolerance"] = 1e-6
ITERATIVE = {"fluid.velocity_solver.type": "iterative", "fluid.pressure_solver.type": "iterative"}
WAVY = ["x", "y + 0.1*sin(x)*(1 - y*y)", "z"]
TWISTED = ["x", "y + 0.1*sin(x)*sin(2*z)*(1 - y*y)", "z"]

# A disturbed channel with buoyancy and a held flow rate.
CHANNEL = {
    "mesh": {
        "box": {
            "x": [0, "2*pi"],
            "y": [-1, 1],
            "z": [0, "pi"],
            "elements": [3, 3, 2],
            "periodic": [True, False, True],
        }
    },
    "time": {"end_time": 0.8, "timestep": 0.02},
    "numerics": {"polynomial_order": 5},
    "output_at_end": False,
    "fluid": {
        "Re": 300,
        "initial_condition": {
            "type": "expression",
            "value": ["(1 - y*y)*(1.5 + 0.5*sin(2*z))", 0, "0.5*(1 - y*y)*sin(2*x)"],
        },
        "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
        "source_terms": [
            {"type": "hpfrt", "filter_modes": 1, "filter_weight": 2},
            {"type": "boussinesq", "g": [0, -0.2, 0], "reference_value": 0, "beta": 1},
            {"type": "expression", "value": [0, 0, "0.1*sin(t + y)"]},
        ],
        "boundary_conditions": [{"type": "no_slip", "zone_indices": ["ymin", "ymax"]}],
    },
    "scalar": {
        "name": "temperature",
        "Pe": 200,
        "initial_condition": {"type": "expression", "value": "y + 0.3*(1 - y*y)*cos(x)"},
        "boundary_conditions": [
            {"type": "dirichlet", "zone_indices": ["ymin"], "value": -1},
            {"type": "robin", "zone_indices": ["ymax"], "h": 0.1, "value": 1},
        ],
    },
    "simulation_components": [
        {
            "type": "integrals",
            "mean": True,
            "formulas": [
                {"name": "heat", "value": "temperature*temperature"},
                {"name": "spin", "value": "vorticity*vorticity/10"},
                {"name": "work", "value": "p*w"},
            ],
        }
    ],
}

VORTEX = {
    "mesh": {
        "box": {
            "x": [0, "2*pi"],
            "y": [0, "2*pi"],
            "z": [0, "2*pi"],
            "elements": [3, 3, 3],
            "periodic": [True] * 3,
        }
    },
    "time": {"end_time": 0.2, "timestep": 0.005},
    "numerics": {"polynomial_order": 5},
    "output_at_end": False,
    "fluid": {
        "Re": 50,
        "initial_condition": {
            "type": "expression",
            "value": ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0],
        },
    },
}


def les(model):
    return {
        "simulation_components": [*CHANNEL["simulation_components"], {"type": "les_model", "model": model}],
        "fluid.nut_field": "nut",
        "fluid.full_stress_formulation": True,
    }


class Precision(CommandTest):
    def results(self, case, change, *arguments, **options):
        self.log = self.run_case(case, *(arguments or ["--fresh"]), change=change, **options).stderr
        found = [self.table()["energy"][-1]]
        if self.names("integrals.csv"):
            found += [column[-1] for column in self.table("integrals.csv").values()][2:]
        return found

    def assert_single_agrees(self, change, **options):
        expected = self.results(CHANNEL, change)
        found = self.results(CHANNEL, change | SINGLE, "--fresh", "--strict", **options)
        self.assert_close(found, expected, absolute=5e-6)
        self.assertNotEqual(found, expected)

    def test_single_agrees_with_each_solver(self):
        self.assert_single_agrees({})
        self.assert_single_agrees({"mesh.map": WAVY, "mesh.map_nodes": True}, ranks=2)
        self.assert_single_agrees({"mesh.map": TWISTED, "mesh.map_nodes": True} | ITERATIVE)

    @long_study
    def test_single_agrees_with_substeps_and_models(self):
        self.assert_single_agrees({"numerics.oifs": True, "mesh.map": TWISTED, "mesh.map_nodes": True})
        for model in ["smagorinsky", "vreman", "wale", "sigma"]:
            with self.subTest(model):
                self.assert_single_agrees(les(model))

    def test_single_takes_less_memory(self):
        self.case_file(VORTEX | {"numerics": {}})
        sizes = [
            json.loads(
                self.whorl(
                    "check", "case.json", "--json", "--set=mesh.box.elements=[30,30,30]", *change
                ).stdout
            )["memory_bytes"]
            for change in ([], ["--set=numerics.precision=single"])
        ]
        self.assertLess(sizes[1], 0.6 * sizes[0])

    def test_a_run_goes_on_in_the_other_precision(self):
        expected = self.results(CHANNEL, {})
        for first, second in [(SINGLE, {}), ({}, SINGLE)]:
            self.results(CHANNEL, first, "--fresh", "--steps=17")
            self.assert_close(self.results(CHANNEL, second, "--strict"), expected, absolute=5e-6)
            self.assertEqual(self.table()["step"], list(range(1, 41)))

    def test_resumed_runs_keep_their_bits(self):
        for change in [SINGLE, SINGLE | ITERATIVE, LOOSE | {"numerics.oifs": True}]:
            expected = self.results(CHANNEL, change)
            self.results(CHANNEL, change, "--fresh", "--steps=13")
            self.assertEqual(self.results(CHANNEL, change, "--strict"), expected)

    def test_a_uniform_flow_does_not_drift(self):
        """A bias of one digit a step would add up to 1e-4."""
        change = {
            "fluid.initial_condition.value": [0.7, 0.3, -1.1],
            "mesh.box.elements": [2, 1, 1],
            "numerics.polynomial_order": 3,
            "time": {"end_time": 13, "timestep": 0.013},
        }
        self.assert_close(self.results(VORTEX, change | SINGLE), [(0.49 + 0.09 + 1.21) / 2], relative=3e-6)

    def test_a_weak_source_is_not_lost_beside_an_offset(self):
        change = {
            "mesh.box.elements": [4, 1, 1],
            "time": {"end_time": 10, "timestep": 0.01},
            "fluid.freeze": True,
            "fluid.initial_condition.value": [1, 0, 0],
            "scalar": {
                "name": "heat",
                "Pe": 1000,
                "initial_condition": {"type": "expression", "value": "300 + sin(x)"},
                "source_terms": [{"type": "constant", "values": [1e-3]}],
            },
            "simulation_components": [
                {"type": "integrals", "mean": True, "formulas": [{"name": "s", "value": "heat"}]}
            ],
        }
        self.assert_close(self.results(VORTEX, change | SINGLE)[1:], [300.01], absolute=1e-3)

    def test_the_constant_of_the_pressure_does_not_run_away(self):
        change = {"mesh.map": TWISTED, "mesh.map_nodes": True, "time.end_time": 1.5, "time.timestep": 0.005}
        expected = self.results(CHANNEL, change | ITERATIVE)
        found = self.results(CHANNEL, change | ITERATIVE | SINGLE, "--fresh", "--strict")
        self.assert_close(found, expected, absolute=1e-5)

    def test_only_a_uniform_field_that_is_driven_is_reported(self):
        uniform = SINGLE | {"mesh.box.elements": [1, 1, 1], "fluid.initial_condition.value": [10, 0, 0]}
        self.results(VORTEX, uniform, "--fresh", "--strict")
        self.results(VORTEX, uniform | {"fluid.source_terms": [{"type": "constant", "values": [5e-5, 0, 0]}]})
        self.assertIn('"velocity" is beyond single precision', self.log)

    def test_a_mesh_beyond_the_range_of_fp32_is_refused(self):
        huge = {f"mesh.box.{axis}": [0, 1e14] for axis in "xyz"}
        self.assertIn("too large for single", self.run_case(VORTEX, change=huge | SINGLE, status=2).stderr)

    def test_a_pressure_beyond_fp32_is_reported(self):
        outflow = {
            "fluid.boundary_conditions[1]": {"type": "expression_pressure", "zone_indices": [2], "value": 1e6}
        }
        self.results(DUCT, SINGLE | OWN_TOLERANCES, "--fresh", "--strict")
        self.results(DUCT, SINGLE | OWN_TOLERANCES | outflow)
        self.assertIn("the pressure is beyond single precision", self.log)

    def test_a_scalar_beyond_fp32_is_reported(self):
        scalar = {
            "name": "heat",
            "Pe": 100,
            "initial_condition": {"type": "expression", "value": "300 + 0.001*sin(x)"},
        }
        for frozen in [False, True]:
            self.results(VORTEX, SINGLE | {"scalar": scalar | {"freeze": frozen}})
            self.assertIn('"heat" is beyond single precision', self.log)

    @long_study
    def test_a_decay_too_slow_for_fp32_is_reported(self):
        change = {
            "fluid.initial_condition": None,
            "fluid.freeze": True,
            "scalar": {
                "name": "heat",
                "Pe": 1e6,
                "initial_condition": {"type": "expression", "value": "sin(y)"},
            },
            "mesh.box.elements": [1, 2, 1],
            "numerics.polynomial_order": 3,
            "time": {"end_time": 200, "timestep": 0.01},
        }
        self.results(VORTEX, change | SINGLE)
        self.assertIn('"heat" is beyond single precision', self.log)

    def test_a_tolerance_beyond_fp32_is_reported_and_does_not_stall(self):
        expected = self.results(DUCT, ITERATIVE)
        self.assert_close(self.results(DUCT, ITERATIVE | SINGLE), expected, relative=1e-5)
        for name in ["velocity", "pressure"]:
            self.assertIn(f"the tolerance of the {name} solver is beyond single precision", self.log)
        self.assertNotIn("did not converge", self.log)

    def test_defaults_in_double_err_far_less_than_the_step(self):
        for change in [{}, {"numerics.oifs": True}]:
            tight = self.results(CHANNEL, change | TIGHT)
            halved = self.results(CHANNEL, change | TIGHT | {"time.timestep": 0.01})
            self.assertLess(math.dist(self.results(CHANNEL, change), tight), 0.02 * math.dist(halved, tight))

    def test_only_loose_tolerances_let_advection_be_rounded(self):
        for substeps in [{}, {"numerics.oifs": True}]:
            expected = self.results(CHANNEL, substeps | TIGHT)
            for change, is_rounded in [({}, False), (TIGHT, False), (LOOSE, True)]:
                found = self.results(CHANNEL, substeps | change, "--fresh", "--profile")
                self.assertEqual(
                    "convert" in self.log.split("pressure: right-hand side")[0], is_rounded, self.log
                )
                self.assert_close(found, expected, absolute=1e-6)

    def test_the_seed_of_an_instability_is_not_swamped(self):
        case = {
            **{key: CHANNEL[key] for key in ["mesh", "time"]},
            "numerics": {"polynomial_order": 5, "time_order": 2},
            "fluid": {
                "Re": 30,
                "initial_condition": {
                    "type": "expression",
                    "value": ["cos(pi*y/2) + 0.3*cos(3*pi*y/2)", 0, "1e-9*sin(x)*(1 - y*y)"],
                },
                "boundary_conditions": CHANNEL["fluid"]["boundary_conditions"],
            },
            "simulation_components": [
                {"type": "integrals", "formulas": [{"name": "seed", "value": "v*v + w*w"}]}
            ],
        }
        expected = self.results(case, TIGHT)
        given = {f"fluid.{name}_solver.absolute_tolerance": 1e-9 for name in ["velocity", "pressure"]}
        for change in [{}, given]:
            self.assert_close(self.results(case, change), expected, relative=0.01)

    def test_the_viscous_term_of_the_pressure_is_zero_on_a_periodic_box(self):
        """The second mesh is too far from a box for it to be left out."""
        bent = {"mesh.map": ["x + 1e-8*sin(y)", "y", "z"], "mesh.map_nodes": True}
        self.assert_close(self.results(VORTEX, TIGHT), self.results(VORTEX, TIGHT | bent), absolute=1e-13)

    def test_a_guess_far_within_the_tolerance_is_not_improved(self):
        loose = {"fluid.pressure_solver.weighted_tolerance": 1e-4}
        expected = self.results(VORTEX, TIGHT)
        self.assert_close(self.results(VORTEX, ITERATIVE | loose), expected, absolute=1e-9)
        history = self.table()
        self.assertIn(0, history["pressure_iterations"])
        self.assertLess(max(history["pressure_residual"]), 1e-4)


if __name__ == "__main__":
    main()
