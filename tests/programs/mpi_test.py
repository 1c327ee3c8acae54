"""The MPI sample, with two ranks on the emulator."""

import json
import unittest

from workspace import HEDDLE, Workspace

ROW_BYTES = 64 * 8
# A hand port uploads both grids, and each step sends two rows, receives two and reads two cells.
HAND_PORT_BYTES = 2 * 130 * ROW_BYTES + 40 * (4 * ROW_BYTES + 16)


class TwoRanks(Workspace):
    def steps(self, *command):
        """The ranks talk by shared memory alone."""
        printed = self.execute("mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",
                               "self,vader", "--mca", "oob_tcp_if_include", "lo", *command)
        return [line for line in printed.splitlines() if line.startswith("step ")]

    def test_messages_see_current_data_and_only_halos_move(self):
        self.require("mpicc", "mpirun")
        self.copy_sample("mpi")
        self.environment.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        self.execute("mpicc", "-Wall", "-Wextra", "-Werror", "heat.c", "-o", "plain", "-lm")
        expected = self.steps("-n", "2", "./plain")
        self.assertEqual(len(expected), 20)

        flags = (self.execute("mpicc", "--showme:compile").split()
                 + self.execute("mpicc", "--showme:link").split())
        files = ("first.json", "second.json")
        first, second = (["-n", "1", HEDDLE, "run", "heat.c", "--emulate", "--stats", file, "--",
                          *flags] for file in files)
        self.assertEqual(self.steps(*first, ":", *second), expected)
        for file in files:
            stats = json.loads(self.read(file)).values()
            self.assertGreaterEqual(sum(it["launches"] for it in stats), 80)
            self.assertLess(sum(it["bytes_copied"] for it in stats), 1.5 * HAND_PORT_BYTES)


if __name__ == "__main__":
    unittest.main(verbosity=2)
