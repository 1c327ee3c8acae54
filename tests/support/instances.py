"""Finds the symbols of kernels that are instances of a template."""

import re


def mangled(value: str) -> str:
    if value in ("false", "true"):
        return f"Lb{int(value == 'true')}E"
    return f"Li{value.replace('-', 'n')}E"


def instances_in(source: str) -> dict[str, str]:
    """For each instance's own name, the part of its symbol that tells it from all others."""
    found = {}
    for name, template, arguments in re.findall(r"constexpr auto (\w+) = (\w+)<([^>]*)>;", source):
        values = "".join(map(mangled, re.findall(r"\*/([-\w]+)", arguments)))
        found[name] = f"{len(template)}{template}I{values}E"
    return found
