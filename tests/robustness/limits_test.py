"""Input that is too large, or no program at all, gets a message that names the cause."""

import resource
import unittest

from workspace import HEDDLE, Workspace


def function(body, before=""):
    return f"{before}\n#pragma heddle\nvoid f(int n, float* a) {{\n{body}\n}}\n"


def loop(body, before=""):
    return function(f"for (int i = 0; i < n; i++) {{\n{body}\n}}", before)


def lines(count, line):
    return "".join(line.format(k=k, next=k + 1) + "\n" for k in range(count))


def loops(depth):
    return function(lines(depth, "for (int i{k} = 0; i{k} < n; i{k}++)") + "a[i0] += 1;")


def calls(depth, body="g{k}(x) + 1"):
    return loop(f"a[i] = g{depth - 1}(a[i]);", "float g0(float x) { return x; }\n" +
                lines(depth - 1, "float g{next}(float x) {{ return " + body + "; }}"))


def doubling_macros(count):
    return "#define M0 a[i] += 1;\n" + lines(count, "#define M{next} M{k} M{k}")


PAST = {
    "24 loops inside": loops(25),
    "256 loops, branches and switches": loop(lines(256, "if (a[i] > {k})") + "a[i] = 0;"),
    "4096 levels in an expression": loop("a[i] = 1" + " + a[i]" * 4096 + ";"),
    "256 inlined calls inside": calls(257),
    "4096 inlined calls [": calls(60, "g{k}(x) * g{k}(x + 1)"),
    "20000 statements": loop("M15", doubling_macros(15)),
    "500000 operations": loop("struct S60 s = {0};", "struct S0 { float x; };\n" +
                              lines(60, "struct S{next} {{ struct S{k} p, q; }};")),
    "4000000 tokens from macros": loop("M60", doubling_macros(60)),
}


class Limits(Workspace):
    def gen(self, text, *options, name="in.c", fails=False):
        self.write(name, text)
        return self.execute(HEDDLE, "gen", name, *options, fails=fails)

    def test_each_is_named_at_its_place(self):
        for limit, text in PAST.items():
            with self.subTest(limit):
                said = self.gen(text, fails=True)
                self.assertRegex(said, r"\Ain.c:\d+:\d+: error: .* \[past-limit\]\n")
                self.assertIn(f"past the limit of {limit}", said)
                self.assertLess(len(said), 1000)
        kib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        self.assertLess(kib, 2 << 20)

    def test_clang_is_stopped_before_its_stack_ends(self):
        for body in ("a[i] = " + "- " * 200_000 + "1;", "if (n) " * 200_000 + "a[i] = 0;"):
            self.assertRegex(self.gen(loop(body), fails=True),
                             r"\Ain.c:.*nests too deeply to be parsed \[past-limit\]\n.*\n.*\n\Z")

    def test_code_at_a_limit_is_translated(self):
        self.assertIn("f_gpu", self.gen(loops(24)))
        self.assertIn("f_gpu", self.gen(calls(256)))
        self.assertIn("f_gpu", self.gen(loop(lines(300, "if (n == {k}) a[i] = {k}; else") + ";")))

    def test_a_long_polynomial_does_not_double_the_work(self):
        value = "(" * 100 + "1" + " * a[i] + 2)" * 100
        self.assertIn("f_gpu", self.gen(loop(f"a[i] = {value};")))

    def test_nested_selections_do_not_double_the_code(self):
        body = "a[i] = " + "std::min(" * 40 + "a[i]" + ", 1.0f)" * 40 + ";"
        text = self.gen(loop(body, "#include <algorithm>"), name="in.cpp")
        self.assertIn("f_gpu", text)
        self.assertLess(len(text), 1 << 20)

    def test_partial_leaves_the_function_on_the_host(self):
        text = loops(25) + loops(1).replace("void f", "void small")
        said = self.gen(text, "--partial", "--drop-in=calls.c", "-o", "out.cu")
        self.assertRegex(said, r"(?s)warning: this is past the limit.*'f' stays on the host")
        self.assertNotIn("heddle_f_", self.read("calls.c"))
        self.assertIn("heddle_small_", self.read("calls.c"))

    def test_faulty_input_gets_its_cause(self):
        for text, cause in (
                (loop("a[i] = g(i);", "int g(int k) { return k ? g(k - 1) : 0; }"), "recursive"),
                (loop("a[i] = g(i);", "int g(int);\nint h(int k) { return g(k); }\n"
                      "int g(int k) { return h(k); }"), "recursive"),
                (loop("a[i] = ;"), "in.c:5:8: error: expected expression"),
                (loop("a[i] = " + "(" * 300 + "1" + ")" * 300 + ";"), "bracket nesting level"),
                ('#include "absent.h"\n', "'absent.h' file not found"),
                ('#include "in.c"\n', "#include nested too deeply"),
                ("", "'in.c' is empty"),
                ("\x7fELF\2\1\1\0\0\0" * 100, "'in.c' holds NUL bytes, so it is binary")):
            with self.subTest(cause):
                self.assertIn(cause, self.gen(text, fails=True))


if __name__ == "__main__":
    unittest.main(verbosity=2)
