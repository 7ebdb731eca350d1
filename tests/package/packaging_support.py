"""What the tests of installing share. WHORL_BUILD names a finished build."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
CONSUMER = Path(__file__).resolve().parent / "consumer"
BUILD = Path(os.environ.get("WHORL_BUILD", "build")).resolve()
CMAKE = os.environ.get("CMAKE_COMMAND", "cmake")
CPACK = os.environ.get("CPACK_COMMAND", "cpack")
PRINTED = {"C": "3\n", "CXX": "3\n", "Fortran": "1\n"}  # by the consumer in each language


def run(*line, cwd=None, **variables):
    """The program's output. The variables are added to its environment."""
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    line = [*map(str, line)]
    result = subprocess.run(line, cwd=cwd, env=environment, capture_output=True, text=True, timeout=900)
    if result.returncode != 0:
        raise AssertionError(f"{line} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


class PackageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp()).resolve()
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        manifest = BUILD / "install_manifest.txt"  # of a real installation, which these would overwrite
        if manifest.exists():
            cls.addClassCleanup(manifest.write_text, manifest.read_text())
        else:
            cls.addClassCleanup(manifest.unlink, missing_ok=True)

    def need(self, *programs):
        for program in programs:
            if not shutil.which(program):
                self.skipTest(f"{program} is not installed")

    def check_consumer(self, language, build, *options):
        self.need(*{"CXX": ["c++"], "Fortran": ["mpifort"]}.get(language, []))
        run(CMAKE, "-S", CONSUMER, "-B", build, f"-DLANGUAGE={language}", *options)
        run(CMAKE, "--build", build, "--parallel", len(os.sched_getaffinity(0)))
        self.assertEqual(run(build / "consumer", CUDA_VISIBLE_DEVICES=""), PRINTED[language])

    def check_command(self, prefix):
        """The command loads the library beside it, and runs an example far from the checkout."""
        whorl, work = prefix / "bin/whorl", Path(tempfile.mkdtemp(dir=self.folder))
        self.assertIn(f"libwhorl.so.1 => {prefix}/", run("ldd", whorl))
        run(whorl, "example", "cylinder", cwd=work)
        run(whorl, "run", "cylinder.json", "--steps=2", "--device=cpu", cwd=work)
        self.assertEqual(len((work / "cylinder/history.csv").read_text().splitlines()), 3)
