"""Writes the C files of a program of nests."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from nest import Call, Nest, Pointer, closing_bracket

HERE = Path(__file__).resolve().parent
FILES = ("nests.c", "calls.c", "judge.c")
TRAPS = (
    "-fsanitize=signed-integer-overflow,float-cast-overflow,bounds",
    "-fsanitize-undefined-trap-on-error",
)


def watched(text: str, names: Sequence[str]) -> str:
    """Puts CELL() around each cell of these pointers, but not around its address."""
    found = re.search(rf"(?<!&)\b({'|'.join(names)})\[", text)
    if not found:
        return text
    end = closing_bracket(text, found.end() - 1)
    inside = watched(text[found.end():end], names)
    return f"{text[:found.start()]}CELL({found[0]}{inside}]){watched(text[end + 1:], names)}"


def reference(nest: Nest, name: str) -> str:
    text = watched(nest.function(name), [it.name for it in nest.pointers] + [r"p\d+"])
    return re.sub(r"(?m)^ *(for|while) .*\{$", r"\g<0> take_step();", text)


def caller(nest: Nest, name: str) -> str:
    arguments = [f"sizes[{at}]" for at, _ in enumerate(nest.used_sizes())]
    arguments += [f"pointers[{at}]" for at, _ in enumerate(nest.used_pointers())]
    return (
        f"void call_{name}(const int64_t* sizes, void* const* pointers) {{\n"
        f"  {name}({', '.join(arguments)});\n}}\n"
    )


def pointer_row(nest: Nest, call: Call, pointer: Pointer) -> str:
    number = {"i": "Signed", "u": "Unsigned"}.get(pointer.cell[0], "Float")
    owner, offset = call.places[pointer.name]
    buffer = [it.name for it in nest.pointers].index(owner)
    fields = f"{number}, sizeof({pointer.cell}), {pointer.values}, {buffer}, {offset}"
    return f'{{"{pointer.name}", {fields}}}'


def call_rows(nest: Nest, number: int) -> str:
    rows = ""
    used_sizes, used_pointers = nest.used_sizes(), nest.used_pointers()
    for at, call in enumerate(nest.calls):
        sizes = ", ".join(str(call.sizes[it]) for it in used_sizes)
        pointers = ", ".join(pointer_row(nest, call, it) for it in used_pointers)
        rows += (
            f"  {{{number}, {at}, call_reference{number}, call_nest{number}, {call.least}, "
            f"{call.most}, {call.has_nans:d}, {call.is_on_device:d},\n"
            f"   {{{sizes}}}, {{{pointers}}}}},\n"
        )
    return rows


def write_program(folder: Path, nests: Sequence[Nest], is_strict: bool) -> None:
    translated = "#include <math.h>\n#include <stddef.h>\n#include <stdint.h>\n"
    calls, rows = '#include "judge.h"\n', ""
    for number, nest in enumerate(nests):
        # Static, so that heddle writes no second, public launcher.
        pragma = " ".join(filter(None, ["#pragma heddle", nest.pragma, nest.expectation()]))
        translated += f"\n// Seed {nest.seed}.\n{pragma}"
        translated += f"\nstatic {nest.function(f'nest{number}')}{caller(nest, f'nest{number}')}"
        calls += f"\nFunction call_nest{number};\nstatic {reference(nest, f'reference{number}')}"
        calls += caller(nest, f"reference{number}")
        rows += call_rows(nest, number)
    calls += f"\nconst Call calls[] = {{\n{rows}}};\n"
    calls += "const int call_count = sizeof calls / sizeof *calls;\n"
    calls += f"const int keeps_float_order = {is_strict:d};\n"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "nests.c").write_text(translated)
    (folder / "calls.c").write_text(calls)
    for name in ("judge.c", "judge.h"):
        shutil.copy(HERE / name, folder)
