"""Runs the blocks of the manual, and follows its links. docs/development.md gives the rules."""

import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from exempt import EXEMPT
from pages import PAGES, ROOT, anchors, blocks, prose
from support import DEVICE, WHORL, CommandTest, main

HERE = Path(__file__).resolve().parent
BUILD = Path(WHORL).parent
OPTIONAL_PROGRAMS = r"\b(gmsh|mpicc)\b"

# bin/whorl makes the command cheap; these are the sizes of other programs.
SMALLER = {"cube.re2 100": "cube.re2 4", "--order 7 --device cuda --widths 32 50": "--widths 3"}

# What a page takes its reader to have already.
GIVEN = {
    "check.md": "whorl example cylinder",
    "checkpoints.md": """whorl example cavity && whorl run cavity.json --output coarse
                         mv coarse/checkpoint*.h5 coarse/checkpoint00001200.h5""",
    "meshes.md": "whorl example pipe",
    "output.md": """whorl example cavity
                    for format in fld vtkhdf; do
                      whorl run cavity.json --output $format --set fluid.output_format=$format \
                        --set fluid.output_control=tsteps --set fluid.output_value=1
                      mv $format/field* .
                    done""",
    "tutorial.md": "whorl example pipe",
}

# The cases into which a page's fragments of JSON go.
BOX = {
    "mesh": {"box": {"x": [0, 6], "y": [-1, 1], "z": [-1, 1], "elements": [2, 2, 2]}},
    "time": {"end_time": 100, "timestep": 0.01},
    "fluid": {"Re": 100, "boundary_conditions": [{"type": "no_slip", "zone_indices": [1, 2, 3, 4, 5, 6]}]},
    "scalar": {"Pe": 100},
}
PIPE = {
    "mesh_file": "pipe.msh",
    "time": {"end_time": 1},
    "fluid": {"Re": 100, "boundary_conditions": [{"type": "no_slip", "zone_indices": ["wall"]}]},
}
NO_PROPERTIES = BOX | {"fluid": {"boundary_conditions": BOX["fluid"]["boundary_conditions"]}, "scalar": {}}
SURROUNDINGS = {"meshes.md": PIPE, "conjugate-heat.md": BOX | {"scalar": {}}, "materials.md": NO_PROPERTIES}


def merged(base, more):
    if not (isinstance(base, dict) and isinstance(more, dict)):
        return more
    return base | {key: merged(base.get(key), value) for key, value in more.items()}


def completed(block):
    """A block is a whole case, a part of the file, some members of `case`, or a component."""
    if '"case"' in block.text and '"fluid"' in block.text:
        return block.text
    part = json.loads(block.text if block.text.startswith("{") else f"{{{block.text}}}")
    if "type" in part:
        part = {"simulation_components": [part]}
    if "case" not in part:
        part = {"case": part}
    return json.dumps(merged({"case": SURROUNDINGS.get(block.page, BOX)}, part))


class Examples(CommandTest):
    """Each page has a test, in a folder that looks like a checkout with a finished build."""

    def setUp(self):
        super().setUp()
        (self.folder / "build").mkdir()
        links = {name: ROOT / name for name in ("Makefile", "examples", "include", "tests")}
        links |= {f"build/{path.name}": path for path in [BUILD / "tests", *BUILD.glob("libwhorl*")]}
        for name, target in (links | {"build/whorl": HERE / "bin/whorl"}).items():
            (self.folder / name).symlink_to(target)

    def call(self, *line):
        path = f"{HERE / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = os.environ | {"PATH": path, "WHORL": WHORL, "WHORL_DEVICE": DEVICE}
        result = subprocess.run(
            line, cwd=self.folder, env=environment, capture_output=True, text=True, timeout=600
        )
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def shell(self, script):
        for program in re.findall(OPTIONAL_PROGRAMS, script):
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")
        # -e alone would let a failure before && pass.
        self.call("bash", "-e", "-o", "pipefail", "-c", script.replace(" && ", "; "))

    def run_sh(self, block):
        script = block.text
        for full, small in SMALLER.items():
            script = script.replace(full, small)
        self.shell(script)

    def run_python(self, block):
        for module in re.findall(r"^(?:from|import) (\w+)", block.text, re.MULTILINE):
            if not importlib.util.find_spec(module):
                self.skipTest(f"{module} is not installed")
        self.call(sys.executable, "-c", block.text)

    def run_json(self, block):
        named = re.match(r"// (\S+\.json)\n", block.text)
        name = named[1] if named else "block.json"
        (self.folder / name).write_text(completed(block))
        self.call("whorl", "check", name, "--strict")

    def run_c(self, fragments):
        source = (HERE / "library.c.in").read_text()
        for block in fragments:
            self.assertTrue(f"@{block.section}@" in source, f"library.c.in has no place for {block}")
            source = source.replace(f"@{block.section}@", block.text)
        (self.folder / "library.c").write_text(source)
        self.shell(
            f"""mpicc -Wall -Werror library.c -Iinclude -Lbuild -lwhorl -lm -Wl,-rpath,"$PWD/build" -o library
                ./library {DEVICE}"""
        )

    def run_page(self, page, wanted):
        self.shell(GIVEN.get(page, ""))
        runners = {"sh": self.run_sh, "python": self.run_python, "json": self.run_json}
        for block in wanted:
            if block.language != "c":
                with self.subTest(str(block)):
                    self.assertIn(block.language, list(runners), "it cannot be run, and is not in exempt.py")
                    runners[block.language](block)
        if fragments := [block for block in wanted if block.language == "c"]:
            self.run_c(fragments)

    def test_make_demo_after_the_build(self):
        if not shutil.which("make"):
            self.skipTest("make is not installed")
        shown = re.findall(
            r"build/demo/\S+$", self.call("make", "-s", "--old-file=all", "demo"), re.MULTILINE
        )
        self.assertEqual([Path(path).suffix for path in shown[-2:]], [".png", ".html"])
        self.assertTrue(all((self.folder / path).is_file() for path in shown[-2:]))


def add_test(page):
    wanted = [block for block in blocks(page) if not any(entry.covers(block) for entry in EXEMPT)]
    if wanted:
        setattr(Examples, f"test_{Path(page).stem}", lambda self: self.run_page(page, wanted))


for name in PAGES:
    add_test(name)


class Text(CommandTest):
    def test_every_fence_is_read(self):
        for page, path in PAGES.items():
            self.assertNotRegex(prose(path.read_text()), "```|~~~", page)

    def test_exemptions_name_blocks_and_tests_that_exist(self):
        for entry in EXEMPT:
            with self.subTest(entry):
                self.assertTrue(any(map(entry.covers, blocks(entry.page))))
                self.assertTrue(entry.test is None or (ROOT / "tests" / entry.test).is_file())

    def test_links_lead_somewhere(self):
        for page, path in PAGES.items():
            for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(path.read_text())):
                with self.subTest(page=page, link=link):
                    name, _, anchor = link.partition("#")
                    target = path.parent / name if name else path
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target.read_text()))

    def test_source_files_that_the_pages_name_exist(self):
        for page, path in PAGES.items():
            for name in re.findall(r"`(\w+/[\w/]+\.(?:c|h|cu|py|txt))`", path.read_text()):
                with self.subTest(page=page, name=name):
                    self.assertTrue((ROOT / name).exists() or (ROOT / "src" / name).exists())

    def test_the_readme_lists_every_page(self):
        linked = re.findall(r"\]\(docs/([\w-]+\.md)\)", PAGES["README.md"].read_text())
        self.assertEqual({"README.md", *linked}, set(PAGES))

    def test_commands_and_options_exist_also_where_they_are_not_run(self):
        names = re.findall(r"^  (\w+) ", self.whorl("--help").stdout, re.MULTILINE)
        options = {name: re.findall(r"--[\w-]+", self.whorl(name, "--help").stdout) for name in names}
        for page, path in PAGES.items():
            for name, rest in re.findall(r"\bwhorl ([a-z]+)(?=[ `\n])([^`\n#&|]*)", path.read_text()):
                with self.subTest(page=page, command=name + rest):
                    self.assertIn(name, names)
                    self.assertLessEqual(set(re.findall(r" (--[\w-]+)", rest)), {"--help", *options[name]})


if __name__ == "__main__":
    main()
