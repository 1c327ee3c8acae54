"""Builds and runs a program of nests, or exports it for a machine with a GPU."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nest import Nest
from outcome import Failure, Tally, first_error
from sources import FILES, HERE, TRAPS, write_program

TIME_LIMIT_S = 900
MOST_PATIENCE = 30
Failures = dict[int, Failure]  # By the nest's place in its program.


@dataclass(frozen=True)
class Setup:
    heddle: Path
    arch: str  # Or "cpu".
    is_strict: bool
    patience: int = 1  # Multiplies the time that a call may take.
    c_compiler: str = "gcc"

    def options(self) -> list[str]:
        machine = ["--target", "cpu"] if self.arch == "cpu" else ["--arch", self.arch]
        return machine + ["--strict-fp"] * self.is_strict


def execute(
    command: Sequence[str | Path], folder: Path, cc: str = "gcc"
) -> subprocess.CompletedProcess[str]:
    environment = {"CXX": str(HERE / "quick-c++"), **os.environ, "CC": cc, "HEDDLE_TRACE": "2"}
    environment.setdefault("HEDDLE_OFFLOAD", "always")
    if "cpu" in command:  # OpenMP is gcc's, and vectorized code is what users run.
        environment["CXX"] = os.environ.get("CXX", "g++")
    try:
        return subprocess.run(
            command,
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIME_LIMIT_S,
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 1, "", f"error: over {TIME_LIMIT_S} s")


def with_host_memory(nests: Sequence[Nest], log: str) -> list[Nest]:
    """Only on the emulator can the part of a nest that stays on the host read device memory."""
    staying = {int(it) for it in re.findall(r"'nest(\d+)' stays on the host", log)}
    return [
        replace(nest, calls=tuple(replace(it, is_on_device=False) for it in nest.calls))
        if at in staying else nest
        for at, nest in enumerate(nests)
    ]


def run_heddle(
    nests: Sequence[Nest], setup: Setup, options: Sequence[str | Path], tally: Tally
) -> Failures | str:
    """The failures of single nests, or else why the whole program did not run."""
    flags = [*TRAPS, f"-DPATIENCE={setup.patience}", *["-DHAS_DEVICE"] * (setup.arch != "cpu")]
    flags += ["-DIS_EMULATED"] * ("--emulate" in options)
    with tempfile.TemporaryDirectory(prefix="heddle-random-") as name:
        folder = Path(name)
        write_program(folder, nests, setup.is_strict)
        arguments = [*FILES, *setup.options(), *options, "--", *flags]
        done = execute([setup.heddle, "run", *arguments], folder, setup.c_compiler)
        source = (folder / "nests.c").read_text()
    if done.returncode != 0:
        return first_error(done.stderr) or f"status {done.returncode}"
    if "--export" in options and (movable := with_host_memory(nests, done.stderr)) != list(nests):
        return run_heddle(movable, setup, options, tally)
    tally.count_passes(done.stderr)
    tally.count_remarks(done.stderr, source)
    tally.count_kernels(done.stderr)
    return tally.count_verdicts(done.stdout, done.stderr)


def run_nests(nests: Sequence[Nest], setup: Setup, tally: Tally) -> Failures:
    """A program that cannot be built is halved, until the nests to blame stand alone."""
    options = ["--remarks", "--dump-after", "all", *["--emulate"] * (setup.arch != "cpu")]
    result = run_heddle(nests, setup, options, tally)
    if not isinstance(result, str):
        return confirmed(result, nests, setup, tally)
    if len(nests) == 1 and "[bad-setting]" in result:
        tally.verdicts["refused"] += len(nests[0].calls)
        return {}
    if len(nests) == 1:
        return {0: Failure("unbuilt", 0, result)}
    half = len(nests) // 2
    first, second = run_nests(nests[:half], setup, tally), run_nests(nests[half:], setup, tally)
    return first | {half + at: it for at, it in second.items()}


def second_opinion(failure: Failure, setup: Setup) -> tuple[Setup, str] | None:
    """How to try again where the judge may be at fault, and the verdict if the nest then passes."""
    if failure.kind == "endless" and setup.patience == 1:
        return replace(setup, patience=MOST_PATIENCE), "same, but slow"
    # gcc narrows arithmetic whose result is narrow, and so misses that the C overflows.
    if "signed integer overflow" in failure.message and setup.c_compiler == "gcc":
        return replace(setup, c_compiler="clang-19"), "undecided"
    return None


def confirmed(failures: Failures, nests: Sequence[Nest], setup: Setup, tally: Tally) -> Failures:
    kept = {}
    for at, failure in failures.items():
        opinion = second_opinion(failure, setup)
        if not opinion:
            kept[at] = failure
        elif again := run_nests([nests[at]], opinion[0], Tally()):
            kept[at] = again[0]
        else:
            tally.verdicts[failure.kind] -= 1
            tally.verdicts[opinion[1]] += 1
    return kept


def export_nests(nests: Sequence[Nest], setup: Setup, folder: Path, tally: Tally) -> Failures:
    options: list[str | Path] = ["--remarks", "--dump-after", "all", "--export", folder]
    result = run_heddle(nests, setup, options, tally)
    return {0: Failure("unbuilt", 0, result)} if isinstance(result, str) else result


def run_exported(folder: Path, tally: Tally) -> Failures:
    environment = {**os.environ, "CC": "gcc"}
    built = subprocess.run(["make", "-C", folder], capture_output=True, text=True, env=environment)
    if built.returncode != 0:
        return {0: Failure("unbuilt", 0, first_error(built.stderr))}
    done = execute([folder / "program"], folder)
    failures = tally.count_verdicts(done.stdout, done.stderr)
    return failures if done.returncode == 0 else {0: Failure("crash", 0, first_error(done.stderr))}
