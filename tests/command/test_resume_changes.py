"""A resume with other numerics, and checkpoints that are kept for good."""

import math
import shutil
from pathlib import Path

import h5py
from support import main
from test_resume import MODELLED, SKEWED, TAYLOR_GREEN, TIGHT, ResumeTest

FILTER = {"type": "hpfrt", "filter_modes": 1, "filter_weight": 5}
FORCE = {"type": "constant", "values": [0, 0, 0]}
EXACT = {"absolute_tolerance": 1e-13}
WAVE = "exp(-0.01*t)*sin(x - t)"

# A wave in v and in a scalar, which a stream carries along. The rotation turns w with it.
CARRIED = {
    "mesh": {"box": {"x": [0, "2*pi"], "y": [0, 1], "elements": [3, 1], "periodic": [True, True]}},
    "time": {"end_time": 0.4, "timestep": 0.02},
    "numerics": {"polynomial_order": 9},
    "output_at_end": False,
    "fluid": {
        "Re": 100,
        "initial_condition": {"type": "expression", "value": [1, "sin(x)", 0]},
        "source_terms": [{"type": "coriolis", "rotation_vector": [0.5, 0, 0]}],
        "velocity_solver": EXACT,
    },
    "scalar": {"Pe": 100, "initial_condition": {"type": "expression", "value": "sin(x)"}, "solver": EXACT},
    "simulation_components": [
        {"type": "integrals", "fields": [f"(v - cos(t)*{WAVE})^2 + (w + sin(t)*{WAVE})^2 + (s - {WAVE})^2"]}
    ],
}


class OtherNumerics(ResumeTest):
    def errors(self, before, after, **options):
        """At each step, of a run whose numerics change after the tenth."""
        self.run_case(CARRIED, "--fresh", "--steps=10", change=before)
        result = self.run_case(CARRIED, "--strict", change=after, **options)
        self.assertIn("resuming from the checkpoint of step 10,", result.stderr)
        return [math.sqrt(square) for square in list(self.table("integrals.csv").values())[-1][-11:]]

    def test_the_order_in_time_holds_across_a_change(self):
        """The first step, of first order, leaves an error of dt^2. A stale history would add one of dt."""
        substeps, lower = {"numerics.oifs": True}, {"numerics.time_order": 2}
        single = {"numerics.precision": "single", "fluid.velocity_solver": {}, "scalar.solver": {}}
        for before, after, ranks in [({}, substeps, 1), (substeps, single, 3), (lower, {}, 1)]:
            with self.subTest(before=before, after=after):
                first, *later = self.errors(before, after, ranks=ranks)
                self.assertLess(first, 3e-3)
                self.assert_close(later, [first] * 10, relative=0.05)

    def test_a_brinkman_term_may_turn_implicit_as_those_of_release_1_0_do(self):
        term = {
            "type": "brinkman",
            "brinkman": {"limits": [0, 1]},
            "objects": [{"type": "point_zone", "name": "all"}],
        }
        zone = {"name": "all", "geometry": "sphere", "center": [0, 0, 0], "radius": 100}
        case = {**CARRIED, "point_zones": [zone], "fluid": {**CARRIED["fluid"], "source_terms": [term]}}
        case["simulation_components"] = [{"type": "integrals", "fields": ["u"], "mean": True}]
        for first in False, True:
            key = "fluid.source_terms[0].brinkman.implicit"
            self.run_case(case, "--fresh", "--steps=10", change={key: first})
            self.run_case(case, "--strict", change={key: not first})
            u = self.table("integrals.csv")["u"]
            self.assert_close([u[-1] / u[-11]], [math.exp(-0.2)], relative=1e-5)

    def test_results_of_release_1_0_do_not_mix_with_new_ones(self):
        """Its checkpoints have neither the order of a 2D file's nodes nor the meanings of tables."""
        means = {
            "type": "statistics",
            "avg_direction": "z",
            "output_control": "tsteps",
            "output_value": 2,
            "compute_value": 1,
        }
        case = {
            **MODELLED,
            "simulation_components": [
                MODELLED["simulation_components"][0],
                means,
                {"type": "force_torque", "zone_id": "ymin", "log": False},
            ],
        }
        for is_old in False, True:
            self.run_case(case, "--fresh", "--steps=4")
            with h5py.File(self.folder / "checkpoint00000004.h5", "r+") as file:
                for name in ["folder/meanings", "components/statistics statistics/order_of_nodes"] * is_old:
                    del file[name]
            first = len(self.names("statistics0.f*"))
            self.run_case(case)
            headers = [
                (self.folder / name).read_bytes()[:132] for name in self.names("statistics0.f*")[first:]
            ]
            self.assertEqual([b" X" in header for header in headers], [is_old, False, False])
            self.assertEqual(len(self.names("force_torque_ymin.csv.1")), is_old)

    def test_a_filter_may_come_and_go_among_other_sources(self):
        means = {"type": "user_stats", "fields": ["t + 0*u"], "avg_direction": "xz", "output_file": "mean"}
        case = {**SKEWED, "simulation_components": [{**means, "output_control": "never"}]}
        case = {**case, "mesh": MODELLED["mesh"], "fluid": {**MODELLED["fluid"], "nut_field": None}}
        self.run_case(case, "--output=whole", change={"fluid.source_terms": [FORCE]})
        for sources in [FORCE], [FILTER, FORCE], [FORCE, {**FILTER, "filter_modes": 2}]:
            self.run_case(case, "--steps=3", change={"fluid.source_terms": sources})
        change = {"fluid.source_terms": [FILTER, {**FORCE, "values": [1, 0, 0]}]}
        self.assertIn("source_terms[1].values differs", self.run_case(case, change=change, status=2).stderr)
        self.assertIn(
            "differs", self.run_case(case, change={"fluid.source_terms": [FILTER]}, status=2).stderr
        )
        self.run_case(case, change={"fluid.source_terms": [FORCE], "numerics.time_order": 2})
        ours, whole = self.table()["energy"], self.table("whole/history.csv")["energy"]
        self.assertEqual(ours[:3], whole[:3])
        self.assertLess(ours[3], whole[3])  # the filter acts at once
        self.assertEqual(self.results(".")["mean.csv"], self.results("whole")["mean.csv"])

    def test_a_checkpoint_of_the_first_release_takes_substeps(self):
        self.run_case(SKEWED, "--output=whole", change=TIGHT)
        shutil.copy(Path(__file__).with_name("skewed_version_1.h5"), self.folder / "checkpoint00000007.h5")
        self.run_case(SKEWED, "--strict", change={**TIGHT, "numerics.oifs": True})
        self.assert_close(
            self.table()["energy"], self.table("whole/history.csv")["energy"][7:], relative=1e-3
        )


class Keeping(ResumeTest):
    def steps(self):
        return [int(name[10:18]) for name in self.names("checkpoint*.h5")]

    def test_by_a_schedule_or_a_mark(self):
        every = {"checkpoint_control": "tsteps", "checkpoint_value": 1}
        self.run_case(CARRIED, "--steps=7", change=every)
        (self.folder / "checkpoint00000007.h5.keep").touch()
        self.run_case(CARRIED, change={**every, "checkpoint_keep_value": 0.1}, ranks=2)
        self.assertEqual(self.steps(), [7, 10, 15, 19, 20])
        self.run_case(CARRIED, change={**every, "time.end_time": 0.5})
        self.assertEqual(self.steps(), [7, 10, 15, 20, 24, 25])
        only = {"output_checkpoints": False, "checkpoint_keep_control": "tsteps", "checkpoint_keep_value": 6}
        self.run_case(CARRIED, "--fresh", change=only)
        self.assertEqual(self.steps(), [6, 12, 18])
        self.assertEqual(len(self.names("*.keep")), 3)

    def test_a_divergence_removes_none(self):
        change = {"time": {"end_time": 100, "timestep": 0.25}, "checkpoint_keep_value": 0.25}
        self.run_case(TAYLOR_GREEN, change=change, status=1)
        aside = [int(name[10:18]) for name in self.names("*.diverged")]
        self.assertTrue(aside)
        self.assertEqual(self.steps() + aside, list(range(1, aside[-1] + 1)))


if __name__ == "__main__":
    main()
