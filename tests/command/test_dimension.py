"""When a 2D mesh is solved as a plane, and the checkpoints of planes and slabs."""

import itertools
import json
import math
import shutil
from pathlib import Path

import h5py
import numpy as np
from plane_support import BOX, STRIP, PlaneTest, strip
from support import DUCT, main
from test_resume import ResumeTest

START = {"time.end_time": 0}
BAND = {"name": "band", "geometry": "box", "x_bounds": [0, 1], "y_bounds": [0, 1], "z_bounds": [0, 1]}
ZONED = {"type": "point_zone", "zone_name": "band", "base_value": 0, "zone_value": 1}
HALF = {"point_zones": [{**BAND, "z_bounds": [0, 0.5]}]}
ZONE_PROBES = {"type": "probes", "fields": ["u"], "points": [{"type": "point_zone", "name": "band"}]}
WAVY = {"fluid.initial_condition.value[2]": "0.01*y*(1-y)*sin(2*pi*z)"}
ALONG_Z = {
    "fluid.initial_condition": WAVY,
    "fluid.boundary_conditions[0]": {"fluid.boundary_conditions[0].value[1]": "t*z*(1-z)*y*(1-y)"},
    "fluid.source_terms[0]": {"fluid.source_terms": [{"type": "centrifugal", "rotation_vector": [1, 0, 0]}]},
    "scalar.initial_condition": {**HALF, "scalar.initial_condition": ZONED},
    "scalar.boundary_conditions[0]": {
        "scalar.boundary_conditions": [
            {"type": "expression_dirichlet", "zone_indices": ["v"], "value": "cos(2*pi*z)"}
        ]
    },
    "simulation_components[0]": {"simulation_components[0].fields": ["u*z"]},
    "simulation_components[1]": {**HALF, "simulation_components": [{"type": "lambda2"}, ZONE_PROBES]},
    "mesh.regions[0].where": {"mesh.regions": [{"name": "low", "where": "z < 0.7"}]},
}


class Choice(PlaneTest):
    def report(self, change, case=STRIP):
        settings = [f"--set={key}={json.dumps(value)}" for key, value in change.items()]
        return json.loads(self.whorl("check", self.case_file(case), "--json", "--strict", *settings).stdout)

    def test_what_varies_along_z_makes_a_slab_or_an_error(self):
        for key, change in ALONG_Z.items():
            with self.subTest(key):
                report = self.report(change)
                self.assertEqual((report["flow"], report["nodes"]), ("3D", 7 * 4 * 3))
                self.assertEqual(report["why_slab"], f"case.{key} varies along z")
            self.refuses(
                f"case.{key}: varies along z, but the flow is 2D", {**change, "mesh.dimension": 2}, case=STRIP
            )

    def test_maps_noise_and_the_key_make_slabs(self):
        for reason, change in [
            ("case.mesh.map[0] varies along z", {"mesh.map": ["x + 0.1*sin(2*pi*z)", "y", "z"]}),
            ("case.mesh.map[2] is not a linear", {"mesh.map": ["x", "y", "z + z^2"]}),
            ("case.scalar.initial_condition varies", {"scalar.initial_condition.value": "noise(1)"}),
            ("case.mesh.dimension is 3", {"mesh.dimension": 3}),
        ]:
            self.assert_slab(self.log("--fresh", change={**START, **change}), reason)

    def test_what_does_not_vary_stays_a_plane(self):
        for change, volume in [
            ({"mesh.map": ["x", "y", "0.2*z - 3"]}, 0.4),
            ({"point_zones": [BAND], "scalar.initial_condition": ZONED}, 2),
            ({"scalar.name": "z", "simulation_components[0].fields": ["z"]}, 2),
            ({"mesh.dimension": 2, "scalar.initial_condition.value": "noise(1)"}, 2),
        ]:
            report = self.report(change)
            self.assertEqual((report["flow"], report["nodes"]), ("2D", 7 * 4))
            self.assertAlmostEqual(report["volume"], volume, places=13)

    def test_a_box_without_z(self):
        box = {**BOX["box"], "elements": [3, 2], "periodic": [True, False]}
        fluid = {"Re": 1, "boundary_conditions": [{"type": "no_slip", "zone_indices": ["ymin", 4]}]}
        case = {"mesh": {"box": box}, "time": STRIP["time"], "fluid": fluid}
        report = self.report({}, case)
        self.assertEqual((report["dimension"], report["flow"], report["nodes"]), (2, "2D", 21 * 15))
        self.assertEqual(
            [(zone["name"], round(zone["area"], 12)) for zone in report["zones"]], [("ymin", 2), ("ymax", 2)]
        )
        self.assertEqual(report["pressure_solver"], {"name": "direct"})
        ring = {"mesh.axisymmetric": True, "mesh.box.y": [1, 2]}
        self.assertAlmostEqual(self.report(ring, case)["volume"], 6 * math.pi, places=12)
        self.assertIn(
            "axisymmetric flow in 6 ", self.log(case=case, change={**ring, **START}).splitlines()[0]
        )
        for message, change in [
            (
                "box.elements: expected 2 values, not 3, since the box has no z",
                {"mesh.box.elements": [1, 1, 1]},
            ),
            ("case.mesh.dimension: is 3, but the box has no z", {"mesh.dimension": 3}),
            ("case.mesh.map[1]: cannot use z", {"mesh.map": ["x", "y*(1+z)", "z"]}),
            ("case.mesh.map[2]: must be linear in z", {"mesh.map": ["x", "y", "z*(1+x)"]}),
            ('case.mesh.map[2]: must be "z"', {**ring, "mesh.map": ["x", "y", "2*z"]}),
            ("reaches y = -1, but y is the radius", {**ring, "mesh.box.y": [-1, 1]}),
        ]:
            self.refuses(message, change, case=case)
        self.refuses(
            "case.mesh.dimension: needs a 2D mesh, but the box has z", {"mesh.dimension": 2}, case=DUCT
        )
        pipe = {
            "mesh_file": str(Path(__file__).parents[2] / "examples/cases/pipe.msh"),
            "mesh.axisymmetric": True,
        }
        self.refuses("case.mesh.axisymmetric: needs a 2D mesh, but ", pipe, case=STRIP)

    def test_a_zone_about_the_plane_gives_its_section(self):
        rod = {"geometry": "cylinder", "start": [0.5, 0, 0], "end": [2, 0, 0], "radius": 0.6}
        bounds = {"geometry": "box", "x_bounds": [0.5, 2], "y_bounds": [-1, 0.6]}
        shapes = [
            ({"geometry": "sphere", "center": [1, 0, 0], "radius": 0.7}, "(x-1)^2 + y^2 <= 0.49"),
            *(
                (z, "(x >= 0.5)*(x <= 2)*(y <= 0.6)")
                for z in (rod, bounds, bounds | {"z_bounds": [-0.1, 0.1]})
            ),
        ]
        for axisymmetric, (zone, inside) in itertools.product((False, True), shapes):
            formulas = [{"name": "area", "value": "s"}, {"name": "miss", "value": f"abs(s - ({inside}))"}]
            case = {
                "mesh": {"box": {"x": [0, 3], "y": [0, 1], "elements": [4, 2]}, "axisymmetric": axisymmetric},
                "time": {"end_time": 0, "timestep": 1},
                "point_zones": [{"name": "band", **zone}],
                "fluid": {
                    "Re": 1,
                    "boundary_conditions": [
                        {"type": "axis" if axisymmetric else "symmetry", "zone_indices": ["ymin"]},
                        {"type": "no_slip", "zone_indices": ["xmin", "xmax", "ymax"]},
                    ],
                },
                "scalar": {"Pe": 1, "initial_condition": ZONED},
                "simulation_components": [{"type": "integrals", "formulas": formulas}],
            }
            self.run_case(case, "--fresh")
            table = self.table("integrals.csv")
            self.assertGreater(table["area"][0], 0.7)
            self.assertLess(table["miss"][0], 1e-14)
        case["point_zones"] = [{**shapes[0][0], "name": "band", "center": [1, 0, 0.5]}]
        self.assertIn("varies along z", self.run_case(case, "--fresh", status=2).stderr)

    def test_an_axis_in_a_plane_flow_is_warned_of(self):
        self.write("strip.re2", strip(bottom="A"))
        conditions = STRIP["fluid"]["boundary_conditions"]
        plane = {"fluid.boundary_conditions": [*conditions, {"type": "symmetry", "zone_indices": ["A"]}]}
        self.assertRegex(
            self.run_case(STRIP, change={**START, **plane}).stderr, "warning: .*zone A .* is an axis"
        )
        axis = {"fluid.boundary_conditions": [*conditions, {"type": "axis", "zone_indices": ["A"]}]}
        turning = {"fluid.source_terms": [{"type": "centrifugal", "rotation_vector": [1, 0, 0]}]}
        self.assertEqual(self.report({**axis, **turning, "mesh.axisymmetric": True})["flow"], "axisymmetric")

    def test_start_files_decide_too(self):
        self.log("--output=wavy", "--steps=2", change=WAVY)
        self.log("--output=even", "--steps=2", change={"mesh.dimension": 3})
        self.assert_plane(self.log("--output=a", change={"restart_file": "even/checkpoint00000002.h5"}))
        wavy = {"restart_file": "wavy/checkpoint00000002.h5"}
        self.refuses(
            "2D, but wavy/checkpoint00000002.h5 varies along z", {**wavy, "mesh.dimension": 2}, case=STRIP
        )
        self.assert_slab(self.log("--steps=1", change=wavy), "wavy/checkpoint00000002.h5 varies along z")
        shutil.rmtree(self.folder / "wavy")
        self.assert_slab(self.log(change=wavy), "the run that left ./checkpoint00000001.h5 was")

    def test_a_wake_stays_2d_where_a_slab_would_not(self):
        """A slab's solvers seed w, which then grows."""
        self.whorl("example", "vortex-street")
        change = {"fluid.Re": 1000, "numerics.polynomial_order": 3, "simulation_components": [], "mesh": {}}
        largest = []
        for more in {}, {"mesh.dimension": 3}:
            self.run_case("vortex-street.json", "--steps=10", "--fresh", change={**change, **more})
            with h5py.File(self.folder / "vortex-street/checkpoint00000010.h5") as file:
                largest.append(np.abs(file["flow/level0/velocity"][2]).max())
        self.assertEqual(largest[0], 0)
        self.assertGreater(largest[1], 0)


class Checkpoints(PlaneTest, ResumeTest):
    def assert_ends_as_whole(self, folder):
        for name, column in ("history.csv", "energy"), ("integrals.csv", "s^2"):
            ours, whole = (self.table(f"{place}/{name}")[column] for place in (folder, "whole"))
            self.assert_close(ours[-3:], whole[-3:], relative=1e-9)

    def test_a_plane_keeps_one_layer_and_resumes_to_the_same_bits(self):
        sums = {"simulation_components": [{"type": "statistics", "compute_value": 1}]}
        self.assert_resumes_exactly(STRIP, [4], change=sums, ranks=3)
        with h5py.File(self.folder / "whole/checkpoint00000010.h5") as file:
            self.assertEqual(file["flow/level1/explicit_terms"].shape, (3, 2, 16))
            self.assertEqual(file.attrs["whorl_checkpoint"], 2)

    def test_a_slab_of_the_first_release_goes_on_as_a_plane(self):
        """Release 1.0.0 wrote the file after 7 steps of STRIP. It must never be made anew."""
        self.log("--output=whole")
        shutil.copy(Path(__file__).with_name("strip_1_0_0.h5"), self.folder / "checkpoint00000007.h5")
        self.assert_plane(self.log(ranks=2))
        self.assertEqual(self.table()["step"], [8, 9, 10])
        self.assert_ends_as_whole(".")

    def test_a_plane_goes_on_as_a_slab_or_in_a_new_case(self):
        self.log("--output=whole")
        self.log("--output=part", "--steps=7")
        self.assert_plane(self.log("--output=new", change={"restart_file": "part/checkpoint00000007.h5"}))
        self.assert_ends_as_whole("new")
        more = {"simulation_components[0].fields": ["s", "s^2", "s*z"]}
        self.assert_slab(self.log("--output=part", change=more), "case.simulation_components[0] varies")
        self.assert_ends_as_whole("part")


if __name__ == "__main__":
    main()
