"""Shear and expansion pass through an outflow, whatever form the viscous term takes."""

from material_support import NO_SLIP, MaterialTest, box, fixed, in_3d, source, start, velocity
from support import main

OUTFLOW = {"type": "outflow", "zone_indices": ["xmax"]}
PROFILE = "10*(log(1 + y)/log(2) - y)"
CHANNEL = {
    "mesh": box([0, 2], [0, 1], [2, 2]),
    "time": {"end_time": 2},
    "fluid": {
        "mu": "1 + y",
        "boundary_conditions": [velocity(["xmin"], [PROFILE, 0, 0]), OUTFLOW, NO_SLIP],
    },
}
HEATED = {
    "mesh": box([0, 1], [0, 1], [3, 1], (False, True)),
    "time": {"end_time": 10},
    "fluid": {
        "mu": 1,
        "low_mach": {"gas_constant": 1, "p0": 1},
        "initial_condition": start([1, 0, 0]),
        "boundary_conditions": [velocity(["xmin"], [1, 0, 0]), OUTFLOW],
    },
    "scalar": {
        "name": "temperature",
        "lambda": 0.1,
        "initial_condition": start(1),
        "source_terms": [source("1 - exp(-t^2)")],
        "boundary_conditions": [fixed(["xmin", "xmax"], "1 + x*(1 - exp(-t^2))")],
    },
}
PULSE = "sin(t)^4*y*(1 - y)"


def pulsed(mu):
    force = f"4*sin(t)^3*cos(t)*y*(1 - y) + {mu}*sin(t)^4*(1 + 4*y)"
    return {
        "mesh": box([0, 1], [0, 1], [2, 2]),
        "time": {"end_time": 1, "timestep": 0.02},
        "numerics": {"polynomial_order": 5},
        "fluid": {
            "mu": f"{mu}*(1 + y)",
            "boundary_conditions": [velocity(["xmin"], [PULSE, 0, 0]), OUTFLOW, NO_SLIP],
            "source_terms": [source([force, 0, 0])],
        },
    }


def with_fluid(case, **keys):
    return case | {"fluid": case["fluid"] | keys}


class Outflows(MaterialTest):
    def test_a_channel_with_a_varying_viscosity(self):
        """From rest, with steps that are far below and far above the viscous time of a node."""
        exact = {"u": PROFILE, "v": 0, "p/10": "2 - x"}
        for step, end in (2e-4, 1.5), (0.02, 10):
            self.assert_errors(CHANNEL, exact, 1e-6, change={"time.timestep": step, "time.end_time": end})
        self.assert_errors(in_3d(CHANNEL), exact, 1e-6, ranks=3, change={"time.end_time": 10})
        single = {"numerics.precision": "single", "time.end_time": 10}
        self.assert_errors(CHANNEL, exact, 1e-4, change=single)

    def test_a_slanted_channel_whose_mesh_moves(self):
        across, along = "(0.8*y - 0.6*x)", "(0.8*x + 0.6*y)"
        profile = PROFILE.replace("y", across)
        sway = f"0.05*sin(t)*{along}*sin(pi*{across})"
        mesh = CHANNEL["mesh"] | {
            "map": ["0.8*x - 0.6*y", "0.6*x + 0.8*y", "z"],
            "motion": {"displacement": [f"-0.6*{sway}", f"0.8*{sway}", 0]},
        }
        inflow = velocity(["xmin"], [f"0.8*{profile}", f"0.6*{profile}", 0])
        case = with_fluid(CHANNEL, mu=f"1 + {across}", boundary_conditions=[inflow, OUTFLOW, NO_SLIP])
        exact = {"u": f"0.8*{profile}", "v": f"0.6*{profile}", "p/10": f"2 - {along}"}
        self.assert_errors(case | {"mesh": mesh, "time": {"end_time": 4, "timestep": 0.005}}, exact, 1e-5)

    def test_a_pipe_that_turns(self):
        profile = "log(2/(1 + y^2))"
        conditions = [
            velocity(["xmin", "ymax"], [profile, 0, "y"]),
            {"type": "expression_pressure", "zone_indices": ["xmax"], "value": "y^2/2"},
            {"type": "axis", "zone_indices": ["ymin"]},
        ]
        case = with_fluid(CHANNEL, mu="1 + y^2", boundary_conditions=conditions)
        exact = {"u": profile, "v": 0, "w": "y", "p": "4*(2 - x) + y^2/2"}
        self.assert_errors(case, exact, 1e-5, change={"mesh.axisymmetric": True, "time.end_time": 10})

    def test_a_gas_that_is_heated_up_to_the_outflow_keeps_its_mass(self):
        for mu, rise in (1, 0), (0.01, 0), ("0.3*temperature", 0.4):
            exact = {"rho*u": 1, "temperature": "1 + x", "p": f"(1 - {rise})*(1 - x)"}
            self.assert_errors(with_fluid(HEATED, mu=mu), exact, 1e-8)

    def test_third_order_in_time_and_second_where_viscosity_is_stiff(self):
        for mu, order in (0.005, 3), (1, 2):
            coarse, fine = (
                self.means(
                    pulsed(mu), f"abs(u - {PULSE})", "abs(v)", "abs(p)", change={"time.timestep": step}
                )
                for step in (0.01, 0.005)
            )
            self.assertLess(max(fine), 1e-5)
            for a, b in zip(coarse, fine, strict=True):
                self.assertGreater(a / b, 2 ** (order - 0.25))

    def test_it_resumes(self):
        self.assert_resumes(pulsed(1), ["u^2", "u*x"])

    def test_asking_for_the_full_stress_leaves_an_outflow_without_shear(self):
        case = with_fluid(CHANNEL, full_stress_formulation=True)
        self.assertGreater(self.means(case, "abs(v)")[0], 1e-3)


if __name__ == "__main__":
    main()
