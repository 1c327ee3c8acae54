"""Builds the samples with nvcc, and checks in the machine code what their speed rests on."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from pathlib import Path

from instances import instances_in

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
NAMES = sorted(source.stem for source in SAMPLES.glob("*.c"))

MOST_SPILLED_BYTES = 16

LOAD, STORE = r"\bLDG(\.\w+)*\.128\b", r"\bSTG(\.\w+)*\.128\b"

# The 128-bit accesses that a kernel must have. A * stands for any text, and all that match count.
VECTOR_KERNELS = {
    "bias_relu_kernel": (LOAD, STORE),
    "bias_relu_short_rows": (LOAD, STORE),
    "blend_kernel": (LOAD, STORE),
    "crop_add_kernel": (LOAD, STORE),
    "decode_pcm_kernel": (STORE,),  # The eight bytes that it loads fill one vector of floats.
    "dot_part": (LOAD,),
    "histogram_part": (LOAD,),
    "layer_norm_y_part": (LOAD, STORE),
    "matvec_part": (LOAD,),
    "running_rows_kernel": (LOAD, STORE),
    "saxpy_kernel": (LOAD, STORE),
    "softmax_y_part": (LOAD, STORE),
    "softmax_*_part": (LOAD,),
    "to_gray_kernel": (LOAD, STORE),
}

# Each updates 64 accumulators 16 times a tile with this instruction, and spills nothing.
DOT_KERNELS = {
    "batched_gemm_kernel": "FFMA",
    "conv3x3_kernel": "FFMA",
    "int8_gemm_kernel": "IDP.4A",
    "linear_relu_kernel": "FFMA",
    "min_plus_kernel": "FMNMX",
    "sgemm_kernel": "FFMA",
}


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            assert not os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS"), f"there is no {program}"
            raise unittest.SkipTest(f"there is no {program}")


def for_each_sample(work):
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda name: work(SAMPLES / f"{name}.cu", Path(folder, name)), NAMES))


def by_kernel(text, heading):
    """Cuts a tool's output at each heading, which ends in a mangled name."""
    parts = re.split(heading + r"(\w+)", text)[1:]
    instances = instances_in("".join((SAMPLES / f"{name}.cu").read_text() for name in NAMES))

    def name_of(symbol):
        own = [name for name, part in instances.items() if part in symbol]
        return own[0] if own else re.search(r"(\w+)[(<]", run("c++filt", symbol))[1]

    return list(zip(map(name_of, parts[::2]), parts[1::2]))


class PlainBuild(unittest.TestCase):
    def test_every_sample_builds_with_no_flags_and_no_warning(self):
        require("nvcc")
        self.assertTrue(for_each_sample(lambda source, out: run(
            "nvcc", "-c", source, "-o", out, "-Werror", "all-warnings", "-include", f"{source}.h")))

    def test_launch_bounds_fit_the_cards_that_hold_fewer_threads(self):
        require("nvcc")
        known = run("nvcc", "--list-gpu-code").split()
        for arch in ("sm_87", "sm_103", "sm_110", "sm_120", "sm_121"):
            with self.subTest(arch), tempfile.TemporaryDirectory() as folder:
                out = Path(folder) / "softmax.cu"
                run(os.environ["HEDDLE"], "gen", SAMPLES / "softmax.c", "--arch", arch, "-o", out)
                run("nvcc", f"-arch={arch if arch in known else 'sm_87'}", "-cubin", "-Werror",
                    "all-warnings", out, "-o", out.with_suffix(".cubin"))


class MachineCode(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        require("nvcc", "cuobjdump")

        def build(source, cubin):
            report = run("nvcc", "-arch=sm_90", "-cubin", "-Xptxas", "-v", source, "-o", cubin)
            return report, run("cuobjdump", "-sass", cubin)

        reports, listings = zip(*for_each_sample(build))
        cls.reports = by_kernel("".join(reports), "Compiling entry function '")
        cls.listings = by_kernel("".join(listings), "Function : ")

    def code_of(self, pattern):
        found = [code for name, code in self.listings if fnmatchcase(name, pattern)]
        self.assertTrue(found, f"no kernel is named {pattern}")
        return found

    def test_no_kernel_spills(self):
        self.assertGreaterEqual(len(self.reports), len(NAMES))
        self.assertEqual(len(self.reports), len(self.listings))
        for name, report in self.reports:
            with self.subTest(name):
                spills = [int(it) for it in re.findall(r"(\d+) bytes spill stores", report)]
                self.assertLessEqual(max(spills), MOST_SPILLED_BYTES)

    def test_vectors_move_128_bits(self):
        for pattern, accesses in VECTOR_KERNELS.items():
            for access in accesses:
                with self.subTest(pattern, access=access):
                    self.assertTrue(all(re.search(access, code) for code in self.code_of(pattern)))

    def test_a_stencil_loads_shared_cells_once(self):
        # The loads of a whole tile all come before its stores.
        for name, results, points in (("blur5_kernel", 8, 5), ("diffuse7_kernel", 10, 7)):
            with self.subTest(name):
                accesses = "".join(re.findall(r"\b(L|S)(?:DG|TG)\b", self.code_of(name)[0]))
                loads = len(re.search("(L+)" + "S" * results, accesses)[1])
                self.assertLessEqual(loads, results * points * 3 // 4)

    def test_fields_stay_in_registers(self):
        self.assertNotRegex(self.code_of("to_gray_kernel")[0], r"\b(LDL|STL)\b")

    def test_a_dot_copies_asynchronously_and_keeps_to_registers(self):
        for name, multiplier in DOT_KERNELS.items():
            with self.subTest(name):
                code, = self.code_of(name)
                self.assertIn("LDGSTS", code)
                self.assertIn("LDS.128", code)
                self.assertGreaterEqual(code.count(f" {multiplier}"), 16 * 64)
                self.assertNotRegex(code, r"\b(LDL|STL)\b")
        self.assertRegex(self.code_of("sgemm_kernel")[0], r"LDGSTS\S*\.128")


if __name__ == "__main__":
    unittest.main(verbosity=2)
