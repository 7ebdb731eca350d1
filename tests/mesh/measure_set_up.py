"""The time and the host memory that setting a run up takes, for docs/performance.md. This is no test."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

BOX = {"x": [0, 1], "y": [0, 1], "z": [0, 1], "periodic": [True, False, True]}
SKEW = ["x + sin(2*pi*y)*sin(2*pi*z)/20", "y + sin(2*pi*x)*y*(1 - y)/5", "z"]


def channel(order, mesh):
    fluid = {
        "Re": 1000,
        "initial_condition": {"type": "expression", "value": ["4*y*(1 - y)", 0, 0]},
        "boundary_conditions": [{"type": "no_slip", "zone_indices": [3, 4]}],
        "output_control": "never",
    }
    quiet = {"output_checkpoints": False, "output_at_end": False}
    return {**mesh, **quiet, "numerics": {"polynomial_order": order}, "time": {"end_time": 0}, "fluid": fluid}


def measure(whorl, device, folder, case):
    (folder / "case.json").write_text(json.dumps({"case": case}))
    line = [whorl, "run", "case.json", "--fresh", "--device", device]
    with subprocess.Popen(line, cwd=folder, stdout=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status != 0:
        raise SystemExit("the run failed")
    return f"{usage.ru_utime:.1f} s user, {usage.ru_stime:.1f} s system, {usage.ru_maxrss / 1024:.0f} MiB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default="build")
    parser.add_argument("--order", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--widths", type=int, nargs="+", default=[32, 69], help="elements along a side")
    given = parser.parse_args()
    build = given.build.resolve()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for width in given.widths:
            subprocess.run([build / "tests/measure_mesh_load", folder / "cube.re2", str(width)], check=True)
            meshes = {
                "box": {"mesh": {"box": {**BOX, "elements": [width] * 3}}},
                "skewed file": {"mesh_file": "cube.re2", "mesh": {"map": SKEW}},
            }
            for title, mesh in meshes.items():
                cost = measure(build / "whorl", given.device, folder, channel(given.order, mesh))
                print(f"{title}, {width**3} elements: {cost}", flush=True)


if __name__ == "__main__":
    main()
