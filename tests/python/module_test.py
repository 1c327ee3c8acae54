"""Generates the Python module, and has an interpreter with NumPy call it."""

import dis
import os
import re
import shutil
import types
import unittest

from workspace import HEDDLE, ROOT, Workspace

PYTHON = os.environ.get("HEDDLE_TEST_PYTHON", "/usr/bin/python3")
CALL = "import loops, numpy; x = numpy.ones(2, 'f'); {}; loops.saxpy(2, 2, x, x); print(x)"


def globals_read_by(code):
    names = {it.argval for it in dis.get_instructions(code) if it.opname == "LOAD_GLOBAL"}
    return names.union(*(globals_read_by(it) for it in code.co_consts
                         if isinstance(it, types.CodeType)))


class Module(Workspace):
    def setUp(self):
        super().setUp()
        for name in ("loops.c", "calls_test.py"):
            shutil.copy(ROOT / "tests/python" / name, self.folder)
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.environment.pop("PYTHONPATH", None)

    def gen(self, output, *options, source="loops.c", fails=False):
        return self.execute(HEDDLE, "gen", source, "-o", output, "--python", "loops.py", *options,
                            fails=fails)

    def python(self, code, fails=False):
        return self.execute(PYTHON, "-B", "-W", "error::SyntaxWarning", "-c", code, fails=fails)

    def test_calls_on_the_cpu(self):
        said = self.gen("loops.cpp")
        self.assertRegex(said, r"loops.c:\d+:6: warning: Python cannot call 'clear_rows'")
        self.assertRegex(self.execute(PYTHON, "calls_test.py"), r"OnNumpy.* ok")

    def test_builds_once_and_again_when_the_kernels_change(self):
        (self.folder / 'größe "?"').mkdir()
        self.gen('größe "?"/k.cpp', "--function=saxpy", "--helpers=helpers.h")
        self.assertEqual(self.python(CALL.format("pass")), "[3. 3.]\n")
        (library,) = (self.folder / "cache/heddle").iterdir()
        built = library.stat().st_mtime_ns
        self.python(CALL.format("pass"))
        self.assertEqual(library.stat().st_mtime_ns, built)
        self.edit("loops.c", "y[i] += a", "y[i] -= a")
        self.gen('größe "?"/k.cpp', "--function=saxpy", "--helpers=helpers.h")
        self.assertEqual(self.python(CALL.format("pass")), "[-1. -1.]\n")

    def test_a_ready_library_needs_no_compiler_but_must_match(self):
        self.gen("loops.cpp", "--function=saxpy")
        self.python("import loops; loops.library.build('ready.so')")
        self.environment["CXX"] = "no-such-compiler"
        self.assertIn("there is no no-such-compiler", self.python(CALL.format("pass"), fails=True))
        del self.environment["CXX"]
        (self.folder / "loops.cpp").unlink()
        loading = CALL.format("loops.library.load('ready.so')")
        self.assertEqual(self.python(loading), "[3. 3.]\n")
        self.edit("loops.c", "saxpy(int n", "saxpy(long n")
        self.gen("loops.cpp", "--function=saxpy")
        self.assertIn("the library has no saxpy_cpu_checked", self.python(loading, fails=True))

    def test_builds_for_gpus_and_refuses_host_arrays(self):
        self.require("nvcc", "hipcc")
        for output, options in (("loops.cu", []), ("loops.hip", ["--arch=gfx90a"])):
            with self.subTest(output):
                self.gen(output, *options)
                said = self.python(CALL.format("loops.library.build('k.so')"), fails=True)
                self.assertIn("ValueError: saxpy: 'x' is on cpu, but the kernels are for", said)
                self.assertIn("len_gpu_checked_", self.execute("nm", "-D", "k.so"))

    def test_no_function_hides_a_name_that_the_module_uses(self):
        self.gen("loops.cpp", "--function=saxpy")
        used = globals_read_by(compile(self.read("loops.py"), "loops.py", "exec"))
        names = sorted(it for it in used - {"int", "float"} if it[0] != "_")
        self.assertIn("len", names)
        self.write("named.c", "".join(
            f"void {it}(int n, int* x) {{ for (int i = 0; i < n; i++) x[i] = i; }}\n"
            for it in names))
        self.gen("loops.cpp", source="named.c")
        defined = re.findall(r"^def (\w+)\(n: int", self.read("loops.py"), re.MULTILINE)
        self.assertEqual(defined, [f"{it}_" for it in names])

    def test_is_typed(self):
        self.require("mypy")
        self.gen("loops.cu")
        self.write("user.py", "import loops\nloops.saxpy('4', 1, None, None)\n")
        said = self.execute("mypy", "--strict", "user.py", fails=True)
        self.assertRegex(said, r'\Auser.py:2: .* expected "int".*\nFound 1 error')

    def test_replaces_no_file_of_the_users(self):
        self.write("loops.py", "print('mine')\n")
        self.assertIn("content that heddle did not generate", self.gen("loops.cu", fails=True))
        self.assertIn("does not go with", self.gen("loops.cu", "--drop-in=c.c", fails=True))


if __name__ == "__main__":
    unittest.main(verbosity=2)
