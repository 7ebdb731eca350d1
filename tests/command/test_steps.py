"""The step that Whorl picks, its warnings of a fixed one, and its watch on mass."""

import math

from support import CommandTest, long_study, main
from test_defaults import WALLS, Exact, box, given, start

OUTLET = {"type": "outflow", "zone_indices": ["xmax"]}
CUBE = box([0, 1], [0, 1], [0, 1], [1, 1, 1], "xyz")
LOW = {"polynomial_order": 3}

CREEPING = {
    "mesh": box([0, 40], [-1, 1], [0, 1], [10, 2, 1], "z"),
    "numerics": {"polynomial_order": 5},
    "time": {"end_time": 20},
    "fluid": {"Re": 1e-3, "boundary_conditions": [given(["1-y^2", 0, 0], "xmin"), OUTLET, WALLS]},
}


def plug(speed, end, initial):
    """The scalar counts the distance that the fluid has moved."""
    fluxes = [
        {"type": "neumann", "zone_indices": [zone], "flux": flux} for zone, flux in ((1, -0.01), (2, 0.01))
    ]
    return {
        "mesh": box([0, 4], [0, 1], [0, 1], [4, 1, 1], "yz"),
        "numerics": LOW,
        "time": {"end_time": end},
        "fluid": {
            "mu": 0.05,
            "initial_condition": start([initial, 0, 0]),
            "boundary_conditions": [given([speed, 0, 0], "xmin"), OUTLET],
        },
        "scalar": {"Pe": 100, "initial_condition": start("x"), "boundary_conditions": fluxes},
    }


def forced(source, end, initial=0.001):
    fluid = {"mu": 1e-6, "initial_condition": start([initial, 0, 0]), "source_terms": [source]}
    return {"mesh": CUBE, "numerics": LOW, "time": {"end_time": end}, "fluid": fluid}


PULSE = plug("0.02+exp(-((t-13)*3)^2)", 30, 0.02)
POROUS = {
    **forced(
        {
            "type": "brinkman",
            "brinkman": {"limits": [0, 100]},
            "objects": [{"type": "point_zone", "name": "all"}],
        },
        2,
    ),
    "point_zones": [{"name": "all", "geometry": "sphere", "center": [0, 0, 0], "radius": 9}],
}
POROUS["fluid"]["source_terms"].append({"type": "constant", "values": [0.2, 0, 0]})
SPINNING = forced({"type": "coriolis", "f": 10}, 2)

# A standing internal wave, with the frequency 10 / sqrt(2).
WAVE = {
    "mesh": box([0, 2], [0, 1], [0, 1], [2, 1, 1], "xz"),
    "numerics": {"polynomial_order": 7},
    "time": {"end_time": 2},
    "fluid": {
        "mu": 1e-8,
        "initial_condition": start(["1e-6*cos(pi*x)*cos(pi*y)", "1e-6*sin(pi*x)*sin(pi*y)", 0]),
        "source_terms": [
            {"type": "boussinesq", "g": [0, -100, 0], "reference_value": 0, "beta": 1, "scalar_field": "s"}
        ],
        "boundary_conditions": [{"type": "symmetry", "zone_indices": [3, 4]}],
    },
    "scalar": {"lambda": 1e-12, "initial_condition": start("y")},
}


class VariableStep(Exact):
    def test_creeping_flow_keeps_its_mass(self):
        for ranks in (1, 2):
            self.assertLess(max(self.mean(CREEPING, "abs(u-1+y^2)", ranks=ranks)[-100:]), 1e-4)

    @long_study
    def test_creeping_flow_follows_a_slow_inflow(self):
        inflow = {"fluid.boundary_conditions[0].value": ["(1-y^2)*sin(t)", 0, 0], "time.end_time": 3}
        self.assertLess(max(self.mean(CREEPING, "abs(u-(1-y^2)*sin(t))", **inflow)), 2e-3)

    def test_a_pulse_is_not_passed_over(self):
        for order, error in ((3, 5e-4), (2, 5e-4), (1, 3e-3)):
            distance = self.mean(PULSE, "x-s", **{"numerics.time_order": order})[-1:]
            self.assert_close(distance, [0.6 + math.sqrt(math.pi) / 3], absolute=error)

    def test_a_square_pulse(self):
        case = plug("0.02+(t>13)*(t<13.25)", 30, 0.02)
        self.assert_close(self.mean(case, "x-s")[-1:], [0.85], absolute=1e-3)

    def test_a_given_timestep_is_the_first(self):
        case = plug("0.01+min(t,1)", 3, 0.01)
        distance = self.mean(case, "x-s", **{"time.timestep": 0.001, "time.variable_timestep": True})
        self.assertEqual(self.table("history.csv")["dt"][0], 0.001)
        self.assert_close(distance[-1:], [2.53], absolute=1e-3)

    def test_a_source_that_acts_for_a_moment(self):
        source = {"type": "constant", "values": [1, 0, 0], "start_time": 700, "end_time": 700.01}
        self.assert_close(self.mean(forced(source, 1000, 1e-5), "u")[-1:], [0.01001], relative=2e-3)

    def test_a_source_that_oscillates(self):
        case = forced({"type": "expression", "value": ["cos(50*t)", 0, 0]}, 1)
        self.assertLess(max(self.mean(case, "abs(u-0.001-sin(50*t)/50)*50")), 2e-3)

    def test_a_brinkman_term(self):
        self.assertLess(max(self.mean(POROUS, "abs(u/0.001-2+exp(-100*t))")), 2e-3)

    def test_a_porous_medium_whose_drag_grows(self):
        case = forced({"type": "darcy_forchheimer", "permeability": 1, "forchheimer": 1e6}, 1, 0)
        case["fluid"]["source_terms"].append({"type": "constant", "values": [0.01, 0, 0]})
        self.assertLess(max(self.mean(case, "abs(u/1e-4-tanh(100*t))")), 1e-3)

    def test_a_porous_medium_cannot_drive_the_flow(self):
        for where in (-1, "sin(2*pi*x)", "1-50*t"):
            case = forced({"type": "darcy_forchheimer", "permeability": 1, "where": where}, 1)
            result = self.run_case(case, "--fresh", status=2, ranks=2)
            self.assertIn("source_terms[0].where: must not be negative", result.stderr)

    def test_a_warning_names_the_fastest_term(self):
        case = forced({"type": "darcy_forchheimer", "permeability": 1, "where": 1e12}, 1)
        slow = {"type": "sponge", "amplitudes": [1e-3] * 3, "fringe": 1, "baseflow": {"value": [0, 0, 0]}}
        case["fluid"]["source_terms"].append(slow)
        case["time"] = {"end_time": 0.1, "timestep": 0.1}
        self.assertIn("too long for the porous medium", self.run_case(case, "--strict", status=2).stderr)

    def test_the_coriolis_force(self):
        self.assertLess(max(self.mean(SPINNING, "hypot(u/0.001-cos(10*t),v/0.001+sin(10*t))")), 3e-3)

    def test_an_internal_wave(self):
        self.assertLess(max(self.mean(WAVE, "abs(v/1e-6-sin(pi*x)*sin(pi*y)*cos(50^0.5*t))")), 3e-3)

    def test_a_scalar_that_only_diffuses(self):
        case = {
            "mesh": box([0, 1], [0, 1], [0, 1], [3, 1, 1], "xyz"),
            "time": {"end_time": 0.1},
            "fluid": {"mu": 1, "initial_condition": start([0, 5, 0]), "freeze": True},
            "scalar": {"lambda": 1, "initial_condition": start("300+sin(2*pi*x)")},
        }
        self.assertLess(max(self.mean(case, "abs(s-300-sin(2*pi*x)*exp(-4*pi^2*t))")), 1e-4)

    @long_study
    def test_turbulence_runs_at_its_target(self):
        u = [
            "sin(x)*cos(y)*cos(z)+0.3*sin(5*y+3*z)",
            "-cos(x)*sin(y)*cos(z)+0.3*cos(4*z-x)",
            "0.3*sin(3*x+6*y)",
        ]
        case = {
            "mesh": box([0, "2*pi"], [0, "2*pi"], [0, "2*pi"], [3, 3, 3], "xyz"),
            "numerics": {"polynomial_order": 7},
            "time": {"end_time": 5},
            "fluid": {"Re": 1600, "initial_condition": start(u)},
            "scalar": {"Pe": 1000, "initial_condition": start("sin(2*x+y)")},
        }
        for target, oifs in ((0.4, False), (2, True)):
            self.mean(case, "u", **{"time.target_cfl": target, "numerics.oifs": oifs})
            self.assertGreater(min(self.table("history.csv")["cfl"][:-2]), 0.7 * target)

    def test_an_eddy_viscosity_that_acts_at_once(self):
        case = {
            "mesh": box([0, 1], [0, 1], [0, 1], [1, 2, 1], "xz"),
            "time": {"end_time": 0.2},
            "fluid": {
                "mu": 1e-9,
                "full_stress_formulation": True,
                "nut_field": "s",
                "initial_condition": start(["sin(pi*y)/10", 0, 0]),
                "boundary_conditions": [WALLS],
            },
            "scalar": {"freeze": True, "initial_condition": start(1)},
        }
        self.assertLess(max(self.mean(case, "abs(10*u-sin(pi*y)*exp(-pi^2*t))")), 1e-4)

    def test_a_strong_filter(self):
        case = forced({"type": "hpfrt", "filter_weight": 200, "filter_modes": 1}, 1)
        case["fluid"] |= {
            "initial_condition": start(["0.001*(5*(2*y-1)^3-3*(2*y-1))", 0, 0]),
            "boundary_conditions": [{"type": "symmetry", "zone_indices": [3, 4]}],
        }
        case |= {"mesh": box([0, 1], [0, 1], [0, 1], [1, 1, 1], "xz")}
        self.assertLess(self.mean(case, "abs(u)/0.001", **{"fluid.mu": 1e-12})[-1], 1e-7)

    @long_study
    def test_first_order_does_not_amplify_a_wave(self):
        case = {
            "mesh": box([0, "2*pi"], [0, 1], [0, 1], [2, 1, 1], "xyz"),
            "numerics": {"polynomial_order": 7, "time_order": 1},
            "time": {"end_time": 6},
            "fluid": {"mu": 1e-9, "initial_condition": start([1, "0.01*sin(x)", 0])},
        }
        self.assert_close(self.mean(case, "200*v*sin(x-t)")[-1:], [1], relative=0.02)

    def test_corners_do_not_hold_the_step_down(self):
        lid = [given([1, 0, 0], "ymax"), {"type": "no_slip", "zone_indices": [1, 2, 3]}]
        cavity = {
            "mesh": box([0, 1], [0, 1], [0, 1], [3, 3, 1], "z"),
            "time": {"end_time": 2},
            "fluid": {"Re": 100, "boundary_conditions": lid},
        }
        self.assertLess(len(self.mean(cavity, "u")), 250)
        plug = {
            "mesh": box([0, 4], [0, 1], [0, 1], [4, 2, 1], "z"),
            "time": {"end_time": 2},
            "fluid": {"Re": 0.01, "boundary_conditions": [given([1, 0, 0], "xmin"), OUTLET, WALLS]},
        }
        speeds = self.mean(plug, "u")
        self.assertLess(len(speeds), 2000)
        self.assert_close(speeds[-1:], [29 / 30], relative=0.015)  # the walls hold the inlet's end nodes

    def test_a_resumed_run_takes_the_same_steps(self):
        for case in (PULSE, WAVE, CREEPING):
            self.run_case(case, "--fresh", "--steps", 90)
            whole = self.table("history.csv")
            self.run_case(case, "--fresh", "--steps", 37)
            self.run_case(case, "--steps", 53)
            parts = self.table("history.csv")
            self.assertEqual([whole["dt"], whole["energy"]], [parts["dt"], parts["energy"]])


class Warnings(CommandTest):
    def assert_warns(self, case, words, steps=40, **change):
        self.assertIn(words, self.run_case(case, "--fresh", "--steps", steps, change=change).stderr)
        self.assertIn("--strict", self.run_case(case, "--fresh", "--strict", change=change, status=2).stderr)

    def test_a_fixed_step_that_is_too_long_is_named(self):
        self.assert_warns(PULSE, 'too long for the velocity on zone 1 ("xmin")', 1, **{"time.timestep": 0.7})
        explicit = {"time.timestep": 0.02, "fluid.source_terms[0].brinkman.implicit": False}
        self.assert_warns(POROUS, "too long for the Brinkman term", 1, **explicit)
        self.assert_warns(SPINNING, "too long for the Coriolis force", 1, **{"time.timestep": 0.1})
        self.assert_warns(WAVE, "too long for buoyancy", 1, **{"time.timestep": 0.2})
        self.assert_warns(CREEPING, "too long for the splitting error", **{"time.timestep": 0.01})
        slow = {"time.timestep": 0.05, "time.end_time": 5}
        self.assert_warns(SPINNING, "too long for the rate at which the velocity changes", **slow)

    def test_a_short_run_or_a_long_oscillation_is_judged_too(self):
        decay = {
            "mesh": box([0, 1], [0, 1], [0, 1], [1, 2, 1], "xz"),
            "numerics": LOW,
            "time": {"end_time": 1, "timestep": 0.1},
            "fluid": {
                "mu": 1,
                "initial_condition": start(["sin(pi*y)", 0, 0]),
                "boundary_conditions": [WALLS],
            },
        }
        self.assert_warns(decay, "too long for the rate at which")
        self.assert_warns(
            SPINNING, "too long for the rate at which", 300, **{"time.timestep": 0.02, "time.end_time": 9}
        )

    def test_check_finds_a_step_that_misses_a_pulse(self):
        result = self.whorl("check", self.case_file(PULSE), "--set", "time.timestep=0.7")
        self.assertIn("rises and falls within a step", result.stderr)

    def test_a_jump_or_a_ramp_is_no_fault(self):
        for speed in ("0.1+(t>0.105)", "0.1+min(20*t,1)", "0.1+1e-7*sin(300*t)"):
            self.run_case(plug(speed, 0.3, 0.1), "--fresh", "--strict", change={"time.timestep": 0.01})

    def test_inflow_into_a_closed_domain(self):
        def closed(speed):
            conditions = [
                given([f"(1-y^2)*{speed}", 0, 0], "xmin"),
                {"type": "no_slip", "zone_indices": [2, 3, 4]},
            ]
            fluid = {"Re": 10, "boundary_conditions": conditions}
            return {
                "mesh": box([0, 4], [-1, 1], [0, 1], [4, 2, 1], "z"),
                "numerics": LOW,
                "fluid": fluid,
                "time": {"end_time": 100, "timestep": 0.02},
            }

        self.assert_warns(closed("(1-exp(-t))"), "but the domain is closed", 1)
        self.assert_warns(closed("(t>0.11)*(t<0.19)"), "at time 0.12 the net inflow is")

    def test_a_loose_pressure_that_loses_mass(self):
        change = {
            "fluid.Re": 100,
            "time.timestep": 0.01,
            "fluid.boundary_conditions[0].value[0]": "(1-y^2)*(t>0.075)",
        }
        change |= {
            "fluid.pressure_solver": {
                "type": "iterative",
                "absolute_tolerance": 1e9,
                "projection_space_size": 0,
            }
        }
        self.assert_warns(CREEPING, "mass is not kept", 8, **change)


if __name__ == "__main__":
    main()
