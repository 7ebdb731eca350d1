"""Kills, full disks, lost devices and too little memory. tests/faults/shim.h describes how they are caused.

The sweeps take a few moments. With WHORL_TEST_LARGE they take one of every sort, and more by chance."""

import ctypes
import os
import random
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

from support import DEVICE, DUCT, WHORL, command_line, long_study, main
from test_resume import ENDLESS, ResumeTest

SHIM = Path(WHORL).with_name("tests") / "libfault_shim.so"
LARGE = bool(os.environ.get("WHORL_TEST_LARGE"))
BUSY = {
    **DUCT,
    "time": {"end_time": 0.04, "timestep": 0.01},
    "numerics": {"polynomial_order": 3},
    "checkpoint_control": "tsteps",
    "checkpoint_value": 1,
    "fluid": {**DUCT["fluid"], "output_control": "tsteps", "output_value": 2},
    "simulation_components": [
        {"type": "integrals"},
        {"type": "slice", "size": 64},
        {"type": "statistics", "avg_direction": "z", "compute_value": 1},
    ],
}
WIDE = {
    **DUCT,
    "numerics": {"polynomial_order": 7},
    "mesh": {"box": {**DUCT["mesh"]["box"], "elements": [30, 20, 20]}},
}


class FaultTest(ResumeTest):
    def line(self, case, arguments, ranks, fault):
        settings = [f"FAULT_{key.upper()}={value}" for key, value in fault.items()]
        sanitizer = f"ASAN_OPTIONS={os.environ.get('ASAN_OPTIONS', '')}:verify_asan_link_order=0"
        line = command_line("run", self.case_file(case), "--device", DEVICE, *arguments, ranks=ranks)
        at = line.index(WHORL)
        return [*line[:at], "env", f"LD_PRELOAD={SHIM}", sanitizer, *settings, *line[at:]]

    def run_with(self, case, *arguments, ranks=1, **fault):
        line = self.line(case, arguments, ranks, fault)
        return subprocess.run(line, cwd=self.folder, capture_output=True, text=True, timeout=120)

    def assert_one_error(self, result, pattern):
        self.assertEqual(result.returncode, 1, result.stderr)
        (message,) = re.findall("^whorl: error: (.*)", result.stderr, re.MULTILINE)
        self.assertRegex(message, pattern)
        self.assertNotRegex(result.stderr, "HDF5|Signal|signal")


class Files(FaultTest):
    def results(self, folder):
        pictures = {path.name: path.read_bytes() for path in (self.folder / folder).glob("*.png")}
        return {**super().results(folder), **pictures}

    def prepare(self, ranks):
        """A whole run, and an old one with a checkpoint, later results and the note that it has finished."""
        self.run_case(BUSY, "--output=whole", ranks=ranks)
        self.run_case(BUSY, "--output=old", "--steps=1", ranks=ranks)
        self.run_case(BUSY, "--output=old", change={"output_checkpoints": False}, ranks=ranks)

    def meet(self, fresh, ranks, **fault):
        out = self.folder / "out"
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(self.folder / "old", out)
        if not fresh:
            (out / ".whorl-finished").unlink()
        return self.run_with(BUSY, f"--output={out}", *["--fresh"] * fresh, ranks=ranks, folder=out, **fault)

    def sweep(self, kind, count, fresh, ranks=1, rank=0):
        """Gives the outcome of a fault at each moment, and then has the same command finish the run."""
        events = re.findall(
            r"^event (\d+) (.*)", self.meet(fresh, ranks, kind="trace", rank=rank).stderr, re.M
        )
        self.assertGreater(len(events), 10)
        events = [event for event in events if kind == "kill" or re.match("write|rename", event[1])]
        random.Random(kind).shuffle(events)
        sorts = {re.sub(r"\d", "", what): at for at, what in events}
        moments = list(sorts.values())[:count]
        if LARGE:
            moments = {*sorts.values(), *(at for at, _ in events[: 3 * count])}
            print(f"{kind}: {len(moments)} of {len(events)} moments on rank {rank} of {ranks}", flush=True)
        for at in moments:
            with self.subTest(fresh=fresh, rank=rank, at=at, event=dict(events)[at]):
                result = self.meet(fresh, ranks, kind=kind, at=at, rank=rank)
                if kind == "kill":
                    self.assertNotIn(result.returncode, (0, 1, 2), result.stderr)
                else:
                    self.check_full_disk(result)
                self.run_case(BUSY, "--output=out", "--strict", ranks=ranks)
                self.assert_same_results("whole", "out")

    def check_full_disk(self, result):
        if result.returncode == 0:
            self.assertRegex(result.stderr, "warning: cannot write .*report.html: No space left")
        else:
            self.assert_one_error(result, "cannot .*/out.*: No space left on device")
        self.assertEqual(self.names("out/*.part"), [])

    def test_kills(self):
        self.prepare(1)
        self.sweep("kill", 14, fresh=True)
        self.sweep("kill", 8, fresh=False)

    def test_full_disks(self):
        self.prepare(1)
        self.sweep("full", 12, fresh=True)
        self.sweep("full", 2, fresh=False)

    @long_study
    def test_either_on_one_of_two_ranks(self):
        self.prepare(2)
        for kind, rank, count in [("kill", 0, 1), ("kill", 1, 1), ("full", 0, 1), ("full", 1, 2)]:
            self.sweep(kind, count, fresh=bool(rank), ranks=2, rank=rank)

    def test_kills_by_the_clock_from_the_very_start(self):
        began = time.monotonic()
        self.run_case(BUSY, "--output=whole")
        span, chance = time.monotonic() - began, random.Random(1)
        for _ in range(30 if LARGE else 3):
            for arguments in (["--fresh"], []):
                line = command_line("run", "case.json", "--device", DEVICE, "--output=out", *arguments)
                with subprocess.Popen(
                    line, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
                ) as run:
                    time.sleep(chance.uniform(0, span))
                    run.kill()
            self.run_case(BUSY, "--output=out", "--strict")
            self.assert_same_results("whole", "out")


class Folders(FaultTest):
    def test_a_read_only_folder_is_refused_at_once(self):
        def obey_permissions():
            drop_capability, override_permissions = 24, 1  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE; for root
            ctypes.CDLL(None).prctl(drop_capability, ctypes.c_ulong(override_permissions), 0, 0, 0)

        self.run_case(DUCT, "--output=out", "--steps=2")
        (self.folder / "out").chmod(0o555)
        self.addCleanup((self.folder / "out").chmod, 0o755)
        if subprocess.run(["test", "-w", self.folder / "out"], preexec_fn=obey_permissions).returncode == 0:
            self.skipTest("this user cannot be kept from writing")
        for ranks, folder in [(1, "out"), (2, "out"), (1, "out/inner")]:
            result = self.run_case(
                DUCT, "--output", folder, ranks=ranks, status=1, preexec_fn=obey_permissions
            )
            self.assert_one_error(result, f"the output folder {folder}: Permission denied")
        self.assertEqual(self.table("out/history.csv")["step"], [1, 2])

    def test_of_runs_that_start_together_one_goes_on(self):
        line = command_line("run", self.case_file(ENDLESS), "--device", DEVICE)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        runs = [subprocess.Popen(line, cwd=self.folder, **pipes) for _ in range(3)]
        for run in runs:
            self.addCleanup(run.communicate)
            self.addCleanup(run.kill)
        (winner,) = [run for run in runs if run.stdout.readline()]
        self.assertEqual([run.wait(60) for run in runs if run is not winner], [2, 2])
        self.assertIn("another run", self.run_case(ENDLESS, "--fresh", ranks=2, status=2).stderr)
        winner.terminate()
        self.assertEqual(winner.wait(60), 0)
        steps = self.table()["step"]
        self.assertEqual(steps, list(range(1, len(steps) + 1)))

    def test_a_fresh_start_removes_the_pictures_and_tables_of_the_case_before(self):
        (self.folder / "mine.png").write_text("")
        self.run_case(BUSY, "--steps=1")
        self.run_case(BUSY, change={"simulation_components": [{"type": "slice", "output_filename": "late"}]})
        self.assertLessEqual({"slice.00000.png", "late.00000.png", "integrals.csv"}, set(self.names("*")))
        self.run_case(DUCT, "--fresh", "--steps=0")
        self.assertEqual(self.names("*.png") + self.names("*.csv"), ["mine.png", "history.csv"])


class Devices(FaultTest):
    def test_a_device_lost_on_one_rank_ends_all_with_its_message(self):
        moments = [(1, 0, 1, 9), (2, 1, 1, 9), (2, 1, 0, 40)]
        if LARGE:
            moments = [(2, at % 2, in_steps, at) for in_steps in (0, 1) for at in range(1, 400, 37)]
        for ranks, rank, in_steps, at in moments:
            with self.subTest(ranks=ranks, rank=rank, in_steps=in_steps, at=at):
                fault = {"kind": "device", "rank": rank, "in_steps": in_steps, "at": at}
                result = self.run_with(BUSY, "--fresh", "--set=time.end_time=1", ranks=ranks, **fault)
                self.assert_one_error(result, "the device failed to .*: it has fallen off the bus")


class Memory(FaultTest):
    def assert_refused(self, result, place, unit):
        """The case needs 1 to 2 GiB, and there is less than one."""
        self.assert_one_error(result, f"too little memory: .*{place}.* has .* GiB free.* {unit} .*would do")
        free, total, enough = re.search(
            r"has (\S+) GiB free.* (\S+) GiB in all, for which (\d+)", result.stderr
        ).groups()
        self.assertLess(float(free), 0.9)
        self.assertGreater(int(enough) * float(free), float(total))
        self.assertLess((int(enough) - 1) * float(free), 1.2 * float(total))
        self.assertEqual(self.names("*"), ["case.json"] + ["root"] * (place == "cgroup"))

    def test_a_small_gpu(self):
        if DEVICE != "cuda":
            self.skipTest("it takes a GPU")
        for ranks in (1, 2):
            self.assert_refused(self.run_with(WIDE, ranks=ranks, kind="small_gpu", at=400), "GPU", "GPUs")

    def test_a_limit_on_the_address_space(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_AS, (900 << 20, 900 << 20))

        if (
            DEVICE != "cpu"
            or subprocess.run([WHORL, "--version"], preexec_fn=limit, capture_output=True).returncode
        ):
            self.skipTest("CUDA and AddressSanitizer reserve more address space than that")
        result = self.run_case(WIDE, status=1, preexec_fn=limit)
        self.assert_refused(result, "ulimit -v", "ranks")

    def test_an_address_space_without_room_for_blas(self):
        def run(mebibytes):
            def limit():
                resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

            line = [WHORL, "run", self.case_file(WIDE), "--device=cpu"]
            return subprocess.run(
                line, cwd=self.folder, preexec_fn=limit, capture_output=True, text=True, timeout=120
            )

        free = re.search(r"\(ulimit -v\) has (\S+) GiB free", run(900).stderr) if DEVICE == "cpu" else None
        if not free:
            self.skipTest("CUDA and AddressSanitizer reserve more address space than that")
        result = run(900 - int(1024 * float(free[1])) - 32)  # short of the buffer that it had taken by then
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn("BLAS alone takes", result.stderr)

    def test_the_limit_of_a_job_is_shared_by_its_ranks(self):
        if DEVICE != "cpu":
            self.skipTest("the run's arrays are on the GPU")
        mib = 1 << 20
        version_1 = {
            "proc/self/cgroup": "5:cpu:/\n4:memory:/job/step\n",
            "sys/fs/cgroup/memory/job/step/memory.limit_in_bytes": 2**63 - 4096,
            "sys/fs/cgroup/memory/job/memory.limit_in_bytes": 600 * mib,
            "sys/fs/cgroup/memory/job/memory.usage_in_bytes": 500 * mib,
            "sys/fs/cgroup/memory/job/memory.stat": f"inactive_file 1\ntotal_inactive_file {412 * mib}\n",
        }
        version_2 = {
            "proc/self/cgroup": "0::/job/step\n",
            "sys/fs/cgroup/job/step/memory.max": "max\n",
            "sys/fs/cgroup/job/memory.max": 600 * mib,
            "sys/fs/cgroup/job/memory.current": 500 * mib,
            "sys/fs/cgroup/job/memory.stat": f"inactive_file {400 * mib}\nactive_file {12 * mib}\n",
        }
        for ranks, files in [(1, version_1), (2, version_2)]:
            for name, text in files.items():
                (self.folder / "root" / name).parent.mkdir(parents=True, exist_ok=True)
                (self.folder / "root" / name).write_text(str(text))
            result = self.run_with(WIDE, ranks=ranks, root=self.folder / "root")
            self.assert_refused(result, "cgroup", "such")
            self.assertIn("has 0.5 GiB free", result.stderr)
            self.assertEqual("the ranks that share it" in result.stderr, ranks > 1)
        self.assertEqual(self.run_with(DUCT, "--steps=1", root=self.folder / "root").returncode, 0)


if __name__ == "__main__":
    main()
