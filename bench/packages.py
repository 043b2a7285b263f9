#!/usr/bin/env python3
"""Times sizediff on pairs of packages, against unpacking them and comparing the binaries that
changed one by one. Then it shows that memory does not follow a package's total, and how soon bombs
are refused.

usage: bench/packages.py SIZEDIFF [OLD NEW]...
"""

import json
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from bombs import BOMBS
from timing import Command, measure, run

COPIES = 8


def unpacking(package: str, folder: Path) -> Command:
    folder.mkdir()
    if zipfile.is_zipfile(package):
        return ["unzip", "-qo", package, "-d", folder]
    return ["tar", "-xf", package, "-C", folder]


def changed_binaries(sizediff: str, old: str, new: str) -> list[tuple[str, str]]:
    command = [sizediff, old, new, "--quick", "--format", "json"]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return [
        (file["old_path"] or file["path"], file["path"])
        for file in report["files"]
        if file["status"] == "changed" and file["architecture"] and not file["unread"]
    ]


def with_copies(binary: Path, package: Path, count: int) -> Path:
    with tarfile.open(package, "w:gz", compresslevel=1) as out:
        for i in range(count):
            out.add(binary, f"{chr(ord('a') + i)}/{binary.name}")
    return package


def compare(sizediff: str, old: str, new: str, folder: Path) -> None:
    pairs = [
        (folder / "old" / before, folder / "new" / after)
        for before, after in changed_binaries(sizediff, old, new)
    ]
    one_by_one: list[Command] = [[sizediff, before, after, "--measure", "file"] for before, after in pairs]
    whole, *steps = measure(
        [sizediff, old, new],
        unpacking(old, folder / "old"),
        unpacking(new, folder / "new"),
        *one_by_one,
        rounds=3,
    )
    wall, cpu = sum(step.wall for step in steps), sum(step.cpu for step in steps)
    print(
        f"{Path(new).name}: {len(pairs)} changed binaries\n"
        f"  as a package {whole.wall:6.2f} s, {whole.cpu:6.2f} s of CPU, {whole.megabytes:4.0f} MB\n"
        f"  one by one   {wall:6.2f} s, {cpu:6.2f} s of CPU, "
        f"{max(step.megabytes for step in steps):4.0f} MB\n"
        f"  ratio        {whole.wall / wall:6.2f}    {whole.cpu / cpu:6.2f}"
    )
    # One that takes about a second is enough to show it.
    fitting = [pair for pair in pairs if pair[1].stat().st_size < 40e6]
    if not fitting:
        return
    largest = max(fitting, key=lambda pair: pair[1].stat().st_size)
    for count in (1, COPIES):
        packages = [with_copies(it, folder / f"{i}.tgz", count) for i, it in enumerate(largest)]
        print(f"  {count} of {largest[1].name}: {run([sizediff, *packages]).megabytes:.0f} MB")


def main() -> None:
    if len(sys.argv) < 2 or len(sys.argv) % 2 == 1:
        sys.exit(__doc__)
    sizediff = sys.argv[1]
    for old, new in zip(sys.argv[2::2], sys.argv[3::2]):
        with tempfile.TemporaryDirectory() as folder:
            compare(sizediff, old, new, Path(folder))
    with tempfile.TemporaryDirectory() as folder:
        for name, make in BOMBS.items():
            bomb = Path(folder) / name
            bomb.write_bytes(make())
            cost = run([sizediff, bomb, bomb], status=2)
            print(f"{name:16} is refused in {cost.wall:5.2f} s and {cost.megabytes:4.0f} MB")


if __name__ == "__main__":
    main()
