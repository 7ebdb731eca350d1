"""Formulas that see the flow, and properties that vary."""

import math

from material_support import NO_SLIP, MaterialTest, box, fixed, in_3d, source, start, velocity
from support import main

SIDES = ["xmin", "xmax", "ymin", "ymax"]
STILL = {
    "mesh": box([0, 1], [0, 1], [1, 2], (True, False)),
    "time": {"end_time": 1},
    "fluid": {"mu": 1, "rho": 2, "freeze": True, "boundary_conditions": [NO_SLIP]},
    "scalar": {"lambda": 3, "cp": 5},
}
COUETTE = {
    "mesh": box([0, 1], [0, 1], [1, 3], (True, False)),
    "time": {"end_time": 12},
    "fluid": {
        "mu": "3*exp(-2*temperature)",
        "rho": 2,
        "boundary_conditions": [NO_SLIP | {"zone_indices": ["ymin"]}, velocity(["ymax"], [1, 0, 0])],
    },
    "scalar": {"name": "temperature", "lambda": 4, "boundary_conditions": [fixed(["ymin", "ymax"], "y")]},
}
# It starts so gently that the first steps, which are of lower order, leave no error.
STIRRED = {
    "mesh": box([0, 1], [0, 1], [4, 4], (True, False)),
    "time": {"end_time": 0.8, "timestep": 0.02},
    "definitions": [{"name": "ramp", "value": "t^4/(0.1 + t^4)"}],
    "fluid": {
        "mu": "0.05*(1 + s + 3*u^2)",
        "boundary_conditions": [NO_SLIP],
        "source_terms": [source(["-u^3 + ramp*sin(pi*x)^2*sin(2*pi*y)", "s - mean(s)", 0])],
    },
    "scalar": {
        "lambda": "mu*(1 + s)",
        "cp": "1 + s^2",
        "source_terms": [source("3*ramp*cos(pi*x)^2*y^2*(3 - 2*y) - s^2")],
        "boundary_conditions": [{"type": "neumann", "zone_indices": ["ymax"], "flux": "-0.01*s^4*ny"}],
    },
}


def still(**scalar):
    return STILL | {"scalar": STILL["scalar"] | scalar}


class Formulas(MaterialTest):
    def test_a_sink_of_any_strength_leaves_the_step_alone(self):
        for rate in 0.5, 1e7:
            exact = f"300 + sin(t) + {1 / rate}"
            case = still(
                initial_condition=start(exact),
                source_terms=[source(f"10*({rate}*(300 + sin(t) - s) + 1 + cos(t))")],
            )
            self.assert_errors(
                case, {"s": exact}, 2e-5, change={"time.timestep": 0.005}, arguments=["--strict"]
            )

    def test_means_may_nest_and_span_ranks(self):
        """The mean of y (s - mean s) is that of y cos(pi y), times the amplitude."""
        decay = "cos(pi*y)*exp(-0.3*pi^2*t)"
        gain = "10*(-mean(s) + pi^2/2*mean(y*(s - mean(s))) + exp(-0.3*pi^2*t))"
        case = still(initial_condition=start("1 + cos(pi*y)"), source_terms=[source(gain)])
        self.assert_errors(case, {"s": f"exp(-t) + {decay}"}, 2e-5, ranks=3, change={"time.timestep": 0.002})

    def test_radiation_is_implicit(self):
        """In the steady state the wall, at 2, radiates what is conducted to it."""
        wall = {"type": "neumann", "zone_indices": ["ymax"], "flux": "1e4*(16 - 3e-4 - s^4)"}
        case = still(initial_condition=start(3), boundary_conditions=[fixed(["ymin"], 3), wall])
        flux = {"type": "heat_flux", "zone_id": "ymax"}
        self.assert_errors(
            case | {"time": {"end_time": 30, "timestep": 0.2}}, {"s": "3 - y"}, 1e-7, more=[flux]
        )
        self.assertAlmostEqual(self.table("heat_flux_ymax.csv")["flux"][-1], -3, 5)

    def test_normals_and_the_wall_distance_on_a_ring(self):
        """Potential flow from a source, carried in along the normal."""
        ring = box([1, 2], [0, 1], [2, 3]) | {"map": ["x*cos(y)", "x*sin(y)", "z"], "map_nodes": True}
        radial = ["x/(x^2 + y^2)", "y/(x^2 + y^2)", 0]
        conditions = [
            velocity(["xmin"], ["-nx", "-ny", 0], wall=True),
            velocity(["xmax"], ["nx/2", "ny/2", 0]),
            {"type": "symmetry", "zone_indices": ["ymin", "ymax"]},
        ]
        case = {
            "mesh": ring,
            "time": {"end_time": 0.1},
            "fluid": {"Re": 10, "initial_condition": start(radial), "boundary_conditions": conditions},
            "scalar": {
                "Pe": 1,
                "advection": False,
                "initial_condition": start("hypot(x, y) - 1"),
                "source_terms": [source("-1/(1 + wall_distance)")],
                "boundary_conditions": [
                    {"type": "neumann", "zone_indices": SIDES, "flux": "(nx*x + ny*y)/hypot(x, y)"}
                ],
            },
        }
        self.assert_errors(
            case,
            {"u": radial[0], "v": radial[1], "s": "wall_distance", "wall_distance": "hypot(x, y) - 1"},
            1e-6,
            ranks=2,
        )

    def test_a_stiff_drag_gives_darcys_pressure(self):
        """The plug flow must pass the porous part unchanged, also while it speeds up."""
        drag = "1e5*x^2"
        conditions = [
            velocity(["xmin"], ["1 + t", 0, 0]),
            {"type": "outflow", "zone_indices": ["xmax"]},
            {"type": "symmetry", "zone_indices": ["ymin", "ymax"]},
        ]
        fluid = {
            "mu": 0.1,
            "rho": 2,
            "initial_condition": start([1, 0, 0]),
            "boundary_conditions": conditions,
        }
        case = {"mesh": box([0, 1], [0, 1], [3, 1]), "time": {"end_time": 0.1, "timestep": 0.005}}
        case["fluid"] = fluid | {"source_terms": [source([f"-{drag}*u", f"-{drag}*v", 0], implicit=True)]}
        self.assert_errors(case, {"u": "1 + t", "p/1e5": "2*((1 + t)*(1 - x^3)/3 + (1 - x)/1e5)"}, 1e-6)
        explicit = {"fluid.source_terms[0].implicit": False, "time": {"end_time": 1e-3}}
        self.assert_errors(case, {"u": "1 + t"}, 1e-6, change=explicit)
        self.assertLessEqual(max(self.table()["dt"]), 0.5e-5)

    def test_the_pressure_is_the_one_shown(self):
        fluid = {"mu": 1, "rho": 2, "boundary_conditions": [NO_SLIP], "source_terms": [source([0, -3, 0])]}
        case = still(initial_condition=start("3 - 6*y"), boundary_conditions=[fixed(["ymin", "ymax"], "p")])
        self.assert_errors(case | {"fluid": fluid, "time": {"end_time": 8}}, {"s": "3 - 6*y"}, 1e-6)

    def test_faults_name_the_key(self):
        case = still(source_terms=[source("-s")])
        key = "scalar.source_terms[0].value"
        self.refuses(case, {key: "2*wall_distanse"}, f"case.{key}", "column 3", '"wall_distance"')
        self.refuses(case, {key: "nx"}, f"case.{key}", "only a boundary has a normal")
        self.refuses(case, {key: "mean(s"}, f"case.{key}", "the formula ends")
        self.refuses(case, {}, "case.scalar.source_terms[0]", "cannot linearise", command="stability")


class Steps(MaterialTest):
    """The automatic step, in a uniform box."""

    def uniform(self, *scalars, **keys):
        listed = [
            {"name": n, "lambda": 1e-3, "initial_condition": start(s), "source_terms": [source(q)], **keys}
            for n, s, q in scalars
        ]
        mesh, numerics = box([0, 1], [0, 1], [1, 1], (True, True)), {"polynomial_order": 3}
        return {
            "mesh": mesh,
            "numerics": numerics,
            "time": {"end_time": 1},
            "fluid": {"mu": 1e-3},
            "scalars": listed,
        }

    def test_fast_reactions_keep_the_sum(self):
        """The step does not follow the last thousandth, which a product listed first extrapolates."""
        for k in 10, 1e5:
            product, reactant = ("b", 0, f"{k}*a"), ("a", 1, f"-{k}*a")
            self.assert_errors(self.uniform(reactant, product), {"a + b": 1}, 1e-8)
            self.assert_errors(self.uniform(product, reactant), {"a + b": 1}, 2e-3)
        exchange = self.uniform(("a", 1, "300*(b - a)"), ("b", 0, "300*(a - b)"))
        self.assert_errors(exchange, {"a": 0.5, "b": 0.5}, 1e-3)
        self.assert_errors(self.uniform(("a", 0, "300*(mean(a) - a) + 1")), {"a": 1}, 1e-8)

    def test_a_stiff_nonlinear_sink_settles(self):
        self.assert_errors(self.uniform(("a", 0.2, "1000*(1 - a^4)")), {"a": 1}, 1e-6)

    def test_pulses_are_seen_behind_fields_and_in_properties(self):
        pulse = "(t > 0.5)*(t < 0.505)"
        self.assert_errors(self.uniform(("a", 0, f"200*{pulse}*(1 - a)")), {"a": "1 - exp(-1)"}, 1e-3)
        self.assert_errors(self.uniform(("a", 300, f"200*{pulse}*(a > 250)")), {"a": 301}, 1e-2)
        self.assert_errors(self.uniform(("a", 0, "1"), cp=f"1/(1 + 200*{pulse})"), {"a": 2}, 1e-2)


class Properties(MaterialTest):
    def test_couette_flow_with_a_viscosity_of_temperature(self):
        exact = {"u": "(exp(2*y) - 1)/(exp(2) - 1)", "mu": "3*exp(-2*y)"}
        results = [{"type": "force_torque", "zone_id": "ymax"}, {"type": "wall", "zone_id": "ymax"}]
        stress = 6 / (math.exp(2) - 1)
        for case, limit in (COUETTE, 1e-7), (in_3d(COUETTE) | {"numerics": {"precision": "single"}}, 1e-5):
            self.assert_errors(case, exact, limit, more=results)
            self.assertAlmostEqual(
                self.table("force_torque_ymax.csv")["force_x"][-1], -stress, delta=100 * limit
            )
            wall = self.table("wall_ymax.csv")
            self.assertAlmostEqual(
                wall["y_plus"][0], 0.0641299 / 3 * math.sqrt(2 * stress) / (3 * math.exp(-2)), 4
            )

    def test_conduction_with_a_conductivity_of_temperature(self):
        case = still(**{"lambda": "10*(1 + s)"}, boundary_conditions=[fixed(["ymin", "ymax"], "y")])
        case["mesh"] = box([0, 1], [0, 1], [1, 4], (True, False))
        flux = {"type": "heat_flux", "zone_id": "ymax"}
        self.assert_errors(case | {"time": {"end_time": 3}}, {"s": "sqrt(1 + 3*y) - 1"}, 1e-8, more=[flux])
        self.assertAlmostEqual(self.table("heat_flux_ymax.csv")["flux"][-1], 15, 5)

    def test_cells_in_a_varying_viscosity_have_no_pressure(self):
        cells = ["sin(x)*cos(y)", "-cos(x)*sin(y)", 0]
        force = [
            "sin(x)*cos(x) - 0.1*cos(x)*cos(y) + 2*m*sin(x)*cos(y)",
            "sin(y)*cos(y) + 0.2*cos(x)*cos(y) - 2*m*cos(x)*sin(y)",
            0,
        ]
        case = {
            "mesh": box([0.3, 2], [0, 1.5], [2, 2]),
            "time": {"end_time": 0.3},
            "definitions": [{"name": "m", "value": "0.1*(1 + y + x/2)"}],
            "fluid": {
                "mu": "m",
                "initial_condition": start(cells),
                "boundary_conditions": [velocity(SIDES, cells)],
                "source_terms": [source(force)],
            },
        }
        self.assert_errors(case, {"u": cells[0], "v": cells[1], "p": 0}, 1e-6)

    def test_a_heavy_layer_speeds_up_less(self):
        """The force that holds a flow rate is the same on each unit of volume."""
        fluid = {
            "mu": 1e-12,
            "rho": "1 + s",
            "flow_rate_force": {"direction": 1, "value": math.log(2), "use_averaged_flow": True},
            "boundary_conditions": [{"type": "symmetry", "zone_indices": ["ymin", "ymax"]}],
        }
        case = STILL | {
            "fluid": fluid,
            "scalar": {"freeze": True, "initial_condition": start("y")},
            "time": {"end_time": 0.1, "timestep": 0.01},
        }
        self.assert_errors(case, {"u": "1/(1 + y)"}, 1e-6)

    def test_the_force_that_holds_a_flow_rate_does_not_mind_a_falling_density(self):
        """Poiseuille's flow does not accelerate, whatever its density."""
        case = {
            "mesh": box([0, 1], [0, 1], [2, 4], (True, False)),
            "time": {"end_time": 1, "timestep": 0.002},
            "fluid": {
                "mu": 0.01,
                "initial_condition": start(["6*y*(1 - y)", 0, 0]),
                "boundary_conditions": [NO_SLIP],
                "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
            },
        }
        patch = "exp(-3.5*t*(1 + sin(2*pi*x)))"
        for rho in "exp(-7*t)", "1/(1 + 999*t*sin(pi*y)^2)", patch:
            self.assert_errors(case, {"u": "6*y*(1 - y)"}, 1e-6, change={"fluid.rho": rho})
            self.assert_close(self.table("flow_rate.csv")["force"][-100:], [0.12] * 100, relative=1e-3)
        self.means(case, change={"fluid.rho": patch, "numerics.precision": "single"})
        self.assertIn("the density is beyond single precision", self.result.stderr)

    def test_a_light_patch_leaves_the_pressure_smooth_in_time(self):
        case = {
            "mesh": box([0, 1], [0, 1], [2, 4], (True, False)),
            "time": {"end_time": 1, "timestep": 0.002},
            "fluid": {
                "rho": "exp(-3.5*t*(1 + sin(2*pi*x)))",
                "mu": "0.01*rho",
                "initial_condition": start(["6*y*(1 - y)", 0, 0]),
                "boundary_conditions": [NO_SLIP],
                "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
            },
        }
        forces = []
        for solver in {}, {"absolute_tolerance": 1e-10}:
            self.means(case, change={"fluid.pressure_solver": solver})
            forces.append(self.table("flow_rate.csv")["force"][-50:])
        self.assert_close(*forces, relative=1e-4)

    def test_coupled_fields_keep_the_third_order(self):
        self.assert_order(STIRRED, 0.02, ["u^2", "s^2", "v^2"], 3)

    def test_resumes_and_ranks(self):
        self.assert_resumes(STIRRED | {"time": {"end_time": 0.5}}, ["u^2", "s^2", "mu"], spread=1e-5)

    def test_faults_name_the_key_and_the_place(self):
        self.refuses(
            COUETTE, {"fluid.mu": "0.5 - temperature"}, "case.fluid.mu", "must be positive", ", 1, 0) at time"
        )
        self.refuses(COUETTE, {"scalar.lambda": "0.9 - temperature"}, "case.scalar.lambda", "conductivity")
        self.refuses(COUETTE, {"scalar.cp": "y - 0.5"}, "case.scalar.cp", "at time 0")
        self.refuses(COUETTE, {"fluid.mu": "1 + mu"}, "case.fluid.mu", "refers to itself")
        self.refuses(COUETTE, {"scalar.lambda": "2*lambda"}, "case.scalar.lambda", "refers to itself")


if __name__ == "__main__":
    main()
