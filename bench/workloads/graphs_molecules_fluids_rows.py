"""A round of loops from graphs, molecular dynamics and fluids."""

import itertools
import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, SECTOR, doubles, floats, integers, size, starts


def degrees(n: int, least: int) -> Tensor:
    """A power law whose mean is about twice `least`."""
    return (least * floats(n, low=1e-7) ** -0.5).long()


def lattice(side: int) -> Tensor:
    """The coordinates of a cube's cells, with the last one changing fastest."""
    return torch.cartesian_prod(*[torch.arange(side)] * 3)


@row("pagerank_pull")
def pagerank_pull(n: int = 4000003) -> Case:
    degree = degrees(n, 6)
    start, to = starts(degree).long(), torch.repeat_interleave(degree)
    source = integers(0, n, len(to))
    out = torch.bincount(source, minlength=n).clamp(min=1).int()
    score, contrib, error = torch.rand(n) / n, zeros(n), doubles()

    def peer() -> Tensor:
        return 0.15 / n + 0.85 * zeros(n).index_add(0, to, (score / out)[source])
    return Case((n, start, source, out, 0.85, contrib, score, error), score, peer,
                size(start, source, out, contrib, score, score) + SECTOR * len(to))


@row("expand_frontier")
def expand_frontier(n: int = 10000019) -> Case:
    degree = degrees(n, 5)
    nodes = torch.stack([starts(degree)[:-1], degree.int()], 1)
    source = torch.repeat_interleave(degree)
    edges, age = integers(0, n, len(source)), torch.rand(n)
    frontier, visited, found = age < 0.25, age < 0.5, zeros(n, dtype=torch.bool)

    def peer() -> Tensor:
        return torch.zeros_like(found).index_fill(0, edges[frontier[source]].long(), 1) & ~visited
    # Each edge from the frontier reads a flag, and half of them write one.
    return Case((n, nodes, edges, frontier, visited, found), found, peer,
                size(nodes, frontier) + int(degree[frontier].sum()) * (4 + SECTOR * 3 // 2))


@row("relax_edges")
def relax_edges(n: int = 5000011, m: int = 40000003) -> Case:
    source, to, weight = integers(0, n, m).sort().values, integers(0, n, m), integers(1, 99, m)
    edges, far = torch.stack([source, to, weight], 1), 2 ** 31 - 1
    dist, after = integers(0, 1000, n).masked_fill(torch.rand(n) < 0.1, far), integers(0, 1, n)
    dist[:n // 2].clamp_(max=999)  # Checked there, since INT_MAX would hide every error.

    def peer() -> Tensor:
        through = torch.where(dist[source] == far, far, dist[source] + weight)
        return dist.scatter_reduce(0, to.long(), through, "amin")[:n // 2]
    return Case((edges, m, n, dist, after), after[:n // 2], peer,
                size(edges, dist, after) + SECTOR * m)


@row("build_offsets")
def build_offsets(n: int = 3000017, m: int = 24000001) -> Case:
    edges, offset = integers(0, n, m, 2), integers(0, 1, n + 1)
    return Case((n, m, edges, offset), offset,
                lambda: starts(torch.bincount(edges.view(-1), minlength=n)),
                size(edges, offset, offset) + 2 * SECTOR * m)


@row("mean_aggregate", "100 features", peer="eager")
def mean_aggregate(n: int = 500009, dim: int = 100) -> Case:
    start = starts(degrees(n, 5))
    column, x, y = integers(0, n, int(start[-1])), floats(n, dim), zeros(n, dim)
    return Case((n, dim, start, column, x, y), y, lambda: F.embedding_bag(column, x, start[:-1]),
                size(start, column, y) + len(column) * math.ceil(4 * dim / SECTOR) * SECTOR)


@row("jaccard_pairs")
def jaccard_pairs(n: int = 2000003, pairs: int = 4000001, most: int = 40) -> Case:
    degree, table = integers(4, most + 1, n), integers(1, 6, n, most).cumsum(1).int()
    used = torch.arange(most) < degree[:, None]
    table[~used] = 1 << 30
    start, adjacent = starts(degree), table[used]
    u, v, score = integers(0, n, pairs).sort().values, integers(0, n, pairs), zeros(pairs)

    def peer() -> Tensor:
        a, b = table[u], table[v]
        place = torch.searchsorted(b, a).clamp(max=most - 1)
        common = ((b.gather(1, place) == a) & used[u]).sum(1)
        return common / (degree[u] + degree[v] - common)
    # A random list costs a sector for its offsets, and about one more than its own length.
    return Case((pairs, u, v, start, adjacent, score), score, peer,
                size(u, v, score, start, adjacent) + int((4 * degree[v] + 2 * SECTOR).sum()))


@row("edge_softmax", "8 heads")
def edge_softmax(n: int = 1200007, heads: int = 8) -> Case:
    degree = degrees(n, 7)
    start, to = starts(degree).long(), torch.repeat_interleave(degree)
    x, y = floats(len(to), heads) * 4, zeros(len(to), heads)

    def peer() -> Tensor:
        where = to[:, None].expand_as(x)
        e = (x - zeros(n, heads).scatter_reduce(0, where, x, "amax", include_self=False)[to]).exp()
        return e / zeros(n, heads).index_add(0, to, e)[to]
    return Case((n, heads, start, x, y), y, peer, size(start, x, y))


@row("shortcut_labels")
def shortcut_labels(n: int = 40000003) -> Case:
    parent, after = (torch.rand(n) * torch.arange(n)).int().clamp(max=n - 1), integers(0, 1, n)
    return Case((n, parent, after, integers(0, 1, 1)), after, lambda: parent[parent],
                size(parent, after) + SECTOR * n)


@row("lj_forces", ceiling="double")
def lj_forces(side: int = 129) -> Case:
    cell, n, box = lattice(side), side ** 3, 1.1 * side
    near = torch.tensor([d for d in itertools.product(range(-2, 3), repeat=3)
                         if 0 < sum(c * c for c in d) <= 6])
    neighbours = ((cell[:, None] + near) % side * side ** torch.arange(2, -1, -1)).sum(2).int()
    count, x, f = integers(68, 81, n), 1.1 * cell + 0.1 * doubles(n, 3), doubles(n, 3)

    def peer() -> Tensor:
        d = x[:, None] - x[neighbours]
        d = d - box * (d / box).round()
        r2 = (d * d).sum(2)
        force = 48 * r2 ** -4 * (r2 ** -3 - 0.5)
        return (d * (force * ((r2 < 6.25) & (torch.arange(80) < count[:, None])))[..., None]).sum(1)
    # A pair takes about 25 operations, with its reciprocal.
    return Case((n, 80, count, neighbours, x, box, 6.25, f), f, peer, size(neighbours, x, f),
                25 * int(count.sum()))


@row("kick_and_drift", peer="untimed")
def kick_and_drift(n: int = 20000003) -> Case:
    box, kind = torch.tensor([60.0, 62.0, 75.0]), integers(0, 20, n, dtype=torch.int16)
    light, f, v, x = floats(20, low=0.05), floats(n, 3), floats(n, 3), torch.rand(n, 3) * box
    return Case((n, 0.5, box, kind, light, f, v, x), x,
                lambda: (x + 0.5 * (v + 0.25 * light[kind.int(), None] * f)) % box,
                size(kind, f, v, v, x, x))


@row("kinetic_tensor")
def kinetic_tensor(n: int = 30000001) -> Case:
    v, mass, t = doubles(n, 3) + 0.2, doubles(n, low=1, high=16), doubles(6)
    mask = 1 + 2 * (torch.rand(n) < 0.9).int()

    def peer() -> Tensor:
        m = mass * (mask & 2 != 0)
        return torch.stack([(m * v[:, i] * v[:, j]).sum()
                            for i, j in ((0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2))])
    return Case((n, v, mass, mask, 2, t), t, peer, size(v, mass, mask))


@row("harmonic_bonds")
def harmonic_bonds(n: int = 20000003) -> Case:
    i, kind = torch.arange(4, n).int(), integers(0, 30, n - 4)
    j = i - integers(1, 5, n - 4)
    k, rest, x, f = floats(30, low=1, high=3), floats(30, low=0.5), floats(n, 3), zeros(n, 3)
    bonds = torch.stack([i, j, kind], 1)

    def peer() -> Tensor:
        d = x[i] - x[j]
        pull = d * (2 * k[kind] * (rest[kind] / d.norm(dim=1) - 1))[:, None]
        return f.index_add(0, i, pull).index_add(0, j, -pull)
    return Case((n - 4, bonds, k, rest, x, f, zeros(())), f, peer, size(bonds, x, f, f))


@row("pair_distribution", ceiling="float")
def pair_distribution(n: int = 24001, bins: int = 200, box: float = 30.0) -> Case:
    x, y, z = (torch.rand(n) * box for _ in range(3))
    counts = zeros(bins, dtype=torch.int64)

    def peer() -> Tensor:
        dx, dy, dz = ((d := c[:, None] - c) - box * (d / box).round() for c in (x, y, z))
        r = (dx * dx + dy * dy + dz * dz).sqrt()
        return counts + r.fill_diagonal_(box).histc(bins, 0, box / 2)
    # A pair takes about 40 operations, with its three divisions and its root.
    return Case((n, x, y, z, box, bins, counts), counts, peer, 0, 40 * n * (n - 1) // 2)


@row("spread_charges")
def spread_charges(side: int = 200, each: int = 3) -> Case:
    n = each * side ** 3
    place = (lattice(side).repeat_interleave(each, 0) + floats(n, 3) + side) % side
    atoms, rho = torch.cat([place, floats(n, 1)], 1), zeros(side ** 3)

    def peer() -> Tensor:
        cell, part, total = place.long(), place.frac(), rho.clone()
        for corner in lattice(2):
            x, y, z = ((cell + corner) % side).t()
            weight = torch.where(corner == 1, part, 1 - part).prod(1)
            total.index_add_(0, (x * side + y) * side + z, atoms[:, 3] * weight)
        return total
    return Case((n, atoms, side, side, side, rho), rho, peer, size(atoms, rho, rho))


@row("coulomb_map", ceiling="peer")
def coulomb_map(nx: int = 500, ny: int = 400, n: int = 5003) -> Case:
    atoms, y = torch.rand(n, 4) * torch.tensor([nx / 4, ny / 4, 50, 1]), zeros(ny, nx)

    def peer() -> Tensor:
        dx = torch.arange(nx)[:, None] * 0.25 - atoms[:, 0]
        dy = torch.arange(ny)[:, None, None] * 0.25 - atoms[:, 1]
        return (atoms[:, 3] / (dx * dx + dy * dy + (atoms[:, 2] + 1) ** 2).sqrt()).sum(2)
    return Case((y, nx, ny, 0.25, -1.0, atoms, n), y, peer, 0)


@row("trajectory_rmsd")
def trajectory_rmsd(frames: int = 20000, n: int = 4703) -> Case:
    x, ref, w, y = floats(frames, n, 3), floats(n, 3), floats(n, low=1, high=16), zeros(frames)
    return Case((frames, n, x, ref, w, y), y,
                lambda: (((x - ref) ** 2 * w[:, None]).sum((1, 2)) / w.sum()).sqrt(), size(x))


@row("advect_dye")
def advect_dye(n: int = 6144) -> Case:
    at = torch.arange(n + 2.0)
    dye, y = torch.rand(n + 2, n + 2) + 1, zeros(n + 2, n + 2)
    u, v = torch.outer((at / 90).sin(), (at / 70).cos()), torch.outer((at / 50).cos(), at / n)

    def peer() -> Tensor:
        back = torch.stack([at - 3 * u, at[:, None] - 3 * v], -1).clamp(0.5, n + 0.5)
        grid = back[None, 1:-1, 1:-1] * (2 / (n + 1)) - 1
        return F.grid_sample(dye[None, None], grid, align_corners=True)[0, 0]
    return Case((n, y, dye, u, v, 3 / n), y[INNER, INNER], peer, size(y, dye, u, v))


@row("mac_divergence")
def mac_divergence(nx: int = 500, ny: int = 300, nz: int = 400) -> Case:
    u, v, w = floats(nz, ny, nx + 1), floats(nz, ny + 1, nx), floats(nz + 1, ny, nx)
    marker, y = (torch.rand(nz, ny, nx) < 0.9).byte(), zeros(nz, ny, nx)

    def peer() -> Tensor:
        return torch.where(marker == 1, -(u.diff(dim=2) + v.diff(dim=1) + w.diff(dim=0)) / 0.1, 0)
    return Case((nx, ny, nz, 0.1, marker, u, v, w, y), y, peer, size(marker, u, v, w, y))


@row("project_velocity")
def project_velocity(ni: int = 386, nj: int = 386, nk: int = 194) -> Case:
    p, wind, rdz, c = doubles(nk, nj, ni), doubles(3, nk, nj, ni), doubles(nk, low=0.5), INNER

    def peer() -> Tensor:
        return wind[:, c, c, c] - 0.5 * torch.stack([
            (p[c, c, c] - p[c, c, :-2]) * 2, (p[c, c, c] - p[c, :-2, c]) * 2,
            (p[c, c, c] - p[:-2, c, c]) * rdz[c, None, None]])
    return Case((ni, nj, nk, 0.5, rdz, 2.0, p, *wind), wind[:, c, c, c], peer, size(p, wind, wind))


@row("shallow_water")
def shallow_water(nx: int = 8002, ny: int = 6002) -> Case:
    q, y, c = floats(ny, nx, 3) + torch.tensor([2, 0, 0]), zeros(ny, nx, 3), INNER

    def peer() -> Tensor:
        h, hu, hv = q.unbind(2)
        f = torch.stack([hu, hu * hu / h + 4.905 * h * h, hu * hv / h], 2)
        g = torch.stack([hv, hu * hv / h, hv * hv / h + 4.905 * h * h], 2)
        return (0.25 * (q[c, 2:] + q[c, :-2] + q[2:, c] + q[:-2, c])
                - 0.05 * (f[c, 2:] - f[c, :-2] + g[2:, c] - g[:-2, c]))
    return Case((nx, ny, 0.1, 1.0, q, y), y[c, c], peer, size(q, y))


@row("upwind_residual")
def upwind_residual(n: int = 7000003) -> Case:
    left = torch.arange(n).repeat_interleave(3).int()
    # The mesh is numbered for locality: a cell's neighbours are in its line, plane and next plane.
    reach = torch.tensor([1, 190, 36000]).repeat(n)
    right = ((left + reach + integers(0, 4, 3 * n)) % n).int()
    phi, q, res = doubles(3 * n), doubles(n, 5), doubles(n, 5)

    def peer() -> Tensor:
        flux = phi[:, None] * q[torch.where(phi >= 0, left, right)]
        return res.index_add(0, left, -flux).index_add(0, right, flux)
    return Case((3 * n, left, right, phi, q, res), res, peer, size(left, right, phi, q, res, res))


@row("weno_faces", ceiling="peer")
def weno_faces(nz: int = 320, ny: int = 390, nx: int = 384) -> Case:
    q, y = doubles(nz, ny, nx), doubles(nz, ny, nx)

    def peer() -> Tensor:
        a, b, c, d, e = (q[:, i:ny - 4 + i] for i in range(5))
        w0, w1, w2 = (ideal / (1e-6 + 13 / 12 * bend ** 2 + 0.25 * slope ** 2) ** 2
                      for ideal, bend, slope in ((0.1, a - 2 * b + c, a - 4 * b + 3 * c),
                                                 (0.6, b - 2 * c + d, b - d),
                                                 (0.3, c - 2 * d + e, 3 * c - 4 * d + e)))
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b)
                + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2))
    return Case((nz, ny, nx, q, y), y[:, 2:-2], peer, size(q, y))


@row("cfl_timestep")
def cfl_timestep(nx: int = 6000, ny: int = 5000) -> Case:
    u, dt = doubles(4, ny + 4, nx + 4) + torch.tensor([2, 0, 0, 5]).view(4, 1, 1), doubles()

    def peer() -> Tensor:
        rho, mx, my, energy = u[:, 2:-2, 2:-2]
        p = 0.4 * (energy - 0.5 * (mx * mx + my * my) / rho)
        return 0.8 * 0.01 / (mx.abs().maximum(my.abs()) / rho + (1.4 * p / rho).sqrt()).max()
    return Case((u, nx, ny, 0.01, 1.4, 0.8, dt), dt, peer, size(u))


@row("sph_density", ceiling="float", peer="untimed")
def sph_density(side: int = 56, most: int = 14) -> Case:
    count = integers(6, most + 1, side, side, side, 1)
    used = torch.arange(most) < count
    x = lattice(side).flip(1).view(side, side, side, 1, 3) + 0.999 * torch.rand(*used.shape, 3)
    slots = torch.cat([x, used[..., None]], -1)
    p = slots[used]
    density, padded = zeros(len(p)), F.pad(slots, (0, 0, 0, 0) + (1,) * 6)

    def peer() -> Tensor:
        rho = zeros(used.shape)
        for i, j, k in itertools.product(range(3), repeat=3):
            other = padded[i:i + side, j:j + side, k:k + side, None]
            w = (1 - ((x[..., None, :] - other[..., :3]) ** 2).sum(-1)).relu()
            rho += (other[..., 3] * w ** 3).sum(-1)
        return 315 / (64 * math.pi) * rho[used]
    # A pair takes ten operations.
    return Case((len(p), p, side, starts(count.view(-1)), density), density, peer, size(p, density),
                10 * 27 * len(p) ** 2 // side ** 3)


@row("enstrophy_field")
def enstrophy_field(n: int = 400) -> Case:
    v, y = floats(n, n, n, 3), zeros(n, n, n)

    def slope(component: int, axis: int) -> Tensor:
        return (v[..., component].roll(-1, axis) - v[..., component].roll(1, axis)) / 0.2
    return Case((n, 0.1, v, y), y, lambda: 0.5 * sum(
        (slope(b, a) - slope(a, b)) ** 2 for a, b in ((1, 2), (2, 0), (0, 1))), size(v, y))
