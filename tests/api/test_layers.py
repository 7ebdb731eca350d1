"""The tree follows its layers, and the check sees an include that does not."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

CHECK = Path(__file__).resolve().parents[2] / "tools/check_layers.py"
HEADERS = [
    "include/whorl/gs.h",
    "src/base/route.h",
    "src/flow/flow.h",
    "src/io/csv.h",
    "src/backend/cuda/team.cuh",
]


def check(*root):
    return subprocess.run([sys.executable, CHECK, *root], capture_output=True, text=True)


def check_one(path, name):
    with tempfile.TemporaryDirectory() as root:
        for file in [*HEADERS, path]:
            Path(root, file).parent.mkdir(parents=True, exist_ok=True)
            Path(root, file).write_text(f"#include {name}\n" if file == path else "")
        return check(root)


class Layers(unittest.TestCase):
    def test_the_tree(self):
        result = check()
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)

    def test_what_is_allowed(self):
        for path, name in [
            ("src/sim/a.c", '"base/route.h"'),
            ("cli/a.c", "<whorl/gs.h>"),
            ("src/device/a.cu", "<cuda_runtime.h>"),
            ("src/gs/transport/a.c", "<nccl.h>"),
        ]:
            with self.subTest(path):
                self.assertEqual(check_one(path, name).returncode, 0)

    def test_what_is_not(self):
        for path, name in [
            ("src/mesh/a.c", '"flow/flow.h"'),
            ("src/mesh/a.h", '"../flow/flow.h"'),
            ("src/io/a.c", '"flow/flow.h"'),
            ("src/flow/a.c", "<io/csv.h>"),
            ("cli/a.c", '"base/route.h"'),
            ("bindings/python/a.c", '"../../src/base/route.h"'),
            ("include/whorl/a.h", "<cuda_runtime.h>"),
            ("src/backend/a.h", "<cuda_runtime.h>"),
            ("src/solve/a.c", '"backend/cuda/team.cuh"'),
            ("src/physics/a.c", '"flow/flow.h"'),
            ("src/backend/a.h", "<viscosity.h>"),
            ("src/new/a.c", "<stdio.h>"),
        ]:
            with self.subTest(path):
                result = check_one(path, name)
                self.assertEqual((result.returncode, result.stdout.split(":")[0]), (1, path))


if __name__ == "__main__":
    unittest.main(verbosity=2)
