"""whorl check, and the faults of a mesh that it and whorl run must both find."""

import itertools
import json
import math
import os
import struct

from support import DUCT, CommandTest, long_study, main

CORNERS = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (0, 0, 2), (2, 0, 2), (2, 2, 2), (0, 2, 2)]
EDGES = [(0, 1), (0, 3), (0, 4), (1, 2), (1, 5), (2, 3), (2, 6), (3, 7), (4, 5), (4, 7), (5, 6), (6, 7)]
HEX20 = CORNERS + [tuple((a + b) // 2 for a, b in zip(CORNERS[i], CORNERS[j], strict=True)) for i, j in EDGES]
WALLED = {
    "mesh_file": "m.msh",
    "time": {"end_time": 0.01, "timestep": 0.01},
    "numerics": {"polynomial_order": 5},
    "fluid": {"Re": 10, "boundary_conditions": [{"type": "no_slip", "zone_indices": [0]}]},
}


def cube(shape=CORNERS):
    """2 x 2 x 2 elements of width 2, each as a list of points."""
    origins = itertools.product((0, 2), repeat=3)
    return [[(x + i, y + j, z + k) for i, j, k in shape] for z, y, x in origins]


def msh(cells, move=lambda point: point, facets=()):
    """Format 2.2. Equal points are one node. A facet is a physical group and four points."""
    tags = {point: 10 * n + 7 for n, point in enumerate(dict.fromkeys(itertools.chain(*cells)))}
    nodes = [f"{tag} {' '.join(map(str, move(point)[:3]))}" for point, tag in tags.items()]
    rows = [
        f"{n + 1} {({4: 3, 8: 5, 20: 17})[len(points)]} 2 {group} 1 {' '.join(str(tags[p]) for p in points)}"
        for n, (group, points) in enumerate([*facets, *((1, cell) for cell in cells)])
    ]
    sections = {"MeshFormat": ["2.2 0 8"], "Nodes": [len(nodes), *nodes], "Elements": [len(rows), *rows]}
    return "".join(
        f"{line}\n" for name, lines in sections.items() for line in [f"${name}", *lines, f"$End{name}"]
    )


class Checking(CommandTest):
    def report(self, target, *arguments, **options):
        return json.loads(self.whorl("check", self.case_file(target), "--json", *arguments, **options).stdout)

    def mesh(self, content):
        (self.folder / "m.msh").write_bytes(content.encode() if isinstance(content, str) else content)
        return "m.msh"

    def refusal(self, target, *arguments, **options):
        return self.whorl("check", self.case_file(target), *arguments, status=2, **options).stderr

    def both_refuse(self, content, pattern):
        self.mesh(content)
        self.assertRegex(self.refusal(WALLED, ranks=2), pattern)
        self.assertRegex(self.run_case(WALLED, status=2).stderr, pattern)


class Cases(Checking):
    def test_sizes_zones_and_inflow(self):
        for ranks in (1, 4):
            report = self.report(DUCT, ranks=ranks)
            self.assertEqual([report[key] for key in ("elements", "dimension", "nodes")], [3, 3, 16 * 6 * 6])
            values = [
                report[key] for key in ("volume", "min_scaled_jacobian", "net_inflow", "first_timestep")
            ]
            self.assert_close(values, [3, 1, 4 / 9, 0.01], 1e-13)
            zones = [(z["name"], z["faces"], round(z["area"], 12), z["condition"]) for z in report["zones"]]
            self.assertEqual(zones[1:3], [("xmax", 1, 1, "outflow"), ("ymin", 3, 3, "no_slip")])
        self.assertEqual(self.names("*"), ["case.json"])
        self.assertEqual(self.report(DUCT, "--order", 2)["nodes"], 7 * 3 * 3)
        self.assertRegex(
            self.whorl("check", "case.json").stdout, r"(?s)2 +xmax +1 +1 +outflow.*Memory +[\d.]+ MiB"
        )

    def test_the_first_step_is_the_runs(self):
        start = {"type": "expression", "value": ["1 + x*y", "sin(z)", 0]}
        for fluid in (DUCT["fluid"], {**DUCT["fluid"], "initial_condition": start}):
            case = {**DUCT, "time": {"end_time": 9}, "fluid": fluid}
            self.run_case(case, "--steps", 1, "--fresh")
            self.assert_close([self.report(case)["first_timestep"]], self.table()["dt"], relative=1e-9)

    def test_the_memory_of_a_gpu_does_not_grow_with_the_hosts_threads(self):
        one, many = (self.report(DUCT, env=os.environ | {"OMP_NUM_THREADS": n}) for n in ("1", "16"))
        self.assertEqual(one["memory_bytes"], many["memory_bytes"])

    def test_the_file_of_a_start_is_read(self):
        self.run_case(DUCT, "--output", "first")
        start = '--set=fluid.initial_condition={"type": "field", "file_name": "first/field0.f00001"}'
        self.assertNotIn("first_timestep", self.report(DUCT, start))
        self.assertIn(
            "has 3 elements, but the mesh has 6", self.refusal(DUCT, start, "--set=mesh.box.elements[1]=2")
        )
        self.assertIn("lost.h5: cannot open", self.refusal(DUCT, "--set=restart_file=lost.h5", ranks=2))

    def test_every_zone_without_a_condition_is_shown(self):
        report = self.report(DUCT, "--set=fluid.boundary_conditions[2].zone_indices=[3,4]", status=2)
        self.assertEqual(
            [zone["name"] for zone in report["zones"] if not zone["condition"]], ["zmin", "zmax"]
        )

    def test_inflow_into_a_closed_domain(self):
        closed = "--set=fluid.boundary_conditions[1].type=no_slip"
        self.assertIn(
            "net inflow is 0.444444, but the domain is closed", self.refusal(DUCT, closed, "--strict")
        )
        self.assertIn("net inflow is 0.444444", self.run_case(DUCT, closed, "--strict", status=2).stderr)
        self.whorl(
            "check", "case.json", closed, "--strict", "--set=fluid.boundary_conditions[0].value=[0,1,0]"
        )

    def test_closed_pieces_are_refused_on_any_ranks(self):
        self.mesh(msh([[(x + offset, y, z) for x, y, z in CORNERS] for offset in (0, 5)]))
        for ranks in 1, 2:
            self.assertIn("a separate piece with no outflow", self.refusal(WALLED, ranks=ranks))

    def test_periodic_pairs(self):
        walls = '--set=fluid.boundary_conditions=[{"type": "no_slip", "zone_indices": [3, 4]}]'
        report = self.report(DUCT, walls, '--set=mesh.periodic=[["xmin", 2], ["zmax", "zmin"]]', ranks=2)
        self.assertEqual((report["nodes"], report["periodic_pairs"]), (15 * 6 * 5, 4))
        self.assertIn("they have 1 and 3 faces", self.refusal(DUCT, "--set=mesh.periodic=[[1, 3]]"))
        self.assertIn(
            "no partner",
            self.refusal(DUCT, "--set=mesh.periodic=[[3, 4]]", '--set=mesh.map=["x*(1+y)","y","z"]'),
        )

    def test_bad_usage(self):
        self.assertIn("--order is from 1 to 15", self.refusal(self.mesh(msh(cube())), "--order=0"))
        self.assertIn("settings change a case", self.refusal("m.msh", "--set=fluid.Re=1"))
        self.assertIn("absent.json", self.refusal("absent.json"))
        self.assertIn("not finite", self.refusal(DUCT, '--set=fluid.boundary_conditions[0].value[0]="1/y"'))


class Meshes(Checking):
    def test_a_mirrored_element_is_repaired(self):
        cells = cube(HEX20)
        cells[3] = [(x, y, 2 - z) for x, y, z in cells[3]]
        report = self.report(self.mesh(msh(cells)))
        self.assertEqual((report["nodes"], report["zones"][0]["faces"]), (15**3, 24))
        self.assert_close([report["volume"], report["min_scaled_jacobian"]], [64, 1], 1e-12)

    def test_a_node_pushed_through_the_opposite_face_is_refused(self):
        pushed = msh(cube(HEX20), lambda p: (3, 2.5, 0) if p == (3, 0, 0) else p)
        self.both_refuse(pushed, r"m.msh: element 2 .* tangled .* at \(3, 2, 0\)")

    def test_strong_skew_is_accepted_and_shown(self):
        report = self.report(
            self.mesh(msh(cube(), lambda p: (p[0] + 30 * max(p[1] - 2, 0) * (p[2] == 4), *p[1:])))
        )
        self.assertEqual([entry["element"] for entry in report["worst_elements"][:2]], [7, 8])
        self.assertEqual(report["worst_elements"][0]["position"][1:], [4, 4])
        self.assert_close([report["volume"], report["min_scaled_jacobian"]], [64, 1 / 901], 1e-12)
        self.run_case(WALLED)

    def test_a_fold_between_the_loaders_points_is_found_at_the_cases_order(self):
        fold = {"map": ["x", "y*(1 - 2*exp(-((x - 0.64)/0.05)^2))", "z"], "map_nodes": True}
        case = {**DUCT, "mesh": {**DUCT["mesh"], **fold}}
        pattern = r"element 1 is tangled or collapsed at order 5: its scaled Jacobian is -\S+ at \(0.64"
        self.assertRegex(self.refusal(case), pattern)
        self.assertRegex(self.run_case(case, status=2).stderr, pattern)
        self.whorl("check", "case.json", "--order", 2)

    def test_an_element_folded_onto_its_neighbour_is_refused(self):
        self.both_refuse(msh(cube(), lambda p: (1 if p[0] == 4 else p[0], *p[1:])), "overlaps element")

    def test_faces_that_do_not_conform_are_refused(self):
        large = [(4 + 2 * i, 2 * j, 2 * k) for i, j, k in CORNERS]
        self.both_refuse(
            msh([*cube(), large]), r"element \d near \(4, \d, \d\) has a face that does not conform"
        )
        unshared = [(4 + i, j, k, "apart") for i, j, k in CORNERS]
        self.both_refuse(msh([*cube(), unshared]), r"near \(4, 1, 1\) has a face that does not conform")

    def test_text_as_editors_save_it(self):
        text = msh(cube(), facets=[(3, CORNERS[:4])]).replace(
            "$Nodes", '$PhysicalNames\n1\n2 3 "Bödén 1"\n$EndPhysicalNames\n$Nodes'
        )
        expected = self.report(self.mesh(text))
        self.assertEqual(expected["zones"][1]["name"], "Bödén 1")
        commented = text.replace("$Nodes", "$Comments\nany $Nodes text\n$EndComments\n\n$Nodes")
        for variant in ("\ufeff" + text, commented, text.rstrip()):
            self.assertEqual(self.report(self.mesh(variant)), expected)
        line = text[: text.index("$EndNodes")].count("\n") + 1
        for ending in "\r\n", "\r":
            saved = text.replace("\n", ending)
            self.assertEqual(self.report(self.mesh(saved)), expected)
            self.assertIn(f"line {line}, in", self.refusal(self.mesh(saved.replace("$EndNodes", "7"))))
        self.assertIn(
            "no Gmsh mesh in binary, ASCII or UTF-8", self.refusal(self.mesh(text.encode("utf-16")))
        )

    def test_either_byte_order(self):
        for order in "<>":
            nodes = b"".join(struct.pack(order + "i3d", n + 1, *point) for n, point in enumerate(CORNERS))
            parts = [
                b"$MeshFormat\n2.2 1 8",
                struct.pack(order + "i", 1),
                b"$EndMeshFormat\n$Nodes\n8",
                nodes,
            ]
            parts += [
                b"$EndNodes\n$Elements\n1",
                struct.pack(order + "12i", 5, 1, 0, 1, *range(1, 9)),
                b"$EndElements",
            ]
            self.assert_close([self.report(self.mesh(b"\n".join(parts)))["volume"]], [8], 1e-13)

    def test_groups_that_give_no_zone_get_a_warning(self):
        facets = [(3, CORNERS[:4]), (5, CORNERS[:4]), (6, CORNERS[4:])]
        result = self.whorl("check", self.mesh(msh(cube(), facets=facets)), "--json")
        self.assertEqual([zone["label"] for zone in json.loads(result.stdout)["zones"]], [0, 3])
        self.assertRegex(result.stderr, r"(?s)group 6 .* not on the boundary.*group 5 .* lower number")

    def test_damaged_files(self):
        for old, new, message in [
            ("2.2 0 8", "4 0 8", "line 2, in $MeshFormat: version 4 cannot be read"),
            ("\n27\n", "\n28\n", "$EndNodes comes too early"),
            ("\n27\n", "\n26\n", "in $Nodes: the section should end here"),
            ("\n27\n", "\n99999999999\n", "no room for 99999999999 nodes"),
            ("\n17 2 0 0", "\n17 2,5 0 0", 'line 7, in $Nodes: "2,5" is not a number'),
            ("\n17 2 0 0", "\n17 nan 0 0", "node 17 has a coordinate that is not finite"),
            ("\n17 2 0 0", "\n7 2 0 0", "two nodes have the tag 7"),
            ("\n17 2 0 0", "\n18 2 0 0", "names the node 17, which $Nodes lacks"),
            ("\n1 5 2", "\n1 999 2", "element type 999 is unknown"),
        ]:
            self.assertIn(message, self.refusal(self.mesh(msh(cube()).replace(old, new))))


class OtherCodes(Checking):
    @long_study
    def test_zones_of_any_format_can_be_joined(self):
        for name, pair, walls, faces in [
            ("gmsh/pipe_hex27.msh", ["Inlet", "Outlet"], ["Wall"], 48),
            ("re2/conj_ht.re2", ["v", "O"], ["W"], 4),
            ("neko/lid/lid.nmsh", [1, 2], [3, 4], 36 + 18),
        ]:
            fluid = {"Re": 1, "boundary_conditions": [{"type": "no_slip", "zone_indices": walls}]}
            case = {**WALLED, "mesh_file": str(self.data(name)), "mesh": {"periodic": [pair]}, "fluid": fluid}
            self.assertEqual(self.report(case, "--order=3")["periodic_pairs"], faces)

    def test_every_mesh_is_read(self):
        """Elements, pairs of periodic faces, faces in each zone, and the volume where it is known exactly."""
        facts = {
            "neko/tgv/512.nmsh": (512, 192, [], 512),
            "neko/lid/lid.nmsh": (108, 36, [18] * 4, 3),
            "neko/lid/lid2d.nmsh": (36, 36, [6] * 4, 1),
            "neko/hemi/hemi.nmsh": (2042, 0, [736, 428, 38, 30], None),
            "neko/cylinder/cylinder.nmsh": (1824, 304, [72, 72, 120, 120, 96], None),
            "neko/2d_cylinder/2d_cylinder.nmsh": (722, 25, [18, 24, 26], None),
            "neko/turb_channel/box.nmsh": (5832, 648, [324, 324], 12),
            "neko/rayleigh_benard/box.nmsh": (25, 10, [25, 25], 20.25),
            "neko/advecting_cone/box.nmsh": (225, 255, [], 1.6),
            "neko/test_cylinder/meshes/small_test_cyl.nmsh": (336, 112, [24, 24, 36, 36, 48], 7195.287843),
            "neko/legacy/poisson_128.nmsh": (128, 0, [160], 512),
            "neko/legacy/ext_cyl.nmsh": (1472, 56, [16, 26, 26], 1500 - math.pi / 4),
            "fld/zone_indices_box.nmsh": (1000, 100, [100] * 4, 0.006),
            "re2/hemi.re2": (2042, 0, [736, 428, 38, 30], 378.25893734),
            "re2/ethier.re2": (32, 0, [24], None),
            "re2/lowMach_test.re2": (64, 8, [16], 2),
            "re2/conj_ht.re2": (32, 0, [16, 4, 4], 8),
            "re2/double_shear.re2": (64, 16, [], 1),
            "re2/io_test.re2": (36, 0, [66], 1.9 * 0.81),
            "re2/ext_cyl.re2": (1472, 56, [26, 26, 16], 1500 - math.pi / 4),
            "re2/channel.re2": (64, 8, [128, 16], 1),
            "re2/inside.re2": (288, 96, [96], None),
            "re2/turbChannel.re2": (10368, 864, [1296], 1),
            "re2/turbPipe.re2": (1620, 108, [360], 1.25 * math.pi),
            "re2/pipe_periodic.re2": (7920, 132, [1440], 4.7123429559),
            "re2/tgv.re2": (512, 192, [], 512),
            "re2/cht.re2": (600, 200, [60, 120], 0.2),
            "gmsh/pipe_hex27.msh": (960, 0, [48, 48, 320], None),
            "gmsh/fluid_quad9.msh": (15, 0, [5, 5, 3, 3], None),
            "gmsh/cubeHex.msh": (216, 0, [216], 8),
            "gmsh/squareQuad.msh": (100, 0, [40], 4),
            "gmsh/unstructured_hex.msh": (400, 0, [252], 1),
        }
        for name, (elements, pairs, faces, volume) in facts.items():
            with self.subTest(name):
                report = self.report(self.data(name), "--strict")
                found = (
                    report["elements"],
                    report["periodic_pairs"],
                    [zone["faces"] for zone in report["zones"]],
                )
                self.assertEqual(found, (elements, pairs, faces))
                if volume:
                    self.assert_close([report["volume"]], [volume], relative=1e-6)


if __name__ == "__main__":
    main()
