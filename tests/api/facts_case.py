"""The case file's keys, from `whorl schema`. `list[]` is an item, and `{kind}` an object of that type."""

import json
import subprocess

from support import WHORL

KINDS = ("key", "value")


def described(schema):
    """Nothing for a key that takes anything, so that one which is ignored may come to have an effect."""
    types = schema.get("type", [])
    words = [" or ".join(types if isinstance(types, list) else [types])]
    if "maxItems" in schema:
        words.append(f"{'' if 'minItems' in schema else 'at most '}{schema['maxItems']} items")
    if "required" in schema:
        words.append("needs " + " and ".join(sorted(schema["required"])))
    if "default" in schema:
        words.append(f"default {json.dumps(schema['default'])}")
    return ", ".join(filter(None, words))


def key_facts(path, schema):
    if schema is True or "does not support" in schema.get("description", ""):
        return
    yield f"key {path}", described(schema)
    for choice in schema.get("enum", []):
        yield f"value {path} {choice}", ""
    if "items" in schema:
        yield from key_facts(f"{path}[]", schema["items"])
    for name, member in schema.get("properties", {}).items():
        yield from key_facts(f"{path}.{name}", member)
    for rule in schema.get("allOf", []):
        kind = rule["if"]["properties"]["type"]["const"]
        yield from key_facts(f"{path}{{{kind}}}", {"type": "object"} | rule["then"])


def facts():
    schema = json.loads(subprocess.check_output([WHORL, "schema"]))
    return [fact for name, member in schema["properties"].items() for fact in key_facts(name, member)]
