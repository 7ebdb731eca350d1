"""The command, from outside: its options, exit statuses and outputs. WHORL names it."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from support import DUCT, WHORL

KINDS = ("command", "option", "choice", "exit", "json", "file", "column")
JSON_TYPES = {int: "number", float: "number", str: "string", list: "array", dict: "object", bool: "boolean"}
OF_THE_MACHINE = ("cuda_runtime", "cuda_driver")  # a string or null
EXITS = {
    "done": "run case.json --device=cpu",
    "finished before": "run case.json --device=cpu",
    "bad usage": "run case.json --no-such-option",
    "bad input": "check absent.json",
    "failed write": "run case.json --device=cpu --output=case.json/inside",
    "divergence": "run case.json --device=cpu --output=wild --set=fluid.Re=1e6 --set=time.timestep=10 "
    "--set=time.end_time=1e4",
}


def whorl(arguments, folder=None, check=True):
    line = [WHORL, *arguments.split()]
    return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=check, timeout=300)


def choices(subject, text):
    if match := re.search(r"\b[A-Z]+ is ((?:[\w-]+, )*[\w-]+ or [\w-]+)$", " ".join(text.split())):
        for choice in re.split(", | or ", match[1]):
            yield f"choice {subject} {choice}", ""


def usage_facts():
    overview = whorl("--help").stdout
    for option in re.findall(r"^ +whorl .*(--\w+)$", overview, re.MULTILINE):
        yield f"option {option}", "flag"
    for name in re.findall(r"^  (\w+) ", overview, re.MULTILINE):
        head, *options = re.split(r"^  (?=--)", whorl(f"{name} --help").stdout, flags=re.MULTILINE)
        arguments = head.splitlines()[0].removeprefix(f"Usage: whorl {name}").replace("[OPTIONS]", "")
        yield f"command {name}", arguments.strip() or "no argument"
        yield from choices(name, head.replace("Options:", ""))
        for text in options:
            option, value = re.match(r"(\S+)( [A-Z=]+\s)?", text).groups()
            yield f"option {name} {option}", "takes a value" if value else "flag"
            yield from choices(f"{name} {option}", text)


def json_facts(command, value, path=""):
    kind = "" if path.lstrip(".") in OF_THE_MACHINE else JSON_TYPES[type(value)]
    yield f"json {command} {path or '.'}", kind
    if isinstance(value, dict):
        for key, member in value.items():
            yield from json_facts(command, member, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from json_facts(command, item, f"{path}[]")


def facts():
    found = list(usage_facts())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        mesh = DUCT["mesh"] | {"regions": [{"name": "duct", "where": 1}]}
        (folder / "case.json").write_text(
            json.dumps({"case": DUCT | {"mesh": mesh, "output_directory": "out"}})
        )
        for event, arguments in EXITS.items():
            found.append((f"exit {event}", str(whorl(arguments, folder, check=False).returncode)))
        for arguments in ("check case.json", "bench kershaw --elements=8 --device=cpu", "info"):
            found += json_facts(arguments.split()[0], json.loads(whorl(f"{arguments} --json", folder).stdout))
        found += [(f"file {path.name}", "") for path in sorted((folder / "out").glob("[!.]*"))]
        columns = (folder / "out/history.csv").read_text().splitlines()[0].split(",")
        found += [(f"column history.csv {column}", str(place)) for place, column in enumerate(columns, 1)]
    return found
