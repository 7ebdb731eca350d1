"""Tracers and heavy particles, against exact paths."""

import copy
import json
import math
import re
import unittest

from support import DEVICE, CommandTest, main

try:
    import h5py
    import numpy as np
except ImportError:
    h5py = None

SIDES = ["xmin", "xmax", "ymin", "ymax"]
WAVY = {"map": ["x + 0.06*sin(pi*x)*sin(pi*y)", "y - 0.05*sin(pi*x)*sin(pi*y)", "z"], "map_nodes": True}
RING = {"map": ["(2 + x)*cos(pi*y/4)", "(2 + x)*sin(pi*y/4)", "z"], "map_nodes": True}


def at(*points):
    return {"points": [{"type": "points", "coordinates": [c for point in points for c in point]}]}


def kinds(**entries):
    return [{"type": "particles", "output_file": f"{name}.csv", **keys} for name, keys in entries.items()]


def square(velocity, particles, end=1.0, step=0.05, conditions=None, periodic=(False, False), **mesh):
    """A frozen 2D flow on [-1, 1]^2, which is closed by walls unless the conditions say otherwise."""
    walls = [side for side in SIDES if not periodic["xy".index(side[0])] and side not in (conditions or {})]
    listed = [{**entry, "zone_indices": [side]} for side, entry in (conditions or {}).items()]
    return {
        "mesh": {"box": {"x": [-1, 1], "y": [-1, 1], "elements": [3, 3], "periodic": list(periodic)}, **mesh},
        "numerics": {"polynomial_order": 7},
        "time": {"end_time": end, "timestep": step},
        "output_checkpoints": False,
        "fluid": {
            "mu": 0.1,
            "rho": 2,
            "freeze": True,
            "output_control": "never",
            "initial_condition": {"type": "expression", "value": velocity},
            "boundary_conditions": listed + [{"type": "no_slip", "zone_indices": walls}] * bool(walls),
        },
        "simulation_components": [{"type": "particles", "output_file": "p.csv", **particles}],
    }


def spiral(start, response, time):
    """x + iy and its rate, of a particle that starts with a rigid rotation at the rate 1."""
    if response == 0:
        return start * np.exp(1j * time), 1j * start * np.exp(1j * time)
    root = np.sqrt(1 + 4j * response)
    s = np.array([2j / (1 + root), -(1 + root) / (2 * response)])
    terms = start * (1j - s[::-1]) / (s - s[::-1]) * np.exp(s * time)
    return terms.sum(), (s * terms).sum()


def first_hits(start, velocity, walls):
    """Of straight flights from x + iy: the first of these segments that each meets, and where."""
    a, b = np.array(walls).T
    off, edge = a - start[:, None], b - a
    across = (velocity.conjugate() * edge).imag
    time, share = (off.conjugate() * edge).imag / across, (off.conjugate() * velocity).imag / across
    time[(time < 0) | (share < 0) | (share > 1)] = np.inf
    return time.argmin(1), start + velocity * time.min(1)


@unittest.skipUnless(h5py, "h5py is not installed")
class Particles(CommandTest):
    def rows(self, name="p"):
        return np.loadtxt(self.folder / f"{name}.csv", delimiter=",", skiprows=1, ndmin=2)

    def ends(self, name):
        """The rows of the first time and of the last, as id, x, y, z, u, v, w."""
        rows = self.rows(name)
        return [rows[rows[:, 0] == time, 1:] for time in rows[[0, -1], 0]]

    def fly(self, case, **options):
        """The rows of the last time, as id, x, y, z, u, v, w."""
        self.run_case(case, "--fresh", **options)
        rows = self.rows()
        return rows[rows[:, 0] == case["time"]["end_time"], 1:]

    def counts(self, name="p"):
        return {key: column[-1] for key, column in self.table(f"{name}_counts.csv").items()}

    def assert_near(self, values, expected, tolerance):
        np.testing.assert_allclose(values, expected, rtol=0, atol=tolerance)


class Paths(Particles):
    def test_third_order_at_any_response_time(self):
        responses = (0, 1e-30, 1e-3, 0.4, 1e12)
        errors = []
        for step in (0.025, 0.0125):
            case = square(["-y", "x", 0], {}, step=step)
            case["simulation_components"] = [
                {"type": "particles", **at((0.5, 0, 0)), "response_time": tau, "output_file": f"{n}.csv"}
                for n, tau in enumerate(responses)
            ]
            self.run_case(case, "--fresh")
            errors.append([])
            for n, tau in enumerate(responses):
                last = {name: column[-1] for name, column in self.table(f"{n}.csv").items()}
                self.assertEqual(list(last), ["time", "id", "x", "y", "z", "u", "v", "w"])
                place, rate = spiral(0.5, tau, 1) if tau < 1e6 else (0.5 + 0.5j, 0.5j)
                misses = complex(last["x"], last["y"]) - place, complex(last["u"], last["v"]) - rate
                errors[-1].append(max(map(abs, misses)))
        for coarse, fine in list(zip(*errors, strict=True))[:-1]:
            self.assertLess(fine, min(1e-6, coarse / 7))
        self.assertLess(errors[1][-1], 1e-11)

    def test_releases_within_variable_steps_of_a_flow_that_changes(self):
        errors = []
        for cfl in (0.5, 0.25):
            spin = {"type": "expression_velocity", "value": ["-y*(1+2*t)", "x*(1+2*t)", 0]}
            release = {**at((0.6, 0, 0)), "start_time": 0.013, "interval": 0.0771, "end_time": 0.4}
            case = square(["-y", "x", 0], release, conditions=dict.fromkeys(SIDES, spin))
            case["numerics"]["polynomial_order"] = 3
            case["time"] = {"end_time": 0.8, "variable_timestep": True, "target_cfl": cfl}
            case["fluid"] |= {
                "freeze": False,
                "source_terms": [{"type": "expression", "value": ["-2*y", "2*x", 0]}],
                "velocity_solver": {"absolute_tolerance": 1e-12},
                "pressure_solver": {"absolute_tolerance": 1e-12},
            }
            last = self.fly(case)
            self.assertGreater(len(set(self.table()["dt"])), 3)
            self.assertEqual(list(last[:, 0]), list(range(6)))
            born = 0.013 + 0.0771 * last[:, 0]
            exact = 0.6 * np.exp(1j * (0.8 + 0.8**2 - born - born**2))
            errors.append(abs(last[:, 1] + 1j * last[:, 2] - exact).max())
        self.assertLess(errors[1], min(5e-5, errors[0] / 6))

    def test_a_heavy_particle_starts_with_the_velocity_of_its_own_time(self):
        """It keeps that, while the fluid speeds up as t^2. A difference lacks the flow's own error."""
        release = {**at((0, 0, 0)), "start_time": 0.5, "interval": 0.037, "response_time": 1e15}
        case = square([0, 0, 0], release, periodic=(True, True))
        case["numerics"]["polynomial_order"] = 3
        case["fluid"] |= {"freeze": False, "source_terms": [{"type": "expression", "value": ["2*t", 0, 0]}]}
        last = self.fly(case)
        self.assert_near(last[:, 4] - last[0, 4], (0.5 + 0.037 * np.arange(14)) ** 2 - 0.25, 2e-6)

    def test_settling_with_buoyancy_and_finite_reynolds_number(self):
        for diameter, end in ((0.3, 0.5), (0.003, 0.1)):
            sphere = {"diameter": diameter, "density": 8, "gravity": [0, -9, 0], "velocity": [30, 0, 0]}
            particles = {**at((0, 0, 0)), **sphere, "drag": "schiller_naumann"}
            last = self.fly(square([0, 0, 0], particles, end=end, step=0.1, periodic=(True, True)))[0]
            response = 8 * diameter**2 / 1.8

            def slope(y, diameter=diameter, response=response):
                drag = (1 + 0.15 * (20 * diameter * abs(y[1])) ** 0.687) / response
                return np.array([y[1], -drag * y[1] - 6.75j])

            y, span = np.array([0, 30], complex), min(end, 25 * response)
            for h in np.diff(span * np.linspace(0, 1, 500) ** 2):
                k1 = slope(y)
                k2 = slope(y + h / 2 * k1)
                k3 = slope(y + h / 2 * k2)
                y += h / 6 * (k1 + 2 * k2 + 2 * k3 + slope(y + h * k3))
            place = y[0] + (end - span) * y[1]
            self.assert_near(last[1:3], [(place.real + 1) % 2 - 1, place.imag], 1e-5 * abs(place))
            self.assert_near(last[4:6], [y[1].real, y[1].imag], 1e-4 * abs(y[1]))

    def test_curved_elements_and_periodic_sides_on_any_ranks(self):
        case = square([1, 0.7, 0.3], {"amount": 300, "response_time": 0.2, "velocity": [40, 0, 0]}, end=0.6)
        case["mesh"] = {
            "box": {c: [-1, 1] for c in "xyz"} | {"elements": [3, 2, 1], "periodic": [True] * 3},
            **WAVY,
        }
        case["fluid"]["boundary_conditions"] = []
        case["numerics"]["polynomial_order"] = 5
        last = self.fly(case)
        way = np.array([1, 0.7, 0.3]) * 0.6 + np.array([39, -0.7, -0.3]) * 0.2 * (1 - math.exp(-3))
        self.assert_near(last[:, 1:4], (self.rows()[:300, 2:5] + way + 1) % 2 - 1, 1e-12)
        self.assert_near(self.fly(case, ranks=3), last, 1e-12)
        self.assert_near(self.fly(case, change={"numerics.precision": "single"}), last, 1e-6)

    def test_rotated_periodic_sides(self):
        particles = {**at((1.3, 0.2, 0)), "response_time": 0.1}
        case = square(["-y", "x", 0], particles, end=3, step=0.02, **RING)
        case["mesh"]["periodic"] = [["ymin", "ymax"]]
        case["fluid"]["boundary_conditions"][0]["zone_indices"] = ["xmin", "xmax"]
        last = self.fly(case, ranks=2)[0]
        place, rate = spiral(1.3 + 0.2j, 0.1, 3)
        self.assert_near(last[[1, 2, 4, 5]], [-place.real, -place.imag, -rate.real, -rate.imag], 2e-5)

    def test_swirl_round_an_axis_and_a_flight_through_it(self):
        case = square(
            [0.1, 0, "y"], {**at((0, 0.4, 0)), "response_time": 0.3}, conditions={"ymin": {"type": "axis"}}
        )
        case["mesh"]["box"]["y"] = [0, 1]
        case["mesh"]["axisymmetric"] = True
        last = self.fly(case)[0]
        place, rate = spiral(0.4, 0.3, 1)
        turned = rate * abs(place) / place
        self.assert_near(last[1:], [0.1, abs(place), np.angle(place), 0.1, turned.real, turned.imag], 3e-5)
        case["simulation_components"][0] |= {"response_time": 1e15, "velocity": [0, -1, 0]}
        self.assert_near(abs(self.fly(case)[0, 1:]), [0, 0.6, math.pi, 0, 1, 0], 1e-12)

    def swirl(self, velocity, end, step, **entries):
        """The last rows of these kinds, as x, y, z, u, v, w."""
        case = square(velocity, {}, end, step, {"ymin": {"type": "axis"}}, (True, False), axisymmetric=True)
        case["mesh"]["box"]["y"] = [0, 1]
        case["numerics"]["polynomial_order"] = 3
        case["simulation_components"] = kinds(**entries)
        self.run_case(case, "--fresh")
        return np.array([self.rows(name)[-1, 2:] for name in entries])

    def test_a_steady_swirl_moves_only_heavy_particles_outwards(self):
        responses = (0, 1e-9, 1e-3)
        entries = {f"p{n}": {**at((0, 0.4, 0)), "response_time": tau} for n, tau in enumerate(responses)}
        last = self.swirl([0.1, 0, "y"], 90, 0.09, **entries)
        self.assert_near(last[:, 1], [abs(spiral(0.4, tau, 90)[0]) for tau in responses], 1.2e-5)
        self.assert_near(last[:2, 1], 0.4, 4e-6)

    def test_third_order_in_a_swirl_near_the_axis_and_through_it(self):
        """The fluid turns at the rate 1 and closes in at 0.5, so y + iz is a sum of exponentials."""
        ball = {**at((0, 0.3, 0)), "response_time": 1, "velocity": [0, -1, -0.02]}
        entries = {"on": at((0, 0, 0)), "near": at((0, 1e-6, 0)), "far": at((0, 0.5, 0)), "ball": ball}
        rate = 1j - 0.5
        s = np.roots([1, 1, -rate])
        thrown = ((-1 - 0.02j - 0.3 * s[::-1]) / (s - s[::-1]) * np.exp(s)).sum()
        exact = np.array([1e-6 * np.exp(rate), 0.5 * np.exp(rate), thrown])
        errors = []
        for step in (0.025, 0.0125):
            x, radius, angle, *_ = self.swirl([0.3, "-0.5*y", "y"], 1, step, **entries).T
            self.assert_near([x[0], radius[0]], [0.3, 0], 1e-12)
            errors.append(abs((radius * np.exp(1j * angle))[1:] / exact - 1))
        np.testing.assert_array_less(errors[1], np.minimum(errors[0] / 7, 5e-6))


class Boundaries(Particles):
    def test_bounces_are_exact_between_steps(self):
        ball = {"response_time": 1e15, "gravity": [0, -2, 0], "velocity": [1.5, 0, 0]}
        particles = {**at((0.03, -0.19, 0)), **ball, "walls": "bounce", "restitution": 0.5}
        case = square([0, 0, 0], particles, end=1.4, step=0.07, conditions={"xmax": {"type": "symmetry"}})
        self.assert_near(self.fly(case)[0, [1, 2, 4, 5]], [-0.13, -0.8, -1.5, -0.1], 1e-9)
        case["time"]["end_time"] = 4.2
        self.assert_near(self.fly(case)[0, [2, 5]], [-1, 0], 1e-12)

    def test_a_billiard_in_a_ring_keeps_its_speed_and_angular_momentum(self):
        ball = {"amount": 50, "response_time": 1e15, "velocity": [2, 1, 0], "walls": "bounce"}
        case = square([0, 0, 0], ball, end=4, step=0.02, **RING)
        case["mesh"]["periodic"] = [["ymin", "ymax"]]
        case["fluid"]["boundary_conditions"][0]["zone_indices"] = ["xmin", "xmax"]
        _, x, y, _, u, v, _ = self.fly(case).T
        first = self.rows()[:50]
        self.assert_near(np.hypot(u, v), 5**0.5, 1e-9)
        self.assert_near(x * v - y * u, first[:, 2] - 2 * first[:, 3], 1e-4)

    def test_a_drum_that_turns_and_is_not_quite_round_lets_none_out(self):
        """Its radius is off by a thousandth, in a wave for each element."""
        radius = "(2 + x)*(1 + 0.001*cos(8*pi*y))"
        drum = {"map": [f"{radius}*cos(pi*y)", f"{radius}*sin(pi*y)", "z"], "map_nodes": True}
        turning = {"type": "expression_velocity", "value": ["-y", "x", 0]}
        dust = {"amount": 200, "response_time": 0.5}
        case = square(["-y", "x", 0], dust, 4, 0.05, dict.fromkeys(SIDES[:2], turning), (False, True), **drum)
        case["mesh"]["box"]["elements"] = [2, 8]
        case["simulation_components"] += kinds(bouncing=dust | {"walls": "bounce"})
        self.assertEqual(len(self.fly(case)), 200)
        self.assertGreater(self.counts()["xmax"], 190)
        self.assertEqual(self.counts("bouncing")["flying"], 200)

    def test_slight_suction_on_a_plane_wall_lets_out(self):
        flow = [1, "0.04*cos(3*pi*x/2 + pi/2)", 0]
        sides = {key: {"type": "expression_velocity", "value": flow} for key in SIDES[2:]}
        self.fly(square(flow, at((-0.95, 0.999, 0), (0, 0, 0)), 1, 0.02, sides))
        self.assertEqual(self.counts()["ymax"], 1)

    def test_deposit_and_outflow_are_counted_by_zone(self):
        inlet = {"type": "velocity_value", "value": [1, 0, 0]}
        dust = {"zone_id": "xmin", "amount": 200, "interval": 0.125, "end_time": 0.5, "response_time": 1e-9}
        case = square(
            [1, 0, 0],
            {**dust, "gravity": [0, -0.4e9, 0]},
            end=3,
            conditions={"xmin": inlet, "xmax": {"type": "outflow"}},
        )
        last = self.fly(case, ranks=2)
        counts = self.counts()
        self.assertEqual((counts["released"], counts["flying"], counts["ymin"]), (1000, 0, len(last)))
        self.assertEqual(counts["xmax"], 1000 - len(last))
        self.assertLess(abs(len(last) - 400), 50)
        self.assert_near(last[:, [2, 4, 5]], [[-1, 0, 0]] * len(last), 1e-12)
        first = self.rows()[:200]
        early = last[last[:, 0] < 200]
        self.assertEqual(list(early[:, 0]), list(first[first[:, 3] < -0.2, 1]))
        self.assert_near(early[:, 1], -1 + (first[early[:, 0].astype(int), 3] + 1) / 0.4, 1e-7)

    def test_tracers_stay_in_a_cavity_and_leave_by_a_given_velocity(self):
        lid = {"type": "velocity_value", "value": [1, 0, 0]}
        case = square(
            ["1 - x^2", "3*(1 - y^2)^2 + 9*(1 - y)", 0],
            {"amount": 200},
            end=8,
            step=0.2,
            conditions={"ymax": lid},
            **WAVY,
        )
        last = self.fly(case)
        self.assertEqual(len(last), 200)
        self.assertLessEqual(abs(last[:, 1:3]).max(), 1 + 1e-10)
        self.run_case(
            square([1, 0, 0], {"amount": 50}, end=2.1, conditions={"xmin": lid, "xmax": lid}), "--fresh"
        )
        self.assertEqual(self.counts()["xmax"], 50)

    def test_a_path_meets_the_first_wall_on_its_way(self):
        """In a box with a thin plate. The map bends no line of the mesh, but leaves no element affine."""

        def mapped(x, y):
            return x * (1 + 0.3 * y) + 1j * y

        ball = {"amount": 1000, "response_time": 1e15, "velocity": [1, -0.7, 0]}
        case = square([0, 0, 0], ball, end=3, step=0.5, map=["x*(1 + 0.3*y)", "y", "z"], solid=["plate"])
        case["mesh"]["box"]["elements"] = [4, 21]
        case["mesh"]["regions"] = [{"name": "plate", "where": "(abs(y) < 0.04)*(abs(x) < 0.5)"}]
        case["numerics"]["polynomial_order"] = 3
        self.run_case(case, ranks=2)
        walls = [
            (mapped(*a), mapped(*b))
            for x, y in ((1, 1), (0.5, 1 / 21))
            for a, b in [((s, -y), (s, y)) for s in (-x, x)] + [((-x, s), (x, s)) for s in (-y, y)]
        ]
        first, last = self.ends("p")
        wall, place = first_hits(first[:, 1] + 1j * first[:, 2], 1 - 0.7j, walls)
        self.assert_near(last[:, 1] + 1j * last[:, 2], place, 1e-9)
        self.assertEqual(list(self.counts().values())[2:], [0, *np.bincount(np.minimum(wall, 4))])

    def test_bounces_in_a_sharp_crease(self):
        """Of 11 degrees, along z. A ball that loses nothing goes as the straight line through its mirrors."""
        dust = {"amount": 10, "response_time": 0.2, "gravity": [0, -20, 1], "walls": "bounce"}
        ball = {**at((0.01, 0.5, 0)), "response_time": 1e15, "velocity": [0, -1, 0], "walls": "bounce"}
        case = square([0, 0, 0], {}, end=3, step=0.1, periodic=(False, False, True))
        case["mesh"]["box"] |= {"x": [0, 1], "y": [0, 1], "z": [0, 1], "elements": [2, 2, 1]}
        case["mesh"]["map"] = ["0.3*(x - y)", "3*(x + y)", "z"]
        case["numerics"]["polynomial_order"] = 3
        case["simulation_components"] = kinds(
            dead=dust | {"restitution": 0}, dull=dust | {"restitution": 0.5}, ball=ball
        )
        self.run_case(case)
        for name in ("dead", "dull"):
            first, last = self.ends(name)
            self.assert_near(last[:, [1, 2, 4, 5, 6]], [[0, 0, 0, 0, 0.2]] * 10, 1e-6)
            self.assert_near(last[:, 3], (first[:, 3] + 0.2 * 2.8) % 1, 1e-6)
        half, unfolded = math.atan(0.1), complex(-2.5, 0.01)
        angle = half - abs((np.angle(unfolded) + half) % (4 * half) - 2 * half)
        self.assert_near(
            self.ends("ball")[1][0, 1:3], abs(unfolded) * np.array([np.sin(angle), np.cos(angle)]), 1e-9
        )

    def test_solid_bodies_hold_particles_and_porous_ones_do_not(self):
        """The fluid moves above y = 0.2, and so through the plug."""

        def term(name, rate):
            objects = [{"type": "point_zone", "name": name}]
            return {"type": "brinkman", "brinkman": {"limits": [0, rate]}, "objects": objects}

        line = {"points": [{"type": "line", "start": [-0.9, -0.9, 0], "end": [-0.9, 0.9, 0], "amount": 7}]}
        ball = {**line, "response_time": 1e15, "velocity": [5, 0, 0], "start_time": 0.5}
        case = square(["0.01*(y > 0.2)", 0, 0], {}, step=0.1)
        boxes = {"sponge": ([-0.7, -0.3], [-1, -0.15]), "block": ([0, 0.5], [-0.75, -0.15])}
        case["point_zones"] = [
            {"name": name, "geometry": "box", "x_bounds": x, "y_bounds": y, "z_bounds": [-9, 9]}
            for name, (x, y) in (boxes | {"plug": ([0.6, 0.9], [0.45, 1])}).items()
        ]
        case["fluid"]["source_terms"] = [term("sponge", 1), term("block", 1e4), term("plug", 1e4)]
        case["simulation_components"] = kinds(
            ball=ball,
            given=ball | {"walls": "bounce", "solid_bodies": ["sponge", 3], "sticky_zones": ["xmax"]},
            cloud={"amount": 2000, "where": "y < 0"},
            inside=at((0.25, -0.5, 0), (0, 0, 0)),
        )
        errors = self.run_case(case, ranks=2).stderr
        self.assertIn("cloud.csv: fluid passes through plug", errors)
        self.assertIn("inside.csv: at time 0, 1 points lie in a solid body", errors)
        ends = ("xmax", "sponge", "block", "plug")
        self.assertEqual([self.counts("ball")[end] for end in ends], [5, 0, 2, 0])
        self.assertEqual([self.counts("given")[end] for end in ends], [2, 3, 0, 2])
        wall = 0.6 * 0.2092992179 / 3  # four fifths of the way between the nodes on either side of x = 0
        self.assert_near(self.ends("ball")[1][1:3, [1, 2, 4]], [[wall, -0.6, 0], [wall, -0.3, 0]], 1e-7)
        _, x, y, *_ = self.ends("cloud")[0].T
        self.assertEqual(sum((abs(x - 0.25) < 0.2) & (abs(y + 0.45) < 0.25)), 0)
        self.assertLess(abs(sum(abs(x + 0.5) < 0.2) - 2000 * 0.4 / 1.7), 60)
        self.assertEqual(list(self.rows("inside")[:, 1]), [1, 1])
        del case["simulation_components"][1]["solid_bodies"]
        self.assertIn("[1].walls: particles cannot bounce", self.run_case(case, "--fresh", status=2).stderr)


class MovingMeshes(Particles):
    def test_paths_ignore_the_mesh_and_resume(self):
        bulge = "0.2*(1 - x^2)*(1 - y^2)"
        spin = {"type": "expression_velocity", "value": ["-y", "x", 0]}
        release = {**at((0.4, 0, 0)), "start_time": 0.003, "interval": 0.0771}
        motion = {"displacement": [f"{bulge}*cos(5*t)", f"{bulge}*sin(3*t)", 0]}
        case = square(["-y", "x", 0], release, 0.5, 1 / 128, dict.fromkeys(SIDES, spin), motion=motion)
        case["numerics"]["polynomial_order"] = 5
        case["fluid"]["freeze"] = False
        case["output_checkpoints"] = True
        last = self.fly(case, ranks=2)
        exact = [spiral(0.4, 0, 0.497 - 0.0771 * n)[0] for n in range(7)]
        self.assert_near(last[:, 1] + 1j * last[:, 2], exact, 1e-6)
        self.run_case(case, "--fresh", change={"time.end_time": 0.25}, ranks=2)
        self.run_case(case, ranks=2)
        self.assert_near(self.rows()[-7:, 1:], last, 0)

    def test_a_piston_strikes_one_particle_and_carries_another(self):
        piston = {"type": "moving_wall", "displacement": ["0.5*t", 0, 0]}
        sides = {"xmin": piston, "xmax": {"type": "outflow"}} | {
            side: {"type": "symmetry"} for side in SIDES[2:]
        }
        ball = {**at((-0.57, 0.1, 0)), "response_time": 1e15, "velocity": [-0.5, 0.2, 0]}
        case = square([0.5, 0, 0], ball, conditions=sides)
        case["numerics"]["polynomial_order"] = 3
        case["fluid"]["freeze"] = False
        shot = {"interval": 0.113, "response_time": 1e15, "velocity": [0.9, 0, 0]}
        case["simulation_components"] += kinds(
            spray=shot | {"zone_id": "xmin", "amount": 1}, covered=shot | at((-0.72, 0, 0))
        )
        self.assert_near(self.fly(case)[0, [1, 2, 4, 5]], [-0.5, 0.186, 0.5, 0], 1e-8)
        born = 0.113 * np.arange(9)
        self.assert_near(self.ends("spray")[1][:, 1], -1 + 0.5 * born + 0.9 * (1 - born), 1e-8)
        self.assert_near(self.ends("covered")[1][:, 1], -0.72 + 0.9 * (1 - born[:5]), 1e-8)
        self.assertEqual(self.counts("covered")["released"], 5)
        case["simulation_components"][0]["walls"] = "bounce"
        self.assert_near(self.fly(case)[0, [1, 2, 4, 5]], [0.07, 0.3, 1.5, 0.2], 1e-8)

    def test_a_deposit_stays_on_a_wall_at_rest_while_a_piston_passes(self):
        """The piston covers the first place from the time 0.35 to 0.65, and carries the last particle."""
        piston = {"type": "moving_wall", "displacement": ["0.4*sin(pi*t)^2", 0, 0]}
        places = at((-0.6, -0.9, 0), (0.4, -0.9, 0), (-0.99, 0.3, 0))
        dust = {**places, "response_time": 1e15, "velocity": [-0.5, -0.6, 0]}
        case = square([0, 0, 0], dust, 0.9, 0.025, {"xmin": piston, "xmax": {"type": "outflow"}})
        case["numerics"]["polynomial_order"] = 3
        case["fluid"]["freeze"] = False
        case["output_checkpoints"] = True
        last = self.fly(case)
        self.assert_near(last[:2, 1:], [[x - 0.5 / 6, -1, 0, 0, 0, 0] for x in (-0.6, 0.4)], 1e-12)
        stroke = [0.4 * math.sin(0.9 * math.pi) ** 2 - 1, 0.4 * math.pi * math.sin(1.8 * math.pi)]
        self.assert_near(last[2, [1, 4]], stroke, 1e-9)
        self.run_case(case, change={"time.end_time": 0.5, "output_directory": "first"})
        self.run_case(case, "--fresh", change={"restart_file": "first", "time.end_time": 0.6}, ranks=2)
        self.run_case(case, change={"restart_file": "first"})
        self.assert_near(self.ends("p")[1], last, 1e-9)

    def test_a_billiard_keeps_its_angular_momentum_in_a_ring_whose_mesh_turns(self):
        ball = {"amount": 20, "response_time": 1e15, "velocity": [2, 1, 0], "walls": "bounce"}
        ring = RING | {"map": ["(2 + x)*cos(pi*y)", "(2 + x)*sin(pi*y)", "z"]}
        turn = {"displacement": ["x*cos(t) - y*sin(t) - x", "x*sin(t) + y*cos(t) - y", 0]}
        case = square([0, 0, 0], ball, 0.5, 0.01, periodic=(False, True), motion=turn, **ring)
        case["mesh"]["box"]["elements"] = [1, 8]
        case["fluid"]["freeze"] = False
        _, x, y, _, u, v, _ = self.fly(case).T
        first = self.rows()[:20]
        self.assertGreater(sum(abs(u - 2) > 0.1), 3)
        self.assert_near(x * v - y * u, first[:, 2] - 2 * first[:, 3], 1e-4)

    def channel(self, velocity, displacement, **entries):
        """A uniform flow, periodic in x, whose velocity is given at both sides."""
        sides = {side: {"type": "velocity_value", "value": velocity} for side in SIDES[2:]}
        case = square(velocity, {}, 1, 0.05, sides, (True, False), motion={"displacement": displacement})
        case["numerics"]["polynomial_order"] = 3
        case["fluid"]["freeze"] = False
        case["simulation_components"] = kinds(**entries)
        return case

    def test_only_a_wall_that_moves_carries_a_deposit_under_formulas_for_all_nodes(self):
        dust = {**at((0.3, -0.9, 0)), "response_time": 1e15, "velocity": [0, -0.8, 0]}
        lid = {"type": "velocity_value", "value": [1, 0, 0]}
        for wall, rise, end in (
            ({"type": "no_slip"}, 0, [0.3, -1, 0, 0]),
            (lid, 0, [0.3, -1, 0, 0]),
            ({"type": "moving_wall"}, 0, [0.3 + 2 * 0.875, -1, 2, 0]),
            ({"type": "no_slip"}, 0.2, [0.3 + 2 * 0.9, -0.8, 2, 0.2]),
            (lid | {"value": [2, 0.2, 0]}, 0.2, [0.3 + 2 * 0.9, -0.8, 2, 0.2]),
        ):
            case = self.channel([0, rise, 0], ["2*t", f"{rise}*t", 0], p=dust)
            case["fluid"]["boundary_conditions"] = [wall | {"zone_indices": SIDES[2:]}]
            self.assert_near(self.fly(case)[0, [1, 2, 4, 5]], end, 1e-9)

    def test_suction_lets_out_however_the_mesh_slides(self):
        tracer = at((0, 0.95, 0))
        ball = {**at((0, 0, 0)), "response_time": 1e15, "velocity": [0, 2, 0], "walls": "bounce"}
        for rise, left in (
            (0, 1),
            (0.02, 1),
            (0.09, 0),
        ):  # the last is a wall, whose velocity is a little off
            case = self.channel([1, 0.1, 0], ["t", f"{rise}*t", 0], tracer=tracer, ball=ball)
            self.run_case(case, "--fresh")
            self.assertEqual([self.counts(name)["ymax"] for name in ("tracer", "ball")], [left, left])

    def test_points_and_restarts_follow_a_periodic_mesh_that_slides(self):
        release = {**at((-0.47, 0.2, 7), (0, 3, 0)), "interval": 0.13}
        case = self.channel([4, 0, 0], ["4.5*t", 0, 0], p=release) | {"output_checkpoints": True}

        def assert_all_there(last, start):
            born = 0.13 * np.arange(len(last))
            x = (-0.47 + 4 * (case["time"]["end_time"] - born) - start) % 2 + start
            self.assert_near(last[:, 1:4], [[place, 0.2, 7] for place in x], 1e-9)
            self.assertEqual(len(last), 1 + case["time"]["end_time"] // 0.13)

        assert_all_there(self.fly(case, ranks=2), 3.5)
        self.run_case(case, change={"output_directory": "first"})
        case["restart_file"] = "first"
        case["mesh"]["motion"]["displacement"][0] = "4.5*t - 0.7"
        case["time"]["end_time"] = 1.2
        assert_all_there(self.fly(case), 3.7)


class Releases(Particles):
    def test_random_places_are_even_and_go_to_vtkhdf(self):
        cloud = {"amount": 20000, "where": "x^2 + y^2 < 4", "output_file": "p.vtkhdf"}
        self.run_case(square(["-y", "x", 0], cloud, end=0.001, step=0.001, **RING), ranks=3)
        with h5py.File(self.folder / "p_00001.vtkhdf") as file:
            grid = file["VTKHDF"]
            x, y, _ = grid["Points"][:].T
            for name in ("PointData/id", "Connectivity"):
                self.assertEqual(list(grid[name][:]), list(range(20000)))
            self.assertEqual(list(grid["Offsets"][:]), list(range(20001)))
            self.assertEqual((set(grid["Types"][:]), grid["FieldData/TimeValue"][0]), ({1}, 0.001))
            self.assert_near(grid["PointData/velocity"][:, :2], np.stack([-y, x], 1), 1e-10)
        cells = np.histogram2d(x * x + y * y, np.arctan2(y, x), 5, [[1, 4], [-math.pi / 4, math.pi / 4]])[0]
        self.assertLess(((cells - 800) ** 2 / 800).sum(), 52)  # chi-square, at 0.1%

    def coupled(self, end):
        dust = {"amount": 20, "interval": 0.07, "response_time": 0.05, "velocity": [2, 1, 0], "mass": 0.001}
        dust |= {"output_control": "tsteps", "output_value": 1}
        case = square([0, 0, 0], dust, end=end, step=0.01, periodic=(True, True))
        case["numerics"]["polynomial_order"] = 5
        case["fluid"] |= {
            "freeze": False,
            "advection": False,
            "velocity_solver": {"absolute_tolerance": 1e-13},
        }
        case["simulation_components"].append({"type": "integrals", "formulas": [{"name": "u", "value": "u"}]})
        case["output_checkpoints"] = True
        return case

    def test_drag_passes_momentum_to_the_fluid(self):
        case = self.coupled(0.205)
        case["mesh"]["map"] = ["x", "y", "0.2*z"]
        self.run_case(case, ranks=2)
        rows = self.rows()
        lost = [0.001 * (2 - rows[rows[:, 0] == time, 5]).sum() for time in np.unique(rows[:, 0])]
        self.assertGreater(lost[-1], 0.09)
        self.assert_near(2 / 0.2 * np.array(self.table("integrals.csv")["u"][-20:]), lost[-21:-1], 1e-11)

    def test_fine_dust_that_outweighs_the_fluid_takes_it_along(self):
        case = self.coupled(1)
        case["fluid"] |= {"advection": True, "mu": 1}
        del case["simulation_components"][0]["interval"]
        case["simulation_components"][0] |= {
            "amount": 500,
            "mass": 0.048,
            "response_time": 1e-9,
            "output_value": 100,
        }
        self.assert_near(self.fly(case)[:, 4:6], [[1.5, 0.75]] * 500, 0.1)
        self.assert_near(self.table("integrals.csv")["u"][-1], 4 * 1.5, 0.01)

    def test_the_step_heeds_releases_that_drag_the_fluid(self):
        """Each has the fluid's mass. They come late, in pulses, or with a resume."""
        dust = {"amount": 400, "mass": 0.02, "response_time": 0.1, "velocity": [1, 0, 0]}
        for keys, times in ({"start_time": 5}, [5]), ({"start_time": 5, "interval": 3}, [5, 8]), ({}, [5]):
            case = self.coupled(5)
            case["time"] = {"end_time": 5}
            case["fluid"] |= {"mu": 1, "initial_condition": {"type": "uniform", "value": [0.01, 0, 0]}}
            del case["simulation_components"][0]
            self.run_case(case, "--fresh", *["--steps=0"] * bool(keys))
            case["simulation_components"] += kinds(p=dust | keys)
            self.run_case(case, change={"time.end_time": 10})
            table = self.table("integrals.csv")
            time, exact, before = np.array(table["time"]), 0.01, 0.01
            for n, release in enumerate(times, 1):
                masses = np.array([1, n - 1, 1])  # of the fluid, the earlier dust, and the new
                rates = np.array([[-n, n - 1, 1], [1, -1, 0], [1, 0, -1]]) / 0.1
                values, vectors = np.linalg.eig(rates)
                weights = vectors[0] * np.linalg.solve(vectors, [before, before, 1])
                exact = exact + np.exp(np.outer(np.maximum(time - release, 0), values)) @ weights - before
                before = masses @ [before, before, 1] / masses.sum()
            self.assert_near(np.array(table["u"]) / 4, exact, 0.02)

    def test_steps_that_shrink_towards_releases_keep_the_weight_of_the_dust(self):
        dust = {"amount": 100, "mass": 0.002, "response_time": 0.002, "gravity": [0, -1, 0], "interval": 0.5}
        case = square([0, 0, 0], dust | {"velocity": [0, 0, 0]})
        case["numerics"]["polynomial_order"] = 3
        case["time"] = {"end_time": 1.3}
        case["fluid"]["freeze"] = False
        case["simulation_components"].append({"type": "force_torque", "zone_indices": SIDES, "log": False})
        self.run_case(case)
        force = self.table(f"force_torque_{'_'.join(SIDES)}.csv")
        time, weight = np.array(force["time"]), -np.array(force["force_y"])
        settled = time % 0.5 > 0.1
        np.testing.assert_allclose(weight[settled], 0.2 * np.ceil(time[settled] / 0.5), rtol=0.5)
        np.testing.assert_allclose(weight[[np.flatnonzero(time < 1)[-1], -1]], [0.4, 0.6], rtol=0.05)

    def test_a_resumed_run_has_the_same_bits(self):
        case = self.coupled(0.2)
        case["mesh"] |= WAVY
        case["mesh"]["box"]["periodic"][1] = False
        case["fluid"]["boundary_conditions"] = [{"type": "no_slip", "zone_indices": ["ymin", "ymax"]}]
        case["simulation_components"][0]["gravity"] = [0, -80, 0]
        last = self.fly(case)
        self.assertGreater(self.counts()["ymin"], 2)
        whole = [(self.folder / name).read_bytes() for name in ("p.csv", "p_counts.csv")]
        self.run_case(case, "--fresh", change={"time.end_time": 0.08})
        self.run_case(case)
        self.assertEqual([(self.folder / name).read_bytes() for name in ("p.csv", "p_counts.csv")], whole)
        self.run_case(case, "--fresh", change={"time.end_time": 0.08}, ranks=2)
        self.run_case(case, ranks=3)
        self.assert_near(self.rows()[-len(last) :, 1:], last, 1e-7)

    def test_they_outlast_a_new_name_and_a_restart_on_another_mesh(self):
        dust = {**at((-0.9, 0.5, 0), (-0.9, -0.9, 0)), "interval": 0.15, "response_time": 0.5}
        dust |= {"velocity": [1, -1, 0], "mass": 1e-12}
        case = square([0, 0, 0], {}, end=0.2, periodic=(True, False))
        case["numerics"]["polynomial_order"] = 3
        case["fluid"]["freeze"] = False
        case |= {"output_checkpoints": True, "output_directory": "first"}
        case["simulation_components"] = kinds(old=dust, other={"amount": 7})
        self.run_case(case)
        case["simulation_components"] = kinds(p=dust)
        errors = self.run_case(case, change={"time.end_time": 0.4}).stderr
        self.assertEqual(
            re.findall(r'the (\d+) particles of "(.*)" .* dropped', errors), [("7", "other.csv")]
        )
        case |= {"restart_file": "first", "output_directory": "."}
        case["simulation_components"] += kinds(new={"amount": 3, "interval": 0.3})
        case["mesh"]["box"]["elements"] = [4, 2]
        case["time"]["end_time"] = 0.8
        last = self.fly(case, ranks=2)
        self.assertEqual(list(last[:, 0]), list(range(12)))
        way = 0.5 * (1 - np.exp(-2 * (0.8 - 0.15 * np.arange(6))))
        self.assert_near(last[::2, 1:3], np.stack([way - 0.9, 0.5 - way], 1), 1e-9)
        self.assertEqual(list(self.counts().values()), [0.8, 12, 7, 5, 0])
        self.assertEqual(self.rows("new")[:3, :2].tolist(), [[0.4, 0], [0.4, 1], [0.4, 2]])
        self.assertEqual(self.counts("new")["released"], 6)

    def test_check_counts_their_memory(self):
        case, sizes = square([0, 0, 0], {}), []
        case["mesh"]["box"]["elements"] = [40, 40]
        for amount in (1, 10**7 + 1):
            case["simulation_components"][0]["amount"] = amount
            report = self.whorl("check", self.case_file(case), "--json").stdout
            sizes.append(json.loads(report)["memory_bytes"])
        self.assert_near(sizes[1] - sizes[0], 140e7, 1)

    def test_what_cannot_be_is_refused(self):
        plain = square([0, 0, 0], {})
        for keys, message in (
            ({}, "amount: is required"),
            ({**at((0, 0, 0)), "amount": 2}, "amount: is for random places"),
            (at((5, 0, 0)), "points: all lie outside"),
            ({"amount": 2, "where": "x > 7"}, "where: it holds at no node"),
            ({"amount": 2, "diameter": 1}, "diameter: needs either"),
            ({"amount": 2, "response_time": 1, "drag": "schiller_naumann"}, "drag: schiller_naumann needs"),
            (
                {"amount": 2, "response_time": 1, "mass": 1},
                "mass: particles cannot act on a flow that is frozen",
            ),
            ({"amount": 2, "output_file": "p.txt"}, "output_file: must end in"),
        ):
            case = copy.deepcopy(plain)
            case["simulation_components"][0] |= keys
            self.assertRegex(
                self.run_case(case, "--fresh", status=2).stderr, re.escape(f"components[0].{message}")
            )
        result = self.whorl("steady", self.case_file(case), "--device", DEVICE, status=2)
        self.assertIn("particles need a run in time", result.stderr)


if __name__ == "__main__":
    main()
