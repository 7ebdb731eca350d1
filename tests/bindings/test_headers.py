"""Holds the Fortran module and the ctypes declarations to the C headers."""

import ctypes
import os
import re
import subprocess
import unittest
from pathlib import Path

import whorl
from support import ROOT, FolderTest, main
from whorl import _errors, _library

FORTRAN_HEADERS = ("core", "device", "gs", "tensor", "points")
FORTRAN = ROOT / "bindings/fortran"


def headers(*names):
    text = "".join((ROOT / f"include/whorl/{name}.h").read_text() for name in names)
    return re.sub(r"/\*.*?\*/", "", text, flags=re.S)


def structs(text):
    found = re.findall(r"typedef struct \{([^}]*)\} (\w+);", text)
    return {name: re.findall(r"(\w+)(?:\[\d+\])?[,;]", body) for body, name in found}


def constants(text):
    return re.findall(r"(WHORL_\w+) =", text) + re.findall(r"#define (WHORL_\w+) \d", text)


def functions(text):
    """The result and the arguments of each, as they are written."""
    found = re.findall(r"^(?!typedef|#)(\w[\w *]*?)\b(whorl_\w+)\(([^)]*)\);", text, flags=re.M)
    return {name: [result, *([] if rest == "void" else rest.split(","))] for result, name, rest in found}


def width(declaration):
    """Of an argument or a result, in bytes."""
    if re.search(r"\*|size_t|int64_t", declaration):
        return 8
    return 0 if declaration.strip() == "void" else 4


def output_of(compiler, name, source, *flags):
    Path(name).write_text(source)
    subprocess.run([compiler, name, *map(str, flags), "-o", "program"], check=True)
    lines = subprocess.check_output(["./program"], text=True).splitlines()
    return {key: [int(number) for number in numbers] for key, *numbers in map(str.split, lines)}


def facts_of_c(text):
    """The value of each constant, the size of each struct, and each field's offset, size and being real."""
    lines = [f'printf("{name} %d\\n", {name});' for name in constants(text)]
    for name, fields in structs(text).items():
        lines.append(f'{{ {name} s; printf("{name} %zu\\n", sizeof s);')
        for f in fields:
            is_real = f"_Generic(&s.{f}, double *: 1, double (*)[3]: 1, default: 0)"
            lines.append(
                f'printf("{name}.{f} %zu %zu %d\\n", offsetof({name}, {f}), sizeof s.{f}, {is_real});'
            )
        lines.append("}")
    source = "#include <stdio.h>\n#include <whorl/whorl.h>\nint main(void) {\n" + "\n".join(lines) + "\n}\n"
    return output_of(os.environ.get("MPICC", "mpicc"), "facts.c", source, f"-I{ROOT}/include")


class Python(FolderTest):
    parallel = False
    text = headers(*FORTRAN_HEADERS, "simulation", "check")

    def test_structs_and_constants(self):
        facts = facts_of_c(self.text)
        for name, fields in structs(self.text).items():
            if name == "whorl_device_info":
                continue
            struct = getattr(_library, name)
            self.assertEqual([field for field, _ in struct._fields_], fields)
            self.assertEqual([ctypes.sizeof(struct)], facts[name], name)
            for field, kind in struct._fields_:
                place, is_real = getattr(struct, field), kind in (ctypes.c_double, ctypes.c_double * 3)
                self.assertEqual([place.offset, place.size, is_real], facts[f"{name}.{field}"], (name, field))
        lists = {
            "BACKEND_": "BACKENDS",
            "TRANSPORT_": "TRANSPORTS",
            "": "TYPES",
            "OP_": "OPS",
            "LOG_": "LOG_LEVELS",
        }
        values = {"MEMORY_DEVICE": _library.MEMORY_DEVICE, "DEVICE_HOST": _library.DEVICE_HOST}
        values |= {f"POINT_{status.name}": status.value for status in whorl.PointStatus}
        for prefix, names in lists.items():
            values |= {
                prefix + name.upper().replace("-", "_"): i for i, name in enumerate(getattr(_library, names))
            }
        for name, value in values.items():
            self.assertEqual([value], facts[f"WHORL_{name}"], name)
        errors = {
            facts[name][0]: name[10:].title() + "Error" for name in facts if name.startswith("WHORL_ERR_")
        }
        renamed = {"MemoryError": "OutOfMemoryError", "IoError": "OutputError"}
        self.assertEqual(_errors.OF_STATUS, {n: getattr(whorl, renamed.get(e, e)) for n, e in errors.items()})

    def test_functions(self):
        declared = functions(self.text)
        for name, kinds in _library.SIGNATURES.items():
            widths = [ctypes.sizeof(kind) if kind else 0 for kind in kinds]
            self.assertEqual(widths, [width(each) for each in declared[name]], name)


@unittest.skipUnless(os.environ.get("FC"), "the Fortran module was not built")
class Fortran(FolderTest):
    parallel = False
    text = headers(*FORTRAN_HEADERS)

    def test_structs_and_constants(self):
        facts, declarations = facts_of_c(self.text), ["use iso_c_binding", "use whorl"]
        lines = [f'print *, "{name}", {name}' for name in constants(self.text)]
        for name, fields in structs(self.text).items():
            declarations.append(f"type({name}), target :: a_{name}")
            lines.append(f'print *, "{name}", c_sizeof(a_{name})')
            for field in fields:
                item = f"a_{name}%{field}"
                is_real = (
                    f"ceiling(epsilon({item}))" if facts[f"{name}.{field}"][2] else 0
                )  # or it won't compile
                offset = f"loc({item}) - loc(a_{name})"
                lines.append(f'print *, "{name}.{field}", &\n{offset}, &\nc_sizeof({item}), {is_real}')
            if "size" in fields:
                facts[f"default.{name}"] = facts[name]
                lines.append(f'print *, "default.{name}", a_{name}%size')
        source, modules = "\n".join([*declarations, *lines, "end"]), f"-I{os.environ['WHORL_BUILD']}/fortran"
        self.assertEqual(output_of(os.environ["FC"], "layout.f90", source, modules), facts)

    def test_every_function_is_bound_and_tested(self):
        interfaces = (FORTRAN / "whorl_functions.inc").read_text()
        bound = re.findall(r"(?:function|subroutine) (?:c|whorl)_(\w+)\(([^)]*)\)", interfaces)
        declared = functions(self.text)
        del declared["whorl_context_create"]  # it takes a communicator of C
        self.assertEqual(
            {f"whorl_{name}": len(re.findall(r"\w+", arguments)) for name, arguments in bound},
            {name: len(parts) - 1 for name, parts in declared.items()},
        )
        tests = "".join(path.read_text() for path in Path(__file__).parent.glob("*.f90"))
        renamed = {"whorl_context_create_f": "whorl_context_create", "whorl_malloc_at": "whorl_malloc"}
        self.assertEqual([name for name in declared if f"{renamed.get(name, name)}(" not in tests], [])


if __name__ == "__main__":
    main()
