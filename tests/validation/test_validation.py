"""Coarse runs of the examples against published results, and the commands of the tutorial."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from pages import ROOT, snippets
from support import DEVICE, WHORL, CommandTest, long_study, main


class Validation(CommandTest):
    def validate(self, name, *more, status=0):
        """Without the published tables, only single published figures are compared."""
        line = [sys.executable, "-Bm", "validation", name, "--coarse", *more]
        line += [f"--whorl={WHORL}", f"--device={DEVICE}", f"--output={self.folder}"]
        if os.environ.get("WHORL_TEST_DATA"):
            line.append(f"--references={self.data('reference')}")
        result = subprocess.run(line, cwd=ROOT, capture_output=True, text=True)
        print(result.stdout)
        self.assertEqual(result.returncode, status, result.stderr)
        self.assertIn("| yes |" if status == 0 else "| **no** |", result.stdout)
        self.assertEqual(self.names("coarse/*.png"), [f"{name}.png"])

    @long_study
    def test_taylor_green(self):
        self.validate("taylor-green")

    @long_study
    def test_cylinder(self):
        self.validate("cylinder")

    @long_study
    def test_vibration(self):
        self.validate("vibration")

    @long_study
    def test_cavity(self):
        self.validate("cavity")

    @long_study
    def test_heated_cavity_holds_until_its_results_are_swapped(self):
        self.validate("heated-cavity")
        runs = self.folder / "coarse"
        shutil.copytree(runs / "heated-cavity-1e4", runs / "heated-cavity-1e5", dirs_exist_ok=True)
        self.validate("heated-cavity", "--compare-only", status=1)

    @long_study
    def test_hot_cavity(self):
        self.validate("hot-cavity")

    @long_study
    def test_flat_plate(self):
        self.validate("flat-plate")

    @long_study
    def test_conjugate_channel(self):
        self.validate("conjugate-channel")

    @long_study
    def test_sphere(self):
        self.validate("sphere")

    @long_study
    def test_immersed_convergence(self):
        self.validate("immersed-convergence")

    @long_study
    def test_immersed_sphere(self):
        self.validate("immersed-sphere")

    @long_study
    def test_rotating_lid(self):
        self.validate("rotating-lid")

    @long_study
    def test_onsets(self):
        self.validate("onsets")

    @long_study
    def test_wake(self):
        self.validate("wake")

    @long_study
    def test_channel(self):
        self.validate("channel")

    @long_study
    def test_channel_les(self):
        self.validate("channel-les")

    @long_study
    def test_channel_dynamic(self):
        self.validate("channel-dynamic")

    @long_study
    def test_recycling(self):
        self.validate("recycling")


class Figures(CommandTest):
    def run_briefly(self, name, *settings):
        self.whorl("example", name)
        settings = [f"--set={s}" for s in ("settled=0", "numerics.polynomial_order=3", *settings)]
        self.whorl("run", f"{name}.json", "--device", DEVICE, *settings)
        return (self.folder / name / "report.html").read_text()

    @long_study
    def test_the_wing_plots_its_forces_and_its_wall(self):
        report = self.run_briefly("wing", "time.end_time=0.3")
        for table in "force_torque_wing_summary", "wall_wing", "wall_wing_separation", "wall_wing_layers":
            self.assertIn(f"{table}.csv", report)
        self.assertGreater(self.table("wing/force_torque_wing.csv")["cl"][-1], 0.3)
        self.assertAlmostEqual(sum(self.table("wing/wall_wing.csv")["area"]), 0.4 * 2.0395, 3)

    @long_study
    def test_the_hill_plots_its_wall_and_its_budgets(self):
        report = self.run_briefly("hill", "time.end_time=2", "Re=100", "mesh.box.elements=[12,4,2]")
        for table in "flow_rate", "wall_ymin", "wall_ymin_separation", "profiles", "profiles_budget":
            self.assertIn(f"{table}.csv", report)
        self.assertEqual(set(self.table("hill/profiles.csv")["station"]), set(range(1, 11)))


class Tutorial(CommandTest):
    def test_shows_the_example(self):
        self.whorl("example", "pipe")
        case = (self.folder / "pipe.json").read_text().partition("\n")[2]
        self.assertEqual(snippets("tutorial.md", "json"), [case])

    @long_study
    def test_commands_give_the_friction_of_laminar_flow(self):
        """The runs are cut down to three steps each of Poiseuille flow, where Re_tau^2 = 2 Re."""
        if not shutil.which("gmsh"):
            self.skipTest("gmsh is not installed")
        laminar = {
            "numerics.polynomial_order": 3,
            "time": {"timestep": 0.01, "end_time": 0.08},
            "fluid.initial_condition.value": [0, 0, "2 - 8*(x^2 + y^2)"],
            "simulation_components[0].start_time": 0,
            "simulation_components[0].compute_value": 2,
        }
        options = " ".join(f"'--set={key}={json.dumps(value)}'" for key, value in laminar.items())
        script = "".join(snippets("tutorial.md", "sh"))
        script = script.replace("--steps 5000", f"--steps 3 --device {DEVICE} {options}")
        path = f"{Path(WHORL).parent}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        output = subprocess.check_output(
            ["sh", "-ec", script], cwd=self.folder, env=os.environ | {"PATH": path}, text=True
        )
        for line in snippets("tutorial.md", "text")[0].splitlines():
            self.assertIn(line, output)
        self.assertEqual(self.table("pipe/history.csv")["step"], list(range(1, 9)))
        self.assert_close([float(re.search(r"Re_tau = (.*)", output)[1])], [10600**0.5], relative=0.005)
        self.assertEqual(self.names("*.png"), ["pipe.png"])


if __name__ == "__main__":
    main()
