"""With nothing marked, drop-in takes the outermost code that is no worse than its parts."""

import json
import re
import unittest

from workspace import HEDDLE, Workspace

STEPS = """#include <stdio.h>
#include <stdlib.h>
static void smooth(int n, const int* a, int* b) {
  for (int i = 1; i < n - 1; i++) b[i] = (a[i - 1] + a[i + 1]) / 2;
}
static void twice(int n, int* a, int* b) { smooth(n, a, b); smooth(n, b, a); }
static void chain(int n, int* a) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1] * a[i - 1] % 101 + a[i];
}
static int corner(const int* a) { int s = 0; for (int i = 0; i < 4; i++) s += a[i]; return s; }
int main(int argc, char** argv) {
  int n = 499 + argc;
  int *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
  for (int i = 0; i < n; i++) a[i] = rand() % 1000;
  BODY
  for (int i = 0; i < n; i += 50) printf("%d ", a[i]);
  printf("%d\\n", corner(a));
}
"""


class Regions(Workspace):
    def calls(self, text, *options, flags=()):
        """Runs it beside the compiler's build. Gives each function's calls, and what was said."""
        self.write("a.c", text)
        self.environment["HEDDLE_OFFLOAD"] = "always"
        said = self.execute(HEDDLE, "run", "a.c", "--emulate", "--stats", "stats", *options,
                            "--", *flags)
        self.execute("cc", "a.c", *flags)
        self.assertIn(self.execute("./a.out"), said)
        return {name: it["calls"] for name, it in json.loads(self.read("stats")).items()}, said

    def steps(self, body, *options):
        return self.calls(STEPS.replace("BODY", body), *options)

    def entries(self, text):
        self.write("a.c", text)
        self.execute(HEDDLE, "gen", "a.c", "-o", "a.cu", "--drop-in", "b.c")
        return sorted(re.findall(r"#pragma weak heddle_(\w+)_\w+", self.read("a.cu")))

    def test_a_time_loop_in_main_is_one_call_and_its_callees_get_none(self):
        calls, said = self.steps("for (int t = 0; t < 5; t++) twice(n, a, b);")
        self.assertEqual(calls, {"main": 1, "chain": 0})
        self.assertNotIn("host-only-code", said)

    def test_a_caller_with_no_loop_is_one_call(self):
        calls, _ = self.steps('for (int t = 0; t < 5; t++) { twice(n, a, b); puts("step"); }')
        self.assertEqual(calls, {"twice": 5, "chain": 0})

    def test_a_serial_callee_stays_on_the_host_and_divides_the_region(self):
        calls, said = self.steps("for (int t = 0; t < 5; t++) { twice(n, a, b); chain(n, a); }")
        self.assertEqual(calls, {"twice": 5, "chain": 0})
        self.assertIn("a.c:8:3: warning: this loop stays on the host", said)

    def test_an_excluded_function_is_inlined_nowhere(self):
        body = "for (int t = 0; t < 5; t++) twice(n, a, b);"
        self.assertEqual(self.steps(body, "--exclude=twice")[0], {"smooth": 10, "chain": 0})
        self.assertEqual(self.steps(body, "--exclude=smooth")[0], {"chain": 0})
        self.assertIn("did you mean 'smooth'",
                      self.execute(HEDDLE, "run", "a.c", "--exclude=smoth", fails=True))

    def test_a_callee_is_not_copied_without_end(self):
        calls, _ = self.steps(f"for (int t = 0; t < 2; t++) {{ {'smooth(n, a, b); ' * 40} }}")
        self.assertEqual(calls, {"smooth": 80, "twice": 0, "chain": 0})

    def test_a_function_that_other_files_may_call_keeps_its_call(self):
        text = STEPS.replace("BODY", "twice(n, a, b); chain(n, a);")
        self.assertEqual(self.entries(text), ["chain", "corner", "twice"])
        self.assertEqual(self.entries(text.replace("static void smooth", "void smooth")),
                         ["chain", "corner", "smooth", "twice"])

    def test_a_constant_that_every_caller_passes_shapes_the_kernel(self):
        text = """static void sums(int n, int width, const float* x, float* y) {
              for (int i = 0; i < n; i++) for (int k = 0; k < width; k++) y[i] += x[i + k];
            }
            void one(int n, float* x, float* y) { int width = 23; sums(n, width, x, y); }
            void other(int n, float* x, float* y) { sums(n, 23, y, x); }"""
        self.assertEqual(self.entries(text), ["sums"])
        self.assertIn("width == 23", self.read("a.cu"))
        self.assertEqual(self.entries(text.replace("n, 23", "n, 29")), ["one", "other"])
        self.assertRegex(self.read("a.cu"), r"k < 29|\b29\b")

    def test_a_team_that_first_prints_its_size_moves(self):
        text = """#include <omp.h>
            #include <stdio.h>
            int a[500];
            int main(int n, char** argv) {
              n *= 500;
            #pragma omp parallel
              {
                int step = 3;
            #pragma omp master
                printf("%d threads\\n", omp_get_num_threads());
            #pragma omp for
                for (int i = 0; i < n; i++) a[i] = i * step;
              }
              printf("%d\\n", a[499]);
            }"""
        self.assertEqual(self.calls(text, flags=["-fopenmp"])[0], {"main": 1})
        self.write("a.c", text.replace("omp_get_num_threads()", "a[0]"))
        self.assertIn("nothing-to-translate",
                      self.execute(HEDDLE, "run", "a.c", "--emulate", "--", "-fopenmp"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
