"""Checks that fire: a drop-in program ends as the original does, and a launcher fails."""

import re
import shutil
import unittest

from workspace import HEDDLE, ROOT, Workspace

CALLER = """#include <stdio.h>
#include "out.cpp.h"
int main() {
  alignas(16) double cells[3] = {2, 3, 2};
  const int empty = shrink_cpu(0, cells), first = shrink_cpu(3, cells);
  printf("%d %d %d", empty, first, shrink_cpu(3, cells));
}
"""


class Checks(Workspace):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "tests/programs/inputs/checks.cpp", self.folder)

    def test_programs_end_as_the_original_does(self):
        def printed(*command):
            lines = self.execute(*command).splitlines()
            own = (re.sub(r".*checks\.cpp:(.*Assertion)", r"\1", it) for it in lines)
            return "\n".join(it for it in own if not re.match(r"checks\.cpp|heddle| ", it))

        self.execute("c++", "checks.cpp", "-o", "original")
        expected = printed("./original")
        self.assertEqual(re.findall("status (.*)", expected), "0 2 -6 0 7 -6 -6 -6".split())
        for options in (["--emulate"], ["--emulate", "--managed-heap"], ["--target", "cpu"]):
            with self.subTest(options):
                self.assertEqual(printed(HEDDLE, "run", "checks.cpp", *options), expected)

    def test_verify_skips_the_cases_that_fail(self):
        said = self.execute(HEDDLE, "verify", "checks.cpp", "--target", "cpu", "--range", "at=0:9")
        self.assertEqual(said.count("matches the C"), 5, said)
        self.assertNotRegex(said, r"Assertion|cell \d|bad kind")

    def test_launchers_report_a_failure(self):
        self.execute(HEDDLE, "gen", "checks.cpp", "--target", "cpu", "-o", "out.cpp")
        self.write("caller.cpp", CALLER)
        self.execute("c++", "-std=c++17", "caller.cpp", "out.cpp", "-o", "caller")
        self.assertEqual(self.execute("./caller"), "2 0 2")


if __name__ == "__main__":
    unittest.main(verbosity=2)
