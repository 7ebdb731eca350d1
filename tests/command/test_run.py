"""Steps, ranks, forces and failures of a run."""

import math

from support import DUCT, CommandTest, long_study, main

# Plane Couette flow, u = 3 y, which is steady and exact at any order.
COUETTE = {
    "mesh": {
        "box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 2, 1], "periodic": [True, False, True]}
    },
    "time": {"end_time": 0.04, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "fluid": {
        "mu": 0.25,
        "initial_condition": {"type": "expression", "value": ["3*y", 0, 0]},
        "boundary_conditions": [
            {"type": "no_slip", "zone_indices": ["ymin"]},
            {"type": "velocity_value", "zone_indices": ["ymax"], "value": [3, 0, 0]},
        ],
    },
}
STARVED = {"fluid.pressure_solver": {"type": "iterative", "absolute_tolerance": 1e-12, "max_iterations": 1}}


class Steps(CommandTest):
    def test_history_has_a_row_for_each_step(self):
        self.run_case(COUETTE, "--strict")
        history = self.table()
        columns = "step,time,dt,cfl,pressure_iterations,velocity_iterations,step_seconds,energy"
        self.assertEqual(list(history)[:8], columns.split(","))
        self.assertEqual(history["step"], [1, 2, 3, 4])
        self.assertEqual(history["time"], [0.01, 0.02, 0.03, 0.04])
        self.assert_close(history["energy"], [1.5] * 4, absolute=1e-10)
        first_gap = (1 - 1 / math.sqrt(5)) / 2
        self.assert_close(history["cfl"], [3 * 0.01 / first_gap] * 4, absolute=1e-10)
        self.assertGreater(min(history["step_seconds"]), 0)

    def test_the_end_is_met_exactly(self):
        self.run_case(COUETTE, change={"time": {"start_time": 1, "end_time": 1.042, "timestep": 0.01}})
        self.assert_close(self.table()["dt"], [0.01, 0.01, 0.01, 0.006, 0.006], absolute=1e-14)
        self.assertEqual(self.table()["time"][-1], 1.042)

    def test_a_variable_step_starts_at_the_target(self):
        self.run_case(
            COUETTE, "--steps=3", change={"time": {"end_time": 9, "target_cfl": 0.3}, "fluid.mu": 1e-3}
        )
        self.assert_close(self.table()["cfl"], [0.3] * 3, absolute=1e-10)

    def test_a_variable_step_starts_safely_from_rest(self):
        self.run_case(DUCT, "--steps=200", change={"time": {"end_time": 1000}})
        cfl = self.table()["cfl"]
        self.assertLess(max(cfl), 1)
        self.assert_close(cfl[-1:], [0.4], relative=0.25)

    def test_a_start_that_nothing_moves_yet(self):
        ramp = {
            "fluid.boundary_conditions.0.value.0": "t*y*(1-y)*z*(1-z)",
            "time": {"end_time": 10},
            "fluid.Re": 1000,
        }
        self.run_case(DUCT, "--steps=2", change=ramp)
        self.assert_close(self.table()["dt"], [1e-5, 1.2e-5], relative=1e-12)
        self.run_case(DUCT, "--steps=2", "--fresh", change={**ramp, "time.max_timestep": 0.01})
        self.assertEqual(self.table()["dt"], [0.01, 0.01])

    def test_ranks_agree_even_if_some_have_no_element(self):
        energy = {}
        for ranks in (1, 2, 3, 5):
            self.run_case(DUCT, "--strict", "--fresh", ranks=ranks)
            energy[ranks] = self.table()["energy"]
            self.assert_close(energy[ranks], energy[1], relative=1e-9)
        self.assertGreater(energy[1][-1], 0.05)

    def test_forces_on_the_walls(self):
        lid = {"type": "force_torque", "zone_id": "ymax", "zone_name": "Lid", "compute_value": 2}
        floor = {"type": "force_torque", "zone_id": 3, "log": False}
        components = [lid, {**lid, "scale": 2, "center": [1, -1, 0]}, floor]
        result = self.run_case(COUETTE, change={"simulation_components": components}, ranks=2)
        self.assertIn("Lid, step 4: force -1.5 ", result.stderr)
        self.assertNotIn("Zone 3", result.stderr)
        plain, scaled = self.table("force_torque_ymax.csv"), self.table("force_torque_ymax.2.csv")
        self.assertEqual((plain["step"], plain["time"]), ([2, 4], [0.02, 0.04]))
        drag = 0.25 * 3 * 2  # viscosity, shear rate and area
        for table, column, value in [
            (plain, "force_x", -drag),
            (plain, "viscous_force_x", -drag),
            (plain, "pressure_force_x", 0),
            (plain, "viscous_torque_y", -drag / 2),
            (plain, "viscous_torque_z", drag),
            (scaled, "force_x", -2 * drag),
            (scaled, "torque_z", 2 * 2 * drag),
        ]:
            with self.subTest(column):
                self.assert_close(table[column], [value] * 2, absolute=1e-8)
        self.assert_close(self.table("force_torque_3.csv")["force_x"], [drag] * 4, absolute=1e-8)


class Failures(CommandTest):
    def test_divergence_has_status_1_and_writes_no_field(self):
        wild = {"type": "expression", "value": ["100*noise(1)", "100*noise(2)", "100*noise(3)"]}
        change = {"fluid.initial_condition": wild, "time": {"end_time": 100, "timestep": 0.1}}
        for ranks in (1, 2):
            result = self.run_case(COUETTE, change=change, ranks=ranks, status=1)
            self.assertEqual(result.stderr.count("the flow diverged in step"), 1)
            self.assertTrue(all(math.isfinite(value) for column in self.table().values() for value in column))
            self.assertEqual(self.names("field0.f*"), ["field0.f00000"])

    @long_study
    def test_taylor_green_has_the_known_energy_and_a_profile(self):
        self.whorl("example", "taylor-green")
        change = {"mesh.box.elements": [6, 6, 6], "time.end_time": 0.6}
        result = self.run_case("taylor-green.json", "--profile", change=change)
        self.assertAlmostEqual(self.table("taylor-green/history.csv")["energy"][-1], 0.1247156, delta=2e-7)
        self.assertIn("The mean of 150 steps", result.stderr)
        self.assertRegex(result.stderr, r"advect +7 +1\.00( +[\d.]+%?){4}")

    def test_a_late_inflow_is_not_stepped_over(self):
        inflow = {"type": "expression_velocity", "zone_indices": ["xmin"], "value": ["t > 2", 0, 0]}
        slip = {"type": "symmetry", "zone_indices": [3, 4, 5, 6]}
        change = {
            "time": {"end_time": 2.5},
            "numerics.polynomial_order": 3,
            "fluid.boundary_conditions": [inflow, DUCT["fluid"]["boundary_conditions"][1], slip],
        }
        self.run_case(DUCT, change=change)
        history = self.table()
        self.assertLess(max(history["cfl"]), 1)
        self.assertAlmostEqual(history["energy"][-1], 0.5, delta=1e-4)

    def test_a_start_that_is_almost_at_rest_does_not_overflow(self):
        iterative = {
            "fluid.velocity_solver": {"type": "iterative"},
            "fluid.pressure_solver": {"type": "iterative"},
        }
        self.run_case(DUCT, "--steps=2", change=iterative)
        from_rest = self.table()["energy"]
        faint = {"fluid.initial_condition": {"type": "expression", "value": ["1e-40*noise(1)", 0, 0]}}
        self.run_case(DUCT, "--steps=2", "--fresh", change={**iterative, **faint})
        self.assert_close(self.table()["energy"], from_rest, relative=1e-4)

    def test_an_unconverged_solve_warns(self):
        result = self.run_case(DUCT, "--steps=2", change=STARVED)
        self.assertIn("warning: step 2: the pressure solve did not converge", result.stderr)

    def test_strict_convergence_stops(self):
        strict = {**STARVED, "fluid.strict_convergence": True}
        self.assertIn("error: step 1: the pressure", self.run_case(DUCT, change=strict, status=1).stderr)
        self.run_case(DUCT, "--strict", change=STARVED, status=1)
        self.run_case(DUCT, "--steps=2", change={**strict, "fluid.allow_stabilization": True})


if __name__ == "__main__":
    main()
