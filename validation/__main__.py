"""Runs the built-in examples, compares them with published results, and plots both."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from . import (
    cavity,
    channel,
    channel_dynamic,
    conjugate_channel,
    cylinder,
    flat_plate,
    heated_cavity,
    hot_cavity,
    immersed_sphere,
    recycling,
    rotating_lid,
    sphere,
    stability,
    taylor_green,
    vibration,
)
from .study import Check, Study

COMPARISONS: dict[str, Callable[[Study, Figure], list[Check]]] = {
    "taylor-green": taylor_green.compare,
    "cylinder": cylinder.compare,
    "vibration": vibration.compare,
    "cavity": cavity.compare,
    "sphere": sphere.compare,
    "immersed-convergence": immersed_sphere.compare_axisymmetric,
    "immersed-sphere": immersed_sphere.compare,
    "heated-cavity": heated_cavity.compare,
    "hot-cavity": hot_cavity.compare,
    "flat-plate": flat_plate.compare,
    "conjugate-channel": conjugate_channel.compare,
    "rotating-lid": rotating_lid.compare,
    "onsets": stability.compare_onsets,
    "wake": stability.compare_wake,
    "channel": channel.compare_dns,
    "channel-les": channel.compare_les,
    "channel-dynamic": channel_dynamic.compare,
    "recycling": recycling.compare,
}


def parse_arguments() -> tuple[Study, list[str]]:
    parser = argparse.ArgumentParser(prog="python3 -m validation", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(COMPARISONS)}; by default all")
    parser.add_argument("--references", type=Path, help="the folder with the published tables")
    parser.add_argument("--output", type=Path, default=Path("build/validation"), help="for runs and plots")
    parser.add_argument("--whorl", default="build/whorl", help="the command")
    parser.add_argument("--device", default="auto", choices=["auto", "cpu", "cuda"])
    parser.add_argument("--precision", default="double", choices=["double", "single"])
    parser.add_argument("--coarse", action="store_true", help="short, coarse runs with wider limits")
    parser.add_argument("--compare-only", action="store_true", help="use the results that --output holds")
    given = parser.parse_args()
    for name in set(given.names) - set(COMPARISONS):
        parser.error(f"there is no comparison named {name}")
    whorl = os.path.realpath(shutil.which(given.whorl) or given.whorl)
    output = given.output / "coarse" if given.coarse else given.output
    if given.precision == "single":
        output /= "single"
    study = Study(
        whorl, given.device, output, given.references, given.coarse, given.compare_only, given.precision
    )
    return study, given.names or list(COMPARISONS)


def validate(study: Study, name: str) -> bool:
    """Prints a Markdown table and saves a plot. Returns whether all figures are within their limits."""
    print(f"\n## {name}\n", flush=True)
    figure = Figure(figsize=(9, 3.4), layout="constrained")
    try:
        checks = COMPARISONS[name](study, figure)
    except subprocess.CalledProcessError:
        print(f"{name}: whorl failed; see the run's log.txt under {study.output}", file=sys.stderr)
        return False
    except (OSError, ValueError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return False
    figure.savefig(study.output / f"{name}.png", dpi=100)
    print("| Quantity | Whorl | Must be | Holds |\n|---|---|---|---|")
    for check in checks:
        verdict = "yes" if check.holds else "**no**"
        print(f"| {check.quantity} | {check.value:.5g} | {check.requirement} | {verdict} |", flush=True)
    return all(check.holds for check in checks)


def main() -> int:
    study, names = parse_arguments()
    failed = [name for name in names if not validate(study, name)]
    print(f"\nFailed: {', '.join(failed)}" if failed else f"\nAll hold. The plots are in {study.output}.")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
