#!/usr/bin/env python3
"""Runs random programs that mix host and device accesses through heddle, and compares with gcc."""

import argparse
import re
import shutil
import sys
import tempfile
from pathlib import Path

from outcome import first_error
from programs import execute
from scenes import draw_program, is_cpp


def by_scene(text: str) -> dict[int, str]:
    _, *pieces = re.split(r"(?m)^scene (\d+)\n", text)
    return {int(number): said for number, said in zip(pieces[::2], pieces[1::2])}


def expected_output(source: Path) -> str:
    """The sanitizers make sure that the program has just one meaning."""
    compiler = "g++" if source.suffix == ".cpp" else "gcc"
    build = [compiler, "-w", "-fsanitize=address,undefined", "-fno-sanitize-recover", "-pthread"]
    run = ["env", "ASAN_OPTIONS=detect_leaks=0", "./plain"]
    for command in ([*build, source.name, "-o", "plain"], run):
        done = execute(command, source.parent)
        if done.returncode != 0:
            sys.exit(f"{source.name} is itself at fault: {first_error(done.stderr)}")
    return done.stdout


def fault_of(source: Path, heddle: Path) -> str | None:
    expected = by_scene(expected_output(source))
    done = execute([heddle, "run", source.name, "--emulate", "--", "-w", "-pthread"], source.parent)
    printed, traced = by_scene(done.stdout), by_scene(done.stderr)
    if not printed:
        return f"no scene ran: {first_error(done.stderr)}"
    for scene, output in expected.items():
        if done.returncode != 0 and scene == list(printed)[-1]:
            return f"scene {scene} ends with status {done.returncode}: {first_error(traced[scene])}"
        if printed.get(scene) != output:
            return f"scene {scene} differs from gcc's"
    idle = [scene for scene in expected if "trace: launches" not in traced[scene]]
    return f"scene {idle[0]} launched no kernel" if idle else None


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--heddle", type=Path, default="build/heddle")
    add("--seed", type=int, default=0, help="of the first program; even is C, and odd C++")
    add("--programs", type=int, default=2)
    add("--scenes", type=int, default=40, help="in each program")
    add("--only", type=int, nargs="+", metavar="SCENE", help="leave out the other scenes")
    add("--keep", type=Path, default="build/random", help="where failing programs go")
    options = parser.parse_args()
    if not shutil.which(options.heddle.resolve()):
        parser.error(f"{options.heddle} is not built")
    return options


def main() -> int:
    options = parse_options()
    scenes, failed = options.only or range(options.scenes), 0
    for seed in range(options.seed, options.seed + options.programs):
        with tempfile.TemporaryDirectory(prefix="heddle-random-") as folder:
            source = Path(folder) / f"whole_{seed}.{'cpp' if is_cpp(seed) else 'c'}"
            source.write_text(draw_program(seed, scenes))
            if fault := fault_of(source, options.heddle.resolve()):
                failed += 1
                options.keep.mkdir(parents=True, exist_ok=True)
                kept = shutil.copy(source, options.keep)
                print(f"FAIL --seed {seed}: {fault}; kept as {kept}", flush=True)
    print(f"{options.programs} programs of {len(scenes)} scenes compared, {failed} failed")
    return 1 if failed or not options.programs else 0


if __name__ == "__main__":
    sys.exit(main())
