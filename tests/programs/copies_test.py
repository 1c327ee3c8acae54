"""What `heddle run --time` reports, and what `--managed-heap` spares a program."""

import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = Path(__file__).resolve().parent / "inputs/heap.c"
OUTPUT = "99 18 50 8 0\n1 a line that outgrows its buffer\n"


class Copies(unittest.TestCase):
    def rows_of(self, *options):
        command = [os.environ["HEDDLE"], "run", PROGRAM, "--emulate", "--time", *options]
        done = subprocess.run(command, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (0, OUTPUT), done.stderr)
        self.assertIn("the emulator gives no times", done.stderr)
        return re.findall(r"heddle: +(\d+) +(\d+)  (\w+) at .*heap\.c:(\d+)", done.stderr)

    def test_each_region_counts_its_calls_and_bytes(self):
        self.assertEqual(self.rows_of(), [("4", "1760", "add", "9"), ("1", "32", "twice", "14")])

    def test_a_managed_heap_leaves_only_other_memory_to_copy(self):
        for options in (["--", "-O2"], ["--target", "hip"]):
            with self.subTest(options):
                self.assertEqual(self.rows_of("--managed-heap", *options),
                                 [("4", "0", "add", "9"), ("1", "32", "twice", "14")])

    def test_large_copies_are_traced_to_the_hosts_line(self):
        with tempfile.NamedTemporaryFile("r") as stats:
            command = [os.environ["HEDDLE"], "run", PROGRAM.with_name("round_trips.c"), "--emulate",
                       "--time", "--stats", stats.name]
            done = subprocess.run(command, capture_output=True, text=True)
            self.assertEqual((done.returncode, done.stdout), (0, "3\n"), done.stderr)
            self.assertEqual(json.load(stats)["raise_all"]["bytes_copied"], 6 * 80000)
        self.assertEqual(re.findall(r"heddle: +(\d+) +(\d+)  (.* of raise_all.*)", done.stderr), [
            ("3", "240000", "field of raise_all, to the host for round_trips.c:14"),
            ("2", "160000", "field of raise_all, to the device after round_trips.c:14"),
            ("1", "80000", "field of raise_all, to the device")])

    def test_what_a_launcher_reads_for_itself_counts(self):
        source = PROGRAM.parents[2] / "robustness/handled_error.c"
        done = subprocess.run([os.environ["HEDDLE"], "run", source, "--emulate"], text=True,
                              capture_output=True, env=dict(os.environ, HEDDLE_TRACE="1"))
        self.assertRegex(done.stderr, r"'halve' copies \d bytes of cells that steer the call back")


if __name__ == "__main__":
    unittest.main(verbosity=2)
