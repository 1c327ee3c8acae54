#!/usr/bin/env python3
"""Runs random loop nests through heddle and as plain C, and compares what they compute."""

import argparse
import os
import resource
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from draw import draw_nest
from outcome import Tally
from programs import Setup, export_nests, run_exported, run_nests
from shrink import shrink
from sources import HERE, write_program

EMULATED = "sm_90,gfx942,sm_90,gfx1100,sm_80,gfx950,sm_75,gfx90a"
STRICT_PROGRAMS = 7  # One in so many has --strict-fp.


@dataclass
class Result:
    tally: Tally
    failures: list[str]


def check_program(number: int, options: argparse.Namespace) -> Result:
    first = options.seed + number * options.per_program
    seeds = range(first, min(first + options.per_program, options.seed + options.nests))
    nests = [draw_nest(seed, options.work) for seed in seeds]
    machines = options.arch.split(",")
    is_strict = options.strict_fp or number % STRICT_PROGRAMS == 2
    setup = Setup(options.heddle, machines[number % len(machines)], is_strict)
    result = Result(Tally(), [])
    if options.export:
        failures = export_nests(nests, setup, options.export / f"seed_{first}", result.tally)
        result.failures = [f"seeds from {first}: {it.message}" for it in failures.values()]
        return result
    for at, failure in run_nests(nests, setup, result.tally).items():
        nest, call = nests[at], failure.call
        if not options.no_shrink:
            (nest, failure), call = shrink(nest, failure, setup), 0
        folder = options.keep / f"seed_{nest.seed}"
        write_program(folder, [nest], is_strict)
        again = f"--seed {nest.seed} --nests 1 --arch {setup.arch}" + " --strict-fp" * is_strict
        result.failures.append(
            f"{again}: {failure.kind}: {failure.message}\n{nest.function('nest')}"
            f"with {nest.describe(nest.calls[call])}; kept in {folder}"
        )
    return result


def check_exported(folder: Path) -> Result:
    tally, first = Tally(), int(folder.name.removeprefix("seed_"))
    failures = run_exported(folder, tally).items()
    texts = [f"seed {first + at}, call {it.call}: {it.kind}: {it.message}" for at, it in failures]
    return Result(tally, texts)


def absolute(name: str) -> Path:
    return Path(name).resolve()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--heddle", type=absolute, default="build/heddle")
    add("--seed", type=int, default=0, help="of the first nest; the others follow")
    add("--nests", type=int, default=200)
    add("--per-program", type=int, default=50)
    add("--work", type=int, default=100_000, help="about the most iterations of a call")
    add("--arch", default=EMULATED, help="architectures, or cpu, which programs take in turn")
    add("--strict-fp", action="store_true", help="for all programs, and not just some")
    add("--keep", type=absolute, default="build/random", help="where failing programs go")
    add("--no-shrink", action="store_true")
    add("--remarks", action="store_true", help="also count the nests with each remark")
    add("--every-pass", action="store_true", help="fail if a pass changes no nest")
    add("--export", type=absolute, help="write the programs, to build on a GPU machine")
    add("--exported", type=absolute, help="build and run what --export wrote")
    add("-j", type=int, default=os.cpu_count())
    options = parser.parse_args()
    if not options.exported and not shutil.which(options.heddle):
        parser.error(f"{options.heddle} is not built")
    return options


def main() -> int:
    options = parse_options()
    if options.export:
        options.export.mkdir(parents=True, exist_ok=True)
        for file in HERE.glob("*.py"):
            shutil.copy(file, options.export)

    total, failed = Tally(), 0
    with ProcessPoolExecutor(options.j) as pool:
        if options.exported:
            results = pool.map(check_exported, sorted(options.exported.glob("seed_*")))
        else:
            numbers = range(-(-options.nests // options.per_program))
            results = pool.map(check_program, numbers, [options] * len(numbers))
        for result in results:
            total.add(result.tally)
            failed += len(result.failures)
            for failure in result.failures:
                print(f"FAIL {failure}\n", flush=True)

    print(total.report(options.remarks))
    idle = total.idle_passes() if options.every_pass else []
    if idle:
        print(f"FAIL no nest was changed by {', '.join(idle)}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = usage.ru_utime + usage.ru_stime
    print(f"{total.compared} nests compared, {failed} failed, in {seconds:.0f} CPU-seconds")
    return 1 if failed or idle or not (total.compared or options.export) else 0


if __name__ == "__main__":
    sys.exit(main())
