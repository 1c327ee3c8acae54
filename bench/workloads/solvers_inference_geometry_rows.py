"""A round of loops from sparse and dense solvers, quantized inference and geometry."""

import math

import torch  # type: ignore
import torch.nn.functional as F  # type: ignore
from torch import Tensor, zeros

from rows import Case, row
from tensors import INNER, SECTOR, doubles, floats, integers, octets, size, starts


def records(*fields: Tensor) -> Tensor:
    """The bytes of an array of structs without padding. Each field has a row for each struct."""
    return torch.cat([field.view(torch.uint8) for field in fields], 1)


def signed_octets(*shape: int) -> Tensor:
    return integers(-127, 128, *shape, dtype=torch.int8)


def cross(a: Tensor, b: Tensor) -> Tensor:
    """Along the last axis; the others broadcast."""
    (ax, ay, az), (bx, by, bz) = a.unbind(-1), b.unbind(-1)
    return torch.stack([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx], -1)


@row("cg_update")
def cg_update(n: int = 320 * 320 * 300) -> Case:
    # One tensor holds x, r and the returned norm, so that all three are checked.
    p, ap, state = doubles(n), doubles(n), doubles(2 * n + 1)
    x, r, norm = state[:n], state[n:2 * n], state[2 * n:]

    def peer() -> Tensor:
        after = r - 0.3 * ap
        return torch.cat([x + 0.3 * p, after, after.norm().view(1)])
    return Case((n, 0.3, p, ap, x, r, norm), state, peer, size(p, ap, state, state))


@row("bsr_residual")
def bsr_residual(n: int = 800011) -> Case:
    length = integers(5, 10, n).long()
    start, to = starts(length), torch.repeat_interleave(length)
    # The mesh is numbered for locality, so x counts once.
    column = ((to + integers(-9000, 9001, len(to))) % n).int()
    blocks, x, b, r = doubles(len(to), 5, 5), doubles(n, 5), doubles(n, 5), doubles(n, 5)
    return Case((n, start, column, blocks, x, b, r), r,
                lambda: b.index_add(0, to, -(blocks * x[column][:, None]).sum(2)),
                size(start, column, blocks, x, b, r))


@row("thomas_columns", peer="untimed")
def thomas_columns(n: int = 576 * 721, levels: int = 72) -> Case:
    lower, upper, rhs, x = (doubles(n, levels) for _ in range(4))
    diagonal = doubles(n, levels, low=2.5, high=4)

    def peer() -> Tensor:
        d, y = diagonal.clone(), rhs.clone()
        for k in range(1, levels):
            factor = lower[:, k] / d[:, k - 1]
            d[:, k] -= factor * upper[:, k - 1]
            y[:, k] -= factor * y[:, k - 1]
        for k in range(levels - 2, -1, -1):
            y[:, k] -= upper[:, k] * y[:, k + 1] / d[:, k + 1]
        return y / d
    return Case((n, levels, lower, diagonal, upper, rhs, x), x, peer,
                size(lower, diagonal, upper, rhs, x))


@row("cholesky_solve6", peer="untimed")
def cholesky_solve6(n: int = 4000037) -> Case:
    half, force, y = floats(n, 6, 6), floats(n, 6), zeros(n, 6)
    mass = (half + half.transpose(1, 2) + 13 * torch.eye(6)).contiguous()

    def peer() -> Tensor:
        system = torch.cat([mass, force[..., None]], 2)
        for k in range(6):  # Gauss-Jordan; the diagonal dominates.
            pivot = system[:, k] / system[:, k, k:k + 1]
            system = system - system[:, :, k:k + 1] * pivot[:, None]
            system[:, k] = pivot
        return system[:, :, 6]
    # The lower triangles touch every sector of the matrices.
    return Case((n, mass, force, y), y, peer, size(mass, force, y))


@row("schur_update", ceiling="double")
def schur_update(n: int = 6007, pivots: int = 256, stride: int = 6016) -> Case:
    # Storage is by columns, so these tensors are the transposes.
    panel, d, front = doubles(pivots, stride), doubles(pivots), doubles(n, stride)
    a, c = panel[:, :n], front[:, :n]
    return Case((n, pivots, panel, stride, d, front, stride), c,
                lambda: c - ((a.t() * d) @ a).triu(), size(a, c), pivots * n * (n + 1) // 2)


@row("strong_connections")
def strong_connections(n: int = 4000037) -> Case:
    length = integers(7, 28, n).long()
    start, to = starts(length), torch.repeat_interleave(length)
    offset = torch.arange(len(to)) - (start[:-1] + length // 2)[to]
    column = ((to + 37 * offset) % n).int()
    value = doubles(len(to), high=0.2).masked_fill(offset == 0, 12)
    strong = zeros(len(to), dtype=torch.uint8)

    def peer() -> Tensor:
        other = column != to
        largest = value.new_zeros(n).scatter_reduce(0, to, -value * other, "amax")
        return other & (-value >= 0.25 * largest[to])
    return Case((n, 0.25, start, column, value, strong), strong, peer,
                size(start, column, value, strong))


@row("full_weighting")
def full_weighting(n: int = 257) -> Case:
    fine, coarse = doubles(2 * n - 1, 2 * n - 1, 2 * n - 1), doubles(n, n, n)

    def peer() -> Tensor:
        u = 0.25 * (fine[1:-2:2] + fine[3::2]) + 0.5 * fine[2:-1:2]
        u = 0.25 * (u[:, 1:-2:2] + u[:, 3::2]) + 0.5 * u[:, 2:-1:2]
        return 0.25 * (u[..., 1:-2:2] + u[..., 3::2]) + 0.5 * u[..., 2:-1:2]
    return Case((n, fine, coarse), coarse[INNER, INNER, INNER], peer, size(fine, coarse))


@row("arnoldi_orthogonalize", peer="eager")
def arnoldi_orthogonalize(n: int = 171 ** 3, k: int = 20) -> Case:
    basis = doubles(k, n) * math.sqrt(3 / n)
    w = doubles(n) / math.sqrt(n) + doubles(k) @ basis
    # Every product must be complete before the update starts, so the basis is read twice.
    return Case((n, k, basis, w, doubles(k)), w,
                lambda: torch.addmv(w, basis.t(), basis @ w, alpha=-1),
                size(basis, basis, w, w, w))


@row("add_quantized")
def add_quantized(n: int = 200 * 56 * 56 * 256) -> Case:
    a, b, y = octets(n), octets(n), octets(n)

    def peer() -> Tensor:
        total = 0.0213 * (a.float() - 121) + 0.0347 * (b.float() - 97)
        return ((total / 0.0419).round() + 9).clamp(9, 255).byte()
    return Case((n, a, 0.0213, 121, b, 0.0347, 97, y, 0.0419, 9), y, peer, size(a, b, y))


@row("requantize_channels")
def requantize_channels(pixels: int = 96 * 112 * 112, channels: int = 96) -> Case:
    total, bias = integers(-30000, 30000, pixels, channels), integers(-5000, 5000, channels)
    multiplier, shift = integers(1 << 30, (1 << 31) - 1, channels), integers(7, 10, channels)
    y, bits = signed_octets(pixels, channels), shift.long() + 31
    half = torch.ones_like(bits) << (bits - 1)

    def peer() -> Tensor:
        scaled = ((total + bias).long() * multiplier + half) >> bits
        return (scaled - 5).clamp(-128, 127).to(torch.int8)
    return Case((pixels, channels, total, bias, multiplier, shift, -5, -128, 127, y), y, peer,
                size(total, y))


@row("unpack_gptq")
def unpack_gptq(k: int = 5120, n: int = 27648, each: int = 128) -> Case:
    words, points = octets(k // 8, 4 * n).view(torch.int32), octets(k // each, n // 2)
    points, scales = points.view(torch.int32), floats(k // each, n, low=0.002, high=0.02)
    group, y = (torch.randperm(k) // each).int(), zeros(k, n)
    shifts = torch.arange(0, 32, 4, dtype=torch.int32)

    def peer() -> Tensor:
        q = ((words[:, None] >> shifts[:, None]) & 15).reshape(k, n)
        zero = ((points[..., None] >> shifts) & 15).reshape(k // each, n) + 1
        return scales[group] * (q - zero[group])
    return Case((k, n, words, points, scales, group, y), y, peer, size(words, points, scales, y))


@row("quantize_tokens")
def quantize_tokens(tokens: int = 30011, hidden: int = 5120) -> Case:
    x, smooth = torch.randn(tokens, hidden), floats(hidden, low=0.5, high=2)
    q, scales = signed_octets(tokens, hidden), zeros(tokens)

    def peer() -> Tensor:
        v = x * smooth
        return (v * (127 / v.abs().amax(1, keepdim=True))).round().to(torch.int8)
    return Case((tokens, hidden, x, smooth, q, scales), q, peer, size(x, q, scales))


@row("kv_cache_scores", peer="untimed")
def kv_cache_scores(batch: int = 80, heads: int = 32, shared: int = 8, most: int = 8192,
                    dim: int = 128) -> Case:
    length, q = integers(most // 2, most + 1, batch), floats(batch, shared, heads // shared, dim)
    keys, y = signed_octets(batch, shared, most, dim), zeros(batch, heads, most)
    scales = floats(batch, shared, most, low=0.005, high=0.02)

    def peer() -> Tensor:
        logits = (q @ keys.float().transpose(2, 3)) * scales[:, :, None] / math.sqrt(dim)
        return logits.reshape(batch, heads, most) * (torch.arange(most) < length[:, None, None])
    return Case((batch, heads, shared, most, dim, length, q, keys, scales, y), y, peer,
                size(q) + int(length.sum()) * (shared * (dim + 4) + 4 * heads))


@row("rowwise_bags", peer="untimed")
def rowwise_bags(entries: int = 6000011, bags: int = 300007) -> Case:
    q, bias = octets(entries, 64), floats(entries, 1, high=0)
    scale, start = floats(entries, 1, low=0.002, high=0.008), starts(integers(1, 60, bags)).long()
    ids, y = integers(0, entries, int(start[-1]), dtype=torch.int64), zeros(bags, 64)
    # An entry of 72 bytes always lies in three sectors.
    return Case((bags, start, ids, records(q, scale, bias), y), y,
                lambda: F.embedding_bag(ids, q.float() * scale + bias, start[:-1], mode="sum"),
                size(start, ids, y) + 3 * SECTOR * len(ids))


@row("pq_distances")
def pq_distances(n: int = 20000003, parts: int = 32) -> Case:
    codes, table, y = octets(n, parts), torch.rand(parts, 256), zeros(n)
    return Case((n, parts, codes, table, y), y,
                lambda: sum(table[m][codes[:, m].int()] for m in range(parts)), size(codes, y))


@row("grouped_linear", ceiling="float")
def grouped_linear(tokens: int = 500, k: int = 4096, n: int = 11008, each: int = 128) -> Case:
    x, w, bias, y = floats(tokens, k), signed_octets(n, k), floats(n), zeros(tokens, n)
    scales = floats(n, k // each, 1, low=0.0002, high=0.001)
    return Case((tokens, k, n, each, x, w, scales, bias, y), y,
                lambda: F.linear(x, (w.view(n, k // each, each) * scales).view(n, k), bias),
                size(x, w, scales, y), tokens * k * n)


@row("skin_vertices")
def skin_vertices(n: int = 12000017, count: int = 120) -> Case:
    position, normal = floats(n, 3), F.normalize(torch.randn(n, 3), dim=1)
    # Neighbouring vertices follow nearly the same bones.
    joints = ((torch.arange(n)[:, None] // 500 + integers(0, 6, n, 4)) % count).byte()
    weights, bones = floats(n, 4).softmax(1), torch.eye(3, 4) + 0.25 * floats(count, 3, 4)
    vertices, y = records(position, normal, joints, weights), zeros(n, 6)

    def peer() -> Tensor:
        m = (weights[..., None, None] * bones[joints.int()]).sum(1)
        moved = (m[..., :3] * position[:, None]).sum(2) + m[..., 3]
        return torch.cat([moved, F.normalize((m[..., :3] * normal[:, None]).sum(2), dim=1)], 1)
    return Case((n, vertices, bones, y), y, peer, size(vertices, y))


@row("vertex_normals")
def vertex_normals(side: int = 3301) -> Case:
    n, at = side * side, torch.arange(side).float()
    x = torch.cat([torch.cartesian_prod(at, at) + 0.2 * floats(n, 2), floats(n, 1)], 1)
    corner = torch.arange(n).view(side, side)[:-1, :-1].reshape(-1, 1)
    faces = (corner + torch.tensor([0, side, 1, 1, side, side + 1])).view(-1, 3).int()
    y = floats(n, 3)

    def peer() -> Tensor:
        a, b, c = faces[:, 0], faces[:, 1], faces[:, 2]
        area = cross(x[b] - x[a], x[c] - x[a])
        total = zeros(n, 3).index_add(0, a, area).index_add(0, b, area).index_add(0, c, area)
        return F.normalize(total, dim=1)
    # The sums are written, then read and written again once all of them are complete.
    return Case((n, len(faces), x, faces, y), y, peer, size(x, faces, y, y, y))


@row("closest_hits", ceiling="float", peer="untimed")
def closest_hits(width: int = 640, height: int = 480, count: int = 2003) -> Case:
    n, triangles = width * height, floats(count, 1, 3) + 0.15 * floats(count, 3, 3)
    pixel = torch.cartesian_prod(torch.linspace(-0.2, 0.2, height),
                                 torch.linspace(-0.27, 0.27, width))
    direction = F.normalize(torch.cat([pixel, torch.ones(n, 1)], 1), dim=1)
    origin, y = torch.tensor([0.0, 0.0, -4.0]), zeros(n)
    rays = torch.cat([origin.expand(n, 3), direction], 1)

    def nearest(d: Tensor) -> Tensor:
        a, b, c = triangles.unbind(1)
        e1, e2, s = b - a, c - a, origin - a
        p, q = cross(d[:, None], e2), cross(s, e1)
        det = (e1 * p).sum(2)
        u, v, t = (s * p).sum(2) / det, (d[:, None] * q).sum(2) / det, (e2 * q).sum(1) / det
        hit = (det.abs() >= 1e-8) & (u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0) & (t < 6)
        return t.masked_fill(~hit, 6).amin(1)
    # Nearly every pair ends at the test of u, after about 24 operations with its reciprocal.
    return Case((n, rays, count, triangles, 6.0, y, integers(0, 1, n)), y,
                lambda: torch.cat([nearest(d) for d in direction.split(16384)]), 0, 24 * n * count)


@row("polygon_distance", ceiling="float", peer="untimed")
def polygon_distance(width: int = 2400, height: int = 1800, n: int = 211) -> Case:
    angle, y = torch.arange(n) * (2 * math.pi / n), zeros(height, width)
    radius = 600 + 200 * (7 * angle).sin() + 30 * floats(n)
    outline = torch.stack([width / 2 + radius * angle.cos(), height / 2 + radius * angle.sin()], 1)

    def peer() -> Tensor:
        px, py = torch.arange(width) + 0.5, torch.arange(height)[:, None] + 0.5
        best, inside = torch.full_like(y, math.inf), torch.zeros_like(y, dtype=torch.bool)
        for i in range(n):
            a, b = outline[i], outline[i - 1]
            ex, ey, wx, wy = b[0] - a[0], b[1] - a[1], px - a[0], py - a[1]
            t = ((wx * ex + wy * ey) / (ex * ex + ey * ey)).clamp(0, 1)
            best = best.minimum((wx - t * ex) ** 2 + (wy - t * ey) ** 2)
            inside = inside ^ (((a[1] > py) != (b[1] > py)) & (wx < ex * wy / ey))
        return torch.where(inside, -best.sqrt(), best.sqrt())
    # A pair takes about 15 operations, apart from those that depend only on the edge.
    return Case((width, height, outline, n, y), y, peer, size(y), 15 * width * height * n)


@row("morton_keys")
def morton_keys(n: int = 25000009) -> Case:
    low, scene = 50 * floats(n, 3), torch.tensor([[-50.0, -52.0, -55.0], [51.0, 53.0, 60.0]])
    boxes, keys = torch.stack([low, low + torch.rand(n, 3)], 1), integers(0, 1, n)

    def peer() -> Tensor:
        unit = (0.5 * (boxes[:, 0] + boxes[:, 1]) - scene[0]) / (scene[1] - scene[0])
        cell, key = (unit * 1024).clamp(0, 1023).int(), torch.zeros_like(keys)
        for axis in range(3):
            for bit in range(10):
                key = key | (((cell[:, axis] >> bit) & 1) << (3 * bit + 2 - axis))
        return key.view(torch.uint8)
    # Checked as bytes, since the high bits would hide errors in the low ones.
    return Case((n, boxes, *scene, keys), keys.view(torch.uint8), peer, size(boxes, keys))


@row("icp_system", peer="untimed")
def icp_system(n: int = 20000003) -> Case:
    p, normal, system = floats(n, 3) + 0.3, F.normalize(floats(n, 3) + 0.2, dim=1), doubles(7, 6)
    q = p + torch.tensor([0.1, 0.2, -0.15]) + 0.1 * floats(n, 3)

    def peer() -> Tensor:
        d = q - p
        near = (d * d).sum(1, keepdim=True) <= 0.35 ** 2
        j = (torch.cat([cross(p, normal), normal], 1) * near).double()
        r = (d * normal).sum(1, keepdim=True)
        matrix = torch.stack([(j * j[:, a:a + 1]).sum(0) for a in range(6)])
        return torch.cat([matrix.triu(), (j * r).sum(0, keepdim=True)])
    return Case((n, p, q, normal, 0.35, system[:6], system[6]), system, peer, size(p, q, normal))


@row("splat_depth")
def splat_depth(n: int = 40000003, width: int = 1920, height: int = 1080) -> Case:
    z, focal = floats(n, low=4, high=5), width / 2
    # A tenth of the points fall outside the image.
    cloud = torch.stack([1.05 * floats(n) * z, 1.05 * height / width * floats(n) * z, z,
                         torch.rand(n)], 1)
    depth = zeros(height * width)

    def peer() -> Tensor:
        px, py, pz = cloud[:, 0], cloud[:, 1], cloud[:, 2]
        u, v = (focal * px / pz + width / 2).floor(), (focal * py / pz + height / 2).floor()
        seen = (pz >= 0.5) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
        pixel = v.clamp(0, height - 1).long() * width + u.clamp(0, width - 1).long()
        return torch.full_like(depth, 8).scatter_reduce(0, pixel, pz.masked_fill(~seen, 8), "amin")
    # The image is a small table, which stays in the cache.
    return Case((n, cloud, focal, 0.5, 8.0, width, height, depth), depth, peer, size(cloud, depth))


@row("tsdf_integrate", peer="untimed")
def tsdf_integrate(n: int = 448, width: int = 640, height: int = 480) -> Case:
    volume = torch.stack([floats(n, n, n), integers(0, 20, n, n, n).float()], 3)
    pose = torch.tensor([[0.995, 0, 0.0998, -1.2], [0, 1, 0, -1.12], [-0.0998, 0, 0.995, 2.1]])
    camera = (525.0, 525.0, 319.5, 239.5)
    depth = 3.6 + 0.3 * torch.outer((torch.arange(height) / 90).sin(),
                                    (torch.arange(width) / 110).cos())

    def observe() -> tuple[Tensor, Tensor]:
        """Each voxel's signed distance, and whether the frame updates it."""
        at = torch.arange(n) * 0.005
        x, y, z = (t[0] * at + t[1] * at[:, None] + t[2] * at[:, None, None] + t[3] for t in pose)
        u, v = (525 * x / z + 319.5).round().int(), (525 * y / z + 239.5).round().int()
        sdf = depth.view(-1)[v.clamp(0, height - 1) * width + u.clamp(0, width - 1)] - z
        return sdf, (u >= 0) & (u < width) & (v >= 0) & (v < height) & (sdf >= -0.04)

    def peer() -> Tensor:
        (sdf, seen), (old, weight) = observe(), volume.unbind(3)
        return torch.where(seen, (old * weight + (sdf / 0.04).clamp(max=1)) / (weight + 1), old)
    # Only the voxels that are updated move, and they lie in long runs.
    return Case((volume, n, 0.005, 0.04, pose, *camera, depth, width, height), volume[..., 0], peer,
                size(depth) + 16 * int(observe()[1].sum()))


@row("ecef_to_geodetic", ceiling="peer")
def ecef_to_geodetic(n: int = 16000000) -> Case:
    a, b = 6378137.0, 6356752.314245
    e2, out = 1 - (b / a) ** 2, doubles(3, n)
    # Heights are low, so that they do not hide errors in the angles.
    north, east, up = 1.4 * doubles(n), 3.1 * doubles(n), doubles(n, low=0, high=200)
    radius = a / (1 - e2 * north.sin() ** 2).sqrt()
    x, y = (radius + up) * north.cos() * east.cos(), (radius + up) * north.cos() * east.sin()
    z = (radius * (1 - e2) + up) * north.sin()

    def peer() -> Tensor:
        p = torch.hypot(x, y)
        theta = torch.atan2(z * a, p * b)
        phi = torch.atan2(z + e2 / (1 - e2) * b * theta.sin() ** 3, p - e2 * a * theta.cos() ** 3)
        return torch.stack([phi * (180 / math.pi), torch.atan2(y, x) * (180 / math.pi),
                            p / phi.cos() - a / (1 - e2 * phi.sin() ** 2).sqrt()])
    return Case((n, x, y, z, *out), out, peer, size(x, y, z, out))
