"""A signal that is sent to `heddle run` alone must reach the program, and none leaves a file."""

import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = """#include <stdio.h>
#include <unistd.h>
int main(void) {
  sleep(1);  // heddle has started to wait by then.
  puts("ready");
  fflush(stdout);
  sleep(60);
}
"""

# A compiler that has made a temporary file, and would not end by itself.
STUCK = """#!/bin/sh
mktemp > "$(dirname "$0")/ready"
exec sleep 600
"""


class Signals(unittest.TestCase):
    def test_kill_ends_the_program_and_heddle_cleans_up(self):
        with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
            source = Path(folder, "main.c")
            source.write_text(PROGRAM)
            with subprocess.Popen([os.environ["HEDDLE"], "run", source, "--target", "cpu"],
                                  stdout=subprocess.PIPE,
                                  env={**os.environ, "TMPDIR": scratch}) as it:
                self.assertEqual(it.stdout.readline(), b"ready\n")
                it.terminate()
                self.assertEqual(it.wait(), 128 + signal.SIGTERM)
            self.assertEqual(os.listdir(scratch), [])

    def test_a_signal_during_the_build_leaves_nothing(self):
        for send, number in ((os.killpg, signal.SIGINT), (os.kill, signal.SIGINT),
                             (os.kill, signal.SIGTERM), (os.killpg, signal.SIGHUP)):
            with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as scratch:
                Path(folder, "main.c").write_text("int main(void) {}")
                Path(folder, "cc").write_text(STUCK)
                Path(folder, "cc").chmod(0o755)
                os.mkfifo(Path(folder, "ready"))
                with subprocess.Popen([os.environ["HEDDLE"], "run", "main.c", "--target", "cpu"],
                                      cwd=folder, start_new_session=True,
                                      preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
                                      env={**os.environ, "TMPDIR": scratch, "CC": "./cc"}) as it:
                    self.assertIn(scratch, Path(folder, "ready").read_text())
                    send(it.pid, number)
                    self.assertEqual(it.wait(), -number)
                self.assertEqual(os.listdir(scratch), [])


if __name__ == "__main__":
    unittest.main(verbosity=2)
