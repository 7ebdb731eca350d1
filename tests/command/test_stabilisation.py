"""The gradient jump penalty and the explicit filter."""

import numpy as np
from element_support import EVERY_STEP, TIGHT, Elements, tumbled
from input_support import InputTest
from support import main
from test_defaults import start

PENALTY = {"type": "gradient_jump_penalty"}
FILTER = {"type": "explicit_filter", "filter_modes": 2, "filter_weight": 0.3}
ROUGH = "sin(5*x + 2*y*z)*cos(4*y - z) + abs(x - 1.3)"
DT = 1e-4


def square(elements, periodic=(True, True)):
    return {"box": {"x": [0, 1], "y": [0, 1], "elements": elements, "periodic": list(periodic)}}


def stirred(mesh, order, term, value=ROUGH, velocity=("1 + y", "x - 1.1", "0.3 + y*z")):
    """One step of Euler's method, in which only this term acts on a scalar."""
    return {
        **mesh,
        "time": {"end_time": DT, "timestep": DT},
        "numerics": {"polynomial_order": order},
        "output_precision": "double",
        "output_checkpoints": False,
        "fluid": {
            "Re": 1,
            "freeze": True,
            "initial_condition": start(list(velocity)),
            "boundary_conditions": [
                {"type": "outflow", "zone_indices": [0] if "mesh_file" in mesh else [1, 2, 3, 4]}
            ],
            **EVERY_STEP,
        },
        "scalar": {
            "lambda": 1e-14,
            "cp": 3,
            "advection": False,
            "initial_condition": start(value),
            "source_terms": [term],
            "solver": TIGHT,
        },
    }


def shear_layers(term, end_time, order=5, elements=4):
    """Too thin for the mesh. The third component is carried like the scalar."""
    passive = "sin(2*pi*x)*tanh(30*(0.25 - abs(y - 0.5)))"
    return {
        "mesh": square([elements, elements]),
        "time": {"end_time": end_time},
        "numerics": {"polynomial_order": order},
        "fluid": {
            "Re": 1e5,
            "initial_condition": start(["tanh(30*(0.25 - abs(y - 0.5)))", "0.05*sin(2*pi*x)", passive]),
            "source_terms": [term],
        },
        "scalar": {"Pe": 1e5, "initial_condition": start(passive), "source_terms": [term]},
        "simulation_components": [{"type": "integrals", "fields": ["s^2", "(s - w)^2"]}],
    }


def penalty_of(mesh, s, kappa):
    """The weak form, face by face. Returns it with the integral of kappa h^2 |u . n| [ds/dn]^2."""
    gradient, velocity, faces = mesh.gradient(s), mesh.fields[: mesh.dimension], {}
    for e, axis, end in np.ndindex(len(s), mesh.dimension, 2):
        face = np.zeros(s.shape, bool)
        face[(e, ..., -end, *[slice(None)] * axis)] = True
        at = tuple(index[np.argsort(mesh.node[face])] for index in face.nonzero())
        size = np.linalg.norm(mesh.inverse[axis][(..., *at)], axis=0)
        normal = (2 * end - 1) * mesh.inverse[axis][(..., *at)] / size
        line = (2 * end - 1) * size * np.array([mesh.along(mesh.derivative, x, axis)[at] for x in mesh.x])
        faces.setdefault(tuple(mesh.node[at]), []).append((at, size, normal, line))
    flux, loss = np.zeros_like(gradient), 0
    for pair in (pair for pair in faces.values() if len(pair) == 2):
        (at, size, normal, line), (behind, other_size, _, other_line) = pair
        jump = np.sum(normal * (gradient[(..., *at)] - gradient[(..., *behind)]), 0)
        mean = (size**2 + other_size**2) / 2
        bend = np.sum(np.sum(mesh.inverse[(..., *at)] * (line + other_line), 1) ** 2, 0)
        area, speed = mesh.mass[at] * size / mesh.weights[0], abs(np.sum(normal * velocity[(..., *at)], 0))
        weight = kappa * 4 / (mean + np.maximum(bend - mean / 4, 0)) * speed * area
        flux[(..., *at)] -= weight * jump * normal
        flux[(..., *behind)] += weight * jump * normal
        loss += np.sum(weight * jump**2)
    term = sum(
        mesh.along(mesh.derivative.T, np.sum(part * flux, 0), a) for a, part in enumerate(mesh.inverse)
    )
    return mesh.assemble(term) / mesh.assemble(mesh.mass), loss


class Stabilised(InputTest):
    def step(self, case, **options):
        """The elements at the start, and the scalar before and after."""
        self.run_case(case, "--fresh", **options)
        before, after = (Elements(self.folder / f"field0.f0000{n}") for n in (0, 1))
        return before, before.fields[-1], after.fields[-1]

    def kinked(self, dimension, extruded=False):
        def move(x, y, z=0):
            point = [x + 0.2 * np.sin(2 * y + z), y * (1 + 0.1 * x * x), z + 0.1 * x * y]
            if extruded:
                point = [x * (1 + 0.2 * x), y + 0.2 * np.sin(2 * z) * y, z * (1 + 0.1 * y * y)]
            return point[:dimension]

        return {"mesh_file": self.write("mesh.re2", tumbled((3, 3, 2)[:dimension], move))}

    def assert_same_bits_after_resume(self, case):
        case["time"]["timestep"] = 1 / 256
        self.run_case(case, "--output=whole")
        self.run_case(case, "--output=parts", change={"time.end_time": 7 / 256})
        self.run_case(case, "--output=parts")
        self.assertEqual(self.table("parts/integrals.csv"), self.table("whole/integrals.csv"))


class Penalty(Stabilised):
    def test_it_is_the_weak_form_on_any_mesh(self):
        curved = {"map": ["x + 0.1*sin(2*y + z)", "y + 0.1*x*x", "z"], "map_nodes": True}
        prisms = {"map": ["x", "y + 0.1*sin(2*z)", "z + 0.1*y*y"], "map_nodes": True}
        for dimension, order, shape, ranks in (
            (3, 3, {}, 3),
            (3, 7, curved, 1),
            (3, 3, prisms, 2),
            (2, 7, {}, 2),
        ):
            with self.subTest(dimension=dimension, shape=shape):
                mesh = self.kinked(dimension, shape is prisms) | ({"mesh": shape} if shape else {})
                case = stirred(mesh, order, PENALTY | {"scaling_factor": 0.5, "scaling_exponent": 3})
                if dimension == 2:
                    case["scalar"]["initial_condition"] = start(ROUGH.replace("z", "1"))
                    case["fluid"]["initial_condition"]["value"][2] = 0
                elements, s, after = self.step(case, ranks=ranks)
                term = penalty_of(elements, s, 0.5 / (order + 1) ** 3)[0]
                self.assertLess(abs((after - s) / DT - term).max(), 1e-7 * abs(term).max())
                self.assertLess(abs(np.sum(elements.mass * (after - s))), 1e-13)

    def test_it_leaves_a_polynomial_alone(self):
        """On the second mesh, a rank has no elements."""
        pair = {"mesh_file": self.write("pair.re2", tumbled((2, 1, 1), lambda x, y, z: (x + y * z, y, z)))}
        for mesh, ranks in (self.kinked(3), 1), (pair, 3):
            _, s, after = self.step(stirred(mesh, 3, PENALTY, "x^3 - 2*x*y*z + y^2*z"), ranks=ranks)
            self.assertLess(abs(after - s).max(), 1e-12)

    def test_it_takes_the_square_of_the_jump_in_any_units_and_precision(self):
        for size, precision, error in (1, "double", 1e-9), (1e-9, "single", 2e-3):
            mesh = square([3, 3], (False, False)) | {"map": [f"{size}*(x + y/2)", f"{size}*y", "z"]}
            value = f"abs(3*(x - y/2)/{size} - 1)*(1 + y/{size}) + sin(20*y/{size})"
            case = stirred({"mesh": mesh}, 7, PENALTY, value, (100 * size, "100*x", 0))
            case["numerics"]["precision"] = precision
            case["scalar"] |= {"lambda": 1e-14 * size**2, "solver": TIGHT if precision == "double" else {}}
            elements, s, after = self.step(case)
            loss = penalty_of(elements, s, 0.8 / 8**4)[1]
            self.assertAlmostEqual(np.sum(elements.mass * s * (s - after)) / DT / loss, 1, delta=error)

    def test_round_an_axis_a_jump_decays_and_a_polynomial_stays(self):
        for value, changes in ("x^3 + x*y^2", False), ("abs(x - 0.5) + abs(y - 0.5)", True):
            case = stirred({"mesh": square([2, 2], (False, False))}, 7, PENALTY, value, (1, "y", 0))
            case["fluid"]["boundary_conditions"] = [{"type": "outflow", "zone_indices": [1, 2, 3, 4]}]
            elements, s, flat = self.step(case)
            case["mesh"]["axisymmetric"] = True
            case["fluid"]["boundary_conditions"] = [
                {"type": "outflow", "zone_indices": [1, 2, 4]},
                {"type": "axis", "zone_indices": [3]},
            ]
            after = self.step(case)[2]
            self.assertEqual(abs(after - s).max() > 1e-10, changes)
            self.assertLess(abs(after - flat)[elements.x[1] > 0].max(), 1e-11)

    def test_the_step_stays_stable_and_the_velocity_is_treated_as_a_scalar(self):
        steps = []
        for factor, oifs, cfl in (0.8, False, 0.4), (6, False, 0.4), (6, True, 2):
            case = shear_layers(PENALTY | {"scaling_factor": factor}, 0.6)
            case["numerics"]["oifs"], case["time"]["target_cfl"] = oifs, cfl
            log = self.run_case(case, "--fresh").stderr
            means = self.table("integrals.csv")
            self.assertLess(means["s^2"][-1], means["s^2"][0])
            self.assertLess(means["(s - w)^2"][-1], 1e-8)
            self.assertEqual("as set by the gradient jump penalty" in log, factor == 6 and not oifs)
            steps.append(means["step"][-1])
        self.assertLess(steps[2], steps[1] / 4)

    def test_thin_elements_that_meet_at_an_angle_only_lose_energy(self):
        for bend in 0.001, 0.002, 0.1:
            mesh = square([4, 4]) | {"map": ["x", f"y/250 + {bend}*abs(x - 0.5)", "z"]}
            case = stirred({"mesh": mesh}, 7, PENALTY, "noise(1)", (1, 0, 0))
            case["time"] = {"end_time": 0.002 / max(bend, 0.004), "target_cfl": 0.6}
            case["fluid"] |= {"boundary_conditions": [], "output_control": "never"}
            case["scalar"] |= {"advection": True, "solver": {}}
            self.run_case(
                case | {"simulation_components": [{"type": "integrals", "fields": ["s^2"]}]}, "--fresh"
            )
            energy = self.table("integrals.csv")["s^2"][5::10]
            self.assertEqual(energy, sorted(energy, reverse=True))

    def test_a_fixed_step_that_is_too_long_gets_a_warning(self):
        case = shear_layers(PENALTY | {"scaling_factor": 20}, 0.01)
        log = self.run_case(case, change={"time.timestep": 0.005}).stderr
        self.assertIn("is too long for the gradient jump penalty", log)

    def test_it_resumes_to_the_same_bits(self):
        self.assert_same_bits_after_resume(shear_layers(PENALTY, 1 / 16))


class Filter(Stabilised):
    def test_it_damps_the_highest_modes_and_keeps_the_rest(self):
        elements, s, after = self.step(stirred(self.kinked(3), 7, FILTER), ranks=2)
        expected = elements.filtered(s, [1] * 6 + [1 - 0.3 / 4, 1 - 0.3], keeps_ends=True)
        self.assertLess(abs(after - expected).max(), 1e-11)
        self.assertGreater(abs(after - s).max(), 1e-3)
        _, s, after = self.step(stirred(self.kinked(3), 7, FILTER, "(x^5 - x*y^3*z + z^4)/100"))
        self.assertLess(abs(after - s).max(), 1e-12)

    def test_boundary_values_and_a_flow_rate_hold(self):
        lid = "sin(14*pi*x)"
        case = shear_layers(FILTER, 0.02) | {"output_precision": "double"}
        case["mesh"] = square([2, 2], (True, False))
        case["fluid"] |= {
            "Re": 100,
            "output_mesh_in_all_files": True,
            "flow_rate_force": {"direction": 1, "value": 0.5, "use_averaged_flow": True},
            "boundary_conditions": [
                {"type": "expression_velocity", "zone_indices": ["ymin", "ymax"], "value": [lid, 0, 0]}
            ],
        }
        case["simulation_components"][0]["fields"] = ["u"]
        self.run_case(case)
        self.assertAlmostEqual(self.table("integrals.csv")["u"][-1], 0.5, delta=1e-9)
        end = Elements(self.folder / self.names("field0.f0*")[-1])
        on_wall = abs(end.x[1] - 0.5) > 0.5 - 1e-9
        self.assertLess(abs(end.fields[0] - np.sin(14 * np.pi * end.x[0]))[on_wall].max(), 1e-12)

    def test_it_holds_thin_layers_that_gain_energy_without_it(self):
        case = shear_layers(FILTER | {"filter_modes": 1}, 1.5, order=7)
        case["numerics"]["dealias"] = False
        self.run_case(case)
        means = self.table("integrals.csv")
        self.assertLess(self.table()["energy"][-1], self.table()["energy"][0])
        self.assertLess(means["(s - w)^2"][-1], 1e-8)
        self.assertLess(means["step"][-1], 600)
        self.run_case(case, "--fresh", change={"fluid.source_terms": [], "time.timestep": 0.0025})
        self.assertGreater(self.table()["energy"][-1], self.table()["energy"][0])

    def test_relaxation_gives_the_energy_of_nek5000s_double_shear_layer(self):
        case = shear_layers({"type": "hpfrt", "filter_modes": 1, "filter_weight": 50}, 2, elements=8)
        case["time"]["timestep"], case["numerics"]["dealias"] = 1e-3, False
        case["fluid"]["initial_condition"]["value"][2] = 0
        del case["scalar"], case["simulation_components"]
        self.run_case(case)
        self.assertAlmostEqual(2 * self.table()["energy"][-1], 0.861476, delta=1e-6)

    def test_it_resumes_to_the_same_bits(self):
        self.assert_same_bits_after_resume(shear_layers(FILTER, 1 / 16))

    def test_what_cannot_work_is_refused(self):
        case = shear_layers(FILTER, 1)
        for message, terms in [
            ("source_terms[0].filter_weight", [FILTER | {"filter_weight": 2}]),
            ("source_terms[0].filter_modes: must be below", [FILTER | {"filter_modes": 5}]),
            ("source_terms[1]: there can be only one filter", [FILTER, FILTER | {"type": "hpfrt"}]),
        ]:
            self.refuses(message, {"fluid.source_terms": terms}, case=case)
        for command, term in ("steady", FILTER), ("stability", PENALTY):
            result = self.whorl(command, self.case_file(shear_layers(term, 1)), status=2)
            self.assertIn(f"cannot take the source term {term['type']}", result.stderr)


if __name__ == "__main__":
    main()
