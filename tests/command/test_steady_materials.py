"""whorl steady with varying properties, gases and RANS."""

import math

from material_support import NO_SLIP, MaterialTest, box, fixed, start, velocity
from support import DEVICE, main
from test_low_mach import FRONT, SIDES
from test_rans import CHANNEL

# A gas at rest between walls at 1.8 and 0.2.
SLAB = {
    "mesh": box([0, 1], [0, 1], [1, 3], (True, False)) | {"map": ["x", "1 - (1 - y)^2/2 - (1 - y)/2", "z"]},
    "fluid": {"mu": 1, "low_mach": {"gas_constant": 1, "p0": 1}, "boundary_conditions": [NO_SLIP]},
    "scalar": {
        "name": "temperature",
        "lambda": 3.5,
        "cp": 3.5,
        "initial_condition": start("1.8/(1 + 8*y)"),
        "boundary_conditions": [fixed(["ymin"], 1.8), fixed(["ymax"], 0.2)],
    },
}
CAVITY = {
    "mesh": box([0, 1], [0, 1], [3, 3]) | {"map": ["x - sin(2*pi*x)/10", "y - sin(2*pi*y)/10", "z"]},
    "numerics": {"polynomial_order": 5},
    "time": {"end_time": 60, "max_timestep": 0.02},
    "fluid": {
        "mu": "0.01*sqrt(temperature)",
        "low_mach": {"gas_constant": 1, "p0": 1, "gravity": [0, -1, 0]},
        "boundary_conditions": [{"type": "no_slip", "zone_indices": SIDES}],
    },
    "scalar": {
        "name": "temperature",
        "lambda": "5*mu",
        "cp": 3.5,
        "initial_condition": start(1),
        "boundary_conditions": [fixed(["xmin"], 1.6), fixed(["xmax"], 0.4)],
    },
}
# Its elements differ sevenfold in length.
PLATE = {
    "mesh": box([0, 1], [0, 1], [4, 6]) | {"map": ["x^2", "0.2*(exp(7*y) - 1)/(exp(7) - 1)", "z"]},
    "numerics": {"polynomial_order": 5},
    "time": {"end_time": 3},
    "fluid": {
        "Re": 3e5,
        "rans": {"model": "sst", "intensity": 0.03},
        "initial_condition": start([1, 0, 0]),
        "boundary_conditions": [
            velocity(["xmin"], ["tanh(y/0.003)", 0, 0]),
            {"type": "no_slip", "zone_indices": ["ymin"]},
            {"type": "outflow", "zone_indices": ["xmax", "ymax"]},
        ],
    },
}


class SteadyMaterials(MaterialTest):
    def steady(self, case, *formulas, **options):
        return self.means(case, *formulas, command="steady", **options)

    def steps(self):
        return self.table("integrals.csv")["step"][-1]

    def test_a_closed_gas_keeps_its_mass(self):
        p0, miss = self.steady(SLAB, "p0", "abs(temperature - 1.8 + 1.6*y)")
        self.assert_close([p0], [5 / 1.8 * 1.6 / math.log(9)], relative=1e-6)
        self.assertLess(miss, 1e-7)

    def test_a_gas_turns_as_in_a_run(self):
        formulas = "rho", "p0", "temperature", "u^2 + v^2"
        found = self.steady(CAVITY, *formulas)
        self.assert_close(found[:1], [1], relative=1e-9)
        self.assert_close(found, self.means(CAVITY, *formulas), relative=2e-5)

    def test_a_trial_may_leave_the_range_of_a_property(self):
        """The noise that tries longer steps does, beside the wall at 0."""
        case = {
            "mesh": box([0, 1], [0, 1], [1, 2], (True, False)),
            "fluid": {
                "mu": "0.1 + 0*sqrt(s + 1e-9)",
                "source_terms": [{"type": "constant", "values": [1, 0, 0]}],
                "boundary_conditions": [NO_SLIP],
            },
            "scalar": {
                "Pe": 10,
                "initial_condition": start("y"),
                "boundary_conditions": [fixed(["ymin", "ymax"], "y")],
            },
        }
        self.assertLess(self.steady(case, "abs(u - 5*y*(1 - y))")[0], 1e-7)
        self.refuses(case, {"scalar.initial_condition": start(-1)}, "case.fluid.mu", command="steady")

    def test_a_flow_rate_with_a_varying_viscosity(self):
        case = {
            "mesh": box([0, 1], [-1, 1], [1, 4], (True, False)),
            "fluid": {
                "mu": "0.1/(1 + y^2)",
                "flow_rate_force": {"direction": 1, "value": 8 / 15, "use_averaged_flow": True},
                "boundary_conditions": [NO_SLIP],
            },
        }
        self.assertLess(self.steady(case, "abs(u - 3/4 + y^2/2 + y^4/4)")[0], 1e-7)

    def test_the_channel_is_that_of_a_run_and_meets_its_tolerance(self):
        formulas = "u^2", "k", "tau"
        close = self.steady(CHANNEL, *formulas, arguments=["--tolerance=1e-9"])
        self.assert_close(self.means(CHANNEL, *formulas), close, relative=1e-4)
        self.assert_close(self.steady(CHANNEL, *formulas), close, relative=1e-4)

    def test_a_force_drives_the_channel_from_rest(self):
        """The first steps are too long for the transition. The force is that of a bulk velocity of 1."""
        force = {"type": "constant", "values": [0.00211145, 0, 0]}
        fluid = {key: CHANNEL["fluid"][key] for key in ("Re", "rans", "boundary_conditions")}
        self.assert_close(
            self.steady(CHANNEL | {"fluid": fluid | {"source_terms": [force]}}, "u"), [1], relative=1e-4
        )

    def test_a_plate_takes_fewer_steps_than_a_run(self):
        formulas = "1 - u", "k", "nut"
        run, steps = self.means(PLATE, *formulas), self.steps()
        found = self.steady(PLATE, *formulas)
        self.assert_close(found, run, relative=3e-3)
        self.assertLess(self.steps(), steps)
        self.whorl("steady", "case.json", "--device", DEVICE, "--fresh", "--max-iterations=8", status=1)
        self.whorl("steady", "case.json", "--device", DEVICE, ranks=2)
        table = self.table("integrals.csv")
        self.assert_close([table[f"f{n}"][-1] / table["f0"][-1] for n in (1, 2, 3)], found, relative=2e-4)

    def test_refusals(self):
        self.refuses(
            FRONT,
            {"scalar.cp": 3.5, "fluid.boundary_conditions[0].value[0]": "U + x/10"},
            "case.fluid.low_mach",
            "mass",
            command="steady",
        )
        self.refuses(SLAB, {"fluid.mu": "1 + p^2"}, "depends on p", command="steady")
        self.refuses(SLAB, {}, "case.fluid.low_mach", "cannot linearise", command="stability")
        self.refuses(
            SLAB,
            {"fluid.low_mach": None, "fluid.mu": "1 + y"},
            "case.fluid.mu",
            "cannot linearise",
            command="stability",
        )
        self.refuses(CHANNEL, {}, "case.fluid.rans", "cannot linearise", command="stability")


if __name__ == "__main__":
    main()
