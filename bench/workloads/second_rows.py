"""Layers of networks, filters, stencils, records and sparse products."""

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, doubles, floats, integers, octets, size, starts


@row("rms_norm")
def rms_norm(r: int = 16384, c: int = 4096) -> Case:
    x, s, g, y = floats(r, c), floats(r, c), floats(c), zeros(r, c)
    return Case((r, c, x, s, g, y), y, lambda: F.rms_norm(x + s, (c,), g, 1e-6), size(x, s, y))


@row("half_norm")
def half_norm(r: int = 65536, c: int = 4096) -> Case:
    x, g, y = floats(r, c).half(), floats(c).half(), zeros(r, c).half()
    return Case((r, c, x, g, y), y, lambda: F.rms_norm(x, (c,), g, 1e-6), size(x, y))


@row("adam", peer="untimed")
def adam(n: int = 60000001) -> Case:
    w, g, m, v = floats(n), floats(n), floats(n), torch.rand(n)

    def peer() -> Tensor:
        return w - 0.01 * (0.9 * m + 0.1 * g) / ((0.999 * v + 0.001 * g * g).sqrt() + 1e-8)
    return Case((n, 0.01, w, g, m, v), w, peer, 28 * n)


@row("rotate_pairs")
def rotate_pairs(t: int = 32768, h: int = 32, d: int = 128) -> Case:
    c, s, q = floats(t, 1, d // 2), floats(t, 1, d // 2), floats(t, h, d // 2, 2)

    def peer() -> Tensor:
        return torch.stack((q[..., 0] * c - q[..., 1] * s, q[..., 0] * s + q[..., 1] * c), -1)
    return Case((t, h, d, c, s, q), q, peer, size(q, q))


@row("channels_last", "3", n=256, c=3, s=448)
@row("channels_last", "96", n=256, c=96, s=56)
def channels_last(n: int, c: int, s: int) -> Case:
    x, y = floats(n, c, s, s), zeros(n, s, s, c)
    return Case((n, c, s, s, x, y), y, lambda: x.permute(0, 2, 3, 1).contiguous(), size(x, y))


@row("max_pool")
def max_pool(p: int = 16384, s: int = 112) -> Case:
    x, y = floats(p, s, s), zeros(p, (s - 1) // 2, (s - 1) // 2)
    return Case((p, s, s, 3, 2, x, y), y, lambda: F.max_pool2d(x, 3, 2), size(x, y))


@row("depthwise")
def depthwise(n: int = 128, c: int = 256, s: int = 56) -> Case:
    x, w, y = floats(n, c, s, s), floats(c, 1, 3, 3), zeros(n, c, s, s)
    return Case((n, c, s, x, w, y), y, lambda: F.conv2d(x, w, padding=1, groups=c), size(x, y))


@row("sobel")
def sobel(h: int = 16384, w: int = 24001) -> Case:
    x, y = octets(h, w), octets(h, w)

    def peer() -> Tensor:
        v = x.short()
        down, along = v[:-2] + 2 * v[1:-1] + v[2:], v[:, :-2] + 2 * v[:, 1:-1] + v[:, 2:]
        edge = (down[:, 2:] - down[:, :-2]).abs() + (along[2:] - along[:-2]).abs()
        return edge.clamp(max=255).byte()
    return Case((h, w, x, y), y[INNER, INNER], peer, size(x, y))


@row("clamped_filter", "5x5")
def clamped_filter(n: int = 8192) -> Case:
    x, w, y = floats(n, n), floats(1, 1, 5, 5), zeros(n, n)
    return Case((n, n, 2, x, w, y), y,
                lambda: F.conv2d(F.pad(x[None, None], (2,) * 4, "replicate"), w)[0, 0], size(x, y))


@row("upscale")
def upscale(p: int = 48, h: int = 720, w: int = 1280) -> Case:
    x, y = floats(1, p, h, w), zeros(1, p, 2 * h, 2 * w)
    return Case((p, h, w, 2 * h, 2 * w, x, y), y,
                lambda: F.interpolate(x, (2 * h, 2 * w), mode="bilinear", align_corners=True),
                size(x, y))


@row("lattice_step")
def lattice_step(n: int = 4096) -> Case:
    a, b = torch.rand(9, n, n) + 1, zeros(9, n, n)
    sx, sy = [0, 1, 0, -1, 0, 1, -1, -1, 1], [0, 0, 1, 0, -1, 1, 1, -1, -1]
    shares = [4 / 9] + [1 / 9] * 4 + [1 / 36] * 4
    cx, cy, w = (torch.tensor(v).view(9, 1, 1) for v in (sx, sy, shares))

    def peer() -> Tensor:
        g = torch.stack([a[q].roll((sy[q], sx[q]), (0, 1)) for q in range(9)])
        d = g.sum(0)
        ux, uy = (cx * g).sum(0) / d, (cy * g).sum(0) / d
        along = cx * ux + cy * uy
        rest = w * d * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy))
        return g + 1.2 * (rest - g)
    return Case((n, n, 1.2, a, b), b, peer, size(a, b))


@row("wave25")
def wave25(n: int = 512) -> Case:
    w, speed, now, old = floats(5), floats(n, n, n), floats(n, n, n), floats(n, n, n)
    c = slice(4, -4)

    def peer() -> Tensor:
        bend = 3 * w[0] * now[c, c, c]
        for r in range(1, 5):
            for s in (slice(4 + r, n - 4 + r), slice(4 - r, n - 4 - r)):
                bend = bend + w[r] * (now[s, c, c] + now[c, s, c] + now[c, c, s])
        return 2 * now[c, c, c] - old[c, c, c] + speed[c, c, c] * bend
    return Case((n, w, speed, now, old), old[c, c, c], peer, 16 * (n - 8) ** 3)


@row("channel_moments")
def channel_moments(n: int = 256, c: int = 256, a: int = 3136) -> Case:
    x, m, s = floats(n, c, a), zeros(c), zeros(c)
    return Case((n, c, a, x, m, s), s, lambda: (x * x).mean((0, 2)), size(x))


@row("gather_rows", peer="eager")
def gather_rows(n: int = 131072, d: int = 1024, words: int = 500000) -> Case:
    ids, table, y = integers(0, words, n), floats(words, d), zeros(n, d)
    return Case((n, d, ids, table, y), y, lambda: F.embedding(ids, table), size(y, y))


@row("row_argmax")
def row_argmax(r: int = 8192, c: int = 32000) -> Case:
    x, y = floats(r, c), integers(0, 1, r)
    return Case((r, c, x, y), y, lambda: x.argmax(1), size(x))


@row("small_products")
def small_products(n: int = 8000000) -> Case:
    a, b, c = floats(n, 4, 4), floats(n, 4, 4), zeros(n, 4, 4)
    return Case((n, a, b, c), c, lambda: (a[:, :, :, None] * b[:, None]).sum(2), size(a, b, c))


@row("block_matvec")
def block_matvec(r: int = 128000, c: int = 4096) -> Case:
    w = integers(-128, 128, r, c // 32, 32, dtype=torch.int8)
    s, x, y = floats(r, c // 32), floats(c // 32, 32), zeros(r)
    return Case((r, c, w, s, x, y), y, lambda: ((w * x).sum(2) * s).sum(1), size(w, s))


@row("block_quantize")
def block_quantize(n: int = 6000000) -> Case:
    x, q, s = floats(n, 32), zeros(n, 32, dtype=torch.int8), zeros(n)
    return Case((n, x, q, s), q, lambda: (x * (127 / x.abs().amax(1, True))).round().char(),
                size(x, q, s))


@row("running_total", peer="eager")
def running_total(n: int = 200000003) -> Case:
    x, y = integers(-9, 10, n), integers(0, 1, n)
    return Case((n, x, y), y, lambda: x.cumsum(0, dtype=torch.int32), size(x, y))


@row("segment_add")
def segment_add(e: int = 2000000, d: int = 128, n: int = 50000) -> Case:
    to, m, y = integers(0, n, e), floats(e, d), zeros(n, d)
    return Case((e, d, to, m, y), y, lambda: y.index_add(0, to, m), size(m, y, y))


@row("cross_entropy")
def cross_entropy(r: int = 8192, c: int = 32000) -> Case:
    x, t, y = floats(r, c), integers(0, c, r), zeros(())
    return Case((r, c, x, t, y), y, lambda: F.cross_entropy(x, t.long()), size(x))


@row("move_particles", peer="untimed")
def move_particles(n: int = 12000000) -> Case:
    p = doubles(n, 7)
    return Case((n, 0.5, p), p[:, :2], lambda: p[:, :2] + 0.5 * p[:, 3:5], size(p, p))


@row("red_black", peer="untimed")
def red_black(n: int = 8192) -> Case:
    u, g, c = doubles(n, n), doubles(n, n), INNER

    def peer() -> Tensor:
        v, i = u.clone(), torch.arange(1, n - 1)
        for colour in range(2):
            new = 0.25 * (v[:-2, c] + v[2:, c] + v[c, :-2] + v[c, 2:] - g[c, c])
            v[c, c] = torch.where((i[:, None] + i + colour) % 2 == 1, new, v[c, c])
        return v
    return Case((n, u, g), u, peer, 2 * size(u, u, g))


@row("sparse_matvec", "skewed", peer="eager", skewed=True)
@row("sparse_matvec", "27 a row", peer="eager", skewed=False)
def sparse_matvec(skewed: bool, n: int = 3000000) -> Case:
    length = torch.full((n,), 27)
    if skewed:
        length = (3 / torch.rand(n).clamp(min=1e-6) ** 0.85).long().clamp(max=200000)
    start, owner = starts(length), torch.repeat_interleave(length)
    column = ((owner + 3 * (torch.arange(len(owner)) - start[owner])) % n).int()
    value, x, y = doubles(len(owner)), doubles(n), doubles(n)
    matrix = torch.sparse_csr_tensor(start, column, value, (n, n))
    return Case((n, start, column, value, x, y), y, lambda: matrix @ x,
                size(start, column, value, x, y))


@row("gravity", ceiling="peer")
def gravity(n: int = 32768) -> Case:
    b, y = floats(n, 4), zeros(n, 3)

    def peer() -> Tensor:
        dx, dy, dz = (b[None, :, i] - b[:, None, i] for i in range(3))
        s = b[None, :, 3] * torch.rsqrt(dx * dx + dy * dy + dz * dz + 0.01) ** 3
        return torch.stack([(g * s).sum(1) for g in (dx, dy, dz)], 1)
    return Case((n, b, y), y, peer, 0)


@row("fir", "128 taps", ceiling="float", peer="eager")
def fir(n: int = 50000000, k: int = 128) -> Case:
    x, h, y = floats(n + k - 1), floats(k), zeros(n)
    return Case((n, k, x, h, y), y, lambda: F.conv1d(x[None, None], h[None, None])[0, 0], 0, n * k)


@row("strided_scale", "by columns")
def strided_scale(n: int = 2048) -> Case:
    x, y = floats(n, n), zeros(n, n)
    return Case((n, n, 1, n, x, y), y, lambda: 2 * x, size(x, y))


@row("padded_conv", ceiling="float", peer="eager")
def padded_conv(n: int = 64, i: int = 128, o: int = 256, s: int = 56) -> Case:
    x, w, y = floats(n, i, s, s), floats(o, i, 3, 3), zeros(n, o, s // 2, s // 2)
    return Case((n, i, o, s, 3, 2, 1, x, w, y), y, lambda: F.conv2d(x, w, stride=2, padding=1), 0,
                y.numel() * i * 9)
