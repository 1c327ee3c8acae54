"""Several nests or time steps that can share one pass over memory."""

from typing import Callable

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from first_rows import blurred, diffused
from rows import Case, row
from tensors import INNER, floats, integers, size


@row("two_pass_blur", peer="untimed")
def two_pass_blur(n: int = 12000) -> Case:
    x, t, y = floats(n, n), zeros(n, n), zeros(n, n)
    return Case((n, n, x, t, y), y[INNER, INNER], lambda: F.avg_pool2d(x[None], 3, 1)[0],
                size(x, t, y))


@row("sharpen")
def sharpen(h: int = 10000, w: int = 12001) -> Case:
    x, y = floats(h, w), zeros(h, w)

    def peer() -> Tensor:
        a = (x[:, :-4] + 4 * x[:, 1:-3] + 6 * x[:, 2:-2] + 4 * x[:, 3:-1] + x[:, 4:]) * 0.0625
        soft = (a[:-4] + 4 * a[1:-3] + 6 * a[2:-2] + 4 * a[3:-1] + a[4:]) * 0.0625
        return 2 * x[2:-2, 2:-2] - soft
    return Case((h, w, x, y), y[2:-2, 2:-2], peer, size(x, y))


def after_16_steps(a: Tensor, b: Tensor, step: Callable[[Tensor], Tensor]) -> Tensor:
    x, y = a.clone(), b.clone()
    for _ in range(16):
        y[(INNER,) * y.dim()] = step(x)
        x, y = y, x
    return x


@row("heat_steps", "16 steps", peer="untimed")
def heat_steps(n: int = 8192) -> Case:
    a = floats(n, n)
    b = a.clone()
    return Case((16, n, a, b), a, lambda: after_16_steps(a, b, blurred), 16 * size(a, b))


@row("heat3d_steps", "16 steps", peer="untimed")
def heat3d_steps(n: int = 450) -> Case:
    a, b = floats(n, n, n), floats(n, n, n)
    return Case((8, n, a, b), a, lambda: after_16_steps(a, b, diffused), 16 * size(a, b))


@row("nearest_centre", ceiling="float")
def nearest_centre(n: int = 500000, k: int = 256, d: int = 64) -> Case:
    x, c, y = integers(0, 9, n, d).float(), integers(0, 9, k, d).float(), integers(0, 1, n)
    return Case((n, k, d, x, c, y), y,
                lambda: torch.addmm((c * c).sum(1), x, c.t(), alpha=-2).argmin(1), 0, n * k * d)


@row("half_attention", ceiling="peer", peer="eager", h=32, n=4096, d=128, dtype=torch.float16)
@row("attention", ceiling="peer", peer="eager", h=48, n=2048, d=64, dtype=torch.float32)
def attention(h: int, n: int, d: int, dtype: torch.dtype) -> Case:
    q, k, v, y = (floats(1, h, n, d).to(dtype) for _ in range(4))
    return Case((h, n, q, k, v, y), y,
                lambda: F.scaled_dot_product_attention(q, k, v, is_causal=True), 0)
