#!/usr/bin/env python3
"""Makes the Mach-O files that Debian's tools cannot.

join OUT FILE...: a fat file, as lipo makes it, of Mach-O files or archives for different processors.
chain IN OUT: the same x86-64 library with chained fixups, as Apple's linkers now write them, in place
of its rebases and bindings.
"""

import re
import struct
import subprocess
import sys
from pathlib import Path

SEGMENT, DYLD_INFO, CHAINED_FIXUPS, EXPORTS_TRIE, SOURCE_VERSION = (
    0x19,
    0x80000022,
    0x80000034,
    0x80000033,
    0x2A,
)
PAGE = 0x1000


def join(out: Path, files: list[Path]) -> None:
    header, body = struct.pack(">II", 0xCAFEBABE, len(files)), b""
    for data in (file.read_bytes() for file in files):
        kind, subkind = struct.unpack_from("<II", data, data.index(b"\xcf\xfa\xed\xfe") + 4)
        body += bytes(-len(body) % 256)
        header += struct.pack(">5I", kind, subkind, 256 + len(body), len(data), 8)
        body += data
    out.write_bytes(header.ljust(256, b"\0") + body)


def fixups_of(file: Path) -> dict[int, str]:
    """By address: the symbol that is bound there, or nothing for a rebase."""
    fixups = {}
    for table in ("--rebase", "--bind", "--lazy-bind", "--weak-bind"):
        text = subprocess.check_output(["llvm-objdump", "--macho", table, file], text=True)
        for address, last in re.findall(r"^__\w+ +\w+ +(0x\w+) .*?(\S+)$", text, re.MULTILINE):
            fixups[int(address, 16)] = "" if table == "--rebase" else last
    return fixups


def chain(file: Path, out: Path) -> None:
    data, fixups = bytearray(file.read_bytes()), fixups_of(file)
    names = sorted(set(fixups.values()) - {""})
    commands, at = [], 32
    for _ in range(struct.unpack_from("<I", data, 16)[0]):
        kind, size = struct.unpack_from("<II", data, at)
        commands.append((kind, at))
        at += size
    segments = [at for kind, at in commands if kind == SEGMENT]

    places, starts = [], b""
    for at in segments:
        address, size, offset = struct.unpack_from("<3Q", data, at + 24)
        pages = []
        for page in range(address, address + size, PAGE):
            words = sorted(it for it in fixups if page <= it < page + PAGE)
            pages.append(words[0] - page if words else 0xFFFF)
            for word, following in zip(words, words[1:] + words[-1:]):
                place = offset + word - address
                name = fixups[word]
                value = 1 << 63 | names.index(name) if name else struct.unpack_from("<Q", data, place)[0]
                struct.pack_into("<Q", data, place, value | (following - word) // 4 << 51)
        if set(pages) <= {0xFFFF}:
            places.append(0)
            continue
        places.append(4 + 4 * len(segments) + len(starts))
        starts += struct.pack(
            f"<IHHQIH{len(pages)}H", 22 + 2 * len(pages), PAGE, 2, address, 0, len(pages), *pages
        )
        starts += bytes(-len(starts) % 4)
    starts = struct.pack(f"<{1 + len(places)}I", len(places), *places) + starts

    imports, text = b"", b""
    for name in names:
        imports += struct.pack("<I", len(text) << 9 | 0xFE)
        text += name.encode() + b"\0"
    end = 32 + len(starts)
    table = struct.pack("<8I", 0, 32, end, end + len(imports), len(names), 1, 0, 0) + starts + imports + text

    # Three commands of 16 bytes take the place of one of 48.
    [info] = [at for kind, at in commands if kind == DYLD_INFO]
    trie = struct.unpack_from("<II", data, info + 40)
    new = (CHAINED_FIXUPS, 16, len(data), len(table), EXPORTS_TRIE, 16, *trie, SOURCE_VERSION, 16, 0, 0)
    struct.pack_into("<12I", data, info, *new)
    struct.pack_into("<I", data, 16, len(commands) + 2)
    data += table
    linkedit = struct.unpack_from("<Q", data, segments[-1] + 40)[0]
    struct.pack_into("<3Q", data, segments[-1] + 32, len(data) - linkedit, linkedit, len(data) - linkedit)
    out.write_bytes(data)


if __name__ == "__main__":
    first, *rest = map(Path, sys.argv[2:])
    if sys.argv[1] == "join":
        join(first, rest)
    else:
        chain(first, rest[0])
