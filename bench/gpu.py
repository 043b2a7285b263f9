#!/usr/bin/env python3
"""Times a comparison of two CUDA libraries against zstd unpacking their entries, in the same run."""

import argparse
import mmap
import struct
import sys
import tempfile
from pathlib import Path
from typing import Iterator

from timing import Command, measure

CONTAINER = bytes.fromhex("50ed55ba01001000")
ZSTD = 0x8000
MOST_TIME = 3
MOST_MEGABYTES = 1000


def zstd_frames(path: Path) -> Iterator[bytes]:
    with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        at = data.find(CONTAINER)
        while at >= 0:
            end = at + 16 + struct.unpack_from("<Q", data, at + 8)[0]
            at += 16
            while at < end:
                header, payload, packed = struct.unpack_from("<IQI", data, at + 4)
                if struct.unpack_from("<Q", data, at + 40)[0] & ZSTD:
                    yield data[at + header : at + header + packed]
                at += header + payload
            at = data.find(CONTAINER, end)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizediff")
    parser.add_argument("old", type=Path)
    parser.add_argument("new", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    builds = [arguments.old, arguments.new]
    with tempfile.NamedTemporaryFile(suffix=".zst") as frames:
        for build in builds:
            frames.writelines(zstd_frames(build))
        frames.flush()
        if frames.tell() == 0:
            parser.error("neither file has GPU code that is compressed with zstd")
        commands: dict[str, Command] = {
            # It unpacks every frame, and writes nothing.
            "zstd --test": ["zstd", "--test", "--quiet", frames.name],
            "sizediff": [arguments.sizediff, *builds],
            "sizediff --quick": [arguments.sizediff, *builds, "--quick"],
        }
        costs = measure(*commands.values(), rounds=arguments.rounds)
    peer, own = costs[:2]
    print(f"{'':<18}{'wall':>10}{'CPU':>10}{'peak':>10}{'wall/zstd':>11}{'CPU/zstd':>10}")
    for name, cost in zip(commands, costs):
        print(
            f"{name:<18}{cost.wall:8.2f} s{cost.cpu:8.2f} s{cost.megabytes:7.0f} MB"
            f"{cost.wall / peer.wall:11.2f}{cost.cpu / peer.cpu:10.2f}"
        )
    if own.wall > MOST_TIME * peer.wall or own.megabytes >= MOST_MEGABYTES:
        sys.exit(f"The aim is {MOST_TIME} times zstd's time at most, in under {MOST_MEGABYTES} MB.")


if __name__ == "__main__":
    main()
