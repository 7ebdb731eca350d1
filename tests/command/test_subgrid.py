"""The dynamic Smagorinsky model, and the wall of Monin and Obukhov."""

import itertools
import math

import numpy as np
from element_support import EVERY_STEP, TIGHT, Elements
from input_support import InputTest
from results_support import CURVED, given_flow
from support import main
from test_defaults import start

DYNAMIC = {"type": "les_model", "model": "dynamic_smagorinsky"}
EDDIES = ["sin(7*y + 3*x*z) + 2", "cos(6*x - 5*z)*y", "sin(8*x*y + z)"]


def germano(mesh, keeps_ends):
    """L : M / |M|, |M| and |S|, as means where elements meet."""
    cut, d = (mesh.order + 1) // 2, mesh.dimension
    kept = ([1] * (cut - 1) + [0.95, 0.5, 0.05] + [0] * cut)[: mesh.order + 1]

    def smooth(values):
        return mesh.filtered(values, kept, keeps_ends)

    u = mesh.fields[:d]
    gradient = np.array([mesh.gradient(component) for component in u])
    strain = (gradient + gradient.swapaxes(0, 1)) / 2
    rate = np.sqrt(2 * np.sum(strain**2, (0, 1)))
    leonard = smooth(u)[:, None] * smooth(u) - smooth(u[:, None] * u)
    model = (mesh.order / cut) ** 2 * smooth(rate) * smooth(strain) - smooth(rate * strain)
    size = np.sqrt(np.sum(model**2, (0, 1)))
    return mesh.mean(np.sum(leonard * model, (0, 1)) / size), mesh.mean(size), mesh.mean(rate)


def modelled(velocity, order=7, steps=0, model=DYNAMIC, **options):
    case = given_flow(velocity, [model], steps=steps, **options)
    case["numerics"]["polynomial_order"] = order
    case["fluid"] |= {"mu": 0.01, "nut_field": "nut", "full_stress_formulation": True, **EVERY_STEP}
    del case["fluid"]["velocity_solver"], case["fluid"]["pressure_solver"]
    case["simulation_components"].append({"type": "field_writer", "fields": ["nut"]})
    return case


class Dynamic(InputTest):
    def states(self, case, **options):
        self.run_case(case, "--fresh", **options)
        return [Elements(self.folder / name) for name in self.names("field0.f0*")]

    def assert_follows_germano(self, states, keeps_ends, error):
        """A step writes the viscosity that it found from the state before."""
        cross = square = 0
        for step, (state, result) in enumerate(itertools.pairwise(states)):
            stress, size, rate = germano(state, keeps_ends)
            share = 0.1 if step else 1
            cross, square = cross + share * (stress * size - cross), square + share * (size**2 - square)
            expected = np.maximum(cross / square / 2, 0) * rate
            self.assertGreater(expected.max(), 0)
            self.assertLess(abs(result.fields[-1] - expected).max(), error * expected.max())

    def test_it_follows_the_identity_and_its_means_in_time(self):
        boyd = DYNAMIC | {
            "test_filter": {"filter": {"type": "elementwise", "elementwise_filter_type": "Boyd"}}
        }
        for order, model, ranks in (7, DYNAMIC, 1), (3, boyd, 3):
            case = modelled(
                [EDDIES[0].replace("x*", ""), "cos(6*x - 5*z)", "sin(8*x*y)"],
                order,
                3,
                model,
                mesh=CURVED,
                elements=(2, 1, 1),
            )
            self.assert_follows_germano(self.states(case, ranks=ranks), model is boyd, 1e-9)

    def test_so_it_does_in_2d_in_single_precision_and_other_units(self):
        size, speed = 1e-5, 1e6
        wave = f"{2 * math.pi / size}"
        case = modelled(
            [
                f"{speed}*(sin({wave}*y + sin({wave}*x)))",
                f"{-speed}*sin({wave}*y + sin({wave}*x))*cos({wave}*x)",
                0,
            ],
            steps=2,
        )
        case["mesh"] = {
            "box": {"x": [0, size], "y": [0, size], "elements": [2, 2], "periodic": [False, False]}
        }
        case["fluid"]["boundary_conditions"][0]["zone_indices"] = [1, 2, 3, 4]
        case["time"] = {"end_time": 2e-3 * size / speed, "timestep": 1e-3 * size / speed}
        case["numerics"]["precision"] = "single"
        self.assert_follows_germano(self.states(case), False, 1e-3)

    def test_laminar_flows_get_no_viscosity(self):
        linear, rotation = ["x + 2*y - z", "3*z - 2*y", "1 + x + z"], ["5 - y", "x", 0]
        for velocity in linear, rotation, ["4*y*(1 - y)", 0, 0], [1, 2, 3], [0, 0, 0]:
            (state,) = self.states(modelled(velocity, elements=(1, 2, 1)))
            self.assertLess(abs(state.fields[-1]).max(), 1e-12)

    def test_it_resumes_to_the_same_bits(self):
        case = modelled(["sin(7*y + 3*z)", "cos(6*x - 5*z)", "sin(8*x*y)"], 3, 6) | {
            "output_checkpoints": True
        }
        whole = self.states(case)[-1]
        self.run_case(case, "--fresh", change={"time.end_time": 0.003})
        self.run_case(case)
        self.assertTrue(np.array_equal(Elements(self.folder / "field0.f00006").fields, whole.fields))

    def test_what_cannot_work_is_refused(self):
        for message, order, keys in [
            ("order of 3 or more", 2, {}),
            ("[0].c_s: dynamic_smagorinsky finds its own", 3, {"c_s": 0.1}),
            ('[0].test_filter: cannot take this "type"', 3, {"test_filter": {"type": "PDE"}}),
        ]:
            self.refuses(message, case=modelled([1, 0, 0], order, model=DYNAMIC | keys))
        result = self.whorl("steady", self.case_file(modelled([1, 0, 0], 3)), status=2)
        self.assertIn("cannot take the les_model dynamic_smagorinsky", result.stderr)


Z0, DENSITY, CAPACITY, VISCOSITY = 0.05, 1.2, 1000, 1.5e-5
HEIGHT = 25 * (1 + 5**-0.5)  # of the second node above the ground


def corrected_logarithm(roughness, length, of_heat):
    """The integral of the gradient that Dyer, or Beljaars and Holtslag, give."""
    points, weights = np.polynomial.legendre.leggauss(200)
    span = math.log(HEIGHT / roughness)
    zeta = roughness * np.exp(span * (1 + points) / 2) / length
    if length < 0:
        gradient = (1 - 16 * zeta) ** (-0.5 if of_heat else -0.25)
    else:
        tail = 2 / 3 * (6 - 0.35 * zeta) * np.exp(-0.35 * zeta)
        gradient = 1 + zeta * (np.sqrt(1 + 2 * zeta / 3) ** of_heat + tail)
    return weights @ gradient * span / 2


def ground(speed, kind, value, dimension=2, steps=1, **keys):
    """Air at 290 K, whose wind has this speed at HEIGHT, under a lid."""
    wall = {
        "type": "wall_model",
        "zone_indices": ["ymin"],
        "model": "most",
        "h_index": 2,
        "z0": Z0,
        "g": [0, -9.81, 0],
        "scalar_field": "temperature",
        "type_of_temp_bc": kind,
        "bottom_bc_flux_or_temp": value,
    }
    box = {
        "x": [0, 300],
        "y": [0, 100],
        "elements": [1, 2, 1][:dimension],
        "periodic": [True, False, True][:dimension],
    }
    return {
        "mesh": {"box": box | ({"z": [0, 1]} if dimension == 3 else {})},
        "time": {"end_time": 0.01 * steps, "timestep": 0.01},
        "numerics": {"polynomial_order": 3},
        "fluid": {
            "mu": VISCOSITY * DENSITY,
            "rho": DENSITY,
            "initial_condition": start([f"{part * speed / HEIGHT}*y" for part in (0.6, 0, 0.8)]),
            "boundary_conditions": [wall | keys, {"type": "symmetry", "zone_indices": ["ymax"]}],
        },
        "scalar": {
            "name": "temperature",
            "lambda": 500,
            "cp": CAPACITY,
            "initial_condition": start(f"290 + 0.01*(y - {HEIGHT})"),
            "solver": TIGHT,
        },
        "simulation_components": [
            {"type": "wall", "zone_id": "ymin"},
            {"type": "heat_flux", "zone_id": "ymin"},
            {"type": "integrals", "fields": ["temperature", "u"]},
        ],
    }


class Similarity(InputTest):
    def assert_fluxes(self, case, friction, flux, **options):
        """As the components report them, and as they change the flow."""
        self.run_case(case, "--fresh", **options)
        wall, means, heat = (
            self.table("wall_ymin.csv"),
            self.table("integrals.csv"),
            DENSITY * CAPACITY * flux,
        )
        for name, value in (
            ("tau_x", 0.6 * DENSITY * friction**2),
            ("tau_z", 0.8 * DENSITY * friction**2),
            ("heat_flux", heat),
        ):
            self.assert_close(wall[name], [value] * len(wall[name]), 1e-12, 1e-7)
        self.assert_close(self.table("heat_flux_ymin.csv")["mean_flux"][-1:], [heat], 1e-12, 1e-7)
        gains = [(means[name][-1] - means[name][0]) / (300 * 0.01) for name in ("temperature", "u")]
        self.assert_close(gains, [flux, -0.6 * friction**2], 1e-7, 1e-4)

    def test_the_law_holds_in_stable_neutral_and_unstable_air(self):
        """The wind and the ground's temperature are those that go with a chosen Obukhov length."""
        friction = 0.3
        for length, z0h, dimension, ranks in (
            (80, 0.01, 2, 1),
            (5, Z0, 2, 1),
            (1e30, Z0, 2, 1),
            (-200, 0.01, 3, 3),
            (-2, -0.1, 2, 1),
        ):
            speed = friction / 0.4 * corrected_logarithm(Z0, length, False)
            flux = -(friction**3) * 290 / (0.4 * 9.81 * length)
            reynolds = 0.4 * speed / math.log(HEIGHT / Z0) * Z0 / VISCOSITY
            roughness = z0h if z0h > 0 else Z0 * math.exp(z0h * math.sqrt(reynolds))
            surface = 290 + 0.9 * flux / (0.4 * friction) * corrected_logarithm(roughness, length, True)
            for kind, value in [("dirichlet", surface), ("neumann", flux)][: 1 if length == 5 else 2]:
                with self.subTest(length=length, kind=kind):
                    case = ground(speed, kind, value, dimension, z0h=z0h, Pr=0.9)
                    self.assert_fluxes(case, friction, flux, ranks=ranks)

    def test_extremes_stay_finite(self):
        self.assert_fluxes(ground(0, "neumann", "20*t"), 0, 0.2)
        self.assert_fluxes(ground(0, "dirichlet", 300), 0, 0)
        calm = 0.4e-3 / corrected_logarithm(Z0, -HEIGHT / 100, False)
        self.assert_fluxes(ground(1e-3, "neumann", 0.2), calm, 0.2)

    def test_a_cooling_that_the_wind_cannot_carry_leaves_the_least_friction_that_has_a_flux(self):
        lengths = HEIGHT / np.geomspace(0.5, 3, 1000)
        laws = np.array([corrected_logarithm(Z0, length, False) for length in lengths])
        self.run_case(ground(2, "neumann", -1))
        friction = 0.4 * 2 / laws[np.argmin(lengths * laws**3)]
        self.assert_close(
            self.table("wall_ymin.csv")["tau_x"][:1], [0.6 * DENSITY * friction**2], relative=2e-3
        )

    def test_a_scalars_own_condition_holds(self):
        case = ground(5, "neumann", 0.1)
        case["scalar"]["boundary_conditions"] = [{"type": "neumann", "zone_indices": ["ymin"], "flux": 7}]
        self.run_case(case)
        self.assert_close(self.table("heat_flux_ymin.csv")["mean_flux"][-1:], [7], relative=1e-12)

    def test_it_resumes_to_the_same_bits(self):
        case = ground(5, "dirichlet", "288 - 10*t + sin(pi*x/150)", steps=6)
        self.run_case(case, "--output=whole")
        self.run_case(case, "--output=parts", change={"time.end_time": 0.03})
        self.run_case(case, "--output=parts")
        for name in "wall_ymin.csv", "heat_flux_ymin.csv":
            self.assertEqual(self.table(f"parts/{name}"), self.table(f"whole/{name}"))

    def test_bad_input_is_named(self):
        for message, keys in [
            ('[0].scalar_field: the case has no scalar named "T"', {"scalar_field": "T"}),
            ("[0].z0: must be below the sampling points", {"z0": 40}),
            ("[0].z0h: must be below the sampling points", {"z0h": 40}),
            ("[0].scalar_field: only the model most", {"model": "rough_log_law"}),
        ]:
            self.refuses(message, case=ground(5, "neumann", 0, **keys))
        self.refuses("case.scalar.cp: must be constant", {"scalar.cp": "1 + y"}, case=ground(5, "neumann", 0))
        cold = {"scalar.initial_condition.value": -3}
        self.refuses("[0].beta: is required unless", cold, case=ground(5, "neumann", 0))
        self.assertIn(
            "counts as a ceiling", self.run_case(ground(5, "neumann", 0, g=[0, 9.81, 0]), "--fresh").stderr
        )


if __name__ == "__main__":
    main()
