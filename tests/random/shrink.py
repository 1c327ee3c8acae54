"""Cuts a failing nest down. Many candidates share a program, since building takes the time."""

import re
from collections.abc import Iterator
from dataclasses import replace

from nest import Block, Nest, Statement, closing_bracket, lines
from outcome import Failure, Tally
from programs import Setup, run_nests

Body = tuple[Statement, ...]
CANDIDATES_A_PROGRAM = 12


def operands(text: str) -> list[str]:
    """Of `a + b` or `c ? a : b`, whose operands hold blanks only between brackets."""
    words, start, at = [], 0, 0
    while at < len(text):
        if text[at] == " ":
            words.append(text[start:at])
            start = at + 1
        at = closing_bracket(text, at) + 1 if text[at] in "([" else at + 1
    return [*words, text[start:]][::2] if words else []


def simpler_lines(line: str) -> Iterator[str]:
    for found in re.finditer(r"(?<![\w\]])\((?!\w+\))", line):
        end = closing_bracket(line, found.start())
        if not line.endswith(("if ", "while ", "for "), 0, found.start()):
            for operand in operands(line[found.end():end]):
                yield line[: found.start()] + operand + line[end + 1:]
    for found in re.finditer(r" [+-] [t\d]\b(?=[\])])", line):
        yield line[: found.start()] + line[found.end():]


def simpler_bodies(body: Body) -> Iterator[Body]:
    for at, statement in enumerate(body):
        before, after = body[:at], body[at + 1:]
        if isinstance(statement, Block) and statement.fills_local:
            continue
        is_before_else = bool(after) and isinstance(after[0], Block) and after[0].head == "else"
        if not is_before_else and not re.fullmatch(r"i\d+\+\+;", str(statement)):
            yield before + after
        if isinstance(statement, str):
            yield from ((*before, it, *after) for it in simpler_lines(statement))
            continue
        if not is_before_else and statement.head.startswith("if"):
            yield before + statement.body + after
        if counter := re.match(r"for \((\w+ \w+ = [^;]*;)", statement.head):
            if not re.search("break|continue", "".join(lines(statement.body))):
                yield (*before, Block("", (counter[1], *statement.body)), *after)
        for inner in simpler_bodies(statement.body):
            yield (*before, replace(statement, body=inner), *after)


def declares_all(nest: Nest) -> bool:
    text = "\n".join(lines(nest.body))
    local = r"((?:[ivp]|local)\d+)\b"
    kind = r"(?:int|\d\d_t|size_t|unsigned|float|double|16|_Bool)"
    declared = set(re.findall(rf"{kind}\*? {local}", text))
    return bool(nest.used_pointers()) and declared >= set(re.findall(rf"\b{local}", text))


def simpler_calls(nest: Nest) -> Iterator[Nest]:
    (call,) = nest.calls
    if nest.pragma:
        yield replace(nest, pragma="")
    apart = {name: (name, 0) for name in call.places}
    if call.places != apart:
        yield replace(nest, calls=(replace(call, places=apart),))
    for name in nest.used_sizes():
        size = call.sizes[name]
        for smaller in sorted({1, size // 2, size * 7 // 8} & set(range(1, size))):
            yield replace(nest, calls=(replace(call, sizes=call.sizes | {name: smaller}),))


def length(nest: Nest) -> int:
    return len(re.sub(r"\s", "", "".join(lines(nest.body))))


def shrink(nest: Nest, failure: Failure, setup: Setup) -> tuple[Nest, Failure]:
    nest = replace(nest, calls=(nest.calls[failure.call],))
    step = 1 if failure.kind == "unbuilt" else CANDIDATES_A_PROGRAM
    tried: set[str] = set()
    while True:
        bodies = filter(declares_all, (replace(nest, body=it) for it in simpler_bodies(nest.body)))
        candidates = sorted((it for it in bodies if length(it) < length(nest)), key=length)
        candidates += simpler_calls(nest) if failure.kind != "unbuilt" else []
        batch = [it for it in candidates if repr(it) not in tried][:step]
        if not batch:
            return nest, failure
        failures = run_nests(batch, setup, Tally())
        alike = sorted(at for at, it in failures.items() if it.kind == failure.kind)
        tried.update(repr(it) for at, it in enumerate(batch) if at not in alike)
        if alike:
            nest, failure = batch[alike[0]], failures[alike[0]]
