"""The blocks of the manual that test_docs.py does not run, each with the reason."""

from typing import NamedTuple


class Exemption(NamedTuple):
    page: str
    language: str
    holding: str  # a piece of the block's text; with "", every block of that language
    reason: str
    test: str | None = None  # under tests/: the one that runs the block, or does the same by other means

    def covers(self, block):
        return (block.page, block.language) == (self.page, self.language) and self.holding in block.text


ELSEWHERE = "another test runs it as it stands"
BUILDS = "it builds the whole project, and may install system packages"
DOWNLOADS = "it downloads packages"
FOREIGN = "it is input to nekRS"
OUTPUT = "it shows output"

EXEMPT = [
    Exemption(*row)
    for row in [
        ("README.md", "sh", "make test", BUILDS, "docs/test_docs.py"),
        ("development.md", "sh", "whorl_record_api", "it writes into the checkout", "api/test_record.py"),
        ("check.md", "sh", "srun", "it needs Slurm", "command/test_selftest.py"),
        ("clusters.md", "sh", "#SBATCH", "it needs Slurm"),
        ("clusters.md", "sh", "pip install", DOWNLOADS),
        ("fortran.md", "fortran", "", ELSEWHERE, "bindings/test_install.py"),
        ("fortran.md", "cmake", "", ELSEWHERE, "bindings/test_install.py"),
        ("fortran.md", "sh", "mpif90", ELSEWHERE, "bindings/test_install.py"),
        ("install.md", "sh", "make install", BUILDS, "package/test_install.py"),
        ("install.md", "sh", "cmake -B build", BUILDS, "package/test_install.py"),
        ("install.md", "sh", "apt install", "it installs into the system", "package/test_install.py"),
        ("install.md", "cmake", "FetchContent", BUILDS, "package/test_source.py"),
        ("install.md", "cmake", "find_package", ELSEWHERE, "package/test_install.py"),
        ("install.md", "sh", "pkg-config", ELSEWHERE, "package/test_install.py"),
        ("install.md", "sh", "rm -rf", ELSEWHERE, "package/test_install.py"),
        ("migrating.md", "ini", "", FOREIGN),
        ("migrating.md", "cpp", "", FOREIGN),
        ("python.md", "python", "", ELSEWHERE, "bindings/test_install.py"),
        ("python.md", "sh", "pip install", DOWNLOADS, "bindings/test_install.py"),
        ("python.md", "sh", "program.py", "the program is the reader's", "bindings/test_simulation.py"),
        ("results.md", "text", "the number of points", OUTPUT, "command/test_results.py"),
        ("tutorial.md", "sh", "", ELSEWHERE, "validation/test_validation.py"),
        ("tutorial.md", "text", "Elements", OUTPUT, "validation/test_validation.py"),
        ("validation.md", "sh", "pip install", DOWNLOADS, "validation/test_validation.py"),
    ]
]
