"""Statistics, against exact answers and against NumPy's averages of the field files."""

import itertools

import numpy as np
from numpy.testing import assert_allclose
from results_support import CURVED, given_flow, read_fields
from support import CommandTest, main

BASIC = "p u v w pp uu vv ww uv uw vw"
HIGHER = "uuu vvv www uuv uuw uvv uvw vvw uww vww uuuu vvvv wwww ppp pppp pu pv pw"
SLOPES = [f"d{name}_d{axis}" for name in "uvw" for axis in "xyz"]
EDDY = ["y*z + x*x", "z - 2*x*y", "x*y + y"]
WEIGHTS = (
    np.array([2, 14 - 7**0.5, 14 + 7**0.5, 14 + 7**0.5, 14 - 7**0.5, 2]) / 60
)  # of six nodes, with sum 1


def products(names, field):
    return [np.prod([field[letter] for letter in name], axis=0) for name in names.split()]


def average(values, axis):
    """Of a row of equal elements, from [field][element][k][j][i]."""
    return np.tensordot(values, WEIGHTS, (4 - axis, 0))


def write_pipe(path):
    """A 32-sided pipe of radius 1 along z, about (1, 2). The elements of its O-grid are turned every way."""
    side = np.linspace(-0.5, 0.5, 9)
    rim = [(8, j) for j in range(8)] + [(8 - i, 8) for i in range(8)]
    rim = [9 * j + i for i, j in rim + [(8 - i, 8 - j) for i, j in rim]]
    angles = np.pi * (np.arange(32) / 16 - 1 / 4)
    plane = [(x, y) for y in side for x in side] + list(zip(np.cos(angles), np.sin(angles), strict=True))
    quads = [[n, n + 1, n + 9, n + 10] for n in range(72) if n % 9 < 8]
    quads += [[rim[n], 81 + n, rim[(n + 1) % 32], 81 + (n + 1) % 32] for n in range(32)]
    nodes = [f"{x + 1:.17g} {y + 2:.17g} {z}" for z in (0, 0.5, 2) for x, y in plane]
    cells = []
    for n, (layer, quad) in enumerate(itertools.product(range(2), quads)):
        cube = (np.array([quad, np.add(quad, 113)]) + 113 * layer + 1).reshape(2, 2, 2)
        cube = np.rot90(np.rot90(np.rot90(cube, n, (0, 1)), n // 4, (1, 2)), n // 16, (0, 2))
        cells.append("5 2 1 1 " + " ".join(map(str, cube.ravel()[[0, 1, 3, 2, 4, 5, 7, 6]])))
    text = "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n"
    for name, rows in ("Nodes", nodes), ("Elements", cells):
        text += (
            f"${name}\n{len(rows)}\n"
            + "".join(f"{n} {row}\n" for n, row in enumerate(rows, 1))
            + f"$End{name}\n"
        )
    path.write_text(text)


class Statistics(CommandTest):
    def rows(self, name):
        return np.loadtxt(self.folder / name, delimiter=",")

    def test_nekos_moments_in_every_direction(self):
        directions = ["none", "x", "y", "z", "xy", "xz", "yz"]
        components = [{"type": "field_writer", "fields": SLOPES}]
        components += [{"type": "fluid_stats", "avg_direction": d, "output_filename": d} for d in directions]
        self.run_case(given_flow(EDDY, components, elements=(2, 1, 1), steps=1), "--strict", ranks=3)
        position = read_fields(self.folder / "field0.f00000")[1][:3].reshape(3, 2, 6, 6, 6)
        _, (u, v, w, p, *slopes) = read_fields(self.folder / "field0.f00001")
        g = np.reshape(slopes, (3, 3, *u.shape))
        squares = [(g[a] * g[b]).sum(0) for a, b in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]]
        moments = products(f"{BASIC} {HIGHER}", {"u": u, "v": v, "w": w, "p": p}) + list(p * slopes) + squares
        moments = np.reshape(moments, (44, 2, 6, 6, 6))

        _, whole = read_fields(self.folder / "none0.f00000")
        assert_allclose(
            whole[3:].reshape(moments.shape), moments[[1, 2, 3, 0, *range(4, 44)]], rtol=1e-12, atol=1e-12
        )
        for axis, name in enumerate("xyz"):
            exact = average(np.concatenate([np.delete(position, axis, 0), moments]), axis)
            exact = exact.mean(1, keepdims=True) if name == "x" else exact
            exact = exact[[0, 1, 3, 4, 2, *range(6, 46), 5]].reshape(46, -1)
            written = read_fields(self.folder / f"{name}0.f00000")[1].reshape(46, -1)
            self.assertEqual(written.shape, exact.shape)
            nearest = [np.argmin(np.abs(exact - node[:, None]).sum(0)) for node in written.T]
            assert_allclose(written, exact[:, nearest], rtol=1e-10, atol=1e-10)
        for axis, name in enumerate(["yz", "xz", "xy"]):
            exact = (
                np.moveaxis(np.concatenate([position[axis : axis + 1], moments]), 4 - axis, 2)
                @ WEIGHTS
                @ WEIGHTS
            )
            exact = np.delete(exact.reshape(45, 12), 6, 1) if axis == 0 else exact.mean(1)
            assert_allclose(
                self.rows(f"{name}.csv"), np.c_[[0.001] * len(exact.T), exact.T], rtol=1e-10, atol=1e-10
            )

    def test_moments_of_a_scalar(self):
        slopes = [*SLOPES, "ds_dx", "ds_dy", "ds_dz"]
        components = [
            {"type": "derivative", "field": "p*x + y*y*z", "direction": "y", "computed_field": "s"},
            {"type": "field_writer", "fields": slopes},
            {"type": "scalar_stats"},
            {"type": "statistics", "avg_direction": "xy", "field": "s"},
        ]
        self.run_case(given_flow(EDDY, components, elements=(1, 1, 1), steps=1))
        _, (u, v, w, p, s, *slopes) = read_fields(self.folder / "field0.f00001")
        g, field = np.reshape(slopes, (4, 3, *u.shape)), {"u": u, "v": v, "w": w, "p": p, "s": s}
        moments = products("us vs ws s ss sss ssss uss vss wss uus vvs wws uvs uws vws ps", field)
        moments += [*(p * g[3]), *(u * g[3]), *(v * g[3]), *(w * g[3]), *(s * slopes[:9])]
        moments += [(g[3] * g[a]).sum(0) for a in (3, 0, 1, 2)]
        assert_allclose(
            read_fields(self.folder / "scalar_stats00.f00000")[1][3:], moments, rtol=1e-12, atol=1e-12
        )
        profile = self.table("statistics.csv")
        for name in "us", "vs", "ws", "ss", "vw", "pp":
            both, first, second = (
                np.reshape(products(" ".join([name, *name]), field), (3, 6, 6, 6)) @ WEIGHTS @ WEIGHTS
            )
            assert_allclose(profile[name], both - first * second, rtol=1e-9, atol=1e-9)

    def test_profile_on_a_stretched_mesh(self):
        components = [
            {"type": "statistics", "avg_direction": "xz", "compute_value": 1, "start_time": 0.001},
            {
                "type": "user_stats",
                "fields": ["du_dz", "u*x"],
                "avg_direction": "xz",
                "output_control": "never",
            },
        ]
        mesh = {"map": ["x*x", "y*y", "z*z*z"]}
        self.run_case(given_flow(["y + 2*z", "0", "0"], components, (2, 3, 2), mesh, steps=4), ranks=2)
        profile = self.table("statistics.csv")
        y = np.array(profile["y"])
        assert_allclose(y[::5], [0, 1 / 9, 4 / 9, 1], atol=1e-15)
        for name in BASIC.split():
            assert_allclose(profile[name], {"u": y + 1, "uu": 1 / 3}.get(name, 0), atol=1e-7)
            assert_allclose(profile[name + "_error"], 0, atol=1e-7)
        assert_allclose(profile["averaging_time"], 0.003)
        assert_allclose(self.rows("user_stats.csv").T, [0.004 + 0 * y, y, 2 + 0 * y, (y + 1) / 2], atol=1e-8)

    def test_errors_are_those_of_batch_means(self):
        component = {"type": "statistics", "avg_direction": "yz", "compute_value": 1}
        self.run_case(given_flow(["2 + sin(300*t)", "0", "0"], [component], (1, 1, 1), steps=40))
        profile, u = self.table("statistics.csv"), 2 + np.sin(0.3 * np.arange(1, 41))
        for name, samples in {"u": u, "uu": (u - u.mean()) ** 2}.items():
            batches = samples.reshape(10, 4).mean(1)
            assert_allclose(profile[name][0], samples.mean(), rtol=1e-12)
            assert_allclose(profile[name + "_error"][0], batches.std(ddof=1) / 10**0.5, rtol=1e-5)

    def test_pipe(self):
        write_pipe(self.folder / "pipe.msh")
        components = [
            {"type": "statistics", "avg_direction": "around_z", "center": [1, 2, 0], "amount": [9, 12, 3]},
            {"type": "statistics", "avg_direction": "z", "output_filename": "section"},
            {"type": "statistics", "avg_direction": "xy", "output_filename": "along"},
        ]
        # Poiseuille flow, a rigid rotation and a stream across the pipe. So short a step changes little.
        case = given_flow(["0.5 - (y-2)", "x-1", "1 - (x-1)^2 - (y-2)^2"], components)
        case["fluid"]["boundary_conditions"][0]["zone_indices"] = [0]
        del case["mesh"], case["fluid"]["pressure_solver"], case["fluid"]["velocity_solver"]
        case.update(
            mesh_file="pipe.msh", time={"end_time": 1e-8, "timestep": 1e-8}, numerics={"polynomial_order": 3}
        )
        self.run_case(case, ranks=2)
        profile = {name: np.array(column) for name, column in self.table("statistics.csv").items()}
        r = profile["r"]
        assert_allclose(r, np.sin(np.linspace(0, np.pi / 2, 9)), atol=1e-12)
        for name, exact in {
            "u": 1 - r * r,
            "v": 0,
            "w": r,
            "uu": 0,
            "vv": 0.125,
            "ww": 0.125,
            "vw": 0,
        }.items():
            assert_allclose((profile[name] - exact)[:-1], 0, atol=1e-6)
            assert_allclose((profile[name] - exact)[-1], 0, atol=0.01)  # the wall is a polygon

        _, (x, y, u, v, _, _, *stresses, w) = read_fields(self.folder / "section0.f00000")
        self.assertEqual(x.shape, (96, 16))
        assert_allclose([u, v, w], [2.5 - y, x - 1, 1 - (x - 1) ** 2 - (y - 2) ** 2], atol=1e-6)
        assert_allclose(stresses, 0, atol=1e-6)
        self.assertTrue(
            ((x[:, 1] - x[:, 0]) * (y[:, 4] - y[:, 0]) > (y[:, 1] - y[:, 0]) * (x[:, 4] - x[:, 0])).all()
        )
        along = self.table("along.csv")
        assert_allclose(along["z"][::3], [0, 0.5, 2])
        assert_allclose(along["u"], 0.5, atol=1e-6)

    def test_refuses_a_mesh_without_layers(self):
        case = given_flow(EDDY, [{"type": "statistics", "avg_direction": "xz"}], mesh=CURVED)
        self.assertIn(
            "avg_direction",
            self.whorl("check", self.case_file(case), "--set=mesh.box.elements=[11,10,10]", status=2).stderr,
        )
        self.assertIn(
            "avg_direction: this needs a mesh that is made of flat", self.run_case(case, status=2).stderr
        )


class Pulses(CommandTest):
    def heartbeats(self, time):
        """A plug flow, whose pressure swings by 21 about a mean of 0, most strongly in its third harmonic."""
        beat = "0.2 + 2*exp(-((mod(t, 1) - 0.5)/0.08)^2)"
        reference = {"velocity": [0, 1, 0], "length": 1, "area": 1}
        return {
            "mesh": {"box": {"x": [0, 1], "y": [0, 1], "elements": [2, 1]}},
            "numerics": {"polynomial_order": 3},
            "time": {"end_time": 5.5} | time,
            "fluid": {
                "mu": 0.01,
                "boundary_conditions": [
                    {"type": "expression_velocity", "zone_indices": ["xmin"], "value": [beat, 0, 0]},
                    {"type": "outflow", "zone_indices": ["xmax"]},
                    {"type": "symmetry", "zone_indices": ["ymin", "ymax"]},
                ],
            },
            "simulation_components": [
                {"type": "statistics", "avg_direction": "y", "start_time": 1.5},
                {"type": "wall", "zone_id": "xmin", "start_time": 1.5},
                {
                    "type": "force_torque",
                    "zone_id": "xmin",
                    "start_time": 1.1,
                    "reference": reference,
                    "log": False,
                },
            ],
        }

    def test_means_over_heartbeats_with_steps_that_follow_them(self):
        self.run_case(self.heartbeats({}))
        means, summary = self.table("statistics.csv"), self.table("force_torque_xmin_summary.csv")
        assert_allclose(means["u"], 0.2 + 0.16 * np.pi**0.5, rtol=3e-3)
        assert_allclose([means["p"][0], self.table("wall_xmin.csv")["p"][0]], 0, atol=0.05)
        assert_allclose([summary["start_time"][0], summary["strouhal"][0]], [1.5, 3], rtol=1e-3)
        assert_allclose(summary["cl_mean"], 0, atol=0.1)

    def test_fixed_steps_in_phase_with_the_beat_give_its_mean_or_that_of_one_phase(self):
        case = self.heartbeats({"timestep": 0.02})
        peaks = {"type": "statistics", "avg_direction": "y", "compute_value": 25, "output_filename": "phases"}
        case["simulation_components"].append(peaks | {"start_time": 1.5})
        self.run_case(case)
        assert_allclose(self.table("statistics.csv")["u"], 0.2 + 0.16 * np.pi**0.5, rtol=1e-4)
        assert_allclose(
            [self.table("statistics.csv")["p"][0], self.table("wall_xmin.csv")["p"][0]], 0, atol=0.01
        )
        assert_allclose(self.table("phases.csv")["u"], (0.2 + 2.2) / 2, rtol=1e-3)


class Resuming(CommandTest):
    def periodic_case(self, velocity, components):
        case = given_flow(velocity, components, elements=(2, 1, 1))
        case["mesh"]["box"]["periodic"] = [True] * 3
        del case["fluid"]["boundary_conditions"], case["output_checkpoints"]
        return {**case, "time": {"end_time": 3, "timestep": 0.1}}

    def test_no_window_is_empty_lost_or_doubled(self):
        windows = {
            "output_control": "simulationtime",
            "output_value": 1,
            "compute_value": 4,
            "avg_direction": "xz",
        }
        components = [
            {"type": "user_stats", "fields": ["u", "t"], **windows},
            {"type": "statistics", **windows},
        ]
        case = self.periodic_case([1, 0, 0], components)
        self.run_case(case, "--steps=13")
        assert_allclose(self.table("statistics.csv")["averaging_time"], 1.2)
        self.run_case(case, ranks=2)
        time, _, u, t = np.loadtxt(self.folder / "user_stats.csv", delimiter=",").T
        assert_allclose(time, np.repeat([1, 2, 3], 6))
        assert_allclose(u, 1)
        # Samples at 0.4, 0.8, 1; at 1.2, 1.6, 2; and at 2.4, 2.8, 3.
        assert_allclose(t[::6], [0.68, 1.68, 2.68])
        profile = self.table("statistics.csv")
        assert_allclose([profile["u"], profile["averaging_time"]], [[1] * 6, [3] * 6])

    def test_gives_the_files_of_an_unbroken_run(self):
        point = {"type": "points", "coordinates": [0.3, 0.6, 0.2]}
        components = [
            {"type": "statistics", "avg_direction": "yz", "compute_value": 1, "start_time": 0.25},
            {"type": "fluid_stats", "avg_direction": "z", "output_control": "nsamples", "output_value": 3},
            {"type": "statistics", "output_filename": "whole", "compute_value": 3},
            {"type": "probes", "fields": ["v", "p"], "points": [point]},
            {"type": "integrals"},
            {"type": "curl", "output_filename": "curl", "compute_value": 12},
        ]
        case = self.periodic_case([0.1, "0.1*sin(2*pi*x)", 0], components)
        case["fluid"]["mu"] = 0.01
        self.run_case(case, "--output=unbroken")
        for limit in ["--steps=1"], ["--steps=18"], []:
            self.run_case(case, "--output=broken", *limit)
        patterns = ["statistics*", "fluid_stats*", "whole*", "probes*", "integrals*", "curl*"]
        for pattern, count in zip(patterns, [1, 5, 3, 1, 1, 6], strict=True):
            names = self.names(f"unbroken/{pattern}")
            self.assertEqual((len(names), self.names(f"broken/{pattern}")), (count, names))
            for name in names:
                self.assertEqual(
                    (self.folder / "broken" / name).read_bytes(),
                    (self.folder / "unbroken" / name).read_bytes(),
                    name,
                )

    def test_averages_begin_at_the_time_of_a_restart_file(self):
        self.run_case(self.periodic_case([1, 0, 0], []), "--output=old", "--steps=20")
        every_step = {"avg_direction": "xz", "compute_value": 1}
        once = {"output_control": "never"}
        components = [
            {"type": "statistics", "field": "t", **every_step},
            {"type": "user_stats", "fields": ["t"], "start_time": 1, **every_step, **once},
        ]
        case = self.periodic_case([1, 0, 0], components)
        self.run_case(case, change={"restart_file": "old/checkpoint00000020.h5"})
        profile = self.table("statistics.csv")
        assert_allclose([profile["s"], profile["averaging_time"]], [[2.55] * 6, [1] * 6])
        assert_allclose(np.loadtxt(self.folder / "user_stats.csv", delimiter=",")[:, 2], 2.55)

    def test_an_output_that_returns_keeps_its_earlier_files(self):
        often = {"output_control": "tsteps", "output_value": 2}
        components = [
            {"type": "fluid_stats", "set_of_stats": "basic", "output_filename": "mean", **often},
            {"type": "curl", "output_filename": "curl", **often},
            {"type": "slice", "size": 64, **often},
        ]
        case = self.periodic_case([1, 0, 0], components)
        case["fluid"] |= often
        self.run_case(case, "--steps=4")
        earlier = {name: (self.folder / name).read_bytes() for name in self.names("*.[f0]000*")}
        self.assertEqual(len(earlier), 2 + 3 + 3 + 3)
        self.run_case(case, "--steps=1", change={"simulation_components": [], "fluid.output_filename": "b"})
        self.run_case(case, "--steps=3", ranks=2)
        self.assertEqual({name: (self.folder / name).read_bytes() for name in earlier}, earlier)
        for name in "mean0.f00002", "curl0.f00003", "field0.f00003":
            self.assertAlmostEqual(read_fields(self.folder / name)[0], 0.6)
        self.assertEqual(self.names("*.png")[-1], "slice.00004.png")
        # Averages of another shape bring their own coordinates.
        self.run_case(case, "--steps=2", change={"simulation_components[0].avg_direction": "z"})
        self.assertIn(b" XUP", (self.folder / "mean0.f00004").read_bytes()[:132])

    def test_other_settings_start_anew(self):
        component = {"type": "statistics", "avg_direction": "xz", "compute_value": 1}
        self.run_case(self.periodic_case([1, 0, 0], [component]), "--steps=10")
        result = self.run_case(self.periodic_case([1, 0, 0], [{**component, "avg_direction": "xy"}]))
        self.assertIn("statistics.csv: the averages start anew", result.stderr)
        assert_allclose(self.table("statistics.csv")["averaging_time"], 2)


if __name__ == "__main__":
    main()
