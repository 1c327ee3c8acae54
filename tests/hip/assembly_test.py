"""Builds the samples for AMD's cards, and checks in the assembly what their speed rests on."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from instances import instances_in

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "samples"
SOURCES = sorted(SAMPLES.glob("*.c"))
HEDDLE = os.environ["HEDDLE"]
LIBRARIES = os.environ.get("HEDDLE_ROCM_LIBRARIES", "")
FLAGS = ["-std=c++17", "-O3", "-Wall", "-Wextra", "-Werror"]

WIDE_LOAD, WIDE_STORE = r"global_load_(dwordx4|b128)", r"global_store_(dwordx4|b128)"
FMA = r"v_(pk_|dual_)?fmac?_f32"
STREAMS = ["saxpy_kernel", "blend_kernel", "bias_relu_kernel", "crop_add_kernel", "to_gray_kernel"]
PRODUCTS = ["sgemm_kernel", "batched_gemm_kernel", "linear_relu_kernel", "conv3x3_kernel"]

SHORTS = """void shorts(int n, const short* a, const short* b, int* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) c[i * n + j] += a[i * n + p] * b[j * n + p];
}
"""

MIXED = """void mixed(int n, const unsigned char* a, const signed char* b, int* c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int p = 0; p < n; p++) c[i * n + j] += a[i * n + p] * b[j * n + p];
}
"""


def attempt(*command, folder=None):
    return subprocess.run([str(it) for it in command], capture_output=True, text=True, cwd=folder)


def run(*command, folder=None):
    done = attempt(*command, folder=folder)
    assert done.returncode == 0, done.stderr
    return done.stdout


def require(is_there, what):
    if not is_there:
        assert not os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS"), f"there is no {what}"
        raise unittest.SkipTest(f"there is no {what}")


def hipcc(arch):
    require(shutil.which("hipcc"), "hipcc")
    return ["hipcc", f"--offload-arch={arch}", *FLAGS, "-Wno-unused-command-line-argument"]


def clang(arch):
    require(shutil.which("clang++-22") and Path(LIBRARIES, "ocml.bc").exists(), "ROCm for Clang 22")
    return ["clang++-22", "-x", "hip", f"--offload-arch={arch}", *FLAGS, "--rocm-path=/usr",
            f"--rocm-device-lib-path={LIBRARIES}", "-include", HERE / "old_headers.h",
            f"-D__AMDGCN_WAVEFRONT_SIZE={32 if arch.startswith('gfx1') else 64}"]


def assembly_of(sources, arch, compiler, options=()):
    """Builds an object, and gives its device code, with each instance under its own name."""
    with tempfile.TemporaryDirectory() as folder:
        run(HEDDLE, "gen", *sources, "--arch", arch, "-o", "k.hip", *options, folder=folder)
        run(*compiler(arch), "-c", "k.hip", "-include", "k.hip.h", "--save-temps", folder=folder)
        assembly = next(Path(folder).glob(f"*{arch}*.s")).read_text()
        for name, part in instances_in(Path(folder, "k.hip").read_text()).items():
            assembly = assembly.replace(part, f"{len(name)}{name}")
        return assembly


def assembly_of_text(text, arch, compiler, options=()):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "loop.c").write_text(text)
        return assembly_of([Path(folder, "loop.c")], arch, compiler, options)


class Samples:
    """What holds for every architecture."""

    def code_of(self, kernel):
        found = re.search(rf"^_Z\w*\d{kernel}E\w*:.*?^\.Lfunc_end", self.assembly, re.M | re.S)
        self.assertTrue(found, f"no kernel is named {kernel}")
        return found[0]

    def test_no_kernel_spills(self):
        kernels = re.findall(r"\.name: +(_Z\S+)\s+\.private_segment_fixed_size: +(\d+)"
                             r".*?\.vgpr_spill_count: +(\d+)", self.assembly, re.S)
        self.assertGreater(len(kernels), 2 * len(SOURCES))
        self.assertEqual([it for it in kernels if it[1:] != ("0", "0")], [])

    def test_vectors_move_128_bits(self):
        for kernel in STREAMS:
            with self.subTest(kernel):
                self.assertRegex(self.code_of(kernel), WIDE_LOAD)
                self.assertRegex(self.code_of(kernel), WIDE_STORE)

    def test_products_multiply_from_wide_reads(self):
        for kernel in PRODUCTS:
            with self.subTest(kernel):
                self.assertGreaterEqual(len(re.findall(FMA, self.code_of(kernel))), 256)
                self.assertRegex(self.code_of(kernel), r"ds_(read|load)_b128")

    def test_bytes_multiply_four_at_once(self):
        self.assertGreaterEqual(self.code_of("int8_gemm_kernel").count("v_dot4"), 512)


class DirectCopies(Samples):
    def test_products_copy_straight_to_lds(self):
        for kernel in [*PRODUCTS, "min_plus_kernel", "int8_gemm_kernel"]:
            with self.subTest(kernel):
                self.assertIn("global_load_lds_dword", self.code_of(kernel))

    def test_the_wait_stands_before_the_barrier(self):
        events = re.findall(r"global_load_lds|vmcnt\(0\)|s_barrier", self.code_of("sgemm_kernel"))
        pairs = set(zip(events, events[1:]))
        self.assertIn(("vmcnt(0)", "s_barrier"), pairs)
        self.assertIn(("global_load_lds", "vmcnt(0)"), pairs)

    def test_tiles_with_a_pitch_use_plain_stores(self):
        for kernel in ("transpose_narrow", "softmax_short_rows"):
            self.assertNotIn("global_load_lds", self.code_of(kernel))


class Gfx90a(Samples, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        # One at a time, so that a helper which a file lacks cannot come from another.
        cls.assembly = "".join(assembly_of([it], "gfx90a", hipcc) for it in SOURCES)

    def test_a_later_compiler_copies_straight_to_lds(self):
        self.assertRegex(assembly_of([SAMPLES / "sgemm.c"], "gfx90a", clang),
                         r"global_load_dword .* lds")


class Gfx942(DirectCopies, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.assembly = assembly_of(SOURCES, "gfx942", clang)

    def test_copies_are_single_words(self):
        self.assertNotIn("global_load_lds_dwordx", self.assembly)

    def test_shorts_multiply_two_at_once(self):
        self.assertRegex(assembly_of_text(SHORTS, "gfx942", clang), r"v_dot2c?_i32_i16")


class Gfx950(DirectCopies, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.assembly = assembly_of(SOURCES, "gfx950", clang)

    def test_copies_are_16_bytes_wide(self):
        self.assertIn("global_load_lds_dwordx4", self.code_of("sgemm_kernel"))


class Gfx1100(Samples, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.assembly = assembly_of(SOURCES, "gfx1100", clang)

    def test_has_no_direct_copies_and_says_so(self):
        self.assertNotIn("global_load_lds", self.assembly)
        done = attempt(HEDDLE, "gen", SAMPLES / "sgemm.c", "--arch", "gfx1100", "--remarks")
        self.assertIn("the target has no asynchronous copy", done.stderr)


class Builds(unittest.TestCase):
    def test_the_wrong_wave_size_fails_with_a_message(self):
        for made_for, compiler, lanes in (("gfx942", clang("gfx1100"), 32),
                                          ("gfx1100", clang("gfx942"), 64),
                                          ("gfx1100", clang("gfx1100") + ["-mwavefrontsize64"], 64),
                                          ("gfx1100", hipcc("gfx90a"), 64)):
            with self.subTest(compiler), tempfile.TemporaryDirectory() as folder:
                run(HEDDLE, "gen", SAMPLES / "saxpy.c", "--arch", made_for, "-o", "k.hip",
                    folder=folder)
                done = attempt(*compiler, "-c", "k.hip", folder=folder)
                self.assertNotEqual(done.returncode, 0)
                self.assertIn(f"This card's waves have {lanes} lanes", done.stderr)

    def test_another_card_uses_only_dots_of_the_right_widths_and_signs(self):
        """Where gfx1030 has no instruction, the operands fold to 2 * 255 * -1."""
        kinds = {"int8_t, int8_t": "v_dot4c?_i32_i8", "uint8_t, uint8_t": "v_dot4_u32_u8",
                 "int16_t, int16_t": "v_dot2c?_i32_i16",
                 "int8_t, uint8_t": "0xfffffe02", "uint8_t, int8_t": "0xfffffe02"}
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mixed.c").write_text(MIXED)
            text = run(HEDDLE, "gen", "mixed.c", "--arch", "gfx1100", folder=folder)
            text = text.partition("}  // namespace heddle")[0] + "}}\n" + "".join(
                f'extern "C" __global__ void kind{at}(int* to) {{\n'
                f"  *to = heddle::dot_words<{kind}>(0xffff, 0xffff, 0); }}\n"
                for at, kind in enumerate(kinds))
            Path(folder, "k.hip").write_text(text)
            assembly = run(*clang("gfx1030"), "-w", "--cuda-device-only", "-S", "k.hip", "-o-",
                           folder=folder)
        for at, wanted in enumerate(kinds.values()):
            self.assertRegex(re.search(rf"(?ms)^kind{at}:.*?s_endpgm", assembly)[0], wanted)

    def test_strict_floats_stay_apart_whatever_the_flags(self):
        text = (SAMPLES / "saxpy.c").read_text()

        def fusing(arch):
            return clang(arch) + ["-ffp-contract=fast"]

        self.assertRegex(assembly_of_text(text, "gfx942", fusing), FMA)
        self.assertNotRegex(assembly_of_text(text, "gfx942", fusing, ["--strict-fp"]), FMA)

    def test_an_exported_program_links_with_hipcc(self):
        require(shutil.which("hipcc"), "hipcc")
        with tempfile.TemporaryDirectory() as folder:
            run(HEDDLE, "run", SAMPLES / "quickstart/main.c", SAMPLES / "saxpy.c",
                "--arch", "gfx90a", "--export", folder)
            run("make", "-C", folder)
            self.assertIn("__wrap___hipPushCallConfiguration", run("nm", Path(folder, "program")))

    def test_an_exported_bench_links_with_hipcc(self):
        require(shutil.which("hipcc"), "hipcc")
        with tempfile.TemporaryDirectory() as folder:
            run(HEDDLE, "bench", SAMPLES / "saxpy.c", "--arg", "n=1000", "--arch", "gfx90a",
                "--export", folder)
            run("make", "-C", folder)
            self.assertIn("hipEventRecord", run("nm", Path(folder, "program")))

    def test_the_stand_in_for_nvidia_cards_builds(self):
        require(shutil.which("nvcc"), "nvcc")
        with tempfile.TemporaryDirectory() as folder:
            run(HEDDLE, "gen", SAMPLES / "dot.c", "--arch", "gfx1100", "-o", "k.hip", folder=folder)
            run(HERE / "on_nvidia/hipcc", "-std=c++17", "-c", "k.hip", folder=folder)
            self.assertIn("dot_gpu", run("nm", Path(folder, "k.o")))


if __name__ == "__main__":
    unittest.main(verbosity=2)
