"""Rows whose bounds or places come from data. Most keep to their own cells, and some do not."""

from nest import Block
from parts import Body, Parts
from values import Counter, Scope


class DataRows:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.values, self.loops = parts, parts.values, parts.loops
        self.rng, self.chance = parts.rng, parts.chance

    def draw(self) -> Body:
        self.parts.may_take_steps = True
        rows, row = self.parts.open(Scope(), 1)
        forms = [self.segments, self.padded, self.places, self.gathered, self.divided, self.cells]
        return self.loops.around(Scope(), rows, self.rng.choice(forms)(row))

    def datum(self, position: str, below: str) -> str:
        return f"(int)((unsigned)ids[{position}] % ({below}))"

    def ragged(self, row: Scope, counter: Counter, bounds: tuple[str, str], body: Body) -> Body:
        self.loops.paths.append([it.extent for it in (*row.counters, counter)])
        k, (begin, end) = counter.name, bounds
        if self.chance(0.5):
            return [Block(f"for (int {k} = {begin}; {k} < {end}; {k}++)", tuple(body))]
        last = self.values.name("v")
        loop = Block(f"for (int {k} = {begin}; {k} < {last}; {k}++)", tuple(body))
        return [f"const int {last} = {end};", loop]

    def segments(self, row: Scope) -> Body:
        """Starts lie about four cells apart. With a wider spread, rows overlap or run backwards."""
        i, k = row.counters[0].name, self.loops.counter("8")
        spread = self.rng.choice(["4u", "4u", "4u", "7u"])

        def start(at: str) -> str:
            return f"4 * (int)({at}) + {self.datum(at, spread)}"

        end = start(f"{i} + 1") if self.chance(0.7) else f"{start(i)} + {self.datum(i, '2u')}"
        columns, inner = self.parts.open(row, self.rng.choice([0, 0, 1]))
        source = self.values.array([k, *columns], 0, False)
        target = self.values.output([k, *columns])
        at = [k.name, *(it.name for it in columns)]
        name, declaration = self.parts.variable(self.parts.start(row))
        cell = self.values.converted(source, source.at(at))
        body: Body = [declaration]
        if self.chance(0.5):
            body += self.ragged(inner, k, (start(i), end), [self.parts.update(name, cell)])
        store = f"{target.at(at)} {self.rng.choice(['=', '+='])} ({cell} + {name});"
        body += self.ragged(inner, k, (start(i), end), [store])
        return self.loops.around(row, columns, body) if columns else body

    def padded(self, row: Scope) -> Body:
        (k,), inner = self.parts.open(row, 1)
        room = f"(unsigned)({k.extent} > 0 ? {k.extent} : 0) + {self.rng.choice('1113')}u"
        length = self.datum(row.counters[0].name, room)
        cell = self.values.output(inner.counters).at([it.name for it in inner.counters])
        body = self.ragged(row, k, ("0", length), [f"{cell} = {self.parts.term(inner)};"])
        if self.chance(0.4):
            body += self.ragged(row, k, (length, f"(int){k.extent}"), [f"{cell} = 0;"])
        return body

    def places(self, row: Scope) -> Body:
        """Fills a row, then updates one of its cells, or counts into it."""
        i, bins = row.counters[0].name, self.loops.counter(self.rng.choice(["m", "8"]))
        target = self.values.output([*row.counters, bins])
        fill = f"{target.at([i, bins.name])} = {self.parts.term(row.inside([bins]))};"
        body = self.loops.around(row, [bins], [fill])
        room = f"(unsigned)({bins.extent} > 1 ? {bins.extent} : 1) + {self.rng.choice('0001')}u"
        if self.chance(0.5):
            cell = target.at([i, self.datum(i, room)])
            return [*body, self.parts.update(cell, self.parts.term(row))]
        step = self.loops.counter("k")
        cell = target.at([i, self.datum(f"{i} + {step.name}", room)])
        add = f"{cell} += {self.parts.term(row.inside([step]))};"
        return body + self.loops.around(row, [step], [add])

    def gathered(self, row: Scope) -> Body:
        """Adds up rows that a list picks."""
        i, k = row.counters[0].name, self.loops.counter("5")
        columns, inner = self.parts.open(row, 1)
        table = self.values.array([Counter("", "16"), *columns], 0, False)
        term = table.at([self.datum(f"{i} + {k.name}", "16u"), columns[0].name])
        cell = self.values.output(inner.counters).at([i, columns[0].name])
        step = self.parts.update(cell, self.values.converted(table, term))
        self.loops.paths.append([it.extent for it in (*inner.counters, k)])
        add: Body = [self.loops.plain(columns[0].name, ("0", columns[0].extent), [step])]
        clear = self.loops.around(row, columns, [f"{cell} = 0;"] * self.chance(0.7) or ["{}"])
        return clear + self.ragged(row, k, ("0", self.datum(i, "6u")), add)

    def divided(self, row: Scope) -> Body:
        """Goes down a column, and divides each cell by a one that no compiler can see."""
        (k,), inner = self.parts.open(row, 1)
        name, declaration = self.parts.variable("0")
        cell = self.values.load([k, *row.counters])
        term = f"({self.values.type})((double){cell} / (t > 9 ? 3 : 1))"
        step = self.loops.around(row, [k], [self.parts.update(name, term)])
        return [declaration, *step, self.parts.store(row, name)]

    def cells(self, row: Scope) -> Body:
        """Each row updates a few cells that all share, unless it is skipped."""
        a, b = self.loops.counter("3"), self.loops.counter("3")
        inner = row.inside([a, b])
        cell = self.values.output([a, b]).at([a.name, b.name])
        first = a.name if self.chance(0.5) else "0"
        step = self.parts.update(cell, self.parts.term(inner))
        nest = self.loops.around(row, [a, b], [step], {b: (first, "3")})
        return self.parts.guarded(row, nest, 0.7)
