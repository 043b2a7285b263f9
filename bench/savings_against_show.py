#!/usr/bin/env python3
"""Times `sizediff savings` against `sizediff show` on the same builds, in the same run."""

import argparse
import sys

from timing import measure

MOST = 1.5


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizediff")
    parser.add_argument("builds", nargs="+")
    arguments = parser.parse_args()
    print("`show` ends with the top of the plan, so the last column is `show` without it, by a filter.")
    print(f"{'':28}{'savings':>18}{'show':>18}{'ratio':>7}{'no plan':>18}{'ratio':>7}")
    worst = 0.0
    for build in arguments.builds:
        savings, *others = measure(
            [arguments.sizediff, "savings", build],
            [arguments.sizediff, "show", build],
            [arguments.sizediff, "show", build, "--filter", "content=*"],
        )
        line = f"{build[-28:]:28}{savings.cpu:8.2f} s{savings.megabytes:5.0f} MB"
        for cost in others:
            line += f"{cost.cpu:8.2f} s{cost.megabytes:5.0f} MB{savings.cpu / cost.cpu:7.2f}"
            worst = max(worst, savings.cpu / cost.cpu)
        print(line, flush=True)
    return int(worst > MOST)


if __name__ == "__main__":
    sys.exit(main())
