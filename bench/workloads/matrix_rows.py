"""Products whose peers use the matrix units."""

import torch  # type: ignore

from rows import Case, row
from tensors import doubles, floats, integers


@row("hgemm", "32x8192x8192", ceiling="peer", peer="eager", m=32, n=8192, k=8192)
@row("hgemm", "odd", ceiling="peer", peer="eager", m=4095, n=4097, k=4093)
@row("hgemm", "1024", ceiling="peer", peer="eager", m=1024, n=1024, k=1024)
@row("hgemm", "4096", ceiling="peer", peer="eager", m=4096, n=4096, k=4096)
def hgemm(m: int, n: int, k: int) -> Case:
    a, b, c = floats(m, k).half(), floats(n, k).half(), floats(m, n).half()
    return Case((m, n, k, a, b, c), c, lambda: a @ b.t(), 0)


@row("int8_gemm", ceiling="peer", peer="eager")
def int8_gemm(n: int = 4096) -> Case:
    a, b = (integers(-128, 128, n, n, dtype=torch.int8) for _ in range(2))
    c = torch.zeros(n, n, dtype=torch.int32)
    return Case((n, n, n, a, b, c), c, lambda: torch._int_mm(a, b.t()), 0)


@row("dgemm", "4096", ceiling="peer", peer="eager")
def dgemm(n: int = 4096) -> Case:
    a, b, c = doubles(n, n), doubles(n, n), doubles(n, n).zero_()
    return Case((n, n, n, a, b, c), c, lambda: a @ b, 0)
