"""Turbulent inflow: recycling, synthetic eddies, stored planes and the trip."""

import cmath
import copy
import math
import struct
from itertools import pairwise
from statistics import correlation, fmean

from support import DEVICE, CommandTest, main
from test_defaults import WALLS, box, start

INLET = {"zone_indices": ["xmin"]}
OUTLET = {"type": "outflow+dong", "zone_indices": ["xmax"]}
RECYCLED = {"type": "recycled", **INLET, "offset": [1.3, 0, 0], "bulk_velocity": 1}
STRESSES = [0.01, 0.004, 0.006, -0.004, 0.002, 0.001]
EDDIES = {"type": "synthetic_eddies", **INLET, "value": [1, 0, 0], "stresses": STRESSES, "size": 0.3}
STORED = {"type": "inflow_planes", **INLET, "file_name": "given.planes"}
WRITER = {"type": "inflow_planes", "point": [0, 0, 0], "output_precision": "double"}
TRIP = {
    "type": "trip",
    "start": [1, 0, 0],
    "end": [1, 0, 2],
    "normal": [0, 1, 0],
    "size": [0.4, 1e9],
    "modes": 2,
    "interval": 0.1,
    "amplitude": 3,
}
HEAD = "8s6i3d"


def channel(inlet, *components, layers=0, **fluid):
    """Between y = -1 and 1. With layers it is 3D."""
    mesh = box([0, 3], [-1, 1], [0, 2], [3, 2, layers], "z")
    return {
        "mesh": mesh if layers else {"box": {"x": [0, 3], "y": [-1, 1], "elements": [3, 2]}},
        "numerics": {"polynomial_order": 3 if layers else 7},
        "time": {"end_time": 0.1, "timestep": 0.01},
        "fluid": {"Re": 5, "boundary_conditions": [inlet, OUTLET, WALLS], **fluid},
        "simulation_components": list(components),
    }


def means(zone=None, **formulas):
    entry = {"type": "integrals", "mean": True, "output_file": f"{zone or 'volume'}.csv"}
    entry["formulas"] = [{"name": name, "value": value} for name, value in formulas.items()]
    return entry | ({"zone_id": zone} if zone else {})


def probes(points, *fields):
    coordinates = [x for point in points for x in point]
    return {"type": "probes", "fields": fields, "points": [{"type": "points", "coordinates": coordinates}]}


def planes_file(times, fields, edges=(-1, 0.2, 1)):
    """As the manual lays it out: of a 2D flow, on faces of order 2. A field is a function of y and t."""
    places = [y for a, b in pairwise(edges) for y in (a, (a + b) / 2, b)]
    data = struct.pack(HEAD, b"whorlpl1", 2, 3, len(edges) - 1, len(fields), 8, 0, 1, 0, 0)
    data += b"".join(struct.pack("256s", name.encode()) for name in fields)
    numbers = [x for y in places for x in (7, y, 0)]
    for t in times:
        numbers += [t, *(field(y, t) for field in fields.values() for y in places)]
    return data + struct.pack(f"{len(numbers)}d", *numbers)


class Inflow(CommandTest):
    def probed(self):
        """[step][point][field]"""
        head, *lines = (self.folder / "probes.csv").read_text().splitlines()
        count = int(head.split(",")[0])
        rows = [[float(cell) for cell in line.split(",")[1:]] for line in lines[count:]]
        return [rows[n : n + count] for n in range(0, len(rows), count)]

    def refused(self, case, *words, command="run", **options):
        arguments = [] if command == "check" else ["--fresh", "--device", DEVICE]
        message = self.whorl(command, self.case_file(case), *arguments, status=2, **options).stderr
        for word in words:
            self.assertIn(word, message)


class Recycling(Inflow):
    def test_a_channel_at_rest_tends_to_poiseuilles_flow_with_its_flux_exact(self):
        for length, speed, precision, rounding in (1, 1, "double", 1e-13), (1e-4, 30, "single", 1e-6):
            inlet = RECYCLED | {"offset": [1.3 * length, 0, 0], "bulk_velocity": speed}
            error = f"hypot(u/{speed}-1.5*(1-(y/{length})^2),v/{speed})"
            case = channel(inlet, means("xmin", u=f"u/{speed}"), means(error=error), Re=5 / length / speed)
            case["mesh"]["map"] = [f"{length}*x", f"{length}*y", "z"]
            case["time"] = {"end_time": 10 * length / speed}
            self.run_case(case, "--fresh", "--strict", change={"numerics.precision": precision})
            flux = self.table("xmin.csv")["u"][1:]
            self.assert_close(flux, [1] * len(flux), absolute=rounding)
            self.assertLess(self.table("volume.csv")["error"][-1], 1e-5)

    def test_a_pipe_follows_a_bulk_velocity_that_varies(self):
        inlet = RECYCLED | {"bulk_velocity": "2-exp(-3*t)"}
        case = channel(inlet, means("xmin", u="u-2+exp(-3*t)"), means(error="abs(u-4*(1-y^2))"))
        case["mesh"] = {"box": {"x": [0, 3], "y": [0, 1], "elements": [3, 1]}, "axisymmetric": True}
        case["fluid"]["boundary_conditions"][2:] = [
            WALLS | {"zone_indices": ["ymax"]},
            {"type": "axis", "zone_indices": ["ymin"]},
        ]
        case["time"] = {"end_time": 6}
        self.run_case(case, "--strict")
        self.assertLess(max(map(abs, self.table("xmin.csv")["u"][1:])), 1e-13)
        self.assertLess(self.table("volume.csv")["error"][-1], 1e-5)

    def test_the_inlet_is_a_multiple_of_the_plane_a_step_before(self):
        nodes = [(0, 0, 0), (0, 0.5 + 0.1 * 5**0.5, 1), (0, -0.5 - 0.1 * 5**0.5, 1.5 + 0.1 * 5**0.5)]
        flow = start(["1.5*(1-y^2)*(1+0.2*sin(pi*z+x))", "0.1*(1-y^2)*cos(x)", "0.2*(1-y^2)*x"])
        points = nodes + [(1.3, y, z) for _, y, z in nodes]
        case = channel(RECYCLED, probes(points, "u", "v", "w"), layers=2, initial_condition=flow)
        case["mesh"]["map"] = ["x+0.03*x*(3-x)*y", "y+0.05*x*(1-y^2)", "z"]
        self.run_case(case, ranks=3)
        steps = self.probed()
        for before, after in pairwise(steps):
            factor = after[0][0] / before[3][0]
            self.assertAlmostEqual(factor, 1, delta=0.02)
            for n in range(3):
                self.assert_close(after[n], [factor * v for v in before[3 + n]], absolute=1e-12)

    def test_scalars_keep_their_bulk_values_and_reach_the_nusselt_numbers_of_long_ducts(self):
        """140/17 with a given flux, and 7.5407 with a given wall value, on four half heights."""
        walls = {"flux": {"type": "neumann", "flux": 0.01}, "cold": {"type": "dirichlet", "value": 299}}
        inlet = {"type": "recycled", **INLET, "bulk_value": 300}
        case = channel(
            RECYCLED | {"offset": [40, 0, 0]},
            means("xmin", flux="u*(flux-300)", cold="u*(cold-300)"),
            probes([(0, 1, 0)], "flux"),
            {"type": "heat_flux", "zone_id": "heated", "field": "cold"},
            Re=100,
            initial_condition=start(["1.5*(1-y^2)", 0, 0]),
        )
        case["mesh"]["box"]["x"] = [0, 120]
        case["mesh"]["zones"] = [{"name": "heated", "where": "(x < 40)*(y > 0.99)"}]
        sides = {"zone_indices": ["ymin", "ymax", "heated"]}
        case["fluid"]["boundary_conditions"][2] = WALLS | sides
        case["time"] = {"end_time": 200}
        case["scalars"] = [
            {
                "name": name,
                "Pe": 100,
                "initial_condition": start(300),
                "boundary_conditions": [inlet, wall | sides],
            }
            for name, wall in walls.items()
        ]
        self.run_case(case, "--strict")
        for name in walls:
            self.assertLess(max(map(abs, self.table("xmin.csv")[name][1:])), 1e-11)
        self.assertAlmostEqual(4 / (self.probed()[-1][0][0] - 300), 140 / 17, delta=0.005)
        lost = -self.table("heat_flux_heated.csv")["flux"][-1]
        self.assertAlmostEqual(-math.log(1 - lost) / 40 * 100 * 4, 7.5407, delta=0.01)

    def test_bad_input_is_named(self):
        key = "case.fluid.boundary_conditions[0]"
        far = channel(RECYCLED | {"offset": [2, 0.5, 0]})
        self.refused(
            far, f"{key}.offset: the recycling plane lies outside the mesh at (2, 1.10465, 0)", ranks=2
        )
        far["mesh"]["box"]["elements"] = [60, 30]
        self.refused(far, f"{key}.offset: the recycling plane lies outside", command="check")
        self.refused(channel(RECYCLED | {"offset": [50, 0, 0]}), "outside the mesh at (50, -1, 0)")
        self.refused(channel(RECYCLED | {"offset": [0, 0, 1]}), f"{key}.offset", "does not lead away")
        self.refused(channel(RECYCLED | {"bulk_velocity": "y"}), f"{key}.bulk_velocity", "only on t")
        self.refused(channel(RECYCLED | {"bulk_velocity": "t-0.05"}), f"{key}.bulk_velocity", "not negative")
        self.refused(channel(RECYCLED), key, "cannot have recycled", command="steady")
        scalar = {"Pe": 1, "boundary_conditions": [{"type": "recycled", **INLET, "bulk_value": 1}]}
        self.refused(
            channel(EDDIES) | {"scalar": scalar}, "case.scalar.boundary_conditions[0].offset: is required"
        )

    def test_check_knows_the_inflow_and_warns_of_a_closed_domain(self):
        case = channel(RECYCLED | {"bulk_velocity": 3})
        case["fluid"]["boundary_conditions"][1] = WALLS | {"zone_indices": ["xmax"]}
        self.assertIn("the net inflow is 6,", self.whorl("check", self.case_file(case)).stderr)


class Eddies(Inflow):
    def test_the_means_are_the_given_velocity_and_stresses(self):
        """The size falls between two lattices, and the mean has a shear. One element's length will do."""
        inlet = EDDIES | {"value": ["1+0.1*sin(pi*y/4)", 0.2, 0], "size": "0.3+0.05*cos(pi*y/4)"}
        inlet["stresses"] = [f"{r}*(1+0.5*cos(pi*z/3))" for r in STRESSES]
        wave = {"u": "(u-1-0.1*sin(pi*y/4))", "v": "(v-0.2)", "w": "w"}
        pairs = ("uu", "vv", "ww", "uv", "uw", "vw")
        moments = {pair: f"{wave[pair[0]]}*{wave[pair[1]]}/(1+0.5*cos(pi*z/3))" for pair in pairs}
        case = channel(
            inlet, means("xmin", **wave, **moments), layers=1, initial_condition=start(inlet["value"])
        )
        case["mesh"] = box([0, 1], [-4, 4], [0, 6], [1, 8, 6], "yz")
        case["fluid"]["boundary_conditions"].pop()
        case["time"] = {"end_time": 30, "timestep": 0.1}
        self.run_case(case)
        found = {name: values[1:] for name, values in self.table("xmin.csv").items()}
        self.assertLess(max(map(abs, found["u"])), 1e-13)
        self.assert_close([fmean(found["v"]), fmean(found["w"])], [0, 0], absolute=2e-3)
        self.assert_close([fmean(found[pair]) for pair in pairs], STRESSES, absolute=2.5e-4)

    def test_a_2d_inlet_has_the_correlation_of_its_eddies_in_space_and_time(self):
        """That of (1 - r^2)^2 with itself is 0.6869 at half a radius, and nothing beyond two."""
        points = [(0, y, 0) for y in range(-40, 40)]
        inlet = EDDIES | {"value": [2, 0, 0], "size": 2}
        case = channel(inlet, probes(points, "w"), initial_condition=start([2, 0, 0]))
        case["mesh"] = {"box": {"x": [0, 8], "y": [-40, 40], "elements": [1, 20], "periodic": [False, True]}}
        case["fluid"]["boundary_conditions"].pop()
        case["time"] = {"end_time": 100, "timestep": 0.125}
        self.run_case(case)
        w = [[point[0] for point in step] for step in self.probed()]
        every = [value for step in w for value in step]
        self.assertAlmostEqual(fmean(value**2 for value in every), STRESSES[2], delta=4e-4)
        for shift, expected in (1, 0.6869), (4, 0):
            beside = [value for step in w for value in step[shift:] + step[:shift]]
            lag = 4 * shift * len(points)
            self.assertAlmostEqual(correlation(every, beside), expected, delta=0.04)
            self.assertAlmostEqual(correlation(every[lag:], every[:-lag]), expected, delta=0.04)
        self.assertAlmostEqual(correlation([s[0] for s in w], [s[-1] for s in w]), 0.6869, delta=0.15)

    def test_bad_input_is_named(self):
        key = "case.fluid.boundary_conditions[0]"
        sheared = EDDIES | {"stresses": [1, 1, 1, "2*(y > 0.9)", 0, 0]}
        self.refused(channel(sheared), f"{key}.stresses", "at (0, 0.93587, 0)", command="check")
        self.refused(channel(EDDIES | {"stresses": ["t-0.05", 0, 0, 0, 0, 0]}), f"{key}.stresses", "t = 0.01")
        self.refused(channel(EDDIES | {"size": "y"}), f"{key}.size", "at (0, -1, 0)")
        self.assertIn(
            "cannot carry eddies so small", self.run_case(channel(EDDIES | {"size": 0.01}), "--fresh").stderr
        )


class Planes(Inflow):
    FIELDS = {  # noqa: RUF012
        "c": lambda y, t: y * y + (t - 5) ** 3,
        "u": lambda y, t: (1 - y * y) * (1 + (t - 5) ** 3),
        "v": lambda y, t: 0.1 * (1 - y * y) * (t - 5),
        "w": lambda y, t: 0,
    }
    TIMES = (5, 5.1, 5.13, 5.3, 5.32, 5.325, 5.33, 5.335, 5.5)

    def test_polynomials_in_space_and_time_come_back_exactly(self):
        (self.folder / "given.planes").write_bytes(planes_file(self.TIMES, self.FIELDS))
        error = "hypot(hypot(u-(1-y^2)*(1+t^3),v-0.1*(1-y^2)*t),s-y^2-t^3)"
        for layers, ranks in (0, 1), (1, 2):
            case = channel(STORED, means("xmin", error=error), layers=layers)
            case["scalar"] = {"Pe": 5, "boundary_conditions": [STORED | {"field": "c"}]}
            case["time"] = {"end_time": 0.5, "timestep": 0.025}
            self.run_case(case, "--fresh", ranks=ranks)
            self.assertLess(max(self.table("xmin.csv")["error"][1:]), 1e-13)

    def test_a_periodic_run_feeds_one_on_another_mesh(self):
        """An exact flow: a pattern that is carried along and decays."""
        decay = "exp(-pi^2*0.05*t)"
        exact = [1, 0, f"cos(pi*(x-t)/2)*cos(pi*y/2)*{decay}^0.5"]
        heat = f"sin(pi*(x-t)/2)*{decay}^0.25"
        first = {
            "mesh": box([0, 4], [-2, 2], [0, 2], [4, 4, 1], "xyz"),
            "numerics": {"polynomial_order": 7},
            "time": {"end_time": 0.5, "timestep": 0.01},
            "fluid": {"Re": 20, "initial_condition": start(exact)},
            "scalar": {"Pe": 20, "initial_condition": start(heat)},
            "simulation_components": [WRITER | {"point": [4, 0, 0], "compute_value": 3}],
        }
        self.run_case(first, "--output=first", ranks=2)
        inlet = STORED | {"file_name": "first/inflow.planes", "offset": [0, -4, 0]}
        second = copy.deepcopy(first) | {"mesh": box([0, 1], [2, 6], [0, 2], [1, 5, 2], "yz")}
        second["numerics"] = {"polynomial_order": 5}
        second["time"]["timestep"] = 0.0125
        second["fluid"]["boundary_conditions"] = [inlet, OUTLET]
        second["scalar"]["boundary_conditions"] = [inlet]
        second["simulation_components"] = [means("xmin", error=f"hypot(hypot(u-1,w-{exact[2]}),s-{heat})")]
        self.run_case(second, "--strict")
        self.assertLess(max(self.table("xmin.csv")["error"]), 3e-4)
        self.refused(channel(inlet), "is of a 3D flow")

    def test_bad_files_are_named(self):
        good = planes_file(self.TIMES, self.FIELDS)
        late = self.FIELDS | {"w": lambda y, t: math.nan if t == 5.32 else 0}
        files = {
            "is not a file of planes": b"time,u\n" * 20,
            "its head makes no sense": good[:12] + b"\xff" + good[13:],
            "it ends before its first plane": good[:1100],
            "holds one plane": planes_file([5], self.FIELDS),
            "for the times 0 to 0.335 of this run, but not for 0.4": good[:-1],
            "its times must rise, but plane 3 has 5.2": planes_file([5, 5.3, 5.2, 6], self.FIELDS),
            'holds no field named "u"': planes_file(self.TIMES, {"c": max}),
            "do not cover the point (0, -1, 0)": planes_file(self.TIMES, self.FIELDS, (-0.9, 1)),
            "plane 5 has a value that is not finite": planes_file(self.TIMES, late),
        }
        case = channel(STORED) | {"time": {"end_time": 0.4, "timestep": 0.02}}
        key = "case.fluid.boundary_conditions[0].file_name: "
        self.refused(case, key, "No such file", command="check")
        for complaint, data in files.items():
            (self.folder / "given.planes").write_bytes(data)
            self.refused(case, key, "given.planes", complaint)
        self.refused(channel(STORED | {"time_shift": 0}), "raise time_shift")
        self.refused(channel(STORED, WRITER | {"output_file": "given.planes"}), "would replace it")
        self.refused(channel(RECYCLED, WRITER | {"point": [1.2, 0, 0]}), "[0].point", "through (1, 0, 0)")


class Trip(Inflow):
    def test_the_force_has_the_shape_the_spectrum_and_the_course_of_the_paper(self):
        """It is free of divergence here, so with no viscosity it is the rate at which v changes."""
        points = [(1, 0, z / 4) for z in range(8)] + [(1.5, 0, 0)]
        case = {
            "mesh": box([-1, 3], [-1, 1], [0, 2], [8, 1, 8], "xyz"),
            "numerics": {"polynomial_order": 3, "time_order": 1},
            "time": {"end_time": 0.3, "timestep": 0.025},
            "fluid": {"mu": 1e-14, "source_terms": [TRIP]},
            "simulation_components": [probes(points, "v")],
        }
        self.run_case(case)
        v = [[0] * 9] + [[point[0] for point in step] for step in self.probed()]
        force = [None] + [[(b - a) / 0.025 for a, b in zip(*v[n : n + 2], strict=True)] for n in range(12)]
        for f in force[4::4]:
            modes = [
                abs(sum(f[n] * cmath.exp(2j * math.pi * m * n / 8) for n in range(8))) / 4 for m in range(5)
            ]
            self.assert_close(modes, [0, 3, 3, 0, 0], absolute=1e-6)
            self.assertAlmostEqual(f[8], f[0] * math.exp(-((0.5 / 0.4) ** 2)), 6)
        self.assertGreater(math.dist(force[4], force[8]), 1)
        for n, later in (5, 5 / 32), (6, 1 / 2), (7, 27 / 32):
            between = [a + later * (b - a) for a, b in zip(force[4], force[8], strict=True)]
            self.assert_close(force[n], between, absolute=1e-6)

    def test_bad_input_is_named(self):
        def tripped(**keys):
            return channel(RECYCLED, source_terms=[TRIP | keys], layers=1)

        self.refused(tripped(end=[1, 0, 0]), "source_terms[0].end")
        self.refused(tripped(normal=[0, 0, 1]), "source_terms[0].normal")
        self.refused(tripped(), "source_terms[0]", "cannot have trip", command="stability")
        away = tripped(start=[9, 0, 0], end=[9, 0, 2])
        self.assertIn("it lies off the mesh", self.run_case(away, "--fresh").stderr)


class Together(Inflow):
    def case(self, inlet, heat):
        trip = TRIP | {"size": [0.4, 0.3], "interval": 0.07, "steady_amplitude": 1}
        flow = start(["1.5*(1-y^2)", 0, "0.1*(1-y^2)*sin(x)"])
        case = channel(
            inlet, WRITER | {"point": [1, 0, 0]}, layers=2, source_terms=[trip], initial_condition=flow
        )
        case["scalar"] = {"Pe": 5, "initial_condition": start("x*y+cos(pi*z)"), "boundary_conditions": [heat]}
        case["time"] = {"end_time": 0.2, "timestep": 0.02}
        return case

    def test_resumes_keep_the_bits_and_ranks_change_only_the_rounding(self):
        heat = {"type": "recycled", **INLET, "offset": [2.1, 0, 0], "bulk_value": "1+t"}
        eddies = EDDIES | {"value": ["(1.5+t)*(1-y^2)", 0, 0], "size": "0.2-0.1*u*nx"}
        stored = STORED | {"file_name": "0/inflow.planes"}
        inlets = (
            (RECYCLED, heat),
            (eddies, heat),
            (stored | {"bulk_velocity": 1.2}, stored | {"bulk_value": 2}),
        )
        tight = {
            f"{key}.absolute_tolerance": 1e-13
            for key in ("fluid.velocity_solver", "fluid.pressure_solver", "scalar.solver")
        }
        for n, conditions in enumerate(inlets):
            case = self.case(*conditions)
            self.run_case(case, f"--output={n}", change=tight)
            self.run_case(case, f"--output={n}r", "--steps=4", change=tight)
            with (self.folder / f"{n}r/inflow.planes").open("ab") as file:
                file.write(b"what a killed job left" * 999)
            self.run_case(case, f"--output={n}r", change=tight)
            self.run_case(case, f"--output={n}p", change=tight, ranks=3)
            whole, resumed, split = (
                (self.folder / f"{n}{x}/inflow.planes").read_bytes() for x in ("", "r", "p")
            )
            self.assertEqual(whole, resumed)
            first = struct.calcsize(HEAD) + 4 * 256
            self.assertEqual(len(whole), first + 8 * (3 * 64 + 11 * (1 + 4 * 64)))
            self.assert_close(
                memoryview(split[first:]).cast("d"), memoryview(whole[first:]).cast("d"), absolute=1e-10
            )

    def test_ranks_may_have_no_elements_and_post_needs_no_planes(self):
        case = channel(
            RECYCLED,
            WRITER | {"point": [3, 0, 0]},
            means("xmin", u="u"),
            output_control="tsteps",
            output_value=5,
        )
        case["mesh"]["box"]["elements"] = [2, 1]
        self.run_case(case, "--output=first", ranks=3)
        for inlet in (
            EDDIES | {"value": ["1.5*(1-y^2)", 0, 0]},
            STORED | {"file_name": "first/inflow.planes", "bulk_velocity": 1},
        ):
            case["fluid"]["boundary_conditions"][0] = inlet
            self.run_case(case, "--fresh", ranks=3)
            self.assert_close(self.table("xmin.csv")["u"][1:], [1] * 10, absolute=1e-13)
        (self.folder / "first/inflow.planes").unlink()
        self.whorl("post", "case.json", "first", "--device", DEVICE, "--output=post")
        self.assertAlmostEqual(self.table("post/xmin.csv")["u"][-1], 1, 6)
        self.assertEqual(self.names("post/*.planes"), ["inflow.planes"])


if __name__ == "__main__":
    main()
