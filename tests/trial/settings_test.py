"""Settings from options, pragmas and tuning files."""

import unittest

from heddle_case import HERE, SAMPLES, HeddleCase

SAXPY, SGEMM = SAMPLES / "saxpy.c", SAMPLES / "sgemm.c"
VERSION_1 = HERE / "version_1.tuning"


class Settings(HeddleCase):
    def marked(self, words, source=SAXPY):
        return self.write("marked.c", f"#pragma heddle {words}\n{source.read_text()}")

    def test_a_pragma_gives_what_the_options_give(self):
        by_options = self.heddle("gen", SGEMM, "--tile", "128x64", "--thread-tile", "8x4",
                                 "--tile-depth", "8", "--stages", "4")
        self.assertIn("A 128 x 64 tile of results a block, and 8 x 4 of them", by_options)
        words = "tile(128, 64) thread_tile(8, 4) tile_depth(8) stages(4)"
        self.assertEqual(self.heddle("gen", self.marked(words, SGEMM)), by_options)

    def test_an_option_beats_the_pragma_which_beats_the_file(self):
        source = self.marked("threads(256)")
        text = self.heddle("gen", source, "--tuning", VERSION_1)
        self.assertIn("__launch_bounds__(256) saxpy_kernel", text)
        self.assertIn("heddle::load<2>", text)
        text = self.heddle("gen", source, "--tuning", VERSION_1, "--threads", "64")
        self.assertIn("__launch_bounds__(64) saxpy_kernel", text)

    def test_a_loop_takes_settings_under_drop_in(self):
        source = self.write("a.c", "int puts(const char*);\nvoid f(int n, float* a) {\n"
                            '  puts("f");\n#pragma heddle threads(512)\n'
                            "  for (int i = 0; i < n; i++) a[i] *= 2;\n}\n")
        self.assertIn("__launch_bounds__(512)", self.heddle("gen", source, "--drop-in", "b.c"))

    def test_an_impossible_one_names_its_limit_and_origin(self):
        text = self.heddle("gen", SAXPY, "--partial", "--threads", "2048", status=1)
        self.assertRegex(text, r"error: .* 1024 \[bad-setting\]")
        self.assertIn("note: the options set threads=2048", text)
        text = self.heddle("gen", self.marked("tile(128, 128) stages(8) tile_depth(32)", SGEMM),
                           status=1)
        self.assertRegex(text, r"error: .* shared memory.* 49152 \[bad-setting\]")
        self.assertIn("note: its pragma sets tile=128x128", text)

    def test_malformed_ones_are_refused(self):
        for words in ("tile(64)", "tile(64 64)", "stages", "stages(0)", "stages(2, 2)", "stages(N)",
                      "threads(99999999999)", "stages(2) stages(3)"):
            self.assertRegex(self.heddle("gen", self.marked(words), status=1),
                             r"marked.c:1:\d+: error: .* \[bad-pragma\]")
        for option in ("--tile=64", "--tile=64x", "--stages=-1", "--vector-bytes=8.0"):
            self.assertIn(f"'{option.split('=')[0]}' needs", self.heddle("gen", SAXPY, option,
                                                                         status=2))


class TuningFile(HeddleCase):
    def test_version_1_opens_and_is_keyed_by_function_and_architecture(self):
        for source, arch, options in (
                (SGEMM, "sm_90", "--tile 128x64 --thread-tile 8x4 --tile-depth 8 --stages 4"),
                (SGEMM, "sm_80", "--tile 64x64"),
                (SAXPY, "sm_90", "--threads 512 --vector-bytes 8"),
                (SAXPY, "sm_80", "")):
            tuned = self.heddle("gen", source, "--arch", arch, "--tuning", VERSION_1)
            self.assertEqual(tuned, self.heddle("gen", source, "--arch", arch, *options.split()))
            self.assertEqual(tuned == self.heddle("gen", source, "--arch", arch), not options)

    def test_mistakes_are_located_and_nothing_is_written(self):
        for text, message in (
                ("", "1:1: error: a tuning file starts with 'heddle tuning 1'"),
                ("heddle tuning 2\n", "1:15: error: this tuning file has version 2"),
                ("heddle tuning 1\nsaxpy threads=64\n", "2:1: error: an entry starts with"),
                ("heddle tuning 1\nf sm_90 lanes=4\n", "2:9: error: unknown setting 'lanes'"),
                ("heddle tuning 1\nf sm_90 tile=4\n", "2:9: error: 'tile' needs rows and columns"),
                ("heddle tuning 1\nf a stages=2 stages=2\n", "2:14: error: 'stages' is given tw"),
                ("heddle tuning 1 #\rsaxpy sm_90\r", "1:18: error: a line ends in a lone carriage"),
                ("heddle tuning 1\nf sm_90\n\n f sm_90\n", "4:2: error: a second entry for 'f'")):
            said = self.heddle("gen", SAXPY, "-o", "out.cu", "--tuning", self.write("t", text),
                               status=1)
            self.assertIn("t:" + message, said)
            self.assertIn("[bad-tuning-file]", said)
            self.assertFalse((self.folder / "out.cu").exists())

    def test_an_unknown_architecture_is_a_warning(self):
        file = self.write("t", "heddle tuning 1\nsaxpy sm90 threads=64\n")
        self.assertIn("t:2:1: warning: this entry is ignored",
                      self.heddle("gen", SAXPY, "-o", "out.cu", "--tuning", file))

    def test_a_missing_file_is_a_usage_error(self):
        self.assertIn("cannot read the tuning file 'none'",
                      self.heddle("gen", SAXPY, "--tuning", "none", status=2))


if __name__ == "__main__":
    unittest.main()
