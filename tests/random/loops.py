"""Spells loops as people do: up, down, as `while`, tiled or unrolled by hand, or nearly so."""

import re
from collections.abc import Sequence
from dataclasses import replace

from nest import Block, Statement, lines
from values import EXTENTS, Counter, Scope, Values

Bounds = tuple[str, str]


def renamed(statement: Statement, name: str, text: str) -> Statement:
    if isinstance(statement, str):
        return re.sub(rf"\b{name}\b", text, statement)
    body = tuple(renamed(it, name, text) for it in statement.body)
    return replace(statement, head=str(renamed(statement.head, name, text)), body=body)


class Loops:
    def __init__(self, values: Values) -> None:
        self.values, self.rng, self.chance = values, values.rng, values.chance
        self.by_hand = self.rng.choice([0, 0, 0, 0, 0, 0.5])  # How often it tiles or unrolls.
        self.paths: list[list[str]] = []  # The extents around each loop body.

    def counters(self, scope: Scope, count: int) -> list[Counter]:
        """Loops at one depth mostly have one extent, so that they can share arrays and fuse."""
        made: list[Counter] = []
        for depth in range(len(scope.counters), len(scope.counters) + count):
            extent = EXTENTS[depth % len(EXTENTS)]
            if self.chance(self.values.variety / 2):
                extent = self.rng.choice([*EXTENTS[:3], "3", "4", "32"])
            made.append(self.counter(extent))
        return made

    def counter(self, extent: str) -> Counter:
        return Counter(self.values.name("i"), extent)

    def bounds(self, counter: Counter, outer: Sequence[Counter]) -> Bounds:
        n = counter.extent
        if not self.chance(self.values.variety):
            return "0", n
        if outer and self.chance(0.5):
            return self.triangle(counter, self.rng.choice(outer))
        return self.rng.choice([("1", n), ("1", f"{n} - 1"), ("0", f"{n} - 1"), ("t", n)])

    def triangle(self, counter: Counter, outer: Counter) -> Bounds:
        i, n = outer.name, counter.extent
        return self.rng.choice([("0", i), ("0", f"{i} + 1"), (i, n), (f"{i} + 1", n)])

    def around(
        self,
        scope: Scope,
        counters: Sequence[Counter],
        body: Sequence[Statement],
        fixed: dict[Counter, Bounds] | None = None,
    ) -> list[Statement]:
        """A perfect nest of `counters`, the first outermost."""
        self.paths.append([it.extent for it in (*scope.counters, *counters)])
        made, tiles = list(body), []
        is_tiled = self.chance(self.by_hand)
        for depth, counter in reversed(list(enumerate(counters))):
            outer = [*scope.counters, *counters[:depth]]
            bounds = (fixed or {}).get(counter) or self.bounds(counter, outer)
            is_rectangle = not any(it.name in " ".join(bounds).split() for it in counters)
            if is_tiled and is_rectangle and self.chance(0.8):
                head, made = self.tiled(counter.name, bounds, made)
                tiles.append(head)
            elif self.chance(self.by_hand) and len(list(lines(tuple(made)))) <= 3:
                made = self.unrolled(counter.name, bounds, made)
            else:
                made = self.loop(counter.name, bounds, made)
        if self.chance(0.3):
            self.rng.shuffle(tiles)
        for head in tiles:
            made = [Block(head, tuple(made))]
        return made

    def plain(self, i: str, bounds: Bounds, body: Sequence[Statement]) -> Block:
        head = f"for ({self.values.size_type} {i} = {bounds[0]}; {i} < {bounds[1]}; {i}++)"
        return Block(head, tuple(body))

    def loop(self, i: str, bounds: Bounds, body: Sequence[Statement]) -> list[Statement]:
        if not self.chance(self.values.variety):
            return [self.plain(i, bounds, body)]
        begin, end = bounds
        kind = self.values.size_type
        if self.chance(0.25) and not any("continue" in it for it in lines(tuple(body))):
            return [f"{kind} {i} = {begin};", Block(f"while ({i} < {end})", (*body, f"{i}++;"))]
        heads = [
            f"for ({kind} {i} = {end}; {i}-- > {begin};)",
            f"for ({kind} {i} = {begin}; {i} < {end}; {i} += {self.rng.choice([2, 3])})",
        ]
        if kind.startswith("int"):
            heads += [
                f"for ({kind} {i} = {end} - 1; {i} >= {begin}; {i}--)",
                f"for ({kind} {i} = {begin}; {i} <= {end} - 1; ++{i})",
            ]
        return [Block(self.rng.choice(heads), tuple(body))]

    def near(self, number: int) -> int:
        return number + self.rng.choice([-1, 1]) if self.chance(0.12) else number

    def tiled(
        self, i: str, bounds: Bounds, body: Sequence[Statement]
    ) -> tuple[str, list[Statement]]:
        """The head of the loop over tiles, and the loop within one."""
        (begin, end), kind, tile = bounds, self.values.size_type, self.values.name("i")
        step = self.rng.choice([2, 4, 7, 16, 32])
        width = self.near(step)
        head = f"for ({kind} {tile} = {begin}; {tile} < {end}; {tile} += {step})"
        stop = f"{tile} + {width}"
        style = self.rng.randrange(6)
        if style == 0:
            both = f"for ({kind} {i} = {tile}; {i} < {stop} && {i} < {end}; {i}++)"
            return head, [Block(both, tuple(body))]
        if style == 1:
            return head, [self.plain(i, (tile, stop), [Block(f"if ({i} < {end})", tuple(body))])]
        if style == 2:  # Whole tiles only, or one too many.
            head = head.replace(f"{tile} <", f"{stop} <=") if self.chance(0.5) else head
            moved = [renamed(it, i, f"({tile} + {i})") for it in body]
            return head, [self.plain(i, ("0", str(width)), moved)]
        least = f"({stop} < {end} ? {stop} : {end})"
        if style == 3:
            last = self.values.name("v")
            return head, [f"const {kind} {last} = {least};", self.plain(i, (tile, last), body)]
        return head, [self.plain(i, (tile, least), body)]

    def unrolled(self, i: str, bounds: Bounds, body: Sequence[Statement]) -> list[Statement]:
        (begin, end), step = bounds, self.rng.choice([2, 3, 4])
        offsets = list(range(self.near(step)))
        if self.chance(0.1):
            self.rng.shuffle(offsets)
        copies: list[Statement] = []
        for offset in offsets:
            copy = [renamed(it, i, f"({i} + {offset})" if offset else i) for it in body]
            declares = any(re.match(r"\w+ \w+", it) for it in body if isinstance(it, str))
            copies += [Block("", tuple(copy))] if declares else copy
        if self.chance(0.1):
            copies[-1] = renamed(copies[-1], str(offsets[-1]), str(offsets[-1] + 1))
        test = self.rng.choice([f"{i} + {step - 1} < {end}", f"{i} + {step} <= {end}"])
        rest = [Block(f"for (; {i} < {end}; {i}++)", tuple(body))] if self.chance(0.85) else []
        main = Block(f"for (; {test}; {i} += {step})", tuple(copies))
        return [f"{self.values.size_type} {i} = {begin};", main, *rest]
