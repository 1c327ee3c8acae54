"""Checks that nvcc has nothing to say about code made under --strict-fp."""

import tempfile
import unittest
from pathlib import Path

from machine_code_test import require
from samples_test import HEDDLE, run

EVERY_OPERATION = """
#include <math.h>
#pragma heddle
void f(int n, {cell}* y, const {cell}* x) {{
  for (int i = 0; i < n; ++i) y[i] = {root}(x[i] * x[i] + y[i]) / (x[i] - y[i]);
}}
"""


class StrictBuild(unittest.TestCase):
    def test_one_width_of_float_builds_with_no_warning(self):
        require("nvcc")
        for cell, root in (("float", "sqrtf"), ("double", "sqrt")):
            with self.subTest(cell), tempfile.TemporaryDirectory() as folder:
                source, output = Path(folder, "f.c"), Path(folder, "f.cu")
                source.write_text(EVERY_OPERATION.format(cell=cell, root=root))
                run(HEDDLE, "gen", source, "--strict-fp", "-o", output)
                for operation in ("add", "sub", "mul", "div", "sqrt"):
                    self.assertIn(f"heddle::{operation}_rn(", output.read_text())
                run("nvcc", "-c", "-Werror", "all-warnings", output, "-o", Path(folder, "f.o"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
