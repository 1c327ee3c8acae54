"""Arrays whose reach depends on data keep their order exactly where they overlap."""

import re
import unittest
from pathlib import Path

from workspace import HEDDLE, Workspace

PROGRAM = Path(__file__).resolve().parent / "inputs/loose_reach.c"


def digests(said):
    return re.findall(r"(?m)^(?:==|digest) .*", said)


class Reach(Workspace):
    def calls(self, *options):
        """What each call printed, once its result has been found to be the C's."""
        self.execute("cc", PROGRAM, "-o", "plain")
        self.environment["HEDDLE_TRACE"] = "2"
        said = self.execute(HEDDLE, "run", PROGRAM, *options)
        self.assertEqual(digests(said), digests(self.execute("./plain")))
        calls = dict(it.split("\n", 1) for it in said.split("== ")[1:])
        self.assertEqual(len(calls), 10)
        return calls

    def test_the_device_tests_arrays_in_one_allocation(self):
        for name, said in self.calls("--emulate", "--", "-DON_DEVICE").items():
            self.assertIn("_reach", said, name)

    def test_copies_that_lie_apart_need_no_test(self):
        for name, said in self.calls("--emulate").items():
            if not name.startswith("moved"):  # The host cannot tell what to copy for it.
                self.assertEqual("_reach" in said, name.endswith("overlapping"), name)

    def test_the_cpu_walks_the_subscripts(self):
        self.calls("--target", "cpu")


if __name__ == "__main__":
    unittest.main(verbosity=2)
