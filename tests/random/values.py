"""Draws arrays, subscripts, conditions and values. Operators bring their own parentheses."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

MOST_ARRAYS = 11  # Beside `ids`, this fills judge.h's buffers.
EXTENTS = ("n", "m", "k", "l")
NARROW = ("int8_t", "uint8_t", "int16_t", "uint16_t")

# For each type of arithmetic, the other types that its arrays may have.
CELLS = {
    "unsigned": (*NARROW, "uint64_t", "int"),
    "uint64_t": (*NARROW, "unsigned", "int64_t"),
    "int": (*NARROW, "int64_t"),
    "int64_t": (*NARROW, "int"),
    "float": ("double", "_Float16", "int8_t", "int"),
    "double": ("float", "int16_t", "int64_t"),
}


@dataclass(frozen=True)
class Counter:
    name: str
    extent: str  # A size's name, or a number.


@dataclass
class Scope:
    counters: list[Counter] = field(default_factory=list)
    variables: list[str] = field(default_factory=list)

    def inside(self, counters: Sequence[Counter] = ()) -> "Scope":
        return Scope([*self.counters, *counters], list(self.variables))


@dataclass
class Array:
    name: str
    cell: str
    extents: list[str]
    pitches: list[str]  # Of each dimension but the first.
    is_written: bool = False

    def at(self, positions: Sequence[str]) -> str:
        subscript, *rest = positions or ["0"]
        for position, pitch in zip(rest, self.pitches + ["n"] * len(rest)):
            row = f"({subscript})" if " " in subscript else subscript
            subscript = f"{row} * {pitch} + {position}"
        return f"{self.name}[{subscript}]"


class Values:
    """The arrays and the temper of one nest."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.type = rng.choices(list(CELLS), [6, 1, 3, 1, 6, 2])[0]
        self.is_float = self.type in ("float", "double")
        self.size_type = rng.choices(["int", "int64_t", "size_t", "unsigned"], [14, 4, 1, 1])[0]
        self.mixing = rng.choice([0, 0, 0.3, 1])  # How often an array has another type,
        self.variety = rng.choice([0, 0.1, 0.3])  # something harmless is unusual,
        self.danger = rng.choice([0, 0, 0, 0.1, 0.25])  # and something may add a dependence.
        self.other_cell = rng.choice(CELLS[self.type])
        self.arrays: list[Array] = []
        self.pitches: dict[str, str] = {}  # Each pitch parameter, and the extent that it spans.
        self.depends_on_data = False  # Then heddle may assume that no arrays overlap.
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def new_array(self, counters: Sequence[Counter]) -> Array:
        if len(self.arrays) == MOST_ARRAYS:
            return self.rng.choice(self.arrays)
        name = "abcdefghxyz"[len(self.arrays)]
        other = self.other_cell if self.chance(0.7) else self.rng.choice(CELLS[self.type])
        extents = [it.extent for it in counters]
        pitches = [self.pitch(f"{name}_pitch{at}", it) for at, it in enumerate(extents[1:])]
        self.arrays.append(
            Array(name, other if self.chance(self.mixing) else self.type, extents, pitches)
        )
        return self.arrays[-1]

    def pitch(self, name: str, extent: str) -> str:
        if extent.isdigit() or self.chance(0.65):
            return f"({extent} + 2)" if self.chance(self.variety / 2) else extent
        self.pitches[name] = extent
        return name

    def array(self, counters: Sequence[Counter], reuse: float, is_written: bool) -> Array:
        """With the chance `reuse`, an earlier array of this shape that is written, or is not."""
        extents = [it.extent for it in counters]
        fitting = [it for it in self.arrays if (it.extents, it.is_written) == (extents, is_written)]
        if self.arrays and self.chance(self.danger / 2):
            return self.rng.choice(self.arrays)
        if fitting and self.chance(reuse):
            return self.rng.choice(fitting)
        return self.new_array(counters)

    def output(self, counters: Sequence[Counter]) -> Array:
        array = self.array(counters, 0.2, self.chance(0.6))
        if not array.is_written and self.is_float and "int" in array.cell:
            array.cell = self.type  # Few floats would fit.
        array.is_written = True
        return array

    def index_from_data(self, position: str) -> str:
        self.depends_on_data = True
        return f"ids[{position}]"

    def position(self, counter: Counter, oddness: float) -> str:
        i, n = counter.name, counter.extent
        if not self.chance(oddness):
            return i
        if self.chance(0.1):
            return self.index_from_data(i)
        if self.chance(0.1):
            self.depends_on_data = True
            return self.rng.choice([f"({i} > 0 ? {i} - 1 : 0)", f"({i} + 1) % {n}"])
        shifts = [f"{i} + 1", f"{i} - 1", f"{i} + 2", f"{i} + t", f"{n} - 1 - {i}"]
        return self.rng.choice(shifts * 2 + [f"2 * {i}", f"3 * {i} + 1", f"{i} / 2", f"{i} % 5"])

    def cell(self, array: Array, counters: Sequence[Counter]) -> str:
        oddness = self.danger if array.is_written else self.variety
        return array.at([self.position(it, oddness) for it in counters])

    def target(self, counters: Sequence[Counter]) -> str:
        order = list(counters)
        if self.chance(self.variety):
            self.rng.shuffle(order)
        if order and self.chance(self.danger / 2):
            order.remove(self.rng.choice(order))
        return self.cell(self.output(order), order)

    def converted(self, array: Array, cell: str) -> str:
        is_promoted = self.type == "int" and array.cell in NARROW
        return cell if array.cell == self.type or is_promoted else f"({self.type}){cell}"

    def load(self, counters: Sequence[Counter]) -> str:
        is_written = self.chance(0.5)
        array = self.array(counters, 0.9 if is_written else 0.4, is_written)
        return self.converted(array, self.cell(array, counters))

    def operand(self, scope: Scope) -> str:
        """Mostly a cell for each iteration; also broadcast, transposed, padded or no cell."""
        counters = list(scope.counters)
        if scope.variables and self.chance(0.35):
            return self.rng.choice(scope.variables[-3:])
        if self.chance(0.1) or not counters:
            return self.rng.choice([f"({self.type})t", "2", "3", self.load([])])
        if self.chance(0.05):
            return f"({self.type})({self.rng.choice(counters).name} % 4)"
        while len(counters) > 3 or (len(counters) > 1 and self.chance(0.2)):
            counters.remove(self.rng.choice(counters))
        if self.chance(self.variety):
            self.rng.shuffle(counters)
        if self.chance(self.variety / 2):
            return f"({self.place_test(scope)} ? {self.load(counters)} : 1)"
        return self.load(counters)

    def value(self, scope: Scope, depth: int = 2) -> str:
        if depth == 0 or self.chance(0.35):
            return self.operand(scope)
        left, right = self.value(scope, depth - 1), self.value(scope, depth - 1)
        if self.chance(0.1):
            return f"({self.condition(scope)} ? {left} : {right})"
        if self.chance(0.1):
            return self.extreme(left, right)
        if not self.is_float and self.chance(0.25):
            small = self.rng.choice([">> 2", "/ 3", "% 7", "& 255", "/ 4"])
            return self.rng.choice([f"({left} ^ {right})", f"(({left} {small}) + {right})"])
        return f"({left} {self.rng.choice('++-*')} {right})"

    def extreme(self, left: str, right: str) -> str:
        if self.is_float and self.chance(0.5):
            suffix = "f" if self.type == "float" else ""
            return f"{self.rng.choice(['fmax', 'fmin'])}{suffix}({left}, {right})"
        return f"({left} {self.rng.choice(['<', '>', '>=', '<='])} {right} ? {left} : {right})"

    def place_test(self, scope: Scope) -> str:
        one, other = self.rng.choice(scope.counters), self.rng.choice(scope.counters)
        i = one.name
        tests = [f"{i} > 0", f"{i} + 1 < {one.extent}", f"{i} != t", f"{i} % 3 != 1"]
        if one != other:
            tests += [f"{i} {it} {other.name}" for it in ("<=", "<", ">=", "!=")]
        return f"({self.rng.choice(tests)})"

    def condition(self, scope: Scope) -> str:
        if scope.counters and self.chance(0.5):
            return self.place_test(scope)
        if self.chance(0.15):
            return f"({self.condition(scope)} {self.rng.choice(['&&', '||'])} (t < 2))"
        operand = self.operand(scope)
        return f"({operand} > 0)" if "u" not in self.type[0] else f"({operand} % 4 > 0)"
