#!/usr/bin/env python3
"""Writes decompression bombs, which sizediff must refuse.

usage: bench/bombs.py FOLDER [NAME...]
"""

import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import Callable

MIB = 1 << 20
Compress = Callable[[bytes], bytes]


def header(name: str, size: int) -> bytes:
    info = tarfile.TarInfo(name)
    info.size = size
    return info.tobuf(tarfile.GNU_FORMAT)


def tar(compress: Compress, files: int, mebibytes: int, start: bytes = b"") -> bytes:
    """Streams can be joined end to end, so the zeros are compressed once."""
    zeros = compress(bytes(8 * MIB)) * (mebibytes // 8)
    first = start.ljust(512, b"\0")
    size = mebibytes * MIB + len(first)
    entries = (compress(header(f"f{i}", size) + first) + zeros for i in range(files))
    return b"".join(entries) + compress(bytes(1024))


def zeros_zip(files: int, mebibytes: int, stated: int | None = None) -> bytes:
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(MIB)) + packer.flush(zlib.Z_FULL_FLUSH)
    data = block * mebibytes + packer.flush()
    checksum = 0
    for _ in range(mebibytes if files > 1 else 0):
        checksum = zlib.crc32(bytes(MIB), checksum)
    size = mebibytes * MIB if stated is None else stated
    body = table = b""
    for i in range(files):
        name = b"f%d" % i
        fields = struct.pack("<5H3I2H", 20, 0, 8, 0, 33, checksum, len(data), size, len(name), 0)
        table += b"PK\1\2\x14\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body)) + name
        body += b"PK\3\4" + fields + name + data
    end = struct.pack("<4H2IH", 0, 0, files, files, len(table), len(body), 0)
    return body + table + b"PK\5\6" + end


def wrapped(contents: bytes, depth: int, copies: int = 1) -> bytes:
    for _ in range(depth):
        out = io.BytesIO()
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as package:
            for i in range(copies):
                package.writestr(f"{i}.zip", contents)
        contents = out.getvalue()
    return contents


def sparse_tar() -> bytes:
    info = tarfile.TarInfo("holes")
    info.pax_headers = {"GNU.sparse.size": str(1 << 40), "GNU.sparse.map": f"{1 << 40},0"}
    return info.tobuf(tarfile.PAX_FORMAT) + bytes(1024)


BOMBS: dict[str, Callable[[], bytes]] = {
    "stated.tar.gz": lambda: tar(gzip.compress, 1, 8192),
    "many.tar.gz": lambda: tar(gzip.compress, 100, 64),
    "many.tar.xz": lambda: tar(lzma.compress, 100, 64),
    "many.tar.bz2": lambda: tar(bz2.compress, 100, 64),
    "binaries.tar.gz": lambda: tar(gzip.compress, 8, 1000, b"\x7fELF"),
    "trailing.tar.gz": lambda: tar(gzip.compress, 1, 8) + gzip.compress(bytes(8 * MIB)) * 2000,
    "entries.tar.gz": lambda: gzip.compress(header("f", 0) * 10_000) * 1000,
    "sparse.tar": sparse_tar,
    "many.zip": lambda: zeros_zip(40, 64),
    "lying.zip": lambda: zeros_zip(1, 8192, stated=100),
    "nested.zip": lambda: wrapped(zeros_zip(1, 4000), 3, copies=16),
    "deep.zip": lambda: wrapped(b"text", 30),
}


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for name in sys.argv[2:] or BOMBS:
        (Path(sys.argv[1]) / name).write_bytes(BOMBS[name]())


if __name__ == "__main__":
    main()
