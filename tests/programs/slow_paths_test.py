"""No loop falls to one thread in silence, and --require-parallel makes that an error."""

import json
import re
import shutil
import unittest

from workspace import HEDDLE, ROOT, Workspace

ONE_THREAD = "runs this loop on one thread"
MARKED = [f"--function={it}" for it in ("mirror", "scatter", "chain", "follow", "mean")]
REQUIRED = ["--require-parallel", "--", "-DPARALLEL"]


class SlowPaths(Workspace):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "tests/programs/inputs/slow_paths.c", self.folder / "a.c")

    def run_all(self, *options):
        said = self.execute(HEDDLE, "run", "a.c", "--stats", "stats", *options, "---", "huge")
        self.execute("cc", "a.c")
        self.assertIn(self.execute("./a.out", "huge").split("\n")[1], said)
        self.assertNotIn("heddle: warning", said.split("fast\n")[0])
        counts = {name: it["serial_runs"] for name, it in json.loads(self.read("stats")).items()}
        return said, re.findall("heddle: warning: (.*)", said), counts

    def test_a_program_says_each_place_once_and_counts_each_run(self):
        said, warnings, counts = self.run_all("--emulate", "--time", *MARKED)
        self.assertEqual(warnings, [
            f"a.c:9: 'scatter' {ONE_THREAD}: its data failed the test in scatter_huge_terms",
            f"a.c:5: 'mirror' {ONE_THREAD}: x overlaps y",
            f"a.c:14: 'chain' {ONE_THREAD}: its iterations may depend on one another",
            "a.c:18: 'follow' runs on the host: the cells that it touches cannot be known before "
            "it runs"])
        self.assertEqual(counts, {"mirror": 2, "scatter": 1, "chain": 1, "follow": 1, "mean": 0})
        self.assertIn("mirror at a.c:4 (2 on one thread)\n", said)

    def test_irregular_scratch_leaves_no_loop_on_one_thread(self):
        cases = ROOT / "tests/cases"
        said = self.execute(HEDDLE, "gen", cases / "everyday/scratch_with_irregular_subscripts.c",
                            "-o", "a.cu", "--remarks", "--require-parallel", "--", "-I", cases)
        self.assertEqual(said.count("the launcher follows one iteration"), 3)

    def test_so_does_one_for_the_cpu(self):
        _, warnings, counts = self.run_all("--target=cpu", "--function=mirror", "--function=mean")
        self.assertEqual(warnings, [f"a.c:5: 'mirror' {ONE_THREAD}: x overlaps y"])
        self.assertEqual(counts, {"mirror": 2, "mean": 0})

    def test_a_serial_loop_is_an_error_at_generation(self):
        said = self.execute(HEDDLE, "gen", "a.c", "--require-parallel", "--partial", fails=True)
        self.assertIn("a.c:14:3: error: this loop runs on one thread", said)

    def test_a_failed_guard_ends_a_program(self):
        for words, place in ([], "5: 'mirror'"), (["huge"], "9: 'scatter'"):
            said = self.execute(HEDDLE, "run", "a.c", "--emulate", *REQUIRED, "---", *words,
                                fails=True)
            self.assertIn(f"fast\nheddle: error: a.c:{place} {ONE_THREAD}, which --require", said)

    def test_a_launcher_returns_an_error(self):
        self.execute(HEDDLE, "gen", "a.c", "-o", "k.cpp", "--function=mirror", *REQUIRED)
        self.write("main.cpp", """#include "k.cpp.h"
            int main() {
              float x[2] = {2, 3}, y[2] = {1, 1};
              return mirror_cpu(2, x, y) != 0 || mirror_cpu(2, y, y) != 3 || y[0] != 3;
            }""")
        self.execute("c++", "-fopenmp", "k.cpp", "main.cpp")
        self.execute("./a.out")

    def test_verify_says_when_only_one_thread_ran(self):
        self.write("b.c", """void rows(int m, int n, int ld, float* x) {
              for (int i = 0; i < m; i++)
                for (int j = 0; j < n; j++) x[i * ld + j] = x[i * ld + j] * x[i * ld + j] + i;
            }""")
        verify = [HEDDLE, "verify", "b.c", "--target=cpu"]
        self.assertNotIn("one-thread", self.execute(*verify))
        self.assertIn("only the one-thread kernel rows_in_order ran for the loop at b.c:2",
                      self.execute(*verify, "--arg", "ld=1"))
        self.assertIn("a guard fails on all but trivial inputs",
                      self.execute(*verify, "--arg", "ld=1", "--require-parallel", fails=True))


if __name__ == "__main__":
    unittest.main(verbosity=2)
