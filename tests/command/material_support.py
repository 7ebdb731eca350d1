"""Small 2D cases whose errors the run itself integrates."""

import json

from support import DEVICE, CommandTest

NO_SLIP = {"type": "no_slip", "zone_indices": ["ymin", "ymax"]}


def box(x, y, elements, periodic=(False, False)):
    return {"box": {"x": x, "y": y, "elements": elements, "periodic": list(periodic)}}


def start(value):
    return {"type": "expression", "value": value}


def velocity(zones, value, **keys):
    return {"type": "expression_velocity", "zone_indices": zones, "value": value, **keys}


def fixed(zones, value):
    return {"type": "expression_dirichlet", "zone_indices": zones, "value": value}


def source(value, **keys):
    return {"type": "expression", "value": value, **keys}


def in_3d(case):
    case = json.loads(json.dumps(case))
    case["mesh"]["extrude"] = {"z": [0, 1], "layers": 1, "periodic": True}
    return case


class MaterialTest(CommandTest):
    def means(self, case, *formulas, more=(), arguments=(), command="run", **options):
        """The volume means of the formulas at the end."""
        named = [{"name": f"f{n}", "value": value} for n, value in enumerate(("1", *formulas))]
        case = {
            **case,
            "output_at_end": False,
            "simulation_components": [{"type": "integrals", "formulas": named}, *more],
        }
        if command == "run":
            self.result = self.run_case(case, "--fresh", *arguments, **options)
        else:
            self.result = self.whorl(
                command, self.case_file(case), "--fresh", "--device", DEVICE, *arguments, **options
            )
        table = self.table("integrals.csv")
        return [table[f"f{n + 1}"][-1] / table["f0"][-1] for n in range(len(formulas))]

    def assert_errors(self, case, exact, limit, **options):
        errors = self.means(case, *(f"abs({name} - ({value}))" for name, value in exact.items()), **options)
        self.assertLess(max(errors), limit, dict(zip(exact, errors, strict=True)))

    def assert_order(self, case, steps, formulas, order):
        """From the differences between three steps, each half the last."""
        runs = [self.means(case, *formulas, change={"time.timestep": steps / 2**n}) for n in range(3)]
        for name, (a, b, c) in zip(formulas, zip(*runs, strict=True), strict=True):
            self.assertGreater((a - b) / (b - c), 2 ** (order - 0.25), name)

    def assert_resumes(self, case, formulas, ranks=3, spread=1e-7):
        """To the same bits; and on several ranks to about the same values."""
        whole = self.means(case, *formulas)
        self.means(case, *formulas, arguments=["--steps=7"])
        self.run_case("case.json")
        table = self.table("integrals.csv")
        self.assertEqual(whole, [table[f"f{n + 1}"][-1] / table["f0"][-1] for n in range(len(formulas))])
        self.assert_close(self.means(case, *formulas, ranks=ranks), whole, relative=spread)
        return whole

    def refuses(self, case, change, *parts, command="run"):
        settings = [f"--set={key}={json.dumps(value)}" for key, value in change.items()]
        message = self.whorl(
            command, self.case_file(case), "--fresh", "--device", DEVICE, *settings, status=2
        ).stderr
        for part in parts:
            self.assertIn(part, message)
