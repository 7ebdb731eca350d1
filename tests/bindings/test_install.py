"""Installs the bindings as a user would, and runs the programs of their pages in docs/."""

import json
import os
import subprocess
import sys
import unittest
from pathlib import Path

from pages import snippets
from support import ROOT, FolderTest, main, optional

# The least that can be compiled.
CHEAP = ("build-type=None", "define.WHORL_CUDA=OFF", "define.WHORL_SIMD=", "define.WHORL_ORDERS=1")


class Install(FolderTest):
    parallel = False

    def setUp(self):
        super().setUp()
        self.prefix = Path("prefix").resolve()

    def call(self, *line, **variables):
        """Without the paths that lead to the source and to the build."""
        environment = {**os.environ, "PYTHONPATH": "", "PREFIX": self.prefix, **variables}
        if "LD_LIBRARY_PATH" not in variables:
            environment["LD_LIBRARY_PATH"] = os.environ["LD_LIBRARY_PATH"].partition(":")[2]
        result = subprocess.run(line, env=environment, capture_output=True, text=True, timeout=850)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        return result.stdout

    def test_pip(self):
        optional("scikit_build_core")
        offline = ("--no-index", "--no-deps", "--no-build-isolation")
        settings = [f"--config-settings=cmake.{setting}" for setting in CHEAP]
        pip = (sys.executable, "-m", "pip", "install", *offline, *settings, "--target", self.prefix, ROOT)
        self.call(*pip, CMAKE_BUILD_PARALLEL_LEVEL="2")
        self.assertTrue((self.prefix / "whorl/py.typed").exists())
        self.assertEqual(len(list(self.prefix.rglob("libwhorl.so*"))), 1)

        command = self.prefix / "bin/whorl"
        version = self.call(command, "--version", PYTHONPATH=self.prefix).split()[1]
        self.assertTrue((self.prefix / f"whorl-{version}.dist-info").exists())
        self.call(command, "example", "cavity", PYTHONPATH=self.prefix)
        last = "import json; print(json.dumps([whorl.__file__, whorl.__version__]))"
        Path("guide.py").write_text("\n".join([*snippets("python.md", "python"), last]))
        output = self.call(sys.executable, "guide.py", PYTHONPATH=self.prefix).splitlines()
        self.assertEqual(output[0], "16 elements")
        self.assertEqual(json.loads(output[-1]), [str(self.prefix / "whorl/__init__.py"), version])
        self.assertEqual(sorted(map(str, Path().glob("*.png"))), ["history.png", "profile.png"])

    @unittest.skipUnless(os.environ.get("FC"), "the Fortran module was not built")
    def test_fortran(self):
        for component in ("whorl_library", "whorl_development"):
            self.call(
                "cmake",
                "--install",
                os.environ["WHORL_BUILD"],
                "--prefix",
                self.prefix,
                "--component",
                component,
            )
        Path("ring.f90").write_text(snippets("fortran.md", "fortran")[0])
        Path("CMakeLists.txt").write_text(snippets("fortran.md", "cmake")[0])
        self.call("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        self.call("cmake", "--build", "build")
        self.assertEqual(self.call("build/ring"), " 6.0 5.0 5.0 6.0\n")

        packages = next(self.prefix.rglob("pkgconfig"))
        self.call("sh", "-ec", snippets("fortran.md", "sh")[0], PKG_CONFIG_PATH=packages)
        libraries = f"{packages.parent}:{os.environ['LD_LIBRARY_PATH']}"
        self.assertEqual(self.call("./ring", LD_LIBRARY_PATH=libraries), " 6.0 5.0 5.0 6.0\n")


if __name__ == "__main__":
    main()
