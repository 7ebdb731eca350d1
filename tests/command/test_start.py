"""Starts from field files and from the checkpoints of other runs."""

import json
import struct

import numpy as np
from numpy.testing import assert_allclose
from support import CommandTest, long_study, main

CUBIC = ["x^3 - y*z + 1", "x*y*z - y^3", "z^3 + x*x*y"]
BOX = {
    "mesh": {"box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [4, 4, 4]}},
    "time": {"end_time": 1, "timestep": 0.001},
    "output_precision": "double",
    "output_checkpoints": False,
    "fluid": {
        "Re": 10,
        "initial_condition": {"type": "expression", "value": CUBIC},
        "boundary_conditions": [{"type": "outflow", "zone_indices": [1, 2, 3, 4, 5, 6]}],
    },
}
SMALL = {"mesh.box.elements": [3, 1, 1], "numerics.polynomial_order": 3}

# Vortices that a uniform stream carries along.
VORTICES = {
    "mesh": {"box": {**dict.fromkeys("xyz", (0, "2*pi")), "elements": [3, 3, 1], "periodic": [True] * 3}},
    "time": {"end_time": 0.2, "timestep": 0.02},
    "output_precision": "double",
    "fluid": {
        "Re": 10,
        "initial_condition": {"type": "expression", "value": ["1 + sin(x)*cos(y)", "-cos(x)*sin(y)", 0]},
        "velocity_solver": {"absolute_tolerance": 1e-12},
        "pressure_solver": {"absolute_tolerance": 1e-11},
    },
}


def cubic(x, y, z):
    return np.array([x**3 - y * z + 1, x * y * z - y**3, z**3 + x * x * y])


def read(path):
    """The blocks of a 3D field file by their letters, as [component][element][node], and its ids."""
    data = path.read_bytes()
    _, size, n, _, _, count, _, _, _, _, _, code, *_ = data[:132].decode().split()
    order = "<" if abs(struct.unpack("<f", data[132:136])[0] - 6.54321) < 1e-5 else ">"
    blocks = {"id": np.frombuffer(data, f"{order}i4", int(count), 136)}
    at = 136 + 4 * int(count)
    for letter in code.rstrip("0123456789"):  # of the scalars, the first
        shape = (int(count), 3 if letter in "XU" else 1, int(n) ** 3)
        blocks[letter] = (
            np.frombuffer(data, order + "f" + size, np.prod(shape), at).reshape(shape).swapaxes(0, 1)
        )
        at += blocks[letter].nbytes
    return blocks


def write(path, blocks, elements, real="<f8", ids_from=1, part=(0, 1)):
    """Writes those elements of blocks at order 3, in that order. Two components make a 2D file."""
    depth = 4 if len(blocks["U"]) == 3 else 1
    code = "".join(letter for letter in blocks if letter != "id")
    sizes = f"{real[2]} 4 4 {depth} {len(elements)} {blocks['U'].shape[1]}"
    data = f"#std {sizes} .25E+00 7 {part[0]} {part[1]} {code}".ljust(132).encode()
    data += struct.pack(f"{real[0]}f{len(elements)}i", 6.54321, *(e + ids_from for e in elements))
    data += b"".join(blocks[letter][:, elements].swapaxes(0, 1).astype(real).tobytes() for letter in code)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)


class StartTest(CommandTest):
    def start(self, change, name=None, keys=None, case=BOX, **options):
        """The first field file of a run from a field file, or else its messages."""
        if name:
            change = {
                **change,
                "fluid.initial_condition": {"type": "field", "file_name": name, **(keys or {})},
            }
        self.log = self.run_case(
            case, "--steps=0", "--fresh", "--output=new", change=change, **options
        ).stderr
        return self.log if options.get("status") else read(self.folder / "new/field0.f00000")

    def assert_cubic(self, blocks, error=1e-12):
        assert_allclose(blocks["U"], cubic(*blocks["X"]), atol=error, rtol=0)


class Fields(StartTest):
    def test_another_order(self):
        self.run_case(BOX, "--steps=0", "--output=old", ranks=4)
        for order, ranks in [(3, 1), (3, 3), (5, 3), (11, 1)]:
            change = {"numerics.polynomial_order": order, "numerics.dealias": False}
            self.assert_cubic(self.start(change, "old/field0.f00000", ranks=ranks))

    def test_another_mesh(self):
        self.run_case(BOX, "--steps=0", "--output=old", change={**SMALL, "output_checkpoints": True})
        bent = {"mesh.map": ["x", "y + 0.1*sin(pi*y)*x", "z"], "mesh.map_nodes": True}
        other = {**SMALL, **bent, "mesh.box.elements": [2, 2, 1]}
        self.assert_cubic(self.start({**other, "restart_file": "old/checkpoint00000000.h5"}, ranks=5), 1e-10)
        blocks = read(self.folder / "old/field0.f00000")
        write(self.folder / "bare0.f00001", {"U": blocks["U"]}, [0, 1, 2])
        keys = {"interpolate": True, "mesh_file_name": "old/field0.f00000"}
        self.assert_cubic(self.start(other, "bare0.f00001", keys), 1e-10)
        self.assertIn('set "interpolate": true', self.start(other, "old/field0.f00000", status=2))
        self.assertIn("no coordinates", self.start(other, "bare0.f00001", {"interpolate": True}, status=2))

        longer = {**SMALL, "mesh.box.x": [0, 2.1]}
        self.assertIn("lies 0.1 outside", self.start(longer, "bare0.f00001", keys, status=2))
        new = self.start(longer, "bare0.f00001", {**keys, "tolerance": 0.2})
        assert_allclose(new["U"], cubic(np.minimum(new["X"][0], 2), *new["X"][1:]), atol=1e-9)
        self.start(longer, "old/field0.f00000")
        self.assertIn("taken one for one", self.log)

    def test_a_later_file_has_the_mesh_of_its_series(self):
        frozen = {**SMALL, "fluid.freeze": True}
        self.run_case(BOX, "--output=old", change={**frozen, "time.end_time": 0.001, "output_at_end": True})
        self.assertNotIn("X", read(self.folder / "old/field0.f00001"))
        stretched = {**frozen, "mesh.map": ["x*x/2", "y", "z"]}
        self.assert_cubic(self.start({**stretched, "restart_file": "old/field0.f00001"}), 1e-10)
        self.assert_cubic(self.start(stretched, "old/field0.f00001", {"interpolate": True}), 1e-10)
        self.start(stretched, "old/field0.f00001")
        self.assertIn("are taken one for one", self.log)

    def test_permuted_split_swapped_and_flat_files(self):
        blocks = self.start(SMALL)
        blocks["P"] = blocks["X"][:1] ** 2
        write(self.folder / "single0.f00001", blocks, [2, 0, 1], real=">f4", ids_from=0)
        self.assert_cubic(self.start(SMALL, "single0.f00001"), 1e-6)
        for number, elements in enumerate([[2, 0], [1]]):
            write(self.folder / f"A{number}/split{number}.f00001", blocks, elements, part=(number, 2))
        new = self.start(SMALL, "A1/split1.f00001", ranks=4)
        self.assert_cubic(new)
        assert_allclose(new["P"], blocks["P"], atol=1e-13)
        write(self.folder / "flat0.f00001", {name: blocks[name][:2, :, :16] for name in "XU"}, [0, 1, 2])
        for change in (SMALL, {**SMALL, "mesh.box.z": [4, 7], "mesh.box.elements": [2, 1, 2]}):
            new = self.start(change, "flat0.f00001", {"interpolate": True})
            assert_allclose(new["U"], cubic(*new["X"][:2], 0) * [[[1]], [[1]], [[0]]], atol=1e-10)

    def test_an_axisymmetric_flow_is_turned_about_its_axis(self):
        pipe = {
            "mesh": {"box": {"x": [0, 2], "y": [0, 2], "elements": [2, 2]}, "axisymmetric": True},
            "fluid.initial_condition.value": ["x - y^2", "x*y", "y^3"],
            "fluid.boundary_conditions": [
                {"type": "outflow", "zone_indices": [1, 2, 4]},
                {"type": "axis", "zone_indices": [3]},
            ],
            "output_checkpoints": True,
        }
        self.run_case(BOX, "--steps=0", "--output=old", change=pipe)
        self.run_case(BOX, "--steps=0", "--output=vtk", change={**pipe, "fluid.output_format": "vtkhdf"})
        duct = {**SMALL, "mesh.box.y": [-1, 1], "mesh.box.z": [-1, 0.5], "mesh.box.elements": [1, 2, 2]}
        vtkhdf = "vtk/" + self.names("vtk/*0.vtkhdf")[0]
        for name, ranks in ("old/field0.f00000", 1), ("old/checkpoint00000000.h5", 3), (vtkhdf, 1):
            new = self.start({**duct, "restart_file": name}, ranks=ranks)
            x, y, z = new["X"]
            square = y * y + z * z
            assert_allclose(new["U"], [x - square, x * y - square * z, x * z + square * y], atol=1e-10)
        self.assertIn("To turn it about its axis", self.start(duct, "old/field0.f00000", status=2))

        plane = {**pipe, "mesh": {"box": pipe["mesh"]["box"]}, "restart_file": "old/field0.f00000"}
        plane["fluid.boundary_conditions"] = [{"type": "outflow", "zone_indices": [1, 2, 3, 4]}]
        warned = self.run_case(BOX, "--steps=0", "--output=plane", change=plane).stderr
        self.assertIn("is axisymmetric, but the case's flow is not", warned)
        settings = [
            f"--set={key}={json.dumps(value)}" for key, value in plane.items() if key != "restart_file"
        ]
        settings.append('--set=simulation_components=[{"type": "lambda2"}]')
        refusal = self.whorl("post", "case.json", "old", "--output=post", *settings, status=2).stderr
        self.assertIn("case.mesh.axisymmetric: must be set", refusal)

    def test_bad_files_are_refused_and_nothing_is_lost(self):
        blocks = self.start(SMALL)
        before = (self.folder / "new/field0.f00000").read_bytes()
        bad = self.folder / "bad0.f00001"
        for make, message in [
            (lambda: None, "bad0.f00001: cannot open"),
            (lambda: bad.write_bytes(before[:5000]), "bad0.f00001: the file is cut off"),
            (lambda: bad.write_text("a letter, of some length or other"), "neither a Nek field file nor"),
            (lambda: write(bad, blocks, [0, 1, 1]), "no element has the id 3"),
            (lambda: write(bad, blocks, [0, 1, 2], ids_from=2), "the id is 4"),
            (lambda: write(bad, blocks, [0, 1], part=(0, 2)), "bad1.f00001: cannot open"),
            (lambda: write(bad, {"U": blocks["U"] * np.nan}, [0, 1, 2]), "is not finite"),
        ]:
            make()
            self.assertIn(message, self.start(SMALL, bad.name, status=2))
        self.assertIn(
            "not finite", self.whorl("check", "case.json", f"--set=restart_file={bad}", status=2).stderr
        )
        self.assertIn("would replace", self.start(SMALL, "new/field0.f00000", status=2))
        self.assertEqual((self.folder / "new/field0.f00000").read_bytes(), before)

    def test_a_resume_needs_no_file(self):
        write(self.folder / "old0.f00001", self.start(SMALL), [0, 1, 2])
        change = {
            **SMALL,
            "fluid.initial_condition": {"type": "field", "file_name": "old0.f00001"},
            "fluid.boundary_conditions.0.type": "normal_outflow",
            "output_checkpoints": True,
            "time.end_time": 0.004,
        }
        self.run_case(
            BOX,
            "--output=formula",
            change={**change, "fluid.initial_condition": BOX["fluid"]["initial_condition"]},
        )
        self.run_case(BOX, "--output=whole", change=change)
        self.run_case(BOX, "--steps=2", change=change)
        (self.folder / "old0.f00001").unlink()
        self.run_case(BOX, change=change)
        self.assertEqual(self.table()["energy"], self.table("whole/history.csv")["energy"])
        self.assert_close(self.table()["energy"], self.table("formula/history.csv")["energy"], relative=1e-6)

    def test_nek5000s_own_files(self):
        names = [self.data(f"fld/{name}") for name in ("m12io_test0.f00001", "m22io_test0.f00003")]
        inside = {**SMALL, "mesh.box.x": [0.2, 1.9], "mesh.box.y": [0.2, 0.9], "mesh.box.z": [0.2, 0.9]}
        single, split = (self.start(inside, str(name), {"interpolate": True}, ranks=2)["U"] for name in names)
        self.assertGreater(abs(single).max(), 0.5)
        assert_allclose(single, split, atol=1e-5)


class Restarts(StartTest):
    def error(self, change):
        """Of a run that takes over at half time."""
        self.run_case(VORTICES, "--fresh", "--output=new", "--strict", change=change, ranks=2)
        self.assert_close(self.table("new/history.csv")["time"][:1], [0.12], absolute=1e-15)
        return abs(read(self.folder / "new/field0.f00001")["U"] - self.end).max()

    def test_a_checkpoint_keeps_the_order_in_time(self):
        every_step = {"fluid.output_control": "tsteps", "fluid.output_value": 1}
        self.run_case(VORTICES, "--output=old", "--steps=5", change=every_step)
        self.run_case(VORTICES, "--output=old")
        self.end = read(self.folder / "old/field0.f00006")["U"]
        self.assertLess(self.error({"restart_file": "old/checkpoint00000005.h5"}), 1e-10)
        self.assertGreater(self.error({"restart_file": "old/field0.f00005"}), 1e-5)

        now, *earlier = (read(self.folder / f"old/field0.f0000{step}") for step in (5, 4, 3))
        fields = [*now["U"], *now["P"], *(level["U"][c] for c in range(3) for level in earlier)]
        times = np.concatenate([0.08 - 0.02 * np.arange(10), [0.02] * 10])
        for real, error in [("<f8", 1e-10), (">f4", 1e-6)]:
            parts = [np.array(fields), times, np.zeros((6, 9, 512))]
            header = struct.pack(f"{real[0]}4id", 9, 3, 8, 13, 0.1)
            data = header + b"".join(part.astype(real).tobytes() for part in parts)
            (self.folder / "fluid00001.chkp").write_bytes(data)
            self.assertLess(self.error({"restart_file": "fluid00001.chkp"}), error)
        restart = {"restart_file": "fluid00001.chkp"}
        self.assertIn(
            "must lie after", self.start({**restart, "time.end_time": 0.1}, case=VORTICES, status=2)
        )
        self.assertIn("restart_mesh_file", self.start(restart, status=2))
        (self.folder / "fluid00001.chkp").write_bytes(data[:-1])
        self.assertIn("cut off", self.start(restart, case=VORTICES, status=2))

    def test_scalars_and_a_density(self):
        def scalar(name, **start):
            return {"name": name, "Pe": 5, "initial_condition": start}

        def formula(name, value):
            return scalar(name, type="expression", value=value)

        def last(folder, number):
            return read(self.folder / folder / f"field0.f0000{number}")

        heavy = {"fluid.Re": None, "fluid.mu": 0.2, "fluid.rho": 2, "numerics": {"polynomial_order": 5}}
        scalars = [formula("heat", "sin(x)"), formula("salt", "cos(y)")]
        old = {**heavy, "scalars": scalars, "fluid.output_control": "nsamples", "fluid.output_value": 2}
        self.run_case(VORTICES, "--output=old", "--steps=5", change=old)
        self.run_case(VORTICES, "--output=old", change=old)
        restart = {**heavy, "restart_file": "old/checkpoint00000005.h5"}
        self.run_case(VORTICES, "--output=new", change={**restart, "scalars": scalars[::-1]})
        assert_allclose(last("new", 0)["P"], last("old", 1)["P"], atol=1e-12)
        assert_allclose(last("new", 1)["T"], last("old", 2)["S"], atol=1e-6)

        from_file = scalar("dye", type="field", file_name="old/field0.f00001", target_index=1)
        new = self.start({**restart, "scalars": [from_file, scalars[0]]}, case=VORTICES, ranks=2)
        self.assertIn('lacks the scalar "dye"', self.log)
        assert_allclose([new["T"], new["S"]], [last("old", 1)[letter] for letter in "ST"], atol=1e-13)
        from_file["initial_condition"]["target_index"] = 2
        self.assertIn("holds no scalar", self.start({"scalars": [from_file]}, case=VORTICES, status=2))

    def test_a_checkpoint_gives_scalars_by_name(self):
        def scalar(name, **start):
            return {"name": name, "Pe": 5, "initial_condition": start}

        old = [scalar("a", type="uniform", value=1), scalar("b", type="uniform", value=2)]
        self.run_case(VORTICES, "--output=old", "--steps=0", change={**SMALL, "scalars": old})
        from_file = {"type": "field", "file_name": "old/checkpoint00000000.h5", "target_index": 1}
        new = self.start({**SMALL, "scalars": [scalar("a", **from_file), old[1]]}, case=VORTICES)
        assert_allclose(new["T"], 1)
        other = {**SMALL, "scalars": [scalar("c", **from_file)]}
        self.assertIn('holds no scalar named "c"', self.start(other, case=VORTICES, status=2))

    def test_a_new_scalar_does_not_start_from_a_field_that_was_no_scalar(self):
        old = {
            **SMALL,
            "scalars": [{"name": "a", "Pe": 5, "initial_condition": {"type": "uniform", "value": 1}}],
            "simulation_components": [{"type": "lambda2"}, {"type": "statistics"}],
        }
        self.run_case(VORTICES, "--output=old", "--steps=2", change={**old, "time.end_time": 0.04})
        start = {"type": "uniform", "value": 7}
        scalars = [{"name": name, "Pe": 5, "initial_condition": start} for name in ("renamed", "new")]
        for name, first in ("field0.f00001", 1), ("statistics0.f00000", 7):
            new = self.start({**SMALL, "scalars": scalars, "restart_file": "old/" + name}, case=VORTICES)
            self.assertIn('lacks the scalar "new"', self.log)
            assert_allclose([new["T"] / first, new["S"] / 7], 1, atol=1e-6)

    def test_series_of_results_start_a_run_by_their_names(self):
        def scalar(value):
            return {
                "scalars": [{"name": "a", "Pe": 5, "initial_condition": {"type": "uniform", "value": value}}]
            }

        components = [
            {"type": "lambda2"},
            {"type": "statistics", "field": "a"},
            {"type": "scalar_stats", "field": "a", "output_filename": "moments"},
            {"type": "field_writer", "fields": ["p", "u", "v", "w", "lambda2"], "output_filename": "extra"},
            {"type": "field_writer", "fields": ["a", "w", "lambda2", "u", "v"], "output_filename": "mixed"},
        ]
        old = {**SMALL, **scalar(2), "simulation_components": components, "time.end_time": 0.04}
        self.run_case(VORTICES, "--output=old", change=old)
        velocity = read(self.folder / "old/field0.f00001")["U"]
        for name, value in ("statistics", 2), ("extra", 7), ("mixed", 2):
            last = "old/" + self.names(f"old/{name}0.f0*")[-1]
            new = self.start({**SMALL, **scalar(7), "restart_file": last}, case=VORTICES)
            assert_allclose(new["T"], value, atol=1e-6)
            if name != "statistics":
                assert_allclose(new["U"], velocity, atol=1e-12)
        moments = "old/moments0.f00000"
        self.assertIn(
            "holds no velocity", self.start({**SMALL, "restart_file": moments}, case=VORTICES, status=2)
        )
        from_file = {
            **SMALL,
            **scalar(7),
            "scalars[0].initial_condition": {"type": "field", "file_name": moments},
        }
        assert_allclose(self.start(from_file, case=VORTICES)["T"], 2, atol=1e-6)
        old.update({"simulation_components": components[1:2], "fluid.output_format": "vtkhdf"})
        self.run_case(VORTICES, "--output=vtk", change=old)
        mean = "vtk/" + self.names("vtk/statistics_*.vtkhdf")[-1]
        new = self.start({**SMALL, **scalar(7), "restart_file": mean}, case=VORTICES)
        assert_allclose(new["T"], 2, atol=1e-6)

    def test_a_listed_scalar_cannot_be_switched_off(self):
        self.start({**SMALL, "scalars": [{"Pe": 1, "enabled": False}]}, case=VORTICES)
        self.assertIn("case.scalars[0].enabled: has no effect", self.log)

    def test_the_temperature_has_its_own_block(self):
        def scalars(*starts):
            pairs = zip(("dye", "temperature"), starts, strict=True)
            return {"scalars": [{"name": name, "Pe": 5, "initial_condition": start} for name, start in pairs]}

        uniform = scalars({"type": "uniform", "value": 1}, {"type": "uniform", "value": 2})
        self.run_case(VORTICES, "--output=old", "--steps=0", change=uniform)
        path = "old/field0.f00000"
        from_file = {"type": "field", "file_name": path}
        for change in scalars(from_file, from_file), {**scalars(None, None), "restart_file": path}:
            new = self.start(change, case=VORTICES)
            assert_allclose([new["T"] / 2, new["S"]], 1, atol=1e-13)

    @long_study
    def test_nekos_checkpoint_leads_to_nekos_drag_and_probes(self):
        neko = self.data("neko/test_cylinder")
        restart = {"restart_file": str(neko / "order3/fluid00001.chkp")}
        self.run_case(neko / "cylinder_order3.case", change=restart, ranks=2)
        drag = self.table(neko / "order3/drag.csv")["total"]
        self.assert_close(self.table("force_torque_7.csv")["force_x"][:4], drag[5:], relative=1e-6)
        ours = np.loadtxt(self.folder / "probes.csv", delimiter=",", skiprows=5)
        theirs = np.loadtxt(neko / "order3/probes.csv", delimiter=",", skiprows=5)
        assert_allclose(
            ours[(ours[:, 0] > 0.55) & (ours[:, 0] < 0.95)], theirs[theirs[:, 0] > 0.55], atol=1e-6
        )

    @long_study
    def test_nekos_checkpoint_on_another_mesh(self):
        neko = self.data("neko/test_cylinder")
        change = {
            **SMALL,
            "mesh.box": {"x": [0.8, 2], "y": [0.1, 1], "z": [1, 2], "elements": [1, 1, 1]},
            "restart_file": str(neko / "order3/fluid00001.chkp"),
            "restart_mesh_file": str(neko / "meshes/small_test_cyl.nmsh"),
        }
        probes = np.loadtxt(neko / "order3/probes.csv", delimiter=",", skiprows=5)
        first_probe = probes[abs(probes[:, 0] - 0.5) < 1e-9][0]  # at the first corner of the box
        assert_allclose(self.start(change, ranks=2)["U"][:, 0, 0], first_probe[1:4], atol=1e-8)


if __name__ == "__main__":
    main()
