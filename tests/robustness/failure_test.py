"""A failure is reported, and loses nothing."""

import ctypes
import os
import re
import resource
import signal
import subprocess
import unittest
from pathlib import Path

from workspace import HEDDLE, Workspace

SOURCE = "void scale(int n, float* a) { for (int i = 0; i < n; i++) a[i] *= 2; }\n"
GEN = (HEDDLE, "gen", "scale.c", "-o", "out/a.cu", "--depfile=out/a.d", "--drop-in=out/a.c")


class Device(Workspace):
    def test_any_failed_call_stops_the_program_and_a_launcher_leaks_nothing(self):
        text = self.execute(HEDDLE, "run", "--emulate",
                            Path(__file__).with_name("failing_calls.cpp").resolve())
        copied, managed = text.split("\n", 1)[1].split("managed\n")
        error = r"heddle: error: in 'shares', .* failed: .*\n"
        end = r"went on with 0.25 and 1\n"
        # The last copies are made at the exit, after the program has printed.
        self.assertRegex(copied, rf"\A({error}({end})?status 1\n|{end}status 0\n)+\Z")
        self.assertIn("status 0\n", copied)
        self.assertRegex(managed,
                         rf"\A({error}0 left\nstatus 1\n){{4,}}({end}0 left\nstatus 0\n)+\Z")
        self.assertEqual(set(re.findall(r"'shares', (.*)", copied)), {
            "the copy to the device failed: unspecified launch failure",
            "the launch failed: unspecified launch failure",
            "the copy from the device failed: unspecified launch failure"})


class Run(Workspace):
    def setUp(self):
        super().setUp()
        self.write("main.c", SOURCE + "int main(void) { float a[2] = {0}; scale(2, a); }\n")

    def test_statistics_that_cannot_be_written_are_an_error(self):
        said = self.execute(HEDDLE, "run", "--target=cpu", "main.c", "--stats=/dev/full",
                            fails=True)
        self.assertIn("error: cannot write /dev/full: No space left on device", said)

    def test_a_missing_temporary_folder_is_named(self):
        self.environment["TMPDIR"] = "no such folder"
        self.assertIn("cannot make a temporary folder in 'no such folder': No such file or "
                      "directory; set TMPDIR", self.execute(HEDDLE, "run", "main.c", fails=True))


def cap_file_sizes():
    """Writing past 1,000 bytes then kills the process."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def fill_disk():
    """Writing past 1,000 bytes then fails."""
    cap_file_sizes()
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)


def heed_permissions():
    """Root gives up its right to write anywhere."""
    drop_capability, override_permissions = 24, 1
    ctypes.CDLL(None).prctl(drop_capability, override_permissions, 0, 0, 0)


class Outputs(Workspace):
    def setUp(self):
        super().setUp()
        self.write("scale.c", SOURCE)
        (self.folder / "out").mkdir()
        self.execute(*GEN)
        self.old = self.outputs()
        self.edit("scale.c", "float", "double")

    def outputs(self):
        return {it.name: it.read_bytes() for it in (self.folder / "out").iterdir()}

    def attempt(self, hindrance, command=GEN):
        return subprocess.run(command, cwd=self.folder, preexec_fn=hindrance, text=True,
                              capture_output=True, check=False)

    def test_survive_a_full_disk(self):
        done = self.attempt(fill_disk)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write 'out/a.cu': File too large [cannot-write]", done.stderr)
        self.assertEqual(self.outputs(), self.old)

    def test_survive_a_kill_in_the_middle_of_writing(self):
        self.assertEqual(self.attempt(cap_file_sizes).returncode, -signal.SIGXFSZ)
        self.assertLessEqual(self.old.items(), self.outputs().items())
        self.execute(*GEN)
        self.assertIn("double", self.read("out/a.cu.h"))

    def test_survive_a_read_only_folder(self):
        os.chmod(self.folder / "out", 0o555)
        self.addCleanup(os.chmod, self.folder / "out", 0o755)
        if self.attempt(heed_permissions, ["test", "-w", "out"]).returncode == 0:
            self.skipTest("this user can write to any folder")
        done = self.attempt(heed_permissions)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write 'out/a.cu': Permission denied", done.stderr)
        self.assertEqual(self.outputs(), self.old)

    def test_a_full_standard_output_is_an_error(self):
        with open("/dev/full", "wb") as full:
            done = subprocess.run([HEDDLE, "gen", "scale.c"], cwd=self.folder, stdout=full,
                                  stderr=subprocess.PIPE, text=True, check=False)
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left on device [cannot-write]", done.stderr)

    def test_are_never_inputs(self):
        inputs = {"scale.c": '#include "real.h"\n' + SOURCE, "real.h": "typedef float real;\n",
                  "my.tuning": "heddle tuning 1\n"}
        for name, text in inputs.items():
            self.write(name, text)
        for words in (["gen", "-o"], ["gen", "-o", "a.cu", "--header"], ["gen", "--drop-in"],
                      ["gen", "-o", "a.cu", "--depfile"], ["explain", "--html"],
                      ["run", "--stats"]):
            for name, text in inputs.items():
                with self.subTest(words=words, name=name):
                    said = self.execute(HEDDLE, *words, f"out/../{name}", "scale.c",
                                        "--tuning=my.tuning", fails=True)
                    self.assertIn("[cannot-write]", said)
                    self.assertEqual(self.read(name), text)


if __name__ == "__main__":
    unittest.main(verbosity=2)
