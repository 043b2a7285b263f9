"""What the three kinds of trial have in common: their command line, their pool and their scores."""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Callable, Iterator, TypeVar

Result = TypeVar("Result")


def command_line(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("sizediff", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("seeds", nargs="+", help="a number, or a range such as 100-199")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    return parser


def try_seeds(
    try_seed: Callable[[Path, Path, int], Result], options: argparse.Namespace
) -> Iterator[tuple[int, Result]]:
    """Each seed with its result, in order. Their count is printed after the last."""
    ranges = [[int(end) for end in text.split("-")] for text in options.seeds]
    seeds = [seed for ends in ranges for seed in range(ends[0], ends[-1] + 1)]
    with ProcessPoolExecutor(options.jobs) as pool:
        task = partial(try_seed, options.sizediff.resolve(), options.folder.resolve())
        yield from zip(seeds, pool.map(task, seeds))
    print(f"\n{len(seeds)} seeds")


def print_scores(targets: dict[str, float], verdicts: list[tuple[str, bool]], seeds: list[str]) -> bool:
    """Returns whether a target is missed. One that nothing puts to the test is, but for a lone seed."""
    missed = False
    for score, target in targets.items():
        rights = [is_right for name, is_right in verdicts if name == score]
        if not rights:
            missed |= len(seeds) > 1 or "-" in seeds[0]
            print(f"{score:52}not judged by these seeds")
            continue
        share = sum(rights) / len(rights)
        missed |= share < target
        print(f"{score:52}{sum(rights):6} of {len(rights):<6}{share:7.1%}  (target {target:.1%})")
    return missed
