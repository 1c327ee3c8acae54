"""Compares samples/ with what heddle emits now, and checks that it is fit to read."""

import itertools
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "samples"
SOURCES = sorted(SAMPLES.glob("*.c"))
OUTPUTS = [it.with_suffix(".cu") for it in SOURCES]
OUTPUTS += sorted([*SAMPLES.glob("*.hip"), *SAMPLES.glob("*.cpp")])
HEDDLE = os.environ["HEDDLE"]


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Text(unittest.TestCase):
    maxDiff = None

    def test_is_what_heddle_emits(self):
        self.assertEqual({it.suffix for it in OUTPUTS}, {".cu", ".hip", ".cpp"})
        for output in OUTPUTS:
            with self.subTest(output.name), tempfile.TemporaryDirectory() as folder:
                helpers = f"helpers{output.suffix}.h"
                run(HEDDLE, "gen", output.with_suffix(".c"), "-o", Path(folder, output.name),
                    "--helpers", Path(folder, helpers))
                for name in (output.name, output.name + ".h", helpers):
                    self.assertEqual((SAMPLES / name).read_text(), Path(folder, name).read_text(),
                                     "if the change is meant, run scripts/refresh-samples")

    def test_keeps_within_100_columns(self):
        for output in OUTPUTS:
            for line in output.read_text().splitlines():
                self.assertLessEqual(len(line), 100, output.name)

    def test_has_no_bank_conflict(self):
        judged = set()
        for source, arch in itertools.product(SOURCES, ("sm_90", "gfx942", "gfx950", "gfx1100")):
            done = subprocess.run([HEDDLE, "gen", source, "--remarks", "--arch", arch],
                                  capture_output=True, text=True, check=True)
            # Only a tile of one dimension, whose rows the launcher lays out, may escape the model.
            flat = set(re.findall(r"__shared__ .* (\w+)\[\w+\];", done.stdout))
            shaped = set(re.findall(r"__shared__ .* (\w+)\[[^]]+\]\[", done.stdout))
            for tile, remark in re.findall(r"rows of '(\w+)' are padded(.*)", done.stderr):
                with self.subTest(source.name, arch=arch, tile=tile, remark=remark):
                    if "bank conflicts" in remark:
                        judged.add(source.stem)
                        shaped.discard(tile)
                        self.assertRegex(remark, "cost 0 extra turns$")
                    else:
                        self.assertIn(tile, flat)
            self.assertFalse(shaped, source.name)
        self.assertLessEqual({"histogram", "int8_gemm", "sgemm", "transpose"}, judged)

    def test_is_short_enough_to_review(self):
        for name, most in (("saxpy.cu", 55), ("softmax.cu", 330), ("sgemm.cu", 350)):
            self.assertLessEqual((SAMPLES / name).read_text().count("\n"), most, name)
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, "softmax.cu")
            run(HEDDLE, "gen", SAMPLES / "softmax.c", "--expect", "cols <= 4096", "-o", output,
                "--helpers", Path(folder, "helpers.cu.h"))
            self.assertLessEqual(output.read_text().count("\n"), 170)

    def test_helpers_are_short_primitives(self):
        for header in (SAMPLES / f"helpers.{it}.h" for it in ("cu", "hip", "cpp")):
            text = header.read_text()
            self.assertNotIn("__global__", text)
            self.assertLessEqual(max(it.count("\n") for it in text.split("\n\n")), 40, header.name)


if __name__ == "__main__":
    unittest.main(verbosity=2)
