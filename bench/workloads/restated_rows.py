"""Loops that are parallel only in other terms."""

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import SECTOR, floats, integers, size


@row("first_above", "near the end")
def first_above(n: int = 200000033) -> Case:
    x, found = floats(n), integers(0, 1, 1)
    x[n - 1000:] = 2
    return Case((n, x, 1.5, found), found, lambda: (x > 1.5).byte().argmax().view(1), size(x))


@row("last_writer", "few slots", slots=65521)
@row("last_writer", "many slots", slots=20000003)
def last_writer(slots: int, n: int = 20000003) -> Case:
    slot, x, table = integers(0, slots, n), floats(n), zeros(slots)

    def peer() -> Tensor:
        last = torch.full((slots,), -1).scatter_reduce(0, slot.long(), torch.arange(n), "amax")
        return torch.where(last < 0, 0, x[last])
    return Case((n, slot, x, table), table, peer, size(slot, x) + min(slots, n) * SECTOR)


@row("smooth_series", peer="untimed")
def smooth_series(n: int = 100000007, rate: float = 0.25, taps: int = 64) -> Case:
    x, y = floats(n), zeros(n)

    def peer() -> Tensor:
        past = F.pad(x, (taps, 0))
        return sum(rate * (1 - rate) ** k * past[taps - k:taps - k + n] for k in range(taps))
    return Case((n, rate, x, y), y, peer, size(x, y))


@row("mean_with_next")
def mean_with_next(n: int = 100000007) -> Case:
    x = floats(n)
    return Case((n, x), x[:-1], lambda: (x[:-1] + x[1:]) / 2, size(x, x))


@row("differences")
def differences(n: int = 100000007) -> Case:
    x, step = floats(n), zeros(n)
    return Case((n, x, step), step, lambda: x - F.pad(x[:-1], (1, 0)), size(x, step))


@row("pack_lower", peer="eager")
def pack_lower(n: int = 12007) -> Case:
    full, packed = floats(n, n), zeros(n * (n + 1) // 2)
    is_lower = torch.ones(n, n, dtype=torch.bool).tril()
    return Case((n, full, packed), packed, lambda: full[is_lower], size(packed, packed))


@row("filter_lines")
def filter_lines(lines: int = 100003, n: int = 1021) -> Case:
    u, square, out = floats(lines, n), zeros(n), zeros(lines, n)
    return Case((lines, n, u, square, out), out[:, 1:-1], lambda: u[:, 2:] ** 2 - u[:, :-2] ** 2,
                size(u, out))
