"""Names from a user's files stay text wherever they are shown, and steer no write."""

import json
import shutil
from html.parser import HTMLParser

from input_support import ORIGIN, TINY, InputTest, probes
from support import main
from test_check import CORNERS, WALLED, cube, msh

ODD = "\x1b[2J\x9b\nwhorl: error: <script>"
LONGER = {"time.end_time": 0.04}


class Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.seen = set()
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.seen |= {tag, *dict(attributes)}


class Text(InputTest):
    def assert_plain(self, result):
        for line in (result.stdout + result.stderr).split("\n"):
            self.assertTrue(line.isprintable() and not line.startswith("whorl: error: <"), line)

    def test_names_of_a_case(self):
        name = '../<i>"=s'
        components = [
            {"type": "force_torque", "zone_id": 3, "zone_name": ODD},
            {"type": "slice", "size": 64, "title": ODD, "output_filename": '"><script onload=a>'},
            {"type": "lambda2", "computed_field": ODD},
            {
                "type": "integrals",
                "formulas": [{"name": n, "value": "u"} for n in ("=1+1", " @a", 'b,-c"\r\n', ODD)],
            },
            probes(ORIGIN, fields=["-u", name]),
        ]
        case = {**TINY, ODD: 1, "constants": [{"name": ODD, "value": 1}], "simulation_components": components}
        case["scalar"] = {"name": name, "Pe": 1}
        path = self.write("<script>\x1b.json", json.dumps({"case": case}))
        for change in ({}, LONGER):
            self.assert_plain(
                self.run_case(path, "--output=out", change={"fluid.output_format": "vtkhdf", **change})
            )
        self.assertEqual(self.names("*"), [path, "out"])
        integrals = self.table("out/integrals.csv")
        self.assertEqual(list(integrals)[2:], ["'=1+1", " '@a", "b;'-c   ", "?[2J?? whorl: error: <script>"])
        self.assertEqual(integrals["step"], [0, 1, 2, 3, 4])
        self.assertEqual((self.folder / "out/probes.csv").read_text().split("\n")[0], "1,2,'-u,../<i> =s")
        self.assertFalse(Tags((self.folder / "out/report.html").read_text()).seen & {"script", "i", "onload"})

    def test_errors(self):
        for change in [
            {"scalar": {"name": ODD, "Pe": 1}},
            {"mesh": None, "mesh_file": ODD},
            {"fluid.Re": "x" + "é" * 200},
        ]:
            self.assert_plain(self.run_case(TINY, change=change, status=2))

    def test_names_of_zones(self):
        names = b'$PhysicalNames\n1\n2 3 "../\x1b[2J\\\xe9"\n$EndPhysicalNames\n$Nodes'
        self.write("m.msh", msh(cube(), facets=[(3, CORNERS[:4])]).encode().replace(b"$Nodes", names))
        self.assert_plain(self.whorl("check", "m.msh"))
        name = json.loads(self.whorl("check", "m.msh", "--json").stdout)["zones"][1]["name"]
        self.assertRegex(name, r"^\.\./[ ?]\[2J\\\?$")
        force = [{"type": "force_torque", "zone_id": name}]
        self.run_case(
            WALLED,
            change={"fluid.boundary_conditions[0].zone_indices": [0, 3], "simulation_components": force},
        )
        self.assertEqual(self.names("force*"), ["force_torque______2J__.csv"])


class Writes(InputTest):
    def test_names_of_files(self):
        for name in (
            "../a.csv",
            str(self.folder / "a.csv"),
            ".whorl-case",
            "a\x1b.csv",
            "*.csv",
            "a" * 100 + ".csv",
        ):
            self.refuses(
                "output_file: must be the plain name",
                {"simulation_components": [probes(ORIGIN, output_file=name)]},
            )
        for name in ("checkpoint00000002.h5", "case.json"):
            change = {"simulation_components": [{"type": "integrals", "output_file": name}]}
            self.refuses("output_file: the name of a table must end in .csv", change, "--fresh")
        for component, message in [
            ({"type": "statistics", "avg_direction": "xz", "output_filename": "history"}, "another output"),
            ({"type": "curl", "output_filename": "field_00001"}, "another output"),
            ({"type": "slice", "output_filename": "../a"}, "must be the plain name"),
        ]:
            self.refuses(f"[0].output_filename: {message}", {"simulation_components": [component]})
        self.refuses("case.fluid.output_filename: must be the plain name", {"fluid.output_filename": ".."})
        self.assertEqual(self.names("*"), ["case.json"])

    def test_no_result_replaces_the_points_of_another(self):
        name = self.write("mine.csv", "0,0,0\n")
        components = [probes(points_file=name), {"type": "integrals", "output_file": name}]
        self.refuses("would replace mine.csv", {"simulation_components": components}, "--fresh")
        self.assertEqual((self.folder / name).read_text(), "0,0,0\n")

    def test_files_that_only_resemble_results_are_kept(self):
        case = {
            **TINY,
            "simulation_components": [{"type": "slice", "size": 64}, {"type": "force_torque", "zone_id": 3}],
        }
        self.run_case(case)
        mine = [self.write(name, "mine") for name in ("slice.best.png", "force_torque_3_kept.csv")]
        self.run_case(case, change=LONGER)
        self.run_case(case, "--fresh")
        self.assertEqual([(self.folder / name).read_text() for name in mine], ["mine"] * 2)

    def test_a_checkpoint_cuts_only_the_cases_own_tables(self):
        self.run_case(
            TINY,
            "--output=theirs",
            change={"simulation_components": [probes(ORIGIN, output_file="mine.csv")]},
        )
        shutil.copy(self.folder / "theirs/checkpoint00000002.h5", self.folder)
        self.write("mine.csv", "mine\n" * 1000)
        self.assertIn("resuming", self.run_case(TINY, change=LONGER).stderr)
        self.assertEqual((self.folder / "mine.csv").read_text(), "mine\n" * 1000)

    def test_nothing_is_written_through_a_link(self):
        self.run_case(TINY, "--output=out")
        self.write("mine", "mine\n" * 1000)
        for name in (".whorl-case", "history.csv", "report.html.part"):
            link = self.folder / "out" / name
            link.unlink(missing_ok=True)
            link.symlink_to("../mine")
            self.refuses(f"out/{name} is a link", LONGER, "--output=out")
            link.unlink()
        self.assertEqual((self.folder / "mine").read_text(), "mine\n" * 1000)


if __name__ == "__main__":
    main()
