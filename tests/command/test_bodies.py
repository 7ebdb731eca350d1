"""Bodies from STL files: their inside, the implicit penalty, and the force on each."""

import copy
import itertools
import json
import math
import random
import struct

from search_support import AXIS, SearchTest, start, walls
from support import DEVICE, long_study, main

OUTLET = {"type": "outflow", "zone_indices": ["xmax"]}
SLIP = {"type": "symmetry", "zone_indices": ["ymin", "ymax"]}
LOBATTO = [(0, 1 / 12), (0.5 - 0.05**0.5, 5 / 12), (0.5 + 0.05**0.5, 5 / 12), (1, 1 / 12)]
TERM = "fluid.source_terms[0]"


def block(low, high, cuts=1):
    """Triangles that face out, side after side from the lower one along x."""
    triangles = []
    for axis, end, i, j in itertools.product(range(3), (0, 1), range(cuts), range(cuts)):
        quad = []
        for a, b in ((0, 0), (1, 0), (1, 1), (0, 1))[:: 1 if end else -1]:
            share = {axis: end, (axis + 1) % 3: (i + a) / cuts, (axis + 2) % 3: (j + b) / cuts}
            quad.append([low[d] * (1 - share[d]) + high[d] * share[d] for d in range(3)])
        triangles += [quad[:3], [quad[0], *quad[2:]]]
    return triangles


def cube(low, high, cuts=1):
    return block([low] * 3, [high] * 3, cuts)


def flipped(triangles, share=1.0):
    dice = random.Random(1)
    return [t[::-1] if dice.random() < share else t for t in triangles]


def loosened(triangles, gap=1e-6):
    dice = random.Random(2)
    return [[[x + gap * dice.random() for x in c] for c in t] for t in triangles]


def patched(low, high):
    """A cube whose sides meet in T-junctions."""
    return cube(low, high, 2)[:16] + cube(low, high, 3)[36:]


def within(point, low, high):
    return all(low <= x <= high for x in point)


def surface(name="body.stl", **keys):
    return {"type": "boundary_mesh", "name": name, **keys}


def brinkman(rate, *objects, outside=0, **keys):
    rates = {"limits": [outside, rate], **keys}
    return {"type": "brinkman", "brinkman": rates, "objects": list(objects) or [surface()]}


def inflow(speed):
    return {"type": "expression_velocity", "zone_indices": ["xmin"], "value": [speed, 0, 0]}


# In a frozen unit flow at the rate 1, the force is the integral of the indicator, and the torque its moment.
FROZEN = {
    "mesh": {"box": {"x": [0, 1], "y": [0, 1], "z": [0, 1], "elements": [6] * 3, "periodic": [True] * 3}},
    "numerics": {"polynomial_order": 3},
    "time": {"end_time": 0.01, "timestep": 0.01},
    "fluid": {"mu": 1, "freeze": True, "initial_condition": start(1, 0, 0), "source_terms": [brinkman(1)]},
}
NODES = [((e + x) / 6 % 1, w / 6) for e in range(6) for x, w in LOBATTO]

STREAM = {
    "mesh": {"box": {"x": [-2, 4], "y": [-2, 2], "elements": [8, 6]}},
    "numerics": {"polynomial_order": 5},
    "time": {"end_time": 2},
    "fluid": {
        "Re": 20,
        "initial_condition": start(1, 0, 0),
        "boundary_conditions": [inflow(1), OUTLET, SLIP],
        "source_terms": [brinkman(1e8)],
    },
}


class Bodies(SearchTest):
    def write(self, triangles, name="body.stl", text=False):
        if text:
            corners = ("".join("\tVERTEX {!r} {!r} {!r}\r\n".format(*c) for c in t) for t in triangles)
            facets = [f"facet normal nan 0 0\r\n outer  loop\r\n{c}endloop\r\nendfacet\r\n" for c in corners]
            parts = (f"solid a b\r\n{''.join(part)}endsolid a b\r\n" for part in (facets[:3], facets[3:]))
            data = "".join(parts).encode()
        else:
            records = (struct.pack("<12x9f2x", *itertools.chain(*t)) for t in triangles)
            data = struct.pack("<80sI", b"solid, yet binary", len(triangles)) + b"".join(records)
        (self.folder / name).write_bytes(data)

    def forces(self, case, name="body", **options):
        self.run_case(case, "--fresh", "--strict", **options)
        return self.table(f"force_torque_{name}.csv")

    def assert_indicates(self, indicator, name="body", table=None):
        table = table or self.table(f"force_torque_{name}.csv")
        sums = [0.0] * 3
        for (x, a), (y, b), (z, c) in itertools.product(NODES, repeat=3):
            weight = a * b * c * indicator((x, y, z))
            sums = [sums[0] + weight, sums[1] + weight * z, sums[2] - weight * y]
        self.assert_close(
            [table[key][-1] for key in ("force_x", "torque_y", "torque_z")], sums, relative=1e-5
        )

    def assert_holds(self, triangles, indicator, text=False, **options):
        self.write(triangles, text=text)
        self.assert_indicates(indicator, table=self.forces(FROZEN, **options))


class Inside(Bodies):
    def test_nodes_on_the_surface_are_inside(self):
        for text in (False, True):
            self.assert_holds(
                cube(1 / 6, 5 / 6), lambda p: within(p, 0.166, 0.834), text=text, ranks=1 + text
            )

    def test_flipped_triangles_and_holes(self):
        whole = cube(0.1, 0.8, 4)
        holes = [t for n, t in enumerate(whole) if n % 23]
        for triangles in flipped(whole), flipped(holes, 0.5), flipped(whole[32:], 0.3):
            self.assert_holds(triangles, lambda p: within(p, 0.1, 0.8))

    def test_triangles_that_share_no_corners(self):
        self.assert_holds(flipped(loosened(cube(0.1, 0.8, 2)), 0.5), lambda p: within(p, 0.1, 0.8))

    def test_a_cavity_with_an_island(self):
        shells = cube(0.03, 0.97, 3), flipped(cube(0.2, 0.8, 3)), cube(0.4, 0.6, 3)
        for share in (0, 1, 0.2):
            triangles = flipped(shells[0] + shells[1], share) + flipped(shells[2], share)
            self.assert_holds(
                triangles, lambda p: within(p, 0.03, 0.97) - within(p, 0.2, 0.8) + within(p, 0.4, 0.6)
            )

    def test_shells_that_overlap_or_touch(self):
        triangles = cube(0.1, 0.6) + flipped(cube(0.4, 0.9)) + cube(0.2, 0.35)
        self.assert_holds(triangles, lambda p: within(p, 0.1, 0.6) or within(p, 0.4, 0.9))
        triangles = block([0.1] * 3, [0.4, 0.8, 0.8], 2) + block([0.4, 0.1, 0.1], [0.8] * 3, 2)
        self.assert_holds(triangles, lambda p: within(p, 0.1, 0.8))

    def assert_each_holds(self, *bodies):
        """One run takes them all, each in a term of its own."""
        for n, (triangles, _) in enumerate(bodies):
            self.write(triangles, f"b{n}.stl")
        terms = [brinkman(1, surface(f"b{n}.stl")) for n in range(len(bodies))]
        self.forces(FROZEN, "b0", change={"fluid.source_terms": terms})
        for n, (_, indicator) in enumerate(bodies):
            with self.subTest(body=n):
                self.assert_indicates(indicator, f"b{n}")

    def test_one_of_two_shells_is_inside_out(self):
        half = block([0.1] * 3, [0.45, 0.8, 0.8], 3)
        mirrored = [[[0.45 if x == 0.45 else 0.9 - x, y, z] for x, y, z in t] for t in half]
        bricks = []
        for n, spans in enumerate(itertools.product([(0.1, 0.4), (0.4, 0.8)], repeat=3)):
            bricks += flipped(block(*zip(*spans, strict=True)), n == 5)
        on_an_edge = block([0.1] * 3, [0.4, 0.4, 0.8]) + flipped(block([0.4, 0.4, 0.1], [0.8] * 3))
        self.assert_each_holds(
            (half + mirrored, lambda p: within(p, 0.1, 0.8)),
            (loosened(half + mirrored), lambda p: within(p, 0.1, 0.8)),
            (bricks, lambda p: within(p, 0.1, 0.8)),
            (on_an_edge, lambda p: within(p, 0.1, 0.8) and (p[0] < 0.4) == (p[1] < 0.4)),
            (
                patched(0.1, 0.4) + flipped(patched(0.6, 0.9)),
                lambda p: within(p, 0.1, 0.4) or within(p, 0.6, 0.9),
            ),
            (
                loosened(cube(0.1, 0.6) + flipped(cube(0.4, 0.9))),
                lambda p: within(p, 0.1, 0.6) or within(p, 0.4, 0.9),
            ),
        )

    def test_cavities_in_overlapping_loose_and_flipped_shells(self):
        both, cavity = cube(0.03, 0.8) + cube(0.1, 0.97), flipped(cube(0.2, 0.75))

        def hollow(p):
            return (within(p, 0.03, 0.8) or within(p, 0.1, 0.97)) and not within(p, 0.2, 0.75)

        self.assert_each_holds(
            (both + cavity, hollow),
            (flipped(both + cavity + cube(0.4, 0.6)), lambda p: hollow(p) or within(p, 0.4, 0.6)),
            (both + loosened(cavity), hollow),
            (both + cavity + cube(0.6, 0.9), lambda p: hollow(p) or within(p, 0.6, 0.9)),
            (flipped(cube(0.1, 0.9, 6) + cube(0.3, 0.7, 6), 0.26), lambda p: within(p, 0.1, 0.9)),
        )

    def test_a_text_in_map_coordinates_with_any_name(self):
        self.write(block([5e5, 5.4e6, 100], [5e5 + 7, 5.4e6 + 7, 107]), text=True)
        path = self.folder / "body.stl"
        first, second = path.read_bytes().split(b"\nsolid a b\r\n")
        first = first.replace(b"a b", b"my facet model endsolid", 1)
        path.write_bytes(first + b"\nsolid facet " + second.replace(b"\r\n", b" "))
        fit = {"type": "bounding_box", "box_min": [0.13] * 3, "box_max": [0.83] * 3}
        self.forces(FROZEN, change={TERM: brinkman(1, surface(mesh_transform=fit))})
        self.assert_indicates(lambda p: within(p, 0.13, 0.83))

    def test_with_swapped_limits_the_body_is_round_the_objects(self):
        self.write(cube(0.1, 0.6))
        self.write(cube(0.4, 0.9), "second.stl")
        change = {TERM: brinkman(0, surface(), surface("second.stl"), outside=1)}
        self.forces(FROZEN, change=change)
        self.assert_indicates(lambda p: not within(p, 0.1, 0.6) and not within(p, 0.4, 0.9))
        self.assertEqual(self.names("force_torque_second*"), [])
        change["simulation_components"] = [{"type": "force_torque", "body": 2}]
        self.assertIn("the force on the first", self.run_case(FROZEN, change=change, status=2).stderr)

    def test_a_fitted_body_with_a_smooth_step(self):
        def indicator(point, high):
            gap = math.hypot(*(max(0.3 - x, x - top, 0) for x, top in zip(point, high, strict=True)))
            t = max(0, 1 - gap / 0.15)
            smooth = t**3 * (6 * t * t - 15 * t + 10)
            return smooth * 1.25 / (0.25 + smooth)

        self.write(block([-50, 3, 7], [-40, 23, 27]))
        fit = {"type": "bounding_box", "box_min": [0.3] * 3, "box_max": [0.8, 0.7, 0.8]}
        for keeps, high in (True, (0.5, 0.7, 0.7)), (False, (0.8, 0.7, 0.8)):
            body = surface(
                distance_transform={"type": "smooth_step", "value": 0.15},
                mesh_transform=fit | {"keep_aspect_ratio": keeps},
                cache=True,
                cache_file="unused",
            )
            self.forces(FROZEN, change={TERM: brinkman(1, body, penalty=0.25)})
            self.assert_indicates(lambda p, high=high: indicator(p, high))

    def test_each_body_has_its_force(self):
        self.write(cube(0.1, 0.6))
        self.write(cube(0.5, 0.8), "grown.stl")
        grown = surface("grown.stl", distance_transform={"type": "step", "value": 0.1})
        self.forces(FROZEN, change={TERM: brinkman(1, surface(), grown)}, ranks=3)
        self.assert_indicates(lambda p: within(p, 0.1, 0.6))
        self.assert_indicates(
            lambda p: math.hypot(*(max(0.5 - x, x - 0.8, 0) for x in p)) <= 0.1 and not within(p, 0.1, 0.6),
            "grown",
        )

    def test_a_cylinder_of_any_slenderness_and_an_empty_zone(self):
        def rod(middle, axis, length):
            start, end = (
                [m + side * length * a for m, a in zip(middle, axis, strict=True)] for side in (-1, 1)
            )
            zone = {"name": "rod", "geometry": "cylinder", "start": start, "end": end, "radius": 0.3}
            term = brinkman(1, {"type": "point_zone", "name": "rod"})
            force = {"type": "force_torque", "body": "rod"}
            return {"point_zones": [zone], TERM: term, "simulation_components": [force]}

        for axis in (0, 0, 1), (2 / 7, -3 / 7, 6 / 7):
            table = self.forces(FROZEN, "rod", change=rod((0.5, 0.5, 0.5), axis, 1e8))

            def inside(point, axis=axis):
                d = [x - 0.5 for x in point]
                return sum(x * x for x in d) - sum(x * a for x, a in zip(d, axis, strict=True)) ** 2 <= 0.09

            self.assert_indicates(inside, table=table)
        log = self.run_case(FROZEN, "--fresh", change=rod((5, 5, 5), (1, 0, 0), 1)).stderr
        self.assertIn("the point zone rod holds no node", log)

    def test_the_filter_spreads_a_slab(self):
        """The weight of a cosine falls by 1 + (k r)^2."""
        self.write(block([-1, 0.25, -1], [2, 0.75, 1]))
        case = copy.deepcopy(FROZEN)
        case["mesh"]["box"] = {"x": [0, 1], "y": [0, 1], "elements": [1, 16], "periodic": [True, True]}
        case["numerics"]["polynomial_order"] = 7
        case["fluid"]["initial_condition"] = start(1, "cos(2*pi*y)", 0)
        case["fluid"]["source_terms"] = [brinkman(1, penalty=1e12)]
        plain = self.forces(case)
        smooth = self.forces(case, change={f"{TERM}.filter": {"type": "PDE", "radius": 0.1}}, ranks=2)
        self.assert_close(smooth["force_x"], plain["force_x"], relative=1e-9)
        self.assert_close(
            smooth["force_y"], [plain["force_y"][0] / (1 + (0.2 * math.pi) ** 2)], relative=1e-8
        )

    def test_the_sample_surfaces(self):
        box = {"x": [-0.6, 0.6], "y": [-0.61, 0.6], "z": [-0.6, 0.62], "elements": [9, 10, 11]}
        for name, volume in ("sphere", 0.5190926), ("tetrahedron", 1 / 3):
            path = str(self.data(f"physics/made/{name}.stl"))
            change = {TERM: brinkman(1, surface(path)), "mesh.box": box | {"periodic": [True] * 3}}
            self.assert_close(self.forces(FROZEN, name, change=change)["force_x"], [volume], relative=0.02)


class Faults(Bodies):
    def assert_refused(self, message, case=FROZEN, **options):
        self.assertRegex(self.run_case(case, "--fresh", status=2, **options).stderr, message)

    def test_an_open_surface_is_refused_with_the_place(self):
        self.write(cube(0.1, 0.8)[:2])
        self.assert_refused(
            r"objects\[0\].name: body.stl: the surface is open at \(0.1, .*too widely", ranks=2
        )
        self.assertIn("the surface is open at", self.whorl("check", "case.json", status=2).stderr)
        self.write(block([-0.2, -0.2, 0], [0.2, 0.2, 9], 3)[:72])
        self.assert_refused("open at .*just where the mesh meets it", STREAM)

    def test_an_inside_in_doubt_is_refused_with_the_place(self):
        left, right = block([0.1] * 3, [0.4, 0.8, 0.8]), block([0.4, 0.1, 0.1], [0.8] * 3)
        crossed = [[[x, y, 0.5 + (z - 0.5) * (0.8 - 2 * x)] for x, y, z in t] for t in cube(0.1, 0.9, 4)]
        for triangles, message in [
            (flipped(cube(0.1, 0.9, 4) + cube(0.3, 0.7, 4), 0.5), r"doubt at \(0.[3-7].*if it is a cavity"),
            (left + flipped(left), r"doubt at \(0.*back to back"),
            (crossed, r"doubt at \(0.[1-4].*inside out"),
            (left + flipped(right[:1]) + right[1:], r"open at \(0.4, .*opposite ways"),
        ]:
            self.write(triangles)
            self.assert_refused(message)

    def test_bad_files(self):
        self.assert_refused(r"objects\[0\].name: cannot open body.stl")
        self.write(cube(0, 1))
        binary = (self.folder / "body.stl").read_bytes()
        self.write(cube(0, 1), text=True)
        text = (self.folder / "body.stl").read_bytes()
        for data, message in [
            (binary[:-1], "of 12 triangles has 684 bytes, but this has 683"),
            (binary[:-6] + struct.pack("<f2x", math.inf), "triangle 12: a corner is not finite"),
            (binary[:84] + bytes(600), "no triangle has an area"),
            (text.replace(b"1.0", b"1,0", 1), "line 4: expected a finite number, but found 1,0"),
            (text[: text.rindex(b"endsolid")], "expected facet or endsolid, but found the end"),
            (b"solid\nendsolid\n", "has no triangles"),
            (b"v 0 0 0\n", "is no STL file"),
        ]:
            (self.folder / "body.stl").write_bytes(data)
            self.assert_refused(message)

    def test_bad_keys(self):
        self.write(cube(2, 3))
        self.assertIn("body.stl holds no node", self.run_case(FROZEN).stderr)
        for key, value, message in [
            (f"{TERM}.objects[0].distance_transform.type", "smooth_step", "needs a positive width"),
            (f"{TERM}.objects[0].mesh_transform.type", "bounding_box", "needs box_min"),
            (f"{TERM}.objects[0].distance_transform.value", -1, "must not be negative"),
            ("mesh.motion.displacement", ["t", 0, 0], "a mesh that moves does not go with brinkman"),
            ("fluid.rans.model", "sst", "brinkman does not go with case.fluid.rans"),
            (f"{TERM}.filter.type", "PDE", "filter.radius: this key is required"),
            ("simulation_components", [{"type": "force_torque", "body": 2}], "none of the 1 objects"),
        ]:
            self.assert_refused(message, change={key: value})


class Penalty(Bodies):
    def test_a_channel_between_two_bodies(self):
        """Steps of 50 over the rate reach the exact flow, whose walls slip by sqrt(nu/rate)."""
        self.write(block([-1, 1, -1], [2, 3, 1]) + block([-1, -3, -1], [2, -1, 1]))
        case = {
            "mesh": {"box": {"x": [0, 1], "y": [-2, 2], "elements": [1, 32], "periodic": [True, True]}},
            "time": {"end_time": 20, "timestep": 0.5},
            "fluid": {
                "mu": 2,
                "rho": 2,
                "advection": False,
                "source_terms": [brinkman(100), {"type": "constant", "values": [1, 0, 0]}],
            },
            "simulation_components": [{"type": "integrals", "formulas": [{"name": "u", "value": "u"}]}],
        }
        self.run_case(case)
        self.assert_close(self.table("force_torque_body.csv")["force_x"][-1:], [2 * 4], relative=1e-5)
        self.assert_close(self.table("integrals.csv")["u"][-1:], [2 / 3 + 0.2 + 0.02 + 0.04], relative=0.01)

    def test_the_force_is_the_momentum_that_is_lost(self):
        self.write(block([-0.5, -0.3, -1], [0.4, 0.5, 1]))
        case = copy.deepcopy(STREAM) | {"time": {"end_time": 0.1, "timestep": 0.01}}
        case["mesh"]["box"]["periodic"] = [True, True]
        case["numerics"]["time_order"] = 1
        case["fluid"] = {"mu": 0.1, "rho": 3, "advection": False, "initial_condition": start(1, 0, 0)}
        case["fluid"]["velocity_solver"] = {"absolute_tolerance": 1e-9}
        case["simulation_components"] = [{"type": "integrals", "formulas": [{"name": "u", "value": "3*u"}]}]
        for term in brinkman(10), brinkman(1e8):
            case["fluid"]["source_terms"] = [term]
            force, momentum = self.forces(case)["force_x"], self.table("integrals.csv")["u"]
            lost = [(a - b) / 0.01 for a, b in itertools.pairwise([72, *momentum[-10:]])]
            self.assert_close(force, lost, relative=1e-6)

    def test_no_rate_limits_the_step_or_lets_fluid_through(self):
        self.write(block([-0.5, -0.5, -1], [0.5, 0.5, 1]))
        formulas = [{"name": "flux", "value": "u"}, {"name": "in", "value": "abs(u)*(hypot(x,y)<0.4)"}]
        case = STREAM | {"simulation_components": [{"type": "integrals", "formulas": formulas}]}
        drag = self.forces(case)["force_x"][-3]
        history, sums = self.table(), self.table("integrals.csv")
        self.assertGreater(history["cfl"][-3], 0.3)
        self.assertLess(max(history["pressure_iterations"][-30:-3]), 12)
        self.assertLess(sums["in"][-1], 1e-7)
        self.assert_close(sums["flux"][-1:], [24], relative=1e-3)
        for change in (
            {"time.timestep": 0.005, f"{TERM}.brinkman.limits": [0, 1e12]},
            {"time.timestep": 0.0125, "numerics.precision": "single"},
        ):
            self.assert_close(self.forces(case, change=change)["force_x"][-1:], [drag], relative=0.01)

    def test_a_wide_baffle_has_the_pressure_drop_of_a_fitted_one(self):
        """What seeps through it unseen would lower that."""
        self.write(block([1, 0.5, -1], [1.5, 30, 1]))
        case = {
            "mesh": {"box": {"x": [0, 2.5], "y": [0, 8], "elements": [5, 16]}},
            "numerics": {"polynomial_order": 4},
            "time": {"end_time": 1, "timestep": 0.002},
            "fluid": {"Re": 1, "boundary_conditions": [inflow(0.025), OUTLET, SLIP]},
            "simulation_components": [{"type": "integrals", "zone_id": "xmin", "fields": ["p"]}],
        }
        baffle = {"name": "baffle", "where": "(x > 1)*(x < 1.5)*(y > 0.5)"}
        drops = []
        for change in (
            {"fluid.source_terms": [brinkman(1e8)]},
            {"mesh.regions": [baffle], "mesh.solid": ["baffle"]},
        ):
            self.run_case(case, "--fresh", change=change)
            drops.append(self.table("integrals.csv")["p"][-1])
        self.assert_close(drops[:1], drops[1:], relative=5e-3)

    def test_fluid_that_is_forced_through_has_darcys_pressure(self):
        self.write(cube(-9, 9))
        case = copy.deepcopy(STREAM) | {"time": {"end_time": 0.05, "timestep": 0.01}}
        case["fluid"] |= {"boundary_conditions": [inflow("1+t"), OUTLET, SLIP]}
        error = {"name": "p", "value": "abs(p/(1e7*(1+t) + 1) - (4-x))"}
        case["simulation_components"] = [{"type": "integrals", "formulas": [error]}]
        force = self.forces(case, change={f"{TERM}.brinkman.limits": [0, 1e7]})
        self.assert_close(force["force_x"], [24e7 * (1 + t) for t in force["time"]], relative=1e-5)
        self.assertLess(self.table("integrals.csv")["p"][-1], 1e-3)

    def test_a_ring_round_an_axis_and_its_times(self):
        self.write(block([-9, -9, 0], [9, 9, 1]))
        mesh = {"box": {"x": [0, 1], "y": [0, 1], "elements": [1, 1], "periodic": [True, False]}}
        case = {
            "mesh": mesh | {"axisymmetric": True},
            "numerics": {"polynomial_order": 3, "time_order": 1},
            "time": {"end_time": 0.3, "timestep": 0.1},
            "fluid": {
                "mu": 1e-12,
                "advection": False,
                "initial_condition": start(1, 0, "1e-6*y"),
                "boundary_conditions": [AXIS, {"type": "symmetry", "zone_indices": ["ymax"]}],
                "source_terms": [brinkman(30) | {"start_time": 0.15}],
            },
        }
        self.run_case(case, ranks=2)
        table, speed = self.table("force_torque_body.csv"), [0, 1 / 4, 1 / 16]
        self.assert_close(table["force_x"], [30 * math.pi * u for u in speed], relative=1e-5)
        self.assert_close(table["torque_x"], [15e-6 * math.pi * u for u in speed], relative=1e-3)

    def test_it_resumes_and_serves_post(self):
        self.write(block([-0.5, -0.4, -1], [0.5, 0.6, 1]))
        case = STREAM | {"time": {"end_time": 0.2, "timestep": 0.01}, "output_precision": "double"}
        whole = self.forces(case, ranks=2)
        self.run_case(case, "--fresh", "--steps=7", ranks=2)
        self.run_case(case, ranks=2)
        self.assertEqual(self.table("force_torque_body.csv"), whole)
        self.whorl("post", "case.json", self.names("field0.f0*")[-1], "--output=post", "--device", DEVICE)
        self.assert_close(self.table("post/force_torque_body.csv")["force_x"], whole["force_x"][-1:], 1e-9)
        self.write(block([-0.5, -0.4, -1], [0.5, 0.7, 1]))
        self.assertIn("objects[0].contents", self.run_case(case, status=2).stderr)

    @long_study
    def test_searches_agree_with_the_explicit_term(self):
        self.write(block([0.5, -0.4, -1], [1.2, 0.3, 1]))
        body = surface(distance_transform={"type": "smooth_step", "value": 0.6})
        case = {
            "mesh": {"box": {"x": [0, 2], "y": [-1, 1], "elements": [2, 2], "periodic": [True, False]}},
            "numerics": {"polynomial_order": 5},
            "fluid": {"mu": 0.2, "boundary_conditions": [walls("ymin", "ymax")]},
        }
        found = []
        for implicit in True, False:
            force = {"type": "constant", "values": [1, 0, 0]}
            case["fluid"]["source_terms"] = [brinkman(5, body, implicit=implicit), force]
            self.search("steady", case, output=f"base{implicit}")
            drag = self.table(f"base{implicit}/force_torque_body.csv")["force_x"][-1]
            base = {"fluid.initial_condition": {"type": "field", "file_name": f"base{implicit}"}}
            modes = self.modes(case, "--wavenumber=1", "--modes=1", change=base, output=f"modes{implicit}")
            found.append([drag, modes[0]])
        self.assert_close(*found, relative=2e-3)

    def test_an_old_case_of_neko_keeps_its_body(self):
        self.write(cube(0, 1))
        term = brinkman(1, surface(distance_transform={"type": "smooth_step", "value": 0.05}), penalty=1)
        old = {"mesh_file": "box.nmsh", "end_time": 1, "timestep": 0.1, "fluid": {"source_terms": [term]}}
        (self.folder / "old.case").write_text(json.dumps({"case": old}))
        self.assertNotIn("brinkman", self.whorl("import", "old.case").stdout)
        new = json.loads((self.folder / "old.json").read_text())
        self.assertEqual(new["case"]["fluid"]["source_terms"], [term])


if __name__ == "__main__":
    main()
