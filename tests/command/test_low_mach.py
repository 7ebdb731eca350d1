"""An ideal gas at a low Mach number."""

from material_support import MaterialTest, box, fixed, in_3d, source, start, velocity
from support import DEVICE, main

SIDES = ["xmin", "xmax", "ymin", "ymax"]
WALLS = {"type": "no_slip", "zone_indices": SIDES}
# Tomboulides and Orszag, J. Comput. Phys. 146, 1998.
FRONT = {
    "mesh": box([-1, 1], [0, 1], [10, 1], (False, True)),
    "time": {"end_time": 0.05},
    "definitions": [
        {"name": "U", "value": "(3 + tanh(5*x))/2"},
        {"name": "slope", "value": "2.5/cosh(5*x)^2"},
    ],
    "fluid": {
        "mu": 1,
        "low_mach": {"gas_constant": 1, "p0": 1},
        "initial_condition": start(["U", 0, 0]),
        "boundary_conditions": [velocity(["xmin", "xmax"], ["U", 0, 0])],
    },
    "scalar": {
        "name": "temperature",
        "lambda": 1,
        "initial_condition": start("U"),
        "source_terms": [source("slope*(1 + 10*tanh(5*x))")],
        "boundary_conditions": [fixed(["xmin", "xmax"], "U")],
    },
}
OPEN = {
    "fluid.boundary_conditions": [
        velocity(["xmin"], ["U", 0, 0]),
        {"type": "expression_pressure", "zone_indices": ["xmax"], "value": "4/3*slope - U"},
    ]
}
AIR = {"gas_constant": 287, "p0": 1e5}
HEATED = {
    "mesh": box([0, 0.1], [0, 0.1], [2, 2]),
    "time": {"end_time": 0.2, "timestep": 0.005},
    "fluid": {
        "mu": "2e-4*(temperature/300)^0.7",
        "low_mach": AIR | {"gravity": [0, -9.81, 0]},
        "boundary_conditions": [WALLS],
    },
    "scalar": {
        "name": "temperature",
        "lambda": "1004.5*mu/0.7",
        "cp": 1004.5,
        "initial_condition": start(300),
        "source_terms": [source("1e6*t^4/(1e-4 + t^4)*(1 + cos(10*pi*x))")],
    },
}


class LowMach(MaterialTest):
    def test_a_front_in_an_open_domain(self):
        case = FRONT | {"mesh": box([-1, 3], [0, 1], [20, 1], (False, True))}
        for mu in "1", "temperature":
            exact = {
                "u": "U",
                "temperature": "U",
                "rho": "1/U",
                "p0": 1,
                "p/100": f"(4/3*{mu}*slope - U)/100",
            }
            self.assert_errors(case, exact, 2e-6, change=OPEN | {"fluid.mu": mu if mu != "1" else 1})

    def test_a_front_between_given_velocities(self):
        change = {
            "scalar.cp": 3.5,
            "scalar.lambda": 3.5,
            "scalar.source_terms[0].value": "3.5*slope*(1 + 10*tanh(5*x))",
        }
        self.assert_errors(FRONT, {"u": "U", "temperature": "U", "p0": 1}, 2e-6, change=change, ranks=2)

    def test_a_vessel_is_filled_isentropically(self):
        """Gas enters at the temperature that it has inside, so the velocity falls evenly to the far wall."""
        exact = {"p0/1e5": "exp(1.4*t^2)", "temperature/300": "exp(0.4*t^2)", "u": "2*t*(1 - x)"}
        conditions = [velocity(["xmin"], ["2*t", 0, 0]), {"type": "no_slip", "zone_indices": ["xmax"]}]
        for axis in False, True:
            sides = [
                {"type": "axis" if axis else "symmetry", "zone_indices": ["ymin"]},
                {"type": "symmetry", "zone_indices": ["ymax"]},
            ]
            case = {
                "mesh": box([0, 1], [0, 1], [2, 1]) | {"axisymmetric": axis},
                "time": {"end_time": 0.5, "timestep": 0.002},
                "fluid": {"mu": 0.01, "low_mach": AIR, "boundary_conditions": conditions + sides},
                "scalar": {
                    "name": "temperature",
                    "lambda": 10,
                    "cp": 1004.5,
                    "initial_condition": start(300),
                    "boundary_conditions": [fixed(["xmin"], "300*exp(0.4*t^2)")],
                },
            }
            self.assert_errors(case, exact, 2e-5)

    def test_heat_raises_the_pressure_from_the_first_step(self):
        change = {"scalar.source_terms[0].value": "1e6*(1 + cos(10*pi*x))", "time.end_time": 0.1}
        for case, limit in (HEATED, 2e-4), (in_3d(HEATED) | {"numerics": {"precision": "single"}}, 2e-4):
            p0, mass = self.means(case, "p0", "rho", change=change)
            self.assert_close([p0], [1e5 + 0.4 * 1e6 * 0.1], relative=limit)
            self.assert_close([mass], [1e5 / 287 / 300], relative=1e-6)
        self.assertIn("so the run takes double precision", self.result.stderr)

    def test_a_wall_that_jumps_in_temperature_stirs_nothing(self):
        """However short the steps across the jump, the gas then moves as after a start that has it."""
        case = {
            "mesh": box([0, 1], [0, 0.25], [4, 1]),
            "numerics": {"polynomial_order": 6},
            "time": {"end_time": 0.05},
            "fluid": {"mu": 0.01, "low_mach": {"gas_constant": 1, "p0": 1}, "boundary_conditions": [WALLS]},
            "scalar": {"name": "temperature", "lambda": 0.05, "cp": 3.5, "initial_condition": start(1)},
        }
        solid = {
            "mesh.box.x": [0, 1.25],
            "mesh.box.elements": [5, 1],
            "mesh.regions": [{"name": "end", "where": "x > 1"}],
            "mesh.solid": ["end"],
            "fluid.boundary_conditions[0].zone_indices": ["xmin", "ymin", "ymax"],
            "scalar.solids": [{"regions": ["end"], "lambda": 1e-6}],
        }

        def energy(wall, change):
            self.run_case(
                case, "--fresh", change={"scalar.boundary_conditions": [fixed(["xmin"], wall)]} | change
            )
            return self.table()["energy"][-1]

        expected = energy(1.5, {"scalar.initial_condition": start("1 + 0.5*(x < 1e-9)")})
        late = "1 + 0.5*(t > 0.01)", {"time.end_time": 0.06}
        for wall, change in (1.5, {}), ("1 + 0.5*(t > 0)", {}), late, (late[0], late[1] | solid):
            self.assert_close([energy(wall, change)], [expected], relative=0.01)

    def test_a_gas_at_rest_gets_no_warning(self):
        change = {
            "time.timestep": None,
            "fluid.low_mach": AIR,
            "scalar.source_terms": [source("1e5", start_time=0.1)],
        }
        self.assert_close(
            self.means(HEATED, "p0", change=change, arguments=["--strict"]), [1.04e5], relative=1e-5
        )

    def test_convection_keeps_the_third_order(self):
        self.assert_order(
            HEATED
            | {"mesh": box([0, 0.1], [0, 0.1], [4, 4])}
            | {"fluid": HEATED["fluid"] | {"mu": "2e-3*(temperature/300)^0.7"}},
            0.01,
            ["v^2", "temperature^2"],
            3,
        )

    def test_resumes_ranks_and_post(self):
        forces = [{"type": "force_torque", "zone_id": "ymin"}]
        self.assert_resumes(HEATED, ["v^2", "p0", "temperature^2"], spread=1e-5)
        self.assertIn("pressure solver: direct", self.result.stderr)
        case = HEATED | {"output_precision": "double", "simulation_components": forces}
        self.run_case(case, "--output=run")
        force = self.table("run/force_torque_ymin.csv")["force_y"][-1]
        for n, pattern in enumerate(("run/checkpoint*.h5", "run/field0.f0*")):
            self.whorl(
                "post",
                "case.json",
                sorted(self.folder.glob(pattern))[-1],
                f"--output={n}",
                "--device",
                DEVICE,
            )
            self.assert_close(self.table(f"{n}/force_torque_ymin.csv")["force_y"], [force], relative=1e-9)

    def test_a_restart_takes_the_pressure_of_its_file(self):
        whole = self.means(HEATED, "p0", "rho")
        for form in "nek5000", "vtkhdf":
            self.run_case(
                HEATED, f"--output={form}", change={"time.end_time": 0.15, "fluid.output_format": form}
            )
        field = str(sorted(self.folder.glob("nek5000/field0.f0*"))[-1])
        for file in "nek5000", field, str(sorted(self.folder.glob("vtkhdf/**/*.vtkhdf"))[-1]):
            change = {"restart_file": file, "numerics.polynomial_order": 5}
            self.assert_close(self.means(HEATED, "p0", "rho", change=change), whole, relative=1e-3)
        self.means(HEATED, change={"scalar.initial_condition": {"type": "field", "file_name": field}})
        self.assertIn("case.fluid.low_mach.p0: the gas starts at 100000, but", self.result.stderr)

    def test_new_scalars_do_not_start_from_its_fields(self):
        self.run_case(HEATED, "--output=first", change={"time.end_time": 0.01})
        file = str(sorted(self.folder.glob("first/field0.f0*"))[-1])
        dye = {"name": "dye", "Pe": 1e4, "initial_condition": start(2)}
        case = {key: value for key, value in HEATED.items() if key != "scalar"} | {
            "scalars": [HEATED["scalar"], dye]
        }
        change = {"restart_file": file, "time.end_time": 0.02, "fluid.rans": {"model": "sst"}}
        dye, k = self.means(case, "dye", "k", change=change)
        self.assertAlmostEqual(dye, 2, 6)
        self.assertLess(k, 1)

    def test_a_file_with_solids_gives_the_fluid_its_own_values(self):
        """The wall's nodes lie in the solid's elements too, which come first."""
        mesh = box([0, 0.1], [-0.1, 0.1], [2, 4]) | {
            "regions": [{"name": "plate", "where": "y < 0"}],
            "solid": ["plate"],
        }
        case = HEATED | {
            "mesh": mesh,
            "fluid": HEATED["fluid"]
            | {"boundary_conditions": [{"type": "no_slip", "zone_indices": ["xmin", "xmax", "ymax"]}]},
            "scalar": HEATED["scalar"] | {"solids": [{"regions": ["plate"], "lambda": 0.3, "cp": 1000}]},
            "simulation_components": [
                {"type": "integrals", "zone_id": "plate", "formulas": [{"name": "f", "value": "rho"}]}
            ],
        }
        self.run_case(case, "--output=whole")
        self.run_case(case, "--output=first", change={"time.end_time": 0.15})
        for checkpoint in self.folder.glob("first/checkpoint*.h5"):
            checkpoint.unlink()
        self.whorl("post", "case.json", "first", "--output=post", "--set=mesh.refine=2", "--device", DEVICE)
        self.run_case(case, "--output=second", change={"restart_file": "first", "mesh.refine": 2})
        for own, other, limit in ("post", "first", 1e-4), ("second", "whole", 1e-2):
            self.assert_close(
                self.table(f"{own}/integrals.csv")["f"][-1:],
                self.table(f"{other}/integrals.csv")["f"][-1:],
                relative=limit,
            )

    def test_a_column_at_rest_bears_its_excess_weight(self):
        ends = [{"type": "no_slip", "zone_indices": ["ymin"]}, {"type": "outflow", "zone_indices": ["ymax"]}]
        case = {
            "mesh": box([0, 1], [0, 2], [1, 2], (True, False)),
            "time": {"end_time": 0.1, "timestep": 0.02},
            "fluid": {
                "mu": 0.01,
                "low_mach": AIR | {"gravity": [0, -10, 0], "ambient_density": 1},
                "boundary_conditions": ends,
            },
            "scalar": {
                "name": "temperature",
                "lambda": 1,
                "cp": 1000,
                "initial_condition": start("300 + 50*y"),
                "boundary_conditions": [fixed(["ymin", "ymax"], "300 + 50*y")],
            },
        }
        self.assert_errors(
            case, {"v": 0, "p": f"10*({1e5 / 287 / 50}*log(400/(300 + 50*y)) - (2 - y))"}, 1e-7
        )
        self.refuses(case, {"fluid.low_mach.ambient_density": None}, "ambient_density", '"ymax"')

    def test_faults(self):
        self.refuses(
            HEATED,
            {"scalar.initial_condition.value": "300 - 4000*x"},
            "case.fluid.low_mach",
            "density",
            " at (0.",
        )
        self.refuses(
            HEATED,
            {"scalar.name": "heat", "fluid.mu": 1, "scalar.lambda": 1},
            'needs a scalar named "temperature"',
        )
        self.refuses(HEATED, {"fluid.rho": 1.2}, "case.fluid.rho")
        self.refuses(HEATED, {"scalar.cp": 200, "scalar.lambda": 1}, "gas_constant", "200")


if __name__ == "__main__":
    main()
