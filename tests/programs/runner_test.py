"""Gives the runner of tests/cases a stand-in for heddle, to see that each fault is caught."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).resolve().parent.parent / "cases" / "run"
CASE = '// threads: 8\nint puts(const char*);\nint main() { puts("7"); }\n'
ERROR = "echo 'case.c:3:1: error: no' >&2; exit 1"


def ran(prints, threads, serial_runs=0, copied=0):
    counts = {"max_threads": threads, "serial_runs": serial_runs, "bytes_copied": copied}
    return f"""echo {prints}
        while [ $# -gt 1 ] && [ "$1" != --stats ]; do shift; done
        echo '{json.dumps({"f": counts, "g": counts})}' > "$2" """


def is_accepted(heddle, expectation="throughout"):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.c").write_text(f"// expect: {expectation}\n{CASE}")
        (folder / "heddle").write_text(f"#!/bin/sh\n{heddle}\n")
        (folder / "heddle").chmod(0o755)
        command = [sys.executable, RUNNER, "case.c", "--heddle", "./heddle"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert not done.stderr, done.stderr
    return done.returncode == 0


class Runner(unittest.TestCase):
    def test_accepts_a_right_and_parallel_run(self):
        self.assertTrue(is_accepted(ran(7, threads=32)))

    def test_catches_a_wrong_result_and_a_serial_run(self):
        self.assertFalse(is_accepted(ran(8, threads=32)))
        self.assertFalse(is_accepted(ran(7, threads=7)))
        self.assertFalse(is_accepted(ran(7, threads=32, serial_runs=1)))

    def test_adds_up_the_copies_of_a_parallel_run(self):
        self.assertTrue(is_accepted(ran(7, threads=32, copied=50), "copies 100"))
        self.assertFalse(is_accepted(ran(7, threads=32, copied=51), "copies 100"))
        self.assertFalse(is_accepted(ran(7, threads=1), "copies 100"))

    def test_catches_a_crash_and_a_refusal(self):
        self.assertFalse(is_accepted("exit 139"))
        self.assertFalse(is_accepted(ERROR))


if __name__ == "__main__":
    unittest.main()
