"""A round of loops from the training of networks, audio, and medical imaging and tomography."""

import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, doubles, floats, integers, octets, size, starts

IMA_STEPS = [
    7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66,
    73, 80, 88, 97, 107, 118, 130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408,
    449, 494, 544, 598, 658, 724, 796, 876, 963, 1060, 1166, 1282, 1411, 1552, 1707, 1878, 2066,
    2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484, 7132, 7845, 8630,
    9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794,
    32767]


def centred(n: int) -> Tensor:
    """The coordinates of n cells, from their middle."""
    return torch.arange(n) - (n - 1) / 2


def ellipsoid(nz: int, ny: int, nx: int) -> Tensor:
    """Marks the cells of the largest one that fits in the volume."""
    z, y, x = ((2 * centred(n) / n) ** 2 for n in (nz, ny, nx))
    return z[:, None, None] + y[:, None] + x < 1


@row("layernorm_backward")
def layernorm_backward(batch: int = 96, steps: int = 1024, width: int = 768) -> Case:
    n = batch * steps
    x, dy, weight = floats(n, width) + floats(n, 1), floats(n, width), floats(width, low=0.5)
    mean, rstd = x.mean(1, keepdim=True), x.var(1, correction=0, keepdim=True).rsqrt()
    grads = floats(n + 2, width)  # Those of the input, the weight and the bias.

    def peer() -> Tensor:
        normal, g = (x - mean) * rstd, dy * weight
        dx = (g - g.mean(1, keepdim=True) - normal * (g * normal).mean(1, keepdim=True)) * rstd
        return torch.cat([dx, grads[n:] + torch.stack([(normal * dy).sum(0), dy.sum(0)])])
    return Case((grads[:n], grads[n], grads[n + 1], dy, x, weight, mean, rstd, batch, steps, width),
                grads, peer, size(x, dy, grads, mean, rstd))


@row("swiglu_backward")
def swiglu_backward(tokens: int = 8192, hidden: int = 11008) -> Case:
    x, dy = floats(tokens, 2 * hidden, low=-4, high=4).bfloat16(), floats(tokens, hidden).bfloat16()
    dx = torch.zeros_like(x)

    def peer() -> Tensor:
        gate, up, d = x[:, :hidden].float(), x[:, hidden:].float(), dy.float()
        s = gate.sigmoid()
        return torch.cat([(d * up * s * (1 + gate * (1 - s))).bfloat16(),
                          (d * gate * s).bfloat16()], 1)
    return Case((tokens, hidden, x, dy, dx), dx, peer, size(x, dy, dx))


@row("embedding_backward")
def embedding_backward(n: int = 262144, dim: int = 768, words: int = 50257) -> Case:
    ids = (words ** torch.rand(n) - 1).int().clamp(0, words - 1)  # Zipf's law; 0 is padding.
    dy, table, real = floats(n, dim), floats(words, dim), ids != 0
    return Case((n, dim, ids, 0, 2.0, dy, table), table,
                lambda: table.index_add(0, ids, 2 * dy * real[:, None]),
                size(ids) + 4 * dim * (int(real.sum()) + 2 * len(ids[real].unique())))


@row("maxpool_backward")
def maxpool_backward(batch: int = 192, channels: int = 64, side: int = 112) -> Case:
    dx, half = floats(batch, channels, side, side), side // 2
    where = F.max_pool2d(dx, 3, 2, 1, return_indices=True)[1].flatten(2)
    dy, argmax, flat = floats(batch, channels, half * half), where.int(), dx.flatten(2)
    return Case((batch, channels, side, side, half, half, dy, argmax, dx), flat,
                lambda: torch.zeros_like(flat).scatter_add_(2, where, dy), size(dy, argmax, dx))


@row("focal_loss", ceiling="peer")
def focal_loss(anchors: int = 16 * 49104, classes: int = 90) -> Case:
    x, loss, lot = floats(anchors, classes, low=-7, high=1), zeros(anchors), torch.rand(anchors)
    labels = (integers(1, classes + 1, anchors) * (lot < 0.02)).masked_fill(lot > 0.97, -1)

    def peer() -> Tensor:
        hit = labels[:, None] == torch.arange(1, classes + 1)
        wrong = torch.where(hit, -x, x)
        each = torch.where(hit, 0.25, 0.75) * wrong.sigmoid() ** 1.5 * F.softplus(wrong)
        return each.sum(1) * (labels >= 0)
    return Case((anchors, classes, x, labels, 0.25, 1.5, loss), loss, peer, size(x, labels, loss))


@row("lars_step", peer="untimed")
def lars_step(blocks: int = 12, d: int = 768) -> Case:
    counts = [d, d, 3 * d * d, 3 * d, d * d, d, d, d, 4 * d * d, 4 * d, 4 * d * d, d] * blocks
    lengths, n = torch.tensor(counts), sum(counts)
    spans = torch.stack([starts(lengths)[:-1].long(), lengths], 1)
    w, v = floats(n), floats(n) * 1e-3
    g = floats(n) * floats(len(counts), low=0.05).repeat_interleave(lengths)

    def peer() -> Tensor:
        return 0.9 * v + torch.cat([
            2e-3 * a.norm() / (b.norm() + 0.01 * a.norm()) * (b + 0.01 * a)
            for a, b in zip(w.split(counts), g.split(counts))])
    # A tensor and its gradient fit in the cache between the norms and the update.
    return Case((len(counts), spans, w, g, v, 2.0, 0.9, 0.01, 1e-3), v, peer, size(w, w, g, v, v))


@row("conv_weight_grad", ceiling="float", peer="eager")
def conv_weight_grad(n: int = 64, c: int = 128, side: int = 28) -> Case:
    x, dy, dw = floats(n, c, side, side), floats(n, c, side, side), zeros(c, c, 3, 3)
    return Case((n, c, c, side, side, x, dy, dw), dw,
                lambda: torch.nn.grad.conv2d_weight(x, dw.shape, dy, padding=1),
                size(x, dy, dw), n * c * c * (3 * side - 2) ** 2)


@row("adafactor_moments")
def adafactor_moments(m: int = 28672, n: int = 8192) -> Case:
    g = floats(m, n).mul_(floats(m, 1, low=0.5, high=2)).mul_(floats(n, low=0.5, high=2))
    moments = floats(m + n, low=0)

    def peer() -> Tensor:
        square = g * g + 1e-30
        return 0.8 * moments + 0.2 * torch.cat([square.mean(1), square.mean(0)])
    return Case((m, n, g, 0.8, 1e-30, moments[:m], moments[m:]), moments, peer, size(g))


@row("ctc_forward", ceiling="peer", peer="eager")
def ctc_forward(batch: int = 512, steps: int = 400, letters: int = 32, most: int = 100) -> Case:
    scores = (3 * floats(steps, batch, letters)).log_softmax(2)
    labels = integers(1, letters, batch, most)
    heard, said = integers(3 * most, steps + 1, batch), integers(most // 2, most + 1, batch)
    alphas, loss = zeros(batch, steps, 2 * most + 1), zeros(batch)
    targets, inputs, outputs = labels.long(), tuple(heard.tolist()), tuple(said.tolist())
    return Case((batch, steps, letters, most, scores, labels, heard, said, alphas, loss), loss,
                lambda: F.ctc_loss(scores, targets, inputs, outputs, reduction="none"), 0)


@row("log_mel", peer="untimed")
def log_mel(frames: int = 360001, bins: int = 513, mels: int = 80) -> Case:
    hertz = 700 * torch.linspace(0, math.log1p(8000 / 700), mels + 2).expm1()
    edge, k = (hertz * (bins - 1) / 8000)[:, None], torch.arange(bins)
    low, top, high = edge[:-2], edge[1:-1], edge[2:]
    filters = ((k - low) / (top - low)).minimum((high - k) / (high - top)).relu()
    first, last = low.ceil().int(), high.int().clamp(max=bins - 1)
    power, y = floats(frames, bins, low=0.01), zeros(frames, mels)
    return Case((frames, bins, mels, power, filters, first, last, y), y,
                lambda: (power @ filters.t()).clamp(min=1e-10).log10(), size(power, y))


@row("resample_stereo", ceiling="float", peer="untimed")
def resample_stereo(n: int = 48000 * 900, up: int = 160, down: int = 147, taps: int = 48) -> Case:
    x = integers(-20000, 20000, n * down // up + taps, 2, dtype=torch.int16)
    t = torch.arange(taps) - (taps // 2 - 1) - torch.arange(up)[:, None] / up
    bank, y = t.sinc() * (math.pi * t / taps).cos() ** 2, zeros(n, 2, dtype=torch.int16)

    def peer() -> Tensor:
        place, total = torch.arange(n) * down, zeros(n, 2)
        first, phase = place // up, place % up
        for k in range(taps):
            total += bank[:, k][phase][:, None] * x[first + k]
        return total.round().clamp(-32768, 32767)
    return Case((x, y, n, up, down, bank, taps), y, peer, size(x, y), 2 * taps * n)


@row("overlap_add")
def overlap_add(clips: int = 96, frames: int = 1876, hop: int = 256) -> Case:
    x, y = floats(clips, frames, 4, hop), floats(clips, frames + 3, hop)
    window = ((torch.arange(4 * hop) * (math.pi / (4 * hop))).sin() ** 2 / 1.5).view(4, hop)

    def peer() -> Tensor:
        a, b, c, d = (F.pad(x[:, :, k] * window[k], (0, 0, k, 3 - k)) for k in range(4))
        return a + b + c + d
    return Case((clips, frames, 4 * hop, hop, x, window, y), y, peer, size(x, y))


@row("yin_difference", ceiling="double", peer="untimed")
def yin_difference(frames: int = 10001, hop: int = 256, window: int = 1024,
                   lags: int = 400) -> Case:
    n = (frames - 1) * hop + window + lags
    x, y = (torch.arange(n).double() / 23).sin() + 0.3 * doubles(n), doubles(frames, lags)

    def peer() -> Tensor:
        cut = x.unfold(0, window + lags, hop)
        d = torch.stack([((cut[:, :window] - cut[:, lag:lag + window]) ** 2).sum(1)
                         for lag in range(1, lags)], 1)
        return F.pad(d * torch.arange(1, lags) / d.cumsum(1), (1, 0), value=1.0)
    # A pair of samples takes a subtraction and an FMA.
    return Case((x, frames, hop, window, lags, y), y, peer, size(x, y),
                2 * frames * window * (lags - 1))


@row("mix_tracks", peer="untimed")
def mix_tracks(tracks: int = 32, n: int = 48000 * 240 + 17) -> Case:
    pcm, gain, y = octets(tracks, n, 3), floats(tracks, 2, low=0), zeros(n, 2)
    muted = [int(t % 11 == 5) for t in range(tracks)]
    strips = torch.cat([gain.view(torch.int32), torch.tensor(muted).int()[:, None]], 1)

    def peer() -> Tensor:
        total = zeros(n, 2)
        for t in range(tracks):
            if not muted[t]:
                low, middle, high = pcm[t].int().unbind(1)
                sample = low + 256 * middle + 65536 * ((high ^ 128) - 128)
                total += gain[t] * (sample / 2 ** 23)[:, None]
        return 0.25 * total
    return Case((pcm, strips, tracks, n, 0.25, y), y, peer, size(y) + 3 * n * muted.count(0))


@row("compress_clips", peer="untimed")
def compress_clips(clips: int = 20000, n: int = 8000) -> Case:
    x = floats(clips, n) * (torch.arange(n) / 300 + 3 * floats(clips, 1)).sin()
    y = zeros(clips, n)

    def peer() -> Tensor:
        level, now, history = x.abs(), zeros(clips), zeros(clips, n)
        for i in range(n):
            gap = level[:, i] - now
            now = now + torch.where(gap > 0, 0.1 * gap, 0.005 * gap)
            history[:, i] = now
        history.clamp_(min=0.3)
        return x * (0.225 / history + 0.25)
    return Case((clips, n, x, y, 0.1, 0.005, 0.3, 0.25), y, peer, size(x, y))


@row("modal_synth", ceiling="peer")
def modal_synth(notes: int = 176, each: int = 60, n: int = 24000) -> Case:
    k = torch.arange(1, each + 1)
    modes = torch.stack([floats(notes, 1, low=55, high=220) * k, floats(notes, each, low=0.5) / k,
                         3 * floats(notes, each), floats(notes, 1, low=2, high=6) + 0.3 * k], 2)
    y = zeros(notes, n)

    def peer() -> Tensor:
        hertz, height, phase, damping = modes[..., None].unbind(2)
        t = torch.arange(n) / 48000
        return (height * (-damping * t).exp() * (2 * math.pi * hertz * t + phase).sin()).sum(1)
    return Case((notes, each, n, 48000.0, modes, y), y, peer, 0)


@row("adpcm_decode", peer="untimed")
def adpcm_decode(blocks: int = 400003) -> Case:
    # Mostly small codes, so that the step neither dies out nor stays at its limit.
    codes = (7.99 * torch.rand(blocks, 504) ** 4).byte() | (octets(blocks, 504) & 8)
    data = torch.cat([octets(blocks, 4), codes[:, ::2] + 16 * codes[:, 1::2]], 1)
    data[:, 2] %= 60
    y = zeros(blocks, 505, dtype=torch.int16)

    def peer() -> Tensor:
        steps, moves = torch.tensor(IMA_STEPS), torch.tensor([-1, -1, -1, -1, 2, 4, 6, 8])
        sample = data[:, 0].long() + 256 * ((data[:, 1].long() ^ 128) - 128)
        index, samples = data[:, 2].long(), [sample.short()]
        for i in range(504):
            code = codes[:, i].long()
            change = (2 * (code & 7) + 1) * steps[index] // 8
            sample = (sample + torch.where(code > 7, -change, change)).clamp(-32768, 32767)
            index = (index + moves[code & 7]).clamp(0, 88)
            samples.append(sample.short())
        return torch.stack(samples, 1)
    return Case((data, blocks, y), y, peer, size(data, y))


@row("fdk_backproject", ceiling="float", peer="untimed")
def fdk_backproject(views: int = 180, nu: int = 480, nv: int = 240, n: int = 256,
                    nz: int = 128) -> Case:
    images, volume, matrices = zeros(views, nv, nu), floats(nz, n, n), zeros(views, 3, 4)
    images[:, INNER, INNER] = floats(views, nv - 2, nu - 2)  # No jump at the detector's edge.
    angle = torch.arange(views) * (2 * math.pi / views)
    matrices[:, 0, 0], matrices[:, 0, 1] = -1.4 * angle.sin(), 1.4 * angle.cos()
    matrices[:, 2, 0], matrices[:, 2, 1] = angle.cos() / 700, angle.sin() / 700
    matrices[:, 1, 2], matrices[:, 2, 3] = 1.4, 1.0
    matrices[:, 0] += (nu - 1) / 2 * matrices[:, 2]
    matrices[:, 1] += (nv - 1) / 2 * matrices[:, 2]

    def peer() -> Tensor:
        x, y, z = centred(n), centred(n)[:, None], centred(nz)[:, None, None]
        total = volume.clone()
        for image, matrix in zip(images, matrices):
            u, v, w = (m[0] * x + m[1] * y + m[2] * z + m[3] for m in matrix)
            grid = torch.stack([u / w * (2 / (nu - 1)), v / w * (2 / (nv - 1))], -1) - 1
            seen = F.grid_sample(image[None, None], grid.view(1, nz, -1, 2), align_corners=True)
            total += seen.view(nz, n, n) / (w * w)
        return total
    # An update takes about 20 operations, with its reciprocal and its interpolation.
    return Case((views, nu, nv, images, matrices, n, n, nz, volume), volume, peer,
                size(images, volume, volume), 20 * views * volume.numel())


@row("joseph_project", ceiling="float", peer="untimed")
def joseph_project(slices: int = 96, n: int = 256, angles: int = 180, bins: int = 288) -> Case:
    volume, y = floats(slices, n, n, low=-0.5), zeros(slices, angles, bins)
    theta = (torch.arange(angles) + 0.5) * (math.pi / angles)

    def peer() -> Tensor:
        t, along, views = centred(bins)[:, None], centred(n).expand(bins, n), []
        for angle in theta.tolist():
            c, s = math.cos(angle), math.sin(angle)
            xy = [(t - along * s) / c, along] if abs(c) >= abs(s) else [along, (t - along * c) / s]
            grid = torch.stack(xy, -1)[None] * (2 / (n - 1))
            seen = F.grid_sample(volume[None], grid, align_corners=True)[0]
            views.append(seen.sum(2) / max(abs(c), abs(s)))
        return torch.stack(views, 1)
    # A step takes about six operations: its position, floor, fraction, interpolation and sum.
    return Case((slices, n, volume, angles, theta, bins, y), y, peer, size(volume, y),
                6 * n * y.numel())


@row("make_sinograms")
def make_sinograms(views: int = 901, height: int = 128, width: int = 1280) -> Case:
    raw = integers(80, 30000, views, height, width, dtype=torch.int16)
    flat, dark = 30000 + 2000 * floats(height, width), 100 + 10 * floats(height, width)
    y = zeros(height, views, width)

    def peer() -> Tensor:
        passed = (raw.transpose(0, 1) - dark[:, None]) / (flat - dark)[:, None]
        return (-passed.clamp(min=1e-4).log()).contiguous()
    return Case((raw, flat, dark, views, height, width, y), y, peer, size(raw, flat, dark, y))


@row("combine_coils")
def combine_coils(n: int = 240 * 240 * 60, coils: int = 32) -> Case:
    images, maps, y = floats(coils, n, 2), floats(coils, n, 2), zeros(n, 2)

    def peer() -> Tensor:
        (a, b), (c, d) = images.unbind(2), maps.unbind(2)
        norm = 0.1 + (c * c + d * d).sum(0)
        return torch.stack([(a * c + b * d).sum(0) / norm, (b * c - a * d).sum(0) / norm], 1)
    return Case((n, coils, images, maps, 0.1, y), y, peer, size(images, maps, y))


@row("joint_histogram", peer="untimed")
def joint_histogram(nz: int = 400, side: int = 512) -> Case:
    body, tissue = ellipsoid(nz, side, side), torch.randn(nz, side, side)
    ct = torch.where(body, 40 + 200 * tissue, -1000 + 10 * tissue).short()
    noise = torch.randn(nz, side, side)
    mr = torch.where(body, 500 + 90 * tissue + 80 * noise, 15 * noise).abs()
    mr[:nz // 20] = -1
    counts = integers(0, 9, 64 * 64)

    def peer() -> Tensor:
        a, b = ((ct + 1024) / 32).int().clamp(0, 63), (mr / 16).int().clamp(0, 63)
        return torch.bincount((64 * a + b)[mr >= 0], minlength=64 * 64)
    return Case((ct.numel(), ct, mr, -1024.0, 32.0, 16.0, counts), counts, peer,
                size(ct[nz // 20:], mr))


@row("organ_uptake", peer="untimed")
def organ_uptake(nz: int = 640, side: int = 512, organs: int = 118) -> Case:
    at = torch.arange(side) // 37
    coarse = integers(1, organs, nz // 45 + 1, side // 37 + 1, side // 37 + 1, dtype=torch.uint8)
    labels = coarse[torch.arange(nz) // 45][:, at][:, :, at] * ellipsoid(nz, side, side)
    labels, suv = labels.contiguous(), floats(nz, side, side, low=0, high=3)
    stats = doubles(organs, 3)

    def peer() -> Tensor:
        inside = labels != 0
        which, value = labels[inside].int(), suv[inside].double()
        return torch.stack([torch.bincount(which, weight, organs) for weight in (
            torch.full_like(value, 0.5), value, value * value)], 1)
    return Case((side, side, nz, labels, suv, 0.5, organs, stats), stats, peer,
                size(labels) + 4 * int((labels != 0).sum()))


@row("fractional_anisotropy", peer="untimed")
def fractional_anisotropy(volumes: int = 108) -> Case:
    mask = ellipsoid(145, 174, 145).view(-1)
    n, way = len(mask), F.normalize(torch.randn(volumes, 3), dim=1)
    way[::6] = 0  # Volumes without diffusion weighting.
    x, y, z = way.t()
    design = torch.stack([-x * x, -y * y, -z * z, -2 * x * y, -2 * x * z, -2 * y * z,
                          torch.ones(volumes)], 1)
    inverse = torch.linalg.pinv(design.cpu()).to(design.device).contiguous()
    truth = torch.cat([floats(3, n, low=0.4, high=1.4), 0.2 * floats(3, n),
                       floats(1, n, low=6, high=8)])
    dwi, fa = (design @ truth).exp_().add_(floats(volumes, n, low=-9, high=9)), floats(n)

    def peer() -> Tensor:
        d = inverse @ dwi.clamp(min=1).log_()
        main, off = d[:3], 2 * (d[3:6] ** 2).sum(0)
        spread = ((main - main.mean(0)) ** 2).sum(0) + off
        return (1.5 * spread / ((main ** 2).sum(0) + off)).sqrt() * mask
    return Case((n, volumes, dwi, mask, inverse, fa), fa, peer,
                size(mask, fa) + 4 * volumes * int(mask.sum()))


@row("tv_dual_step")
def tv_dual_step(nx: int = 400, ny: int = 400, nz: int = 300) -> Case:
    u, p = floats(nz, ny, nx), 0.5 * floats(3, nz, ny, nx)

    def peer() -> Tensor:
        q = p + 0.3 * torch.stack([F.pad(u.diff(dim=2), (0, 1)), F.pad(u.diff(dim=1), (0, 0, 0, 1)),
                                   F.pad(u.diff(dim=0), (0, 0, 0, 0, 0, 1))])
        return q / ((q * q).sum(0).sqrt() / 0.7).clamp(min=1)
    return Case((u, *p, nx, ny, nz, 0.3, 0.7), p, peer, size(u, p, p))
