"""Calls heddle's launchers on PyTorch tensors, and checks them against PyTorch.

A launcher is a C function of numbers, device pointers and a stream, so ctypes is enough.
"""

import argparse
import ctypes
import sys
from ctypes import c_float, c_long, c_void_p
from typing import Any

import torch  # type: ignore


class Loops:
    """The functions of loops.c. A slice may start anywhere, but its cells must be neighbours."""

    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)

    def saxpy(self, a: float, x: torch.Tensor, y: torch.Tensor) -> None:
        if x.dim() != 1 or x.shape != y.shape:
            raise ValueError("x and y must be vectors of one length")
        self.launch("saxpy_gpu", c_long(len(x)), c_float(a), x, y)

    def row_sums(self, x: torch.Tensor) -> torch.Tensor:
        rows, cols = x.shape
        sums = x.new_empty(rows)
        self.launch("row_sums_gpu", c_long(rows), c_long(cols), c_long(x.stride(0)), x, sums)
        return sums

    def launch(self, name: str, *arguments: Any) -> None:
        tensors = [it for it in arguments if isinstance(it, torch.Tensor)]
        device = tensors[0].device
        for it in tensors:
            if not it.is_cuda or it.device != device or it.dtype != torch.float32:
                raise ValueError("tensors must be float32, and on one GPU")
            if it.stride(-1) != 1 and it.size(-1) > 1:
                raise ValueError("a tensor's last dimension must be contiguous")
        words = [c_void_p(it.data_ptr()) if isinstance(it, torch.Tensor) else it
                 for it in arguments]
        with torch.cuda.device(device):
            stream = c_void_p(torch.cuda.current_stream().cuda_stream)
            status = getattr(self.library, name)(*words, stream)
        if status != 0:
            raise RuntimeError(f"{name} failed with CUDA error {status}")


def whole_numbers(*shape: int) -> torch.Tensor:
    """Sums of these are exact in any order, so results can be compared bit for bit."""
    return torch.randint(-8, 9, shape, device="cuda").float()


def check_shifted_vectors(loops: Loops) -> bool:
    right = True
    for n in (0, 1, 7, 1_000_003):
        for x_shift in range(4):
            for y_shift in range(4):
                x, y = whole_numbers(n + 8)[x_shift:x_shift + n], whole_numbers(n + 8)
                expected = y.clone()
                expected[y_shift:y_shift + n] += 3 * x
                loops.saxpy(3, x, y[y_shift:y_shift + n])
                right &= torch.equal(y, expected)  # The cells around the slice too.
    return right


def check_windows(loops: Loops) -> bool:
    matrix = whole_numbers(301, 70_001)
    windows = (matrix, matrix[1:, 3:], matrix[::2, 1:1000], matrix[:3, 5:], matrix[:, 2:5])
    return all(torch.equal(loops.row_sums(it), it.sum(dim=1)) for it in windows)


def check_side_stream(loops: Loops) -> bool:
    x, y, ballast = whole_numbers(100_001)[1:], whole_numbers(100_000), whole_numbers(1 << 26)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        # While these keep the stream busy, a kernel on any other would run too early.
        for _ in range(200):
            ballast.neg_()
        y.zero_()
        loops.saxpy(2, x, y)
        return bool(torch.equal(y, 2 * x))


def check_graph(loops: Loops) -> bool:
    x, y = whole_numbers(100_001)[1:], torch.zeros(100_000, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loops.saxpy(1, x, y)
    for _ in range(3):
        graph.replay()
    return bool(torch.equal(y, 3 * x))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="the built loops.c, such as build/libloops.so")
    loops = Loops(parser.parse_args().library)
    status = 0
    for check in (check_shifted_vectors, check_windows, check_side_stream, check_graph):
        right = check(loops)
        print(f"{check.__name__}: {'right' if right else 'WRONG'}")
        status |= not right
    return status


if __name__ == "__main__":
    sys.exit(main())
