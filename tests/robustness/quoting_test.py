"""The user's file names and comments stay text, wherever heddle writes them."""

import os
import re
import shlex
import time
import unittest

from workspace import HEDDLE, SAMPLES, Workspace

# A shell or a make that took these for its own would leave a file named "ran".
FOLDER = "a b$(touch ran)`touch ran`'\"#%\\??/*/é"
SOURCE = """#include <stdio.h>
#include "gain.h"

#pragma heddle
void amplify(int n, float* a) {  // */ "$(touch ran)" <<<1, 1>>>
  for (int i = 0; i < n; i++) a[i] *= GAIN;  /* \\ ??/ */
}

int main(void) {
  float a[] = {1, 2};
  amplify(2, a);
  printf("%g %g in %s", a[0], a[1], __FILE__);
}
"""


class Quoting(Workspace):
    def source_in(self, folder):
        self.write(f"{folder}/gain.h", "#define GAIN 3\n")
        self.write(f"{folder}/in.c", SOURCE)
        return f"{folder}/in.c"

    def tearDown(self):
        self.assertEqual(list(self.folder.rglob("ran")), [])

    def test_in_emitted_code_and_commands(self):
        source = self.source_in(FOLDER + "\n\1")
        said = self.execute(HEDDLE, "run", source, "--emulate", "--line-directives", "--time", "--",
                            "-std=c11", f"-I{FOLDER}", f"-L{FOLDER}")
        self.assertIn("3 6 in " + source, said)

    def test_in_an_output_path(self):
        source = self.source_in(FOLDER)
        self.execute(HEDDLE, "gen", source, "-o", f"{source}.cu", "--drop-in", f"{source}.c")
        self.assertIn("amplify_gpu", self.read(f"{source}.cu"))

    def test_in_a_depfile(self):
        self.write("Makefile", "out.cu:\n\ttouch $@\n-include out.d\n")
        for folder in (FOLDER, "a\nb", "a;touch ran", "a=b", "a|b", "a\\#b", "a:b", "[a];\\b"):
            with self.subTest(folder):
                source = self.source_in(folder)
                for _ in range(2):
                    self.execute(HEDDLE, "gen", source, "-o", "out.cu", "--depfile=out.d")
                later = time.time_ns()
                os.utime(self.folder / "out.cu", ns=(later, later))
                self.assertIn("up to date", self.execute("make"))
                os.utime(self.folder / folder / "gain.h", ns=(later + 1, later + 1))
                self.assertIn("touch out.cu", self.execute("make"))

    def test_in_an_exported_makefile(self):
        self.write("other.c", "int other;\n")
        source = self.source_in(FOLDER)
        self.execute(HEDDLE, "run", source, "other.c", "--target=cpu", "--export=out", "--",
                     f"-DWORD={FOLDER}")
        self.execute("make", "-C", "out", "CXXFLAGS=-O0")
        self.assertEqual(self.execute("out/program"), f"3 6 in src/{source}")
        said = self.execute(HEDDLE, "run", self.source_in("a\nb"), "other.c", "--export=refused",
                            fails=True)
        self.assertIn("line break", said)

    def test_in_the_command_that_repeats_a_case(self):
        self.write(f"{FOLDER}/in.c", (SAMPLES / "saxpy.c").read_text())
        words = ["verify", f"{FOLDER}/in.c", "--target=cpu", "--emitted", f"{FOLDER}/out.cpp"]
        self.execute(HEDDLE, "gen", words[1], "-o", words[-1])
        self.edit(words[-1], "a * x", "a + x")
        said = self.execute(HEDDLE, *words, fails=True)
        command = re.search(r"heddle verify .*", said).group()
        self.assertEqual(shlex.split(command)[1:len(words) + 1], words)

    def test_under_cmake(self):
        # CMake itself takes no quote, backslash or semicolon in a source's name.
        source = self.source_in("a b$x'#%é")
        self.write("CMakeLists.txt", f"""cmake_minimum_required(VERSION 3.24)
            project(quoting C CXX)
            find_package(heddle REQUIRED)
            heddle_add_library(loops SOURCES [[{source}]] TARGET cpu)
            """)
        self.install()
        self.configure("-DCMAKE_BUILD_TYPE=Debug")
        self.build()
        self.assertIn("amplify_cpu", self.execute("nm", "build/libloops.a"))


if __name__ == "__main__":
    unittest.main(verbosity=2)
