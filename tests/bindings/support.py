"""What the tests of the Python package share. WHORL_DEVICE is cpu or cuda. All ranks run every test."""

import contextlib
import importlib
import json
import os
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

import whorl

DEVICE = os.environ.get("WHORL_DEVICE", "cpu")
ROOT = Path(__file__).resolve().parents[2]
SKIPPED = 77

# Flow along x between walls at y = 0 and 1, driven by a force of 8. It starts as the steady 4 y (1 - y).
CHANNEL = {
    "output_directory": "out",
    "mesh": {
        "box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 2, 1], "periodic": [True, False, True]}
    },
    "time": {"end_time": 0.1, "timestep": 0.01},
    "numerics": {"polynomial_order": 5},
    "fluid": {
        "mu": 1,
        "initial_condition": {"type": "expression", "value": ["4*y*(1-y)", 0, 0]},
        "source_terms": [{"type": "expression", "value": [8, 0, 0]}],
        "boundary_conditions": [{"type": "no_slip", "zone_indices": ["ymin", "ymax"]}],
    },
}


def world():
    from mpi4py import MPI

    return MPI.COMM_WORLD


class FolderTest(unittest.TestCase):
    """Works in a new folder, which all ranks share and which has CHANNEL as case.json."""

    parallel = True

    def setUp(self):
        is_root = not self.parallel or world().rank == 0
        folder = tempfile.mkdtemp() if is_root else None
        if is_root:
            Path(folder, "case.json").write_text(json.dumps({"case": CHANNEL}))
            self.addCleanup(shutil.rmtree, folder)
        if self.parallel:
            folder = world().bcast(folder)
            self.addCleanup(world().barrier)
        self.addCleanup(os.chdir, Path.cwd())
        os.chdir(folder)

    def enter(self, manager):
        stack = contextlib.ExitStack()
        self.addCleanup(stack.close)
        return stack.enter_context(manager)


def optional(name):
    try:
        return importlib.import_module(name)
    except ImportError:
        raise unittest.SkipTest(f"{name} is not installed") from None


class Result(unittest.TextTestResult):
    """A failure on one rank would leave the others waiting."""

    def stopTest(self, test):
        super().stopTest(test)
        if not self.wasSuccessful() and "mpi4py.MPI" in sys.modules and world().size > 1:
            self.printErrors()
            world().Abort(1)


def main():
    """Exits with the status that CTest shows as skipped if there is no such device, or if no test ran."""
    if DEVICE == "cuda" and whorl._library.lib.whorl_device_count() == 0:
        print("skipped: there is no cuda device")
        sys.exit(SKIPPED)
    result = unittest.main(
        exit=False, testRunner=unittest.TextTestRunner(verbosity=2, resultclass=Result)
    ).result
    if not result.wasSuccessful():
        sys.exit(1)
    sys.exit(SKIPPED if len(result.skipped) == result.testsRun else 0)
