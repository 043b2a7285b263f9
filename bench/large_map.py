#!/usr/bin/env python3
"""Times `sizediff show` on a large GNU ld map against `wc -w`, and on a map ten times its size.

usage: bench/large_map.py [SIZEDIFF] [MAP]

MAP is ../shared/maps/gnu/large-cxx.map.gz unless given. Each figure is the least CPU time (user
and system) of several runs, which holds on a loaded machine where wall time does not.
"""

import gzip
import re
import sys
import tempfile
from pathlib import Path

from timing import measure

ROOT = Path(__file__).resolve().parent.parent
COPIES = 10
ADDRESS = re.compile(rb"(?m)(^(?: ?\S+)? +|load address )0x([0-9a-f]{8,16})\b")


def renamed(text: bytes, copy: int) -> bytes:
    """The same text about other objects and symbols, so that no copy repeats another's names."""
    text = re.sub(rb"\.(o|obj)\b", b"_%d.\\1" % copy, text)
    text = re.sub(rb"\._ZN(K?)", b"._ZN\\g<1>2n%d" % copy, text)
    return re.sub(rb"(?m)^( {16}0x[0-9a-f]+ +)(?=[A-Za-z_])", b"\\1n%d_" % copy, text)


def moved(text: bytes, copy: int) -> bytes:
    def move(match: re.Match[bytes]) -> bytes:
        return match[1] + b"0x%0*x" % (len(match[2]), int(match[2], 16) + (copy << 32))

    return ADDRESS.sub(move, text)


def enlarged(text: bytes) -> bytes:
    """A map with ten of everything: members, discarded sections, sections and symbols."""
    regions = text.index(b"Memory Configuration")
    sections = text.index(b"Linker script and memory map")
    end = text.index(b"OUTPUT(")
    tail = text.index(b"\n", end) + 1
    copies = range(COPIES)
    return b"".join(
        [
            *(renamed(text[:regions], copy) for copy in copies),
            text[regions:sections],
            *(moved(renamed(text[sections:end].split(b"\n", 1)[1], copy), copy) for copy in copies),
            text[end:tail],
            *(renamed(text[tail:], copy) for copy in copies),
        ]
    )


def main() -> None:
    sizediff = sys.argv[1] if len(sys.argv) > 1 else str(ROOT / "build/sizediff")
    source = Path(sys.argv[2] if len(sys.argv) > 2 else ROOT / "../shared/maps/gnu/large-cxx.map.gz")
    if not source.exists():
        sys.exit(f"{source} is not there. Pass a large map of GNU ld.")
    text = gzip.decompress(source.read_bytes()) if source.suffix == ".gz" else source.read_bytes()

    print(f"{'map':>8} {'wc -w':>8} {'show':>8} {'ratio':>6} {'memory':>8}")
    figures = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "large.map"
        for contents in (text, enlarged(text)):
            path.write_bytes(contents)
            counted, shown = measure(["wc", "-w", path], [sizediff, "show", path])
            counting, seconds, megabytes = counted.cpu, shown.cpu, shown.megabytes
            figures.append((seconds, megabytes))
            print(
                f"{len(contents) / 1e6:5.0f} MB {counting:6.3f} s {seconds:6.3f} s "
                f"{seconds / counting:6.2f} {megabytes:5.0f} MB"
            )
    print(
        f"ten times the map: {figures[1][0] / figures[0][0]:.1f} times the time, "
        f"{figures[1][1] / figures[0][1]:.1f} times the memory"
    )


if __name__ == "__main__":
    main()
