"""For tests that are scripts: a folder with a space in its name, and tools run there."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SAMPLES = ROOT / "samples"
HEDDLE = Path(os.environ["HEDDLE"])
BUILD = HEDDLE.parent
TARGETS = ("cuda", "hip", "cpu")

Word = str | Path


class Workspace(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="heddle test ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.environment = dict(os.environ, OMP_NUM_THREADS="2", HEDDLE_OFFLOAD="always")
        self.environment["PATH"] += ":/usr/local/cuda/bin"
        for inherited in ("MAKEFLAGS", "CMAKE_GENERATOR", "CMAKE_BUILD_TYPE", "CPPFLAGS"):
            self.environment.pop(inherited, None)

    def execute(self, *command: Word, cwd: Word = ".", fails: bool = False) -> str:
        """Returns all that the command printed."""
        done = subprocess.run(command, cwd=self.folder / cwd, env=self.environment, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        self.assertEqual(done.returncode != 0, fails, f"{command}\n{done.stdout}")
        return done.stdout

    def require(self, *tools: str) -> None:
        for tool in tools:
            if shutil.which(tool, path=self.environment["PATH"]):
                continue
            if os.environ.get("HEDDLE_REQUIRE_CUDA_TOOLS") == "1":
                self.fail(f"{tool} is missing")
            self.skipTest(f"{tool} is missing")

    def write(self, name: Word, text: str) -> None:
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(text)

    def read(self, name: Word) -> str:
        return (self.folder / name).read_text()

    def edit(self, name: Word, old: str, new: str) -> None:
        self.assertIn(old, self.read(name))
        self.write(name, self.read(name).replace(old, new))

    def use_prefix(self, prefix: Path) -> None:
        """CMake, too, finds a package by its program."""
        self.environment["PATH"] = f"{prefix / 'bin'}:{self.environment['PATH']}"

    def install(self) -> None:
        self.execute("cmake", "--install", BUILD, "--prefix", self.folder / "first place")
        self.use_prefix((self.folder / "first place").rename(self.folder / "prefix"))

    def copy_sample(self, name: str) -> None:
        shutil.copytree(SAMPLES / name, self.folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("build"))

    def configure(self, *options: Word, generator: str = "Ninja", fails: bool = False) -> str:
        return self.execute("cmake", "-B", "build", "-G", generator, *options, fails=fails)

    def build(self, *options: Word) -> str:
        return self.execute("cmake", "--build", "build", *options)
