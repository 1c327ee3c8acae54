"""Pure functions that are called from several places keep their names in the kernels."""

import re
import unittest

from workspace import HEDDLE, ROOT, Workspace

CASES = ROOT / "tests/cases"


class NamedCalls(Workspace):
    def generate(self, *options):
        return self.execute(HEDDLE, "gen", CASES / "everyday/functions_called_often.cpp", *options,
                            "--", "-I", CASES)

    def test_each_is_defined_once_for_a_launcher_and_no_copy_is_left(self):
        for options in [], ["--strict-fp"]:
            text = self.generate(*options)
            own = text[text.index("namespace shade_calls"):text.index("shade_gpu(")]
            self.assertCountEqual(re.findall(r"__device__ __forceinline__ \w+ (\w+)\(", own),
                                  ["smooth", "limit", "collatz", "mix", "mix_2", "tanhf_"])
            self.assertEqual((own.count("while ("), own.count("t > 1.0f")), (1, 1))
            self.assertEqual("mul_rn" in own[:own.index("__global__")], bool(options))
            self.assertIn("total_calls::smooth(", text)

    def test_they_cost_no_proof(self):
        self.write("a.c", """
            static int at(int i, int j, int n) { return i * n + j; }
            static float most(float a, float b) { return a > b ? a : b; }
            #pragma heddle
            void peaks(int m, int n, const float* x, float* y) {
              for (int i = 0; i < m; i++)
                for (int j = 0; j < n; j++) y[i] = most(y[i], most(x[at(i, j, n)], x[at(0, j, n)]));
            }""")
        text = self.execute(HEDDLE, "gen", "a.c", "--require-parallel")
        self.assertNotIn("::at(", text)
        self.assertIn("peaks_calls::most(", text)


if __name__ == "__main__":
    unittest.main(verbosity=2)
