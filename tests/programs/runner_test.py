"""Gives the runner of tests/cases a stand-in for heddle, to see that each fault is caught."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

RUNNER = Path(__file__).resolve().parent.parent / "cases" / "run"
CASE = '// expect: parallel\n#include <stdio.h>\nint main(void) { puts("7"); }\n'
ERROR = "echo 'case.c:3:1: error: no' >&2; exit 1"


def ran(prints, threads):
    return f"""echo {prints}
        while [ $# -gt 1 ] && [ "$1" != --stats ]; do shift; done
        echo '{{"f": {{"max_threads": {threads}}}}}' > "$2" """


def is_accepted(heddle, listed):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "case.c").write_text(CASE)
        (folder / "heddle").write_text(f"#!/bin/sh\n{heddle}\n")
        (folder / "heddle").chmod(0o755)
        (folder / "list").write_text(f"{folder.name}/case.c\n" if listed else "")
        command = [sys.executable, RUNNER, "case.c", "--heddle", "./heddle", "--unreached", "list"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert not done.stderr, done.stderr
    return done.returncode == 0


class Runner(unittest.TestCase):
    def expect(self, heddle, *, unlisted, listed):
        self.assertEqual(is_accepted(heddle, listed=False), unlisted)
        self.assertEqual(is_accepted(heddle, listed=True), listed)

    def test_a_full_pass_must_leave_the_list(self):
        self.expect(ran(7, threads=32), unlisted=True, listed=False)

    def test_the_list_excuses_a_serial_run_and_a_refusal(self):
        self.expect(ran(7, threads=1), unlisted=False, listed=True)
        self.expect(ERROR, unlisted=False, listed=True)

    def test_nothing_excuses_a_wrong_result(self):
        self.expect(ran(8, threads=1), unlisted=False, listed=False)

    def test_nothing_excuses_a_crash_or_an_internal_error(self):
        self.expect("exit 139", unlisted=False, listed=False)
        self.expect(f"echo 'internal error' >&2; {ERROR}", unlisted=False, listed=False)

    def test_a_compiler_error_is_no_refusal(self):
        only_when_built = f'case "$*" in *--export*) exit 0;; esac; {ERROR}'
        self.expect(only_when_built, unlisted=False, listed=False)


if __name__ == "__main__":
    unittest.main()
