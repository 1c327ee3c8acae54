"""From a seed to a whole program: scenes in which the host and the device take turns at arrays."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template
from typing import TypeVar

import scene_parts as parts

CELLS = 600
SLICES = (3, 15, 16, 17, 64, 200, 300, 450)  # On both sides of the least hull that stays.
C_HEADERS = "alloca.h pthread.h setjmp.h stdarg.h stdint.h stdio.h stdlib.h string.h sys/mman.h"
CPP_HEADERS = "algorithm array functional iostream memory numeric random sstream vector"
PRELUDE = f"""
typedef unsigned cell;
enum {{ N = {CELLS} }};
static cell* kept;
static void see(cell value) {{ printf("%u\\n", value); }}
static void begin(int scene) {{
  printf("scene %d\\n", scene);
  fflush(stdout);
  fprintf(stderr, "scene %d\\n", scene);
  srand((unsigned)scene);
}}
"""

T = TypeVar("T")


@dataclass(frozen=True)
class Array:
    name: str
    storage: parts.Storage

    def spell(self, text: str) -> str:
        return Template(text).safe_substitute(a=self.name)


ALIASES = [Array(name, parts.Storage("")) for name in ("p", "q", "kept")]
NEEDS_ALIASES = r"\bp\b|kept"


class Repertoire:
    """The pieces of one program. Each leaves some out, so that none can hide another's fault."""

    def __init__(self, rng: random.Random, is_cpp: bool) -> None:
        def most_of(pieces: Sequence[T]) -> list[T]:
            return rng.sample(pieces, len(pieces) * 2 // 3)

        self.storage = most_of(parts.STORAGE + (parts.CPP_STORAGE if is_cpp else parts.C_STORAGE))
        self.host = most_of(parts.HOST + (parts.CPP_HOST if is_cpp else parts.C_HOST))


class Scene:
    """A function with arrays of its own, which no other scene's results depend on."""

    def __init__(self, rng: random.Random, repertoire: Repertoire, number: int) -> None:
        self.rng, self.repertoire, self.number = rng, repertoire, number
        names = [f"{letter}{number}" for letter in "abc"[:rng.randint(1, 3)]]
        self.arrays = [Array(name, rng.choice(repertoire.storage)) for name in names]
        # An array whose address escapes may be copied for each call, which would test little.
        self.aliases = ALIASES if rng.random() < 0.4 else []
        self.named = self.arrays * 3 + self.aliases
        # A stale cell shows only if a later access meets it, so subscripts gather at a few places.
        self.places = [0, *rng.sample(range(CELLS - 1), 3)]

    def one_of(self, pieces: Sequence[str]) -> str:
        usable = [it for it in pieces if self.aliases or not re.search(NEEDS_ALIASES, it)]
        return self.fill(self.rng.choice(usable))

    def subscript(self) -> str:
        place, other = self.rng.choice(self.places), self.rng.choice(self.named)
        plain = ("$c", "$c", "$c + turn", "N - 1", "$x[$c] % N")
        form = self.rng.choice(parts.COMPUTED_SUBSCRIPTS if self.rng.random() < 0.3 else plain)
        return Template(form).substitute(
            x=other.spell(other.storage.cells), X=other.spell(other.storage.pointer),
            c=place, k=self.rng.randint(1, 250),
        )

    def start_of(self, length: int) -> int:
        """Often a slice begins or ends at one of the places, or just misses it."""
        rng = self.rng
        start = rng.choice(self.places) - rng.choice([-1, 0, length // 2, length - 1, length])
        return min(max(start, 0), CELLS - max(length, 8))

    def fill(self, piece: str, body: str = "") -> str:
        rng = self.rng
        x, y, length = rng.choice(self.named), rng.choice(self.named), rng.choice(SLICES)
        return Template(piece).substitute(
            x=x.spell(x.storage.cells), X=x.spell(x.storage.pointer),
            y=y.spell(y.storage.cells), Y=y.spell(y.storage.pointer),
            i=self.subscript(), j=self.subscript(), c=rng.choice(self.places),
            m=length, o=self.start_of(length), u=self.start_of(length),
            n=rng.randint(1, 8), k=rng.randint(1, 250), body=body,
        )

    def aim_aliases(self) -> str:
        targets = self.rng.choices(self.arrays, k=len(ALIASES))
        return " ".join(f"{alias.name} = {it.spell(it.storage.pointer)};"
                        for alias, it in zip(self.aliases, targets))

    def statement(self, depth: int) -> str:
        rng, array = self.rng, self.rng.choice(self.arrays)
        roll = rng.random()
        if roll < 0.02:
            return self.one_of(parts.DEVICE_LOOPS)
        if roll < 0.4:
            return self.one_of(parts.DEVICE_CALLS)
        if roll < 0.5 and depth < 2:
            return self.fill(rng.choice(parts.CONTROL), self.block(rng.randint(2, 4), depth + 1))
        if roll > 0.9 and array.storage.renewals:
            renewal = array.spell(rng.choice(array.storage.renewals))
            return f"{self.fill(renewal)} {self.aim_aliases()}"
        return self.one_of(self.repertoire.host)

    def block(self, statements: int, depth: int) -> str:
        lines = "\n".join(self.statement(depth) for _ in range(statements)).splitlines()
        return "\n".join(f"  {line}" for line in lines)

    def text(self) -> str:
        declared = {it: self.fill(it.spell(it.storage.declaration)) for it in self.arrays}
        # What is not shown dies on the device, and must not reach the next owner of its addresses.
        shown = [it for it in self.arrays if self.rng.random() < 0.7]
        body = self.block(self.rng.randint(6, 16), 0)
        return "\n".join([
            *(text for it, text in declared.items() if it.storage.is_global),
            f"static void scene{self.number}(int turn) {{",
            *(f"  {text}" for it, text in declared.items() if not it.storage.is_global),
            *[f"  cell *p, *q; {self.aim_aliases()}"] * bool(self.aliases),
            *(it.spell(f"  stir(N, {it.storage.pointer}, 1);") for it in self.arrays),
            body,
            *["done:;"] * ("goto" in body),
            *(it.spell(f"  see_all({it.storage.pointer});") for it in shown),
            *(it.spell(f"  {it.storage.release}") for it in self.arrays if it.storage.release),
            "}\n",
        ])


def is_cpp(seed: int) -> bool:
    return seed % 2 == 1


def helpers_for(text: str) -> str:
    used = ""
    for name, helper in reversed(parts.HELPERS.items()):
        if re.search(rf"\b{name}\b", used + text):
            used = f"{helper}\n{used}"
    return used


def draw_program(seed: int, numbers: Sequence[int]) -> str:
    """A scene's text depends on the seed and its number alone, so it can be had on its own."""
    repertoire = Repertoire(random.Random(seed), is_cpp(seed))
    drawn = (Scene(random.Random(f"{seed} {it}"), repertoire, it) for it in numbers)
    scenes = "\n".join(scene.text() for scene in drawn)
    calls = "".join(f"  begin({it}); scene{it}(0); scene{it}(1);\n" for it in numbers)
    headers = C_HEADERS.split() + CPP_HEADERS.split() * is_cpp(seed)
    includes = "".join(f"#include <{it}>\n" for it in headers)
    return f"{includes}{PRELUDE}{helpers_for(scenes)}\n{scenes}\nint main(void) {{\n{calls}}}\n"
