"""Loops that are parallel only in other terms, and near misses that must keep their order."""

from nest import Block
from parts import Body, Parts, shifted
from values import Counter, Scope


class Carried:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.values, self.loops = parts, parts.values, parts.loops
        self.rng, self.chance = parts.rng, parts.chance

    def draw(self) -> Body:
        self.parts.may_take_steps = True
        forms = [
            self.early_exit,
            self.old_values,
            self.last_value,
            self.linear,
            self.winners,
            self.reused_line,
            self.running_offset,
            self.sizes_from_memory,
            self.windows,
            self.chosen_pointer,
            self.checked_extents,
            self.checked_chain,
        ]
        return self.rng.choice(forms)()

    def datum(self, position: str, below: int) -> str:
        return f"(int)((unsigned)ids[{position}] % {below}u)"

    def line(self) -> tuple[Counter, Scope]:
        (counter,), inner = self.parts.open(Scope(), 1)
        return counter, inner

    def around(self, counter: Counter, body: Body) -> Body:
        return self.loops.around(Scope(), [counter], body)

    def early_exit(self) -> Body:
        i, inner = self.line()
        name, declaration = self.parts.variable("-1")
        target = self.values.output([i])
        stored = target.at([shifted(i.name, self.gap())])
        watched = self.rng.choice([self.parts.term(inner), stored])
        test = f"{watched} > 1 && {self.datum(i.name, self.rng.choice([2, 50]))} == 1"
        leave = Block(f"if ({test})", (f"{name} = {self.parts.term(inner)};", "break;"))
        body: Body = [leave]
        for _ in range(self.rng.choice([0, 1, 1, 2])):
            effects = [f"{target.at([i.name])} += 1;", self.parts.update(name, "1")]
            effect = self.rng.choice([*effects, self.parts.store(inner)])
            body.insert(self.rng.randint(0, len(body)), *self.parts.guarded(inner, [effect]))
        self.loops.paths.append([i.extent])
        k, n = i.name, f"(int){i.extent}"
        head = self.rng.choice([f"0; {k} < {n}; {k}++", f"{n} - 1; {k} >= 0; {k} -= 2"])
        loop = Block(f"for (int {k} = {head})", tuple(body))
        return [declaration, loop, self.parts.store(Scope(), name)]

    def gap(self) -> int:
        return self.rng.choice([0, 0, 1, 1, 2, -1])

    def old_values(self) -> Body:
        counters, inner = self.parts.open(Scope(), self.rng.choice([1, 1, 2]))
        array, own = self.values.output(counters), [it.name for it in counters]

        def ahead() -> str:
            at = [f"{it} + t" if self.chance(0.2) else shifted(it, self.gap()) for it in own]
            return self.values.converted(array, array.at(at))

        store = f"{array.at(own)} = ({ahead()} - {self.rng.choice([ahead(), '1'])});"
        body = self.parts.guarded(inner, [store], 0.3)
        if self.chance(0.3):
            body.append(self.parts.store(inner, ahead()))
        return self.loops.around(Scope(), counters, body)

    def last_value(self) -> Body:
        i, inner = self.line()
        (one, first), (two, second) = (self.parts.variable(self.parts.start(Scope())) for _ in "12")
        body: Body = [self.parts.store(inner, f"({one} - {two})"), f"{two} = {one};"]
        body += self.parts.guarded(inner, [f"{one} = {self.parts.term(inner)};"], 0.3)
        if self.chance(0.3):
            self.rng.shuffle(body)
        return [first, second, *self.around(i, body), self.parts.store(Scope(), f"({one} + {two})")]

    def linear(self) -> Body:
        """Gains of 1, 0 and -1 keep floats whole."""
        i, inner = self.line()
        wraps = self.values.type.startswith("u")
        gain = self.parts.term(inner) if wraps else f"({self.datum(i.name, 3)} - 1)"
        if self.chance(0.4):
            array = self.values.output([i])
            back = [self.values.converted(array, array.at([shifted(i.name, -it)])) for it in (1, 2)]
            more = f" - {back[1]}" if wraps and self.chance(0.5) else ""
            step = f"{gain} * {back[0]}{more} + {self.parts.term(inner)}"
            return self.around(i, [f"{array.at([i.name])} = ({step});"])
        name, declaration = self.parts.variable(self.parts.start(Scope()))
        body = self.parts.guarded(inner, [f"{name} = {name} * {gain} + {self.parts.term(inner)};"])
        if self.chance(0.3):
            body.append(f"if {self.values.condition(inner)} {name} = {self.parts.term(inner)};")
        if self.chance(0.8):
            body.insert(self.rng.randint(0, len(body)), self.parts.store(inner, name))
        return [declaration, *self.around(i, body), self.parts.store(Scope(), name)]

    def winners(self) -> Body:
        counters, inner = self.parts.open(Scope(), self.rng.choice([1, 1, 2]))
        slots = [Counter("", "16")]
        at = [self.datum(" + ".join(it.name for it in counters), self.rng.choice([3, 16]))]
        array, other = self.values.output(slots), self.values.output(slots)
        cell, record, term = array.at(at), other.at(at), self.parts.term(inner)
        key = f"({array.cell}){term}"
        test = f"if ({key} {self.rng.choice(['<', '<=', '>', '>='])} {cell})"
        forms: list[Body] = [
            [f"{cell} = {term};"],
            [f"{cell} = 1;"],
            [f"{cell} = {term};", f"{array.at([self.datum(counters[0].name, 5)])} = 2;"],
            [f"{test} {cell} = {key};"],
            [Block(test, (f"{cell} = {key};", f"{record} = {self.parts.term(inner)};"))],
            [self.parts.update(cell, term)],
        ]
        body = self.parts.guarded(inner, self.rng.choice(forms), 0.3)
        if self.chance(0.3):
            body.insert(self.rng.randint(0, 1), self.parts.store(inner))
        return self.loops.around(Scope(), counters, body)

    def reused_line(self) -> Body:
        """Each row fills a line, or most of it, and reads it back."""
        i, row = self.line()
        (j,), inner = self.parts.open(row, 1)
        line = self.values.output([j])

        def cell(by: int) -> str:
            return self.values.converted(line, line.at([shifted(j.name, by)]))

        before = f" - {cell(self.rng.choice([-1, -1, -1, 1]))}" if self.chance(0.5) else ""
        fill = f"{line.at([j.name])} = ({self.parts.term(inner)}{before});"
        body: Body = [f"{line.at(['-1'])} = {self.parts.term(row)};"] * self.chance(0.3)
        read: Body = [self.parts.store(inner, cell(self.gap()))]
        for step in self.parts.guarded(inner, [fill], 0.1), read:
            body.append(Block("", tuple(self.loops.around(row, [j], step))))
        return self.around(i, body)

    def running_offset(self) -> Body:
        i, row = self.line()
        k, count = self.loops.counter("4"), self.values.name("v")
        inner = row.inside([k])
        out = self.values.output([i, k]).name
        store = f"{out}[{count}{self.rng.choice(['++', '++', ''])}] = {self.parts.term(inner)};"
        body = self.parts.guarded(inner, [store], 0.5)
        self.loops.paths.append([i.extent, "4"])
        end = self.rng.choice([self.datum(i.name, 4), f"(int){i.name} % 4", "3"])
        steps: Body = [self.loops.plain(k.name, ("0", end), body)]
        steps += [f"{count} += 1;"] * self.chance(0.3)
        total = self.parts.store(Scope(), f"({self.values.type})({count} % 64)")
        return [f"int {count} = 0;", *self.around(i, steps), total]

    def sizes_from_memory(self) -> Body:
        rows, columns = self.loops.counter("8"), self.loops.counter("8")
        inner = Scope([rows, columns])
        out = self.values.output([rows, columns]).name
        height, width = self.datum("0", 9), self.datum("1", 9)
        store = f"{out}[{rows.name} * {width} + {columns.name}] = {self.parts.term(inner)};"
        self.loops.paths.append(["8", "8"])
        row = self.loops.plain(columns.name, ("0", width), self.parts.guarded(inner, [store]))
        return [self.loops.plain(rows.name, ("0", height), [row])]

    def windows(self) -> Body:
        """They overlap, abut or lie apart, by `t`."""
        i, k = self.loops.counter("n"), self.loops.counter("4")
        out = self.values.output([i, self.loops.counter("8")]).name
        add = f"{out}[(int){i.name} * t + {k.name}] += {self.parts.term(Scope([i, k]))};"
        return self.loops.around(Scope(), [i, k], [add])

    def chosen_pointer(self) -> Body:
        i, inner = self.line()
        one, other = self.values.output([i]), self.values.output([i])
        if one.cell != other.cell:
            other = one
        name = self.values.name("p")
        cells = one.at([i.name]), other.at([shifted(i.name, self.gap())])
        choice = f"{one.cell}* {name} = {self.values.condition(inner)} ? &{cells[0]} : &{cells[1]};"
        return self.around(i, [f"{{ {choice} {name}[0] += {self.parts.term(inner)}; }}"])

    def checked_chain(self) -> Body:
        """A check that never fires, in a loop that must keep its order."""
        i, inner = self.line()
        name = self.values.name("v")
        check = f"if ({self.datum(i.name, 9)} > t + 20) __builtin_abort();"
        step = f"{name} = ({name} * {name} + {self.datum(i.name, 7)}) % 11;"
        store = self.parts.store(inner, f"({self.values.type}){name}")
        return [f"int {name} = 1;", *self.around(i, [check, step, store])]

    def checked_extents(self) -> Body:
        """The extents pass through a small array, and a check never fires."""
        counters, inner = self.parts.open(Scope(), 2)
        name = self.values.name("v")
        self.loops.paths.append([it.extent for it in counters])
        check = f"if ({self.datum(counters[0].name, 9)} > t + 20) __builtin_abort();"
        body: Body = [check, self.parts.store(inner)]
        self.rng.shuffle(body)
        for at in 1, 0:
            body = [self.loops.plain(counters[at].name, ("0", f"{name}[{at}]"), body)]
        return [f"int {name}[2] = {{{', '.join(f'(int){it.extent}' for it in counters)}}};", *body]
