"""A random C function, the calls that try it, and its text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

EXPECTING = 9  # One nest in so many has expected sizes.


@dataclass(frozen=True)
class Block:
    """`head { body }`."""

    head: str
    body: tuple["Statement", ...]
    fills_local: bool = False  # Cutting it down would leave cells undefined.


Statement = str | Block


@dataclass(frozen=True)
class Pointer:
    name: str
    cell: str  # A C type.
    is_written: bool
    values: str  # An enumerator of judge.h's Values.


@dataclass(frozen=True)
class Call:
    sizes: dict[str, int]
    places: dict[str, tuple[str, int]]  # For each pointer, whose buffer it points into, and where.
    least: int  # Small values lie between these two.
    most: int
    has_nans: bool
    is_on_device: bool  # Or else drop-in copies the cells in use, and only those are valid.


@dataclass(frozen=True)
class Nest:
    seed: int
    pragma: str
    size_type: str
    is_restrict: bool
    pointers: tuple[Pointer, ...]
    body: tuple[Statement, ...]
    calls: tuple[Call, ...]

    def words(self) -> set[str]:
        return set(re.findall(r"\w+", "\n".join(lines(self.body))))

    def used_sizes(self) -> list[str]:
        words = self.words()
        return [name for name in self.calls[0].sizes if name in words]

    def used_pointers(self) -> list[Pointer]:
        words = self.words()
        return [it for it in self.pointers if it.name in words]

    def expectation(self) -> str:
        """Some nests expect one size of their first call exactly, and another at most."""
        sizes = [(it, self.calls[0].sizes[it]) for it in self.used_sizes()]
        tests = [f"{name} {op} {value}" for op, (name, value) in zip(("<=", "=="), sizes)]
        return f"expect({', '.join(tests)})" if tests and self.seed % EXPECTING == 1 else ""

    def function(self, name: str) -> str:
        star = "* restrict" if self.is_restrict else "*"
        parameters = [f"{self.size_type} {it}" for it in self.used_sizes()] + [
            f"{'' if it.is_written else 'const '}{it.cell}{star} {it.name}"
            for it in self.used_pointers()
        ]
        head = f"void {name}({', '.join(parameters) or 'void'})"
        return "\n".join(lines((Block(head, self.body),))) + "\n"

    def describe(self, call: Call) -> str:
        sizes = [f"{it} = {call.sizes[it]}" for it in self.used_sizes()]
        places = [(it.name, *call.places[it.name]) for it in self.used_pointers()]
        return ", ".join(sizes + [f"{name} = buffer_{at} + {cell}" for name, at, cell in places])


def lines(body: tuple[Statement, ...], indent: str = "") -> Iterator[str]:
    for statement in body:
        if isinstance(statement, str):
            yield indent + statement
        else:
            yield indent + f"{statement.head} {{".lstrip()
            yield from lines(statement.body, indent + "  ")
            yield indent + "}"


def closing_bracket(text: str, opening: int) -> int:
    depth = 0
    for at in range(opening, len(text)):
        depth += (text[at] in "([") - (text[at] in ")]")
        if depth == 0:
            return at
    raise ValueError(f"a bracket stays open in {text}")
