"""Random data on PyTorch's default device, and the bytes that it takes."""

import torch  # type: ignore
from torch import Tensor

SECTOR = 32  # The least that a gather from memory moves, in bytes.
INNER = slice(1, -1)


def floats(*shape: int, low: float = -1, high: float = 1) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def doubles(*shape: int, low: float = -1, high: float = 1) -> Tensor:
    return torch.empty(shape, dtype=torch.float64).uniform_(low, high)


def integers(low: int, high: int, *shape: int, dtype: torch.dtype = torch.int32) -> Tensor:
    """Excludes `high`."""
    return torch.randint(low, high, shape, dtype=dtype)


def octets(*shape: int) -> Tensor:
    return integers(0, 256, *shape, dtype=torch.uint8)


def starts(lengths: Tensor) -> Tensor:
    """The offsets of rows that have these lengths, and then their total."""
    return torch.nn.functional.pad(lengths.cumsum(0), (1, 0)).int()


def size(*tensors: Tensor) -> int:
    return sum(t.numel() * t.element_size() for t in tensors)
