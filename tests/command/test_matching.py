"""A start takes the right scalar and the right element from a file, and notices another mesh."""

import itertools
import struct

import numpy as np
from numpy.testing import assert_allclose
from support import main
from test_start import BOX, SMALL, StartTest, read

ROW = {**SMALL, "mesh.box.elements": [4, 1, 1]}
ORDER = [2, 0, 3, 1]  # of the elements, after load balancing
CORNERS = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]


def write_fields(path, code, blocks, ids):
    """Blocks are [component][element][node], at order 3."""
    head = f"#std 8 4 4 4 {len(ids)} {len(ids)} .25E+00 7 0 1 {code}".ljust(132).encode()
    data = b"".join(block.swapaxes(0, 1).astype("<f8").tobytes() for block in blocks)
    path.write_bytes(head + struct.pack(f"<f{len(ids)}i", 6.54321, *ids) + data)


def write_row(path, order, ids):
    """The elements of ROW as a .nmsh file."""
    data = struct.pack("<2i", len(order), 3)
    for e, number in zip(order, ids, strict=True):
        data += struct.pack("<i", number)
        for i, j, k in CORNERS:
            data += struct.pack("<i3d", 1 + 4 * (e + i) + 2 * j + k, (e + i) / 2, j, k)
    path.write_bytes(data + struct.pack("<2i", 0, 0))


def on_file(name, **more):
    walls = {"fluid.boundary_conditions.0.zone_indices": [0]}
    return {"mesh": None, "mesh_file": name, "numerics.polynomial_order": 3, **walls, **more}


class Elements(StartTest):
    def setUp(self):
        super().setUp()
        self.old = self.start(ROW)
        write_row(self.folder / "plain.nmsh", range(4), range(1, 5))
        write_row(self.folder / "lb.nmsh", ORDER, np.add(ORDER, 1))

    def assert_starts(self, mesh, name, ranks=1, **more):
        self.assert_cubic(self.start(on_file(mesh, restart_file=name, **more), ranks=ranks), 1e-10)
        self.assertNotIn(f"warning: {name}", self.log)

    def test_field_files_go_by_their_ids(self):
        x, u = self.old["X"], self.old["U"]
        write_fields(self.folder / "lb0.f00001", "U", [u[:, ORDER]], np.add(ORDER, 1))
        write_fields(self.folder / "lb0.f00000", "XU", [x[:, ORDER], u[:, ORDER]], np.add(ORDER, 1))
        write_fields(self.folder / "plain0.f00001", "U", [u], range(1, 5))
        for mesh, name in itertools.product(["plain", "lb"], ["lb0.f00000", "lb0.f00001", "plain0.f00001"]):
            self.assert_starts(f"{mesh}.nmsh", name, ranks=5 if (mesh, name) == ("lb", "lb0.f00001") else 1)
            self.assertNotIn("another mesh", self.log)
        self.assert_starts("plain.nmsh", "lb0.f00001", ranks=3, restart_mesh_file="lb.nmsh")

        write_row(self.folder / "gaps.nmsh", ORDER, [30, 10, 40, 20])
        write_fields(self.folder / "gaps0.f00001", "U", [u[:, ORDER]], [30, 10, 40, 20])
        self.assert_starts("gaps.nmsh", "gaps0.f00001", ranks=2)

    def test_whorls_own_files_go_by_place(self):
        every_step = {"fluid.freeze": True, "fluid.output_control": "tsteps", "fluid.output_value": 1}
        self.run_case(BOX, "--steps=1", "--output=old", change=on_file("lb.nmsh", **every_step))
        for name in "old/field0.f00000", "old/field0.f00001":
            self.assert_starts("lb.nmsh", name)
        self.start(on_file("plain.nmsh"), "old/field0.f00001")
        self.assertIn("seems to belong to another mesh", self.log)

    def test_nekos_checkpoint_after_load_balancing(self):
        fields = np.concatenate([self.old["U"], self.old["P"]])[:, ORDER]
        (self.folder / "lb.chkp").write_bytes(struct.pack("<4id", 4, 3, 4, 0, 0.25) + fields.tobytes())
        self.assert_starts("lb.nmsh", "lb.chkp")
        self.assert_starts("plain.nmsh", "lb.chkp", restart_mesh_file="lb.nmsh")
        for more in {}, {"restart_mesh_file": "plain.nmsh"}:
            self.start(on_file("plain.nmsh", restart_file="lb.chkp", **more), ranks=2)
            self.assertRegex(self.log, "warning: lb.chkp seems to belong to another mesh.*_lb.nmsh")

    def test_a_pressure_and_unused_scalars_may_jump(self):
        rough = self.old["X"][:1, ORDER]
        write_fields(self.folder / "rough0.f00001", "UPT", [self.old["U"], rough, rough], range(1, 5))
        self.assert_starts("plain.nmsh", "rough0.f00001")
        self.start({**ROW, "restart_file": "rough0.f00001", "scalar": {"Pe": 1}})
        self.assertIn("another mesh", self.log)

    def test_the_solid_of_a_conjugate_mesh_is_passed_over(self):
        data = f"#v002{4:9}{3:3}{3:9} hdr".ljust(80).encode() + struct.pack("<f", 6.54321)
        for e in range(4):
            data += struct.pack("<25d", 0, *(np.add(CORNERS, [e, 0, 0]) / [2, 1, 1]).T.ravel())
        (self.folder / "cht.re2").write_bytes(data + struct.pack("<3d", 0, 0, 0))
        u = self.old["U"] * np.array([1, 1, 1, 0])[:, None]
        write_fields(self.folder / "cht0.f00001", "U", [u[:, ORDER]], np.add(ORDER, 1))
        write_fields(self.folder / "fluid0.f00001", "U", [u[:, :3]], [1, 2, 3])
        self.assert_starts("cht.re2", "cht0.f00001", ranks=4)
        self.assert_starts("cht.re2", "fluid0.f00001")
        inside = {**SMALL, "mesh.box.x": [0, 1.5], "mesh.box.elements": [2, 1, 1]}
        other = {**inside, "restart_file": "cht0.f00001", "restart_mesh_file": "cht.re2"}
        self.assert_cubic(self.start(other, ranks=2), 1e-10)


class Nodes(StartTest):
    def test_the_same_corners_do_not_make_the_same_mesh(self):
        for height, bend in (1, 0.1), (1e-4, 0.1), (1, 1e-4):
            box = {**SMALL, "mesh.box.y": [0, height], "fluid.initial_condition.value": [f"y/{height}", 0, 0]}
            bent = {"mesh.map": ["x", f"y + {bend}*y*(1 - y/{height})", "z"], "mesh.map_nodes": True}
            self.run_case(BOX, "--steps=0", "--fresh", "--output=old", change={**box, **bent})
            new = self.start({**box, "restart_file": "old/field0.f00000"})
            assert_allclose(new["U"][0], new["X"][1] / height, atol=1e-9)
            self.start(box, "old/field0.f00000")
            self.assertEqual("taken one for one" in self.log, bend > 1e-3)

    def test_single_precision_far_from_the_origin(self):
        far = {**SMALL, "mesh.box.x": [1e6, 1e6 + 1], "fluid.initial_condition.value": ["(x - 1e6)^2", 0, 0]}
        self.run_case(BOX, "--steps=0", "--output=old", change={**far, "output_precision": "single"})
        far["restart_file"] = "old/field0.f00000"
        new = self.start(far, ranks=2)
        assert_allclose(new["U"][0], (new["X"][0] - 1e6) ** 2, atol=1e-7)
        self.assertNotIn("warning: old", self.log)
        self.start({**far, "mesh.box.elements": [2, 1, 1]})
        self.assertIn("rounding has moved its nodes", self.log)


class Scalars(StartTest):
    def values(self, code, names, starts=None, **change):
        """The file's blocks hold 2, 3 and so on."""
        u = self.start(SMALL)["U"]
        count = ("T" in code) + int(code.partition("S")[2] or 0)
        write_fields(
            self.folder / "old0.f00001", code, [u, *(0 * u[:1] + 2 + n for n in range(count))], [1, 2, 3]
        )
        scalars = [{"name": name, "Pe": 1, "initial_condition": (starts or {}).get(name)} for name in names]
        means = [{"type": "integrals", "fields": names, "mean": True}]
        self.start({**SMALL, "scalars": scalars, "simulation_components": means, **change})
        return [round(self.table("new/integrals.csv")[name][0], 9) for name in names]

    def test_go_by_the_blocks_that_a_file_has(self):
        for code, names, values, warns in [
            ("US02", ["salt", "dye"], [2, 3], False),
            ("UTS01", ["salt", "dye"], [2, 3], False),
            ("US01", ["salt", "temperature"], [2, 0], False),
            ("US02", ["temperature", "dye"], [0, 2], True),
            ("UTS02", ["salt", "temperature"], [3, 2], False),
        ]:
            self.assertEqual(self.values(code, names, restart_file="old0.f00001"), values)
            self.assertEqual("nothing takes" in self.log, warns)

    def test_as_initial_conditions(self):
        start = {"type": "field", "file_name": "old0.f00001"}
        self.assertEqual(self.values("US02", ["a", "b"], {"a": start, "b": start}), [2, 3])
        self.assertEqual(self.values("US01", ["a", "b"], {"b": start}), [0, 2])
        self.assertEqual(self.values("US02", ["a"], {"a": {**start, "target_index": 2}}), [3])

    def test_one_that_was_renamed_since_a_checkpoint(self):
        old = {**SMALL, "scalar": {"name": "heat", "Pe": 1}, "output_checkpoints": True}
        self.run_case(BOX, "--steps=0", "--output=old", change=old)
        self.start(
            {**old, "scalar.name": "temperature", "restart_file": "old/checkpoint00000000.h5"}, ranks=2
        )
        self.assertIn("holds 1 that nothing takes", self.log)
        assert_allclose(read(self.folder / "new/field0.f00000")["T"], 0)


if __name__ == "__main__":
    main()
