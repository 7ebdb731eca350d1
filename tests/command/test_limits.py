"""What exceeds a limit of docs/failures.md is refused, and what reaches it is read, in little memory."""

import resource
import subprocess

from input_support import ORIGIN, TINY, InputTest, probes
from support import SANITIZED, WHORL, main

ADDRESS_SPACE = 900 << 20
BALL = {"geometry": "sphere", "center": [0.1, 0.2, 0.3], "radius": 0.1}


def cap():
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def union(name, parts):
    return {"name": name, "geometry": "combine", "operator": "OR", "subsets": parts}


def brinkman(names):
    objects = [{"type": "point_zone", "name": name} for name in names]
    return {"type": "brinkman", "brinkman": {"limits": [0, 1]}, "objects": objects}


class Limits(InputTest):
    def exceeds(self, message, **keys):
        self.refuses(message, case={**TINY, **keys}, preexec_fn=cap)

    def passes(self, **keys):
        return self.whorl("check", self.case_file({**TINY, **keys}), preexec_fn=cap).stderr

    def test_the_cap_holds(self):
        if SANITIZED:
            self.skipTest("AddressSanitizer reserves more address space, so these tests run with no cap")
        line = [WHORL, "check", self.case_file(TINY), "--set=mesh.box.elements=[200, 200, 200]"]
        result = subprocess.run(line, cwd=self.folder, capture_output=True, text=True, preexec_fn=cap)
        self.assertEqual(result.returncode, 1, result.stderr)

    def test_the_text(self):
        with (self.folder / "huge.json").open("w") as file:
            file.truncate(1 << 33)
        self.refuses("huge.json: a case file may have 8 MiB", case="huge.json", preexec_fn=cap)
        for text, message in [
            ("[" * 8000000, "nested more than 32 deep"),
            ('{"a":' * 1000000, "nested more than 32 deep"),
            ("[" + "{}," * 2500000, "a case may have 65536 objects and arrays"),
            ("[" + "1," * 4000000, "a case may have 1048576 values"),
        ]:
            self.refuses(f"a.json: line 1: {message}", case=self.write("a.json", text), preexec_fn=cap)

    def test_formulas(self):
        for formula, message in [
            ("x+" * 40000, "may have 65536 characters"),
            ("(" * 60000, "nested more than 256"),
        ]:
            self.exceeds(message, mesh={**TINY["mesh"], "map": [formula, "y", "z"]})

    def test_lists(self):
        self.exceeds("case.constants: there may be 1024 at most", constants=[{}] * 1025)
        self.exceeds("case.scalars: there may be 100 at most", scalars=[{}] * 101)
        self.exceeds(
            "case.simulation_components: there may be 1024 at most", simulation_components=[{}] * 1025
        )
        repeated = [probes(*[{"type": "points", "coordinates": "many"}] * 1000)]
        constants = [{"name": "many", "value": [0] * 30000}]
        self.exceeds("may stand for 1048576 values", constants=constants, simulation_components=repeated)

    def test_sizes(self):
        self.exceeds("polynomial_order: must be from 2 to 15", numerics={"polynomial_order": 1000})
        for width, message in [
            (400, "64000000 elements are too many for 1 rank"),
            (2**31 - 1, "elements are too many"),
        ]:
            self.exceeds(message, mesh={"box": {**TINY["mesh"]["box"], "elements": [width] * 3}})
        line = {"type": "line", "start": [0, 0, 0], "end": [1, 1, 1], "amount": 2**24}
        rings = {"type": "statistics", "avg_direction": "around_x", "amount": [1000] * 3}
        for component, message in [
            (probes({**line, "amount": 2**24 + 1}), "amount: must be from 1 to 16777216"),
            (probes(line, line), "points: there may be 16777216 at most"),
            (probes(ORIGIN, fields=["u"] * 257), "fields: there must be 1 to 256"),
            ({"type": "slice", "size": 100000}, "size: must be from 64 to 4096"),
            (rings, "amount: there must be 2 to 65536 radii, and 2^27 points"),
            (
                probes(points_file=self.write("long.csv", "1" * 100000)),
                "long.csv, line 1: this is no UTF-8 text",
            ),
        ]:
            self.exceeds(message, simulation_components=[component])

    def test_zones_that_multiply(self):
        zones = [{"name": "0", **BALL}, *(union(str(n + 1), [{"name": str(n)}] * 30) for n in range(7))]
        self.exceeds("case.point_zones[2]: it combines too many shapes", point_zones=zones)
        fluid = {**TINY["fluid"], "source_terms": [brinkman(["1"] * 1024)]}
        self.exceeds("objects: these are too many shapes", point_zones=zones[:2], fluid=fluid)

    def test_a_case_at_the_limits(self):
        warnings = self.passes(
            constants=[{"name": f"c{n}", "value": f"c{n - 1} + 1" if n else 0} for n in range(1024)],
            point_zones=[union("0", [BALL] * 400), *(union(str(n), [{"name": "0"}]) for n in range(1, 256))],
            simulation_components=[{"type": "force_torque", "zone_id": 1}] * 1024,
            mesh={**TINY["mesh"], "map": ["x" + "+0" * 32767, "y", "z"]},
            **{f"unknown{n}": n for n in range(20000)},
        ).splitlines()
        self.assertEqual(len(warnings), 101)
        self.assertIn("19900 more unknown keys", warnings[-1])

    def test_a_long_list_of_points(self):
        many = {"type": "points", "coordinates": [0.5] * 90000}
        self.assertEqual(self.passes(simulation_components=[probes(many)]), "")


if __name__ == "__main__":
    main()
