"""Floats of 16 bits give the host's bits, and launchers take the user's own types."""

import shutil
import unittest
from pathlib import Path

from workspace import HEDDLE, ROOT, Workspace

CUDA = Path("/usr/local/cuda/include")


class Halves(Workspace):
    def check(self, compiler, flags, types):
        self.environment["CXX"] = compiler
        shutil.copy(ROOT / "tests/programs/inputs/halves.cpp", self.folder)
        self.execute(compiler, "-std=c++17", *flags, "halves.cpp", "-o", "original")
        self.execute(HEDDLE, "gen", "halves.cpp", "-o", "out.cu", "--", *flags)
        for it in types:
            self.assertIn(it, " ".join(self.read("out.cu.h").split()))
        self.assertIn("heddle::from_half(x", self.read("out.cu"))
        self.execute(HEDDLE, "gen", "halves.cpp", "--target", "cpu", "-o", "out.cpp", "--drop-in",
                     "calls.cpp", "--", *flags)
        self.execute(compiler, "-std=c++17", *flags, "calls.cpp", "out.cpp", "-o", "translated")
        self.assertEqual(self.execute("./translated"), self.execute("./original"))

    def test_cuda(self):
        if not (CUDA / "cuda_bf16.h").exists():
            self.skipTest("CUDA's headers are missing")
        flags = ["-DWITH_CUDA", "-isystem", CUDA]
        self.check("c++", flags, ["float by, const struct __half* x", "struct __nv_bfloat16* z"])
        # A NaN has other bits on the device.
        finite = [f"--range={it}=-9:9" for it in ("x", "y", "by", "layer_scale")]
        self.assertIn("matches the C", self.execute(HEDDLE, "verify", "halves.cpp", "--target",
                                                    "cpu", *finite, "--arg=n=70", "--", *flags))

    def test_hip(self):
        if not Path("/usr/include/hip/hip_fp16.h").exists():
            self.skipTest("HIP's headers are missing")
        self.check("c++", ["-DWITH_HIP", "-D__HIP_PLATFORM_AMD__"], ["const struct __half* x"])

    def test_builtin_types(self):
        self.require("clang++-19")
        self.check("clang++-19", [], ["__bf16* z"])


if __name__ == "__main__":
    unittest.main(verbosity=2)
