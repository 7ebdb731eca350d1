"""The Python package: its names, their members, and how each parameter is passed."""

import ctypes
import enum
import importlib
import inspect
import os
import sys
from pathlib import Path

KINDS = ("python",)
SOURCE = Path(__file__).resolve().parents[2] / "bindings/python"


def call_facts(name, function):
    """A later version may add parameters that have defaults."""
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    yield name, f"requires ({', '.join(p.name for p in parameters if p.default is p.empty)})"
    for place, p in enumerate(parameters):
        default = "" if p.default is p.empty else f", default {p.default!r}"
        yield f"{name}({p.name})", ("keyword" if p.kind is p.KEYWORD_ONLY else f"place {place}") + default


def class_facts(name, kind):
    for attribute in inspect.get_annotations(kind):
        yield f"{name}.{attribute}", ""
    if not hasattr(kind, "__dataclass_fields__") and name != "Points":  # which only the package makes
        yield from call_facts(name, kind)
    for member, value in inspect.getmembers(kind):
        if member == "__enter__" or isinstance(value, property):
            yield f"{name}.{member}", ""
        elif not member.startswith("_") and callable(value):
            yield from call_facts(f"{name}.{member}", value)


def name_facts(name, value):
    if not inspect.isclass(value):
        yield from call_facts(name, value)
    elif issubclass(value, Exception):
        yield name, f"derives from {', '.join(base.__name__ for base in value.__bases__)}"
    elif issubclass(value, enum.Enum):
        yield from ((f"{name}.{member.name}", str(member.value)) for member in value)
    else:
        yield from class_facts(name, value)


def facts():
    ctypes.CDLL(os.environ["WHORL_LIBRARY"])  # so that the package finds it
    sys.path.append(str(SOURCE))
    try:
        whorl = importlib.import_module("whorl")
    except ModuleNotFoundError:  # NumPy
        return None
    found = [fact for name in whorl.__all__ for fact in name_facts(name, getattr(whorl, name))]
    return [(f"python {subject}", statement) for subject, statement in found]
