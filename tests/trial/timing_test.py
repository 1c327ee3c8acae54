"""`heddle bench` and `heddle tune`, as far as they go with no GPU. No test judges a real time."""

import os
import re
import shutil
import signal
import unittest

from heddle_case import SAMPLES, HeddleCase

HEADING = "heddle tuning 1\n"


class NoGpu(HeddleCase):
    def test_both_say_so_and_name_export(self):
        for command in ("bench", "tune"):
            text = self.heddle(command, SAMPLES / "saxpy.c", "--arg", "n=1000", status=1)
            self.assertIn(f"'heddle {command}' needs a GPU", text)
            self.assertIn("--export DIR", text)
        self.assertEqual(list(self.folder.iterdir()), [])


class Bench(HeddleCase):
    def test_counts_bytes_and_operations(self):
        source = self.write("two.c", """
void lower(int n, const float* a, const float* x, float* y) {
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < i; j++) sum += a[i * n + j] * x[j];
    y[i] += sum;
  }
}
void halve(int n, int pitch, const unsigned char* in, unsigned char* out) {
  for (int i = 0; i < n; i++) out[i] = (in[i * pitch] + 1) / 2;
}
""")
        text = self.heddle("bench", source, "--target=cpu", "--arg", "n=100", "--arg", "pitch=n+3")
        lower, halve = text.split("halve with n=100 pitch=103")
        # 4950 cells of a, 99 of x, and 100 of y both ways; two operations a term and one a row.
        self.assertRegex(lower, r"memory +21 kB, \S+ GB/s: \S+% of a copy's")
        self.assertRegex(lower, r"arithmetic +10 kFLOP, \S+ GFLOP/s: \S+% of the peak")
        self.assertRegex(lower, r"ceiling +\S+% of the limit .*\n +original C +\S+ ms, so the gain")
        self.assertRegex(halve, r"memory +200 B,")
        self.assertRegex(halve, r"on integers 200 op,")

    def test_asks_for_the_sizes_by_name(self):
        text = self.heddle("bench", SAMPLES / "sgemm.c", "--target=cpu", "--arg", "n=8", status=2)
        self.assertIn("'sgemm' needs its sizes: --arg m=N --arg k=N", text)


class Search(HeddleCase):
    def tune(self, candidates, *options, status=0):
        return self.execute(os.environ["PRETEND_TUNE"], "--arg", "n=1000", "-o", "t", *options,
                            status=status, CANDIDATES=candidates, TMPDIR=str(self.folder))

    def entries(self):
        lines = (self.folder / "t").read_text().splitlines()
        self.assertEqual(lines[0], HEADING.strip())
        return [line.split("#")[0].strip() for line in lines[1:]]

    def test_keeps_the_fastest_and_shows_progress(self):
        text = self.tune("faster")
        self.assertIn("[1/1] faster: 9.0000 ms, the best so far", text)
        self.tune("faster fastest")
        self.assertEqual(self.entries(), ["fill sm_90 fastest"])
        self.assertEqual([it.name for it in self.folder.iterdir()], ["t"])

    def test_keeps_the_default_unless_a_gain_is_clear_and_right(self):
        for candidate, verdict in (("slower", "11.0000 ms\n"),
                                   ("barely", "9.9500 ms\n"),
                                   ("lucky", "9.0000 ms, but no clear gain"),
                                   ("unsteady", "no clear gain"),
                                   ("wrong", "wrong: y[500] is -1, but the default gives 500"),
                                   ("wrong_if_small", "wrong: y[4] is -1, but the C gives 4"),
                                   ("unbuildable", "not built: ")):
            self.assertIn(verdict, self.tune(candidate))
            self.assertEqual(self.entries(), ["fill sm_90"], candidate)

    def test_an_interrupt_or_a_kill_leaves_the_best_so_far(self):
        self.tune("faster interrupting", status=128 + signal.SIGINT)
        self.assertEqual(self.entries(), ["fill sm_90 faster"])
        self.tune("fastest killing", status=-signal.SIGKILL)
        self.assertEqual(self.entries(), ["fill sm_90 fastest"])

    def test_other_lines_survive_and_so_does_an_entry_that_half_a_search_did_not_beat(self):
        others = "# mine\nfill sm_80 stages=2\nfill sm_90 stages=4\nother sm_90 threads=64  # own\n"
        self.write("t", HEADING + others)
        self.assertIn("out of time after 0 candidates", self.tune("faster", "--seconds", "0"))
        self.assertEqual((self.folder / "t").read_text(), HEADING + others)
        self.tune("faster")
        self.assertEqual(re.sub("faster .*", "stages=4", (self.folder / "t").read_text()),
                         HEADING + others)

    def test_never_replaces_another_kind_of_file(self):
        for text in ("int main() {}\n", "heddle tuning 2\n"):
            self.write("t", text)
            self.assertIn("cannot write 't'", self.tune("faster", status=1))
            self.assertEqual((self.folder / "t").read_text(), text)


class ExportedTune(HeddleCase):
    def candidates(self, source, *options):
        self.heddle("tune", source, "--export", "out", *options)
        text = (self.folder / "out" / "heddle" / "kernels.cu").read_text()
        return re.findall(r'(?m)^ +\{"([\w= ]*)", -?\d+, "', text)

    def test_holds_what_is_given_by_hand_and_tries_the_earlier_entry(self):
        self.write("heddle.tuning", HEADING + "transpose sm_90 tile=16x16 threads=32\n")
        source = SAMPLES / "transpose.c"
        self.assertEqual(self.candidates(source)[:2], ["", "threads=32 tile=16x16"])
        fixed = self.candidates(source, "--threads", "256")
        self.assertGreater(len(fixed), 5)
        self.assertEqual([it for it in fixed if "threads=256" not in it], [])

    def test_tries_other_plans_and_the_settings_of_rows(self):
        for sample, settings in (("blur5", ["plan=vectors vector_bytes=", "thread_tile="]),
                                 ("matvec", ["plan=elements", "team=", "thread_cells=", "waves="])):
            tried = "\n".join(self.candidates(SAMPLES / f"{sample}.c"))
            for setting in settings:
                self.assertIn(setting, tried)

    def test_builds_with_nvcc_and_says_that_it_has_no_gpu(self):
        if not shutil.which("nvcc") and not os.path.exists("/usr/local/cuda/bin/nvcc"):
            self.assertFalse(os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS"), "nvcc was not found")
            self.skipTest("nvcc was not found")
        self.assertIn("threads=256 vector_bytes=8", self.candidates(SAMPLES / "saxpy.c"))
        self.execute("make", "-C", "out")
        program = self.folder / "out" / "program"
        self.assertIn("needs its sizes: --arg n=N", self.execute(program, status=2))
        self.assertIn("no GPU can be used here", self.execute(program, "--arg", "n=9", status=1))


if __name__ == "__main__":
    unittest.main()
