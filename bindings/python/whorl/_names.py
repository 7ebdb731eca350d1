"""The names of the fields in a Nek file, which itself has only slots."""

import json
import re
from pathlib import Path
from typing import Any

from ._arrays import Reals


def _slopes(*pairs: str) -> list[str]:
    return [f"{a}_d{b}_d{x}" for a, b in map(tuple, pairs) for x in "xyz"]


_FLOW = ["p", "u", "v", "w"]
_FLUID = [*_FLOW, "pp", "uu", "vv", "ww", "uv", "uw", "vw"]
_FLUID_FULL = [
    *_FLUID,
    *re.split(" ", "uuu vvv www uuv uuw uvv uvw vvw uww vww uuuu vvvv wwww ppp pppp pu pv pw"),
    *_slopes("pu", "pv", "pw"),
    *(f"e_{pair}" for pair in _FLUID[5:]),
]
_SCALAR = ["s", "us", "vs", "ws", "ss"]
_SCALAR_FULL = [
    *_SCALAR,
    *re.split(" ", "sss ssss uss vss wss uus vvs wws uvs uws vws ps"),
    *_slopes("ps", "us", "vs", "ws", "su", "sv", "sw"),
    *(f"e_{a}s" for a in "suvw"),
]
# By a word in the file's name. They fill the pressure, the velocity and then the further slots.
_LAYOUTS = {
    "user_": [],
    "scalar_stats": [_SCALAR, _SCALAR_FULL],
    "statistics": [_FLUID, _FLUID + _SCALAR],
    "stats": [_FLUID, _FLUID_FULL],
}


class FieldsByName(dict[str, Reals]):
    """Fields under their names. Looking up the name of a slot gives what lies there."""

    def __init__(self, slots: dict[str, Reals], names: dict[str, str]) -> None:
        super().__init__((names.get(slot) or slot, values) for slot, values in slots.items())
        self._slots = slots

    def __missing__(self, slot: str) -> Reals:
        return self._slots[slot]

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or name in self._slots

    def get(self, name: str, default: Any = None, /) -> Any:
        return self[name] if name in self else default  # noqa: SIM401


def find_names(path: Path, slots: list[str]) -> tuple[dict[str, str], str, bool]:
    """The name of each slot that has one, the axes of a 2D file, and whether it is axisymmetric."""
    further, beside = [slot for slot in slots if slot not in _FLOW], path.with_suffix(".names")
    is_numbered = re.fullmatch(r"\.f\d{5,}", path.suffix)
    entries = json.loads(beside.read_bytes()) if is_numbered and beside.exists() else []
    try:
        for entry in reversed(entries):
            if entry["first"] <= int(path.suffix[2:]):
                names = dict(zip(further, entry["scalars"], strict=True), p=entry.get("pressure", "p"))
                names.update(zip("uvw", entry.get("velocity", "uvw"), strict=True))
                return names, entry.get("axes", "xy"), bool(entry.get("axisymmetric"))
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{beside} does not name its fields; correct or remove that") from None
    for layout in next((layouts for word, layouts in _LAYOUTS.items() if word in path.name), []):
        if len(layout) == len(slots) == len(_FLOW) + len(further):
            return dict(zip(_FLOW + further, layout, strict=True)), "xy", False
    return {}, "xy", False
