"""The registry of rows. A row is a loop at one size; each NAME_rows.py adds the set NAME."""

import importlib
from functools import partial
from pathlib import Path
from typing import Any, Callable, Literal, NamedTuple

from torch import Tensor  # type: ignore

# What bounds a loop: a copy, the FMA peak in float or in double, or the peer's own time.
Ceiling = Literal["copy", "float", "double", "peer"]
# "compiled" takes the faster of eager PyTorch and torch.compile; "eager" is for a peer that is one
# library call. An "untimed" one proves the result, but does less work than the loop or far more.
Timing = Literal["compiled", "eager", "untimed"]


class Case(NamedTuple):
    arguments: tuple[Any, ...]  # The launcher's, without the stream.
    output: Tensor
    peer: Callable[[], Tensor]  # Gives what one call leaves in `output`, and changes no argument.
    moved: int  # Bytes that must move. A random gather counts whole sectors.
    operations: int = 0  # FMAs, where arithmetic is the bound.


class Row(NamedTuple):
    loop: str
    note: str
    make: Callable[[], Case]
    group: str
    ceiling: Ceiling
    peer: Timing

    @property
    def name(self) -> str:
        return f"{self.loop} {self.note}".strip()


Maker = Callable[..., Case]
ROWS: list[Row] = []


def row(loop: str, note: str = "", *, ceiling: Ceiling = "copy", peer: Timing = "compiled",
        **sizes: Any) -> Callable[[Maker], Maker]:
    """Registers a function that makes a case, to be called with `sizes`."""
    def add(make: Maker) -> Maker:
        group = make.__module__.removesuffix("_rows")
        ROWS.append(Row(loop, note, partial(make, **sizes), group, ceiling, peer))
        return make
    return add


def load() -> list[Row]:
    """Imports every set."""
    for module in sorted(Path(__file__).parent.glob("*_rows.py")):
        importlib.import_module(module.stem)
    return ROWS
