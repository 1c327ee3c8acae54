"""No emulated grid has 2^32 threads, so this lowers the limit in the emitted text."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
HEDDLE = os.environ["HEDDLE"]


class Slices(unittest.TestCase):
    def verify(self, old="", new=""):
        with tempfile.TemporaryDirectory() as folder:
            emitted = Path(folder, "k.hip")
            subprocess.run([HEDDLE, "gen", SAMPLES / "transpose.c", "-o", emitted], check=True)
            text = emitted.read_text()
            self.assertIn(old, text)
            emitted.write_text(text.replace(", 4294967295)", ", 1536)").replace(old, new))
            return subprocess.run([HEDDLE, "verify", SAMPLES / "transpose.c", "--emulate",
                                   "--target", "hip", "--emitted", emitted],
                                  capture_output=True, text=True)

    def test_a_grid_in_slices_of_three_blocks_matches_the_c(self):
        done = self.verify()
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_cases_reach_a_second_slice(self):
        done = self.verify("static_cast<unsigned>(first_block) + ", "")
        self.assertIn("mismatch in 'transpose'", done.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
