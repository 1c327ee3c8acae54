from __future__ import annotations

import ctypes as _c
import hashlib as _hashlib
import operator as _operator
import os as _os
import shlex as _shlex
import shutil as _shutil
import subprocess as _subprocess
import tempfile as _tempfile
import typing as _t
from pathlib import Path as _Path

try:
    import torch  # type: ignore
    _torch: _t.Any = torch
    del torch
except ImportError:
    _torch = None

_HAS_OPERATORS = _torch is not None and hasattr(_torch.library, "custom_op")
_is_compiling: _t.Callable[[], bool] = _torch.compiler.is_compiling if _HAS_OPERATORS else bool

# A tensor of PyTorch's, or anything with DLPack or an array interface.
Array = _t.Any

_KINDS = {"b": "bool", "i": "int", "u": "uint", "f": "float", "c": "complex"}
_DLPACK_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}
_DLPACK_DEVICES = {"cpu": (1, 3, 11), "cuda": (2, 13), "hip": (10,)}
_LEGACY_STREAM = 1


class Library:
    """The compiled kernels. They are built on first use and cached, unless `load` comes first."""

    def __init__(self, platform: str, arch: str, sources: _t.Sequence[str]) -> None:
        self.platform, self._arch = platform, arch
        self._sources = [_Path(__file__).resolve().parent / it for it in sources]
        self._loaded: _c.CDLL | None = None
        self._entries: dict[str, _t.Any] = {}

    def load(self, path: str | _os.PathLike[str]) -> None:
        """Takes the kernels from a shared library that was built from their source."""
        self._loaded = _c.CDLL(_os.path.abspath(path))
        self._entries.clear()

    def build(self, path: str | _os.PathLike[str]) -> None:
        """Writes that library. A GPU's is for the cards here, or else for the generated arch."""
        with _tempfile.TemporaryDirectory(dir=_Path(path).resolve().parent) as folder:
            built = _os.path.join(folder, "kernels.so")
            command = [*self._command(), str(self._sources[0]), "-o", built]
            if _shutil.which(command[0]) is None:
                raise RuntimeError(f"there is no {command[0]} to build {self._sources[0]}; install "
                                   "it, or give a built library to library.load()")
            done = _subprocess.run(command, stdout=_subprocess.PIPE, stderr=_subprocess.STDOUT,
                                   text=True, errors="replace")
            if done.returncode != 0:
                raise RuntimeError(f"{_shlex.join(command)} failed:\n{done.stdout}")
            _os.replace(built, path)

    def _command(self) -> list[str]:
        def compiler(variable: str, usual: str) -> str:
            name = _os.path.basename(usual)
            return _os.environ.get(variable) or (usual if _os.path.exists(usual) and
                                                 not _shutil.which(name) else name)

        flags = ["-std=c++17", "-O3", "-shared"]
        if self.platform == "cpu":
            return [compiler("CXX", "c++"), *flags, "-fPIC", "-fopenmp", "-x", "c++"]
        if self.platform == "hip":
            return [compiler("HIPCC", "/opt/rocm/bin/hipcc"), *flags, "-fPIC",
                    f"--offload-arch={self._arch}", "-x", "hip"]
        cards = [f"-gencode=arch=compute_{it},code=sm_{it}" for it in _cuda_capabilities()]
        return [compiler("NVCC", "/usr/local/cuda/bin/nvcc"), *flags, "-Xcompiler", "-fPIC",
                *(cards or [f"-arch={self._arch}"]), "-x", "cu"]

    def _cached(self) -> _Path:
        key = _hashlib.sha256(_os.fsencode(" ".join([*self._command(), _os.uname().machine])))
        for source in self._sources:
            key.update(source.read_bytes())
        home = _os.environ.get("XDG_CACHE_HOME") or _Path.home() / ".cache"
        path = _Path(home) / "heddle" / f"{key.hexdigest()}.so"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            self.build(path)
        return path

    def _find(self, symbol: str, types: list[_t.Any]) -> _t.Any:
        if self._loaded is None:
            self._loaded = _c.CDLL(str(self._cached()))
        if not hasattr(self._loaded, symbol):
            raise RuntimeError(f"the library has no {symbol}: build it from kernels that were "
                               f"generated together with {__file__}")
        entry = self._entries[symbol] = getattr(self._loaded, symbol)
        entry.argtypes, entry.restype = types, _c.c_char_p
        return entry


def _cuda_capabilities() -> list[str]:
    try:
        driver = _c.CDLL("libcuda.so.1")
    except OSError:
        return []
    count, major, minor = _c.c_int(), _c.c_int(), _c.c_int()
    found = {}
    if driver.cuInit(0) == 0 and driver.cuDeviceGetCount(_c.byref(count)) == 0:
        for card in range(count.value):
            driver.cuDeviceComputeCapability(_c.byref(major), _c.byref(minor), card)
            found[f"{major.value}{minor.value}"] = card
    return [*found]


class _DLTensor(_c.Structure):
    _fields_ = [("data", _c.c_void_p), ("device_type", _c.c_int32), ("device", _c.c_int32),
                ("ndim", _c.c_int32), ("code", _c.c_uint8), ("bits", _c.c_uint8),
                ("lanes", _c.c_uint16), ("shape", _c.POINTER(_c.c_int64)),
                ("strides", _c.POINTER(_c.c_int64)), ("byte_offset", _c.c_uint64)]


_open_capsule = _c.PYFUNCTYPE(_c.POINTER(_DLTensor), _c.py_object, _c.c_char_p)(
    ("PyCapsule_GetPointer", _c.pythonapi))


class _Number:
    """An integer's limits, or none for a float."""

    def __init__(self, name: str, low: int | None = None, high: int = 0) -> None:
        self.name, self.low, self.high = name, low, high
        self.schema = "float" if low is None else "bool" if high == 1 else "SymInt"

    def word(self, value: _t.Any) -> _t.Any:
        if self.low is None:
            if not hasattr(value, "__float__"):
                raise TypeError(f"'{self.name}' must be a number, not {type(value).__name__}")
            return float(value)
        if not hasattr(value, "__index__") and not (self.high == 1 and value in (0, 1)):
            raise TypeError(f"'{self.name}' must be an integer, not {type(value).__name__}")
        value = _operator.index(value) if self.high > 1 else int(value)
        if not self.low <= value <= self.high:
            raise ValueError(f"'{self.name}' is {value}, but must be in {self.low} .. {self.high}")
        return value


class _Cells:
    """An array of one of `dtypes`, or of any for structs. `pitches` are the places of the integers
    that its subscripts use."""

    def __init__(self, name: str, dtypes: tuple[str, ...], alignment: int, is_written: bool,
                 is_optional: bool, pitches: tuple[int, ...]) -> None:
        self.name, self.dtypes, self.alignment = name, dtypes, alignment
        self.is_written, self.is_optional, self.pitches = is_written, is_optional, pitches
        self.torch_dtypes = [getattr(_torch, it, None) for it in dtypes]

    def words(self, value: _t.Any, call: _Call) -> tuple[int, int]:
        """Its address, and the bytes from there to its end."""
        interface = "__array_interface__" if call.platform == "cpu" else "__cuda_array_interface__"
        if value is None and self.is_optional:
            return 0, 0
        if _torch is not None and isinstance(value, _torch.Tensor):
            address, size = self._of_tensor(value, call)
        elif (described := getattr(value, interface, None)) is not None:
            address, size = self._of_interface(described, call)
        elif hasattr(value, "__dlpack__"):
            address, size = self._of_dlpack(value, call)
        else:
            place = "host" if call.platform == "cpu" else "GPU"
            raise TypeError(f"'{self.name}' must be an array on the {place}, "
                            f"not {type(value).__name__}")
        if address % self.alignment != 0:
            raise ValueError(f"'{self.name}' does not start at a multiple of "
                             f"{self.alignment} bytes")
        return address, size

    def _of_tensor(self, tensor: _t.Any, call: _Call) -> tuple[int, int]:
        if not (tensor.is_cpu if call.platform == "cpu" else tensor.is_cuda):
            self._refuse_device(str(tensor.device), call)
        if tensor.dtype not in self.torch_dtypes:
            self._check_dtype(str(tensor.dtype).replace("torch.", ""))
        if tensor.is_neg() or (not self.dtypes and tensor.is_conj()):
            raise ValueError(f"'{self.name}' is a lazy view; resolve its sign or conjugate first")
        if self.is_written:
            if tensor.requires_grad and _torch.is_grad_enabled():
                raise ValueError(f"'{self.name}' is written, so it must not require a gradient")
            call.written.append(tensor)
        if call.platform != "cpu":
            call.follow(self.name, _torch._C._cuda_getCurrentRawStream(tensor.get_device()))
        if tensor.is_contiguous():
            return tensor.data_ptr(), tensor.nbytes
        cells = self._extent(tensor.shape, tensor.stride(), call)
        return tensor.data_ptr(), cells * tensor.element_size()

    def _of_interface(self, described: dict[str, _t.Any], call: _Call) -> tuple[int, int]:
        code, strides = described["typestr"], described.get("strides")
        size = int(code[2:]) if code[2:].isdigit() else 0
        if code[0] == ">" or size == 0 or code[1] == "U" or described.get("mask") is not None:
            raise TypeError(f"'{self.name}' has cells of the kind '{code}', or a mask")
        self._check_dtype(_dtype_name(_KINDS.get(code[1], "void"), 8 * size))
        address, is_read_only = described["data"]
        if is_read_only and self.is_written:
            raise ValueError(f"'{self.name}' is written, but is read-only")
        call.follow(self.name, described.get("stream"))
        in_cells = strides and [it / size for it in strides]
        return address, self._extent(described["shape"], in_cells, call) * size

    def _of_dlpack(self, value: _t.Any, call: _Call) -> tuple[int, int]:
        device = int(value.__dlpack_device__()[0])
        if device not in _DLPACK_DEVICES[call.platform]:
            self._refuse_device("cpu" if device == 1 else f"DLPack's device {device}", call)
        if call.platform == "cpu":
            capsule = value.__dlpack__()
        else:
            call.stream = call.stream or 0
            default = _LEGACY_STREAM if call.platform == "cuda" else 0
            capsule = value.__dlpack__(stream=call.stream or default)
        call.capsules.append(capsule)
        it = _open_capsule(capsule, b"dltensor").contents
        self._check_dtype(_dtype_name(_DLPACK_KINDS.get(it.code, "void"), it.bits * it.lanes))
        cells = self._extent(it.shape[:it.ndim], it.strides[:it.ndim] if it.strides else None, call)
        return (it.data or 0) + it.byte_offset, cells * it.bits * it.lanes // 8

    def _refuse_device(self, device: str, call: _Call) -> None:
        raise ValueError(f"'{self.name}' is on {device}, but the kernels are for {call.platform}")

    def _check_dtype(self, dtype: str) -> None:
        if self.dtypes and dtype not in self.dtypes:
            raise TypeError(f"'{self.name}' must hold {' or '.join(self.dtypes)}, not {dtype}")

    def _extent(self, shape: _t.Sequence[int], strides: _t.Sequence[float] | None,
                call: _Call) -> int:
        """From the first cell to the last. The function must have been told of each gap."""
        if 0 in shape:
            return 0
        cells = packed = 1
        for axis in range(len(shape) - 1, -1, -1):
            if shape[axis] == 1:
                continue
            stride = strides[axis] if strides else packed
            is_told = stride in [call.values[it] for it in self.pitches]
            if stride != packed and (stride < cells or not is_told):
                raise ValueError(f"'{self.name}' has the stride {stride:g} along axis {axis}; make "
                                 "it contiguous in C's order, or pass the pitch of its rows")
            cells += (shape[axis] - 1) * int(stride)
            packed = shape[axis] * int(stride)
        return cells


def _dtype_name(kind: str, bits: int) -> str:
    return kind if kind == "bool" else f"{kind}{bits}"


class _Call:
    """What the arguments of one call have shown so far."""

    __slots__ = ("platform", "values", "stream", "is_chosen", "written", "capsules")

    def __init__(self, platform: str, values: _t.Sequence[_t.Any], stream: int | None) -> None:
        self.platform, self.values = platform, values
        self.stream, self.is_chosen = stream, stream is not None
        self.written: list[_t.Any] = []
        self.capsules: list[_t.Any] = []

    def follow(self, name: str, stream: int | None) -> None:
        if stream is None or self.is_chosen:
            return
        stream = 0 if stream == _LEGACY_STREAM else stream
        if self.stream not in (None, stream):
            raise ValueError(f"'{name}' is on another stream than the other arrays; order them, "
                             "and name one in 'stream'")
        self.stream = stream


class _Function:
    def __init__(self, name: str, symbol: str, owner: Library,
                 *parameters: _Number | _Cells) -> None:
        self.name, self.symbol, self.library, self.parameters = name, symbol, owner, parameters
        self.arrays = [(at, it) for at, it in enumerate(parameters) if isinstance(it, _Cells)]
        self.numbers = [(at, it) for at, it in enumerate(parameters) if isinstance(it, _Number)]
        self.types: list[_t.Any] = [_c.c_double if it.low is None else _c.c_int64
                                    for _, it in self.numbers]
        self.types += [_c.c_void_p, _c.c_int64] * len(self.arrays) + [_c.c_void_p]

    def __call__(self, *values: _t.Any, stream: int | None = None) -> None:
        call = _Call(self.library.platform, values, stream)
        try:
            words = [it.word(values[at]) for at, it in self.numbers]
            for at, cells in self.arrays:
                words += cells.words(values[at], call)
        except (TypeError, ValueError) as fault:
            fault.args = (f"{self.name}: {fault}",)
            raise
        entry = self.library._entries.get(self.symbol)
        said = (entry or self.library._find(self.symbol, self.types))(*words, call.stream)
        for tensor in call.written:
            if not tensor.is_inference():
                _torch.autograd.graph.increment_version(tensor)
        if said is not None:
            text = said.decode(errors="replace")
            kind = RuntimeError if text[0] == "!" else ValueError
            raise kind(f"{self.name}: {text.lstrip('!')}")

    def registered(self) -> _t.Any:
        """As an operator of PyTorch's, which says what it writes."""
        if not _HAS_OPERATORS:
            return None
        schema, written = [], []
        for at, it in enumerate(self.parameters):
            name = it.name if it.name.isascii() else f"argument{at}"
            if isinstance(it, _Number):
                schema.append(f"{it.schema} {name}")
                continue
            schema.append(f"Tensor{f'(a{at}!)' * it.is_written}{'?' * it.is_optional} {name}")
            written += [name] * it.is_written
        space = "heddle_" + "".join(it if it.isalnum() else "_" for it in __name__)
        space, name = [ascii(it)[1:-1].replace("\\", "_") for it in (space, self.name)]
        _torch.library.custom_op(f"{space}::{name}", lambda *values: self(*values),
                                 mutates_args=written, schema=f"({', '.join(schema)}) -> ()")
        return getattr(getattr(_torch.ops, space), name).default
