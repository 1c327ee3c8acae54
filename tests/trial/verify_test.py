"""`heddle verify` passes right code, and catches faults that are planted in emitted files."""

import re
import shlex
import unittest

from heddle_case import HERE, SAMPLES, HeddleCase

SUM = """float sum(int n, const float* x) {
  float total = 0;
  for (int i = 0; i < n; i++) total += x[i];
  return total;
}
"""


class Samples(HeddleCase):
    def test_each_matches_and_reaches_its_kernels(self):
        sources = sorted(SAMPLES.glob("*.c"))
        self.assertGreaterEqual(len(sources), 21)
        text = self.heddle("verify", *sources)
        for source in sources:
            self.assertRegex(text, rf"(?m)^{source.stem}: matches the C in \d\d+ cases")
        missed = ", ".join(re.findall("never reached: (.*)", text)).split(", ")
        # Arrays of different types are never laid over each other, and a large n costs min_plus
        # and row groups too much on the emulator.
        self.assertEqual([it for it in missed if not it.startswith("min_plus")],
                         ["decode_pcm_in_order (a fallback)", "histogram_reach",
                          "histogram_overlapping", "int8_gemm_untiled_row_groups"])


class Planting(HeddleCase):
    def plant(self, source, old, new, *options, status=1):
        """Verifies the emitted file with the last match of `old` replaced."""
        self.heddle("gen", source, "-o", "planted.cu", *options)
        text = (self.folder / "planted.cu").read_text()
        match = list(re.finditer(old, text))[-1]
        self.write("planted.cu", text[:match.start()] + match.expand(new) + text[match.end():])
        return self.heddle("verify", source, "--emitted", "planted.cu", *options, status=status)


class Faults(Planting):
    def test_a_short_remainder_and_the_command_that_repeats_it(self):
        text = self.plant(SAMPLES / "saxpy.c", r"thread < part.edges", "thread < part.edges - 1")
        mismatch = re.search(r"saxpy.c:1:6: error: mismatch in 'saxpy': y\[\d+\] is \S+, but the "
                             r"C gives \S+; the cell still has its first value", text)
        self.assertTrue(mismatch, text)
        command = shlex.split(re.search("to repeat it: heddle (.*)", text)[1])
        self.assertIn(mismatch[0], self.heddle(*command, status=1))
        self.heddle("gen", SAMPLES / "saxpy.c", "-o", "planted.cu", "--helpers", "helpers.h")
        self.assertRegex(self.heddle(*command), r"saxpy:\d+: matches the C")

    def test_a_wrong_shift_at_one_alignment(self):
        text = self.plant(SAMPLES / "blend.c", r"bytes = shift \* sizeof\(T\)",
                          "bytes = shift == 13 ? 12 : shift")
        self.assertRegex(text, r"mismatch in 'blend': out\[\d+\] is \d+, but the C")

    def test_a_missing_barrier(self):
        text = self.plant(SAMPLES / "transpose.c", r"__syncthreads\(\);", "")
        self.assertRegex(text, r"mismatch in 'transpose': out\[\d+\]")
        self.assertIn("the launcher ran transpose_kernel", text)

    def test_a_missing_wait(self):
        text = self.plant(SAMPLES / "transpose.c", r"heddle::wait_copies<0>\(\);", "")
        self.assertRegex(text, r"'transpose'")
        self.assertIn("to repeat it: heddle verify", text)

    def test_a_stray_store_past_the_end(self):
        text = self.plant(SAMPLES / "saxpy.c", r"if \(thread < part.edges\)",
                          r"if (thread == 0) y[n + 2] = 0; \g<0>")
        self.assertRegex(text, r"y\[\d+\] is 0, but the C leaves \S+; the cell is outside")

    def test_a_stray_store_between_rows(self):
        source = self.write("pad.c", "void pad(int n, float (*a)[8]) {\n"
                            "  for (int i = 0; i < n; i++) a[i][0] = a[i][1] / 3;\n}\n")
        text = self.plant(source, r"__global__ [^{]*pad_kernel[^{]*\{",
                          r"\g<0> if (n > 1 && threadIdx.x + blockIdx.x == 0) a[4] *= 1.0000001f;")
        self.assertRegex(text, r"a\[4\] is \S+, but the C leaves ")

    def test_a_stray_load(self):
        text = self.plant(SAMPLES / "saxpy.c", r"if \(thread < part.edges\)",
                          r"if (*(volatile const float*)&x[n] == 1e30f) return; \g<0>")
        self.assertIn("emulator error: invalid load of 4 bytes", text)
        self.assertRegex(text, r"'saxpy' failed on the device.*\n.*note: with n=\d+")

    def test_a_guard_that_lets_one_cell_overlap(self):
        text = self.plant(SAMPLES / "saxpy.c", r"span\(x, 0, n\)", "span(x, 0, n - 1)")
        self.assertRegex(text, r"note: with n=\d+ .*y=x\+\d+")

    def test_a_file_without_the_launcher(self):
        text = self.heddle("verify", SAMPLES / "dot.c", "--emitted", SAMPLES / "saxpy.cu", status=1)
        self.assertIn("has no launcher 'dot_gpu'", text)


class Floats(Planting):
    UPDATE = r"y_vec\[e\] \+= a \* x_vec\[e\]"
    FUSED = "y_vec[e] = fmaf(a, x_vec[e], y_vec[e])"

    def test_fusing_is_allowed(self):
        self.plant(SAMPLES / "saxpy.c", self.UPDATE, self.FUSED, status=0)

    def test_so_is_what_fusing_leaves_of_terms_that_cancel(self):
        source = self.write("rest.c", "void rest(const float* x, float* y, int n) {\n"
                            "  for (int i = 0; i < n; i++) {\n    float square = x[i] * x[i];\n"
                            "    y[i] = (x[i] * x[i] - square) * 1e9f + 1;\n  }\n}\n")
        self.plant(source, r"x\[i\] \* x\[i\] - square", "fmaf(x[i], x[i], -square)", status=0)

    def test_fusing_is_caught_under_strict_fp(self):
        text = self.plant(SAMPLES / "saxpy.c", r"y_vec\[e\] =\s+\S*add[^;]*", self.FUSED,
                          "--strict-fp")
        self.assertIn("mismatch in 'saxpy'", text)

    def test_an_error_of_ten_in_a_million_is_caught_where_the_c_rounds(self):
        text = self.plant(SAMPLES / "blur5.c", r"(?s)0\.2f(?=.*void blur5_in_order)", "0.200002f")
        self.assertIn("mismatch in 'blur5'", text)

    def test_one_term_lost_from_a_long_sum_is_caught(self):
        text = self.plant(self.write("sum.c", SUM), r"(sum_part<<<[^>]*>>>\()n", r"\1n - 1")
        self.assertRegex(text, r"mismatch in 'sum': result\[0\]")


class Inputs(HeddleCase):
    def test_statics_structs_globals_and_results(self):
        text = self.heddle("verify", HERE / "programs" / "shapes.c")
        for name in ("total", "fill_table", "scale", "by_class", "gather", "last_quotient", "hop",
                     "ragged", "shares", "inner", "from_thread"):
            self.assertRegex(text, rf"(?m)^{name}: matches the C in \d\d+ cases")
        self.assertRegex(text, r"last_quotient: .*\n  skipped, since the C is undefined: \d+")
        self.assertRegex(text, r"ragged: .*\n(  never.*\n)?  skipped, since the C is undefined")

    def test_members_containers_and_templates(self):
        text = self.heddle("verify", HERE / "programs" / "objects.cpp")
        self.assertEqual(re.findall(r"(\w+): matches the C", text), ["apply", "clamp", "clamp_2"])

    def test_private_arrays_undefined_globals_and_cstring(self):
        text = self.heddle("verify", HERE / "programs" / "outsiders.cpp")
        self.assertEqual(re.findall(r"(\w+): matches the C", text), ["filter", "tail"])

    def test_it_asks_by_name_for_what_it_cannot_infer(self):
        source = self.write("look.c", "int table[10];\n"
                            "void look(int n, int base, const int* ids, int* restrict y) {\n"
                            "  for (int i = 0; i < n; i++) "
                            "y[i] = table[ids[i] - 9000 * base - 9000];\n}\n")
        text = self.heddle("verify", source, "--range", "base=0:4", status=1)
        self.assertRegex(text, r"'look' is not verified.*\n.*--arg base=.*--range ids=")
        text = self.heddle("verify", source, "--arg", "n=1000", "--arg", "base=n/500",
                           "--range", "ids=27000:27000+10")
        self.assertRegex(text, r"look: matches the C in \d\d+ cases")
        self.assertNotIn("skipped", text)

    def test_bad_pins_are_usage_errors(self):
        for option, message in (("--arg=m=4", "cannot set 'm'; choose from n, a"),
                                ("--arg=x=4", "cannot set 'x'"),
                                ("--range=x=5:1", "the range of 'x' is empty"),
                                ("--arg=n", "takes NAME=VALUE"),
                                ("--arg=n=4k", "neither a number nor a formula"),
                                ("--arg=n=2.5", "'--arg n' needs a whole number, not '2.5'"),
                                ("--shift=x=0.5", "'--shift x' needs a whole number"),
                                ("--arg=n=5000000000", "its type in 'saxpy' cannot hold"),
                                ("--arg=n=-2147483649", "cannot hold"),
                                ("--arg=a=1e39", "cannot hold"),
                                ("--range=n=0:2*2147483648", "cannot hold"),
                                ("--arg=n=1/0", "'--arg n' divides by zero in '1/0'"),
                                ("--arg=a=n/(2-2)", "divides by zero"),
                                ("--range=x=0:0/0", "divides by zero"),
                                ("--size=x=-1", "'--size x' cannot be -1 cells"),
                                ("--shift=x=1e30", "'--shift x' cannot be"),
                                ("--arg=n=m", "'m' is no other scalar parameter"),
                                ("--range=x=4", "takes NAME=LOW:END"),
                                ("--case=dot:1", "not selected")):
            self.assertIn(message, self.heddle("verify", SAMPLES / "saxpy.c", option, status=2))

    def test_pins_are_followed_through_one_another(self):
        for pins, message in ((("a=1e6", "n=a*a"), "'--arg n' gives 1000000000000, which"),
                              (("n=0", "a=1/n"), "divides by zero"),
                              (("n=a", "a=n"), "goes round in a circle")):
            options = [f"--arg={it}" for it in pins]
            self.assertIn(message, self.heddle("verify", SAMPLES / "saxpy.c", *options, status=2))

    def test_rows_behind_pointers_are_not_made_up(self):
        source = self.write("a.c", "void f(int n, float** a) {\n"
                            "  for (int i = 0; i < n; i++) a[i][0] = 0;\n}\n")
        self.assertIn("'a' holds pointers", self.heddle("verify", source, status=1))

    def test_a_marked_loop_cannot_be_called(self):
        source = self.write("a.c", "void f(int n, float* a) {\n#pragma heddle name(g)\n"
                            "  for (int i = 0; i < n; i++) a[i] = 0;\n}\n")
        self.assertIn("[cannot-call]", self.heddle("verify", source, status=1))


class Targets(HeddleCase):
    def test_hip(self):
        text = self.heddle("verify", SAMPLES / "dot.c", "--target", "hip")
        self.assertRegex(text, r"dot: matches the C in \d+ cases; kernels reached: (\d+) of \1")

    def test_an_export_for_the_cpu_runs_alone(self):
        self.heddle("verify", SAMPLES / "matvec.c", "--target", "cpu", "--export", "out")
        self.execute("make", "-C", "out")
        self.assertRegex(self.execute(self.folder / "out" / "program", "--arg", "rows=77"),
                         r"matvec: matches the C in \d+ cases")


if __name__ == "__main__":
    unittest.main()
