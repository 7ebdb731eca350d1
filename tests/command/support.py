"""Runs the command in a temporary folder. WHORL names the program, and WHORL_DEVICE cpu or cuda."""

import csv
import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

WHORL = str(Path(os.environ.get("WHORL", "build/whorl")).resolve())
DEVICE = os.environ.get("WHORL_DEVICE", "cpu")
SKIPPED = 77
SANITIZED = "WHORL_TEST_SANITIZED" in os.environ
long_study = unittest.skipIf(SANITIZED, "it would take minutes under the sanitizers")

# Three elements in a row, with an inflow, an outflow and walls. It takes ten steps.
DUCT = {
    "mesh": {"box": {"x": [0, 3], "y": [0, 1], "z": [0, 1], "elements": [3, 1, 1]}},
    "time": {"end_time": 0.1, "timestep": 0.01},
    "numerics": {"polynomial_order": 5},
    "fluid": {
        "Re": 20,
        "boundary_conditions": [
            {"type": "expression_velocity", "zone_indices": ["xmin"], "value": ["16*y*(1-y)*z*(1-z)", 0, 0]},
            {"type": "outflow", "zone_indices": ["xmax"]},
            {"type": "no_slip", "zone_indices": [3, 4, 5, 6]},
        ],
        "velocity_solver": {"absolute_tolerance": 1e-12},
        "pressure_solver": {"absolute_tolerance": 1e-11},
    },
}


def command_line(*arguments, ranks=1):
    launcher = [os.environ.get("MPIEXEC", "mpiexec"), "-n", str(ranks)] if ranks > 1 else []
    return [*launcher, WHORL, *map(str, arguments)]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def whorl(self, *arguments, ranks=1, status=0, **options):
        line = command_line(*arguments, ranks=ranks)
        result = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, timeout=600, **options)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        self.assertNotIn("never freed", result.stderr)
        return result

    def case_file(self, case):
        if not isinstance(case, dict):
            return case
        (self.folder / "case.json").write_text(json.dumps({"case": case}))
        return "case.json"

    def run_case(self, case, *arguments, change=None, **options):
        settings = [f"--set={key}={json.dumps(value)}" for key, value in (change or {}).items()]
        return self.whorl("run", self.case_file(case), "--device", DEVICE, *settings, *arguments, **options)

    def table(self, path="history.csv"):
        """A CSV file, as a list of numbers for each column."""
        with (self.folder / path).open() as file:
            names, *rows = csv.reader(file)
        return {name: [float(row[i]) for row in rows] for i, name in enumerate(names)}

    def names(self, pattern):
        return sorted(path.name for path in self.folder.glob(pattern))

    def fields(self, path):
        try:
            from pymech.neksuite import readnek
        except ImportError:
            self.skipTest("pymech is not installed")
        return readnek(str(self.folder / path))

    def data(self, name):
        if not os.environ.get("WHORL_TEST_DATA"):
            self.skipTest("WHORL_TEST_DATA is not set")
        return Path(os.environ["WHORL_TEST_DATA"]).resolve() / name

    def assert_close(self, values, expected, absolute=0.0, relative=0.0):
        self.assertEqual(len(values), len(expected))
        for i, (value, target) in enumerate(zip(values, expected, strict=True)):
            self.assertLessEqual(
                abs(value - target), absolute + relative * abs(target), f"item {i}: {value}, not {target}"
            )


def main():
    """Exits with the status that CTest shows as skipped if there is no such device, or if no test ran."""
    devices = json.loads(subprocess.check_output([WHORL, "info", "--json"]))["devices"]
    if all(device["backend"] != DEVICE for device in devices):
        print(f"skipped: there is no {DEVICE} device")
        sys.exit(SKIPPED)
    result = unittest.main(exit=False, verbosity=2).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
