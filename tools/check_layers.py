#!/usr/bin/env python3
"""Usage: check_layers.py [ROOT]. Names each include that goes against the layers of docs/architecture.md."""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# A layer may include itself, those listed for it, and whatever they may.
STANDS_ON: dict[str, list[str]] = {
    "include": [],
    "src/base": ["include"],
    "src/device": ["src/base"],
    "src/config": ["src/device"],
    "src/backend": ["src/device"],
    "src/gs": ["src/backend"],
    "src/context.c": ["src/gs"],
    "src/mesh": ["src/gs"],
    "src/sem": ["src/mesh"],
    "src/solve": ["src/sem"],
    "src/archive": ["src/sem"],
    "src/results": ["src/sem"],
    "src/motion": ["src/solve", "src/archive"],
    "src/equation": ["src/motion", "src/config"],
    "src/physics": ["src/equation"],
    "src/flow": ["src/equation"],
    "src/particles": ["src/equation"],
    "src/search": ["src/flow"],
    "src/io": ["src/archive", "src/results"],
    "src/picture": ["src/io"],
    "src/report": ["src/picture"],
    "src/sim": ["src/search", "src/physics", "src/particles", "src/report"],
    "src/bench": ["src/flow", "src/io"],
    "src/selftest": ["src/flow", "src/physics", "src/particles", "src/io"],
    "cli": ["include"],
    "bindings": ["include"],
    "examples": ["include"],
}
SOURCES = (".c", ".h", ".cu", ".cuh", ".cpp")
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)')
CUDA_HEADER = re.compile(r"(cuda|cublas|cusparse|cooperative_groups|cub/|thrust/|nccl|nvml|nvshmem|nvtx).*")
PHYSICS = re.compile(r"\b(veloci|viscos|pressure|eddy|advect|buoyan|outflow|turbulen|stress)", re.IGNORECASE)
MAY_USE_CUDA = re.compile(r"src/.*\.(cuh?|elements\.h)|src/gs/transport/.*\.c")


def layer_of(path: Path) -> str | None:
    return next((layer for layer in STANDS_ON if path.is_relative_to(layer)), None)


def may_include(layer: str, other: str | None) -> bool:
    return layer == other or any(may_include(lower, other) for lower in STANDS_ON[layer])


def resolve(root: Path, path: Path, name: str) -> Path | None:
    """The project's file that `path` means by `name`, if there is one."""
    places = (Path(os.path.normpath(Path(folder, name))) for folder in (path.parent, "src", "include"))
    return next((place for place in places if (root / place).is_file()), None)


def faults_of(root: Path, path: Path) -> Iterator[str]:
    layer = layer_of(path)
    if layer is None:
        yield f"{path}: is in no layer; give its folder a row in {Path(__file__).name}"
        return
    for number, line in enumerate((root / path).read_text().splitlines(), 1):
        if layer == "src/backend" and (word := PHYSICS.search(line.replace("_", " "))):
            yield f"{path}:{number}: the back end must know no physics, such as {word[0]}..."
        if not (match := INCLUDE.match(line)):
            continue
        target = resolve(root, path, match[1])
        if target and not may_include(layer, layer_of(target)):
            yield f"{path}:{number}: {layer} may not include {target}"
        is_cuda = target.suffix in (".cu", ".cuh") if target else CUDA_HEADER.fullmatch(match[1])
        if is_cuda and not MAY_USE_CUDA.fullmatch(path.as_posix()):
            yield f"{path}:{number}: {match[1]} is for CUDA files and GPU transports"


def main() -> int:
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).resolve().parents[1]
    folders = sorted({Path(layer).parts[0] for layer in STANDS_ON})
    paths = [
        path for folder in folders for path in sorted((root / folder).rglob("*")) if path.suffix in SOURCES
    ]
    faults = [fault for path in paths for fault in faults_of(root, path.relative_to(root))]
    print("\n".join(faults) or f"The includes of {len(paths)} files follow the layers.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
