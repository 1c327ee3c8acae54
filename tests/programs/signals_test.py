"""A signal that is sent to `heddle run` alone must reach the program."""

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


if __name__ == "__main__":
    unittest.main(verbosity=2)
