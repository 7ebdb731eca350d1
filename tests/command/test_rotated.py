"""Periodic sides that differ by a rotation. A sector must give what the whole ring gives."""

import math
import shutil
import struct
import subprocess

import numpy as np
from input_support import InputTest
from numpy.testing import assert_allclose
from results_support import read_fields, read_probes
from support import DEVICE, main

TIGHT = {"absolute_tolerance": 1e-12}
QUARTER = math.pi / 2
# Steady for any viscosity, and alike in each quarter. Its vorticity is -2/3.
SWIRL = "(4/(x^2 + y^2) - 1)/3"
EXACT = [f"-y*{SWIRL} + 0.02*(x^3 - 3*x*y^2)", f"x*{SWIRL} + 0.02*(y^3 - 3*x^2*y)", "0"]
# Neither steady nor free of divergence. `wave` repeats in each quarter too.
WAVE = "(x^4 - 6*x^2*y^2 + y^4 + 3*x*y*(x^2 - y^2))/16"
STIRRED = [f"-y*(0.5 + {WAVE}) + 0.2*x*{WAVE}", f"x*(0.5 + {WAVE}) + 0.2*y*{WAVE}", f"0.3 + {WAVE}"]
DERIVED = ["vorticity_x", "vorticity_z", "du_dx", "dv_dx", "dp_dy", "u*v", "lambda2"]


def condition(kind, *zones, **keys):
    return {"type": kind, "zone_indices": list(zones), **keys}


def flow(mesh, start, conditions, order=3, steps=4, **fluid):
    return {
        "mesh": mesh,
        "time": {"end_time": 0.01 * steps, "timestep": 0.01},
        "numerics": {"polynomial_order": order},
        "output_precision": "double",
        "output_at_end": True,
        "fluid": {
            "mu": 0.05,
            "initial_condition": {"type": "expression", "value": start},
            "boundary_conditions": conditions,
            "velocity_solver": TIGHT,
            "pressure_solver": TIGHT,
            **fluid,
        },
        "simulation_components": [{"type": "field_writer", "fields": DERIVED}],
    }


def annulus(sectors, layers=0, angle=QUARTER, across=2, along=3):
    """So many sectors of 1 < r < 2, whose sides are joined."""
    box = {"x": [1, 2], "y": [0, sectors * angle], "elements": [across, along * sectors]}
    if layers:
        box |= {"z": [0, 1], "elements": [*box["elements"], layers]}
    return {
        "box": box,
        "map": ["x*cos(y)", "x*sin(y)", "z"],
        "map_nodes": True,
        "periodic": [["ymin", "ymax"]],
    }


def square(x, y, layers=0, **keys):
    """A part of the square of side 4 round the axis, in elements of side 1."""
    box = {"x": [x, 2], "y": [y, 2], "elements": [2 - x, 2 - y]}
    if layers:
        box |= {"z": [0, 1], "elements": [*box["elements"], layers]}
    return {"box": box, **keys}


def swirling(mesh, **keys):
    return flow(mesh, EXACT, [condition("expression_velocity", "xmin", "xmax", value=EXACT)], **keys)


def mix(weights, formulas):
    return " + ".join(f"({a:.17g})*({b})" for a, b in zip(weights, formulas, strict=True))


def exact_velocity(x, y):
    swirl = (4 / (x**2 + y**2) - 1) / 3
    return np.array([-y * swirl + 0.02 * (x**3 - 3 * x * y**2), x * swirl + 0.02 * (y**3 - 3 * x**2 * y)])


class SectorTest(InputTest):
    def solve(self, case, *arguments, name="sector", **options):
        """The last field file, with the coordinates first."""
        self.log = self.run_case(case, "--fresh", f"--output={name}", *arguments, **options).stderr
        return self.last_fields(name)

    def last_fields(self, name):
        files = sorted((self.folder / name).glob("field0.f*"))
        first, last = read_fields(files[0])[1], read_fields(files[-1])[1]
        return np.concatenate([first[: len(first) - len(last)], last])

    def assert_part_of(self, part, whole, tolerance=1e-8):
        centres = [fields[:2].mean(axis=2).T for fields in (part, whole)]
        if part.shape[2] == 64:
            centres = [fields[:3].mean(axis=2).T for fields in (part, whole)]
        places = np.linalg.norm(centres[0][:, None] - centres[1], axis=2).argmin(axis=1)
        for n, (own, other) in enumerate(zip(part, whole[:, places], strict=True)):
            assert_allclose(
                own, other, rtol=0, atol=tolerance * max(1, abs(other).max()), err_msg=f"field {n}"
            )

    def compare(self, case, whole_mesh, ranks=(1,), tolerance=1e-8, **more):
        whole = self.solve({**case, "mesh": whole_mesh}, name="whole", change=more)
        self.assertNotIn("rotation", self.log)
        for count in ranks:
            self.assert_part_of(self.solve(case, ranks=count), whole, tolerance)
            self.assertIn("differ by a rotation", self.log)
        return whole


class Flows(SectorTest):
    def test_the_exact_flow_stays(self):
        fields = self.solve(swirling(annulus(1), order=7, steps=10))
        assert_allclose(fields[2:4], exact_velocity(*fields[:2]), atol=2e-6)
        assert_allclose(fields[6], -2 / 3, atol=2e-4)
        self.assertIn("90 degrees about (0, 0, 1) through (0, 0, 0)", self.log)
        self.assertIn("pressure solver: direct", self.log)
        self.assertNotIn("warning", self.log)

    def test_a_heated_rotating_annulus(self):
        forces = [
            {"type": "coriolis", "rotation_vector": [0, 0, 0.5]},
            {"type": "centrifugal", "rotation_vector": [0, 0, 0.5]},
            {"type": "expression", "value": ["-y", "x", 0.2]},
        ]
        walls = [condition("no_slip", "xmin"), condition("outflow", "xmax")]
        case = flow(annulus(1), STIRRED, walls, source_terms=forces)
        case["scalar"] = {
            "Pe": 10,
            "solver": TIGHT,
            "initial_condition": {"type": "expression", "value": WAVE},
        }
        self.compare(case, annulus(4), ranks=(1, 3))
        case["numerics"] |= {"oifs": True}
        self.compare(case, annulus(4), ranks=(2,))

    def test_a_gas_whose_formulas_see_the_flow(self):
        walls = [
            condition("expression_velocity", "xmin", value=["-0.2*nx - 0.3*ny", "-0.2*ny + 0.3*nx", 0]),
            condition("no_slip", "xmax"),
        ]
        drag = {"type": "expression", "value": ["-u*temperature", "-v*temperature", 0], "implicit": True}
        gas = {"low_mach": {"gas_constant": 1, "p0": 1}, "mu": "0.05*temperature + 0.01*(u^2 + v^2)"}
        case = flow(annulus(1), STIRRED, walls, source_terms=[drag], **gas)
        start = {"type": "expression", "value": f"1 + 0.2*{WAVE}"}
        case["scalar"] = {
            "name": "temperature",
            "lambda": 0.1,
            "cp": 3.5,
            "solver": TIGHT,
            "initial_condition": start,
        }
        self.compare(case, annulus(4), ranks=(2,))

    def test_a_model_of_k_and_tau(self):
        walls = [condition("no_slip", "xmin", "xmax")]
        case = flow(annulus(1), STIRRED, walls, mu=0.002, rans={"model": "sst"})
        self.compare(case, annulus(4), ranks=(2,), tolerance=1e-6)

    def test_the_explicit_filter_and_the_dynamic_model(self):
        walls = [condition("no_slip", "xmin", "xmax")]
        terms = [{"type": "explicit_filter", "filter_modes": 1, "filter_weight": 0.1}]
        case = flow(
            annulus(1), STIRRED, walls, full_stress_formulation=True, nut_field="nut", source_terms=terms
        )
        case["simulation_components"] += [{"type": "les_model", "model": "dynamic_smagorinsky"}]
        self.compare(case, annulus(4), ranks=(2,), tolerance=1e-6)
        penalty = {"fluid.source_terms": [{"type": "gradient_jump_penalty"}]}
        self.assertIn(
            "gradient_jump_penalty", self.run_case(case, "--fresh", change=penalty, status=2).stderr
        )

    def test_a_recycled_inlet(self):
        conditions = [
            condition("recycled", "zmin", offset=[0, 0, 0.7], bulk_velocity=0.3),
            condition("no_slip", "xmin", "xmax"),
            condition("outflow", "zmax"),
        ]
        self.compare(
            flow(annulus(1, 2, along=2), STIRRED, conditions, steps=2), annulus(4, 2, along=2), ranks=(2,)
        )

    def test_modelled_walls_and_a_flow_rate(self):
        walls = [
            condition("wall_model", "xmin", model="spalding", h_index=2),
            condition("shear_stress", "xmax", value=[0, 0, 0.1]),
        ]
        ring, sector = ({**annulus(n, 2), "periodic": [["zmin", "zmax"], ["ymax", "ymin"]]} for n in (4, 1))
        start = [f"({part})*(1 + 0.2*sin(2*pi*z))" for part in STIRRED]
        rate = {"direction": 3, "value": 0.4, "use_averaged_flow": True}
        case = flow(sector, start, walls, full_stress_formulation=True, nut_field="nut", flow_rate_force=rate)
        case["simulation_components"] += [
            {"type": "les_model", "model": "wale"},
            {"type": "force_torque", "zone_id": "xmin"},
        ]
        self.compare(case, ring, ranks=(3,), tolerance=1e-6)

    def test_a_quarter_and_a_half_touch_the_axis(self):
        ends = [condition("symmetry", "zmin"), condition("normal_outflow", "zmax")]
        case = flow(square(0, 0, 1, periodic=[["xmin", "ymin"]]), STIRRED, ends)
        case["fluid"]["boundary_conditions"] = [condition("no_slip", "xmax", "ymax"), *ends]
        walls = {"fluid.boundary_conditions.0.zone_indices": [1, 2, 3, 4]}
        self.compare(case, square(-2, -2, 1), ranks=(1, 3), **walls)

        sides = [
            {"name": "left", "where": "(y < 0.1)*(x < 0)"},
            {"name": "right", "where": "(y < 0.1)*(x > 0)"},
        ]
        half = square(-2, 0, zones=sides, periodic=[["left", "right"]])
        start = [f"{STIRRED[0]} + 0.3*x", f"{STIRRED[1]} - 0.3*y", STIRRED[2]]
        self.compare(flow(half, start, [condition("no_slip", 1, 2, 4)]), square(-2, -2), ranks=(2,), **walls)

    def test_a_cell_between_two_axes(self):
        """It has no boundary, and its other two corners are centres of half turns."""
        start = ["sin(pi*y/2) + 0.3*sin(pi*x/2)*cos(pi*y)", "0.3*sin(pi*y/2)*cos(pi*x) - sin(pi*x/2)", 0]
        cell = flow(square(0, 0, periodic=[[1, 3], [2, 4]]), start, [])
        self.compare(cell, square(-2, -2, periodic=[[1, 2], [3, 4]]))

    def test_any_axis_in_any_units(self):
        """The same flow on a mesh that is tilted, moved and a thousand times as large."""
        walls = [condition("no_slip", "xmin", "zmin"), condition("symmetry", "xmax", "zmax")]
        defaults = {"velocity_solver": {}, "pressure_solver": {}}
        plain = self.solve(flow(annulus(1, 2), STIRRED, walls, **defaults), name="plain")
        tilt = np.array([[2, -1, 2], [2, 2, -1], [-1, 2, 2]]) / 3
        mesh = annulus(1, 2)
        mesh["map"] = [f"1000*(3 + {mix(row, mesh['map'])})" for row in tilt]
        start = [mix(row, [v.replace("x", "X").replace("y", "Y") for v in STIRRED]) for row in tilt]
        case = flow(mesh, start, walls, mu=50, **defaults)
        back = [f"{axis}/1000 - 3" for axis in "xyz"]
        case["definitions"] = [{"name": name, "value": mix(tilt[:, n], back)} for n, name in enumerate("XY")]
        case["time"] = {"end_time": 40, "timestep": 10}
        for precision in "double", "single":
            tilted = self.solve(case, change={"numerics.precision": precision}, ranks=2)
            assert_allclose(np.einsum("ij,ien->jen", tilt, tilted[3:6]), plain[3:6], atol=1e-4)
            self.assertIn("about (0.666667, -0.333333, 0.666667)", self.log)

    def test_a_stiff_velocity_needs_few_iterations(self):
        case = swirling(annulus(1, across=4, along=4), order=7, steps=8, mu=1000, velocity_solver={})
        case["fluid"]["initial_condition"]["value"] = STIRRED
        self.solve(case, ranks=2)
        self.assertIn("velocity solver: direct", self.log)
        self.assertLessEqual(self.table("sector/history.csv")["velocity_iterations"][-1], 6)

    def test_a_screw(self):
        """A twisted duct, of which one quarter turn stands for all four."""

        def duct(quarters):
            box = {"x": [-1.5, 1.5], "y": [-1, 1], "z": [0, 2 * quarters], "elements": [2, 2, 2 * quarters]}
            twist = ["x*cos(z*pi/4) - y*sin(z*pi/4)", "x*sin(z*pi/4) + y*cos(z*pi/4)", "z"]
            return {"box": {**box, "periodic": [False, False, True]}, "map": twist, "map_nodes": True}

        start = [
            "0.3*cos(z*pi/4) - 0.1*y",
            "0.3*sin(z*pi/4) + 0.1*x",
            "1 + 0.2*(x*cos(z*pi/4) + y*sin(z*pi/4))",
        ]
        case = flow(duct(1), start, [condition("no_slip", 1, 2, 3, 4)], steps=2)
        self.compare(case, duct(4), ranks=(2,))
        self.assertIn("and by 2 along that axis", self.log)

    def test_a_thin_sector_of_one_element(self):
        thin = swirling(annulus(1, angle=0.02, along=1), order=7)
        couette = [f"-y*{SWIRL}", f"x*{SWIRL}", 0]
        thin["fluid"]["initial_condition"]["value"] = thin["fluid"]["boundary_conditions"][0]["value"] = (
            couette
        )
        x, y, *fields = self.solve(thin, change={"time.timestep": 1e-4, "time.end_time": 1e-3})
        assert_allclose(fields[:2], np.array([-y, x]) * (4 / (x**2 + y**2) - 1) / 3, atol=1e-6)
        self.assertNotIn("warning", self.log)

        far = {
            **annulus(1, angle=0.001, along=1),
            "box": {"x": [1000, 1001], "y": [0, 0.001], "elements": [1, 1]},
        }
        case = flow(far, [0, 0, 0], [condition("no_slip", 1, 2)], steps=0)
        self.assertNotIn("rotation", self.run_case(case, "--fresh").stderr)
        self.assertIn(
            "rotation of 0.05729", self.run_case(case, "--fresh", change={"fluid.cyclic": True}).stderr
        )


class Results(SectorTest):
    def test_probes_integrals_and_statistics(self):
        points = [1.5, 0, 0, 0, 1.3, 0, 0.01, 1.9, 0, 1.2, 0.05, 0]
        case = swirling(annulus(1))
        case["fluid"]["initial_condition"]["value"] = STIRRED
        case["simulation_components"] = [
            {
                "type": "probes",
                "fields": ["u", "v", "du_dy", "dp_dx"],
                "points": [{"type": "points", "coordinates": points}],
                "output_file": "probes.csv",
            },
            {"type": "integrals", "fields": ["x*v - y*u", "enstrophy"], "mean": True},
            {"type": "force_torque", "zone_id": "xmin"},
            {"type": "fluid_stats", "set_of_stats": "full", "output_filename": "means"},
            {"type": "statistics", "avg_direction": "around_z", "output_filename": "rings"},
        ]
        self.compare(case, annulus(4), ranks=(3,))
        probes, means = [], []
        for name in "sector", "whole":
            probes.append(read_probes(self.folder / name / "probes.csv")[3])
            means.append(read_fields(min((self.folder / name).glob("means*.f0*")))[1])
        assert_allclose(*probes, atol=1e-8)
        self.assert_part_of(*means)
        for file in "integrals.csv", "rings.csv":
            for name, values in self.table(f"whole/{file}").items():
                assert_allclose(self.table(f"sector/{file}")[name], values, atol=1e-8, err_msg=name)
        torques = [
            name
            for name in self.table("whole/force_torque_xmin.csv")
            if "torque" in name and name.endswith("z")
        ]
        self.assertTrue(torques)
        for name in torques:
            whole = self.table("whole/force_torque_xmin.csv")[name]
            assert_allclose(4 * np.array(self.table("sector/force_torque_xmin.csv")[name]), whole, atol=1e-8)

    def test_resumes_and_starts_from_its_files(self):
        walls = [condition("no_slip", "xmin"), condition("normal_outflow", "xmax")]
        case = flow(annulus(1), STIRRED, walls, steps=6) | {"output_checkpoints": True}
        straight = self.solve(case, ranks=2)
        self.solve(case, "--steps=3", name="parts", ranks=2)
        checkpoint = shutil.copy(
            max((self.folder / "parts").glob("checkpoint*.h5")), self.folder / "middle.h5"
        )
        self.run_case(case, "--output=parts", ranks=2)
        np.testing.assert_array_equal(self.last_fields("parts"), straight)

        last = max((self.folder / "sector").glob("checkpoint*.h5"))
        self.whorl("post", "case.json", last, "--output=post", "--device", DEVICE, ranks=3)
        assert_allclose(self.last_fields("post"), straight, atol=1e-10)
        restarted = self.solve(case | {"restart_file": str(checkpoint)}, name="again", ranks=3)
        self.assertNotIn("another mesh", self.log)
        assert_allclose(restarted[2:4], straight[2:4], atol=1e-3)

    def test_a_steady_state(self):
        case = swirling(annulus(1), order=7, mu=1, velocity_solver={}, pressure_solver={})
        case["fluid"]["initial_condition"]["value"] = [0, 0, 0]
        self.whorl("steady", self.case_file(case | {"time": {}}), "--output=steady", "--device", DEVICE)
        fields = self.last_fields("steady")
        assert_allclose(fields[2:4], exact_velocity(*fields[:2]), atol=2e-5)
        refusal = self.whorl("stability", "case.json", "--output=modes", "--device", DEVICE, status=2).stderr
        self.assertIn("whorl stability does not work with periodic sides that differ by a rotation", refusal)


def quadrant():
    """The corners of 2 x 2 elements on [0, 2]^2, and the pairs of their periodic faces."""
    cells = [(i, j) for j in range(2) for i in range(2)]
    corners = [[(i + a, j + b) for a, b in [(0, 0), (1, 0), (1, 1), (0, 1)]] for i, j in cells]
    return corners, [(0, "south", 0, "west"), (1, "south", 2, "west")]


def as_re2(corners, pairs):
    face = {"south": 1, "west": 4}
    data = f"#v002{4:9}  2{4:9}".ljust(80).encode() + struct.pack("<f", 6.54321)
    data += b"".join(struct.pack("<9d", 0, *np.transpose(element).ravel()) for element in corners)
    data += struct.pack("<2d", 0, 2 * len(pairs))
    for e, f, other, g in pairs + [pair[2:] + pair[:2] for pair in pairs]:
        data += struct.pack("<7d8s", e + 1, face[f], other + 1, face[g], 0, 0, 0, b"P".ljust(8))
    return data


def as_nmsh(corners, pairs):
    face = {"south": 3, "west": 1}
    data = struct.pack("<2i", 4, 2)
    for e, element in enumerate(corners):
        data += struct.pack("<i", e + 1) + b"".join(
            struct.pack("<i3d", 1 + x + 3 * y, x, y, 0) for x, y in element
        )
    data += struct.pack("<i", 2 * len(pairs))
    for e, f, other, g in pairs + [pair[2:] + pair[:2] for pair in pairs]:
        data += struct.pack("<9i", e + 1, face[f], other + 1, face[g], 0, 0, 0, 0, 5)
    return data + struct.pack("<i", 0)


GEO = """
Point(1) = {0, 0, 0}; Point(2) = {2, 0, 0}; Point(3) = {2, 2, 0}; Point(4) = {0, 2, 0};
Line(1) = {1, 2}; Line(2) = {2, 3}; Line(3) = {3, 4}; Line(4) = {1, 4};
Curve Loop(1) = {1, 2, 3, -4}; Plane Surface(1) = {1};
Transfinite Curve{1:4} = 3; Transfinite Surface{1}; Recombine Surface{1};
Periodic Curve{4} = {1} Rotate{{0, 0, 1}, {0, 0, 0}, Pi/2};
Physical Surface(1) = {1};
"""


class Meshes(SectorTest):
    def energy(self, mesh, *zones, ranks=1, **keys):
        case = flow(mesh, STIRRED, [condition("no_slip", *zones)], steps=2) | keys
        case["simulation_components"] = [{"type": "integrals", "fields": ["enstrophy"], "mean": True}]
        self.solve(case, ranks=ranks)
        return self.table("sector/integrals.csv")["enstrophy"][-1]

    def test_records_of_files_and_one_zone(self):
        whole = self.energy(square(-2, -2), 1, 2, 3, 4)
        for name, content in ("quarter.re2", as_re2(*quadrant())), ("quarter.nmsh", as_nmsh(*quadrant())):
            self.assertAlmostEqual(self.energy({}, 0, mesh_file=self.write(name, content), ranks=2), whole, 8)
        both = square(0, 0, zones=[{"name": "sides", "where": "x*y < 0.01"}], periodic=[["sides", "sides"]])
        self.assertAlmostEqual(self.energy(both, 2, 4), whole, 8)
        coarse = {"box": {"x": [0, 2], "y": [0, 2], "elements": [1, 1]}, "periodic": [[1, 3]], "refine": 2}
        self.assertAlmostEqual(self.energy(coarse, 2, 4, ranks=3), whole, 8)
        deep = {"extrude": {"z": [0, 1], "layers": 1, "periodic": True}}
        self.assertAlmostEqual(self.energy(deep, 0, mesh_file="quarter.re2"), whole, 8)

    def test_gmsh(self):
        if not shutil.which("gmsh"):
            self.skipTest("gmsh is not installed")
        whole = self.energy(square(-2, -2), 1, 2, 3, 4)
        for groups in "", "Physical Curve(2) = {1, 4};":
            line = ["gmsh", "-2", self.write("quarter.geo", GEO + groups + "\n")]
            subprocess.run(line, cwd=self.folder, check=True, capture_output=True, timeout=60)
            self.assertAlmostEqual(self.energy({}, 0, mesh_file="quarter.msh"), whole, 8)

    def test_sides_that_nearly_match_are_moved(self):
        mesh = annulus(1) | {
            "map": ["x*cos(y)", "x*sin(y) + 0.01*(y > 1.5)*(abs(x - 1.5) < 0.1)", "z"],
            "map_nodes": False,
        }
        x, y, *_ = self.solve(flow(mesh, [0, 0, 0], [condition("no_slip", 1, 2)], steps=0))
        self.assertIn("only nearly match", self.log)
        assert_allclose(np.diff(np.sort(x[y < 0.01])), np.diff(np.sort(y[x < 0.01])), atol=1e-9)

    def test_the_sample_sector(self):
        case = swirling({}, order=7, cyclic=True) | {"mesh_file": str(self.data("physics/made/sector.re2"))}
        fields = self.solve(
            case, change={"fluid.boundary_conditions.0.zone_indices": ["v"], "mesh.dimension": 2}
        )
        assert_allclose(fields[2:4], exact_velocity(*fields[:2]), atol=2e-6)

    def test_what_does_not_rotate_is_refused(self):
        case = swirling(annulus(1)) | {"scalar": {"Pe": 1}}
        sponge = {"type": "sponge", "fringe": 1, "amplitudes": [1, 2, 2], "baseflow": {"value": [0, 0, 0]}}
        for source, cause in [
            ({"type": "constant", "values": [1, 0, 0]}, "the vector must rotate"),
            ({"type": "expression", "value": ["-u", "-2*v", 0]}, "the vector must rotate"),
            ({"type": "centrifugal", "rotation_vector": [1, 0, 0]}, "the vector must rotate"),
            ({"type": "coriolis", "rotation_vector": [0, 1, 1]}, "must act alike all round"),
            ({"type": "boussinesq", "g": [0, -1, 0], "reference_value": 1}, "must act alike all round"),
            (sponge, "must act alike all round"),
        ]:
            terms = [{"type": "hpfrt", "filter_weight": 1, "filter_modes": 1}, source]
            self.refuses(f"source_terms[1]: {cause}", {"fluid.source_terms": terms}, case=case)
        for conductivity in "1 + u^2", "2 + mean(v)":
            change = {"scalar": {"lambda": conductivity}}
            self.refuses("scalar.lambda: must not change if the flow is rotated", change, case=case)
        lid = {"fluid.boundary_conditions.0.value": [1, 0, 0]}
        self.refuses("boundary_conditions[0]: the vector must rotate", lid, case=case, ranks=2)
        eddies = condition(
            "synthetic_eddies", 1, 2, value=["x", "y", 0], stresses=[1, 1, 1, 0, 0, 0], size=0.5
        )
        self.refuses("eddies do not repeat", {"fluid.boundary_conditions": [eddies]}, case=case)
        rate = {"fluid.flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True}}
        self.refuses("flow_rate_force.direction: must be the axis", rate, case=case)
        self.refuses("axisymmetric: does not go with", {"mesh.axisymmetric": True}, case=case)
        cube = square(0, 0, 2, periodic=[["xmin", "ymin"], ["xmax", "zmax"]])
        cube["box"]["z"] = [0, 2]
        self.refuses("all such axes must be parallel", {"mesh": cube}, case=case)


class Solids(SectorTest):
    def test_a_heated_shell(self):
        shell = {"regions": [{"name": "shell", "where": "x^2 + y^2 > 2.7"}], "solid": ["shell"]}
        for layers in (0, 1):
            walls = [condition("no_slip", "xmin", "shell", *["zmin", "zmax"] * layers)]
            case = flow(
                annulus(1, layers, across=3) | shell, [*STIRRED[:2], STIRRED[2] if layers else "0"], walls
            )
            case["simulation_components"][0]["fields"] = [*DERIVED, "s*du_dy", "ds_dz"]
            case["scalar"] = {
                "Pe": 10,
                "solver": TIGHT,
                "initial_condition": {"type": "expression", "value": WAVE},
                "solids": [{"regions": ["shell"], "lambda": 5, "rho": 2, "source": f"1 + {WAVE}"}],
            }
            with self.subTest(layers=layers):
                self.compare(case, annulus(4, layers, across=3) | shell, ranks=(1, 2))


if __name__ == "__main__":
    main()
