"""The C interface, as the compiler sees the headers and as the library exports it.

WHORL_CC is the compiler with the flags that find mpi.h, and WHORL_LIBRARY the shared library.
"""

import os
import re
import shlex
import subprocess
import tempfile
from pathlib import Path

KINDS = ("header", "macro", "type", "constant", "field", "size", "padding", "function", "symbol", "soname")
INCLUDE = Path(__file__).resolve().parents[2] / "include"
IN_ARRAYS = ("whorl_location",)  # the other structs may grow at their end
VERSION = ("WHORL_VERSION_MINOR", "WHORL_VERSION_PATCH")  # whose values move on


def output(*line, **options):
    return subprocess.check_output([*map(str, line)], text=True, **options)


def compile_source(include, source, *flags):
    compiler = shlex.split(os.environ["WHORL_CC"])
    return output(*compiler, f"-I{include}", *flags, "-xc", "-", input=f"#include <whorl/whorl.h>\n{source}")


def preprocessed(include):
    """The lines that come from Whorl's own headers, with their macro definitions."""
    ours = False
    for line in compile_source(include, "", "-E", "-dD").splitlines():
        if line.startswith("# "):
            ours = f'"{include}/' in line
        elif ours:
            yield line


def tidy(text):
    return " ".join(text.split())


def split_name(declaration):
    """("const int *", "name") of "const int *name". The bounds of an array go with the type."""
    before, name, bounds = re.fullmatch(r"(.*?)(\w+) ?((?:\[.*\])?)", tidy(declaration)).groups()
    return tidy(before) + bounds, name


def signature(result, parameters):
    """Without the parameters' names, on which no caller depends."""
    types = [split_name(parameter)[0] or "void" for parameter in parameters.split(",")]
    return f"{tidy(result)} ({', '.join(types)})"


def enum_facts(body, name):
    if name:
        yield f"type {name}", "enum"
    for member in re.findall(r"(\w+)[^,]*", body):
        yield f"constant {member}", (f"%lld{' in ' + name if name else ''}", f"(long long){member}")


def struct_facts(body, name):
    yield f"type {name}", "struct"
    bounds = []
    for declaration in body.split(";")[:-1]:
        first, *others = declaration.split(",")
        base = re.match(r"[^*[]*", split_name(first)[0])[0]
        for kind, field in map(split_name, [first, *(f"{base} {other}" for other in others)]):
            yield f"field {name}.{field}", (f"{kind} at %zu", f"offsetof({name}, {field})")
            start = f"offsetof({name}, {field})"
            bounds += [start, f"{start} + sizeof((({name} *)0)->{field})"]
    if body.split()[:2] == ["size_t", "size;"]:
        yield f"padding {name}", ("%zu " * len(bounds), ", ".join([*bounds[1:], f"sizeof({name})"]))
    if name in IN_ARRAYS:
        yield f"size {name}", ("%zu", f"sizeof({name})")


def padding(bounds):
    """The gaps, given where each field ends and the next starts.

    Callers leave anything in them. So a later field may not lie in one, and an earlier library would take a
    new one for a field that is set.
    """
    numbers = bounds.split()
    gaps = zip(numbers[::2], numbers[1::2], strict=True)
    return ", ".join(f"{start} to {end}" for start, end in gaps if start != end) or "none"


def declaration_facts(text):
    """A statement is text, or a format with the C expression that fills it."""
    if match := re.fullmatch(r"(?:typedef )?(enum|struct) \{(.*)\} ?(\w*)", text):
        yield from (enum_facts if match[1] == "enum" else struct_facts)(match[2], match[3])
    elif match := re.fullmatch(r"typedef struct \w+ (\w+)", text):
        yield f"type {match[1]}", "opaque"
    elif match := re.fullmatch(r"(typedef )?([\w *]*?)(\w+)\(([^()]*)\)", text):
        yield f"{'type' if match[1] else 'function'} {match[3]}", signature(match[2], match[4])
    else:
        raise ValueError(f"{__file__} does not know this form of declaration: {text}")


def evaluated(include, facts):
    asked = {subject: statement for subject, statement in facts.items() if isinstance(statement, tuple)}
    calls = "".join(f'printf("{form}\\n", {expression});\n' for form, expression in asked.values())
    with tempfile.TemporaryDirectory() as folder:
        compile_source(include, f"#include <stdio.h>\nint main(void) {{\n{calls}}}\n", "-o", f"{folder}/ask")
        return facts | dict(zip(asked, output(f"{folder}/ask").splitlines(), strict=True))


def header_facts(include):
    facts = {f"header whorl/{path.name}": "" for path in sorted((include / "whorl").glob("*.h"))}
    code = ""
    for line in preprocessed(include):
        if not line.startswith("#"):
            code += " " + line
        elif (match := re.fullmatch(r"#define (\w+)(.*)", line)) and not match[1].endswith("_H"):
            facts[f"macro {match[1]}"] = "" if match[1] in VERSION else tidy(match[2])
    for declaration in re.findall(r"((?:[^;{]|\{[^}]*\})+);", code):
        facts.update(declaration_facts(tidy(declaration)))
    facts = evaluated(include, facts)
    return facts | {subject: padding(facts[subject]) for subject in facts if subject.startswith("padding ")}


def library_facts(library):
    yield "soname", re.search(r"SONAME +(\S+)", output("objdump", "-p", library))[1]
    for line in output("nm", "--dynamic", "--defined-only", library).splitlines():
        yield f"symbol {line.split()[-1]}", ""


def facts():
    return [*header_facts(INCLUDE).items(), *library_facts(os.environ["WHORL_LIBRARY"])]
