"""The emitted text depends on the loops alone, and --line-directives leads back to them."""

import re
import unittest

from workspace import HEDDLE, SAMPLES, TARGETS, Workspace

SOURCES = sorted(SAMPLES.glob("*.c"))
# One of each kind of kernel, and constants that a locale would print with a comma.
SOME = ["blur5", "histogram", "linear_relu", "running_sum", "softmax", "to_gray", "transpose"]


def text_of(names):
    return "".join((SAMPLES / f"{name}.c").read_text() for name in names)


class SameBytes(Workspace):
    def outputs(self, source, target, cwd="."):
        self.execute(HEDDLE, "gen", source, "--target", target, "-o", self.folder / "plain",
                     cwd=cwd)
        self.execute(HEDDLE, "gen", source, "--target", target, "-o", self.folder / "regions",
                     "--drop-in", self.folder / "calls", cwd=cwd)
        return {name: self.read(name) for name in ("plain", "plain.h", "regions", "calls")}

    def enter_turkish_locale(self):
        """It has a decimal comma, and an upper case of its own for 'i'."""
        self.require("localedef")
        self.execute("localedef", "-i", "tr_TR", "-f", "ISO-8859-9", self.folder / "tr_TR")
        self.environment.update(LOCPATH=str(self.folder), LC_ALL="tr_TR", LANG="tr_TR")
        self.assertEqual(self.execute("locale", "decimal_point"), ",\n")

    def test_in_another_folder_locale_and_heap(self):
        self.write("loops.c", text_of(SOME))
        self.write("a/much deeper/loops.c", text_of(SOME))
        expected = [self.outputs("loops.c", target) for target in TARGETS]
        self.enter_turkish_locale()
        # Memory that is never set, and the order of addresses, both change with these.
        self.environment.update(TZ="Asia/Tokyo", MALLOC_PERTURB_="165",
                                GLIBC_TUNABLES="glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0")
        source = self.folder / "a/much deeper/loops.c"
        self.assertEqual([self.outputs(source, target, "a") for target in TARGETS], expected)

    def test_after_comments_and_blank_lines(self):
        self.write("loops.c", text_of(SOME))
        self.write("noted.c", "// Notes.\n\n" + text_of(SOME).replace(";\n", "; /* x */\n\n"))
        for target in TARGETS:
            plain, noted = self.outputs("loops.c", target), self.outputs("noted.c", target)
            self.assertNotEqual(plain.pop("calls"), noted.pop("calls"))
            self.assertEqual(plain, noted)

    def test_among_other_functions(self):
        self.write("all.c", text_of(source.stem for source in reversed(SOURCES)))
        for target in TARGETS:
            self.execute(HEDDLE, "gen", "all.c", "--target", target, "-o", "all")
            for source in SOURCES:
                with self.subTest(target=target, source=source.name):
                    self.execute(HEDDLE, "gen", source, "--target", target, "-o", "one")
                    # All from the first mention of the function: helpers come before that.
                    alone = self.read("one")
                    own = alone[re.search(rf"void .*\b{source.stem}_|extern", alone).start():]
                    self.assertIn(own, self.read("all"))


class LineDirectives(Workspace):
    def setUp(self):
        super().setUp()
        self.write("my loops.c", "\n" * 700 + (SAMPLES / "saxpy.c").read_text())

    def test_reach_the_line_table_of_nvcc(self):
        self.require("nvcc")
        self.execute(HEDDLE, "gen", "my loops.c", "--line-directives", "-o", "a.cu")
        self.execute("nvcc", "-lineinfo", "-ptx", "a.cu")
        number = re.search(r'\.file\s+(\d+) "[^"]*my loops.c"', self.read("a.ptx")).group(1)
        # Each multiply-add is at the assignment, on the third line of the function.
        places = re.findall(r"\.loc\s+(\d+) (\d+) .*\n(?:(?!\s*\.loc).*\n)*?\s*fma\.",
                            self.read("a.ptx"))
        self.assertEqual(set(places), {(number, "703")})

    def test_reach_the_line_table_of_the_host_compiler(self):
        self.execute(HEDDLE, "gen", "my loops.c", "--line-directives", "-o", "a.cpp")
        self.execute("c++", "-std=c++17", "-g", "-fopenmp", "-c", "a.cpp")
        table = self.execute("readelf", "--wide", "--debug-dump=decodedline", "a.o")
        lines = {int(line) for line in re.findall(r"my loops\.c +(\d+) ", table)}
        self.assertIn(703, lines)
        self.assertLessEqual(lines, {701, 702, 703, 704})


if __name__ == "__main__":
    unittest.main(verbosity=2)
