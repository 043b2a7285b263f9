#!/usr/bin/env python3
"""Builds a selection of kernels for each seed, runs its model, and holds `sizediff selection` to that.

Even seeds are of the fixture, and odd ones of kernels like Lite Micro's. Those that end in 6 have a
kernel whose shapes choose between two switches. The builds stay in FOLDER/SEED. Exit status 1 means
that a score is below its target.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path
from random import Random

from builds import TARGETS
from scorecard import command_line, print_scores, try_seeds
from selections import EMULATORS, Call, Trial, trial_of

STOPPED = "builds that fail at run time and do not pass"
NAMED = "operators that fail and are called missing"
FOLDED = "folded builds that run and pass"
UNFOLDED = "unfolded builds that run and pass"
SPARED = "operators that run and are not called missing"
SCORES = {STOPPED: 1.0, NAMED: 0.9, FOLDED: 0.95, UNFOLDED: 0.9, SPARED: 0.99}


def runs(trial: Trial, call: Call) -> bool:
    command = [*EMULATORS[trial.target], str(trial.program)]
    if call.request is None:
        return False
    return subprocess.run(command, input=call.request, capture_output=True, timeout=60).returncode == 0


def view_of(sizediff: Path, trial: Trial, seed: int) -> tuple[str, list[str]]:
    """What sizediff is given. Nothing but a map names the operators of stripped Lite Micro."""
    view = Random(-seed).choice(["symbols"] * 4 + ["stripped"] * 5 + ["snapshot"])
    if view == "symbols":
        return view, [str(trial.program)]
    stripped = trial.program.with_name("stripped.bin")
    subprocess.run([TARGETS[trial.target].prefix + "strip", trial.program, "-o", stripped], check=True)
    arguments = [str(stripped)]
    if trial.family == "micro":
        arguments += ["--map", str(trial.program.with_suffix(".map"))]
    if view == "stripped":
        return view, arguments
    snapshot = str(stripped.with_suffix(".snapshot"))
    subprocess.run([str(sizediff), "snapshot", *arguments, "-o", snapshot], check=True, capture_output=True)
    return view, [snapshot]


def try_seed(sizediff: Path, root: Path, seed: int) -> tuple[list[tuple[str, bool]], str]:
    folder = root / str(seed)
    folder.mkdir(parents=True, exist_ok=True)
    trial = trial_of(seed, folder, root / "objects")
    failing = {call.operator for call in trial.calls if not runs(trial, call)}
    needs = folder / "needs.txt"
    needs.write_text("".join(f"{call.operator} {call.dtypes}\n" for call in trial.calls))
    view, arguments = view_of(sizediff, trial, seed)
    command = [str(sizediff), "selection", *arguments, str(needs), "--format", "json"]
    answer = subprocess.run(command, capture_output=True, text=True)
    if answer.returncode not in (0, 1):
        raise RuntimeError(f"seed {seed}: {answer.stderr}")
    report = json.loads(answer.stdout)
    missing = {entry["operator"] for entry in report["missing"]}

    passes = answer.returncode == 0
    verdicts = [(STOPPED, not passes) if failing else (FOLDED if trial.is_folded else UNFOLDED, passes)]
    for op in sorted({call.operator for call in trial.calls}):
        if op not in failing:
            verdicts.append((SPARED, op not in missing))
        # A list has no shapes, so what fails with only some of them is at best unknown.
        elif trial.family != "forked":
            verdicts.append((NAMED, op in missing))
    lines = [f"seed {seed}: {view}, {trial.description}", *needs.read_text().splitlines()]
    lines.append(f"fails: {' '.join(sorted(failing)) or 'nothing'}")
    for kind in ("missing", "unknown"):
        lines += [f"{kind}: {it['operator']} {it['dtype']}: {it['reason']}" for it in report[kind]]
    return verdicts, "\n    ".join(lines)


def main() -> int:
    # Many of the programs abort.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    verdicts = []
    options = command_line(__doc__).parse_args()
    for _, (found, account) in try_seeds(try_seed, options):
        verdicts += found
        if not all(is_right for _, is_right in found):
            print(account, flush=True)
    return int(print_scores(SCORES, verdicts, options.seeds))


if __name__ == "__main__":
    sys.exit(main())
