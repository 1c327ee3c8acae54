"""However an editor saved a file, it gives the same kernels."""

import unittest

from workspace import HEDDLE, Workspace

HEADER = "#pragma once\n#define GAIN \\\n  3\n"
SOURCE = """#include "gain.h"
int printf(const char*, ...);

// Größe und Stärke.
#pragma heddle \\
  threads(64)
void amplify(int n, float* restrict a) {
  printf("line %d: ", __LINE__);  /* é */ for (int i = 0; i < n; i++)
    a[i] *= GAIN;
}

int main(void) {
  float a[] = {1, 2};
  amplify(2, a);
  printf("%g %g\\n", a[0], a[1]);
}
"""
TUNING = "heddle tuning 1\n# Für die Karte.\namplify sm_90 vector_bytes=8\n"

SAVERS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "both": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "tabs": lambda text: text.replace("  ", "\t").encode(),
    "no final newline": lambda text: text.rstrip().encode(),
    "Latin-1": lambda text: text.encode("latin-1"),
    "trailing blanks": lambda text: text.replace("\n", " \n").encode(),
}


class SavedFiles(Workspace):
    def save(self, saver=str.encode, name="in.c"):
        for file, text in ((name, SOURCE), ("gain.h", HEADER), ("my.tuning", TUNING)):
            (self.folder / file).write_bytes(saver(text))

    def gen(self, name="in.c", fails=False):
        said = self.execute(HEDDLE, "gen", name, "--tuning=my.tuning", "-o", "out.cu",
                            "--drop-in=calls.c", fails=fails)
        return said if fails else self.read("out.cu")

    def test_give_the_same_kernels_and_a_drop_in_that_builds(self):
        self.save()
        plain = self.gen()
        self.assertIn("load<2>", plain)
        # With the device's side left out, the original loop runs.
        entry = plain.split("#pragma weak ")[1].split()[0]
        self.write("declines.c", f"int {entry}(int n, void* a) {{ return 0; }}\n")
        for kind, saver in SAVERS.items():
            with self.subTest(kind):
                self.save(saver)
                self.assertEqual(self.gen(), plain)
                calls = (self.folder / "calls.c").read_bytes()
                self.assertIn(calls.count(b"\r\n"), (0, calls.count(b"\n")))
                self.execute("cc", "-DHEDDLE_IS_SILENT", "calls.c", "declines.c", "-o", "program")
                self.assertEqual(self.execute("./program"), "line 8: 3 6\n")

    def test_under_any_name(self):
        self.save()
        plain = self.gen()
        for name in ("IN.C", "IN.H", "größe 大.c"):
            with self.subTest(name):
                self.save(name=name)
                self.assertEqual(self.gen(name), plain)
        source = "void zero(int& n, int* a) { for (int i = 0; i < n; i++) a[i] = 0; }\n"
        for name in ("A.CPP", "A.C", "A.HPP", "a.h"):
            self.write(name, source)
            self.assertIn("zero_gpu(", self.execute(HEDDLE, "gen", name))

    def test_with_names_outside_ascii(self):
        self.write("in.c", SOURCE.replace("amplify", "verstärke").replace("a[", "数[")
                   .replace(" a)", " 数)"))
        self.write("gain.h", HEADER)
        self.assertIn("line 8: 3 6\n", self.execute(HEDDLE, "run", "in.c", "--emulate"))

    def test_utf_16_is_named(self):
        for name in ("in.c", "gain.h", "my.tuning"):
            for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
                with self.subTest(name=name, encoding=encoding):
                    self.save()
                    (self.folder / name).write_bytes(self.read(name).encode(encoding))
                    self.assertRegex(self.gen(fails=True), rf"\A(?=.*UTF-16).*{name}'")

    def test_a_message_shows_the_right_line(self):
        for end in ("\n", "\r\n", "\r"):
            (self.folder / "in.c").write_bytes(f"\ufeffint a = ;{end}\tint b = ;{end}".encode())
            said = self.execute(HEDDLE, "gen", "in.c", fails=True)
            self.assertIn("    1 | int a = ;\n      |         ^\n", said)
            self.assertIn("    2 | \tint b = ;\n      | \t        ^\n", said)


if __name__ == "__main__":
    unittest.main(verbosity=2)
