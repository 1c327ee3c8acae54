"""What only a GPU can show. Without one, the check is built and then skipped."""

import shutil
import subprocess
import unittest
from pathlib import Path

from workspace import HEDDLE, Workspace

SKIPPED = 77


class OnGpu(Workspace):
    def test_launchers(self):
        self.require("nvcc", "make")
        shutil.copytree(Path(__file__).parent, self.folder, dirs_exist_ok=True)
        self.execute("make", f"HEDDLE={HEDDLE}", "ARCH=sm_80")
        for part in ("threads", "graph", "memory", "large"):
            done = subprocess.run([self.folder / "check", part], text=True, capture_output=True,
                                  check=False)
            if done.returncode == SKIPPED:
                self.skipTest(done.stdout.strip())
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main(verbosity=2)
