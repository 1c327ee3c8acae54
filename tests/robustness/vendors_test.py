"""Emitted code copes with what the vendors' runtimes, compilers and cards really do."""

import re
import unittest
from pathlib import Path

from workspace import HEDDLE, ROOT, SAMPLES, Workspace

HERE = Path(__file__).resolve().parent

SHARES = """void shares(int n, const float* restrict x, float* restrict y) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  for (int i = 0; i < n; i++) y[i] = x[i] / total;
  for (int step = 0; step < 2 && y[0] > 0; step++)
    for (int i = 0; i < n; i++) y[i] *= x[i];
}
"""

HEAP = """#include <stdio.h>
#include <stdlib.h>
namespace heddle_emulator { extern bool has_concurrent_managed_access; }
#pragma heddle
void fill(int n, int* a) { for (int i = 0; i < n; i++) a[i] = i; }
int main() {
  heddle_emulator::has_concurrent_managed_access = false;
  int* a = (int*)realloc(calloc(5, 4), 400);
  fill(100, a);
  printf("last %d\\n", a[99]);
  free(a);
}
"""

FAST = """#include <xmmintrin.h>
#pragma heddle
void halve(int n, float* a) { for (int i = 0; i < n; i++) a[i] /= 2; }
int main(void) { static float a[9]; _mm_setcsr(_mm_getcsr() | 0x8040); halve(9, a); }
"""

HIP_NAMES = {"<cuda_runtime": "<hip/hip_runtime", "cudaDeviceAttr ": "hipDeviceAttribute_t ",
             "MultiProcessorCount": "MultiprocessorCount", "cudaDevAttr": "hipDeviceAttribute",
             "cuda": "hip"}


class MockRuntime(Workspace):
    def check(self, said):
        rows = re.findall(r"(?m)^(.*): (\d+), (\d+) left:(.*)", said)
        self.assertEqual({left for _, _, left, _ in rows}, {"0"})
        (_, captured, _, first), (_, after_error, _, second) = rows[:2]
        self.assertEqual((captured, after_error), ("0", "0"))
        self.assertRegex(first, r"default_pool.* launch.* copy.* launch.* free_async")
        self.assertEqual(second, first.replace("default_pool", "own_pool"))
        plain = second.replace("own_pool", "malloc").replace("free_async", "wait free")
        for title, whole in (("pools", second), ("no pools", plain)):
            tries = [(status, calls) for name, status, _, calls in rows if name == title]
            self.assertEqual(tries.pop(), ("0", whole))
            fallible = re.compile("pool|malloc|launch|copy")
            self.assertEqual([(status, len(fallible.findall(calls))) for status, calls in tries],
                             [("719", it + 1) for it in range(len(fallible.findall(whole)))])

    def generate(self, name, arch):
        self.write("shares.c", SHARES)
        self.execute(HEDDLE, "gen", "shares.c", "-o", name, "--header=kernels.h", "--arch", arch)

    def test_cuda(self):
        self.require("nvcc")
        self.generate("kernels.cu", "sm_90")
        self.execute("nvcc", "-cudart=shared", "-arch=compute_80", "-I.", "kernels.cu",
                     HERE / "mock_runtime.cpp", "-o", "mock")
        self.environment["LD_LIBRARY_PATH"] = self.library_folder()
        self.check(self.execute("./mock"))

    def library_folder(self):
        said = self.execute("nvcc", "--dryrun", "kernels.cu")
        return re.search(r'LIBRARIES=.*"-L([^"]*)"', said)[1]

    def test_hip_before_and_since_rocm_7(self):
        self.require("hipcc")
        self.generate("kernels.hip", "gfx90a")
        mock = (HERE / "mock_runtime.cpp").read_text()
        for old, new in HIP_NAMES.items():
            mock = mock.replace(old, new)
        self.write("mock.cpp", mock)
        self.execute("c++", "-D__HIP_PLATFORM_AMD__", "-I.", "-c", "mock.cpp")
        self.execute("hipcc", "-std=c++17", "--offload-arch=gfx90a", "-c", "kernels.hip")
        self.execute("c++", "kernels.o", "mock.o", "-lamdhip64", "-o", "mock")
        self.check(self.execute("./mock"))
        self.check(self.execute("./mock", "forgets errors"))


class DropIn(Workspace):
    def test_the_programs_own_error_stays_its_own(self):
        said = self.execute(HEDDLE, "run", "--emulate", "--stats=s", HERE / "handled_error.c")
        self.assertEqual(said, "heddle: running on the emulator\n6 9 2 2 0\n")
        self.assertRegex(self.read("s"), r'"calls": 2, "launches": [1-9]')

    def test_the_heap_is_not_managed_without_concurrent_access(self):
        self.write("heap.cpp", HEAP)
        said = self.execute(HEDDLE, "run", "--emulate", "--managed-heap", "--time", "heap.cpp")
        self.assertEqual(said.count("warning: the heap stays on the host"), 1)
        self.assertRegex(said, r" 1 +400  fill at")
        self.assertIn("last 99\n", said)

    def test_fast_math_may_flush_and_still_use_the_kernels(self):
        if "x86_64" not in self.execute("uname", "-m"):
            self.skipTest("it sets an x86 register")
        self.write("fast.c", FAST)
        for flag, launches in (("-ffast-math", 1), ("-O2", 0)):
            self.execute(HEDDLE, "run", "--target=cpu", "--stats=s", "fast.c", "--", flag)
            self.assertIn(f'"calls": 1, "launches": {launches}', self.read("s"))


class Nvcc(Workspace):
    def test_an_old_architecture_gives_one_error(self):
        self.require("nvcc")
        # CUDA 13 cannot build for sm_52, so only its number is given.
        said = self.execute("nvcc", "-E", "-Xcompiler=-U__CUDA_ARCH__,-D__CUDA_ARCH__=520",
                            SAMPLES / "int8_gemm.cu", "-o", "out.ii", fails=True)
        self.assertEqual(said.count("error: "), 1, said)
        self.assertIn("Give nvcc the card's -arch", said)

    def test_local_arrays_are_limited_together(self):
        self.require("nvcc")
        cases = ROOT / "tests/cases"
        self.execute(HEDDLE, "gen", cases / "traps/large_local_arrays.c", "-o", "k.cu", "--",
                     "-I", cases)
        said = self.execute("nvcc", "-arch=sm_90", "-cubin", "-Xptxas=-v", "k.cu")
        frames = [int(it) for it in re.findall(r"(\d+) bytes stack frame", said)]
        self.assertGreaterEqual(len(frames), 3)
        self.assertLessEqual(max(frames), 4096)


if __name__ == "__main__":
    unittest.main(verbosity=2)
