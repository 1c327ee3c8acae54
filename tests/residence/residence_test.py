"""The drop-in runtime on the emulator, told of the host's accesses by hand: see scenarios.cu."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from workspace import ROOT

HERE = Path(__file__).resolve().parent


class Residence(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        for part in (ROOT / "templates/emulator", ROOT / "templates/runtime", HERE):
            shutil.copytree(part, folder.name, dirs_exist_ok=True)
        (Path(folder.name) / "announcements.h").write_text("")
        preludes = [f"-include{it}" for it in ("drop_in.cpp", "statistics.cpp", "emulator.cpp")]
        for words in (["-std=c++17", "-O1", "-I.", "-DHEDDLE_MACHINE=32, 28, false, 0", *preludes,
                       "-c", "-xc++", "scenarios.cu"],
                      ["scenarios.o", "-o", "program", "-fsanitize=address", "-pthread",
                       "-Tshared_memory.ld", "-lboost_context",
                       "-Wl,--wrap=aligned_alloc,--wrap=memalign",
                       "-Wl,--wrap=__cudaPushCallConfiguration,--wrap=cudaMemcpyAsync"]):
            subprocess.run([os.environ.get("CXX", "c++"), *words], cwd=folder.name, check=True)
        cls.program = Path(folder.name) / "program"

    def said_by(self, scenario, status=0, **variables):
        done = subprocess.run([self.program, scenario], env=variables, text=True, check=False,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def check(self, *scenarios, **variables):
        for scenario in scenarios:
            with self.subTest(scenario):
                self.assertEqual(self.said_by(scenario, **variables), "")

    def test_few_bytes_move(self):
        self.check("only_needed_bytes_move", "an_alias_reads_what_is_overwritten",
                   "cell_by_cell_is_cheap", "growth_is_not_quadratic", "hulls_are_remembered",
                   "large_copies_are_shared", "cells_are_released_one_by_one")

    def test_bytes_that_are_not_the_arrays_are_left_alone(self):
        self.check("some_memory_never_stays", "a_small_global_has_possible_cells",
                   "a_read_only_page_lies_between_cells")

    def test_threads(self):
        self.check("another_thread_writes_between_cells", "library_threads_do_not_count",
                   "a_thread_ends_with_data_on_the_device")

    def test_rows_and_the_marks_of_slow_runs(self):
        with tempfile.NamedTemporaryFile("r") as stats:
            said = self.said_by("rows_stay_and_pointers_do_not", HEDDLE_STATS=stats.name)
            self.assertRegex(stats.read(), r'"raise_rows": \{"calls": 3, .*"serial_runs": 3,')
        self.assertEqual(said, "heddle: warning: rows.c:2: 'raise_rows' runs this loop on one "
                               "thread: it says so\n")

    def test_a_full_card(self):
        self.assertEqual(self.said_by("a_full_card", HEDDLE_EMULATOR_MEMORY="100000"),
                         "heddle: warning: mix.c:1: 'mix' runs on the host: its data does not fit "
                         "in the card's memory\n")

    def test_random_turns(self):
        self.check("random_turns")
        self.check("random_turns", HEDDLE_EMULATOR_MEMORY="14000")

    def test_the_emulator_shows_a_missed_update(self):
        self.check("a_missed_read")
        self.assertEqual(self.said_by("a_missed_write", 1),
                         "heddle: emulator error: the host changed byte 20 of the 400 that the "
                         "device holds of 'x' in 'mix', unannounced\n")

    def test_each_call_runs_where_it_is_cheaper(self):
        self.check("small_work_starts_nothing", "medium_calls_add_up",
                   "data_that_never_stays_is_seldom_bought", "device_memory_needs_the_device",
                   "a_guess_gives_way_to_the_hulls", HEDDLE_OFFLOAD="auto")
        self.check("small_work_starts_nothing", "device_memory_needs_the_device",
                   HEDDLE_OFFLOAD="never")
        self.assertEqual(self.said_by("random_turns", 1, HEDDLE_OFFLOAD="yes"), "heddle: error: "
                         "HEDDLE_OFFLOAD is 'yes', but must be always, auto or never\n")

    def test_each_local_rank_takes_a_card(self):
        self.assertEqual(self.said_by("a_rank_takes_a_card"), "card 0\n")
        for name in ("OMPI_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID",
                     "SLURM_LOCALID"):
            self.assertEqual(self.said_by("a_rank_takes_a_card", **{name: "6"}), "card 2\n")
        self.assertEqual(self.said_by("the_program_chooses_a_card", SLURM_LOCALID="6"), "card 0\n")


if __name__ == "__main__":
    unittest.main(verbosity=2)
