#!/usr/bin/env python3
"""Builds a pair of programs for each seed, has sizediff explain it, and prints a scorecard.

The builds stay in FOLDER/SEED/old and new, for a look and for the next run. Exit status 1 means that
a score is below its target.
"""

import hashlib
import shutil
import sys
from pathlib import Path

import builds
import judge
import other_formats
import pairs
from pairs import Pair
from scorecard import command_line, print_scores, try_seeds

TARGETS = {judge.CAUSES: 1.0, judge.NAMED: 0.9, judge.STATEMENTS: 0.995, judge.SAVINGS: 0.9, judge.FIRST: 0.9}


def pair_of(seed: int) -> Pair:
    return (other_formats if seed >= other_formats.FIRST_SEED else pairs).pair_of(seed)


def stamp_of(pair: Pair) -> str:
    """Of all that the builds are made from."""
    recipe = [(side.settings, getattr(side.build, "args")) for side in (pair.old, pair.new)]
    files = [Path(builds.__file__), builds.SCRIPT]
    files += [Path(other_formats.__file__)] * (pair.new.settings.target in other_formats.TRIPLES)
    files += sorted(it for it in builds.FIXTURES.rglob("*") if pair.new.kernels and it.is_file())
    return hashlib.sha1(repr(recipe).encode() + b"".join(it.read_bytes() for it in files)).hexdigest()


def try_seed(sizediff: Path, root: Path, seed: int) -> list[judge.Verdict]:
    pair, folder = pair_of(seed), root / str(seed)
    stamp = folder / stamp_of(pair)
    if not stamp.exists():
        shutil.rmtree(folder, ignore_errors=True)
        for name, side in (("old", pair.old), ("new", pair.new)):
            (folder / name).mkdir(parents=True)
            side.build(side.settings, folder / name)
        stamp.touch()
    is_elf = seed < other_formats.FIRST_SEED
    return judge.judge(sizediff, pair, folder, judge.Build if is_elf else other_formats.Build)


def describe(seed: int) -> str:
    pair = pair_of(seed)
    old, new = vars(pair.old.settings), vars(pair.new.settings)
    values = [name if value is True else value for name, value in new.items() if value is not False]
    change = f"{pair.change} {old[pair.change]} to {new[pair.change]}" if pair.change in new else pair.change
    return f"seed {seed}: {change} ({' '.join(values)})"


def main() -> int:
    verdicts = []
    options = command_line(__doc__).parse_args()
    for seed, found in try_seeds(try_seed, options):
        verdicts += [(it.score, it.right) for it in found]
        if wrong := [it.claim[:200] for it in found if not it.right]:
            print(describe(seed), *wrong, sep="\n    ", flush=True)
    return int(print_scores(TARGETS, verdicts, options.seeds))


if __name__ == "__main__":
    sys.exit(main())
