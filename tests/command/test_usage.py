"""Help, options, examples, and what the command does to an output folder."""

import json
import os
import pty
import resource
import signal
import subprocess

from support import DUCT, CommandTest, command_line, long_study, main

ENDLESS = ["--device=cpu", "--set=time.end_time=1e9"]


class Usage(CommandTest):
    def test_help_and_version(self):
        self.assertRegex(self.whorl("--version").stdout, r"^whorl \d+\.\d+\.\d+\n$")
        overview = self.whorl("--help").stdout
        for name in ("run", "example", "info"):
            self.assertIn(f"\n  {name} ", overview)
            self.assertIn(f"Usage: whorl {name}", self.whorl(name, "--help").stdout)

    def test_bad_usage_has_status_2(self):
        for arguments, message in [
            ([], "Usage"),
            (["walk"], 'unknown command "walk"'),
            (["run"], "one case file"),
            (["run", "a", "b"], "one case file"),
            (["run", "none.json"], "none.json: cannot open"),
            (["run", "a", "--quick"], "unknown option --quick"),
            (["run", "a", "-xy"], "unknown option -x"),
            (["run", "a", "--steps"], "--steps needs a value"),
            (["run", "a", "--fresh=yes"], "--fresh takes no value"),
            (["run", "a", "--steps=-1"], "whole number"),
            (["run", "a", "--device=tpu"], "auto, cpu or cuda"),
            (["example", "none"], 'no example "none"'),
        ]:
            with self.subTest(arguments):
                result = self.whorl(*arguments, status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.stdout, "")

    def test_bad_input_is_reported_once_and_writes_nothing(self):
        result = self.run_case(
            DUCT, change={"fluid.boundary_conditions.2.zone_indices": [3]}, ranks=2, status=2
        )
        self.assertEqual(result.stderr.count('zone 4 ("ymax"), of 3 faces, has no condition'), 1)
        self.assertEqual(self.names("*"), ["case.json"])

    def test_strict_makes_warnings_errors(self):
        self.assertIn('"timestep"', self.run_case(DUCT, "--steps=0", change={"time.timestp": 1}).stderr)
        self.run_case(DUCT, "--strict", change={"time.timestp": 1}, status=2)

    def test_ranks_share_the_cores(self):
        environment = {key: value for key, value in os.environ.items() if key != "OMP_NUM_THREADS"}
        cores = len(os.sched_getaffinity(0))
        for ranks in (1, 2, 3):
            facts = json.loads(self.whorl("info", "--json", ranks=ranks, env=environment).stdout)
            self.assertEqual((facts["ranks"], facts["threads"]), (ranks, max(1, cores // ranks)))

    @long_study
    def test_examples_run_without_warnings(self):
        names = [line.split()[0] for line in self.whorl("example").stdout.splitlines()]
        self.assertLessEqual({"cavity", "kovasznay", "taylor-green"}, set(names))
        for name in names:
            self.whorl("example", name)
            text = (self.folder / f"{name}.json").read_text()
            elements = [3, 4, 2] if '"z":' in text else [3, 4]
            shrinks = '"box"' in text and name not in ("developing-channel", "flat-plate")  # these would warn
            self.run_case(
                f"{name}.json",
                "--strict",
                "--steps=2",
                change={"mesh.box.elements": elements} if shrinks else {},
            )
            self.assertEqual(self.table(f"{name}/history.csv")["step"], [1, 2])

    def test_example_keeps_an_edited_file(self):
        self.whorl("example", "cavity")
        self.whorl("example", "cavity")
        (self.folder / "cavity.json").write_text("mine")
        self.whorl("example", "cavity", status=2)
        self.assertEqual((self.folder / "cavity.json").read_text(), "mine")

    def test_progress_is_plain_in_a_pipe(self):
        text = self.run_case(DUCT).stdout
        self.assertRegex(
            text, r"\nstep 10  time 0.1  CFL [\d.]+  iterations p \d+, u \d+  0:00:00 left\nFinished"
        )
        self.assertNotIn("\033", text)

    def test_progress_is_one_line_on_a_terminal(self):
        reader, terminal = pty.openpty()
        line = command_line("run", self.case_file(DUCT), "--device=cpu")
        subprocess.run(line, cwd=self.folder, stdout=terminal, stderr=terminal, check=True, timeout=100)
        os.close(terminal)
        text = b""
        while b"Finished" not in text:
            text += os.read(reader, 4096)
        os.close(reader)
        self.assertRegex(text, rb"\rstep 1 [^\n]*\rstep 10 [^\n]*Finished")


class Folder(CommandTest):
    def test_the_same_case_without_a_checkpoint_starts_over(self):
        (self.folder / "field0.f00001.keep").write_text("")
        self.run_case(DUCT, change={"fluid.output_control": "tsteps", "fluid.output_value": 2})
        (self.folder / "checkpoint00000010.h5").unlink()
        self.run_case(DUCT, change={"time.end_time": 0.03, "fluid.Re": 20.0, "numerics.time_order": 3})
        self.assertEqual(self.names("field0.f*"), ["field0.f00000", "field0.f00001", "field0.f00001.keep"])
        self.assertEqual(self.table()["step"], [1, 2, 3])

    def test_another_case_needs_fresh(self):
        self.run_case(DUCT, "--output", "résumé/run 1")
        history = self.folder / "résumé/run 1/history.csv"
        before = history.read_text()
        for key, value in [("fluid.Re", 10), ("numerics.polynomial_order", 4), ("mesh.box.x", [0, 2])]:
            result = self.run_case(DUCT, "--output", history.parent, change={key: value}, status=2)
            self.assertRegex(result.stderr, f"{key} differs.*--fresh")
        broken = {"fluid.initial_condition": {"type": "expression", "value": ["sqrt(x - 2)", 0, 0]}}
        result = self.run_case(DUCT, "--output", history.parent, "--fresh", change=broken, status=2)
        self.assertIn("not finite", result.stderr)
        self.assertEqual(history.read_text(), before)
        self.run_case(DUCT, "--output", history.parent, "--fresh", change={"fluid.Re": 10})
        self.assertNotEqual(history.read_text(), before)

    def test_results_of_unknown_origin_are_kept(self):
        (self.folder / "field0.f00007").write_text("mine")
        self.assertIn("field0.f00007", self.run_case(DUCT, status=2).stderr)
        self.assertEqual((self.folder / "field0.f00007").read_text(), "mine")

    def test_the_longest_path_works(self):
        longest = "/".join(["a" * 100] + ["b" * 99] * 14)
        self.run_case(DUCT, "--steps=0", "--output", longest, ranks=2)
        self.assertIn("step 0,", self.run_case(DUCT, "--output", longest, ranks=2).stderr)
        self.assertIn("1500 bytes", self.run_case(DUCT, "--output", longest + "a", status=2).stderr)

    def test_the_lock_dies_with_its_process(self):
        line = command_line("run", self.case_file(DUCT), *ENDLESS)
        with subprocess.Popen(
            line, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as first:
            try:
                self.assertIn(b"step 1", first.stdout.readline())
                self.assertIn("another run", self.run_case(DUCT, "--fresh", status=2).stderr)
            finally:
                first.kill()
        self.run_case(DUCT)

    def test_a_failed_write_has_status_1_and_leaves_no_part(self):
        def limit_file_size():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 23, 1 << 23))

        large = {"mesh.box.elements": [10, 10, 8], "output_precision": "double"}
        result = self.run_case(DUCT, change=large, status=1, preexec_fn=limit_file_size)
        self.assertRegex(result.stderr, "cannot write.*field0.f00000")
        self.assertEqual(self.names("field*"), [])
        self.assertIn("output folder", self.run_case(DUCT, "--output=case.json/in", status=1).stderr)


if __name__ == "__main__":
    main()
