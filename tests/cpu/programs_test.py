"""Builds the CPU target's output as users do, with g++ and clang++, and runs it."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parents[1] / "samples"
HEDDLE = os.environ.get("HEDDLE", "build/heddle")
CLANG = shutil.which("clang++-19") or shutil.which("clang++")
STRICTLY = ["-std=c++17", "-Wall", "-Wextra", "-Werror"]
SMALL_WORKGROUPS = "-DHEDDLE_WORKGROUP_WORK=50"


def run(*command, **variables):
    environment = {**os.environ, "OMP_WAIT_POLICY": "passive", **variables}
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=environment)
    if done.returncode != 0:
        raise AssertionError(f"{command} exited with {done.returncode}:\n{done.stderr}")
    return done.stdout


class InFolder(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return self.folder / name

    def generate(self, name, *arguments):
        run(HEDDLE, "gen", *arguments, "-o", self.folder / name)
        return self.folder / name

    def need_clang(self):
        if not CLANG:
            self.assertFalse(os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS"), "clang++ is missing")
            self.skipTest("clang++ is not installed")


class Samples(InFolder):
    def build(self, compiler, *flags):
        source = self.generate("all.cpp", *sorted(SAMPLES.glob("*.c")))
        run(compiler, *STRICTLY, *flags, "-c", source, "-o", self.folder / "all.o")
        listing = run("nm", "--defined-only", "--extern-only", "-j", self.folder / "all.o")
        self.assertEqual({name for name in listing.split() if not name.startswith("DW.ref")},
                         {f"{it.stem}_cpu" for it in SAMPLES.glob("*.c")})
        self.assertLessEqual(max(map(len, source.read_text().splitlines())), 100)

    def test_gcc_with_openmp(self):
        self.build("g++", "-O2", "-fopenmp")

    def test_clang_without_openmp(self):
        self.need_clang()
        self.build(CLANG)

    @unittest.skipUnless(os.uname().machine == "x86_64", "looks for x86 instructions")
    def test_a_tile_stays_in_registers(self):
        source = self.generate("sgemm.cpp", SAMPLES / "sgemm.c")
        assembly = run("g++", "-O2", "-march=haswell", "-S", source, "-o", "-")
        hottest = max(assembly.split("\n.L"), key=lambda block: block.count("vfmadd"))
        loop = hottest[:hottest.index("\tj")]
        self.assertEqual(sum("vfmadd" in it and "ymm" in it for it in loop.splitlines()), 12)
        self.assertNotRegex(loop, r"ymm\d+, -?\d*\(")


class Blocks(InFolder):
    """blocks.c as a drop-in, beside gcc's build of it."""

    def build(self, options, compiler, *flags):
        calls, program = self.folder / "calls.c", self.folder / "program"
        source = self.generate("blocks.cpp", HERE / "blocks.c", "--drop-in", calls, *options)
        run("gcc", "-c", calls, "-o", self.folder / "calls.o")
        run(compiler, *STRICTLY, SMALL_WORKGROUPS, *flags, source, self.folder / "calls.o",
            "-o", program)
        return program

    def original(self, *arguments):
        run("gcc", "-O1", "-ffp-contract=off", HERE / "blocks.c", "-lm", "-o", self.folder / "c")
        return run(self.folder / "c", *arguments)

    def test_stays_inside_the_arrays(self):
        program = self.build([], "g++", "-fopenmp", "-fsanitize=address,undefined",
                             "-fno-sanitize-recover=all")
        stats = self.folder / "stats.json"
        self.assertEqual(run(program, OMP_NUM_THREADS="3", HEDDLE_STATS=str(stats)),
                         self.original())
        counts = json.loads(stats.read_text())
        self.assertEqual(counts["turn"],
                         {"calls": 3, "launches": 3, "max_threads": 3, "serial_runs": 0,
                          "bytes_copied": 0})
        self.assertEqual({it["max_threads"] for it in counts.values()}, {3})

    def test_has_the_same_bits_with_any_number_of_threads(self):
        program = self.build([], "g++", "-O3", "-march=native", "-fopenmp")
        self.assertEqual(run(program, OMP_NUM_THREADS="2"), self.original())
        outputs = {run(program, "rounding", OMP_NUM_THREADS=threads) for threads in "1257"}
        self.assertEqual(len(outputs), 1)
        self.assertNotEqual(outputs, {self.original("rounding")})

    def check_strict(self, compiler):
        program = self.build(["--strict-fp"], compiler, "-O2", "-march=native",
                             "-ffp-contract=fast")
        self.assertEqual(run(program, "rounding"), self.original("rounding"))

    def test_strict_fp_with_gcc(self):
        self.check_strict("g++")

    def test_strict_fp_with_clang(self):
        self.need_clang()
        self.check_strict(CLANG)


class Calls(InFolder):
    def test_a_launcher_reports_that_memory_ran_out(self):
        source = self.generate("sgemm.cpp", SAMPLES / "sgemm.c")
        main = self.write("main.c", """
            #include <stdio.h>
            #include "sgemm.cpp.h"
            static int is_full;
            void* __real_malloc(size_t);
            void* __wrap_malloc(size_t bytes) { return is_full ? NULL : __real_malloc(bytes); }
            int main(void) {
              static float a[400] = {2}, b[400] = {3}, c[400];
              for (is_full = 1; is_full >= 0; is_full--) {
                const int status = sgemm_cpu(20, 20, 20, a, b, c);
                printf("%d %g\\n", status, c[0]);
              }
            }""")
        run("gcc", "-Wall", "-Werror", "-c", main, "-o", self.folder / "main.o")
        run("g++", source, self.folder / "main.o", "-Wl,--wrap=malloc", "-o", self.folder / "a")
        self.assertEqual(run(self.folder / "a"), "1 0\n0 6\n")

    def test_rows_are_written_where_the_launcher_is_inlined(self):
        rows = self.write("f.c", "void f(float** a) { for (int i = 0; i < 2; i++) a[i][1] += 1; }")
        source = self.generate("f.cpp", rows, "--assume-no-overlap")
        main = self.write("main.cpp", f"""
            #include <stdio.h>
            #include "{source}"
            int main() {{
              float x[2] = {{1, 2}}, y[2] = {{3, 4}}, *table[2] = {{x, y}};
              f_cpu(table);
              printf("%g %g\\n", x[1], y[1]);
            }}""")
        for compiler in filter(None, ("g++", CLANG)):
            run(compiler, *STRICTLY, "-O3", main, "-o", self.folder / "a")
            self.assertEqual(run(self.folder / "a"), "3 5\n")

    def test_units_link_together_and_yield_where_a_store_hits_an_argument(self):
        texts = {
            "fill": "int step;\n"
                    "void fill(int n, int* y) { for (int i = 0; i < n; i++) y[i] += step; }",
            "twice": "void twice(int n, int* y) { for (int i = 0; i < n; i++) y[i] *= 2; }",
        }
        main = self.write("main.c", """
            #include <stdio.h>
            extern int step;
            void fill(int, int*), twice(int, int*);
            int main(void) {
              int y[2] = {1, 2};
              step = 5, fill(2, y), twice(2, y), fill(1, &step);
              printf("%d %d %d", y[0], y[1], step);
            }""")
        inputs = ["-x", "c", main]
        for name, text in texts.items():
            calls = self.folder / f"{name}_calls.c"
            unit = self.generate(f"{name}.cpp", self.write(f"{name}.c", text), "--drop-in", calls)
            inputs += ["-x", "c", calls, "-x", "c++", unit]
        run("gcc", *inputs, "-lstdc++", "-o", self.folder / "a")
        stats = self.folder / "stats.json"
        self.assertEqual(run(self.folder / "a", HEDDLE_STATS=str(stats)), "12 14 10")
        self.assertEqual(json.loads(stats.read_text()),
                         {"fill": {"calls": 2, "launches": 1, "max_threads": 1, "serial_runs": 1,
                                   "bytes_copied": 0},
                          "twice": {"calls": 1, "launches": 1, "max_threads": 1, "serial_runs": 0,
                                    "bytes_copied": 0}})


if __name__ == "__main__":
    unittest.main()
