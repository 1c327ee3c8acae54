#!/usr/bin/env python3
"""Checks the launchers that `generate` wrote, and times them beside their ceilings and PyTorch."""

import argparse
import csv
import logging
import multiprocessing
import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import torch  # type: ignore

import device
import rows

TOLERANCE = 2e-3  # Of the error's norm over the peer's.
SLOW = 25  # Per cent of the ceiling.
COLUMNS = ["set", "row", "ms", "ceiling", "% of ceiling", "% of copy", "peer ms",
           "peer's % of ceiling", "% of peer", "bar", "error", "arguments"]


class Result(NamedTuple):
    """Times are in milliseconds."""
    row: rows.Row
    time: float
    ceiling: float
    copy: float | None
    peer: float | None
    error: float
    arguments: str  # The integers, for bench/predictions.


def start_worker() -> None:
    torch.set_default_device("cuda")
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    torch._dynamo.config.suppress_errors = True  # A peer that does not compile runs eagerly.
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")


def new_worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), start_worker)


def measure(row: rows.Row, folder: Path, rates: dict[str, float], peers: bool) -> Result:
    torch.cuda.empty_cache()
    torch.manual_seed(0)
    call, case = device.launcher(folder, row.loop), row.make()
    wanted = case.peer().double()
    call(*case.arguments)
    error = float((case.output.double() - wanted).norm() / wanted.norm())
    if not error < TOLERANCE:
        raise ValueError(f"wrong result, with a relative error of {error:.0e}")
    del wanted
    time = device.milliseconds(lambda: call(*case.arguments))
    arguments = " ".join(f"{declared.split()[-1]}={value}" for declared, value in zip(
        device.parameters(folder, row.loop), case.arguments) if isinstance(value, int))
    copy = case.moved / rates["copy"] or None
    if row.ceiling == "peer":
        peer = time_peer(row, case)
        # A peer that loses is no ceiling, and must not lift the mean.
        return Result(row, time, min(peer, time), copy, peer, error, arguments)
    work = case.moved if row.ceiling == "copy" else case.operations
    return Result(row, time, work / rates[row.ceiling], copy,
                  time_peer(row, case) if peers and row.peer != "untimed" else None, error,
                  arguments)


def time_peer(row: rows.Row, case: rows.Case) -> float:
    eager = device.milliseconds(case.peer)
    if row.peer == "eager":
        return eager
    torch._dynamo.reset()
    compiled = torch.compile(case.peer, dynamic=False)
    compiled()
    return min(eager, device.milliseconds(compiled))


def read_bars() -> dict[str, tuple[str, float]]:
    with Path(__file__).with_name("bars.csv").open() as file:
        return {r["row"]: (r["per cent of"], float(r["bar"])) for r in csv.DictReader(file)}


def cells(result: Result, bars: dict[str, tuple[str, float]]) -> list[str]:
    def share(baseline: float | None, time: float | None) -> str:
        return f"{100 * baseline / time:.1f}" if baseline and time else ""

    row, time, ceiling, copy, peer, error, arguments = result
    verdict = ""
    if row.name in bars:
        basis, bar = bars[row.name]
        if baseline := copy if basis == "copy" else peer:
            verdict = f"{'meets' if 100 * baseline / time >= bar else 'misses'} {bar:g}% of {basis}"
    return [row.group, row.name, f"{time:.3f}", row.ceiling, share(ceiling, time),
            share(copy, time), f"{peer:.3f}" if peer else "", share(ceiling, peer),
            share(peer, time), verdict, f"{error:.0e}", arguments]


def summary(results: list[Result]) -> str:
    shares = [100 * r.ceiling / r.time for r in results]
    text = (f"{geometric_mean(shares):.1f}% of the ceiling over {len(shares)} rows, "
            f"{sum(share < SLOW for share in shares)} below {SLOW}%")
    if pairs := [(100 * r.ceiling / r.time, 100 * r.ceiling / r.peer) for r in results if r.peer]:
        ours, theirs = map(geometric_mean, zip(*pairs))
        text += f"; on {len(pairs)} with a timed peer, {ours:.1f}% and PyTorch {theirs:.1f}%"
    return text


def run(chosen: list[rows.Row], folder: Path, peers: bool, table_file: Path) -> list[Result]:
    """Rows run in a worker, which is replaced after a failure: a CUDA fault ends its context."""
    worker, bars, results = new_worker(), read_bars(), []
    rates = worker.submit(device.rates).result()
    print(f"{torch.cuda.get_device_name()}: a copy moves {rates['copy'] / 1e6:.0f} GB/s")
    with table_file.open("w", newline="") as file:
        def write(line: list[str]) -> None:
            for stream in (sys.stdout, file):
                csv.writer(stream, lineterminator="\n").writerow(line)
                stream.flush()

        write(COLUMNS)
        for row in chosen:
            try:
                results.append(worker.submit(measure, row, folder, rates, peers).result())
                write(cells(results[-1], bars))
            except Exception as failure:
                write([row.group, row.name, f"failed: {failure!r:.120}"])
                worker.shutdown()
                worker = new_worker()
    worker.shutdown()
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("names", nargs="*", metavar="NAME", help="a loop or a set; default: all")
    parser.add_argument("--no-peers", action="store_true", help="time only peers that are ceilings")
    parser.add_argument("--csv", type=Path, default=os.devnull, help="also write the table here")
    options = parser.parse_args()
    folder, names = options.folder.resolve(), set(options.names)
    if unknown := names - {name for row in rows.load() for name in (row.loop, row.group)}:
        parser.error(f"no such loop or set: {', '.join(sorted(unknown))}")
    asked = [row for row in rows.ROWS if not names or names & {row.loop, row.group}]
    chosen = [row for row in asked if (folder / f"{row.loop}.cu").exists()]
    if not chosen:
        parser.error(f"{folder} holds none of these loops; run generate")
    if not torch.cuda.is_available():
        parser.error("PyTorch finds no GPU")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(device.build, {folder / f"{row.loop}.cu" for row in chosen}))
    results = run(chosen, folder, not options.no_peers, options.csv)
    print()
    if absent := [row.name for row in asked if row not in chosen]:
        print(f"Not translated: {', '.join(absent)}")
    for group in dict.fromkeys(result.row.group for result in results):
        print(f"{group}: {summary([result for result in results if result.row.group == group])}")
    if results:
        print(f"all: {summary(results)}")
    if failed := len(chosen) - len(results):
        print(f"Failed, and in no mean: {failed} of {len(chosen)} rows")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
