"""Runs commands in turn, and keeps the best figures of each."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

Command = Sequence[str | Path]


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float


def run(command: Command, status: int = 0) -> Cost:
    # A child's peak starts from its parent's, so GNU time, which is small, stands between.
    start = time.perf_counter()
    with subprocess.Popen(
        ["time", "-f", "%M", *command],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env={**os.environ, "LC_ALL": "C.UTF-8"},
    ) as child:
        assert child.stderr is not None
        errors = child.stderr.read().decode(errors="replace")
        _, child.returncode, usage = os.wait4(child.pid, 0)
    wall = time.perf_counter() - start
    if os.waitstatus_to_exitcode(child.returncode) != status:
        sys.exit(f"{command[0]} failed: {errors}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, int(errors.split()[-1]) / 1024)


def measure(*commands: Command, rounds: int = 9, patience: float = 20) -> list[Cost]:
    """The least times and the highest peak of each command. One that has used up `patience`
    seconds is not run again."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, costs in zip(commands, runs):
            if sum(cost.wall for cost in costs) < patience:
                costs.append(run(command))
    return [
        Cost(
            min(cost.wall for cost in costs),
            min(cost.cpu for cost in costs),
            max(cost.megabytes for cost in costs),
        )
        for costs in runs
    ]
