"""Arrays whose reach depends on data keep their order exactly where they overlap."""

import re
import unittest
from pathlib import Path

from workspace import HEDDLE, Workspace

PROGRAM = Path(__file__).resolve().parent / "inputs/loose_reach.c"


def by_call(said):
    return dict(it.split("\n", 1) for it in said.split("== ")[1:])


def digest(said):
    return re.search(r"digest \d+", said)[0]


class Reach(Workspace):
    def calls(self, *options):
        """What each call printed, and the names of those whose result is not the C's."""
        self.execute("cc", PROGRAM, "-o", "plain")
        wanted = by_call(self.execute("./plain"))
        self.environment["HEDDLE_TRACE"] = "2"
        calls = by_call(self.execute(HEDDLE, "run", PROGRAM, *options))
        self.assertEqual(len(calls), 12)
        return calls, [name for name in wanted if digest(calls[name]) != digest(wanted[name])]

    def test_the_device_tests_arrays_in_one_allocation(self):
        calls, out_of_order = self.calls("--emulate", "--", "-DON_DEVICE")
        self.assertEqual(out_of_order, ["last_writer apart"])
        for name, said in calls.items():
            self.assertIn("_reach", said, name)

    def test_copies_that_lie_apart_need_no_test(self):
        calls, out_of_order = self.calls("--emulate")
        self.assertEqual(out_of_order, ["last_writer apart"])
        for name, said in calls.items():
            if not name.startswith("moved"):  # The host cannot tell what to copy for it.
                self.assertEqual("_reach" in said, name.endswith("overlapping"), name)

    def test_the_cpu_walks_the_subscripts(self):
        self.assertLessEqual(set(self.calls("--target", "cpu")[1]), {"last_writer apart"})


if __name__ == "__main__":
    unittest.main(verbosity=2)
