"""From a seed to a nest and its calls."""

import math
import random

from carried import Carried
from data_rows import DataRows
from hand_forms import HandForms
from nest import Call, Nest, Pointer
from other_types import through_other_types
from parts import LOCAL_CELLS, Parts
from values import EXTENTS, Scope, Values

# On both sides of the widths of vectors, warps and tiles, and of the lengths at which launchers
# change kernels.
SHORT = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 40, 41, 63, 64, 65)
MIDDLING = (70, 100, 128, 129, 200, 255, 257, 300, 513)
LONG = (1023, 1030, 2048, 2051, 4100, 8192, 8195, 12001, 17000, 33000, 51300, 70001)
ITERATIONS_A_LAUNCH = 400
HAND_FORMS = 8  # One nest in so many ends with such a form.
VIEWS = 25  # One nest in so many reads a strided view, and sweeps one colour of a board.
CONSTANT_TABLES = 20  # One nest in so many reads some.
WINDOWS = 20  # One nest in so many ends with a filter of run-time size.
ROW_LOSSES = 40
RECORDS = 20
ROW_SUMS = 20
DATA_ROWS = 10
CARRIED = 4
OTHER_TYPES = 12

SETTINGS = (
    "threads(128)",
    "threads(256) vector_bytes(8)",
    "tile_depth(4)",
    "tile(64, 64) thread_tile(4, 4)",
)


def cost(parts: Parts, sizes: dict[str, int]) -> int:
    """About how many iterations a call takes."""
    most = 0
    for path in parts.loops.paths:
        trips = [int(it) if it.isdigit() else max(sizes[it], 1) for it in path]
        launches = math.prod(trips[:-1]) if parts.may_take_steps else 1
        most = max(most, math.prod(trips), launches * ITERATIONS_A_LAUNCH)
    return most


def draw_extents(rng: random.Random, parts: Parts, work: int) -> dict[str, int]:
    used = [it for it in EXTENTS if any(it in path for path in parts.loops.paths)] or ["n"]
    sizes = {it: rng.choice(SHORT) for it in EXTENTS} | {"steps": rng.choice([1, 2, 3, 6])}
    favoured = rng.sample(used, min(len(used), rng.choice([1, 1, 2])))
    if work > 10_000:
        lengths = LONG if len(favoured) == 1 else MIDDLING + LONG[:2]
        sizes |= {it: rng.choice(lengths) for it in favoured}
    elif rng.random() < 0.5:
        sizes[favoured[0]] = rng.choice(MIDDLING)
    elif rng.random() < 0.3:
        sizes[favoured[0]] = rng.choice([0, 0, 1, -2])
    for name in parts.small_extents & set(sizes):
        sizes[name] = min(sizes[name], LOCAL_CELLS - 1)
    while cost(parts, sizes) > work:
        others = [it for it in (*used, "steps") if it not in favoured and sizes[it] > 3]
        large = others or [it for it in used if sizes[it] > 3]
        if not large:
            break
        name = rng.choice(large)
        sizes[name] = sizes[name] * 2 // 3
    return sizes


def draw_call(rng: random.Random, parts: Parts, work: int, may_overlap: bool) -> Call:
    values = parts.values
    sizes = draw_extents(rng, parts, work) | {"t": rng.choice([0, 1, 1, 2, 5, -1])}
    is_awkward, is_aligned = rng.random() < 0.2, rng.random() < 0.3
    for pitch, extent in values.pitches.items():
        row = sizes[extent]
        usual = [(row + 15) // 16 * 16] if is_aligned else [row, row + 1, row + 3, row + 8]
        sizes[pitch] = rng.choice(usual + [-row - 1, row - 1, 0, 1] * is_awkward)
    if not values.size_type.startswith("int"):
        sizes = {name: abs(size) for name, size in sizes.items()}

    names = [it.name for it in values.arrays] + ["ids"]
    places = {it: (it, 0 if is_aligned else rng.randrange(8)) for it in names}
    pairs = [
        (written.name, other.name)
        for written in values.arrays
        for other in values.arrays
        if written.is_written and written is not other and written.cell == other.cell
    ]
    if pairs and may_overlap and rng.random() < 0.25:
        moved, other = rng.choice(pairs)
        apart = rng.choice([0, 0, 0, 1, -1, 4, sizes["n"], sizes["n"] - 1, -sizes["m"]])
        places[moved] = (other, places[other][1] + apart)
    least, most = rng.choice([(-3, 3), (-3, 3), (-2, 5), (-4, -1), (1, 3), (-120, 120)])
    return Call(sizes, places, least, most, rng.random() < 0.08, rng.random() < 0.35)


def draw_pointers(values: Values) -> tuple[Pointer, ...]:
    wraps = values.type.startswith("u") and values.chance(0.8)
    kind = "AnyBits" if wraps else "Small"
    made = [Pointer(it.name, it.cell, it.is_written, kind) for it in values.arrays]
    return (*made, Pointer("ids", "int", False, "Indices"))


def draw_nest(seed: int, work: int) -> Nest:
    """`work` is about the most iterations of an ordinary call. A rare one has far more."""
    rng = random.Random(seed)
    parts = Parts(values := Values(rng))
    body = tuple(parts.function_body())
    if seed % CONSTANT_TABLES == 1:
        body += tuple(parts.constant_tables(Scope()))
    if seed % ROW_LOSSES == 11:
        body += tuple(parts.row_losses(Scope()))
    is_restrict = values.chance(0.15)
    may_overlap = not is_restrict and not values.depends_on_data
    budgets = [2_000, 2_000, 6_000, 10_000, work // 3, work * (30 if values.chance(0.02) else 1)]
    pragma = rng.choice(SETTINGS) if values.chance(0.15) else ""
    if seed % HAND_FORMS == 0 and (forms := HandForms(parts.loops)).has_room():
        body += tuple(forms.draw())
    if seed % VIEWS == 3:
        body += tuple(parts.view_and_colours(Scope()))
    if seed % WINDOWS == 7:
        body += tuple(parts.windows(Scope()))
    if seed % RECORDS == 13:
        body += tuple(parts.records(Scope()))
    if seed % ROW_SUMS == 3 and (forms := HandForms(parts.loops)).has_room():
        body += tuple(forms.row_sums())
    if seed % DATA_ROWS == 5:
        body += tuple(DataRows(parts).draw())
    if seed % CARRIED == 2:
        body += tuple(Carried(parts).draw())
    if seed % OTHER_TYPES == 4:
        body += tuple(through_other_types(parts))
    return Nest(
        seed=seed,
        pragma=pragma,
        size_type=values.size_type,
        is_restrict=is_restrict,
        pointers=draw_pointers(values),
        body=body,
        calls=tuple(draw_call(rng, parts, it, may_overlap) for it in budgets),
    )
