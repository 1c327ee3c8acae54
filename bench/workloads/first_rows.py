"""The loops of samples/, on which heddle's first kernels were tuned."""

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, floats, integers, octets, size


@row("saxpy", "+1 +2", a=1, b=2)
@row("saxpy", "aligned", a=0, b=0)
def saxpy(a: int, b: int, n: int = 134217731) -> Case:
    x, y = floats(n + a)[a:], floats(n + b)[b:]
    return Case((n, 1.5, x, y), y, lambda: torch.add(y, x, alpha=1.5), size(x, y, y))


@row("blend", "shifted")
def blend(n: int = 536870917) -> Case:
    a, b, o = octets(n + 1)[1:], octets(n + 6)[6:], octets(n + 3)[3:]
    return Case((n, 77, a, b, o), o, lambda: ((a.int() * 77 + b.int() * 179) >> 8).byte(), 3 * n)


@row("decode_pcm")
def decode_pcm(n: int = 268435459) -> Case:
    s, o = integers(-999, 999, n + 1, dtype=torch.int16)[1:], floats(n + 3)[3:]
    return Case((n, 0.5, s, o), o, lambda: s * 0.5, size(s, o))


@row("bias_relu")
def bias_relu(r: int = 32768, c: int = 4099) -> Case:
    x, b, y = floats(r, c), floats(c), zeros(r, c)
    return Case((r, c, x, b, y), y, lambda: torch.relu(x + b), size(x, y))


@row("crop_add")
def crop_add(h: int = 16384, w: int = 16381) -> Case:
    a, b, o = (octets(h, pitch)[:, :w] for pitch in (16411, 16397, 16383))
    return Case((h, w, a, 16411, b, 16397, o, 16383), o,
                lambda: (a.short() + b).clamp(max=255).byte(), 3 * h * w)


@row("to_gray")
def to_gray(n: int = 268435459) -> Case:
    p, g = octets(n, 3), octets(n)

    def peer() -> Tensor:
        return ((77 * p[:, 0].int() + 150 * p[:, 1].int() + 29 * p[:, 2].int()) >> 8).byte()
    return Case((n, p, g), g, peer, 4 * n)


@row("transpose")
def transpose(r: int = 8191, c: int = 16385) -> Case:
    x, y = floats(r, c), zeros(c, r)
    return Case((r, c, x, y), y, lambda: x.t().contiguous(), size(x, y))


@row("dot")
def dot(n: int = 134217731) -> Case:
    x, y, o = torch.rand(n + 1)[1:], torch.rand(n + 2)[2:], zeros(())
    return Case((n, x, y, o), o, lambda: torch.dot(x, y), size(x, y))


@row("column_sum")
def column_sum(r: int = 65536, c: int = 4099) -> Case:
    x, y = floats(r, c), zeros(c)
    return Case((r, c, x, y), y, lambda: x.sum(0), size(x))


@row("matvec")
def matvec(r: int = 16384, c: int = 16387) -> Case:
    a, x, y = floats(r, c), floats(c), zeros(r)
    return Case((r, c, a, x, y), y, lambda: a @ x, size(a))


@row("softmax", "151936", r=1024, c=151936)
@row("softmax", "50257", r=4096, c=50257)
@row("softmax", "2049", r=65536, c=2049)
def softmax(r: int, c: int) -> Case:
    x, y = floats(r, c), zeros(r, c)
    return Case((r, c, x, y), y, lambda: x.softmax(1), size(x, y))


@row("layer_norm", "12288", r=8192, c=12288)
@row("layer_norm", "768", r=131072, c=768)
def layer_norm(r: int, c: int) -> Case:
    x, g, b, y = floats(r, c), floats(c), floats(c), zeros(r, c)
    return Case((r, c, x, g, b, y), y, lambda: F.layer_norm(x, (c,), g, b), size(x, y))


def blurred(a: Tensor) -> Tensor:
    return 0.2 * (a[1:-1, 1:-1] + a[1:-1, :-2] + a[1:-1, 2:] + a[:-2, 1:-1] + a[2:, 1:-1])


@row("blur5")
def blur5(n: int = 12289) -> Case:
    x, y = floats(n, n), zeros(n, n)
    return Case((n, x, y), y[INNER, INNER], lambda: blurred(x), size(x, y))


def diffused(x: Tensor) -> Tensor:
    c = INNER
    return 0.4 * x[c, c, c] + 0.1 * (
        x[:-2, c, c] + x[2:, c, c] + x[c, :-2, c] + x[c, 2:, c] + x[c, c, :-2] + x[c, c, 2:])


@row("diffuse7")
def diffuse7(n: int = 513) -> Case:
    x, y = floats(n, n, n), zeros(n, n, n)
    return Case((n, x, y), y[INNER, INNER, INNER], lambda: diffused(x), size(x, y))


@row("histogram", peer="eager")
def histogram(n: int = 536870917) -> Case:
    v, counts = octets(n), zeros(256, dtype=torch.int32)
    return Case((n, v, counts), counts, lambda: torch.bincount(v, minlength=256), n)


@row("sgemm", "1500x2700x900", ceiling="float", peer="eager", m=1500, n=2700, k=900)
@row("sgemm", "1024", ceiling="float", peer="eager", m=1024, n=1024, k=1024)
@row("sgemm", "odd", ceiling="float", peer="eager", m=4095, n=4097, k=4093)
@row("sgemm", "4096", ceiling="float", peer="eager", m=4096, n=4096, k=4096)
def sgemm(m: int, n: int, k: int) -> Case:
    a, b, c = floats(m, k), floats(k, n), zeros(m, n)
    return Case((m, n, k, a, b, c), c, lambda: a @ b, 0, m * n * k)


@row("linear_relu", ceiling="float", peer="eager")
def linear_relu(r: int = 8192, i: int = 768, o: int = 3072) -> Case:
    x, w, b, y = floats(r, i), floats(o, i), floats(o), zeros(r, o)
    return Case((r, i, o, x, w, b, y), y, lambda: torch.relu(F.linear(x, w, b)), 0, r * i * o)


@row("batched_gemm", ceiling="float", peer="eager")
def batched_gemm(count: int = 256, n: int = 256, k: int = 64) -> Case:
    a, b, c = floats(count, n, k), floats(count, k, n), zeros(count, n, n)
    return Case((count, n, n, k, a, b, c), c, lambda: torch.bmm(a, b), 0, c.numel() * k)


@row("conv3x3", ceiling="float", peer="eager")
def conv3x3(n: int = 32, i: int = 64, o: int = 128, s: int = 56) -> Case:
    x, w, y = floats(n, i, s + 2, s + 2), floats(o, i, 3, 3), zeros(n, o, s, s)
    return Case((n, i, o, s, x, w, y), y, lambda: F.conv2d(x, w), 0, y.numel() * i * 9)


@row("min_plus", "checked on 8 rows", ceiling="float", peer="untimed")
def min_plus(n: int = 4096) -> Case:
    a, b, c = floats(n, n), floats(n, n), zeros(n, n)
    # The sum and the minimum each take an FMA's turn.
    return Case((n, a, b, c), c[:8], lambda: (a[:8, :, None] + b).amin(1), 0, 2 * n ** 3)
