"""Checkpoints, and runs that go on from them."""

import contextlib
import json
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

from support import DEVICE, DUCT, WHORL, CommandTest, command_line, main

ITERATIVE = {"type": "iterative", "projection_hold_steps": 1, "projection_space_size": 4}
TAYLOR_GREEN = {
    "mesh": {"box": {**dict.fromkeys("xyz", (0, "2*pi")), "elements": [3, 3, 3], "periodic": [True] * 3}},
    "time": {"end_time": 0.1, "timestep": 0.005},
    "numerics": {"polynomial_order": 5},
    "output_precision": "double",
    "fluid": {
        "Re": 360,
        "initial_condition": {
            "type": "expression",
            "value": ["sin(x)*cos(y)*cos(z)", "-cos(x)*sin(y)*cos(z)", 0],
        },
        "pressure_solver": ITERATIVE,
        "output_control": "nsamples",
        "output_value": 3,
    },
}

# A skewed duct whose outflow keeps a tangential velocity, with an inflow that is partly steady.
SKEWED = {
    "mesh": {**DUCT["mesh"], "map": ["x + 0.3*y", "y", "z"]},
    "time": {"end_time": 0.1, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "output_precision": "double",
    "fluid": {
        "Re": 20,
        "initial_condition": {"type": "expression", "value": [1, "0.1*y*z", "0.2*y"]},
        "boundary_conditions": [
            {"type": "expression_velocity", "zone_indices": ["xmin"], "value": ["1", "t*y", "0.1*z"]},
            {"type": "normal_outflow+dong", "zone_indices": ["xmax"]},
            {"type": "symmetry", "zone_indices": [3, 4]},
            {"type": "no_slip", "zone_indices": [5, 6]},
        ],
        "output_control": "tsteps",
        "output_value": 3,
    },
    "simulation_components": [
        {"type": "force_torque", "zone_id": 5, "compute_control": "simulationtime", "compute_value": 0.025}
    ],
}

CHANNEL = {
    "mesh": {
        "box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 2, 1], "periodic": [True, False, True]}
    },
    "time": {"end_time": 1.5, "target_cfl": 1.5},
    "numerics": {"polynomial_order": 3, "oifs": True, "time_order": 2},
    "output_precision": "double",
    "fluid": {
        "Re": 50,
        "initial_condition": {"type": "expression", "value": ["y*(1-y)*(6 + noise(1))", 0, 0]},
        "boundary_conditions": [{"type": "no_slip", "zone_indices": ["ymin", "ymax"]}],
        "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
        "source_terms": [{"type": "hpfrt", "filter_modes": 1, "filter_weight": 1}],
    },
}

TIGHT = {
    "fluid.pressure_solver": {**ITERATIVE, "absolute_tolerance": 1e-11},
    "fluid.velocity_solver": {"absolute_tolerance": 1e-12},
}
EVERY_FOURTH = {"checkpoint_control": "tsteps", "checkpoint_value": 4}
ENDLESS = {**DUCT, "time": {"end_time": 1e6, "timestep": 0.01}}


def last_rank(process):
    """Not every launcher passes signals on, and one rank must be enough."""
    pid = process.pid
    while not Path(f"/proc/{pid}/exe").samefile(WHORL):
        pid = max(int(stat.parent.name) for stat in Path("/proc").glob("[0-9]*/stat") if parent(stat) == pid)
    return pid


def parent(stat):
    with contextlib.suppress(OSError):  # that process has ended
        return int(stat.read_text().rpartition(")")[2].split()[1])


SOLVED = {"type": "iterative", "weighted_tolerance": 1e-11}
MODELLED = {
    "mesh": {
        "box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 1, 1], "periodic": [True, False, True]}
    },
    "time": {"end_time": 0.1, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "output_at_end": False,
    "fluid": {
        "Re": 50,
        "full_stress_formulation": True,
        "nut_field": "nut",
        "initial_condition": {"type": "expression", "value": ["6*y*(1-y)", 0, "0.2*y*(1-y)*sin(pi*x)"]},
        "boundary_conditions": [{"type": "no_slip", "zone_indices": [3, 4]}],
        "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True},
        "velocity_solver": SOLVED,
        "pressure_solver": SOLVED,
    },
    "scalar": {
        "Pe": 20,
        "solver": SOLVED,
        "boundary_conditions": [{"type": "dirichlet", "zone_indices": [3], "value": 1}],
    },
    "simulation_components": [
        {"type": "les_model", "model": "vreman"},
        {"type": "integrals", "fields": ["s"]},
    ],
}


class ResumeTest(CommandTest):
    def results(self, folder):
        """What a run has written, less its timings and checkpoints."""
        files = {
            path.name: path.read_bytes()
            for pattern in ("*.csv", "*0.f*", "*.nek5000")
            for path in (self.folder / folder).glob(pattern)
        }
        files["history.csv"] = {**self.table(f"{folder}/history.csv"), "step_seconds": None}
        return files

    def assert_same_results(self, folder, other):
        ours, theirs = self.results(folder), self.results(other)
        self.assertEqual(sorted(ours), sorted(theirs))
        self.assertEqual(ours["history.csv"], theirs["history.csv"])
        self.assertEqual([name for name in ours if ours[name] != theirs[name]], [])

    def assert_resumes_exactly(self, case, legs, **options):
        self.run_case(case, "--output=whole", "--fresh", **options)
        shutil.rmtree(self.folder / "broken", ignore_errors=True)
        for steps in legs:
            self.run_case(case, "--output=broken", f"--steps={steps}", **options)
        result = self.run_case(case, "--output=broken", "--strict", **options)
        self.assertIn(f"resuming from the checkpoint of step {sum(legs)},", result.stderr)
        self.assert_same_results("whole", "broken")


class SameBits(ResumeTest):
    def test_from_steps_0_1_2_and_10(self):
        self.assert_resumes_exactly(TAYLOR_GREEN, [0, 1, 1, 8])

    def test_with_a_variable_step(self):
        varying = {
            "end_time": 1,
            "target_cfl": 0.2,
            "cfl_deviation_tolerance": 1e-4,
            "max_update_frequency": 2,
        }
        self.assert_resumes_exactly(TAYLOR_GREEN, [0, 1, 1, 8], change={"time": varying})
        self.assertGreater(len(set(self.table("whole/history.csv")["dt"])), 3)

    def test_with_boundaries_and_an_empty_rank(self):
        self.assert_resumes_exactly(SKEWED, [7], ranks=4)

    def test_with_a_flow_rate_substeps_and_the_direct_solver(self):
        self.assert_resumes_exactly(CHANNEL, [4], ranks=2)

    def test_other_ranks_agree_to_the_tolerance(self):
        tight = {**TIGHT, "time.end_time": 0.04}
        self.run_case(TAYLOR_GREEN, "--output=whole", change=tight)
        self.run_case(TAYLOR_GREEN, "--steps=4", change=tight, ranks=2)
        self.run_case(TAYLOR_GREEN, change=tight, ranks=3)
        self.assert_close(self.table()["energy"], self.table("whole/history.csv")["energy"], relative=1e-11)


class Lifecycle(ResumeTest):
    def stamps(self):
        return {path.name: path.stat().st_mtime_ns for path in self.folder.glob("out/*")}

    def test_a_finished_run_does_nothing(self):
        for wanted in (True, False):
            change = {"output_checkpoints": wanted}
            self.run_case(SKEWED, "--output=out", "--fresh", change=change)
            before = self.stamps()
            result = self.run_case(SKEWED, "--output=out", change=change)
            self.assertIn("reached time 0.1 already", result.stderr)
            self.assertEqual(self.stamps(), before)
            self.assertEqual(len(self.names("out/*.h5")), wanted)

    def write_bent_strip(self, bulge=0.125, length=2):
        """Two quadratic quadrilaterals between walls, of which the second has a curved side."""
        nodes = [[length * i / 4, j / 2 + bulge * (i == 3 and j == 2), 0] for j in range(3) for i in range(5)]
        quads = [[first + n for n in (0, 2, 12, 10, 1, 7, 11, 5, 6)] for first in (1, 3)]
        walls = [[1, 3, 2], [3, 5, 4], [11, 13, 12], [13, 15, 14], [1, 11, 6], [5, 15, 10]]
        elements = [[8, 2, 1, 1, *wall] for wall in walls] + [[10, 2, 2, 1, *quad] for quad in quads]
        text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
        for name, rows in ("Nodes", nodes), ("Elements", elements):
            lines = "".join(" ".join(map(str, [n, *row])) + "\n" for n, row in enumerate(rows, 1))
            text += f"${name}\n{len(rows)}\n{lines}$End{name}\n"
        (self.folder / "strip.msh").write_text(text)

    def test_a_mesh_file_is_known_by_its_corners_and_curves(self):
        fluid = {"Re": 1, "boundary_conditions": [{"type": "no_slip", "zone_indices": [1]}]}
        case = {**DUCT, "mesh_file": "strip.msh", "mesh": {"map": ["x", "sin(y)", "z"]}, "fluid": fluid}
        self.write_bent_strip()
        self.run_case(case, "--steps=0", ranks=2)
        # Checkpoints of version 1 hold this number.
        self.assertEqual(json.loads((self.folder / ".whorl-case").read_text())["mesh"], 19034150117831468)
        self.assertIn("resuming", self.run_case(case, "--steps=0").stderr)
        for change in {"bulge": 0.126}, {"length": 2.001}:
            self.write_bent_strip(**change)
            self.assertIn("its mesh differs", self.run_case(case, status=2).stderr)

    def test_a_later_end_extends_a_run(self):
        self.run_case(SKEWED, "--output=whole")
        self.run_case(SKEWED, "--output=out", change={"time.end_time": 0.06})
        self.run_case(SKEWED, "--output=out")
        self.assert_same_results("whole", "out")

    def test_the_only_checkpoint_is_at_the_end(self):
        change = {"time": {"end_time": 0.42, "timestep": 0.1}, "checkpoint_control": "never"}
        self.run_case(CHANNEL, change=change)
        self.assertEqual(self.names("check*"), ["checkpoint00000005.h5"])
        result = self.run_case(CHANNEL, change={**change, "time.end_time": 0.5})
        self.assertIn("step 5, at time 0.42\n", result.stderr)

    def test_the_last_two_are_kept(self):
        self.run_case(SKEWED, change={"checkpoint_control": "simulationtime", "checkpoint_value": 0.04})
        self.assertEqual(self.names("check*"), ["checkpoint00000008.h5", "checkpoint00000010.h5"])
        self.run_case(SKEWED, "--fresh", change={"checkpoint_walltime": "00:00:00.000001"})
        self.assertEqual(self.names("check*"), ["checkpoint00000009.h5", "checkpoint00000010.h5"])

    def test_steering_may_change_but_not_physics(self):
        self.run_case(SKEWED, "--output=out", "--steps=4")
        (self.folder / "out/.whorl-case").unlink()
        result = self.run_case(SKEWED, "--output=out", change={"fluid.Re": 21}, status=2)
        self.assertIn("case.fluid.Re differs", result.stderr)
        change = {
            "time.timestep": 0.02,
            "fluid.pressure_solver": ITERATIVE,
            "fluid.output_filename": "later",
            "simulation_components.0.compute_value": 0.08,
        }
        self.run_case(SKEWED, "--output=out", change=change)
        self.assert_close(self.table("out/history.csv")["dt"], [0.01] * 4 + [0.02] * 3, absolute=1e-15)
        self.assertEqual(self.table("out/force_torque_5.csv")["step"], [3, 6])
        fields = ["field0.f00000", "field0.f00001", "later0.f00000", "later0.f00001"]
        self.assertEqual(self.names("out/*0.f*"), fields)

    def test_a_bad_duration_is_refused(self):
        for text in ("1h", "10:00", "-1:00:00", "1:00:00x"):
            result = self.run_case(SKEWED, change={"job_timelimit": text}, status=2)
            self.assertIn("case.job_timelimit: expected HH:MM:SS", result.stderr)

    def test_version_1_stays_readable(self):
        """The file holds SKEWED with TIGHT after 7 steps. It must never be made anew."""
        self.run_case(SKEWED, "--output=whole", change=TIGHT)
        shutil.copy(Path(__file__).with_name("skewed_version_1.h5"), self.folder / "checkpoint00000007.h5")
        self.run_case(SKEWED, "--strict", change=TIGHT, ranks=2)
        self.assertEqual(self.table()["step"], [8, 9, 10])
        self.assert_close(
            self.table()["energy"], self.table("whole/history.csv")["energy"][7:], relative=1e-8
        )

    def test_a_checkpoint_of_the_first_release_with_all_parts(self):
        """Release 1.0.0 wrote the file after 7 steps of MODELLED. It must never be made anew."""
        self.run_case(MODELLED, "--output=whole")
        shutil.copy(Path(__file__).with_name("modelled_1_0_0.h5"), self.folder / "checkpoint00000007.h5")
        self.run_case(MODELLED, "--strict", ranks=2)
        self.assertEqual(self.table()["step"], [8, 9, 10])
        self.assert_close(
            self.table()["energy"], self.table("whole/history.csv")["energy"][7:], relative=1e-9
        )
        self.assert_close(
            self.table("integrals.csv")["s"], self.table("whole/integrals.csv")["s"][-3:], relative=1e-9
        )


class Faults(ResumeTest):
    def test_a_damaged_checkpoint_falls_back(self):
        self.run_case(SKEWED, "--output=whole", change=EVERY_FOURTH)
        whole = (self.folder / "whole/checkpoint00000010.h5").read_bytes()

        def flipped(at):
            return whole[:at] + bytes(byte ^ 1 for byte in whole[at : at + 2048]) + whole[at + 2048 :]

        for ranks, damaged in [(1, b""), (1, whole[:-100]), (1, flipped(60)), (2, flipped(len(whole) // 2))]:
            shutil.rmtree(self.folder / "out", ignore_errors=True)
            shutil.copytree(self.folder / "whole", self.folder / "out")
            (self.folder / "out/checkpoint00000010.h5").write_bytes(damaged)
            result = self.run_case(SKEWED, "--output=out", "--steps=0", ranks=ranks)
            self.assertRegex(result.stderr, "00010.h5 is damaged.*falling back to the checkpoint of step 8")
            self.assertNotIn("HDF5", result.stderr)
            self.assertEqual(self.table("out/history.csv")["step"][-1], 8)
            self.assertEqual(self.names("out/field0.f*")[-1], "field0.f00002")
            self.assertIn("numtimesteps: 3\n", (self.folder / "out/field0.nek5000").read_text())
        self.run_case(SKEWED, "--output=out")
        self.assert_same_results("whole", "out")

    def test_with_all_damaged_nothing_is_lost(self):
        self.run_case(SKEWED, "--steps=4")
        (self.folder / "checkpoint00000004.h5").write_text("no checkpoint")
        self.assertIn("no earlier checkpoint", self.run_case(SKEWED, status=2).stderr)
        self.assertEqual(self.table()["step"], [1, 2, 3, 4])

    def test_a_failed_write_keeps_the_earlier_checkpoint(self):
        def limit_file_size():
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 23, 1 << 23))

        large = {"mesh.box.elements": [30, 8, 4], "time.timestep": 0.001}
        self.run_case(SKEWED, "--steps=0", change=large)
        for ranks in (1, 2):
            options = {"ranks": ranks, "preexec_fn": limit_file_size}
            result = self.run_case(SKEWED, "--steps=1", change=large, status=1, **options)
            self.assertIn("cannot write ./checkpoint00000001.h5", result.stderr)
            self.assertEqual(self.names("check*"), ["checkpoint00000000.h5"])

    def start(self, *arguments, ranks=1):
        line = command_line("run", self.case_file(ENDLESS), "--device", DEVICE, *arguments, ranks=ranks)
        process = subprocess.Popen(line, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        self.assertIn(b"step ", process.stdout.readline())
        return process

    def assert_stopped_with_a_checkpoint(self, output, cause):
        self.assertIn(f"Stopped by {cause}", output)
        steps = self.table()["step"]
        self.assertEqual(steps, list(range(1, len(steps) + 1)))
        self.assertEqual(self.names("checkpoint*")[-1], f"checkpoint{len(steps):08}.h5")
        self.assertEqual(self.names("field0.f*"), ["field0.f00000"])

    def test_signals_stop_a_run(self):
        alone = [signal.SIGTERM, signal.SIGINT, signal.SIGUSR2, signal.SIGHUP, signal.SIGXCPU]
        for number, ranks in [*((number, 1) for number in alone), (signal.SIGUSR1, 2)]:
            process = self.start("--set=output_checkpoints=false", ranks=ranks)
            os.kill(last_rank(process), number)
            output = process.communicate(timeout=60)[0].decode()
            self.assertEqual(process.returncode, 0)
            self.assert_stopped_with_a_checkpoint(output, number.name)

    def test_the_time_limit_stops_a_run(self):
        result = self.run_case(ENDLESS, change={"job_timelimit": "0-00:00:00.3"}, ranks=2)
        self.assert_stopped_with_a_checkpoint(result.stdout, "job_timelimit")

    def test_a_stop_can_have_a_status_of_its_own(self):
        limit = {"job_timelimit": "0-00:00:00.1"}
        self.run_case(ENDLESS, "--stopped-status=75", change=limit, ranks=2, status=75)
        self.run_case(ENDLESS, "--stopped-status=75", "--steps=1")
        self.run_case(DUCT, "--stopped-status=75", "--output=duct")
        self.assertIn("0 to 255", self.run_case(ENDLESS, "--stopped-status=256", status=2).stderr)
        process = self.start("--stopped-status=9")
        process.terminate()
        process.communicate(timeout=60)
        self.assertEqual(process.returncode, 9)

    def test_the_end_of_a_slurm_job_stops_a_run(self):
        def ending_in(seconds):
            return os.environ | {"SLURM_JOB_END_TIME": str(int(time.time() + seconds))}

        for seconds in [-100, 3000]:
            output = self.run_case(ENDLESS, "--steps=3", "--output=other", env=ending_in(seconds)).stdout
            self.assertIn("after 3 steps", output)
        result = self.run_case(ENDLESS, change={"output_checkpoints": False}, env=ending_in(11))
        self.assert_stopped_with_a_checkpoint(result.stdout, "the end of the Slurm job")

    def test_empty_files_steer_a_run(self):
        def ask(name):
            (self.folder / name).touch()
            deadline = time.monotonic() + 60
            while (self.folder / name).exists() and time.monotonic() < deadline:
                time.sleep(0.02)
            self.assertFalse((self.folder / name).exists())

        (self.folder / "STOP").write_text("a note of the user's")
        process = self.start("--set=output_checkpoints=false", "--set=fluid.output_control=never", ranks=2)
        self.addCleanup(process.kill)
        ask("WRITE")
        self.assertEqual((len(self.names("*0.f0*")), self.names("*.h5")), (1, []))
        ask("CHECKPOINT")
        self.assertEqual(len(self.names("*.h5")), 1)
        (self.folder / "STOP").unlink()
        ask("STOP")
        self.assert_stopped_with_a_checkpoint(process.communicate(timeout=60)[0].decode(), "the file STOP")

    def test_a_killed_run_resumes(self):
        busy = ["checkpoint_control=tsteps", "checkpoint_value=2", "fluid.output_control=tsteps"]
        busy = [f"--set={setting}" for setting in [*busy, "fluid.output_value=3"]]
        for pause in (0.03, 0.07, 0.11):
            process = self.start("--output=out", *busy)
            time.sleep(pause)
            process.kill()
            process.wait()
        self.run_case(ENDLESS, "--output=out", "--steps=1", "--strict", *busy)
        steps = len(self.table("out/history.csv")["step"])
        self.run_case(ENDLESS, "--output=whole", f"--steps={steps}", *busy)
        self.assert_same_results("whole", "out")


if __name__ == "__main__":
    main()
