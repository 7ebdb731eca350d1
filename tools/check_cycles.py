#!/usr/bin/env python3
"""Usage: check_cycles.py BUILD. Names each cycle among the object files of the upper layers.

A file depends on another if it uses a function or a table that the other defines."""

import graphlib
import subprocess
import sys
from pathlib import Path

LAYERS = ("config", "equation", "physics", "flow", "sim")


def symbols(path: Path, which: str) -> set[str]:
    listing = subprocess.check_output(["nm", "--extern-only", "--portability", which, path], text=True)
    return {line.split()[0] for line in listing.splitlines()}


def cycle_among(objects: list[Path]) -> list[Path]:
    """One cycle, with its first file at its end again, or nothing."""
    owner = {name: path for path in objects for name in symbols(path, "--defined-only")}
    uses = {
        path: {owner[name] for name in symbols(path, "--undefined-only") if name in owner} for path in objects
    }
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as error:
        return list(reversed(error.args[1]))
    return []


def main() -> int:
    source = Path(__file__).resolve().parents[1] / "src"
    folder = Path(sys.argv[1]) / "src/CMakeFiles/whorl_objects.dir"
    files = [path.relative_to(source) for layer in LAYERS for path in sorted((source / layer).rglob("*.c"))]
    cycle = cycle_among([folder / f"{file}.o" for file in files])
    names = " uses ".join(str(path.relative_to(folder).with_suffix("")) for path in cycle)
    print(names or f"There is no cycle among {len(files)} files.")
    return 1 if cycle else 0


if __name__ == "__main__":
    sys.exit(main())
