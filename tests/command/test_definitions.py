"""case.definitions, case.tables, and --set by name."""

import numpy as np
from input_support import InputTest
from support import main


def named(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


# A frozen flow on the unit square, whose elements meet at y = 0.5.
SQUARE = {
    "mesh": {"box": {"x": [0, 1], "y": [0, 1], "elements": [1, 2], "periodic": [True, False]}},
    "time": {"end_time": 0.2, "timestep": 0.1},
    "numerics": {"polynomial_order": 3},
    "fluid": {"Re": 1, "freeze": True, "boundary_conditions": [{"type": "outflow", "zone_indices": [3, 4]}]},
}
PLACES = [0.1, 0.3, 0.5, 0.65, 0.9]


class NamesTest(InputTest):
    def sampled(self, case, formulas, *arguments, **options):
        """Each formula at PLACES, which must be a cubic in each element."""
        points = [{"type": "points", "coordinates": [c for y in PLACES for c in (0.5, y, 0)]}]
        component = {"type": "probes", "fields": formulas, "points": points}
        self.run_case({**case, "simulation_components": [component]}, "--fresh", *arguments, **options)
        rows = (self.folder / "probes.csv").read_text().splitlines()[-len(PLACES) :]
        return np.array([[float(cell) for cell in row.split(",")[1:]] for row in rows]).T


class Definitions(NamesTest):
    def test_they_serve_every_kind_of_formula(self):
        """Plane Poiseuille flow between y = 0 and H, with a linear temperature, is kept exactly."""
        inflow = {"type": "expression", "value": ["profile", 0, 0]}
        case = {
            "constants": named(H=2, nu=0.1),
            "definitions": named(
                profile="4*eta*(1 - eta)", eta="y/H", stretched="H*y", top="eta > 0.99", push="8*nu/H^2",
                miss="u - profile", speed="2*u", warm="1 + eta",
            ),
            "mesh": {
                "box": {"x": [0, 1], "y": [0, 1], "elements": [2, 2]},
                "map": ["x", "stretched", "z"],
                "zones": [{"name": "lid", "where": "top"}],
            },
            "time": {"end_time": "push/4", "timestep": 0.01},
            "numerics": {"polynomial_order": 3},
            "fluid": {
                "mu": "nu",
                "initial_condition": inflow,
                "source_terms": [{"type": "expression", "value": ["push", 0, 0]}],
                "boundary_conditions": [
                    {**inflow, "type": "expression_velocity", "zone_indices": ["xmin"]},
                    {"type": "outflow", "zone_indices": ["xmax"]},
                    {"type": "no_slip", "zone_indices": ["ymin", "lid"]},
                ],
            },
            "scalar": {
                "Pe": 1,
                "initial_condition": {"type": "expression", "value": "warm"},
                "boundary_conditions": [
                    {"type": "expression_dirichlet", "zone_indices": ["ymin", "lid"], "value": "warm"}
                ],
            },
        }  # fmt: skip
        eta = np.array(PLACES) / 2
        found = self.sampled(case, ["u", "p", "miss", "speed", "-warm^2", "s"], "--strict", ranks=3)
        exact = [4 * eta * (1 - eta), 0 * eta, 0 * eta, 8 * eta * (1 - eta), -((1 + eta) ** 2), 1 + eta]
        np.testing.assert_allclose(found, exact, atol=1e-9)
        self.assert_close(self.table()["time"][-1:], [0.05], 1e-15)

    def test_faults_name_their_key(self):
        doubling = named(**{f"d{n}": f"d{n + 1} + d{n + 1}" for n in range(40)}, d40="x")
        for definitions, message in [
            (named(a="1", b="2*b"), 'case.definitions[1].value: bad formula "2*b"'),
            (named(a="b", b="x + a"), "column 1 of the definition of a: b refers to itself"),
            (named(a="1 +"), "definitions[0].value: bad formula"),
            (named(a=[1]), "definitions[0].value: expected a formula"),
            (named(sin="x"), 'definitions[0]: the name "sin" is taken'),
            (named(u="x"), 'the name "u" is taken'),
            (named(a="x") * 2, 'definitions[1]: the name "a" is taken'),
            (named(**{"a-b": "x"}), "definitions[0].name: expected a letter"),
            (doubling, "with its definitions written out"),
        ]:  # fmt: skip
            self.refuses(message, {"definitions": definitions}, case=SQUARE)
        start = {"type": "expression", "value": ["1 + a", 0, 0]}
        self.refuses(
            'value[0]: bad formula "1 + a": column 3 of the definition of a: unknown name "u"',
            {"definitions": named(a="2*u"), "fluid.initial_condition": start},
            case=SQUARE,
        )
        self.refuses("a name of its own", {"definitions": named(s="x"), "scalar": {"Pe": 1}}, case=SQUARE)


TABLED = {**SQUARE, "tables": named(U="u.csv")}


class Tables(NamesTest):
    def test_a_table_is_linear_between_its_rows_and_constant_beyond(self):
        self.write("u.csv", "y,U\n-1,0\n0.5,3\n2,0\n")
        self.write("v.csv", "n,V [m/s],y\n1,7,4\n2,5,3\n3,1,2.5\n")
        case = {
            **SQUARE,
            "tables": [*named(U="u.csv"), {"name": "V", "value": "v.csv", "columns": ["y", "V"]}],
            "definitions": named(both="V(3 + y) - U(y)"),
            "fluid": {
                **SQUARE["fluid"],
                "initial_condition": {"type": "expression", "value": ["U(y)", 0, 0]},
            },
        }
        y = np.array(PLACES)
        hat, one = 3 - 2 * abs(y - 0.5), np.ones(len(y))
        found = self.sampled(case, ["u", "both", "V(y)", "V(9 + y)", "y*V(2.75)", "U(u + 9)"], ranks=2)
        np.testing.assert_allclose(found, [hat, 5 + 2 * y - hat, one, 7 * one, 3 * y, 0 * y], atol=1e-12)

    def test_a_spline_is_exact_for_a_cubic_or_for_what_its_rows_allow(self):
        tables, exact = [], []
        for rows in 2, 3, 4, 5, 9:
            curve = np.polynomial.Polynomial([1, -2, 3, 5][:rows])
            path = self.write(
                f"{rows}.csv", "".join(f"{y},{curve(y)}\n" for y in np.geomspace(5, 1, rows) - 2)
            )
            tables.append({"name": f"T{rows}", "value": path, "interpolation": "cubic"})
            exact.append(curve(np.array(PLACES)))
        found = self.sampled({**SQUARE, "tables": tables}, [f"{table['name']}(y)" for table in tables])
        np.testing.assert_allclose(found, exact, atol=1e-12)

    def test_exports_give_the_same_table(self):
        """A resume compares the numbers."""
        self.write("u.csv", "0,0.5\n0.25,-1500\n1,2\n")
        self.run_case(TABLED)
        for text, columns in [
            ('\ufeffProfile;;\r\n"y";"U";\r\n0;0,5;\r\n;;\r\n0,25;\u22121,5E+03;\r\n1;2;\r\n', None),
            ("# at the inlet\n1 2\n.25 -1.5D3\n.25 -1.5D3\n0 .5", None),
            ("id\tspeed [m/s]\tdepth [m]\na\t0.5\t0\nb\t-1500\t0.25\nc\t2\t1\n", ["Depth", "speed"]),
            ("% Run 5 of 2024\n% y y+ U\n0 0 .5\n.25 45 -1500\n1 180 2\n", [1, 3]),
            ("\ty\tstd dev\tU\n0\t0\t9\t.5\n1\t.25\t9\t-1500\n2\t1\t9\t2\n", ["y", "U"]),
            ("y U [rms] U [mean]\n0 9 .5\n.25 9 -1500\n1 9 2\n", ["y", "U [mean]"]),
            ("# U is U of y\n# U y\n# ---\n.5 0\n-1500 .25\n# y U\n2 1\n", ["y", "U"]),
        ]:
            table = {"name": "U", "value": self.write("other.txt", text), "columns": columns}
            result = self.run_case({**SQUARE, "tables": [table]}, "--strict")
            self.assertIn("has reached time 0.2 already", result.stderr)
        self.write("u.csv", "0,0.5\n0.25,-1500\n1,2.0000000000000004\n")
        self.refuses("its case.tables[0].value differs", case=TABLED)

    def test_faults_name_the_file_and_the_line(self):
        for text, columns, message in [
            ("0,1\n1,#N/A\n", None, "u.csv, line 2: expected a finite number in column 2"),
            ("y,U\n0,\n1,2\n2,3\n", None, "u.csv, line 2: expected a finite number in column 2"),
            ("y,U\nn/a,1\n1,2\n2,3\n", None, "u.csv, line 2: expected a finite number in column 1"),
            ("0,1\n2,1\n1,1\n", None, "u.csv, line 3: expected arguments that rise throughout"),
            ("0,1\n0,2\n", None, "u.csv, line 2: expected one value for each argument"),
            ("0,5,1\n1,5,2\n", None, "u.csv, line 1: expected two numbers"),
            ("0\t1\t2\n1\t\t3\n", [1, 2], "u.csv, line 2: expected 3 cells"),
            ("y,U\n0,1\n", None, "u.csv has fewer than two rows"),
            ("y,U\n0,1\n1,2\n", ["y", "V"], 'u.csv has no header with a column "V"'),
            ("y,U,U\n0,1,2\n1,2,3\n", ["y", "U"], 'u.csv, line 1: 2 columns are named "U"'),
            ("y\tU [rms]\tU [mean]\n0\t1\t2\n1\t2\t3\n", ["y", "U"], 'line 1: 2 columns are named "U"'),
            ("0,1\n1,2\n", [0, 1], "case.tables[0].columns: expected the name of a column"),
        ]:
            self.write("u.csv", text)
            self.refuses(message, {"tables[0].columns": columns}, case=TABLED)
        self.refuses("case.tables[0]: cannot open none.csv", {"U": "none.csv"}, case=TABLED)
        self.refuses("a table takes an argument", {"mesh.map": ["U", "y", "z"]}, case=TABLED)


NAMED = {**SQUARE, "constants": named(a=1, b="2*a", c=[1, 2, 3], nsamples=4), "definitions": named(d="y")}


class Settings(NamesTest):
    def test_a_name_sets_its_value(self):
        case = {
            **NAMED,
            "fluid": {**SQUARE["fluid"], "initial_condition": {"type": "uniform", "value": "c"}},
        }
        settings = ["--set=a=3", "--set=constants.c[1]=b", "--set=d=y^2", "--set=nsamples=1"]
        found = self.sampled(case, ["b + 0*y", "v", "d", "nsamples + 0*y"], "--strict", *settings)
        np.testing.assert_allclose(found.T, [[6, 6, y * y, 4] for y in PLACES], atol=1e-12)

    def test_a_wrong_name_is_refused(self):
        self.refuses('the nearest one is "nsamples"', {"constants.samples": 1}, case=NAMED)
        self.refuses('the nearest one is "nsamples"', {"NSamples": 1}, case=NAMED)


if __name__ == "__main__":
    main()
