"""What a run reports is what it has applied, whatever the offset of a field or of the time."""

import numpy as np
from numpy.testing import assert_allclose
from results_support import read_fields
from support import CommandTest, main

MOMENTS = "p u v w pp uu vv ww uv uw vw s us vs ws ss"


def box(components, fluid, periodic=(True, True, True), **more):
    return {
        "mesh": {"box": {"x": [0, 2], "y": [0, 1], "z": [0, 1], "elements": [2, 2, 1], "periodic": periodic}},
        "time": {"end_time": 0.1, "timestep": 0.01},
        "numerics": {"polynomial_order": 4, "time_order": 1},
        "output_precision": "double",
        "fluid": {"mu": 1e-3, "rho": 2, "velocity_solver": {"absolute_tolerance": 1e-13}, **fluid},
        "simulation_components": components,
        **more,
    }


def start(value):
    return {"initial_condition": {"type": "expression", "value": value}}


def channel(wall, components, **more):
    walls = [{"zone_indices": [3], **wall}, {"type": "symmetry", "zone_indices": [4]}]
    fluid = {"boundary_conditions": walls, **start(["1 + 0.1*y", 0, "0.5"])}
    return box(components, fluid, (True, False, True), **more)


def totals(*fields):
    return {"type": "integrals", "fields": fields}


class Walls(CommandTest):
    def test_the_force_is_the_momentum_that_the_fluid_loses(self):
        components = [{"type": "force_torque", "zone_id": 3, "center": [0, -1, 0]}, totals("u", "w")]
        for wall, ranks in [
            ({"type": "shear_stress", "value": ["-0.005*(1 + t)", 7, 0.002]}, 5),
            ({"type": "wall_model", "model": "spalding", "h_index": 2}, 3),
            ({"type": "wall_model", "model": "rough_log_law", "z0": 0.01, "h_index": 1}, 1),
        ]:
            self.run_case(channel(wall, components), "--fresh", ranks=ranks)
            load, total = self.table("force_torque_3.csv"), self.table("integrals.csv")
            for axis, name in "xu", "zw":
                assert_allclose(load[f"force_{axis}"], -2 * np.diff(total[name]) / 0.01, rtol=1e-6)
            assert_allclose(load["viscous_force_y"], 0, atol=1e-9)
            assert_allclose(load["viscous_torque_z"], np.negative(load["force_x"]), rtol=1e-6)

    def test_faces_that_meet_at_an_angle_keep_their_own_friction(self):
        wall = {"type": "wall_model", "model": "spalding", "h_index": 2}
        case = channel(wall, [{"type": "force_torque", "zone_id": 3}])
        case["mesh"]["map"] = ["x", "y + 0.3*(1 - y)*abs(x - 1)", "z"]
        forces = []
        for ranks in 1, 4:
            self.run_case(case, "--fresh", ranks=ranks)
            load = self.table("force_torque_3.csv")
            forces.append([load["viscous_force_x"], load["viscous_force_z"]])
        assert_allclose(*forces, rtol=1e-5)

    def test_the_flux_is_the_heat_that_the_fluid_gains(self):
        components = [{"type": "heat_flux", "zone_id": zone} for zone in (3, 4)] + [totals("s")]
        heated = [{"type": "neumann", "zone_indices": [3], "flux": "0.3 + t"}]
        scalar = {"lambda": 1e-4, "cp": 3, "boundary_conditions": heated, **start("y")}
        scalar["solver"] = {"absolute_tolerance": 1e-13}
        self.run_case(channel({"type": "symmetry"}, components, scalar=scalar), ranks=3)
        flux = self.table("heat_flux_3.csv")
        assert_allclose(flux["mean_flux"][1:], np.add(flux["time"][1:], 0.3))
        assert_allclose(flux["flux"][1:], 6 * np.diff(self.table("integrals.csv")["s"]) / 0.01, rtol=1e-6)
        assert_allclose(self.table("heat_flux_4.csv")["flux"][1:], 0)

    def test_eddies_carry_heat_in_either_of_nekos_forms(self):
        fixed = [{"type": "expression_dirichlet", "zone_indices": [3, 4], "value": "y"}]
        plain = {"nut_field": "nut", "Pr_t": 0.5}
        for keys, warns in [
            (plain, False),
            ({"alphat": {"nut_dependency": True, **plain}}, False),
            ({"alphat": {"nut_dependency": True, **plain}, "nut_field": "other", "Pr_t": 9}, True),
        ]:
            heat = {
                "name": "heat",
                "lambda": 0.1,
                "cp": 3,
                "boundary_conditions": fixed,
                **start("y"),
                **keys,
            }
            scalars = [heat, {"name": "nut", "Pe": 1, "freeze": True, **start("0.02")}]
            case = channel({"type": "symmetry"}, [{"type": "heat_flux", "zone_id": 4}], scalars=scalars)
            log = self.run_case(case, "--fresh").stderr
            self.assertEqual("nut_field: has no effect beside alphat" in log, warns)
            assert_allclose(self.table("heat_flux_4.csv")["mean_flux"], 0.1 + 6 * 0.02 / 0.5, rtol=1e-6)
        case["scalars"][0] = {"name": "heat", "Pe": 1, "nut_field": "nut"}
        self.assertIn("Pr_t: nut_field needs", self.run_case(case, status=2).stderr)


def make_raw(group):
    """Replaces the central sums in a checkpoint by those of raw moments."""
    names, weight = MOMENTS.split(), group["weight"][0]
    is_profile, stored = "origin" in group, group["central_sums"][:]
    sums = dict(zip(names, stored.reshape(-1, 16).T if is_profile else stored, strict=True))
    if is_profile:
        origin = dict(zip("uvwps", group["origin"][:].reshape(5, -1), strict=True))
        del group["origin"]
    else:
        origin = {name: sums[name] for name in "uvwps"}
        sums |= dict.fromkeys(origin, 0)
    raw = {name: sums[name] + weight * origin[name] for name in origin}
    for a, b in (name for name in names if len(name) == 2):
        raw[a + b] = sums[a + b] + origin[a] * raw[b] + origin[b] * sums[a]
    values = np.array([raw[name] for name in names])
    values = values.T.ravel() if is_profile else values
    del group["central_sums"]
    group["sums"] = values
    z = values.ravel().view("u8") + np.arange(1, values.size + 1, dtype="u8") * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
        z = (z ^ z >> np.uint64(shift)) * np.uint64(factor)
    group["sums"].attrs["checksum"] = z.sum()


class Variances(CommandTest):
    def run_with_means(self, mean, folder, *limit, ranks=1):
        field = f"{mean}*(1 + y) + 1e-4*(cos(pi*x) + sin(60*t))"
        common = {"type": "statistics", "compute_value": 1, "field": field}
        components = [{**common, "avg_direction": d, "output_filename": d} for d in ("none", "x", "xz")]
        rings = {"avg_direction": "around_x", "center": [0, 0.5, 0.5], "amount": [3, 8, 4]}
        components += [
            {**common, **rings, "field": field.replace("(1 + y)", "1"), "output_filename": "rings"}
        ]
        fluid = {"freeze": True, **start([f"{mean} + 1e-4*cos(pi*x)", 0, 0])}
        fluid["boundary_conditions"] = [{"type": "outflow", "zone_indices": [3, 4, 5, 6]}]
        case = box(components, fluid, (True, False, False))
        return self.run_case(case, f"--output={folder}", *limit, ranks=ranks).stderr

    def covariances(self, folder):
        """uu, us and ss of each output."""
        found = {d: [self.table(f"{folder}/{d}.csv")[m] for m in ("uu", "us", "ss")] for d in ("xz", "rings")}
        found["none"] = read_fields(self.folder / folder / "none0.f00000")[1][[8, 15, 18]]
        found["x"] = read_fields(self.folder / folder / "x0.f00000")[1][[6, 13, 16]]
        return found

    def test_survive_a_large_mean_and_a_resume(self):
        self.run_with_means(0, "small")
        self.run_with_means(1e4, "large", ranks=2)
        small, large = self.covariances("small"), self.covariances("large")
        in_time = 1e-8 * np.sin(0.6 * np.arange(1, 11)).var()
        for name, values in large.items():
            assert_allclose(values, small[name], atol=1e-14, rtol=0, err_msg=name)
            in_space = 0 if name == "none" else 0.5e-8
            assert_allclose(np.transpose(values) - [0, 0, in_time], in_space, atol=1e-10, err_msg=name)
        profile = self.table("large/xz.csv")
        assert_allclose(
            profile["s"], 1e4 * np.add(profile["y"], 1) + self.table("small/xz.csv")["s"], rtol=1e-13
        )
        assert_allclose(profile["ss_error"], self.table("small/xz.csv")["ss_error"], rtol=1e-4)
        for limit in ["--steps=4"], []:
            self.run_with_means(1e4, "broken", *limit, ranks=2)
        for name in "none0.f00000", "x0.f00000", "xz.csv", "rings.csv":
            self.assertEqual(*((self.folder / run / name).read_bytes() for run in ("broken", "large")), name)

    def test_the_raw_sums_of_release_1_0_go_on(self):
        try:
            import h5py
        except ImportError:
            self.skipTest("h5py is not installed")
        self.run_with_means(1e-3, "whole")
        self.run_with_means(1e-3, "old", "--steps=4")
        with h5py.File(self.folder / "old/checkpoint00000004.h5", "r+") as file:
            for component in file["components"].values():
                make_raw(next(group for name, group in component.items() if len(name) == 16))
        self.assertIn("from the checkpoint of step 4", self.run_with_means(1e-3, "old", ranks=2))
        whole = self.covariances("whole")
        for name, values in self.covariances("old").items():
            assert_allclose(values, whole[name], atol=1e-18, rtol=1e-9, err_msg=name)
        assert_allclose(self.table("old/xz.csv")["s"], self.table("whole/xz.csv")["s"], rtol=1e-12)


class Tables(CommandTest):
    def test_other_settings_begin_a_new_table(self):
        force = {"type": "force_torque", "zone_id": 3}
        case = channel({"type": "no_slip"}, [force, totals("u")])
        self.run_case(case, "--steps=2")
        for key, value in ("0].log", False), ("0].scale", 2), ("0].center", [1, 0, 0]), ("1].mean", True):
            case["simulation_components"][int(key[0])][key[3:]] = value
            self.run_case(case, "--steps=2")
        steps = {name: self.table(name)["step"] for name in self.names("[fi]*.csv*")}
        expected = {".csv.1": [1, 2, 3, 4], ".csv.2": [5, 6], ".csv": [7, 8, 9, 10]}
        expected = {f"force_torque_3{ending}": rows for ending, rows in expected.items()}
        self.assertEqual(steps, {**expected, "integrals.csv.1": list(range(9)), "integrals.csv": [9, 10]})

    def test_lost_rows_are_named_and_none_is_torn(self):
        probes = {"type": "probes", "fields": ["u"], "points": [{"type": "points", "coordinates": [0.5] * 6}]}
        case = box([probes, totals("u")], {})
        self.run_case(case, "--steps=5")
        for name in "history.csv", "probes.csv":
            (self.folder / name).write_bytes((self.folder / name).read_bytes()[:-3])
        (self.folder / "integrals.csv").unlink()
        log = self.run_case(case, ranks=2).stderr
        for name in "history", "probes", "integrals":
            self.assertRegex(log, f"warning: .*{name}.csv is shorter than at the checkpoint")
        self.assertEqual(self.table()["step"], [1, 2, 3, 4, 6, 7, 8, 9, 10])
        self.assertEqual(len((self.folder / "probes.csv").read_text().splitlines()), 3 + 2 * 5)


class NegativeTimes(CommandTest):
    def test_sources_act_from_the_start(self):
        sources = [{"type": "constant", "values": [1, 0, 0]}]
        sources += [{"type": "constant", "values": [0, 1, 0], "start_time": 0}]
        sources += [{"type": "constant", "values": [0, 0, 1], "end_time": -0.25}]
        scalar = {"lambda": 1, "cp": 0.5, "source_terms": [{"type": "constant", "values": [3]}]}
        case = box([{**totals(*"uvws"), "mean": True}], {"source_terms": sources}, scalar=scalar)
        case["time"] = {"start_time": -0.5, "end_time": -0.125, "timestep": 1 / 64}
        self.assertNotIn("never acts", self.run_case(case).stderr)
        assert_allclose(
            [self.table("integrals.csv")[f][-1] for f in "uvws"], [0.375, 0, 0.25, 1.125], atol=1e-7
        )

    def test_a_restart_file_from_before_zero(self):
        self.run_case(box([], {}), "--steps=0", "--output=old", change={"time.start_time": -0.1})
        timed = {**totals("u"), "compute_control": "simulationtime", "compute_value": 0.05, "mean": True}
        components = [timed, {"type": "statistics", "avg_direction": "xz"}]
        case = box(components, {"source_terms": [{"type": "constant", "values": [1, 0, 0]}]})
        self.run_case(case, change={"restart_file": "old/field0.f00000"})
        assert_allclose(self.table("integrals.csv")["u"], [0, 0.05, 0.1, 0.15, 0.2], atol=1e-8)
        assert_allclose(self.table("statistics.csv")["averaging_time"], 0.2)


if __name__ == "__main__":
    main()
