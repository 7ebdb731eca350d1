"""Reads and plots what a run wrote."""

import dataclasses
import shutil
import warnings
from pathlib import Path

import h5py
import numpy as np
import whorl
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from support import DEVICE, ROOT, FolderTest, main

PROBES = [0.5, 0.25, 0.5, 1.5, 0.5, 0.25, 1, 0.9, 1]
SETTINGS = {
    "scalar": {
        "name": "dye.1",
        "Pe": 1,
        "initial_condition": {"type": "expression", "value": "2*y"},
        "boundary_conditions": [{"type": "expression_dirichlet", "zone_indices": [3, 4], "value": "2*y"}],
    },
    "fluid.initial_condition.value": ["4*y*(1-y)", 0, "sin(pi*y)"],
    "simulation_components": [
        {"type": "statistics", "avg_direction": "xz", "compute_value": 1},
        {"type": "statistics", "avg_direction": "z", "compute_value": 1, "output_filename": "plane"},
        {"type": "fluid_stats", "avg_direction": "xz", "set_of_stats": "basic"},
        {"type": "probes", "fields": ["u", "v"], "points": [{"type": "points", "coordinates": PROBES}]},
        {"type": "field_writer", "fields": ["y + z"]},
    ],
}


def parabola(y):
    return 4 * y * (1 - y)


class Results(FolderTest):
    def setUp(self):
        super().setUp()
        self.context = self.enter(whorl.Context(device=DEVICE))

    def run_case(self, **more):
        with whorl.Simulation("case.json", context=self.context, settings=SETTINGS | more, fresh=True) as run:
            return run.run()

    def test_tables(self):
        last = self.run_case()
        history = whorl.read_table("out/history.csv")
        assert_array_equal(history["step"], range(1, 11))
        assert_allclose(history["energy"][-1], last.energy, rtol=1e-9)
        profile = whorl.read_table("out/statistics.csv")
        assert_allclose(profile["u"], parabola(profile["y"]), atol=1e-6)
        self.assertEqual(list(whorl.read_table("out/fluid_stats0.csv"))[:4], ["time", "y", "p", "u"])
        probes = whorl.read_probes("out/probes.csv")
        assert_allclose(np.transpose([probes[axis] for axis in "xyz"]).ravel(), PROBES)
        assert_allclose(probes["time"], history["time"])
        assert_allclose(probes["u"], np.tile(parabola(probes["y"]), (10, 1)), atol=1e-6)

    def test_a_table_that_is_being_written(self):
        for text, rows in [("a,b\n", []), ("a,b\n1,nan\n", [np.nan]), ("a,b\n1,2\n3,4", [2])]:
            Path("table.csv").write_text(text)
            assert_array_equal(whorl.read_table("table.csv")["b"], rows)

    def test_checkpoints_and_field_files(self):
        for precision, tolerance in [("single", 1e-6), ("double", 1e-14)]:
            self.run_case(output_precision=precision)
            state, file = whorl.read_checkpoint("out"), whorl.read_fields("out/field0.f00001")
            self.assertEqual((state.step, state.time, file.step, file.time), (10, 0.1, 10, 0.1))
            self.assertEqual(list(state.fields), ["u", "v", "w", "p", "dye.1"])
            self.assertEqual(list(file.fields), ["u", "v", "w", "p", "dye.1", "y + z"])
            self.assertIs(file.fields["s1"], file.fields["y + z"])
            self.assertIs(file.fields.get("temperature"), file.fields["dye.1"])
            self.assertEqual(["s1" in file.fields, "s2" in file.fields], [True, False])
            assert_allclose([file.x, file.y, file.z], [state.x, state.y, state.z], atol=tolerance)
            assert_allclose(list(file.fields.values())[:5], list(state.fields.values()), atol=tolerance)
        assert_allclose(state.fields["u"], parabola(state.y), atol=1e-6)
        assert_allclose(state.fields["dye.1"], 2 * state.y, atol=1e-6)
        points = whorl.Locator(self.context, state.x, state.y, state.z).find([0.3, 0.4, 0.7])
        assert_allclose(points.evaluate(file.fields["u"]), parabola(0.4), atol=1e-6)

    def test_files_of_a_plane(self):
        box = {"x": [0, 2], "y": [0, 1], "elements": [2, 2], "periodic": [True, False]}
        flat = {"mesh.box": box, "output_precision": "double", "simulation_components": [{"type": "lambda2"}]}
        for w, last in [("sin(pi*y)", ["w"]), (0, [])]:
            self.run_case(**flat, **{"fluid.initial_condition.value[2]": w})
            state, file = whorl.read_checkpoint("out"), whorl.read_fields("out/field0.f00001")
            self.assertEqual(list(file.fields), ["u", "v", "p", "dye.1", "lambda2", *last])
            self.assertEqual(file.x.shape, (4, 1, 6, 6))
            assert_array_equal([file.x, file.y, file.z], [state.x, state.y, state.z])
            for name in ["u", *last]:
                assert_array_equal(file.fields[name], state.fields[name])

    def test_a_plane_keeps_the_shape_of_a_slab_unless_asked(self):
        mesh = {"mesh": {"map": ["x", "y", "3*z"]}, "mesh_file": str(ROOT / "examples/cases/cylinder.msh")}
        fluid = {"mu": 1, "boundary_conditions": [{"type": "no_slip", "zone_indices": [1, 2, 3, 4]}]}
        fluid["initial_condition"] = {"type": "expression", "value": ["x", "y", "x*y"]}
        settings = {**mesh, "fluid": fluid, "numerics.polynomial_order": 3, "time.end_time": 0}
        with whorl.Simulation("case.json", context=self.context, settings=settings, fresh=True) as run:
            self.assertFalse(run.points()[2].any())
        state, file = whorl.read_checkpoint("out"), whorl.read_fields("out/field0.f00000")
        self.assertEqual(state.z.shape[1:], (4, 4, 4))
        assert_allclose([state.x, state.z, state.fields["w"]], [file.x, file.z, file.fields["w"]], atol=1e-6)
        fluid["initial_condition"] = {"type": "user"}
        wave = {"start": lambda request: np.sin(2 * np.pi * request.z / 3)}
        with whorl.Simulation(
            "case.json", context=self.context, settings=settings, fresh=True, **wave
        ) as run:
            assert_allclose(run.read("u"), np.sin(2 * np.pi * run.points()[2] / 3), atol=1e-14)
            self.assertGreater(run.read("u").max(), 0.9)

    def test_statistics_on_a_plane(self):
        self.run_case()
        plane = whorl.read_fields(max(Path("out").glob("plane0.f*")))
        profile = whorl.read_table("out/statistics.csv")
        self.assertEqual(plane.x.shape, (4, 1, 6, 6))
        for name, column in {"u": "u", "w": "w", "s3": "ww", "ww": "ww"}.items():
            assert_allclose(plane.fields[name], np.interp(plane.y, profile["y"], profile[column]), atol=1e-6)

    def test_names_follow_a_resume_and_nekos_layout(self):
        components = [
            {"type": "fluid_stats", "output_control": "never"},
            {"type": "scalar_stats", "field": "dye.1"},
        ]
        self.run_case(simulation_components=components)
        more = {"time.end_time": 0.11, "simulation_components": [{"type": "lambda2"}]}
        with whorl.Simulation("case.json", context=self.context, settings=SETTINGS | more) as run:
            run.run()
        for number, names in [(1, ["dye.1"]), (2, ["dye.1", "lambda2"])]:
            self.assertEqual(list(whorl.read_fields(f"out/field0.f0000{number}").fields)[4:], names)
        for series in ("fluid_stats00", "scalar_stats00"):
            Path(f"out/{series}.names").unlink()
        fluid, scalar = (whorl.read_fields(f"out/{kind}_stats00.f00000") for kind in ("fluid", "scalar"))
        assert_allclose(fluid.fields["uuu"], parabola(fluid.y) ** 3, atol=1e-5)
        assert_allclose(fluid.fields["e_uu"], (4 - 8 * fluid.y) ** 2, atol=1e-4)
        assert_allclose(scalar.fields["us"], parabola(scalar.y) * 2 * scalar.y, atol=1e-5)
        assert_allclose(scalar.fields["e_ss"], 4, atol=1e-5)

    def start(self, mesh, velocity, walls, **more):
        fluid = {"mu": 0.5, "initial_condition": {"type": "expression", "value": velocity}}
        fluid["boundary_conditions"] = walls
        self.run_case(
            mesh=mesh, fluid=fluid, scalar=None, output_precision="double", **{"time.end_time": 0}, **more
        )

    def test_calculus_on_curved_elements(self):
        box = {"x": [0, 1], "y": [0, 1], "z": [0, 1], "elements": [2, 1, 2]}
        mesh = {"box": box, "map": ["x + 0.3*x*(1-x)*y", "y + 0.2*y*(1-y)*z", "z"], "map_nodes": True}
        walls = [{"type": "no_slip", "zone_indices": [1, 2, 3, 4, 5, 6]}]
        derived = ["vorticity_y", "enstrophy", "dissipation", "divergence", "lambda2", "q_criterion", "speed"]
        writer = [{"type": "field_writer", "fields": derived, "output_filename": "derived"}]
        for form, flow, others in [
            ("fld", "field0.f00000", "derived0.f00000"),
            ("vtkhdf", "field.vtkhdf", "derived_00000.vtkhdf"),
        ]:
            more = {"fluid.output_format": form, "simulation_components": writer}
            self.start(mesh, ["x*y", "z*z - x", "x + y*z"], walls, **more)
            file, computed = whorl.read_fields(f"out/{flow}"), whorl.read_fields(f"out/{others}")
            assert_allclose([file.weights.sum(), file.integral("u")], [1, 1 / 4], rtol=1e-12)
            assert_allclose(file.gradient("u"), [file.y, file.x, 0 * file.x], atol=1e-12)
            assert_allclose(file.field("ddv_dz_dz"), 2, atol=1e-10)
            for name in derived:
                assert_allclose(
                    file.field(name, viscosity=0.5), computed.field(name), atol=1e-9, err_msg=name
                )
            found = file.interpolate(["u", "dw_dy"], [[0.3, 0.4, 0.7], [0.3, 1.4, 0.7]])
            assert_allclose(found, [[0.12, np.nan], [0.7, np.nan]], atol=1e-10)
        for call in (lambda: file.field("dissipation"), lambda: file.field("uu"), lambda: file.gradient([1])):
            self.assertRaises(whorl.ArgumentError, call)

    def test_rounded_coordinates_get_a_warning(self):
        box = {"x": [0, 1], "y": [1e5, 1e5 + 1], "elements": [1, 1]}
        walls = [{"type": "no_slip", "zone_indices": [1, 2, 3, 4]}]
        self.start({"box": box}, ["y - 1e5", 0, 0], walls, simulation_components=[])
        exact = whorl.read_fields("out/field0.f00000")
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            assert_allclose(exact.field("du_dy"), 1, rtol=1e-8)
        rounded = dataclasses.replace(exact, y=exact.y.astype(np.float32).astype(float))
        self.assertWarnsRegex(UserWarning, "single precision", rounded.field, "du_dy")

    def test_calculus_in_a_plane_and_round_an_axis(self):
        box = {"x": [0, 2], "y": [0, 1], "elements": [2, 2]}
        for turns, volume, divergence in [(False, 2, -1), (True, 2 * np.pi, 0)]:
            walls = [{"type": "no_slip", "zone_indices": [1, 2, 4]}]
            walls.append({"type": "axis" if turns else "no_slip", "zone_indices": [3]})
            more = {"fluid.output_format": "vtkhdf", "simulation_components": []}
            self.start({"box": box, "axisymmetric": turns}, ["-2*x", "y", "3*y"], walls, **more)
            states = [
                whorl.read_fields(shutil.copy("out/field_00000.vtkhdf", ".")),
                whorl.read_checkpoint("out"),
            ]
            self.start(
                {"box": box, "axisymmetric": turns}, ["-2*x", "y", "3*y"], walls, simulation_components=[]
            )
            for state in [*states, whorl.read_fields("out/field0.f00000")]:
                self.assertEqual(state.x.shape, (4, 1, 6, 6))
                assert_allclose(state.weights.sum(), volume, rtol=1e-13)
                assert_allclose(state.field("divergence"), divergence, atol=1e-10)
                assert_allclose(state.field("vorticity_x"), 6 if turns else 3, atol=1e-10)
                assert_allclose(state.interpolate("u", [0.3, 0.4]), -0.6, atol=1e-10)
                assert_allclose(state.interpolate(state.y**2, [[0.3, 0.4, 9]]), [0.16], atol=1e-10)

    def test_means_along_x_know_their_axes(self):
        self.run_case(simulation_components=[{"type": "statistics", "avg_direction": "x"}])
        means = whorl.read_fields("out/statistics0.f00000")
        self.assertEqual(means.axes, "yz")
        assert_allclose(means.field("du_dy"), 4 - 8 * means.x, atol=1e-5)
        assert_allclose(means.interpolate("u", [1.7, 0.4, 0.1]), parabola(0.4), atol=1e-6)

    def test_files_that_are_missing_foreign_or_damaged(self):
        self.run_case()
        checkpoint = next(Path("out").glob("checkpoint*10.h5"))
        with h5py.File(checkpoint, "r+") as file:
            file["flow/pressure"][0, 1, 2] += 1
        shutil.copy("out/field0.f00001", "alone0.f00001")
        Path("cut0.f00000").write_bytes(Path("out/field0.f00000").read_bytes()[:5000])
        faults = [
            (whorl.read_checkpoint, checkpoint, "/flow/pressure is damaged"),
            (whorl.read_checkpoint, ".", "checkpoint"),
            (whorl.read_fields, "alone0.f00001", "alone0.f00000"),
            (whorl.read_fields, "cut0.f00000", "cut0.f00000"),
        ]
        for read in (whorl.read_checkpoint, whorl.read_fields, whorl.read_table, whorl.read_probes):
            faults += [(read, name, name) for name in ("absent", "case.json", "out/report.html")]
        for read, path, words in faults:
            with self.subTest(read=read, path=path), self.assertRaisesRegex(whorl.InputError, words):
                read(path)

    def test_plots(self):
        self.run_case()
        history, profile = whorl.read_table("out/history.csv"), whorl.read_table("out/statistics.csv")
        ax = whorl.plot_history("out/history.csv")
        assert_array_equal(ax.lines[0].get_data(), [history["time"], history["energy"]])
        self.assertEqual((ax.get_xlabel(), ax.get_ylabel()), ("time", "energy"))
        ax = Figure().subplots()
        self.assertIs(whorl.plot_profile(profile, ["u", "w"], ax=ax), ax)
        assert_array_equal(ax.lines[1].get_data(), [profile["y"], profile["w"]])
        band = ax.collections[1].get_paths()[0].vertices[:, 1]
        self.assertEqual(band.max(), (profile["w"] + profile["w_error"]).max())
        self.assertEqual([text.get_text() for text in ax.get_legend().texts], ["u", "w"])
        with self.assertRaisesRegex(whorl.ArgumentError, "energy.*not drag"):
            whorl.plot_history(history, "drag")
        with self.assertRaisesRegex(whorl.ArgumentError, "not step"):
            whorl.plot_profile(history)


if __name__ == "__main__":
    main()
