"""Small cases on 2D meshes."""

from input_support import InputTest
from test_meshes import grid, re2

TIGHT = {"weighted_tolerance": 1e-11}
BOX = {"box": {"x": [0, 2], "y": [0, 1], "elements": [2, 1]}}
INFLOW = ["4*y*(1-y)", 0, "y*(1-y)"]

# Two elements with an inflow, an outflow, walls, a driven w and a scalar. It takes ten steps.
STRIP = {
    "mesh_file": "strip.re2",
    "time": {"end_time": 0.1, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "output_precision": "double",
    "fluid": {
        "Re": 20,
        "initial_condition": {"type": "expression", "value": ["4*y*(1-y)", "x*y*(1-y)", "y*(1-y)*(1+x)"]},
        "boundary_conditions": [
            {"type": "expression_velocity", "zone_indices": ["v"], "value": INFLOW},
            {"type": "outflow", "zone_indices": ["O"]},
            {"type": "no_slip", "zone_indices": ["W"]},
        ],
        "velocity_solver": TIGHT,
        "pressure_solver": {
            **TIGHT,
            "type": "iterative",
            "projection_hold_steps": 1,
            "projection_space_size": 2,
        },
    },
    "scalar": {"Pe": 20, "solver": TIGHT, "initial_condition": {"type": "expression", "value": "x*y"}},
    "simulation_components": [{"type": "integrals", "fields": ["s", "s^2"]}],
}


def strip(bottom="W"):
    return re2(grid(2, 1), lambda _, axis, at: (bottom, "W")[at] if axis else ("v", None, "O")[at])


class PlaneTest(InputTest):
    def setUp(self):
        super().setUp()
        self.write("strip.re2", strip())

    def log(self, *arguments, case=STRIP, **options):
        return self.run_case(case, "--strict", *arguments, **options).stderr

    def assert_plane(self, log):
        self.assertIn(": 2D flow in ", log)
        self.assertNotIn("slab", log)

    def assert_slab(self, log, reason):
        self.assertNotIn("2D flow", log)
        self.assertIn(f"solved as a periodic 3D slab, since {reason}", log)
