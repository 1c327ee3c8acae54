"""Builds the sample projects against an installed heddle. Only those for the CPU can run here."""

import ctypes
import re
import unittest

from workspace import Workspace

WARNINGS = "-Wall -Wextra -Werror"


class OnCpu(Workspace):
    def test_drop_in_prints_what_the_plain_program_does(self):
        self.install()
        self.copy_sample("drop_in")
        self.configure("-DKERNELS=cpu", f"-DCMAKE_C_FLAGS={WARNINGS}")
        self.build()
        expected = self.execute("build/heat_plain")
        self.environment["HEDDLE_STATS"] = "stats.json"
        self.assertEqual(self.execute("build/heat"), expected)
        self.assertRegex(self.read("stats.json"), r'"conduct": \{"calls": 3, "launches": [1-9]')

    def test_make_does_only_what_a_change_needs(self):
        self.install()
        self.copy_sample("make_project")

        def make():
            printed = self.execute("make", "-j2", "TARGET=cpu", f"CXX=c++ {WARNINGS}")
            return printed.count('" gen '), printed.count(" -c build/")

        self.assertEqual(make(), (2, 2))
        self.assertEqual(self.execute("build/cpu/rows"), "energy 5349344000, expected 5349344000\n")
        self.assertEqual(make(), (0, 0))
        self.edit("rows.h", "typedef", "/* A comment. */ typedef")
        self.assertEqual(make(), (2, 0))
        self.assertEqual(make(), (0, 0))
        self.edit("energy.c", "x[i] * x[i]", "2 * x[i] * x[i]")
        self.assertEqual(make(), (1, 1))
        self.assertIn("energy 10698688000,", self.execute("build/cpu/rows", fails=True))


class ForCuda(Workspace):
    def setUp(self):
        super().setUp()
        self.require("nvcc")
        self.install()
        self.environment["NVCC_APPEND_FLAGS"] = (
            "-Werror=all-warnings -Xcompiler=-Wall,-Wextra,-Werror")

    def test_make_project(self):
        self.copy_sample("make_project")
        self.execute("make")
        self.assertRegex(self.execute("nm", "build/cuda/rows"), "(?s)T center_gpu.*T energy_gpu")

    def test_a_shared_library_has_its_launchers(self):
        self.copy_sample("python")
        self.write("CMakeLists.txt", """cmake_minimum_required(VERSION 3.24)
            project(loops LANGUAGES C)
            find_package(heddle 0.1 REQUIRED)
            heddle_add_library(loops SHARED SOURCES loops.c TARGET cuda
                               OPTIONS --python=${PROJECT_BINARY_DIR}/loops.py)""")
        self.configure()
        self.build()
        library = ctypes.CDLL(str(self.folder / "build/libloops.so"))
        self.assertTrue(library.saxpy_gpu and library.row_sums_gpu)
        entry = re.search(r"saxpy_gpu_checked_\w+", self.read("build/loops.py"))
        self.assertTrue(getattr(library, entry[0]))

    def test_drop_ins_link_together_under_the_language_cuda(self):
        self.copy_sample("drop_in")
        self.edit("CMakeLists.txt", "LANGUAGES C", "LANGUAGES C CUDA")
        self.edit("CMakeLists.txt", "add_executable(heat main.c)",
                  "heddle_add_library(start SOURCES start.c DROP_IN ARCH sm_80)\n"
                  "add_executable(heat main.c)\n"
                  "target_link_libraries(heat PRIVATE start)")
        self.write("start.c", "void start(double* a) { for (int j = 0; j < N; j++) a[j] = 100; }")
        self.edit("main.c", "for (int j = 0; j < N; j++) plate[j] = 100;",
                  "void start(double*);\n  start(plate);")
        self.configure(f"-DCMAKE_C_FLAGS={WARNINGS}")
        self.assertIn("arch=compute_80", self.build("--target", "heat", "--verbose"))
        self.assertRegex(self.execute("nm", "build/heat"), "(?s)heddle_conduct_.*heddle_start_")


class ForHip(Workspace):
    def test_cmake_project(self):
        self.require("hipcc")
        self.install()
        self.copy_sample("cmake_project")
        self.edit("CMakeLists.txt", " HEADER ", f" COMPILE_OPTIONS {WARNINGS} HEADER ")
        self.configure("-DKERNELS=hip", "-DARCH=gfx90a")
        self.build()
        self.assertIn(b"amdgcn-amd-amdhsa--gfx90a",
                      (self.folder / "build/smooth_signal").read_bytes())


if __name__ == "__main__":
    unittest.main(verbosity=2)
