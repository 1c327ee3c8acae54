"""Tiled and unrolled loops whose plain form is easy to get wrong: tiles that differ from one
another, terms with large parts, and sentinels."""

from loops import Loops
from nest import Block, Statement
from values import MOST_ARRAYS, Array, Counter, Scope

Body = list[Statement]
ARRAYS = 3  # That a form takes at most.

# Twice a small number can be added to these exactly, but not one; or else little more fits.
LARGE = {"float": "0x1p24f", "double": "0x1p53", "int": "2147483000", "int64_t": "(INT64_MAX-600)"}


class HandForms:
    def __init__(self, loops: Loops) -> None:
        self.loops, self.values = loops, loops.values
        self.rng, self.chance = loops.rng, loops.chance
        self.kind = self.values.size_type

    def has_room(self) -> bool:
        return len(self.values.arrays) + ARRAYS <= MOST_ARRAYS

    def draw(self) -> Body:
        forms = [self.tile_values, self.large_terms, self.sentinel_values, self.sentinel_limits]
        return [Block("", tuple(self.rng.choice(forms)()))]

    def row_sums(self) -> Body:
        """Sums over rows whose lengths come from data, or over all pairs."""
        i, j = self.loops.counter("n"), self.loops.counter("m")
        self.loops.paths.append(["n", "m"])
        total, end = self.values.name("v"), "m"
        if self.chance(0.5):
            term = self.cell("int", [i, j])
            end = self.values.index_from_data(i.name)
        else:
            term = f"({self.cell('int', [i])} > {self.cell('int', [j])})"
        step = self.loops.plain(j.name, ("0", end), [f"{total} += {term};"])
        body: Body = [f"int {total} = 0;", step, f"{self.cell('int', [i], True)} = {total};"]
        return [self.loops.plain(i.name, ("0", "n"), body)]

    def array(self, cell: str, counters: list[Counter], is_written: bool = False) -> Array:
        array = self.values.new_array(counters)
        array.cell, array.is_written = cell, is_written
        return array

    def cell(self, cell: str, counters: list[Counter], is_written: bool = False) -> str:
        return self.array(cell, counters, is_written).at([it.name for it in counters])

    def tile_values(self) -> Body:
        """A sum by columns, whose tiles each work out a value of their own."""
        cell = self.rng.choice(["int", "float"])
        k, j = self.loops.counter("n"), self.loops.counter("m")
        self.loops.paths.append(["n", "m"])
        term, home = self.cell(cell, [k, j]), self.cell(cell, [j], True)
        value, total = self.values.name("v"), self.values.name("v")
        style = self.rng.randrange(4)
        steps = [f"{home} += ({value} * {term});", f"{total} += ({value} ? 1 : {term});"]
        steps += [f"{total} += {term};"] * 2
        head, body = self.loops.tiled(k.name, ("0", "n"), [steps[style]])
        if style == 1:
            body = [f"{cell} {total} = {home};", *body, f"{home} = {total};"]
        elif style == 2:
            body = [f"{cell} {total} = 0;", *body, f"{home} += ({value} * {total});"]
        elif style == 3:
            body = [f"{cell} {total} = ({value} ? 0 : {home});", *body, f"{home} = {total};"]
        tile = head.split()[2]
        tests = [f"{tile} == 0", f"{tile} > 0", f"{tile} < 2", f"{tile} + 4 >= n", "t > 0"]
        test = self.rng.choice(tests)
        made = self.rng.choice([f"({test})", f"(({test}) ? 2 : 0)", f"(({test}) ? 1 : -1)"])
        declaration = f"const {self.rng.choice(['_Bool', 'float', cell])} {value} = {made};"
        if self.chance(0.5):
            return [Block(head, (declaration, self.loops.plain(j.name, ("0", "m"), body)))]
        return [Block(head, (self.loops.plain(j.name, ("0", "m"), [declaration, *body]),))]

    def large_terms(self) -> Body:
        """An unrolled sum of small differences, or of terms that cancel in each partial sum."""
        cell, count = self.rng.choice(list(LARGE)), self.rng.choice([2, 2, 4])
        rows = [self.loops.counter("m")] * self.chance(0.6)
        i = self.loops.counter("n")
        shape = self.rng.sample([*rows, i], len(rows) + 1)
        self.loops.paths.append([it.extent for it in shape])
        one, other, large = self.array(cell, shape), self.array(cell, shape), LARGE[cell]
        is_partial = self.chance(0.4)
        cancels = is_partial and "int" in cell

        def term(copy: int) -> str:
            at = f"({i.name} + {copy})"
            x, y = (it.at([at if to == i else to.name for to in shape]) for it in (one, other))
            if cancels:
                return f"({at} < {count} ? {large} : {at} < {2 * count} ? -{large} : {x})"
            return f"((({large} + 2 * {x}) - {large}) + {y})"

        terms = [term(it) for it in range(count)]
        sums = [self.values.name("v") for _ in range(count if is_partial else 1)]
        if is_partial:
            steps = [f"{name} += {it};" for name, it in zip(sums, terms)]
        else:
            halves = [" + ".join(it) for it in (terms[: count // 2], terms[count // 2:])]
            whole = self.rng.choice([" + ".join(terms), f"({halves[0]}) + ({halves[1]})"])
            steps = [f"{sums[0]} {self.rng.choice(['+=', '-=', f'= {sums[0]} +'])} {whole};"]
        head = f"for ({self.kind} {i.name} = 0; {i.name} < n; {i.name} += {count})"
        body: Body = [f"{cell} {it} = {self.rng.choice([0, 1, 1001])};" for it in sums]
        body += [Block(head, tuple(steps)), f"{self.cell(cell, rows, True)} = {' + '.join(sums)};"]
        return self.loops.around(Scope(), rows, body)

    def sentinel_values(self) -> Body:
        """Counters beside 64-bit values that leave no room for arithmetic."""
        counter = self.loops.counter("n")
        self.loops.paths.append(["n"])
        x, i = self.cell("int64_t", [counter]), f"(int64_t){counter.name}"
        end = self.rng.choice(["INT64_MIN", "INT64_MIN", "INT64_MAX"])
        far = self.rng.choice([f"({x} > 0 ? {end} : {x})", f"(t > 0 ? {end} : {x})"])
        order = self.rng.choice(["<", "<=", ">", ">=", "!="])
        values = [f"({far} {order} {i})", f"({i} {order} {far})", f"({x} {order} {far})"]
        values += [f"(({far} - ({far} ^ 1)) * {i})", f"((int)({far} | 4) * (int){counter.name})"]
        body = [f"{self.cell('int64_t', [counter], True)} = {self.rng.choice(values)};"]
        if self.chance(0.7):
            return self.loops.unrolled(counter.name, ("0", "n"), body)
        head, points = self.loops.tiled(counter.name, ("0", "n"), body)
        return [Block(head, tuple(points))]

    def sentinel_limits(self) -> Body:
        """Tiles with a first or last point that may be as far as its type goes."""
        kind, most = self.rng.choice([("int64_t", "INT64_MAX"), ("size_t", "SIZE_MAX")])
        counter, tile, limit = self.loops.counter("n"), self.values.name("i"), self.values.name("v")
        self.loops.paths.append(["n"])
        i, store = counter.name, f"{self.cell('int', [counter], True)} += 1;"
        first, end, test = "0", f"{tile} + 4", f"if ({i} <= {limit}) "
        style = self.rng.randrange(3)
        if style == 0:
            first, test = limit, ""
        elif style == 1:
            end, test = f"({end} < {limit} ? {end} : {limit})", ""
        points = Block(f"for ({kind} {i} = {tile}; {i} < {end}; {i}++)", (test + store,))
        head = f"for ({kind} {tile} = {first}; {tile} < ({kind})n; {tile} += 4)"
        return [f"const {kind} {limit} = t > 0 ? {most} : 6;", Block(head, (points,))]
