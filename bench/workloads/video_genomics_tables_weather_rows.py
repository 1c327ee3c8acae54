"""A round of loops from video coding, genomics, column databases and weather models."""

import itertools
import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, SECTOR, doubles, floats, integers, octets, size, starts

WIDTH, HEIGHT = 3840, 2160


def small(low: int, high: int, *shape: int) -> Tensor:
    """Bytes, excluding `high`."""
    return integers(low, high, *shape, dtype=torch.uint8)


def letters(text: str) -> Tensor:
    return torch.tensor(list(text.encode()), dtype=torch.uint8)


def base_codes(*shape: int) -> Tensor:
    """Indices into ACGTN, with one N in 500."""
    return integers(0, 4, *shape).masked_fill(torch.rand(shape) < 0.002, 4)


def touched(wanted: Tensor, width: int) -> int:
    """The bytes of those sectors of a column that hold a wanted value of `width` bytes."""
    each = SECTOR // width
    return SECTOR * int(wanted[:len(wanted) // each * each].view(-1, each).any(1).sum())


@row("motion_search", ceiling="float", peer="untimed")
def motion_search(reach: int = 16, weight: int = 4) -> Case:
    ref, side = small(0, 250, HEIGHT, WIDTH), 2 * reach + 1
    cur = ref.roll((3, -5), (0, 1)) + small(0, 3, HEIGHT, WIDTH)
    vectors = integers(0, 1, HEIGHT // 16, WIDTH // 16, 3)

    def peer() -> Tensor:
        padded, costs = F.pad(ref.int(), (reach,) * 4, value=100000), []
        for y, x in itertools.product(range(side), repeat=2):
            error = (padded[y:y + HEIGHT, x:x + WIDTH] - cur).abs()
            costs.append(error.reshape(HEIGHT // 16, 16, WIDTH // 16, 16).sum((1, 3))
                         + weight * (abs(x - reach) + abs(y - reach)))
        cost, best = torch.stack(costs).min(0)
        return torch.stack([best % side - reach, best // side - reach, cost], 2)
    # One instruction, at half the rate of an FMA, sums the differences of four bytes.
    return Case((cur, ref, WIDTH, HEIGHT, reach, weight, vectors), vectors, peer, size(cur, ref),
                WIDTH * HEIGHT * side * side // 2)


@row("transform_residual")
def transform_residual(frames: int = 16, qbits: int = 19) -> Case:
    h = frames * HEIGHT
    source, predicted = octets(h, WIDTH), octets(h, WIDTH)
    mf = torch.tensor([[8192, 5243, 8192, 5243], [5243, 3355, 5243, 3355]] * 2, dtype=torch.int32)
    levels = zeros(h // 4, WIDTH // 4, 4, 4, dtype=torch.int16)

    def butterfly(x: Tensor, axis: int) -> Tensor:
        a, b, c, d = x.unbind(axis)
        return torch.stack([a + b + c + d, 2 * (a - d) + b - c, a + d - b - c,
                            a - d - 2 * (b - c)], axis)

    def peer() -> Tensor:
        residual = (source.int() - predicted).view(h // 4, 4, WIDTH // 4, 4).transpose(1, 2)
        c = butterfly(butterfly(residual, 3), 2)
        return (c.sign() * ((c.abs() * mf + (1 << qbits) // 6) >> qbits)).short()
    return Case((levels, source, predicted, WIDTH, h, mf, qbits), levels, peer,
                size(levels, source, predicted))


@row("predict_luma", ceiling="float", peer="untimed")
def predict_luma(frames: int = 22, border: int = 32) -> Case:
    down, across = HEIGHT // 16, WIDTH // 16
    ref = octets(frames, HEIGHT + 2 * border, WIDTH + 2 * border)
    vectors = integers(-40, 41, frames, down, across, 2, dtype=torch.int16)
    y = zeros(frames, HEIGHT, WIDTH, dtype=torch.uint8)
    taps = torch.tensor([[0, 0, 0, 64, 0, 0, 0, 0], [-1, 4, -10, 58, 17, -5, 1, 0],
                         [-1, 4, -11, 40, 40, -11, 4, -1], [0, 1, -5, 17, 58, -10, 4, -1]]).int()

    def picture(p: int) -> Tensor:
        mx, my = vectors[p].long().unbind(2)
        span = torch.arange(23) + border - 3
        xs = (16 * torch.arange(across) + (mx >> 2))[..., None] + span
        ys = (16 * torch.arange(down)[:, None] + (my >> 2))[..., None] + span
        patch = ref[p][ys[..., :, None], xs[..., None, :]].int()
        wide = (patch.unfold(3, 8, 1) * taps[mx & 3][:, :, None, None]).sum(4, dtype=torch.int32)
        both = (wide.unfold(2, 8, 1) * taps[my & 3][:, :, None, None]).sum(4, dtype=torch.int32)
        return ((both + 2048) >> 12).clamp(0, 255).byte().transpose(1, 2).reshape(HEIGHT, WIDTH)
    # A block filters 23 lines across and 16 down, with eight taps.
    return Case((y, ref, vectors, frames, WIDTH, HEIGHT), y,
                lambda: torch.stack([picture(p) for p in range(frames)]), size(y, ref, vectors),
                frames * down * across * (23 + 16) * 16 * 8)


@row("deblock_edges", peer="untimed")
def deblock_edges(frames: int = 16) -> Case:
    h, blocks = frames * HEIGHT, WIDTH // 8
    plane = integers(0, 200, h, WIDTH, dtype=torch.int16)
    strength, qp = small(0, 3, h // 4, blocks), small(22, 46, h // 8, blocks)
    table = (2 ** ((torch.arange(54) - 12) / 6)).byte()

    def peer() -> Tensor:
        bs, q = strength.long().repeat_interleave(4, 0)[:, 1:], qp.long().repeat_interleave(8, 0)
        tc = table[((q[:, :-1] + q[:, 1:] + 1) >> 1) + 2 * (bs - 1)].short()
        after = plane.clone().view(h, blocks, 8)
        p1, p0, q0, q1 = after[:, :-1, 6], after[:, :-1, 7], after[:, 1:, 0], after[:, 1:, 1]
        delta = (9 * (q0 - p0) - 3 * (q1 - p1) + 8) >> 4
        delta = delta.minimum(tc).maximum(-tc) * ((bs > 0) & (delta.abs() < 10 * tc))
        p0.add_(delta).clamp_(0, 1023)
        q0.sub_(delta).clamp_(0, 1023)
        return after.view(h, WIDTH)
    # Nearly every sector holds a filtered sample.
    return Case((plane, WIDTH, h, strength, qp, table, 10), plane, peer,
                size(plane, plane, strength, qp))


@row("bgra_to_i420")
def bgra_to_i420(frames: int = 14) -> Case:
    h = frames * HEIGHT
    image, n = octets(h, WIDTH, 4), h * WIDTH
    planes = zeros(n * 3 // 2, dtype=torch.uint8)

    def mean(c: Tensor) -> Tensor:
        return (c[::2, ::2] + c[::2, 1::2] + c[1::2, ::2] + c[1::2, 1::2] + 2) >> 2

    def peer() -> Tensor:
        b, g, r = (image[..., c].int() for c in range(3))
        y = ((66 * r + 129 * g + 25 * b + 128) >> 8) + 16
        b, g, r = mean(b), mean(g), mean(r)
        u = ((112 * b - 74 * g - 38 * r + 128) >> 8) + 128
        v = ((112 * r - 94 * g - 18 * b + 128) >> 8) + 128
        return torch.cat([plane.byte().flatten() for plane in (y, u, v)])
    return Case((image, 4 * WIDTH, *planes.split([n, n // 4, n // 4]), WIDTH, h), planes, peer,
                size(image, planes))


@row("sao_statistics")
def sao_statistics(frames: int = 32) -> Case:
    h, c = frames * HEIGHT, INNER
    decoded = small(100, 116, h, WIDTH)
    original, stats = decoded + small(0, 9, h, WIDTH) - 3, integers(0, 1, h // 64, WIDTH // 64, 10)

    def total(x: Tensor) -> Tensor:
        return x.reshape(h // 64, 64, WIDTH // 64, 64).sum((1, 3), dtype=torch.int32)

    def peer() -> Tensor:
        r = decoded.short()
        edge = 2 + (r[c, c] - r[:-2, :-2]).sign() + (r[c, c] - r[2:, 2:]).sign()
        edge, error = F.pad(edge, (1, 1, 1, 1), value=5), original - r
        return torch.stack([total(error * (edge == k)) for k in range(5)]
                           + [total(edge == k) for k in range(5)], 2)
    return Case((original, decoded, WIDTH, h, 1, 1, stats), stats, peer,
                size(original, decoded, stats))


@row("count_kmers")
def count_kmers(n: int = 400009, length: int = 151, k: int = 13) -> Case:
    codes, windows = base_codes(n, length), length - k + 1
    reads, counts = letters("ACGTN")[codes], integers(0, 1, 4 ** k)

    def peer() -> Tensor:
        first = codes[:, :windows]
        forward, back, valid = torch.zeros_like(first), torch.zeros_like(first), first < 4
        for i in range(k):
            code = codes[:, i:i + windows]
            forward = forward * 4 + (code & 3)
            back = back + (3 - (code & 3)) * 4 ** i
            valid = valid & (code < 4)
        return counts.index_add(0, forward.minimum(back).flatten(), valid.int().flatten())
    return Case((reads, n, length, k, counts), counts, peer,
                size(reads) + SECTOR * int(n * windows * 0.998 ** k))


@row("smith_waterman", ceiling="float", peer="untimed")
def smith_waterman(n: int = 100003, short: int = 101, long: int = 140) -> Case:
    targets, score = small(0, 4, n, long), integers(0, 1, n)
    # Each read has a deletion, an insertion and some substitutions.
    source = torch.cat([targets[:, 15:50], targets[:, 53:85], small(0, 4, n, 2),
                        targets[:, 85:]], 1)[:, :short]
    queries = torch.where(torch.rand(n, short) < 0.05, small(0, 4, n, short), source).contiguous()

    def peer() -> Tensor:
        h, e, best, ramp = zeros(n, short), zeros(n, short), zeros(n), torch.arange(short)
        for i in range(long):
            e = (e - 1).maximum(h - 6)
            h = F.pad(h[:, :-1], (1, 0)) + torch.where(queries == targets[:, i, None], 2.0, -4.0)
            h = h.maximum(e).relu()
            # The best gap along the row is a running maximum.
            h = h.maximum(F.pad(((h + ramp).cummax(1).values - ramp - 6)[:, :-1], (1, 0)))
            best = best.maximum(h.amax(1))
        return best
    # A cell takes about eight operations, where an addition fuses with a maximum.
    return Case((n, short, long, queries, targets, 2, 4, 6, 1, score), score, peer,
                size(queries, targets), 8 * n * short * long)


@row("restore_strand")
def restore_strand(n: int = 750019) -> Case:
    length = integers(50, 251, n).long()
    start, read = starts(length), torch.repeat_interleave(length).int()
    total, flag = len(read), (1 + 16 * integers(0, 2, n)).short()
    bases, quality = letters("ACGTN")[base_codes(total)], small(2, 42, total)
    offset, y, partner = start.long(), small(0, 1, 2, total), small(0, 1, 256)
    partner[letters("ACGTN").long()] = letters("TGCAN")

    def peer() -> Tensor:
        at, backward = torch.arange(total, dtype=torch.int32), ((flag & 16) != 0)[read]
        source = torch.where(backward, (start[:-1] + start[1:] - 1)[read] - at, at)
        base = bases[source]
        return torch.stack([torch.where(backward, partner[base.int()], base), quality[source] + 33])
    return Case((n, offset, flag, bases, quality, y[0], y[1]), y, peer,
                size(offset, flag, bases, quality, y))


@row("genotype_counts")
def genotype_counts(variants: int = 24001, samples: int = 100003) -> Case:
    bed = octets(variants, (samples + 3) // 4) & octets(variants, 1)
    counts = integers(0, 1, variants, 4)

    def tally(code: int) -> Tensor:
        return torch.stack([
            (((bed[:, :(samples - s + 3) // 4] >> (2 * s)) & 3) == code).sum(1, dtype=torch.int32)
            for s in range(4)]).sum(0)
    return Case((bed, variants, samples, counts), counts,
                lambda: torch.stack([tally(code) for code in (0, 2, 3, 1)], 1), size(bed, counts))


@row("pileup_bases")
def pileup_bases(n: int = 1300021, most: int = 151, sites: int = 6000011) -> Case:
    position = integers(0, sites - most, n).sort().values
    length, mapq = integers(130, most + 1, n), integers(17, 61, n)
    records = torch.stack([position, length + (mapq << 16)], 1)
    along = torch.arange(most, dtype=torch.int32)
    bases = small(0, 4, sites)[position[:, None] + along]
    bases = torch.where(torch.rand(n, most) < 0.01, small(0, 5, n, most), bases)
    quality, depth = small(10, 42, n, most), integers(0, 1, sites, 4)

    def peer() -> Tensor:
        kept = (mapq[:, None] >= 20) & (along < length[:, None]) & (quality >= 13) & (bases < 4)
        cell = 4 * (position[:, None] + along) + (bases & 3)
        return depth.view(-1).index_add(0, cell.view(-1), kept.int().view(-1)).view(sites, 4)
    return Case((records, n, most, bases, quality, 20, 13, depth), depth, peer,
                size(records, depth, depth) + 2 * most * int((mapq >= 20).sum()))


@row("posterior_dosage", ceiling="peer")
def posterior_dosage(sites: int = 16001, samples: int = 2504) -> Case:
    likelihood, f = floats(sites, samples, 3, low=-3, high=0), floats(sites, 1, low=0.02, high=0.5)
    y = zeros(2, sites, samples)

    def peer() -> Tensor:
        a, b, c = (prior * 10.0 ** likelihood[..., g]
                   for g, prior in enumerate(((1 - f) * (1 - f), 2 * f * (1 - f), f * f)))
        total = a + b + c
        wrong = (1 - a.maximum(b).maximum(c) / total).clamp(min=1e-4)
        return torch.stack([(b + 2 * c) / total, -10 * wrong.log10()])
    return Case((sites, samples, likelihood, f, y[0], y[1]), y, peer, size(likelihood, y))


@row("forecast_revenue")
def forecast_revenue(n: int = 59986052) -> Case:
    date, discount = integers(8036, 10562, n), integers(0, 11, n).long()
    quantity, price = 100 * integers(1, 51, n).long(), integers(90000, 10500000, n).long()
    revenue = zeros((), dtype=torch.int64)

    def peer() -> Tensor:
        kept = (date >= 8766) & (date < 9131) & (discount >= 5) & (discount <= 7)
        return (price * discount * (kept & (quantity < 2400))).sum()
    # A column is needed only in the sectors where a row has passed the earlier tests.
    dated = (date >= 8766) & (date < 9131)
    discounted = dated & (discount >= 5) & (discount <= 7)
    moved = sum(touched(kept, 8) for kept in (dated, discounted, discounted & (quantity < 2400)))
    return Case((n, date, discount, quantity, price, 8766, 9131, 6, 2400, revenue), revenue, peer,
                size(date) + moved)


@row("pricing_summary")
def pricing_summary(n: int = 59986052, cutoff: int = 10471) -> Case:
    date, flag, status = integers(8036, 10562, n), small(0, 3, n), small(0, 2, n)
    status.masked_fill_(flag == 0, 0)
    quantity, price = integers(1, 51, n).double(), doubles(n, low=9, high=105)
    discount, tax, groups = doubles(n, low=0, high=0.1), doubles(n, low=0, high=0.08), doubles(6, 5)

    def peer() -> Tensor:
        group, net = torch.where(date <= cutoff, 2 * flag + status, 6), price * (1 - discount)
        columns = (quantity, price, net, net * (1 + tax), torch.ones_like(net))
        return torch.stack([(column * (group == g)).sum()
                            for g in range(6) for column in columns]).view(6, 5)
    return Case((n, cutoff, date, flag, status, quantity, price, discount, tax, groups), groups,
                peer, size(date, flag, status, quantity, price, discount, tax))


@row("select_between")
def select_between(n: int = 150000001) -> Case:
    values, octal = floats(n, low=0, high=100), (n + 7) // 8
    validity, chosen = octets(octal) | octets(octal) | octets(octal), integers(0, 1, n)
    bits = torch.arange(8).byte()

    def peer() -> Tensor:
        valid = ((validity[:, None] >> bits) & 1).view(-1)[:n] != 0
        return (valid & (values >= 20) & (values <= 45)).nonzero()[:, 0]
    found = chosen[:len(peer())]
    return Case((values, validity, n, 20.0, 45.0, chosen, integers(0, 1, 1)), found, peer,
                size(values, validity, found))


@row("probe_join", peer="untimed")
def probe_join(built: int = 15000000, n: int = 30000001, bits: int = 25) -> Case:
    # Keys are spread over all positive integers, and four probes in five have a partner.
    known = built * 5 // 4
    universe = (100 * torch.arange(known) + integers(0, 100, known))[torch.randperm(known)]
    home, source = (((universe[:built] * 2654435761) & 0xFFFFFFFF) >> (32 - bits)).sort()
    # Inserted in the order of their homes, keys take the first free slot. Any past the end go.
    slot = (home - torch.arange(built)).cummax(0).values + torch.arange(built)
    slot, source = slot[slot < (1 << bits)], source[slot < (1 << bits)]
    table, answer = integers(0, 1, 1 << bits, 2) - 1, integers(0, 1, known) - 1
    table[slot] = torch.stack([universe[source], source], 1).int()
    answer[source] = source.int()
    asked = integers(0, known, n)
    keys, partner = universe[asked].int(), integers(0, 1, n)
    return Case((table, bits, keys, n, partner), partner, lambda: answer[asked],
                size(keys, partner) + SECTOR * n)


@row("unpack_column")
def unpack_column(blocks: int = 800011) -> Case:
    width, base = integers(6, 18, blocks), integers(-1000, 1000, blocks)
    start, y = starts(4 * width), integers(0, 1, blocks, 128)
    words = octets(4 * (int(start[-1]) + 1)).view(torch.int32)
    headers, mask = torch.stack([base, start[:-1], width], 1), 2 ** width.long() - 1

    def peer() -> Tensor:
        bit = torch.arange(128, dtype=torch.int32) * width[:, None]
        at = start[:-1, None] + (bit >> 5)
        pair = (words[at].long() & 0xFFFFFFFF) | (words[at + 1].long() << 32)
        return base[:, None] + ((pair >> (bit & 31).long()) & mask[:, None]).int()
    return Case((headers, blocks, words, y), y, peer, size(headers, words, y))


@row("like_contains", peer="untimed")
def like_contains(n: int = 10000019, word: str = "bead") -> Case:
    start, m = starts(integers(19, 79, n)), len(word)
    total = int(start[-1])
    text, needle, y = small(97, 109, total), letters(word), zeros(n, dtype=torch.bool)

    def peer() -> Tensor:
        hit = text[:total - m + 1] == needle[0]
        for j in range(1, m):
            hit &= text[j:total - m + 1 + j] == needle[j]
        at = hit.nonzero().flatten()
        string = torch.searchsorted(start.long(), at, right=True) - 1
        return zeros(n).index_fill(0, string[at + m <= start[string + 1]], 1)
    return Case((n, start, text, needle, m, y), y, peer, size(start, text, y))


@row("limited_diffusion")
def limited_diffusion(nx: int = 804, ny: int = 604, nz: int = 80) -> Case:
    f, coeff, c = doubles(nz, ny, nx), doubles(nz, ny, nx, low=0.01, high=0.05), INNER
    # Waves under the noise give the limiter fluxes to drop.
    f += 8 * torch.outer((torch.arange(ny) / 3).sin(), (torch.arange(nx) / 3).cos())
    y, core = doubles(nz, ny, nx), slice(2, -2)

    def limited(flux: Tensor, slope: Tensor) -> Tensor:
        return torch.where(flux * slope > 0, 0, flux)

    def peer() -> Tensor:
        g = f[:, c, c]
        lap = 4 * g - (f[:, c, :-2] + f[:, c, 2:] + f[:, :-2, c] + f[:, 2:, c])
        fx = limited(lap[:, c].diff(dim=2), g[:, c].diff(dim=2))
        fy = limited(lap[:, :, c].diff(dim=1), g[:, :, c].diff(dim=1))
        return g[:, c, c] - coeff[:, core, core] * (fx.diff(dim=2) + fy.diff(dim=1))
    return Case((nx, ny, nz, f, coeff, y), y[:, core, core], peer, size(f, coeff, y))


@row("implicit_mixing", peer="untimed")
def implicit_mixing(n: int = 655362, levels: int = 90, dt: float = 120.0) -> Case:
    dz, kh = floats(levels, n, low=40, high=200), floats(levels - 1, n, low=0.1, high=60)
    q = floats(levels, n, low=0, high=0.02)

    def peer() -> Tensor:
        link = F.pad(2 * dt * kh / (dz[:-1] + dz[1:]), (0, 0, 1, 1))
        diagonal, x = dz + link[:-1] + link[1:], F.pad(dz * q, (0, 0, 0, 1))
        for k in range(1, levels):
            factor = link[k] / diagonal[k - 1]
            diagonal[k] -= factor * link[k]
            x[k] += factor * x[k - 1]
        for k in reversed(range(levels)):
            x[k] = (x[k] + link[k + 1] * x[k + 1]) / diagonal[k]
        return x[:levels]
    return Case((n, levels, dt, dz, kh, q), q, peer, size(dz, kh, q, q))


@row("saturation_adjust", ceiling="peer")
def saturation_adjust(cells: int = 327680, levels: int = 65, dt: float = 30.0) -> Case:
    n, heating = cells * levels, 2.501e6 / 1004.64
    p, temperature = doubles(n, low=5e4, high=1e5), doubles(n, low=255, high=300)

    def saturated(t: Tensor) -> Tensor:
        e = 611.2 * (17.67 * (t - 273.15) / (t - 29.65)).exp()
        return 0.622 * e / (p - 0.378 * e)
    vapour = saturated(temperature) * doubles(n, low=0.7, high=1.15)
    cloud, y = doubles(n, low=-1e-3, high=1e-3).relu(), doubles(3, n)

    def peer() -> Tensor:
        condensed = torch.zeros_like(p)
        for _ in range(4):
            t = temperature + heating * condensed
            qs = saturated(t)
            slope = qs * (17.67 * 243.5) / (t - 29.65) ** 2
            condensed = condensed + (vapour - condensed - qs) / (1 + heating * slope)
        rate = condensed.maximum(-cloud) / dt
        return torch.stack([heating * rate, -rate, rate])
    return Case((cells, levels, dt, p, temperature, vapour, cloud, *y), y, peer,
                size(p, temperature, vapour, cloud, y))


@row("to_pressure_levels")
def to_pressure_levels(n: int = 1440 * 721, levels: int = 60, targets: int = 37) -> Case:
    surface = 97000 + 5000 * (torch.arange(n) / 83).sin() + 200 * floats(n)
    p, field = torch.linspace(0.02, 0.998, levels)[:, None] * surface, floats(levels, n)
    wanted, y = torch.linspace(1000, 100000, targets), zeros(targets, n)

    def peer() -> Tensor:
        k = torch.searchsorted(p.t().contiguous(), wanted.repeat(n, 1)).t().clamp(1, levels - 1)
        up, down = p.gather(0, k - 1), p.gather(0, k)
        w = ((wanted[:, None] / up).log() / (down / up).log()).clamp(0, 1)
        return field.gather(0, k - 1).lerp(field.gather(0, k), w)
    # The targets are close enough for nearly every level to border on one.
    return Case((field, p, n, levels, wanted, targets, y), y, peer, size(field, p, y))


@row("ensemble_crps", ceiling="float", peer="untimed")
def ensemble_crps(n: int = 3 * 1440 * 721, members: int = 51) -> Case:
    forecast, analysis, y = floats(members, n), floats(n), zeros(n)
    pairs = members * (members - 1) // 2

    def peer() -> Tensor:
        spread = zeros(n)
        for m in range(members - 1):
            spread += (forecast[m + 1:] - forecast[m]).abs().sum(0)
        return (forecast - analysis).abs().mean(0) - spread / (2 * pairs)
    # A pair takes a subtraction and an addition.
    return Case((n, members, forecast, analysis, y), y, peer, size(forecast, analysis, y),
                2 * (pairs + members) * n)


@row("hybrid_geopotential")
def hybrid_geopotential(n: int = 542080, levels: int = 137) -> Case:
    eta = torch.linspace(0, 1, levels + 1)
    a, b = 60000 * eta * (1 - eta), eta * eta
    surface, ground = floats(n, low=70000, high=104000), floats(n, low=0, high=30000)
    t, q = floats(levels, n, low=210, high=300), floats(levels, n, low=0, high=0.02)
    z = zeros(levels, n)

    def peer() -> Tensor:
        half = (a[:, None] + b[:, None] * surface).clamp(min=0.1)
        up, down = half[:-1], half[1:]
        depth, rtv = (down / up).log(), 287.06 * t * (1 + 0.609133 * q)
        alpha = torch.where(torch.arange(levels)[:, None] == 0, math.log(2),
                            1 - up / (down - up) * depth)
        return ground + (rtv * depth).flip(0).cumsum(0).flip(0) + rtv * (alpha - depth)
    return Case((n, levels, a, b, surface, ground, t, q, z), z, peer,
                size(surface, ground, t, q, z))


@row("gas_optical_depth")
def gas_optical_depth(columns: int = 9000, layers: int = 72, points: int = 224) -> Case:
    height, n = torch.linspace(0.02, 1, layers).repeat(columns), columns * layers
    state = torch.stack([height * floats(n, low=95000, high=100000),
                         210 + 80 * height + 10 * floats(n), floats(n, low=0.5, high=2)], 1)
    table, tau = floats(59 * 14, points, low=0), zeros(n, points)

    def peer() -> Tensor:
        x, y = (state[:, 0].log() - 0.01) / 0.2, (state[:, 1] - 160) / 15
        jp, jt = x.floor().clamp(0, 57), y.floor().clamp(0, 12)
        fp, ft, at = (x - jp)[:, None], (y - jt)[:, None], (14 * jp + jt).long()
        return state[:, 2:] * table[at].lerp(table[at + 1], ft).lerp(
            table[at + 14].lerp(table[at + 15], ft), fp)
    return Case((columns, layers, points, state, 59, 14, 0.01, 0.2, 160.0, 15.0, table, tau), tau,
                peer, size(state, table, tau))
