"""What the tests of verify, bench, tune and settings share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SAMPLES = HERE.parent.parent / "samples"
HEDDLE = Path(os.environ.get("HEDDLE", HERE.parent.parent / "build" / "heddle")).resolve()

Word = str | Path


class HeddleCase(unittest.TestCase):
    """Works in an empty folder, and never sees a GPU."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text)
        return name

    def execute(self, *words: Word, status: int = 0, **variables: str) -> str:
        """Returns standard output, then standard error."""
        hidden = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
        done = subprocess.run(words, cwd=self.folder, env={**os.environ, **hidden, **variables},
                              capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def heddle(self, *words: Word, status: int = 0) -> str:
        return self.execute(HEDDLE, *words, status=status)
