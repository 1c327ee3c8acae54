"""Builds and calls launchers, and times work on the GPU."""

import ctypes
import re
import statistics
import subprocess
from pathlib import Path
from typing import Any, Callable

import torch  # type: ignore

SCALARS = {"int": ctypes.c_int, "float": ctypes.c_float, "double": ctypes.c_double}
# Numbers of CUdevice_attribute.
CLOCK_KHZ, MULTIPROCESSORS, FLOATS_A_DOUBLE = 13, 16, 87


def build(source: Path) -> None:
    """Leaves no library if nvcc fails, so that the loop's rows fail."""
    library = source.with_suffix(".so")
    library.unlink(missing_ok=True)
    major, minor = torch.cuda.get_device_capability()
    arch = f"{major}{minor}{'a' if major == 9 else ''}"
    subprocess.run(["nvcc", f"-gencode=arch=compute_{arch},code=sm_{arch}", "-O3", "-shared",
                    "-Xcompiler", "-fPIC", source, "-o", library], check=False)


def parameters(folder: Path, loop: str) -> list[str]:
    """The launcher's, as its header declares them, without the stream."""
    header = (folder / f"{loop}.cu.h").read_text()
    return str(re.findall(rf"\b{loop}_gpu\(([^)]*)\)", header)[0]).split(",")[:-1]


def launcher(folder: Path, loop: str) -> Callable[..., None]:
    kinds: list[Any] = [ctypes.c_void_p if "*" in p else SCALARS.get(p.split()[0], ctypes.c_int64)
                        for p in parameters(folder, loop)]
    function = getattr(ctypes.CDLL(str(folder / f"{loop}.so")), f"{loop}_gpu")

    def call(*arguments: Any) -> None:
        values = [kind(a.data_ptr() if torch.is_tensor(a) else a)
                  for kind, a in zip(kinds, arguments, strict=True)]
        if status := function(*values, ctypes.c_void_p(0)):
            raise RuntimeError(f"CUDA error {status}")
    return call


def milliseconds(work: Callable[[], object]) -> float:
    """The median of eight calls after a warm-up, or one call of slow work."""
    times: list[float] = []
    for _ in range(9):
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        torch.cuda._sleep(600000)  # Hides the host's dispatch time.
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
        if len(times) == 2 and times[-1] > 100:
            break
    return statistics.median(times[1:])


def rates() -> dict[str, float]:
    """For each millisecond: the bytes that a copy moves, and the peak FMAs in float and double."""
    source, copy = torch.rand(1 << 28), torch.empty(1 << 28)
    copied = 2 * source.nbytes / milliseconds(lambda: copy.copy_(source))
    lanes = 64 if torch.cuda.get_device_capability() <= (8, 0) else 128
    peak = attribute(MULTIPROCESSORS) * lanes * attribute(CLOCK_KHZ)
    return {"copy": copied, "float": peak, "double": peak / attribute(FLOATS_A_DOUBLE)}


def attribute(number: int) -> int:
    value = ctypes.c_int()
    if status := ctypes.CDLL("libcuda.so.1").cuDeviceGetAttribute(ctypes.byref(value), number, 0):
        raise RuntimeError(f"CUDA error {status}")
    return value.value
