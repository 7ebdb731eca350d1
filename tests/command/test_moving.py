"""Meshes that move: by formulas for all nodes, by their walls, and with bodies on springs."""

import cmath
import csv
import math

import h5py
from material_support import MaterialTest, box, fixed, in_3d, source, start, velocity
from results_support import read_probes
from support import main

SIDES = ["xmin", "xmax", "ymin", "ymax"]
WOBBLE = ["0.12*sin(3*t)*sin(2*y + x)", "0.1*sin(2*t + 1)*cos(x*y + t)", 0]


def wall(zones, **keys):
    return {"type": "moving_wall", "zone_indices": zones, **keys}


def plain(kind, *zones):
    return {"type": kind, "zone_indices": list(zones)}


def integrals(name, *formulas, **keys):
    named = [{"name": f"f{n}", "value": value} for n, value in enumerate(formulas)]
    return {"type": "integrals", "output_file": name, "formulas": named, **keys}


def probes(fields, *points, **keys):
    listed = [{"type": "points", "coordinates": [x for point in points for x in point]}]
    return {"type": "probes", "fields": fields, "points": listed, **keys}


# A vortex that drifts and decays, and a scalar in it, seen through a window that wobbles.
DECAY = "exp(-0.2*t)"
VORTEX = [f"1 + sin(x - t)*cos(y - 0.3*t)*{DECAY}", f"0.3 - cos(x - t)*sin(y - 0.3*t)*{DECAY}", 0]
STREAM = f"sin(x - t)*sin(y - 0.3*t)*{DECAY}"
WINDOW = {
    "mesh": {**box([0, 2], [0, 2], [2, 2]), "motion": {"displacement": WOBBLE}},
    "time": {"end_time": 0.2, "timestep": 0.005},
    "fluid": {
        "mu": 0.1,
        "initial_condition": start(VORTEX),
        "boundary_conditions": [velocity(SIDES, VORTEX)],
    },
    "scalar": {
        "name": "s",
        "lambda": 0.1,
        "initial_condition": start(STREAM),
        "boundary_conditions": [fixed(SIDES, STREAM)],
    },
}
WINDOW_FIELDS = {"u": VORTEX[0], "v": VORTEX[1], "s": STREAM}

STROKE = "0.5*(1 - cos(pi*t))"
PISTON = {
    "mesh": box([0, 1], [-1, 0.5], [2, 3]),
    "time": {"end_time": 1},
    "numerics": {"polynomial_order": 5},
    "fluid": {
        "mu": 1e-3,
        "low_mach": {"gas_constant": 1, "p0": 1},
        "boundary_conditions": [
            wall(["ymin"], displacement=[0, STROKE, 0]),
            plain("no_slip", "ymax"),
            plain("symmetry", "xmin", "xmax"),
        ],
    },
    "scalar": {"name": "temperature", "lambda": 1e-3, "cp": 3.5, "initial_condition": start(1)},
}

# Between the radii 1/2 and 2.
RING = {
    **box([0.5, 2], [0, "2*pi"], [3, 6], (False, True)),
    "map": ["x*cos(y)", "x*sin(y)", "z"],
    "map_nodes": True,
}


def ring(inner, mu, end_time, **time):
    return {
        "mesh": RING,
        "time": {"end_time": end_time, **time},
        "fluid": {"mu": mu, "boundary_conditions": [inner, plain("no_slip", "xmax")]},
    }


class Formulas(MaterialTest):
    def test_a_uniform_flow_stays_uniform(self):
        uniform = {"u": 1, "v": -0.4, "w": 0.7}
        twist = ["0.1*sin(3*t + 2*y*z)", "0.1*sin(2*t)*cos(3*x + z)", "0.1*sin(t + 2*x*y)"]
        fluid = {"mu": 0.01, "initial_condition": start(list(uniform.values()))}
        cube = {"x": [0, 2], "y": [0, 2], "z": [0, 1], "elements": [2, 2, 1]}
        waves = ["0.1*sin(3*t + pi*y)*cos(2*pi*z)", "0.1*sin(2*t)*cos(pi*x)", "0.05*t*sin(pi*(x + y))"]
        for mesh, zones in (
            (WINDOW["mesh"], SIDES),
            ({"box": cube, "motion": {"displacement": twist}}, [*SIDES, "zmin", "zmax"]),
            ({"box": {**cube, "periodic": [True] * 3}, "motion": {"displacement": waves}}, []),
        ):
            conditions = [velocity(zones, list(uniform.values()))] if zones else []
            case = {
                "mesh": mesh,
                "time": {"end_time": 0.2, "timestep": 0.01},
                "numerics": {"polynomial_order": 3},
                "fluid": {**fluid, "boundary_conditions": conditions},
            }
            self.assert_errors(case, uniform, 1e-13)

    def test_third_order_in_time(self):
        errors = [
            self.means(
                WINDOW,
                *(f"abs({name} - ({value}))" for name, value in WINDOW_FIELDS.items()),
                change={"time": {"end_time": 0.48, "timestep": step}, "numerics.polynomial_order": 9},
            )
            for step in (0.012, 0.006)
        ]
        for coarse, fine in zip(*errors, strict=True):
            self.assertGreater(coarse / fine, 7)
            self.assertLess(fine, 1e-6)

    def test_3d_single_precision_and_default_steps(self):
        self.assert_errors(in_3d(WINDOW), WINDOW_FIELDS, 3e-5, change={"time.end_time": 0.05})
        self.assert_errors(WINDOW, WINDOW_FIELDS, 3e-5, change={"numerics.precision": "single"})
        self.assert_errors(WINDOW, WINDOW_FIELDS, 3e-5, change={"time": {"end_time": 0.5}})

    def test_resume_and_ranks(self):
        self.assert_resumes(WINDOW, ["u*x", "v*s", "p*y"], spread=1e-6)

    def test_fields_that_do_not_move_with_the_nodes(self):
        """A frozen velocity carries one scalar. Another is not advected, and has a source and fluxes."""
        case = {
            "mesh": WINDOW["mesh"],
            "time": WINDOW["time"],
            "fluid": {
                "mu": 1,
                "freeze": True,
                "initial_condition": start(["y", 0, 0]),
                "boundary_conditions": [velocity(SIDES, ["y", 0, 0])],
            },
            "scalars": [
                {
                    "name": "a",
                    "lambda": 0.1,
                    "initial_condition": start("x"),
                    "boundary_conditions": [fixed(SIDES, "x - y*t")],
                },
                {
                    "name": "b",
                    "lambda": "1 + x",
                    "advection": False,
                    "initial_condition": start("x*y"),
                    "source_terms": [source("-y")],
                    "boundary_conditions": [
                        {"type": "neumann", "zone_indices": SIDES, "flux": "(1 + x)*(y*nx + x*ny)"}
                    ],
                },
            ],
        }
        self.assert_errors(case, {"u": "y", "a": "x - y*t", "b": "x*y"}, 2e-5)

    def test_results_follow_the_mesh(self):
        """Fluid is shaken with its box, whose floor rises as well, so that some leaves at the top."""
        x, top = "0.3*t^2", "(1 + 0.5*t)"
        case = {
            "mesh": {**box([0, 2], [0, 1], [2, 2]), "motion": {"displacement": [x, "0.5*t*y", 0]}},
            "time": {"end_time": 1, "timestep": 0.02},
            "output_precision": "double",
            "fluid": {
                "mu": 0.1,
                "rho": 2,
                "boundary_conditions": [velocity(SIDES, ["0.6*t", 0, 0])],
            },
            "scalar": {
                "name": "s",
                "lambda": 3,
                "initial_condition": start("y^2"),
                "boundary_conditions": [fixed(SIDES, "y^2 + 3*t")],
            },
            "simulation_components": [
                {"type": "force_torque", "zone_id": "xmax", "log": False},
                {"type": "heat_flux", "zone_id": "ymax"},
                {"type": "wall", "zone_id": "xmax"},
                {"type": "slice", "field": "s", "size": 100},
                integrals("volume.csv", "1", "x", f"y/{top}"),
                integrals("side.csv", "x*nx", zone_id="xmax"),
                probes(["s", "p"], (1, 0.9, 0), (0.1, 0.5, 0)),
            ],
        }
        self.run_case(case, "--strict")
        self.check_results("")
        self.assertEqual(self.names("slice*.png"), ["slice.00000.png", "slice.00001.png"])
        position = self.fields("field0.f00001").elem
        self.assertAlmostEqual(max(element.pos[0].max() for element in position), 2.3, 12)
        self.assertAlmostEqual(max(element.pos[1].max() for element in position), 1.5, 12)
        self.whorl("post", "case.json", "field0.f00001", "--output=post")
        self.check_results("post/")

    def check_results(self, folder):
        last = {
            name: [values[-1] for values in self.table(f"{folder}{name}.csv").values()]
            for name in ("volume", "side", "force_torque_xmax", "heat_flux_ymax")
        }
        self.assert_close(last["volume"][2:], [3, 3 * 1.3, 1.5], 1e-12)
        self.assert_close(last["side"][2:], [2.3 * 1.5], 1e-12)
        force = self.table(folder + "force_torque_xmax.csv")
        self.assert_close([force["force_x"][-1], force["torque_z"][-1]], [-1.8, 1.8 * 0.75], 1e-6)
        self.assert_close(last["heat_flux_ymax"][2:], [3 * 3 * 2, 3 * 3, 5.25], relative=1e-5)
        side = self.table(folder + "wall_xmax.csv")
        self.assert_close([min(side["x"]), max(side["y"]), max(side["p"])], [2.3, 1.5, -1.2], 1e-6)
        with (self.folder / folder / "probes.csv").open() as file:
            inside, left_behind = ([float(value) for value in row] for row in list(csv.reader(file))[-2:])
        self.assert_close(inside, [1, 3.81, 1.2 * 0.3], 1e-5)
        self.assertTrue(math.isnan(left_behind[1]))

    def test_models_do_not_see_that_the_mesh_drifts(self):
        fluid = {
            "mu": "0.02*(1.5 + sin(y))",
            "initial_condition": start(["sin(x)*cos(y)", "-cos(x)*sin(y)", 0]),
        }
        case = {
            "mesh": box([0, "2*pi"], [0, "2*pi"], [3, 3], (True, True)),
            "time": {"end_time": 0.3, "timestep": 0.01},
            "fluid": {**fluid, "nut_field": "nut"},
        }
        options = {"more": [{"type": "les_model", "model": "smagorinsky"}]}
        drift = {"mesh.motion": {"displacement": ["t^2 - 0.09", "0.5*t - 0.15", 0]}}
        formulas = "u*u + v*v", "nut"
        self.assert_close(
            self.means(case, *formulas, change=drift, **options),
            self.means(case, *formulas, **options),
            relative=1e-3,
        )

    def test_probes_follow_a_mesh_that_slides_across_periodic_sides(self):
        mesh = box([0, "2*pi"], [0, "2*pi"], [3, 3], (True, True))
        places = (0.1, 0.2, 0), (3, 6.2, 0), (5, 3, 0)
        case = {
            "mesh": {**mesh, "motion": {"displacement": ["15*t", "-4*t", 0]}},
            "time": {"end_time": 1, "timestep": 0.002},
            "fluid": {"mu": 0.1, "initial_condition": start(VORTEX)},
            "simulation_components": [probes(["u"], *places, compute_control="tsteps", compute_value=10)],
        }
        for ranks in 1, 3:
            self.run_case(case, "--fresh", "--steps=300", ranks=ranks)
            self.assertNotIn("outside", self.run_case(case, ranks=ranks).stderr)
            _, points, times, values = read_probes(self.folder / "probes.csv")
            self.assertEqual(points[:, :2].tolist(), [list(place[:2]) for place in places])
            self.assertAlmostEqual(times[-1], 1)
            for t, row in zip(times, values, strict=True):
                exact = [
                    1 + math.sin(x - t) * math.cos(y - 0.3 * t) * math.exp(-0.2 * t) for x, y, _ in places
                ]
                self.assert_close(row[:, 0], exact, 1e-3)

    def test_probes_many_periods_from_a_sheared_mesh(self):
        mesh = box([0, 1], [0, 1], [3, 3], (True, False))
        case = {
            "mesh": {**mesh, "motion": {"displacement": ["6*t*y", 0, 0]}},
            "time": {"end_time": 1, "timestep": 0.002},
            "numerics": {"polynomial_order": 3},
            "fluid": {
                "mu": 0.01,
                "initial_condition": start(["y", 0, 0]),
                "boundary_conditions": [velocity(["ymin", "ymax"], ["y", 0, 0])],
            },
            "simulation_components": [
                probes(
                    ["u"],
                    (0.1, 0.97, 0),
                    (1e10, 0.03, 0),
                    (0.5, 2, 0),
                    compute_control="tsteps",
                    compute_value=25,
                )
            ],
        }
        self.run_case(case)
        for row in read_probes(self.folder / "probes.csv")[3]:
            self.assert_close(row[:2, 0], [0.97, 0.03], 1e-6)
            self.assertTrue(math.isnan(row[2, 0]))

    def test_a_probe_rides_on_the_same_point_after_a_restart(self):
        spin = ["x*(cos(t) - 1) - y*sin(t)", "x*sin(t) + y*(cos(t) - 1)", 0]
        case = ring(wall(["xmin"], displacement=spin), 1, 0.2, timestep=0.02)
        case["simulation_components"] = [probes(["u"], (0, 0.4, 0), zone_id="xmin")]
        self.run_case(case, "--output=first", "--steps=5")
        self.run_case(case, change={"restart_file": "first"})
        last = (self.folder / "probes.csv").read_text().split()[-1].split(",")
        self.assertAlmostEqual(float(last[1]), -0.5 * math.cos(0.2), 5)

    def test_a_restart_goes_on_in_the_moved_mesh(self):
        self.run_case(WINDOW, "--output=first")
        change = {"restart_file": "first", "time.end_time": 0.25}
        self.assert_errors(WINDOW, WINDOW_FIELDS, 5e-5, change=change, arguments=["--strict"])

    def test_a_tangle_stops_the_run_with_a_checkpoint(self):
        mesh = {
            **box([0, 2], [0, 1], [2, 1], (False, True)),
            "motion": {"displacement": ["t*x*(2 - x)", 0, 0]},
        }
        case = {
            "mesh": mesh,
            "time": {"end_time": 1, "timestep": 0.03},
            "output_checkpoints": False,
            "fluid": {"mu": 1, "boundary_conditions": [plain("no_slip", "xmin", "xmax")]},
        }
        for ranks in 2, 1:
            message = self.run_case(case, *["--fresh"] * (ranks > 1), ranks=ranks, status=1).stderr
            self.assertRegex(message, r"element 2 is about to tangle: at time 0.51 .* at \(2, ")
            self.assertEqual(self.names("*.h5"), ["checkpoint00000016.h5"])
            self.assertEqual(self.table()["step"][-1], 16)


class Walls(MaterialTest):
    def assert_adiabatic(self, case, **options):
        pressure, temperature = self.means(case, "p0", "temperature", arguments=["--strict"], **options)
        self.assert_close([pressure, temperature], [3**1.4, 3**0.4], relative=1e-4)

    def test_adiabatic_piston(self):
        self.assert_adiabatic(PISTON)
        self.assert_adiabatic(
            PISTON,
            change={
                "mesh": {**box([-1, 0.5], [0, 1], [3, 2]), "axisymmetric": True},
                "fluid.boundary_conditions": [
                    wall(["xmin"], displacement=[STROKE, 0, 0]),
                    plain("no_slip", "xmax", "ymax"),
                    plain("axis", "ymin"),
                ],
            },
        )

    def test_piston_by_formulas_for_all_nodes(self):
        """A no-slip wall moves with them, and one that they slide along stays at rest."""
        sides = plain("no_slip", "xmin", "xmax", "ymax")
        for floor in plain("no_slip", "ymin"), velocity(["ymin"], [0, "pi/2*sin(pi*t)", 0]):
            self.assert_adiabatic(
                PISTON,
                change={
                    "mesh.motion": {"displacement": [0, f"{STROKE}*(0.5 - y)/1.5", 0]},
                    "fluid.boundary_conditions": [floor, sides],
                    "time.timestep": 0.005,
                },
            )

    def pushed(self, stroke, times, rows, **table):
        """A unit column of fluid has the piston's velocity. Gives the times, that, the force, and the log."""
        (self.folder / "X.csv").write_text("".join(f"{t},{x}\n" for t, x in rows))
        piston = wall(["xmin"], displacement=[stroke, 0, 0])
        case = {
            "tables": [{"name": "X", "value": "X.csv", **table}],
            "mesh": box([0, 1], [0, 1], [2, 1]),
            "time": {"start_time": times[0], "end_time": times[1], "timestep": 0.01},
            "numerics": {"polynomial_order": 3},
            "fluid": {
                "mu": 0.01,
                "boundary_conditions": [piston, plain("outflow", "xmax"), plain("symmetry", "ymin", "ymax")],
            },
            "simulation_components": [
                integrals("wall.csv", "u", "p", zone_id="xmin", compute_control="tsteps", compute_value=1)
            ],
        }
        log = self.run_case(case, "--fresh").stderr
        return *(self.table("wall.csv")[key] for key in ("time", "f0", "f1")), log

    def test_a_slanted_piston_stretches_the_mesh_evenly(self):
        for angle in 0.35, 0.8, 1.2:
            c, s = math.cos(angle), math.sin(angle)
            case = {**PISTON, "mesh": PISTON["mesh"] | {"map": [f"{c}*x - {s}*y", f"{s}*x + {c}*y", "z"]}}
            piston = wall(["ymin"], displacement=[f"-{s}*{STROKE}", f"{c}*{STROKE}", 0])
            case["fluid"] = PISTON["fluid"] | {
                "boundary_conditions": [piston, plain("no_slip", "xmin", "xmax", "ymax")]
            }
            self.run_case(case, "--fresh", change={"time.end_time": 0.5})
            with h5py.File(sorted(self.folder.glob("checkpoint*.h5"))[-1]) as file:
                x, y = file["mesh/nodes"][0].reshape(6, 2, -1).transpose(1, 0, 2)
            across, along = c * x + s * y, c * y - s * x
            self.assert_close(list(across.max(axis=1) - across.min(axis=1)), [0.5] * 6, 1e-6)
            self.assert_close(list(along.max(axis=1) - along.min(axis=1)), [1 / 3] * 6, 1e-6)

    def test_a_step_that_ends_on_a_kink_has_the_velocity_before_it(self):
        for stroke in "X(t)", "if(t < 5.2, 0.2*(t - 5), 0.04)":
            _, u, _, _ = self.pushed(stroke, (5, 5.2), [(5, 0), (5.1, 0.02), (5.2, 0.04)])
            self.assert_close(u[1:], [0.2] * 20, absolute=1e-12)
        _, u, _, _ = self.pushed("X(t + 100)", (-0.2, 0), [(99, 0), (100, 0.2)])
        self.assert_close(u[1:], [0.2] * 20, absolute=1e-12)

    def test_a_spline_gives_the_force_of_the_motion_that_a_table_samples(self):
        rows = [(n / 20, 0.2 * (1 - math.cos(n / 20))) for n in range(21)]
        time, _, p, log = self.pushed("X(t)", (0, 1), rows, interpolation="cubic")
        exact = [0.2 * math.cos(t) * (1 - 0.2 * (1 - math.cos(t))) for t in time]
        self.assert_close(p[5:], exact[5:], relative=3e-3)
        self.assertNotIn("warning", log)
        self.assertIn("its velocity jumps at each row of a table", self.pushed("X(t)", (0, 0.1), rows)[3])
        self.assertNotIn("jumps", self.pushed("t*X(y)", (0, 0.02), rows)[3])

    def test_resume_after_the_solver_is_made_anew(self):
        case = {**PISTON, "time": {"end_time": 1, "timestep": 0.005}}
        conditions = [
            wall(["ymin"], displacement=[0, f"{STROKE}*(1 + 0.05*cos(pi*x)*cos(t))", 0]),
            plain("no_slip", 1, 2, 4),
        ]
        case["fluid"] = {**case["fluid"], "mu": 0.01, "boundary_conditions": conditions}
        whole = self.means(case, "p0", "u*x", "p*y")
        self.means(case, "p0", "u*x", "p*y", arguments=["--steps=190"])
        self.run_case("case.json")
        table = self.table("integrals.csv")
        self.assertEqual(whole, [table[f"f{n}"][-1] / table["f0"][-1] for n in (1, 2, 3)])

    def test_only_the_values_on_the_wall_count(self):
        """Plates squeeze fluid out between them. The pulse that runs along one needs ever new shapes."""
        pulse = "0.05*t*exp(-((x - 4*t)/0.3)^2)*(y == -1)"
        case = {
            "mesh": box([0, 4], [-1, 1], [6, 2]),
            "time": {"end_time": 0.8, "timestep": 0.01},
            "fluid": {
                "mu": 0.1,
                "boundary_conditions": [
                    wall(["ymin", "ymax"], displacement=[0, f"-0.4*t^2*y/abs(y) + {pulse}", 0]),
                    plain("symmetry", "xmin"),
                    plain("outflow", "xmax"),
                ],
            },
            "simulation_components": [
                integrals("volume.csv", "1"),
                integrals("out.csv", "u", zone_id="xmax"),
            ],
        }
        self.run_case(case, ranks=2)
        bump = 0.05 * 0.3 * math.sqrt(math.pi)
        self.assert_close(self.table("volume.csv")["f0"][-1:], [8 * (1 - 0.4 * 0.64) - 0.8 * bump], 1e-5)
        self.assert_close(self.table("out.csv")["f0"][-1:], [8 * 0.64 + bump], relative=1e-2)

    def test_a_boundary_layer_is_carried_along(self):
        """The first layer is a thousandth of the way that its wall goes."""
        case = ring(wall(["xmin"], displacement=["0.6*t", 0, 0]), 1, 1, timestep=0.1)
        case["mesh"] = {
            **RING,
            **box([0, 1], [0, "2*pi"], [8, 8], (False, True)),
            "map": [f"(0.5 + 4*(exp(10*x) - 1)/(exp(10) - 1))*{turn}(y)" for turn in ("cos", "sin")] + ["z"],
        }
        case["fluid"]["freeze"] = True
        case["output_precision"] = "double"
        self.run_case(case, change={"numerics.polynomial_order": 5})
        first = 4 * math.expm1(10 / 8) / math.expm1(10)
        for element in self.fields("field0.f00001").elem[::8]:
            x, y = element.pos[0][0], element.pos[1][0]
            for j in range(6):
                self.assertAlmostEqual(math.hypot(x[j, 0] - 0.6, y[j, 0]), 0.5, 12)
                self.assertAlmostEqual(
                    math.hypot(x[j, 5] - x[j, 0], y[j, 5] - y[j, 0]) / first, 1, delta=0.01
                )

    def test_a_wing_pitches_by_a_radian(self):
        """Its trailing edge is sharp, and nodes slide along only a part of the far boundary."""
        self.whorl("example", "wing")
        pitch = ["x*(cos(t) - 1) + y*sin(t)", "y*(cos(t) - 1) - x*sin(t)", 0]
        conditions = [wall(["wing"], displacement=pitch), plain("outflow", "stream", "outlet")]
        case = {
            "mesh_file": "wing.msh",
            "mesh": {"dimension": 2},
            "numerics": {"polynomial_order": 5},
            "time": {"end_time": 1, "timestep": 0.25},
            "fluid": {"mu": 1, "freeze": True, "boundary_conditions": conditions},
            "simulation_components": [integrals("wing.csv", "1", "x", "y", zone_id="wing")],
        }
        self.run_case(case, ranks=2)
        length, x, y = (self.table("wing.csv")[f"f{n}"] for n in range(3))
        self.assert_close([length[-1], y[-1] / x[-1]], [length[0], -math.tan(1)], relative=1e-6)


class Bodies(MaterialTest):
    def test_a_tank_on_a_spring_swings_with_its_fluid(self):
        """The fluid weighs 2. All of it follows the tank, however light that is."""
        for mass, limit in (4, 3e-4), (0.1, 3e-3):
            spring = {"stiffness": 4 * (mass + 2), "damping": 0.4 * (mass + 2), "force": f"{mass + 2}*t"}
            case = {
                "mesh": box([0, 2], [0, 1], [1, 1]),
                "time": {"end_time": 4, "timestep": 0.02},
                "numerics": {"polynomial_order": 3},
                "fluid": {"mu": 0.01, "boundary_conditions": [wall(SIDES, body={"mass": mass, "y": spring})]},
            }
            self.run_case(case, "--fresh", "--strict")
            motion, omega = self.table("motion.csv"), math.sqrt(3.96)
            exact = [
                t / 4
                - 0.025
                + math.exp(-0.2 * t) * (0.025 * math.cos(omega * t) - 0.245 / omega * math.sin(omega * t))
                for t in motion["time"]
            ]
            self.assert_close(motion["y"], exact, limit)
            self.assertEqual(set(motion["x"]), {0})

    def test_a_stiff_spring_does_not_excite_itself_in_a_stream(self):
        """The plate barely stirs the fluid, so the flow shows nothing of its swing."""
        spring = {"stiffness": 1e6, "damping": 100, "position": 1e-6}
        case = {
            "mesh": box([0, 1], [0, 1], [1, 1], (True, False)),
            "time": {"end_time": 2},
            "numerics": {"polynomial_order": 3},
            "fluid": {
                "mu": 1e-4,
                "initial_condition": start(["y", 0, 0]),
                "boundary_conditions": [
                    wall(["ymin"], body={"mass": 100, "x": spring}),
                    velocity(["ymax"], [1, 0, 0]),
                ],
            },
        }
        self.run_case(case, "--strict")
        motion = self.table("motion.csv")
        amplitude = math.hypot(motion["x"][-1], motion["u"][-1] / 100)
        self.assert_close([amplitude], [1e-6 * math.exp(-1)], relative=0.03)
        log = self.run_case(case, "--fresh", change={"time.timestep": 0.004}).stderr
        self.assertIn("0.004 is too long for the spring of a body", log)

    def test_a_body_keeps_the_impulse_of_a_jump_in_a_velocity(self):
        for outer in (
            wall(["xmax"], displacement=["0.1*max(t - 0.37, 0)", 0, 0]),
            velocity(["xmax"], ["0.1*(t > 0.37)", 0, 0]),
        ):
            case = ring(wall(["xmin"], body={"mass": "pi/4", "x": {}}), 1e-3, 0.5)
            case["fluid"]["boundary_conditions"][1] = outer
            self.run_case(case, "--fresh", "--strict")
            motion = self.table("motion.csv")
            self.assert_close([motion["x"][-1], motion["u"][-1]], [0.013, 0.1], relative=1e-3)

    def test_a_body_as_dense_as_the_fluid_floats(self):
        body = {"mass": "pi/4", "y": {"force": "-10*pi/4"}}
        case = ring(wall(["xmin"], body=body), 1e-3, 0.5, timestep=0.02)
        case["fluid"]["source_terms"] = [{"type": "constant", "values": [0, -10, 0]}]
        self.run_case(case)
        self.assertLess(max(map(abs, self.table("motion.csv")["y"])), 3e-4)

    def test_a_body_that_is_free_along_a_held_flow_rate_is_warned_of(self):
        case = {
            "mesh": box([0, 2], [0, 1], [2, 1]),
            "time": {"end_time": 0.02, "timestep": 0.01},
            "fluid": {"mu": 1, "flow_rate_force": {"direction": 1, "value": 1, "use_averaged_flow": True}},
        }
        case["mesh"]["box"]["periodic"] = [True, False]
        for freedom in "xy":
            case["fluid"]["boundary_conditions"] = [wall(SIDES[2:], body={"mass": 1, freedom: {}})]
            log = self.whorl("check", self.case_file(case)).stderr
            self.assertEqual("flow_rate_force drives the fluid alone" in log, freedom == "x")

    def test_a_kick_in_a_closed_domain_in_single_precision_and_at_any_depth(self):
        body = {"mass": 1, "y": {"stiffness": 10, "velocity": 0.1}}
        case = ring(wall(["xmin"], body=body), 0.01, 0.5, timestep=0.005) | {
            "numerics": {"polynomial_order": 5}
        }
        self.run_case(case)
        path = self.table("motion.csv")["y"]
        self.assertGreater(max(path), 0.01)
        for change in {"numerics.precision": "single"}, {"mesh.map[2]": "0.2*z"}:
            self.run_case(case, "--fresh", "--strict", change=change)
            self.assert_close(self.table("motion.csv")["y"], path, 1e-6)

    def test_a_plate_that_its_viscous_layer_outweighs(self):
        spring = {"stiffness": 1, "force": "0.05*sin(2*t)"}
        case = {
            "mesh": box([0, 1], [0, 1], [1, 3], (True, False)),
            "time": {"end_time": 30},
            "fluid": {
                "mu": 0.05,
                "boundary_conditions": [
                    wall(["ymin"], body={"mass": 0.01, "x": spring}),
                    plain("no_slip", "ymax"),
                ],
            },
        }
        self.run_case(case)
        k = cmath.sqrt(2j / 0.05)
        x = self.table("motion.csv")["x"]
        self.assert_close(
            [max(x[len(x) * 3 // 4 :])], [0.05 / abs(0.96 + 0.1j * k / cmath.tanh(k))], relative=0.01
        )

    def test_a_torque_turns_a_cylinder_as_in_couette_flow(self):
        rotation = {"inertia": 0.05, "center": [0, 0, 0], "force": 0.2}
        self.run_case(ring(wall(["xmin"], body={"rotation": rotation}), 1, 2.5))
        self.assert_close(
            self.table("motion.csv")["rotation_rate"][-1:], [0.2 * (4 - 0.25) / (4 * math.pi)], relative=1e-4
        )

    def test_resume_and_ranks(self):
        body = {
            "mass": 1.5,
            "x": {"stiffness": 20, "position": 0.1},
            "y": {"stiffness": 10, "velocity": 0.3},
            "rotation": {"inertia": 0.1, "center": [0.1, 0, 0], "stiffness": 1},
        }
        case = ring(wall(["xmin"], body=body), 0.05, 0.2, timestep=0.01)
        case["fluid"] |= {
            f"{name}_solver": {"absolute_tolerance": 1e-12} for name in ("velocity", "pressure")
        }
        self.assert_resumes({**case, "numerics": {"polynomial_order": 5}}, ["u*u", "v*x", "p*x"])

    def test_a_restart_at_another_order_goes_on_with_the_swing(self):
        case = ring(
            wall(["xmin"], body={"mass": 5, "y": {"stiffness": 50, "position": 0.1}}), 0.05, 1, timestep=0.01
        )
        self.run_case(case, "--output=whole", change={"numerics.polynomial_order": 5})
        self.run_case(case, "--output=first", change={"numerics.polynomial_order": 5, "time.end_time": 0.5})
        self.run_case(case, "--strict", change={"restart_file": "first"})
        self.assert_close(
            self.table("motion.csv")["y"][-50:], self.table("whole/motion.csv")["y"][-50:], 1e-3
        )


class Refusals(MaterialTest):
    def test_what_does_not_go_with_a_mesh_that_moves(self):
        conditions = "fluid.boundary_conditions"
        for change, *parts in (
            ({"numerics.oifs": True}, "case.mesh.motion", "oifs"),
            ({"fluid.source_terms": [{"type": "gradient_jump_penalty"}]}, "gradient_jump_penalty"),
            ({"simulation_components": [{"type": "statistics"}]}, "simulation_components[0]", "statistics"),
            ({"mesh.motion.displacement": [0, 0, "t"]}, "displacement[2]: must be 0"),
            (
                {"mesh.motion.displacement": ["sqrt(0.1 - t)", 0, 0]},
                "displacement[0]: is not finite",
                "t = 0.10",
            ),
            ({"mesh.motion.displacement": ["-2*x", 0, 0]}, "at the start, element"),
            ({conditions: [plain("symmetry", *SIDES)]}, "turns zone 1", "symmetry"),
            ({conditions: [wall(SIDES, displacement=[0, 0, 0])]}, "conditions[0]", "moves this wall too"),
            ({conditions: [wall(SIDES)], "mesh.motion": None}, "needs a displacement or a body"),
            ({conditions: [wall(SIDES, body={"y": {}})], "mesh.motion": None}, "body.mass: is required"),
            (
                {
                    conditions: [wall([1], body={"mass": 1, "x": {}}), plain("no_slip", 2, 3, 4)],
                    "mesh.motion": None,
                },
                "would change the volume of a closed domain",
            ),
            (
                {conditions: [], "scalar": None, "mesh.box.periodic": [True, True]},
                "must be periodic as the mesh is",
            ),
            (
                {
                    conditions: [plain("no_slip", "all")],
                    "scalar": None,
                    "mesh.zones": [{"name": "all", "where": "1"}],
                    "mesh.motion.displacement": ["t", 0, 0],
                },
                "slides its nodes",
            ),
        ):
            with self.subTest(parts[0]):
                self.refuses(WINDOW, change, *parts)
        self.refuses(
            WINDOW, {"mesh.motion.displacement": [0, "0.1*(t > 0.1)", 0]}, "displacement[1]: jumps by 0.1"
        )
        walls = {
            conditions: [plain("no_slip", 1, 2, 3), plain("outflow", 4)],
            "scalar": None,
            "time.end_time": 100,
        }
        stroke = [0, "0.1*(2 - y)*min(max(t - 0.01, 0), 0.01)", 0]
        self.refuses(
            WINDOW, {**walls, "mesh.motion.displacement": stroke}, "moves the boundary at (", ", 0, "
        )
        self.refuses(WINDOW, {}, "no steady state", command="steady")


if __name__ == "__main__":
    main()
