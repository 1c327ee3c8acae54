"""Checks the samples under --expand-unrolled: their text, their results and their build."""

import re
import sys
import tempfile
import unittest
from pathlib import Path

from machine_code_test import require
from samples_test import HEDDLE, SAMPLES, SOURCES, run

HERE = Path(__file__).resolve().parent
FUNCTIONS = ("saxpy", "sgemm", "softmax")


def expanded(source):
    return run(HEDDLE, "gen", source, "--expand-unrolled")


def kernels_of(name):
    text = expanded(SAMPLES / f"{name}.c")
    return text[text.index("__global__"):]


class Expanded(unittest.TestCase):
    def test_keeps_within_100_columns(self):
        for source in SOURCES:
            self.assertLessEqual(max(map(len, expanded(source).splitlines())), 100, source.name)

    def test_spells_out_each_operation(self):
        saxpy, sgemm = kernels_of("saxpy"), kernels_of("sgemm")
        self.assertNotIn("#pragma unroll\n", saxpy + sgemm)
        self.assertIn("    y_vec[3] += a * x_vec[3];\n", saxpy)
        updates = re.findall(r"(?m)^ +\w+\[\d+\]\[\d+\] = fmaf\((?:\w+(?:\[\d+\])+, ){2}", sgemm)
        self.assertGreaterEqual(len(updates), 512)

    def test_computes_what_the_c_does(self):
        parts = [*(SAMPLES / f"{name}.c" for name in FUNCTIONS), HERE / "call_samples.c"]
        with tempfile.TemporaryDirectory() as folder:
            case = Path(folder, "samples.c")
            case.write_text("// expect: parallel\n" + "".join(part.read_text() for part in parts))
            said = run(sys.executable, HERE.parent / "cases" / "run", "--heddle", HEDDLE,
                       "--option=--expand-unrolled", case)
        self.assertIn("1 passed", said)


class ExpandedBuild(unittest.TestCase):
    def test_builds_with_no_warning(self):
        require("nvcc")
        for name in FUNCTIONS:
            with self.subTest(name), tempfile.TemporaryDirectory() as folder:
                source = Path(folder, f"{name}.cu")
                source.write_text(expanded(SAMPLES / f"{name}.c"))
                run("nvcc", "-arch=sm_90", "-cubin", "-Werror", "all-warnings", source,
                    "-o", source.with_suffix(".cubin"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
