"""Bad input ends with status 2, the file, the place and the cause. test_keys.c tries every key."""

import json
import os

from input_support import TINY, InputTest, nmsh, probes, re2
from results_support import read_probes
from support import main
from test_check import CORNERS, WALLED, cube, msh


def scalar(**keys):
    return {"scalar": {"Pe": 1, **keys}}


class Files(InputTest):
    def test_what_is_no_file(self):
        os.mkfifo(self.folder / "pipe.msh")
        (self.folder / "folder.msh").mkdir()
        self.write("empty.msh", "")
        for name, cause, ranks in [
            ("pipe.msh", "a pipe", 2),
            ("folder.msh", "a folder", 1),
            ("empty.msh", "empty", 1),
        ]:
            self.refuses(f"{name}: cannot open the case file: it is {cause}", case=name, ranks=ranks)
            self.refuses(f"error: {name}: ", {"mesh_file": name}, case=WALLED, ranks=ranks)
            self.refuses(f"error: {name}: ", {"restart_file": name})
            change = {"simulation_components": [probes(points_file=name)]}
            self.refuses(f"points_file: cannot open {name}: it is {cause}", change, ranks=ranks)

    def refuses_mesh(self, name, content, message, **options):
        self.refuses(f"{name}: {message}", {"mesh_file": self.write(name, content)}, case=WALLED, **options)

    def test_mislabelled_meshes(self):
        meshes = {"nmsh": nmsh(), "re2": re2(), "msh": msh(cube())}
        for ending, title in [("nmsh", ".nmsh"), ("re2", ".re2"), ("msh", "Gmsh")]:
            self.whorl("check", self.write(f"good.{ending}", meshes[ending]), "--order=1")
            for other in sorted(set(meshes) - {ending}):
                self.refuses_mesh(f"{other}.{ending}", meshes[other], f"this is no {title}")
        self.refuses_mesh("m.vtk", nmsh(), "the name of a mesh file must end in")
        self.refuses("good.re2: line 1: this is not UTF-8 text", case="good.re2")

    def test_damaged_meshes(self):
        for name, make in [("m.nmsh", nmsh), ("m.re2", re2)]:
            self.refuses_mesh(name, make()[:150], "the file is cut off")
            self.refuses_mesh(
                name, make(count=999999999), "the file is cut off, or a count is wrong", ranks=3
            )
            inverted = make(CORNERS[4:] + CORNERS[:4])
            self.refuses_mesh(name, inverted, "element 1 near (1, 1, 1) is inverted")
        self.refuses_mesh("m.msh", msh(cube())[:-40], "line 43, in $Elements: the file is cut off", ranks=2)

    def test_bad_json(self):
        for text, message in [
            (b'{"case": {"Re": 1,\r\n"R\\u0065": 2}}', 'line 2: "R\\u0065" is given twice'),
            (b'{"case": {"Re\\u0000x": 1}}', "line 1: a string may not hold \\u0000"),
            (b'{"case":\r{"a":\r-Infinity}}', "line 3: -Infinity is not a finite number"),
            ('{"case":\n{\u201ca\u201d: 1}}', "line 2: quotes, signs and blanks must be ASCII"),
            ('// \xe9\n{"case": {"a": "caf\xe9"}}'.encode("latin-1"), "line 2: bad JSON: invalid utf-8"),
            ("{}".encode("utf-16"), "line 1: this is not UTF-8 text"),
        ]:
            self.refuses(f"a.json: {message}", case=self.write("a.json", text))
        self.refuses('line 1: "Re" is given twice', None, '--set=fluid={"Re": 1, "Re": 2}')


class Values(InputTest):
    def test_numbers(self):
        self.refuses(
            "case.json: case.fluid.Re: expected a finite value, not NaN", None, "--set=fluid.Re=NaN", ranks=2
        )
        self.refuses('case.fluid.Re: bad number "1,5": column 2', None, "--set=fluid.Re=1,5")
        self.refuses("case.nsamples: nsamples requires a positive value", {"nsamples": -1})
        self.refuses("case.checkpoint_value: simulationtime requires a positive", {"checkpoint_value": -1})
        change = {"simulation_components": [{"type": "integrals", "compute_value": -1}]}
        self.refuses("case.simulation_components[0].compute_value: tsteps requires a positive", change)

    def test_formulas_that_are_not_finite_where_they_are_used(self):
        bad = "sqrt(2.5 - x)"
        sponge = {"type": "sponge", "amplitudes": [1, 1, 1], "baseflow": {"value": [0, 0, 0]}}
        at_end = {"zone_indices": ["xmax"], "value": bad}
        for key, change in [
            (
                "fluid.initial_condition.value[1]",
                {"fluid.initial_condition": {"type": "expression", "value": [0, bad, 0]}},
            ),
            (
                "fluid.boundary_conditions[1].value",
                {"fluid.boundary_conditions[1]": {"type": "expression_pressure", **at_end}},
            ),
            ("fluid.source_terms[0].fringe", {"fluid.source_terms": [{**sponge, "fringe": bad}]}),
            (
                "scalar.boundary_conditions[0].flux",
                scalar(boundary_conditions=[{"type": "neumann", "zone_indices": [2], "flux": bad}]),
            ),
            ("scalar.source_terms[0].value", scalar(source_terms=[{"type": "expression", "value": bad}])),
        ]:
            self.refuses(f'case.json: case.{key}: "{bad}" is not finite at (', change)
        inflow = {"fluid.boundary_conditions[0].value[0]": "log(y*t)"}
        self.refuses('value[0]: "log(y*t)" is not finite at (0, 0, 0) and t = 0.01', inflow, ranks=4)
        self.refuses(
            "case.json: mesh.box: element 3 near (2.5, 0.5, 0.5) has a size or a point that is not finite",
            {"mesh.map": [f"x + 0*{bad}", "y", "z"]},
            ranks=2,
        )
        self.assertEqual(self.names("*"), ["case.json"])

    def test_formulas_that_are_finite_where_they_are_used(self):
        late = {"type": "expression", "value": ["sqrt(t - 0.015)", 0, 0], "start_time": 0.015}
        change = {
            "fluid.boundary_conditions[0].value[0]": "sqrt(0.1 - x)*sin(t)/t",
            "fluid.source_terms": [late],
        }
        self.run_case(TINY, "--strict", change=change)
        self.assertGreater(self.table()["energy"][-1], 0)


class OrdinaryFiles(InputTest):
    def test_a_case_as_people_save_it(self):
        self.run_case(TINY)
        (self.folder / "mes données").mkdir()
        clean = json.dumps({"case": {**TINY, "constants": [{"name": "Re-1", "value": 20}]}}, indent=1)
        text = "\ufeff# Écoulement\n\n" + clean.replace('"Re": 20', '"Re": "Re-1"').replace(
            "0.01", "1.D-2, ! short"
        )
        for ending in ("\r\n", "\r"):
            name = self.write("mes données/cas é.json", text.replace("\n", ending))
            self.run_case(
                name,
                "--strict",
                "--fresh",
                "--output=mes données/sortie 1",
                env={**os.environ, "LC_ALL": "de_DE.UTF-8"},
            )
            self.assertEqual(self.table("mes données/sortie 1/history.csv")["energy"], self.table()["energy"])

    def test_probe_files(self):
        texts = [
            "Run 3 of 5\n2024-01-05 12:00\nname,Z [m],Y [m],X [m]\nprobe 1,1,0.25,0.5\nprobe 2,0,0.125,0.5\n",
            "sep=;\r\n;x;y;z;note\r\n0;0,5;0,25;1;in, at last\r\n1;0,5;0,125;\u22120;out\r\n",
            "y [m] x [m] z [m]\n0.25 5e\u22121 1\n#0.3 0.3 0.3\n0.125 0.5 0\n",
        ]
        components = [
            probes(points_file=self.write(f"in{n}.csv", text), output_file=f"{n}.csv")
            for n, text in enumerate(texts)
        ]
        self.run_case(TINY, change={"simulation_components": components})
        for n in range(len(texts)):
            self.assertEqual(
                read_probes(self.folder / f"{n}.csv")[1].tolist(), [[0.5, 0.25, 1], [0.5, 0.125, 0]]
            )

    def test_no_point_is_dropped_or_guessed(self):
        for text, message in [
            ("0,0,0\n#DIV/0!,0,0\n", "line 2: expected three"),
            ("0.5 0.5 O.5\n0 0 0\n", "line 1: expected three"),
            ("nan,0,0\n0,0,0\n", "line 1: expected three"),
            ("0,5 1\n", "line 1: expected three"),
            ("id,x,y,z\n1,0,0,\n", "line 2: expected three"),
            ("1,0,0,0\n", "line 1: expected three"),
            ("0,5;0;0\n1.234;0;0\n", "line 2: expected decimal commas or decimal points throughout"),
        ]:
            change = {"simulation_components": [probes(points_file=self.write("in.csv", text))]}
            self.refuses(f"in.csv, {message}", change)


if __name__ == "__main__":
    main()
