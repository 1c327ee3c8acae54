"""The runner finds, and shrinks, a fault that is planted in the emitted text."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from draw import draw_nest
from nest import Block, Call, Nest, Pointer, lines
from outcome import Tally
from programs import Setup, run_nests
from shrink import shrink

HEDDLE = Path(os.environ["HEDDLE"])
SPOILING_COMPILER = """#!/bin/sh
for word; do
  case $word in *kernels.cpp) sed -i 's/ ^ 77/ ^ 78/' "$word" ;; esac
done
exec g++ "$@" -O0
"""


def nest_of(*statements, cell="int"):
    call = Call({"n": 9}, {"a": ("a", 0), "b": ("b", 1)}, 1, 3, False, False)
    pointers = tuple(Pointer(it, cell, True, "Small") for it in "ab")
    loop = Block("for (int i1 = 0; i1 < n; i1++)", statements)
    return Nest(0, "", "int", False, pointers, (loop,), (call,))


class Runner(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        compiler = Path(folder.name) / "c++"
        compiler.write_text(SPOILING_COMPILER)
        compiler.chmod(0o755)
        os.environ["CXX"] = str(compiler)
        self.setup = Setup(HEDDLE, "cpu", False)

    def test_a_seed_gives_one_nest(self):
        program = "from draw import draw_nest; print([draw_nest(it, 99) for it in range(50)])"
        printed = subprocess.check_output(["python3", "-c", program], cwd=Path(__file__).parent)
        self.assertEqual(printed.decode().strip(), str([draw_nest(it, 99) for it in range(50)]))

    def test_undefined_or_rounded_c_decides_nothing(self):
        nests = [
            nest_of("a[i1] = b[i1] + 2147483647;"),
            nest_of("a[i1 * 99999999] = 1;"),
            nest_of("a[i1] = (b[i1] + 1) / 7;", cell="float"),
            nest_of("a[i1] = b[i1];"),
        ]
        tally = Tally()
        self.assertEqual(run_nests(nests, self.setup, tally), {})
        self.assertEqual(tally.verdicts, {"undecided": 3, "same": 1})

    def test_a_wrong_result_is_found_and_shrunk(self):
        nest = nest_of("b[i1] = (a[i1] * 2);", "a[i1] = ((b[i1] - 1) ^ 77);")
        failures = run_nests([nest_of("a[i1] = 0;"), nest], self.setup, Tally())
        self.assertEqual({at: it.kind for at, it in failures.items()}, {1: "wrong"})
        small, _ = shrink(nest, failures[1], self.setup)
        text = "".join(lines(small.body))
        self.assertEqual((text.count("["), text.count("for"), text.count("^ 77")), (2, 0, 1))
        self.assertEqual(small.calls[0].places, {"a": ("a", 0), "b": ("b", 0)})

    def test_a_size_that_the_fault_needs_is_shrunk(self):
        nest = nest_of("a[i1] = (n ^ 77);")
        small, _ = shrink(nest, run_nests([nest], self.setup, Tally())[0], self.setup)
        self.assertEqual(small.calls[0].sizes, {"n": 1})


if __name__ == "__main__":
    unittest.main()
