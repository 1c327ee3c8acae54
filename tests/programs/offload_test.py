"""Under HEDDLE_OFFLOAD=auto, the estimate that comes with each region decides where it runs."""

import json
import re
import unittest
from pathlib import Path

from workspace import HEDDLE, Workspace

PROGRAM = Path(__file__).resolve().parent / "inputs/offload.c"

NESTS = """
void sweeps(int steps, int n, float* restrict a, float* restrict b) {
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < 1 << n; i++) b[i] = a[i + 1];
    for (int i = 0; i < 1 << n; i++) a[i] = b[i + 1];
  }
}
void triangle(int steps, int n, float* restrict a, float* restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) a[i * n + j] = b[j];
}
void chain(int steps, int n, float* restrict a, float* restrict b) {
  for (int i = 1; i < n / steps; i++) a[i] = a[i - 1] * a[i - 1] + b[i];
}
void converge(int steps, int n, float* restrict a, float* restrict b) {
  while (a[0] > 1)
    for (int i = 0; i < n; i++) a[i] *= b[i];
}
"""

PRINTER = """#include <stdio.h>
namespace heddle_runtime {
struct Region {};
void costs(Region&, double a, double b, double c, bool d) { printf("%f %f %f %d\\n", a, b, c, d); }
}
"""


class Estimates(Workspace):
    def estimates(self, *calls):
        """Each is (operations, launches, operations in order, whether it is guessed)."""
        self.write("nests.c", NESTS)
        self.execute(HEDDLE, "gen", "nests.c", "-o", "nests.cu", "--drop-in", "calls.c")
        parts = re.findall(r"(?ms)^namespace heddle_(\w+)_\w+_parts \{.*?^(void estimate.*?^\})",
                           self.read("nests.cu"))
        text = PRINTER + "#include <stdint.h>\n"
        text += "".join(f"namespace {name} {{ {code} }}\n" for name, code in parts)
        text += "int main() { heddle_runtime::Region region;"
        text += "".join(f"{name}::estimate(region, {steps}, {n}, 0, 0);"
                        for name, steps, n in calls)
        self.write("main.cpp", text + "}\n")
        self.execute("c++", "-fsanitize=undefined", "-fno-sanitize-recover=all", "main.cpp")
        return [[float(it) for it in line.split()] for line in self.execute("./a.out").splitlines()]

    def test_they_follow_the_sizes(self):
        short, long, wide, triangle, chain, converge, *odd = self.estimates(
            ("sweeps", 100, 20), ("sweeps", 200, 20), ("sweeps", 100, 22), ("triangle", 0, 1000),
            ("chain", 2, 2002), ("converge", 0, 1000),
            ("sweeps", -5, 99), ("triangle", 0, -2**31), ("chain", 0, 0))
        self.assertAlmostEqual(short[0] / (100 * 2 * 2**20), 3, places=3)
        self.assertEqual(long[0], 2 * short[0])
        self.assertAlmostEqual(wide[0] / short[0], 4, places=3)
        self.assertAlmostEqual(long[1] / short[1], 2, places=1)
        self.assertAlmostEqual(triangle[0] / (1000 * 1000 / 2), 3, places=1)
        self.assertEqual(triangle[1:], [1, 0, 0])
        self.assertGreater(chain[2], chain[0] / 2)
        self.assertEqual((short[3], converge[3]), (0, 1))
        self.assertEqual([it[0] for it in odd], [0, 0, 0])


class Choices(Workspace):
    def counts(self, *arguments, setting="auto"):
        self.environment["HEDDLE_OFFLOAD"] = setting
        said = self.execute(HEDDLE, "run", "--emulate", "--stats=stats", PROGRAM, "--",
                            "-O2", "-lm", "---", *arguments)
        self.assertNotIn("heddle: warning", said)
        counts = json.loads(self.read("stats"))[arguments[0]]
        self.assertEqual(counts["serial_runs"], 0)
        return said.split()[-1], counts["launches"] > 0

    def test_one_call_must_pay_for_the_start_but_one_in_a_loop_need_not(self):
        self.assertEqual(self.counts("once", "1000"), ("1.368", False))
        self.assertEqual(self.counts("step", "1000"), ("3.765", True))
        self.assertEqual(self.counts("step", "10"), ("3.765", False))

    def test_serial_work_stays_on_the_host(self):
        self.assertEqual(self.counts("chain", "2000000000"), ("0.000", False))

    def test_never_keeps_all_calls_on_the_host(self):
        self.assertEqual(self.counts("step", "1000", setting="never"), ("3.765", False))

    def test_required_parallel_code_runs_on_the_device(self):
        self.write("small.c", "#pragma heddle\n"
                              "void f(int* a) { for (int i = 0; i < 99; i++) a[i]++; }\n"
                              "int main(void) { static int a[99]; f(a); }\n")
        self.environment["HEDDLE_OFFLOAD"] = "auto"
        self.execute(HEDDLE, "run", "--emulate", "--stats=stats", "--require-parallel", "small.c")
        self.assertEqual(json.loads(self.read("stats"))["f"]["launches"], 1)


if __name__ == "__main__":
    unittest.main(verbosity=2)
