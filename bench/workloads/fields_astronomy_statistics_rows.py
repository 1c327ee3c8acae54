"""A round of loops from field physics, astronomy and remote sensing, and statistics."""

import itertools
import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import SECTOR, doubles, floats, integers, octets, size


def hops(shape: tuple[int, ...], step: int) -> Tensor:
    """For each site of a periodic lattice, the site `step` further along each axis."""
    site = torch.arange(math.prod(shape), dtype=torch.int32).view(shape)
    return torch.stack([site.roll(-step, axis).flatten() for axis in range(len(shape))], 1)


def touched(index: Tensor, width: int) -> int:
    """The bytes in the sectors that hold these records, none of which is wider than a sector."""
    first = index.long() * width
    return SECTOR * len(torch.cat([first // SECTOR, (first + width - 1) // SECTOR]).unique())


@row("yee_update_e")
def yee_update_e(nx: int = 401, ny: int = 351, nz: int = 301) -> Case:
    material = integers(0, 12, nx, ny, nz, dtype=torch.uint8)
    ca, cb = floats(12, low=0.8), floats(12, low=0.1, high=0.5)
    h, e = floats(3, nx, ny, nz), floats(3, nx, ny, nz)

    def peer() -> Tensor:
        m, here = material[1:, 1:, 1:].int(), h[:, 1:, 1:, 1:]
        west, south, below = h[:, :-1, 1:, 1:], h[:, 1:, :-1, 1:], h[:, 1:, 1:, :-1]
        curl = torch.stack([(here[2] - south[2]) - (here[1] - below[1]),
                            (here[0] - below[0]) - (here[2] - west[2]),
                            (here[1] - west[1]) - (here[0] - south[0])])
        return ca[m] * e[:, 1:, 1:, 1:] + cb[m] * curl
    return Case((nx, ny, nz, material, ca, cb, *h, *e), e[:, 1:, 1:, 1:], peer,
                size(material, h, e, e))


@row("far_field_pattern", ceiling="peer")
def far_field_pattern(ntheta: int = 181, nphi: int = 360, n: int = 1801) -> Case:
    elements, power = doubles(n, 5), doubles(ntheta, nphi)

    def peer() -> Tensor:
        theta = torch.arange(ntheta).double()[:, None, None] * (math.pi / (ntheta - 1))
        phi = torch.arange(nphi).double()[:, None] * (2 * math.pi / nphi)
        x, y, z, re, im = elements.unbind(1)
        psi = 60 * (theta.sin() * phi.cos() * x + theta.sin() * phi.sin() * y + theta.cos() * z)
        c, s = psi.cos(), psi.sin()
        return (re * c - im * s).sum(2) ** 2 + (re * s + im * c).sum(2) ** 2
    return Case((ntheta, nphi, n, elements, 60.0, power), power, peer, 0)


@row("elastic_stress")
def elastic_stress(nx: int = 10004, nz: int = 3504) -> Case:
    lam, mu = floats(nx, nz, low=1, high=3), floats(nx, nz, low=1, high=2)
    vx, vz, stress = floats(nx, nz), floats(nx, nz), floats(3, nx, nz)

    def at(f: Tensor, i: int, k: int) -> Tensor:
        return f[2 + i:nx - 2 + i, 2 + k:nz - 2 + k]

    def forward(f: Tensor, i: int, k: int) -> Tensor:
        return 9 / 8 * (at(f, i, k) - at(f, 0, 0)) - (at(f, 2 * i, 2 * k) - at(f, -i, -k)) / 24

    def peer() -> Tensor:
        exx, ezz, m = -forward(vx, -1, 0), -forward(vz, 0, -1), at(mu, 0, 0)
        bulk = at(lam, 0, 0) * (exx + ezz)
        between = 0.25 * (m + at(mu, 0, 1) + at(mu, 1, 0) + at(mu, 1, 1))
        shear = between * (forward(vx, 0, 1) + forward(vz, 1, 0))
        return stress[:, 2:-2, 2:-2] + 0.2 * torch.stack(
            [bulk + 2 * m * exx, bulk + 2 * m * ezz, shear])
    return Case((nx, nz, 0.4, 2.0, lam, mu, vx, vz, *stress), stress[:, 2:-2, 2:-2], peer,
                size(lam, mu, vx, vz, stress, stress))


@row("nmo_stack", peer="untimed")
def nmo_stack(n: int = 2800, fold: int = 60, nt: int = 1501, dt: float = 0.004) -> Case:
    t0, offset = torch.arange(nt).float(), 100 + 50 * torch.arange(fold) + 10 * floats(n, fold)
    speed, gathers, y = 1600 + 1.5 * t0 + 80 * floats(n, 1), floats(n, fold, nt), zeros(n, nt)

    def arrivals(j: int) -> tuple[Tensor, Tensor]:
        t = (t0 * t0 + (offset[:, j, None] * (1 / (speed * dt))) ** 2).sqrt()
        return t, (t < nt - 1) & (t <= 1.5 * t0)

    def peer() -> Tensor:
        total, count = zeros(n, nt), zeros(n, nt)
        for j in range(fold):
            t, live = arrivals(j)
            k, trace = t.long().clamp(max=nt - 2), gathers[:, j]
            total += live * trace.gather(1, k).lerp(trace.gather(1, k + 1), t.frac())
            count += live
        return total / count.clamp(min=1)
    # The muted start of a trace is never read.
    read = sum(int((nt - t.masked_fill(~live, nt).amin(1)).sum())
               for t, live in map(arrivals, range(fold)))
    return Case((n, fold, nt, dt, 1.5, offset, speed, gathers, y), y, peer,
                size(offset, speed, y) + 4 * read)


@row("kirchhoff_migrate", ceiling="peer")
def kirchhoff_migrate(n: int = 480, ns: int = 1501, nx: int = 601, ntau: int = 1001) -> Case:
    dx, dt, headers = 12.5, 0.004, floats(n, 2, low=1500, high=6000)
    # Traces are band-limited and tapered, so that rounding a time changes little.
    data = F.avg_pool1d(floats(n, 1, ns + 7), 8, 1)[:, 0] * torch.linspace(1, 0, ns)
    speed, image = 1800 + 1.5 * torch.arange(ntau) + 50 * floats(nx, 1), zeros(nx, ntau)

    def peer() -> Tensor:
        x, half = torch.arange(nx)[:, None] * dx, torch.arange(1, ntau) * (0.5 * dt)
        total, v2 = image[:, 1:], speed[:, 1:] ** 2
        for first in range(0, n, n // 4):
            part = headers[first:first + n // 4, :, None, None]
            t = ((half * half + (x - part[:, 0]) ** 2 / v2).sqrt()
                 + (half * half + (x - part[:, 1]) ** 2 / v2).sqrt())
            place, trace = t / dt, torch.arange(first, first + n // 4)[:, None, None]
            i = place.long().clamp(max=ns - 2)
            amplitude = data[trace, i].lerp(data[trace, i + 1], place.frac())
            total = total + torch.where(place < ns - 1, amplitude * 2 * half / t, 0).sum(0)
        return total
    return Case((n, ns, headers, data, nx, ntau, dx, dt, speed, image), image[:, 1:], peer, 0)


@row("ising_metropolis")
def ising_metropolis(height: int = 16000, width: int = 8000) -> Case:
    spin, other = (2 * integers(0, 2, height, width, dtype=torch.int8) - 1 for _ in range(2))
    accept, uniform = (-0.88 * torch.arange(-4, 5, 2)).exp().clamp(max=1), torch.rand(height, width)

    def peer() -> Tensor:
        odd = torch.arange(height)[:, None] % 2 == 1
        side = torch.where(odd, other.roll(-1, 1), other.roll(1, 1))
        field = other.roll(1, 0) + other.roll(-1, 0) + other + side
        return torch.where(uniform < accept[((spin * field).int() + 4) // 2], -spin, spin)
    return Case((height, width, 1, accept, uniform, other, spin), spin, peer,
                size(uniform, other, spin, spin))


@row("su3_plaquette", peer="untimed")
def su3_plaquette(side: int = 32, nt: int = 64) -> Case:
    up, n = hops((nt, side, side, side), 1), nt * side ** 3
    # Links with a mean of zero make the sum depend on every neighbour.
    links, y = doubles(n, 4, 3, 3, 2), doubles(1)

    def path(mu: int, nu: int) -> Tensor:
        u = torch.view_as_complex(links)
        return torch.view_as_real((u[:, mu, :, :, None] * u[:, nu][up[:, mu]][:, None]).sum(2))

    def peer() -> Tensor:
        traces = [(path(mu, nu) * path(nu, mu)).sum()
                  for mu, nu in itertools.combinations(range(4), 2)]
        return torch.stack(traces).sum(0, keepdim=True) / (18 * n)
    return Case((n, up, links, y), y, peer, size(up, links))


@row("staggered_dslash", peer="untimed")
def staggered_dslash(side: int = 40, nt: int = 64) -> Case:
    shape, n = (nt, side, side, side), nt * side ** 3
    ahead, behind = hops(shape, 1), hops(shape, -1)
    gauge, x, y = floats(n, 4, 3, 3, 2), floats(n, 3, 2), zeros(n, 3, 2)

    def peer() -> Tensor:
        u, v = torch.view_as_complex(gauge), torch.view_as_complex(x)
        total = torch.zeros_like(v)
        for mu in range(4):
            total += (u[:, mu] * v[ahead[:, mu]][:, None]).sum(2)
            total -= (u[:, mu].conj() * v[:, :, None]).sum(1)[behind[:, mu]]
        return torch.view_as_real(total)
    return Case((n, ahead, behind, gauge, x, y), y, peer, size(ahead, behind, gauge, x, y))


@row("calibrate_ccd")
def calibrate_ccd(frames: int = 9, n: int = 4096 * 4112) -> Case:
    raw = integers(-32768, 32768, frames, n, dtype=torch.int16)  # The loop reads it as unsigned.
    seconds, bias = floats(frames, low=30, high=120), floats(n, low=900, high=1100)
    dark, y = floats(n, low=0, high=5), zeros(frames, n)
    flat = floats(n, low=0.8, high=1.2).masked_fill(torch.rand(n) < 0.001, 0.01)

    def peer() -> Tensor:
        adu, t = raw.int() & 0xffff, seconds[:, None]
        rate = 1.5 * (adu - bias - dark * t) / (flat * t)
        return rate.masked_fill((adu >= 65000) | (flat < 0.1), 0)
    return Case((frames, n, raw, seconds, bias, dark, flat, 1.5, 65000, y), y, peer,
                size(raw, bias, dark, flat, y))


@row("sigma_clip_stack", "25 frames")
def sigma_clip_stack(frames: int = 25, n: int = 3008 * 3008) -> Case:
    x, y = floats(frames, n, low=1, high=3), zeros(n)
    x += 50.0 * (torch.rand(frames, n) < 0.01)

    def peer() -> Tensor:
        kept = (x - x.mean(0)).abs() <= 3 * x.std(0)
        return (x * kept).sum(0) / kept.sum(0)
    return Case((x, frames, n, 3.0, y), y, peer, size(x, y))


@row("lomb_scargle", ceiling="peer")
def lomb_scargle(n: int = 1201, frequencies: int = 100003) -> Case:
    t, y, power = doubles(n, low=0, high=1000).sort().values, doubles(n), doubles(frequencies)

    def peer() -> Tensor:
        omega = 2 * math.pi * (0.01 + 1e-4 * torch.arange(frequencies).double()[:, None])
        c, s = (omega * t).cos(), (omega * t).sin()
        yc, ys = (y * c).sum(1), (y * s).sum(1)
        cc, ss, cs = (c * c).sum(1), (s * s).sum(1), (c * s).sum(1)
        # The least-squares fit of a sine and a cosine, which needs no shift in time.
        return 0.5 * (ss * yc * yc - 2 * cs * yc * ys + cc * ys * ys) / (cc * ss - cs * cs)
    return Case((n, t, y, frequencies, 0.01, 1e-4, power), power, peer, 0)


@row("grid_visibilities", peer="untimed")
def grid_visibilities(n: int = 2500009, side: int = 6144) -> Case:
    weight = floats(n, 1, low=0.5) * (torch.rand(n, 1) < 0.95)
    vis = torch.cat([floats(n, 2) * (2 * side - 40), floats(n, 2), weight], 1)
    taps, grid = floats(128, 7, low=0), zeros(side * side, 2)

    def peer() -> Tensor:
        place, total = vis[:, :2] * 0.25 + side // 2, grid.clone()
        corner, phase = place.long() - 3, (place.frac() * 128).long()
        ku, kv, value = taps[phase[:, 0]], taps[phase[:, 1]], vis[:, 2:4] * weight
        for j, i in itertools.product(range(7), repeat=2):
            total.index_add_(0, (corner[:, 1] + j) * side + corner[:, 0] + i,
                             value * (kv[:, j] * ku[:, i])[:, None])
        return total
    # Each of a footprint's seven rows covers two and a half sectors on average.
    return Case((n, vis, 0.25, taps, side, grid), grid, peer,
                size(vis) + int((weight > 0).sum()) * 7 * 5 * SECTOR // 2)


@row("dedisperse", ceiling="float", peer="untimed")
def dedisperse(trials: int = 200, channels: int = 1024, n: int = 30000, most: int = 2768) -> Case:
    sweep = torch.linspace(1.5, 1.2, channels) ** -2 - 1.5 ** -2
    delay = (torch.linspace(0, most, trials)[:, None] * (sweep / sweep[-1])).int().clamp(0, most)
    data, y = octets(channels, n + most), zeros(trials, n)

    def peer() -> Tensor:
        t = torch.arange(n)
        return torch.stack([data.gather(1, d[:, None] + t).float().mean(0) for d in delay.long()])
    return Case((trials, channels, n + most, n, delay, data, y), y, peer, size(data, y),
                trials * channels * n)


@row("aperture_photometry")
def aperture_photometry(side: int = 12000, n: int = 300007) -> Case:
    image, stars = floats(side, side, low=9, high=11), floats(n, 2, low=14, high=side - 15)
    centre, flux = (stars + 0.5).long(), zeros(n)
    image[centre[:, 1], centre[:, 0]] += 100

    def peer() -> Tensor:
        near = torch.arange(-12, 13)
        x, y = centre[:, 0, None, None] + near, centre[:, 1, None, None] + near[:, None]
        r2 = (x - stars[:, 0, None, None]) ** 2 + (y - stars[:, 1, None, None]) ** 2
        patch, disc, ring = image[y, x], r2 <= 25, (r2 >= 64) & (r2 <= 144)
        sky = (patch * ring).sum((1, 2)) / ring.sum((1, 2))
        return (patch * disc).sum((1, 2)) - disc.sum((1, 2)) * sky
    # A star covers 24 rows, of about three sectors each.
    return Case((image, side, side, stars, n, 5.0, 8.0, 12.0, flux), flux, peer,
                size(stars, flux) + n * 24 * 3 * SECTOR)


@row("ndvi_composite", "18 dates")
def ndvi_composite(dates: int = 18, n: int = 3660 * 3660) -> Case:
    red, nir = (integers(100, high, dates, n, dtype=torch.int16) for high in (3000, 6000))
    qa, y, when = octets(dates, n) & octets(dates, n), zeros(n), octets(n)

    def peer() -> Tensor:
        ndvi = (nir - red).float() / (nir + red)
        return ndvi.masked_fill((qa & 10) != 0, -1).amax(0)
    return Case((dates, n, red, nir, qa, y, when), y, peer, size(red, nir, qa, y, when))


@row("spectral_angle", "224 bands")
def spectral_angle(n: int = 677 * 2207, bands: int = 224, classes: int = 12) -> Case:
    cube, library = floats(n, bands, low=0), F.normalize(floats(classes, bands, low=0), dim=1)
    label, angle = octets(n), zeros(n)
    return Case((n, bands, classes, cube, library, label, angle), angle,
                lambda: ((cube @ library.t()).amax(1) / cube.norm(dim=1)).clamp(max=1).acos(),
                size(cube, label, angle))


@row("insar_coherence", "4 x 10 looks")
def insar_coherence(lines: int = 4400, samples: int = 20000) -> Case:
    first, y = floats(lines, samples, 2), zeros(2, lines // 4, samples // 10)
    second = floats(lines, samples, 2) + first

    def looks(x: Tensor) -> Tensor:
        return x.reshape(lines // 4, 4, samples // 10, 10).sum((1, 3))

    def peer() -> Tensor:
        (a, b), (c, d) = first.unbind(2), second.unbind(2)
        re, im = looks(a * c + b * d), looks(b * c - a * d)
        power = looks(a * a + b * b) * looks(c * c + d * d)
        return torch.stack([re.hypot(im) / power.sqrt(), im.atan2(re)])
    return Case((lines, samples, 4, 10, first, second, *y), y, peer, size(first, second, y))


@row("gmm_posteriors", "32 x 39", ceiling="float")
def gmm_posteriors(n: int = 2000003, dim: int = 39, k: int = 32) -> Case:
    x, mean, precision = floats(n, dim), floats(k, dim), floats(k, dim, low=0.5, high=2)
    constant, y = floats(k), zeros(n, k)

    def peer() -> Tensor:
        pull = mean * precision
        distance = (x * x) @ precision.t() - 2 * (x @ pull.t()) + (mean * pull).sum(1)
        return (constant - 0.5 * distance).softmax(1)
    # A term takes a subtraction, a product and an FMA.
    return Case((n, dim, k, x, mean, precision, constant, y), y, peer, size(x, y), 3 * n * k * dim)


@row("logistic_gradient", "54 features")
def logistic_gradient(n: int = 3000017, p: int = 54) -> Case:
    x, label, beta, y = doubles(n, p), integers(0, 2, n), doubles(p), doubles(p)
    return Case((n, p, x, label, beta, 1000.0, y), y,
                lambda: 1000 * beta + ((x @ beta).sigmoid() - label) @ x, size(x, label))


@row("forest_predict", ceiling="float", peer="untimed")
def forest_predict(n: int = 500009, features: int = 28, trees: int = 100, depth: int = 10) -> Case:
    each = 2 ** (depth + 1) - 1
    roots, place = torch.arange(trees) * each, torch.arange(each)
    leaf = (place >= each // 2) | ((place >= 15) & (torch.rand(trees, each) < 0.1))
    feature = integers(0, features, trees, each).masked_fill(leaf, -1).flatten()
    left, value = (roots[:, None] + 2 * place + 1).int().flatten(), floats(trees * each)
    nodes = torch.stack([feature, left, left + 1, value.view(torch.int32)], 1)
    x, y = floats(n, features), zeros(n)

    def walk() -> Tensor:
        at = roots.expand(n, trees)
        for _ in range(depth):
            split = feature[at]
            right = x.gather(1, split.clamp(min=0).long()) > value[at]
            at = torch.where(split >= 0, left[at].long() + right, at)
        return at
    # A step takes about six operations: two addresses, two loads, a comparison and a choice.
    steps = int(((walk() - roots + 1.5).log2()).long().sum())
    return Case((n, features, x, trees, roots.int(), nodes, y), y, lambda: value[walk()].mean(1),
                size(x, nodes, y), 6 * steps)


@row("gradient_histograms", "28 features", peer="untimed")
def gradient_histograms(n: int = 10500000, features: int = 28) -> Case:
    chosen, binned = (torch.rand(n) < 0.5).nonzero().flatten().int(), octets(n, features)
    pairs = torch.stack([floats(n), floats(n, low=0, high=0.02)], 1)
    y = doubles(features, 256, 2)

    def peer() -> Tensor:
        values, empty = pairs[chosen].double(), zeros(256, 2, dtype=torch.float64)
        return torch.stack([empty.index_add(0, bins.long(), values) for bins in binned[chosen].t()])
    return Case((len(chosen), chosen, features, binned, pairs, y), y, peer,
                size(chosen, y) + touched(chosen, features) + touched(chosen, 8))


@row("kernel_density", ceiling="peer")
def kernel_density(n: int = 9001, m: int = 40009) -> Case:
    sample, query = torch.randn(n, 2), torch.randn(m, 2)
    weight, y = floats(n).softmax(0), zeros(m)

    def peer() -> Tensor:
        r2 = ((query[:, :1] - sample[:, 0]) * 4) ** 2 + ((query[:, 1:] - sample[:, 1]) * 5) ** 2
        return (weight * (-0.5 * r2).exp()).sum(1) * (10 / math.pi)
    return Case((sample, weight, n, query, m, 0.25, 0.2, y), y, peer, 0)


@row("bootstrap_means", ceiling="float", peer="untimed")
def bootstrap_means(n: int = 3001, replicates: int = 200000) -> Case:
    data, seeds, y = doubles(n), integers(1, 2 ** 31 - 1, replicates), doubles(replicates)

    def peer() -> Tensor:
        state, total = seeds.long(), torch.zeros_like(y)
        for _ in range(n):
            state = (state ^ (state << 13)) & 0xffffffff
            state = state ^ (state >> 17)
            state = (state ^ (state << 5)) & 0xffffffff
            total += data[(state * n) >> 32]
        return total / n
    # A draw takes about ten operations, six of them in the generator.
    return Case((n, data, replicates, seeds, y), y, peer, 0, 10 * n * replicates)


@row("update_centroids", "200 x 50")
def update_centroids(n: int = 5000011, dim: int = 50, k: int = 200) -> Case:
    x, cluster, y = floats(n, dim), integers(0, k, n), zeros(k, dim)

    def peer() -> Tensor:
        count = zeros(k).index_add(0, cluster, torch.ones(n))
        return zeros(k, dim).index_add(0, cluster, x) / count.clamp(min=1)[:, None]
    return Case((n, dim, k, x, cluster, integers(0, 1, k), y), y, peer, size(x, cluster, y))


@row("hmm_likelihood", "8 states", ceiling="float", peer="untimed")
def hmm_likelihood(n: int = 300007, length: int = 250, symbols: int = 20) -> Case:
    seen, y = integers(0, symbols, n, length, dtype=torch.uint8), zeros(n)
    start = floats(8).softmax(0)
    move, emit = (3 * floats(8, 8)).softmax(1), (3 * floats(8, symbols)).softmax(1)

    def peer() -> Tensor:
        prior, total = start, zeros(n)
        for t in range(length):
            alpha = prior * emit.t()[seen[:, t].long()]
            scale = alpha.sum(1)
            prior, total = (alpha / scale[:, None]) @ move, total + scale.log()
        return total
    # A symbol takes 88 operations, and about 25 more for its reciprocal and its logarithm.
    return Case((n, length, symbols, seen, start, move, emit, y), y, peer, size(seen, y),
                113 * n * length)
