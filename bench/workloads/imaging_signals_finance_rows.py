"""A round of loops from imaging, signals and finance."""

import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, doubles, floats, integers, octets, size, starts


@row("blur_rows", "RGB, radius 3")
def blur_rows(h: int = 9000, w: int = 12001, r: int = 3) -> Case:
    x, y, k = octets(h, w, 3), octets(h, w, 3), floats(2 * r + 1).softmax(0)
    reflected = w - 1 - (w - 1 - torch.arange(-r, w + r).abs()).abs()

    def peer() -> Tensor:
        p = x[:, reflected]
        return torch.add(sum(k[i] * p[:, i:i + w] for i in range(2 * r + 1)), 0.5).byte()
    return Case((x, y, w, h, 3, k, r), y, peer, size(x, y))


@row("despeckle")
def despeckle(h: int = 14000, w: int = 20003) -> Case:
    x, y = octets(h, w), octets(h, w)

    def middle(a: Tensor, b: Tensor, c: Tensor) -> Tensor:
        return a.minimum(b).maximum(a.maximum(b).minimum(c))

    def peer() -> Tensor:
        a, b, c = x[:-2], x[1:-1], x[2:]
        low, mid, high = a.minimum(b).minimum(c), middle(a, b, c), a.maximum(b).maximum(c)
        return middle(low[:, :-2].maximum(low[:, 1:-1]).maximum(low[:, 2:]),
                      middle(mid[:, :-2], mid[:, 1:-1], mid[:, 2:]),
                      high[:, :-2].minimum(high[:, 1:-1]).minimum(high[:, 2:]))
    return Case((x, y, w, h), y[INNER, INNER], peer, size(x, y))


@row("demosaic")
def demosaic(h: int = 8736, w: int = 11648) -> Case:
    x, y = integers(0, 4096, h, w, dtype=torch.int16), zeros(h, w, 3, dtype=torch.int16)
    odd = torch.arange(1, h - 1)[:, None] % 2 == 1
    green = odd != (torch.arange(1, w - 1) % 2 == 1)

    def peer() -> Tensor:
        own, across, down = x[1:-1, 1:-1], x[1:-1, :-2] + x[1:-1, 2:], x[:-2, 1:-1] + x[2:, 1:-1]
        corners = (x[:-2, :-2] + x[:-2, 2:] + x[2:, :-2] + x[2:, 2:]) >> 2
        return torch.stack([
            torch.where(green, torch.where(odd, down, across) >> 1, torch.where(odd, corners, own)),
            torch.where(green, own, (across + down) >> 2),
            torch.where(green, torch.where(odd, across, down) >> 1, torch.where(odd, own, corners)),
        ], -1)
    return Case((h, w, x, y), y[INNER, INNER], peer, size(x, y))


@row("composite_over")
def composite_over(n: int = 7680 * 4320 * 3) -> Case:
    canvas, layer, is_alpha = octets(n, 4), octets(n, 4), torch.arange(4) == 3

    def peer() -> Tensor:
        a = layer[:, 3:].int()
        return ((layer.masked_fill(is_alpha, 255) * a + canvas * (255 - a) + 127) // 255).byte()
    return Case((canvas, layer, n), canvas, peer, size(canvas, canvas, layer))


@row("warp_affine")
def warp_affine(n: int = 120, h: int = 720, w: int = 1280) -> Case:
    x, y = torch.rand(n, 1, h, w), zeros(n, 1, h, w)
    maps = torch.eye(2, 3) + floats(n, 2, 3) * torch.tensor([0.03, 0.03, 8])

    def peer() -> Tensor:
        m = maps[:, None, None]
        at = m[..., 0] * torch.arange(w)[:, None] + m[..., 1] * torch.arange(h)[:, None, None]
        grid = (at + m[..., 2]) * torch.tensor([2 / (w - 1), 2 / (h - 1)]) - 1
        return F.grid_sample(x, grid, align_corners=True)
    return Case((n, h, w, maps, x, y), y, peer, size(x, y))


@row("dilate", "5x5")
def dilate(h: int = 12000, w: int = 16000, r: int = 2) -> Case:
    x, y = octets(h, w), octets(h, w)
    return Case((h, w, r, x, y), y,
                lambda: F.max_pool2d(x[None].half(), 2 * r + 1, 1, r)[0].byte(), size(x, y))


@row("integral_image")
def integral_image(n: int = 64, h: int = 1080, w: int = 1920) -> Case:
    x, y = octets(n, h, w), integers(0, 1, n, h, w)
    return Case((x, y, n, h, w), y,
                lambda: x.cumsum(2, dtype=torch.int32).cumsum(1, dtype=torch.int32), size(x, y))


@row("bilateral", "7x7", ceiling="peer")
def bilateral(h: int = 4000, w: int = 6000, r: int = 3) -> Case:
    x, y = torch.rand(h, w), zeros(h, w)

    def peer() -> Tensor:
        far = F.pad(x, (r,) * 4, value=1e3)  # So unlike any pixel that its weight is zero.
        total, norm = torch.zeros_like(x), torch.zeros_like(x)
        for i in range(2 * r + 1):
            for j in range(2 * r + 1):
                v = far[i:i + h, j:j + w]
                weight = torch.exp(-0.125 * ((i - r) ** 2 + (j - r) ** 2) - 8 * (v - x) ** 2)
                total, norm = total + weight * v, norm + weight
        return total / norm
    return Case((x, y, w, h, r, 2.0, 0.25), y, peer, size(x, y))


@row("pyramid_down")
def pyramid_down(h: int = 11001, w: int = 15001) -> Case:
    x, y = floats(1, 1, h, w), zeros(1, 1, (h + 1) // 2, (w + 1) // 2)
    taps = torch.tensor([1, 4, 6, 4, 1]) / 16
    kernel = torch.outer(taps, taps)[None, None]
    return Case((x, w, h, y), y, lambda: F.conv2d(F.pad(x, (2,) * 4, "replicate"), kernel, None, 2),
                size(x, y))


@row("biquad_bank", peer="untimed")
def biquad_bank(channels: int = 98304, n: int = 1024) -> Case:
    q, x, y = floats(channels, 5) * 0.45, floats(channels, n), zeros(channels, n)

    def peer() -> Tensor:
        b0, b1, b2, a1, a2 = q.t().contiguous()
        z1, z2, out = zeros(channels), zeros(channels), []
        for sample in x.t().contiguous():
            out.append(v := z1.addcmul(b0, sample))
            z1 = z2.addcmul(b1, sample).addcmul(a1, v, value=-1)
            z2 = (b2 * sample).addcmul(a2, v, value=-1)
        return torch.stack(out).t()
    return Case((q, x, y, channels, n), y, peer, size(x, y))


@row("decimate_iq", "48 taps, by 8")
def decimate_iq(n: int = 20000003, factor: int = 8, taps: int = 48) -> Case:
    x = integers(-2048, 2048, (n - 1) * factor + taps, 2, dtype=torch.int16)
    h, y = floats(taps), zeros(n, 2)
    return Case((x, n, factor, h, taps, y), y,
                lambda: (x.unfold(0, taps, factor) * h).sum(2) / 32768, size(x, y))


@row("fft_stage", "64 of 4096")
def fft_stage(batch: int = 16384, log_n: int = 12, length: int = 64) -> Case:
    n = 1 << log_n
    x = floats(batch, n // length, 2, length // 2, 2)
    angle = torch.arange(n // 2) * (-2 * math.pi / n)
    twiddle = torch.stack([angle.cos(), angle.sin()], 1)

    def peer() -> Tensor:
        (c, s), u, (re, im) = twiddle[::n // length].t(), x[:, :, 0], x[:, :, 1].unbind(-1)
        v = torch.stack([re * c - im * s, re * s + im * c], -1)
        return torch.stack([u + v, u - v], 2)
    return Case((x, twiddle, batch, n, length), x, peer, size(x, x))


@row("window_frames")
def window_frames(n: int = 360001) -> Case:
    x, w, y = floats((n - 1) * 160 + 400), torch.hann_window(400), floats(n, 512)
    return Case((x, n, 160, w, 400, 512, y), y, lambda: F.pad(x.unfold(0, 400, 160) * w, (0, 112)),
                size(x, y))


@row("welch_average")
def welch_average(segments: int = 60000, bins: int = 2049) -> Case:
    x, y = floats(segments, bins, 2), zeros(bins)
    return Case((segments, bins, x, y), y, lambda: 10 * (x * x).sum(2).mean(0).log10(), size(x))


@row("autocorrelate", "order 16")
def autocorrelate(frames: int = 500000, n: int = 320, order: int = 16) -> Case:
    x, y = floats(frames, n), zeros(frames, order + 1)

    def peer() -> Tensor:
        return torch.stack([(x[:, lag:] * x[:, :n - lag]).sum(1) for lag in range(order + 1)], 1)
    return Case((x, frames, n, order, y), y, peer, size(x, y))


@row("cfar_detect")
def cfar_detect(h: int = 32768, w: int = 4096, guard: int = 2, train: int = 8) -> Case:
    # Whole numbers keep the sums exact, so that no detection hangs on their order.
    x, hit = integers(0, 1000, h, w).float(), zeros(h, w, dtype=torch.bool)
    reach = guard + train

    def peer() -> Tensor:
        side = F.avg_pool1d(x, train, 1)
        noise = side[:, :w - 2 * reach] + side[:, reach + guard + 1:]
        return x[:, reach:-reach] > 0.75 * noise
    return Case((h, w, x, guard, train, 1.5, hit), hit[:, reach:-reach], peer, size(x, hit))


@row("delay_and_sum", ceiling="float")
def delay_and_sum(beams: int = 121, sensors: int = 64, n: int = 480000, most: int = 400) -> Case:
    x, shade, y = floats(sensors, n + most), torch.hamming_window(sensors), zeros(beams, n)
    steering = torch.linspace(-1, 1, beams)[:, None] * torch.linspace(-1, 1, sensors)
    delay = ((steering + 1) * (most / 2)).int()

    def peer() -> Tensor:
        total = zeros(beams, n)
        for s in range(sensors):
            total = total + shade[s] * x[s].unfold(0, n, 1)[delay[:, s]]
        return total
    return Case((beams, sensors, n, n + most, x, delay, shade, y), y, peer, size(x, y),
                beams * sensors * n)


@row("black_scholes", ceiling="peer")
def black_scholes(n: int = 25000001, rate: float = 0.03) -> Case:
    s, k = doubles(n, low=50, high=150), doubles(n, low=50, high=150)
    t, vol, y = doubles(n, low=0.1, high=3), doubles(n, low=0.1, high=0.6), doubles(2, n)

    def peer() -> Tensor:
        sd, pv = vol * t.sqrt(), k * torch.exp(-rate * t)
        d1 = ((s / k).log() + rate * t) / sd + 0.5 * sd
        call = s * torch.special.ndtr(d1) - pv * torch.special.ndtr(d1 - sd)
        return torch.stack([call, call - s + pv])
    return Case((n, s, k, t, vol, rate, y[0], y[1]), y, peer, size(s, k, t, vol, y))


@row("asian_option")
def asian_option(paths: int = 1000000, steps: int = 252) -> Case:
    z, price = torch.randn(paths, steps), zeros((), dtype=torch.float64)

    def peer() -> Tensor:
        s = 100 * ((0.05 - 0.02) / steps + 0.2 / math.sqrt(steps) * z).cumsum(1).exp()
        return math.exp(-0.05) * (s.mean(1) - 95).relu().double().mean()
    return Case((paths, steps, z, 100.0, 95.0, 0.05, 0.2, 1.0, price), price, peer, size(z))


@row("american_put", ceiling="float", peer="eager")
def american_put(n: int = 300000, rate: float = 0.04) -> Case:
    book = torch.tensor([80, 80, 0.25, 0.15]) + torch.rand(n, 4) * torch.tensor([40, 40, 2, 0.4])
    price, steps = zeros(n), 128

    def peer() -> Tensor:
        spot, strike, years, vol = book.t().contiguous()
        u, disc = torch.exp(vol * (years / steps).sqrt()), torch.exp(-rate * years / steps)
        p = (1 / disc - 1 / u) / (u - 1 / u)
        gain = strike - spot * u ** torch.arange(-steps, steps + 1)[:, None]
        value = gain[::2].relu()
        for i in range(1, steps + 1):
            value = (disc * value[:-1].lerp(value[1:], p)).maximum(gain[i:-i:2])
        return value[0]
    # A node takes two products for its value and one for its price, a difference and a maximum.
    return Case((book, n, rate, price), price, peer, 0, n * 5 * steps * (steps + 1) // 2)


@row("rolling_zscore", "20 bars")
def rolling_zscore(assets: int = 5000, n: int = 9751, window: int = 20) -> Case:
    x, z = doubles(assets, n, low=90, high=110), doubles(assets, n)

    def peer() -> Tensor:
        deviation, mean = torch.std_mean(x.unfold(1, window, 1), 2)
        return (x[:, window - 1:] - mean) / deviation
    return Case((x, z, assets, n, window), z[:, window - 1:], peer, size(x, z))


@row("return_covariance", ceiling="double", peer="eager")
def return_covariance(days: int = 2520, assets: int = 3001) -> Case:
    x, y = doubles(days, assets), doubles(assets, assets)
    return Case((days, assets, x, x.mean(0), y), y, lambda: torch.cov(x.t()), size(x, y),
                days * assets * (assets + 1) // 2)


@row("max_drawdown")
def max_drawdown(curves: int = 200000, days: int = 1261) -> Case:
    x, y = (0.02 * floats(curves, days)).cumsum(1).exp(), zeros(curves)
    return Case((curves, days, x, y), y, lambda: (1 - x / x.cummax(1).values).amax(1), size(x))


@row("ewma_variance", peer="untimed")
def ewma_variance(days: int = 756, n: int = 100003) -> Case:
    x, y = doubles(days, n), doubles(days, n)

    def peer() -> Tensor:
        v = x * x
        for t in range(1, days):
            v[t].lerp_(v[t - 1], 0.94)
        return v
    return Case((days, n, 0.94, x, y), y, peer, size(x, y))


@row("discount_cashflows")
def discount_cashflows(n: int = 1500000, curves: int = 12, pillars: int = 366) -> Case:
    length = integers(1, 81, n).long()
    first, trade = starts(length), torch.repeat_interleave(length)
    flows, npv = doubles(len(trade), 2), doubles(n)
    df = doubles(curves, pillars, low=0.3)
    amount, (day, curve) = flows[:, 0], flows.view(torch.int32).t()[2:]
    day[:] = (integers(0, 91, n)[trade] + 91 * (torch.arange(len(trade)) - first[trade])) % (
        30 * (pillars - 1))
    curve[:] = integers(0, curves, n)[trade]

    def peer() -> Tensor:
        factor = df[curve, day // 30].lerp(df[curve, day // 30 + 1], (day % 30).double() / 30)
        return torch.zeros_like(npv).index_add(0, trade, amount * factor)
    return Case((n, first, flows, df, pillars, npv), npv, peer, size(first, flows, npv))
