"""The Fortran module, from its source. Callers may name arguments and components, so those names count."""

import re
from pathlib import Path

KINDS = ("fortran",)
SOURCE = Path(__file__).resolve().parents[2] / "bindings/fortran"
ITEM = r"(\w+)(\([^)]*\))?(?: = [^,]+)?"


def declared(body):
    """The type, with its attributes and bounds, of each name that is declared."""
    for kind, names in re.findall(r"^ *(.+) :: (.+)$", body, flags=re.M):
        kind = re.sub(r", (target|value|contiguous|intent\(in\))", "", kind)  # no caller can tell
        yield from ((name, kind + bounds) for name, bounds in re.findall(ITEM, names))


def procedure_facts(name, head, arguments, body):
    """The required arguments tell the forms of a generic name apart. Optional ones may be added."""
    kinds, arguments = dict(declared(body)), re.findall(r"\w+", arguments)
    required = [argument for argument in arguments if "optional" not in kinds[argument]]
    form = f"{name}({'; '.join(f'{kinds[argument]} {argument}' for argument in required)})"
    yield form, head.strip()
    for place, argument in enumerate(arguments):
        if argument not in required:
            yield f"{form} {argument}", f"{kinds[argument]}, place {place}"


def source_facts(text):
    for names in re.findall(r"parameter, public :: (.+)", text):
        yield from ((name, "") for name in re.findall(r"(\w+) = ", names))
    for name, body in re.findall(r"type,.* public :: (\w+)\n((?s:.*?))end type", text):
        yield from ((f"{name}%{field}", kind) for field, kind in declared(body) if "private" not in kind)
    public = {
        name: name
        for names in re.findall(r"^ *public :: (.+)", text, flags=re.M)
        for name in names.split(", ")
    }
    for generic, body in re.findall(r"interface (\w+)\n(.*?)end interface", text, flags=re.S):
        public |= dict.fromkeys(re.findall(r"\w+", body.replace("module procedure", "")), generic)
    procedures = r"^(.*(?:function|subroutine)) (\w+)\(([^)]*)\)((?s:.*?))end (?:function|subroutine)"
    for head, name, arguments, body in re.findall(procedures, text, flags=re.M):
        if name in public:
            yield from procedure_facts(public[name], head, arguments, body)


def facts():
    text = "".join(path.read_text() for path in sorted(SOURCE.glob("whorl*")))
    text = re.sub(r"&\n *", "", re.sub(r" *!.*", "", text))
    return [(f"fortran {subject}", statement) for subject, statement in source_facts(text)]
