"""--help, the man page, and the completions as the shells themselves run them."""

import os
import pty
import re
import subprocess
import unittest

from packaging_support import BUILD, PackageTest, run

WHORL, MANUAL = BUILD / "whorl", BUILD / "manual"
# What is typed before the tab key, and the arguments that result.
COMPLETIONS = {
    "ru": "run",
    "--ver": "--version",
    "run --fre": "run --fresh",
    "run d": "run duct.json",
    "check m": "check mesh.re2",
    "run --fresh d": "run --fresh duct.json",
    "run --device cp": "run --device cpu",
    "run --device=cp": "run --device=cpu",
    "bench --transport gp": "bench --transport gpu-mpi",
    "bench ker": "bench kershaw",
    "example cyl": "example cylinder",
    "run --output r": "run --output results",
    "run --set time.end_t": "run --set time.end_time=",
}


def declared():
    """Each subcommand's options, by its --help."""
    names = re.findall(r"^  (\w+) ", run(WHORL, "--help"), re.MULTILINE)
    return {name: re.findall(r"^  (--[\w-]+)", run(WHORL, name, "--help"), re.MULTILINE) for name in names}


class Manual(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        for name in ("duct.json", "duct.geo", "mesh.re2", "mesh.geo", "results.txt"):
            (cls.folder / name).touch()
        (cls.folder / "functions").mkdir()
        (cls.folder / "functions/_whorl").symlink_to(MANUAL / "whorl.zsh")
        (cls.folder / "results").mkdir()

    def test_every_command_has_help_that_fits_a_terminal(self):
        commands = declared()
        self.assertIn("--steps", commands["run"])
        for name in commands:
            text = run(WHORL, name, "--help")
            self.assertRegex(text, f"^Usage: whorl {name}")
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            self.assertEqual(run(WHORL, name, "-h"), text)

    def test_the_man_page_has_every_option(self):
        self.need("groff")
        line = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", MANUAL / "whorl.1"]
        page = subprocess.run(line, capture_output=True, text=True, check=True)
        self.assertEqual(page.stderr, "")
        sections = {text.split()[0]: text for text in re.split(r"\n   whorl ", page.stdout)[1:]}
        for name, options in declared().items():
            for option in options:
                self.assertRegex(sections[name], rf"\n +{option}\b")

    def check_typing(self, shell, setup):
        """Types at the shell on a terminal, where `whorl` is a function that notes its arguments."""
        self.need(shell[0])
        log = self.folder / f"{shell[0]}.log"
        lines = [f'whorl() {{ echo "$*" >>{log}; }}', setup, *(f"whorl {text}\t" for text in COMPLETIONS)]
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        environment = os.environ | {"HOME": str(self.folder), "TERM": "dumb"}
        ends = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
        with subprocess.Popen(shell, cwd=self.folder, env=environment, start_new_session=True, **ends):
            for number, line in enumerate(lines):
                os.write(keyboard, f"{line}\necho $(({number} + 1000))\n".encode())
                shown = b""
                while b"%d\r" % (number + 1000) not in shown:
                    shown += os.read(keyboard, 4096)
            os.write(keyboard, b"exit\n")
        os.close(terminal)
        self.assertEqual([line.rstrip("/") for line in log.read_text().splitlines()], [*COMPLETIONS.values()])

    def test_bash(self):
        self.check_typing(["bash", "--norc", "-i"], f"source '{MANUAL}/whorl.bash'")

    def test_zsh(self):
        self.check_typing(
            ["zsh", "-f", "-i"], "fpath=($PWD/functions $fpath); autoload compinit; compinit -uD"
        )

    def test_fish(self):
        self.need("fish")
        for typed, expected in COMPLETIONS.items():
            with self.subTest(typed):
                script = f"source '{MANUAL}/whorl.fish'; complete -C 'whorl {typed}'"
                offers = run("fish", "--no-config", "-c", script, cwd=self.folder, HOME=self.folder)
                words = [line.split("\t")[0].rstrip("/") for line in offers.splitlines()]
                self.assertEqual(words, expected.split()[-1:])


if __name__ == "__main__":
    unittest.main(verbosity=2)
