"""Runs that diverge: when they stop, what they say, and what they leave."""

import math
import re

from support import DUCT, CommandTest, long_study, main
from test_resume import TAYLOR_GREEN

EVERY_STEP = {"checkpoint_control": "tsteps", "checkpoint_value": 1}
PLACE = re.compile(r"in element (\d+), at \((\S+), (\S+), (\S+)\); (.*?)\. (Try|Check)")

# Its elements are cubes of edge 1, numbered along x first.
STREAM = {
    "mesh": {
        "box": {"x": [0, 4], "y": [0, 3], "z": [0, 1], "elements": [4, 3, 1], "periodic": [True, False, True]}
    },
    "time": {"end_time": 1000, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "fluid": {
        "mu": 1e-3,
        "initial_condition": {"type": "uniform", "value": [1, 0, 0]},
        "boundary_conditions": [{"type": "symmetry", "zone_indices": ["ymin", "ymax"]}],
    },
}
IN_ELEMENT_11 = "(abs(x - 2.5) < 0.4)*(abs(y - 2.6) < 0.2)"


def inflow(formula):
    return {"fluid.boundary_conditions[0].value": [formula, 0, 0]}


class DivergenceTest(CommandTest):
    def failure(self, case, *arguments, **options):
        """The message, which has to name the step, the CFL number and the place."""
        errors = self.run_case(case, *arguments, status=1, **options).stderr
        (message,) = re.findall("^whorl: error: (.*)", errors, re.MULTILINE)
        self.assertRegex(message, r"the flow diverged in step \d+, at time \S+ and CFL number \S+: ")
        self.assertRegex(message, PLACE)
        return message

    def assert_in_element_11(self, message):
        element, x, y, _, boundary, _ = PLACE.search(message).groups()
        self.assertEqual(element, "11")
        self.assertLess(abs(float(x) - 2.5), 0.4)
        self.assertLess(abs(float(y) - 2.6), 0.2)
        self.assertEqual(boundary, 'the nearest boundary is zone 4 ("ymax"), at a distance of 0.276')

    def kept(self):
        return [int(name[10:18]) for name in self.names("checkpoint*")]


class Messages(DivergenceTest):
    def test_a_source_that_is_not_finite_is_found_and_costs_no_checkpoint(self):
        force = [f"if((t > 0.035)*{IN_ELEMENT_11}, log(-1), 0)", 0, 0]
        change = {"fluid.source_terms": [{"type": "expression", "value": force}], **EVERY_STEP}
        for ranks in (1, 3):
            message = self.failure(STREAM, "--fresh", change=change, ranks=ranks)
            self.assertRegex(message, "velocity is no longer finite. A source or a boundary value")
            self.assert_in_element_11(message)
            last = int(self.table()["step"][-1])
            self.assertEqual(self.kept(), [last - 1, last])
            self.assertIn(f"would resume from step {last}", message)

    def test_boundary_values_that_are_not_finite_are_found(self):
        late = "if(t > 0.025, log(-1), 0)"
        wall = {"type": "expression_dirichlet", "zone_indices": ["xmax"], "value": late}
        for change, place in [
            (inflow(late), r'element 1, at \(0, .*"xmin"\), at a distance of 0\. Check'),
            ({"scalar": {"Pe": 1, "boundary_conditions": [wall]}}, r'scalar "s" .* element 3, at \(3, '),
        ]:
            self.assertRegex(self.failure(DUCT, "--fresh", change=change), place)

    def test_the_highest_cfl_number_is_found(self):
        spike = {"type": "expression", "value": [f"1 + 1e4*{IN_ELEMENT_11}", 0, 0]}
        change = {"fluid.initial_condition": spike, "time": {"end_time": 1e30}}
        change["time.max_timestep"] = 1
        for ranks in (1, 2):
            message = self.failure(STREAM, "--fresh", change=change, ranks=ranks)
            self.assertIn("The CFL number was highest", message)
            self.assert_in_element_11(message)

    def test_solves_that_keep_failing(self):
        starved = {"type": "iterative", "max_iterations": 1, "absolute_tolerance": 1e-13}
        heat = {
            "Pe": 0.1,
            "solver": starved,
            "source_terms": [{"type": "expression", "value": "x*y*sin(9*t)"}],
        }
        for name, change in [
            ("pressure", {"fluid.pressure_solver": starved}),
            ("velocity", {"fluid.velocity_solver": starved}),
            ("s", {"scalar": heat}),
        ]:
            message = self.failure(DUCT, "--fresh", change={"time.end_time": 1, **change})
            self.assertRegex(message, f"20 steps in a row, and now the {name} solve .*max_iterations")

    @long_study
    def test_a_collapsing_step_ends_the_run(self):
        change = {"time": {"end_time": 2}, "numerics.polynomial_order": 3}
        change["fluid.boundary_conditions[2].type"] = "symmetry"
        message = self.failure(DUCT, change={**change, **inflow("1/(1 - t)^2")})
        self.assertIn("the step has collapsed", message)
        self.assertLess(self.table()["time"][-1], 1)


class Results(DivergenceTest):
    def test_a_runaway_stops_while_finite_and_leaves_sound_checkpoints(self):
        unstable = {"time": {"end_time": 100, "timestep": 0.25}, **EVERY_STEP}
        message = self.failure(TAYLOR_GREEN, change=unstable, ranks=2)
        self.assertRegex(message, "has run away.*the mesh has no boundary. Try a shorter timestep")
        energy = self.table()["energy"]
        self.assertGreater(energy[-1], 0.2)
        self.assertEqual([energy[step - 1] < 0.125 for step in self.kept()], [True, True])
        self.run_case(TAYLOR_GREEN, "--steps=30", change={**unstable, "time.timestep": 0.05})
        self.assertLess(self.table()["energy"][-1], 0.125)

    def test_diverging_again_and_again_loses_no_checkpoint(self):
        self.run_case(TAYLOR_GREEN, "--steps=2", change=EVERY_STEP)
        before = {path.name: path.read_bytes() for path in self.folder.glob("checkpoint*")}
        for _ in range(2):
            self.failure(TAYLOR_GREEN, change={"time": {"end_time": 1e4, "timestep": 20}, **EVERY_STEP})
            self.assertEqual({path.name: path.read_bytes() for path in self.folder.glob("check*")}, before)

    def test_an_unstable_scalar(self):
        dye = {"Pe": 1e4, "initial_condition": {"type": "expression", "value": "sin(pi*x/2)"}}
        change = {"scalar": dye, "fluid.freeze": True, "time.timestep": 0.25}
        change |= {"checkpoint_control": "tsteps", "checkpoint_value": 3}
        change["simulation_components"] = [{"type": "integrals", "formulas": [{"name": "q", "value": "s*s"}]}]
        self.assertRegex(self.failure(STREAM, change=change), 'size of "s" has grown.*scalar was largest')
        squares = self.table("integrals.csv")["q"]
        self.assertTrue(math.isfinite(squares[-1]))
        self.assertEqual([squares[step] < 2 * squares[0] for step in self.kept()], [True, True])

    def test_a_sound_start_from_rest_with_long_steps_goes_on(self):
        change = {"time": {"end_time": 12, "timestep": 1}, "fluid.initial_condition": None, "fluid.mu": 1}
        change["fluid.source_terms"] = [{"type": "constant", "values": [5, 0, 0]}]
        change["fluid.advection"] = False
        self.run_case(STREAM, "--strict", change=change)
        self.assertGreater(self.table()["cfl"][2], 20)
        self.assertAlmostEqual(self.table()["energy"][-1], 60**2 / 2, delta=1e-2)


if __name__ == "__main__":
    main()
