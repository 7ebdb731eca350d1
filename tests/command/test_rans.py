"""The models k-tau, SST and DDES."""

import math

from material_support import MaterialTest, box, fixed, in_3d, start, velocity
from support import main

# Half a channel, so long that its elements allow long steps.
CHANNEL = {
    "mesh": box([0, 800], [0, 1], [1, 12], (True, False))
    | {"map": ["x", "1 + tanh(2.8*(y - 1))/tanh(2.8)", "z"]},
    "time": {"end_time": 700},
    "fluid": {
        "Re": 43500,
        "rans": {"model": "k-tau"},
        "initial_condition": start([1, 0, 0]),
        "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
        "boundary_conditions": [
            {"type": "no_slip", "zone_indices": ["ymin"]},
            {"type": "symmetry", "zone_indices": ["ymax"]},
        ],
    },
}
DECAY = {
    "mesh": box([0, 1], [0, 1], [2, 1], (True, True)),
    "numerics": {"polynomial_order": 3},
    "time": {"end_time": 2, "timestep": 0.005},
    "fluid": {
        "mu": 1e-3,
        "rho": 3,
        "rans": {
            "model": "sst",
            "k": {"initial_condition": start(2)},
            "tau": {"initial_condition": start(0.1)},
        },
    },
}
LEE_AND_MOSER = 0.0458794


class Rans(MaterialTest):
    def friction_velocity(self, density=1):
        return math.sqrt(self.table("flow_rate.csv")["force"][-1] / density)

    def test_the_channel_has_the_published_friction(self):
        """The same equations in 1D give 0.0461 and 0.0468, each to about 0.0002."""
        for model, own in ("k-tau", 0.0461), ("sst", 0.0468):
            self.means(CHANNEL, change={"fluid.rans.model": model}, arguments=["--strict"])
            self.assertAlmostEqual(self.friction_velocity(), own, delta=2e-4)
            self.assertLess(len(self.table()["step"]), 800)
            if model == "k-tau":
                self.assert_close([self.friction_velocity()], [LEE_AND_MOSER], relative=0.01)

    def test_water_from_rest_with_heat(self):
        """With Pr = Pr_t = 1, an even source heats as the even force drives."""
        force = 1000 * (2 * LEE_AND_MOSER) ** 2 / 0.02
        change = {
            "mesh.map": ["x", "0.02*(1 + tanh(2.8*(y - 1))/tanh(2.8))", "z"],
            "time.end_time": 40,
            "fluid.Re": None,
            "fluid.mu": 1000 * 2 * 0.02 / 43500,
            "fluid.rho": 1000,
            "fluid.initial_condition": None,
            "fluid.flow_rate_force": None,
            "fluid.source_terms": [{"type": "constant", "values": [force / 1000, 0, 0]}],
            "scalar": {
                "lambda": 4000 * 1000 * 2 * 0.02 / 43500,
                "cp": 4000,
                "Pr_t": 1,
                "boundary_conditions": [fixed(["ymin"], 0)],
                "source_terms": [{"type": "constant", "values": [4000 * force]}],
            },
        }
        bulk, gap = self.means(CHANNEL, "u", "abs(s - u)", change=change)
        self.assert_close([bulk], [2], relative=0.01)
        self.assertLess(gap, 1e-5)

    def test_free_turbulence_decays_by_its_power_law(self):
        for model, beta in ("k-tau", 0.0708), ("sst", 0.0828):
            tau = f"(0.1 + {beta}*t)"
            self.assert_errors(
                DECAY,
                {"tau": tau, "k": f"2*({tau}/0.1)^(-0.09/{beta})"},
                2e-3,
                change={"fluid.rans.model": model},
            )

    def test_ddes_decays_by_the_spacing_away_from_walls(self):
        """There dk/dt = -k^1.5 / (0.61 spacing), where the spacing is the longest edge over the order."""
        shear = {"initial_condition": start(["1e-6*sin(2*pi*y)", "1e-6*sin(2*pi*x + 1)", 0]), "freeze": True}
        flat = DECAY | {"fluid": DECAY["fluid"] | shear, "time": {"end_time": 0.2, "timestep": 2e-4}}
        for case in flat, in_3d(flat):
            self.assert_errors(
                case, {"k": "(1/sqrt(2) + t/(2*0.61/3))^-2"}, 1e-3, change={"fluid.rans.model": "ddes"}
            )

    def test_what_enters_has_the_intensity_and_resumes(self):
        conditions = [velocity(["xmin"], [2, 0, 0]), {"type": "outflow", "zone_indices": ["xmax"]}]
        fluid = {
            "Re": 1e4,
            "rans": {"model": "sst", "intensity": 0.02, "viscosity_ratio": 5},
            "boundary_conditions": conditions,
        }
        case = {"mesh": box([0, 1], [0, 1], [3, 1], (False, True)), "time": {"end_time": 1.5}, "fluid": fluid}
        k = 1.5 * 0.04**2
        tau = f"({5e-4 / k} + 0.0828*x/2)"
        errors = self.assert_resumes(
            case,
            [f"abs(tau/{tau} - 1) + 1", f"abs(k/({k}*({tau}/{5e-4 / k})^(-0.09/0.0828)) - 1) + 1"],
            spread=1e-5,
        )
        self.assertLess(max(errors), 1.001)

    def test_faults_and_warnings(self):
        short = {"time.end_time": 5}
        coarse = self.run_case(CHANNEL, change=short | {"mesh.map": None}).stderr
        self.assertRegex(coarse, "case.fluid.rans: the first nodes off zone 3 lie at y\\+")
        lid = {"fluid.boundary_conditions[1]": velocity(["ymax"], [1, 0, 0])}
        self.refuses(CHANNEL, {"scalar": {"name": "k", "Pe": 1}}, "case.fluid.rans", '"k"')
        self.assertIn(
            "boundary_conditions[1].wall", self.run_case(CHANNEL, "--fresh", "--steps=1", change=lid).stderr
        )
        modelled = {"type": "wall_model", "zone_indices": ["ymin"], "model": "spalding", "h_index": 1}
        self.refuses(CHANNEL, {"fluid.boundary_conditions[0]": modelled}, "case.fluid.rans", "wall_model")


if __name__ == "__main__":
    main()
