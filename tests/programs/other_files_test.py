"""Callees in the command's other files. tests/cases/everyday has whole programs that use them."""

import unittest

from workspace import HEDDLE, ROOT, Workspace

CASES = ROOT / "tests/cases"
CALLER = "int f(int);\n#pragma heddle\nvoid all(int n, int* x) { while (n--) x[n] = f(x[n]); }\n"


class OtherFiles(Workspace):
    def test_a_users_own_build_and_verify_reach_their_statics(self):
        inputs = [CASES / "everyday/statics_of_another_file.c",
                  CASES / "everyday/parts/materials.c"]
        options = ["--target=cpu", "--strict-fp", "--", "-I", CASES]
        self.execute(HEDDLE, "gen", *inputs, "-o", "k.cpp", "--drop-in=a.c", "--drop-in=b.c",
                     "--depfile=k.d", *options)
        self.assertIn("materials.c", self.read("k.d"))
        self.execute("cc", "-I", CASES, "a.c", "b.c", "k.cpp", "-lstdc++", "-lm", "-o", "moved")
        self.execute("cc", "-I", CASES, *inputs, "-lm", "-o", "plain")
        self.assertEqual(self.execute("./moved"), self.execute("./plain"))
        self.assertIn("load: matches the C",
                      self.execute(HEDDLE, "verify", *inputs, "--partial", *options))

    def test_what_would_lose_its_meaning_is_not_inlined(self):
        self.write("a.c", CALLER)
        for name, text, why in (
                ("b.c", "int f(int x) { static int n; return x + n++; }", "static variable"),
                ("b.c", "long f(long x) { return x; }", "different types"),
                ("b.c", '#pragma GCC optimize("wrapv")\nint f(int x) { return x + 1; }', "-fwrapv"),
                ("b.c", "int f(int x) {\n#pragma omp parallel\n x++; return x; }", "OpenMP"),
                ("b.c", "__attribute__((weak)) int f(int x) { return x; }", "in another input"),
                ("b.cpp", 'extern "C" int f(int x) { return x; }', "C and the other C++")):
            self.write(name, text)
            said = self.execute(HEDDLE, "gen", "a.c", name, "--", "-fopenmp", fails=True)
            self.assertIn("[unknown-call]", said)
            self.assertIn(why, said)

    def test_verify_skips_the_cases_that_fail_a_callees_check(self):
        self.write("a.c", CALLER)
        self.write("b.c", "#include <stdlib.h>\nint f(int x) { if (x < 0) exit(9); return x / 2; }")
        self.assertIn("all: matches", self.execute(HEDDLE, "verify", "a.c", "b.c", "--target=cpu"))

    def test_files_may_call_each_other(self):
        self.write("a.c", CALLER + "int g(int x) { return x * 31; }")
        self.write("b.c", "int g(int), h(int);\nint f(int x) { return h(x) + 17; }\n"
                          "#pragma heddle\nvoid more(int n, int* x) { while (n--) x[n] = g(n); }")
        self.write("c.c", "int g(int);\nint h(int x) { return g(x) ^ 5; }")
        text = self.execute(HEDDLE, "gen", "b.c", "a.c", "c.c")
        self.assertRegex(text, r"(?s)more_gpu.* \* 31\) \^ 5\) \+ 17")


if __name__ == "__main__":
    unittest.main(verbosity=2)
