"""The parts that nests are made of. Each can stand inside any loops, and beside any other."""

from collections.abc import Callable, Sequence

from loops import Bounds, Loops
from nest import Block, Statement
from values import Counter, Scope, Values

Body = list[Statement]
Reader = Callable[[Sequence[str]], str]  # From positions to a value.
LOCAL_CELLS = 48


def shifted(position: str, by: int) -> str:
    return f"{position} {'+' if by > 0 else '-'} {abs(by)}" if by else position


class Parts:
    def __init__(self, values: Values) -> None:
        self.values, self.rng, self.chance = values, values.rng, values.chance
        self.loops = Loops(values)
        # Its outer loops may cost a launch for each iteration.
        self.may_take_steps = values.danger > 0 or self.loops.by_hand > 0
        self.small_extents: set[str] = set()  # They index local arrays.

    def function_body(self) -> Body:
        scope = Scope()
        count = self.rng.choices([1, 2, 3], [7, 3, 1])[0]
        return [it for _ in range(count) for it in self.part(scope)]

    def part(self, scope: Scope) -> Body:
        # The weights of each part, by the number of loops around it.
        table: list[tuple[Callable[[Scope], Body], tuple[float, ...]]] = [
            (self.elements, (12, 12, 6)),
            (self.fold, (6, 14, 10)),
            (self.scan, (3, 4, 1)),
            (self.recurrence, (0.5, 5, 1)),
            (self.search, (2, 3, 1)),
            (self.scratch_row, (0.5, 5, 5)),
            (self.levels, (0.2, 2, 1)),
            (self.large_locals, (0, 1, 0.3)),
            (self.cell_sums, (3, 3, 2)),
            (self.scatter, (5, 0.5, 0)),
            (self.compaction, (1, 0.3, 0)),
            (self.fields, (3, 0.5, 0)),
            (self.pointer_walk, (1, 1, 0)),
            (self.stencil, (9, 0.5, 0)),
            (self.transpose, (6, 0.5, 0)),
            (self.contraction, (13, 1, 0)),
            (self.rows, (26, 3, 0)),
            (self.time_steps, (3, 0, 0)),
            (self.table, (7, 0.3, 0)),
        ]
        depth = min(len(scope.counters), 2)
        return self.rng.choices(table, [weights[depth] for _, weights in table])[0][0](scope)

    def guarded(self, scope: Scope, body: Body, probability: float = 0.15) -> Body:
        if not self.chance(probability):
            return body
        return [Block(f"if {self.values.condition(scope)}", tuple(body))]

    def store(self, scope: Scope, value: str = "") -> str:
        value = value or self.values.value(scope)
        operator = self.rng.choice(["=", "=", "=", "+="])
        return f"{self.values.target(scope.counters)} {operator} {value};"

    def variable(self, value: str) -> tuple[str, str]:
        name = self.values.name("v")
        return name, f"{self.values.type} {name} = {value};"

    def start(self, scope: Scope) -> str:
        return self.rng.choice(["0", "0", "1", "-100"]) if self.chance(0.8) else self.term(scope)

    def term(self, scope: Scope) -> str:
        return self.values.value(scope, self.rng.choice([0, 1, 1]))

    def update(self, into: str, term: str) -> str:
        """Mostly an update that may be regrouped."""
        if self.chance(self.values.danger / 2):
            return self.rng.choice([f"{into} = {term} - {into};", f"{into} = {term};"])
        if self.chance(0.15):
            return f"{into} = {self.values.extreme(*self.rng.sample([into, term], 2))};"
        if self.chance(0.1):
            return f"if ({term} {self.rng.choice('<>')} {into}) {into} = {term};"
        if self.chance(0.05):
            return f"{into} *= {f'({term} > 0 ? 1 : -1)' if self.values.is_float else term};"
        operators = "++++-" if self.values.is_float else "++++-^|&"
        return f"{into} {self.rng.choice(operators)}= {term};"

    def open(self, scope: Scope, count: int) -> tuple[list[Counter], Scope]:
        counters = self.loops.counters(scope, count)
        return counters, scope.inside(counters)

    def elements(self, scope: Scope) -> Body:
        rank = 1 if scope.counters else self.rng.choice([1, 1, 2, 2, 3])
        counters, inner = self.open(scope, rank)
        body: Body = []
        if self.chance(0.05):
            body.append(f"if {self.values.condition(inner)} continue;")
        for _ in range(self.rng.choice([1, 1, 1, 2, 3])):
            if self.chance(0.2):
                name, declaration = self.variable(self.values.value(inner))
                body.append(declaration)
                inner.variables.append(name)
            stores = self.guarded(inner, [self.store(inner)])
            if isinstance(stores[0], Block) and self.chance(0.4):
                stores.append(Block("else", (self.store(inner),)))
            body += stores
        return self.loops.around(scope, counters, body)

    def fold(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, 2 if self.chance(0.15) else 1)
        sums = [self.variable(self.start(scope)) for _ in range(self.rng.choice([1, 1, 1, 2]))]
        body: Body = []
        for name, _ in sums:
            body += self.guarded(inner, [self.update(name, self.term(inner))])
        if self.chance(0.15):
            body.append(self.store(inner))
        elif self.chance(0.05 if scope.counters else 0.3):  # It changes what it has looked at.
            cell = self.values.target(inner.counters)
            extreme = self.values.extreme(sums[0][0], f"({self.values.type}){cell}")
            body = [f"{sums[0][0]} = {extreme};", f"{cell} += 1;"]
        loops = self.loops.around(scope, counters, body)
        return [it for _, it in sums] + loops + self.keep(scope, [name for name, _ in sums])

    def row_losses(self, scope: Scope) -> Body:
        """Rows that each fold or scan their cells, and then update one result."""
        (name, declaration), (rows, row) = self.variable("0"), self.open(scope, 1)
        columns, inner = self.open(row, 1)
        (running, first), (result, second) = (self.variable(self.start(row)) for _ in range(2))
        steps = [self.update(running, self.term(inner))]
        steps.append(self.update(result, running if self.chance(0.5) else self.term(inner)))
        body = [first, second, *self.loops.around(row, columns, steps)]
        body += self.guarded(row, [self.update(name, f"({running} + {result})")], 0.4)
        return [declaration, *self.loops.around(scope, rows, body), self.store(scope, name)]

    def keep(self, scope: Scope, names: Sequence[str]) -> Body:
        """Uses results in a store, or in another pass over the row."""
        scope.variables += names
        total = f"({' + '.join(names)})"
        if self.chance(0.6):
            return [self.store(scope, total)]
        counters, inner = self.open(scope, 1)
        store = self.store(inner, f"({self.term(inner)} - {total})")
        return self.loops.around(scope, counters, [store])

    def scan(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, 1)
        term = self.term(inner)
        if self.chance(0.3):
            array = self.values.output(inner.counters)
            *row, i = [it.name for it in inner.counters]
            before = self.values.converted(array, array.at([*row, f"{i} - 1"]))
            step = f"{array.at([*row, i])} = ({before} + {term});"
            return self.loops.around(scope, counters, [step])
        name, declaration = self.variable(self.start(scope))
        body = [*self.guarded(inner, [self.update(name, term)]), self.store(inner, name)]
        self.rng.shuffle(body)
        last = [self.store(scope, name)] if self.chance(0.3) else []
        return [declaration, *self.loops.around(scope, counters, body), *last]

    def recurrence(self, scope: Scope) -> Body:
        """Running values that no regrouping keeps, forward or back."""
        counters, inner = self.open(scope, 1)
        factor = "3" if self.values.type[0] == "u" else "-1"
        *row, i = [it.name for it in inner.counters]
        if self.chance(0.5):
            array = self.values.output(inner.counters)
            shift = self.rng.choice(["- 1", "- 1", "- 2", "+ 1"])
            before = self.values.converted(array, array.at([*row, f"{i} {shift}"]))
            body: Body = [f"{array.at([*row, i])} = (({before} * {factor}) + {self.term(inner)});"]
            if self.chance(0.3):
                body.append(self.store(inner, before))
            return self.loops.around(scope, counters, body)
        (old, first), (new, second) = self.variable("0"), self.variable(self.start(scope))
        step = f"{new} = (({self.rng.choice([old, new])} * {factor}) + {self.term(inner)});"
        body = [step, *self.guarded(inner, [self.store(inner, new)]), f"{old} = {new};"]
        if self.chance(0.3):
            self.rng.shuffle(body)
        return [first, second, *self.loops.around(scope, counters, body)]

    def search(self, scope: Scope) -> Body:
        (counter,), inner = self.open(scope, 1)
        where, i = self.values.name("v"), counter.name
        order = self.rng.choice(["<", ">", "<=", ">="])
        array = self.values.array(inner.counters, 0.5, False)
        row = [it.name for it in scope.counters]
        cell = self.values.converted(array, array.at([*row, i]))
        before: Body = [f"{self.values.size_type} {where} = 0;"]
        if self.chance(0.3):
            self.values.depends_on_data = True
            test = f"{array.at([*row, i])} {order} {array.at([*row, where])}"
            body: Body = [f"if ({test}) {where} = {i};"]
        elif self.chance(0.25):
            body = [Block(f"if ({cell} {order} 2)", (f"{where} = {i};", "break;"))]
        else:
            best, declaration = self.variable(self.start(scope))
            before.append(declaration)
            body = [Block(f"if ({cell} {order} {best})", (f"{best} = {cell};", f"{where} = {i};"))]
        after = self.store(scope, f"({self.values.type}){where}")
        return [*before, *self.loops.around(scope, [counter], body), after]

    def large_locals(self, scope: Scope) -> Body:
        """Two arrays that are too large together for a thread's local memory."""
        a, b, k = (self.values.name("local") for _ in range(3))
        size = f"[17000 / sizeof({self.values.type})]"
        code = (f"{self.values.type} {a}{size}, {b}{size}; "
                f"{a}[0] = {self.term(scope)}; {b}[0] = {self.term(scope)}; "
                f"for (int {k} = 1; {k} < 40; {k}++) "
                f"{{ {a}[{k}] = {b}[{k} - 1]; {b}[{k}] = {a}[{k} / 2]; }}")
        return [code, self.store(scope, f"({a}[39] - {b}[{self.rng.randrange(40)}])")]

    def scratch_row(self, scope: Scope) -> Body:
        """Fills a row, then reads it. One that is a parameter serves all the loops around."""
        (fill,), filling = self.open(scope, 1)
        use = self.loops.counter(fill.extent)
        if self.chance(0.5):
            (step,), summing = self.open(filling, 1)
            name, declaration = self.variable("0")
            update = self.update(name, self.product(summing, [*scope.counters[-1:], fill], [step]))
            work: Body = [declaration, *self.loops.around(filling, [step], [update])]
        else:
            name, work = self.term(filling), []
        if self.chance(0.4):
            row = self.values.name("local")
            self.small_extents.add(fill.extent)
            loop = self.loops.plain(
                fill.name, ("0", fill.extent), [*work, f"{row}[{fill.name}] = {name};"]
            )
            made: Body = [
                f"{self.values.type} {row}[{LOCAL_CELLS}];",
                Block(loop.head, loop.body, fills_local=True),
            ]
            cell, bounds = f"{row}[{use.name}]", {use: ("0", use.extent)}
            if self.loops.by_hand:  # Its near misses would read past the row.
                made[0] = f"{self.values.type} {row}[{LOCAL_CELLS}] = {{0}};"
        else:
            self.may_take_steps = True
            array = self.values.output([fill])
            stirred = f"({fill.name} * {self.rng.choice((1, 2, 3))} + 1) % {fill.extent}"
            place = f"({fill.extent} > 0 ? {stirred} : 0)" if self.chance(0.4) else fill.name
            store = self.guarded(filling, [f"{array.at([place])} = {name};"], 0.1)
            made = self.loops.around(scope, [fill], [*work, *store])
            cell, bounds = self.values.converted(array, self.values.cell(array, [use])), {}
        using = scope.inside([use])
        if self.chance(0.6):
            store = [self.store(using, f"({cell} + {self.term(using)})")]
            return made + self.loops.around(scope, [use], store, bounds)
        total, declaration = self.variable("0")
        update = self.update(total, f"({cell} * {self.values.operand(using)})")
        loops = self.loops.around(scope, [use], [update], bounds)
        return [*made, declaration, *loops, *self.keep(scope, [total])]

    def levels(self, scope: Scope) -> Body:
        """Repeats a part in a loop that cannot be counted."""
        self.may_take_steps = True
        level = self.values.name("level")
        head = f"for (int {level} = {self.rng.choice((2, 5))}; {level} > 1; {level} /= 2)"
        return [Block(head, tuple(self.scratch_row(scope.inside([]))))]

    def cell_sums(self, scope: Scope) -> Body:
        """Updates of cells that some of the loops share, as in a gradient of weights."""
        counters, inner = self.open(scope, 1 if scope.counters else self.rng.choice([1, 2, 2, 3]))
        body: Body = []
        for _ in range(self.rng.choice([1, 1, 2, 3])):
            kept = [it for it in inner.counters if self.chance(0.55)]
            body += self.guarded(inner, [self.update(self.values.target(kept), self.term(inner))])
        self.may_take_steps |= len(body) > 1 or bool(scope.counters)
        return self.loops.around(scope, counters, body)

    def scatter(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, self.rng.choice([1, 1, 2]))
        i, *rest = counters
        index = self.values.index_from_data(i.name)
        if self.chance(0.5):
            index = self.rng.choice([f"({index} & 15)", f"(uint8_t){index}", f"{index} % 10u"])
        cell = self.values.output([Counter("", "64"), *rest]).at([index, *(it.name for it in rest)])
        step = self.rng.choice([f"{cell}++;", f"{cell} += {self.term(inner)};"])
        step = self.update(cell, self.term(inner)) if self.chance(0.2) else step
        return self.loops.around(scope, counters, self.guarded(inner, [step]))

    def compaction(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, 1)
        self.values.depends_on_data = True
        count = self.values.name("v")
        row = [it.name for it in scope.counters]
        cell = self.values.output(inner.counters).at([*row, f"{count}++"])
        body = self.guarded(inner, [f"{cell} = {self.term(inner)};"], 1)
        after = self.store(scope, f"({self.values.type}){count}")
        return [f"int {count} = 0;", *self.loops.around(scope, counters, body), after]

    def fields(self, scope: Scope) -> Body:
        """Interleaved cells, such as a pixel's colours."""
        counters, inner = self.open(scope, 1)
        width = self.rng.choice([2, 3, 4])
        each = self.loops.counter(str(width))
        shape = [*inner.counters, each]
        source, target = self.values.array(shape, 0.3, False), self.values.output(shape)
        row = [it.name for it in inner.counters]

        def field(position: object) -> str:
            return self.values.converted(source, source.at([*row, str(position)]))

        body: Body = [self.store(inner, f"({' + '.join(map(field, range(width)))})")]
        if self.chance(0.3):
            step = f"{target.at([*row, each.name])} = ({field(each.name)} + {self.term(inner)});"
            body = self.loops.around(inner, [each], [step])
        elif self.chance(0.6):
            order = self.rng.sample(range(width), width - self.chance(0.2))
            body = [
                f"{target.at([*row, str(at)])} = ({field(width - 1 - at)} - {self.term(inner)});"
                for at in order
            ]
        return self.loops.around(scope, counters, body)

    def records(self, scope: Scope) -> Body:
        """Short rows or small matrices, which are stored whole, in part, or under a test."""
        counters, inner = self.open(scope, self.rng.choice([1, 1, 2]))
        side = self.rng.choice(["3", "4", "5", "8", "l"])
        cells = [self.loops.counter(side) for _ in range(self.rng.choice([1, 1, 2]))]
        own = inner.inside(cells)
        source = self.values.load([*self.rng.sample(counters, len(counters)), *cells])
        name, declaration = self.variable(self.start(inner))
        body: Body = [declaration]
        if self.chance(0.5):
            loops = self.loops.around(inner, cells, [self.update(name, source)])
            body.append(Block("", tuple(loops)))  # The next loops may declare the same counters.
        step = self.guarded(own, [self.store(own, f"({source} + {name})")], 0.3)
        is_triangle = len(cells) > 1 and self.chance(0.4)
        bounds = {cells[-1]: ("0", cells[0].name)} if is_triangle else {}
        body += self.loops.around(inner, cells, step, bounds)
        return self.loops.around(scope, counters, body)

    def pointer_walk(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, 1)
        array, walker = self.values.output(inner.counters), self.values.name("p")
        first = array.at([*(it.name for it in scope.counters), "0"])
        body: Body = [f"{walker}[0] = {self.term(inner)};"]
        body.append(f"{walker} += {self.rng.choice([1, 1, 1, 2, -1])};")
        return [f"{array.cell}* {walker} = &{first};", *self.loops.around(scope, counters, body)]

    def neighbours(self, scope: Scope, counters: Sequence[Counter], read: Reader) -> str:
        row = [it.name for it in scope.counters]
        reach = self.rng.choice([1, 1, 2])
        points = []
        for _ in range(self.rng.randint(2, 7)):
            shifts = [self.rng.randint(-reach, reach) * self.chance(0.6) for _ in counters]
            moved = [shifted(it.name, by) for it, by in zip(counters, shifts)]
            points.append(read([*row, *moved]))
        return "(" + "".join(f"{it} {self.rng.choice('++-')} " for it in points) + "1)"

    def stencil(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, self.rng.choice([1, 2, 2, 3][: 4 - len(scope.counters)]))
        source = self.values.array(inner.counters, 0.7, self.chance(0.5))

        def read(positions: Sequence[str]) -> str:
            return self.values.converted(source, source.at(positions))

        if self.chance(0.6):
            store = self.store(inner, self.neighbours(scope, counters, read))
            return self.loops.around(scope, counters, self.guarded(inner, [store]))
        taps = [self.loops.counter(self.rng.choice("2335")) for _ in counters[-2:]]
        positions = [it.name for it in inner.counters]
        body: Body = []
        for at, tap in enumerate(taps, len(positions) - len(taps)):
            positions[at] = f"{positions[at]} + {tap.name} - 1"
        if self.chance(0.5):
            self.values.depends_on_data = True
            near, last = self.values.name("v"), f"(int){counters[-1].extent} - 1"
            body = [f"int {near} = {positions[-1]};", f"if ({near} < 0) {near} = 0;"]
            body.append(f"if ({near} > {last}) {near} = {last};")
            positions[-1] = near
        name, declaration = self.variable("0")
        body.append(self.update(name, f"({read(positions)} * {self.values.load(taps)})"))
        body = [declaration, *self.loops.around(inner, taps, body), self.store(inner, name)]
        return self.loops.around(scope, counters, body)

    def windows(self, scope: Scope) -> Body:
        """A filter of run-time size, along one or two loops, under one of the rules for borders."""
        counters, inner = self.open(scope, self.rng.choice([1, 2, 2, 3]))
        source = self.values.array(inner.counters, 0, False)
        self.values.depends_on_data = True
        size = self.rng.choice(["(int)l % 12", "(int)l % 12", "(int)k % 4 * 2 + 1", "9"])
        before = self.rng.choice(["0", "1", f"({size}) / 2"])
        rule = self.rng.choice(["clamp", "wrap", "test"])
        positions = [it.name for it in counters]
        taps: list[Counter] = []
        tests = []
        for at in range(len(counters))[self.rng.choice([-2, -2, -1]):]:
            taps.append(self.loops.counter("12"))
            n = f"(int){counters[at].extent}"
            near = f"({positions[at]} + {taps[-1].name} - {before})"
            tests.append(f"{near} >= 0 && {near} < {n}")
            positions[at] = {
                "clamp": f"({near} < 0 ? 0 : {near} >= {n} ? {n} - 1 : {near})",
                "wrap": f"({near} + {n}) % {n}",
                "test": near,
            }[rule]
        name, declaration = self.variable("0")
        cell = self.values.converted(source, source.at(positions))
        step: Body = [self.update(name, f"({cell} * {self.values.load(taps)})")]
        if rule == "test":
            step = [Block(f"if ({' && '.join(tests)})", tuple(step))]
        # Counters are ints whatever the sizes' type, since a window reaches below zero.
        for it in reversed([*counters, *taps]):
            end = size if it in taps else f"(int){it.extent}"
            step = [Block(f"for (int {it.name} = 0; {it.name} < {end}; {it.name}++)", tuple(step))]
            if it == taps[0]:
                step = [declaration, *step, self.store(inner, name)]
        self.loops.paths.append([it.extent for it in (*counters, *taps)])
        return step

    def constant_tables(self, scope: Scope) -> Body:
        """A filter whose taps and weights stand in tables."""
        counters, inner = self.open(scope, self.rng.choice([1, 2]))
        source = self.values.array(inner.counters, 0.7, self.chance(0.5))
        weights, shifts, tap = self.values.name("v"), self.values.name("v"), self.loops.counter("3")
        body: Body = []
        for cell, table, most in ((self.values.type, weights, 5), ("int", shifts, 2)):
            cells = ", ".join(str(self.rng.randint(0, most)) for _ in range(8))
            body.append(f"static const {cell} {table}[8] = {{{cells}}};")
        positions = [it.name for it in counters]
        positions[-1] += f" + {shifts}[{tap.name}] - 1"
        value = self.values.converted(source, source.at(positions))
        name, declaration = self.variable(f"{weights}[{counters[-1].name} & 7]")
        taps = self.loops.around(inner, [tap], [f"{name} += {weights}[{tap.name}] * {value};"])
        work = [declaration, *taps, self.store(inner, name)]
        return body + self.loops.around(scope, counters, work)

    def view_and_colours(self, scope: Scope) -> Body:
        """A copy of cells that lie a parameter apart, then half a red-black sweep."""
        line, inner = self.open(scope, 1)
        view, step = self.values.array(line, 0, False), self.values.name("step")
        self.values.pitches[step] = "m"
        cell = self.values.converted(view, view.at([f"{line[0].name} * {step}"]))
        body = self.loops.around(scope, line, [self.store(inner, cell)])
        counters, inner = self.open(scope, 2)
        i, j = (it.name for it in counters)
        board = self.values.output(counters)
        tests = [f"({i} + {j}) % 2 == 0", f"({i} ^ {j}) & 1", f"({i} + {j} + t) % 2 == 1"]
        step = f"{board.at([i, j])} = {board.at([f'{i} + 1', j])};"
        self.may_take_steps = True
        sweep = f"if ({self.rng.choice(tests)}) {step}"
        return body + self.loops.around(scope, counters, [sweep])

    def transpose(self, scope: Scope) -> Body:
        counters, inner = self.open(scope, 2 if scope.counters else self.rng.choice([2, 2, 3]))
        order = list(inner.counters)
        order.insert(self.rng.randrange(len(order) - 1), order.pop())
        value = self.values.load(order)
        if self.chance(0.4):
            value = f"({value} + {self.term(inner)})"
        return self.loops.around(scope, counters, self.guarded(inner, [self.store(inner, value)]))

    def product(self, scope: Scope, results: Sequence[Counter], steps: Sequence[Counter]) -> str:
        """A term whose two sides each ignore some of `results`."""
        batch = [it for it in scope.counters if it not in (*results, *steps)]
        sides = []
        for own in (results[:-1], results[-1:]):
            shape = [*own, *steps] if self.chance(0.5) else [*steps, *own]
            side = self.values.load([it for it in batch if self.chance(0.7)] + shape)
            if own and len(steps) > 1 and self.chance(0.4):  # A convolution's window.
                array = self.values.new_array([*steps[:-1], *own])
                positions = [it.name for it in (*steps[:-1], *own)]
                positions[-1] += f" + {steps[-1].name}"
                side = self.values.converted(array, array.at(positions))
            if self.chance(self.values.variety):
                side = f"({self.values.place_test(Scope(shape))} ? {side} : 0)"
            sides.append(side)
        return f"({sides[0]} {self.rng.choice('*****+-')} {sides[1]})"

    def contraction(self, scope: Scope) -> Body:
        results, inner = self.open(scope, 2 if scope.counters or self.chance(0.8) else 3)
        steps, summing = self.open(inner, 1)
        if self.chance(0.15):
            steps.append(self.loops.counter("3"))
            summing = inner.inside(steps)
        fixed: dict[Counter, Bounds] = {}
        if self.chance(0.15):
            counter = self.rng.choice([results[-1], steps[0]])
            fixed[counter] = self.loops.triangle(counter, results[0])
        if self.chance(0.35):
            cell = self.values.target(inner.counters)
            body = self.guarded(summing, [self.update(cell, self.product(summing, results, steps))])
            order = [*results[1:], *steps]
            self.rng.shuffle(order)
            row = scope.inside(results[:1])
            body = self.loops.around(row, order, body, fixed)
            if self.chance(0.5):
                start = self.loops.around(row, results[1:], [f"{cell} = 1;"], fixed)
                body = [Block("", tuple(start)), *body]
            return self.loops.around(scope, results[:1], body)
        sums = [self.variable(self.start(inner)) for _ in range(self.rng.choice([1, 1, 1, 1, 2]))]
        updates: Body = [self.update(it, self.product(summing, results, steps)) for it, _ in sums]
        body = [it for _, it in sums]
        body += self.loops.around(inner, steps, self.guarded(summing, updates), fixed)
        result = " + ".join([it for it, _ in sums] + [self.term(inner)] * self.chance(0.4))
        return self.loops.around(scope, results, [*body, self.store(inner, f"({result})")], fixed)

    def rows(self, scope: Scope) -> Body:
        """An imperfect nest: several parts in the same loops."""
        counters, inner = self.open(scope, 1 if scope.counters or self.chance(0.8) else 2)
        body: Body = []
        for _ in range(self.rng.choice([1, 1, 1, 2, 2, 3])):
            if self.chance(0.1):
                body.append(self.store(inner))
            if self.chance(0.08):
                body += self.guarded(inner, self.part(inner.inside()), 1)
            else:
                body += self.part(inner)
        return self.loops.around(scope, counters, body)

    def time_steps(self, scope: Scope) -> Body:
        """Two buffers that feed each other, or one that is relaxed in place."""
        self.may_take_steps = True
        step, rank = self.loops.counter("steps"), self.rng.choice([1, 1, 2])
        shape = self.loops.counters(scope, rank)
        arrays = [self.values.output(shape) for _ in range(self.rng.choice([1, 2, 2, 2]))]
        body: Body = []
        for source, target in zip(arrays, reversed(arrays)):
            counters = [self.loops.counter(it.extent) for it in shape]
            value = self.neighbours(
                scope, counters, lambda at: self.values.converted(source, source.at(at))
            )
            store = f"{target.at([it.name for it in counters])} = {value};"
            inside = {it: ("1", f"{it.extent} - 1") for it in counters if self.chance(0.7)}
            body += self.loops.around(scope.inside([step]), counters, [store], inside)
        if self.chance(0.3):
            body += self.part(scope.inside([step]))
        return self.loops.around(scope, [step], body)

    def table(self, scope: Scope) -> Body:
        """Cells that depend on others of their array: solvers, factorisations, wavefronts."""
        self.may_take_steps = True
        square = [self.loops.counter("n"), self.loops.counter("n")]
        arrays = [self.values.output(square[: self.rng.choice([1, 2, 2])]) for _ in range(2)]
        arrays[1] = self.rng.choice([*arrays, self.values.new_array(square)])

        def cell(inner: Scope, is_stored: bool) -> str:
            array = arrays[0] if is_stored or self.chance(0.6) else arrays[1]
            own = inner.counters[len(scope.counters):]
            picked = self.rng.sample(own * (1 if len(own) > 1 else 2), 2)
            if is_stored and self.chance(0.7):
                picked = (own * 2)[:2] if self.chance(0.6) else (own * 2)[-2:]
            shifts = [""] * 6 + ([] if is_stored else [" - 1", " - 1", " + 1"])
            positions = [it.name + self.rng.choice(shifts) for it in picked]
            text = array.at(positions[: len(array.extents)])
            return text if is_stored else self.values.converted(array, text)

        def statement(inner: Scope) -> str:
            value = f"({cell(inner, False)} {self.rng.choice('*+-')} {cell(inner, False)})"
            stored = cell(inner, True)
            return self.update(stored, value) if self.chance(0.7) else f"{stored} = {value};"

        def level(outer: Scope, depth: int) -> Body:
            counter = self.loops.counter("n")
            inner, own = outer.inside([counter]), outer.counters[len(scope.counters):]
            body: Body = [] if depth > 1 else [statement(inner)]
            for _ in range(self.rng.choice([1, 1, 1, 2]) if depth > 1 else 0):
                body += level(inner, depth - 1)
            if self.chance(0.3):
                body.insert(self.rng.choice([0, len(body)]), statement(inner))
            fixed = {}
            if own and self.chance(0.6):
                fixed[counter] = self.loops.triangle(counter, self.rng.choice(own))
            return self.loops.around(outer, [counter], body, fixed)

        return level(scope, self.rng.choice([2, 2, 3]))
