"""A driver that includes a source file, whose functions are selected."""

import json
import unittest

from workspace import HEDDLE, Workspace

LIBRARY = """#include "factor.h"
static void scale(int n, float* a) {
  for (int i = 0; i < n; i++) a[i] *= FACTOR;
}
static const char* library_place(void) { return __FILE__; }
static int library_line(void) { return __LINE__; }"""

DRIVER = """#include <stdio.h>
#include <string.h>
#include "library.c" /* A comment
   of two lines. */
void shift(int n, float* a) {
  for (int i = 0; i < n; i++) a[i] += 1;
}
int main(void) {
  float a[] = {1, 2};
  scale(2, a);
  shift(2, a);
  printf("%g %g %d %d ", a[0], a[1], library_line(), __LINE__);
  puts(strstr(library_place(), "library.c"));
}
"""
SELECTED = ("--function", "scale", "--function", "shift")
OUTPUT = "4 7 6 12 library.c\n"


class Included(Workspace):
    def setUp(self):
        super().setUp()
        self.write("src/factor.h", "#define FACTOR 3\n")
        self.write("src/library.c", LIBRARY)
        self.write("src/driver.c", DRIVER)

    def test_runs_on_the_device_and_keeps_its_lines(self):
        said = self.execute(HEDDLE, "run", "src/driver.c", *SELECTED, "--emulate", "--stats=s")
        self.assertEqual(said, "heddle: running on the emulator\n" + OUTPUT)
        counts = json.loads(self.read("s"))
        self.assertEqual([counts[it]["launches"] for it in ("scale", "shift")], [1, 1])

    def test_gives_a_drop_in_that_builds(self):
        self.execute(HEDDLE, "gen", "src/driver.c", *SELECTED, "--drop-in=calls.c", "-o", "k.cpp")
        self.assertIn("if (heddle_scale_", self.read("calls.c"))
        self.execute("gcc", "-c", "-Isrc", "calls.c")
        self.execute("g++", "-std=c++17", "-fopenmp", "k.cpp", "calls.o", "-o", "program")
        self.assertEqual(self.execute("./program"), OUTPUT)

    def test_is_refused_where_its_text_could_mean_something_else(self):
        self.write("src/other/library.c", LIBRARY)
        self.write("src/other/factor.h", "#define FACTOR 5\n")
        self.write("src/once.c", "#pragma once\n" + LIBRARY)
        self.write("src/through.h", '#include "library.c"\n')
        for name, why in (("other/library.c", "from the same folder"), ("once.c", "#pragma once"),
                          ("through.h", "does not itself include")):
            with self.subTest(name):
                self.write("src/driver.c", DRIVER.replace("library.c", name))
                said = self.execute(HEDDLE, "run", "src/driver.c", *SELECTED, fails=True)
                self.assertRegex(said, rf"\.c:\d+:\d+: error: .*{why}.*\[no-call-site\]")


if __name__ == "__main__":
    unittest.main(verbosity=2)
