"""Telling a damaged file from an intact one, by a checksum that the file itself carries near its end."""

import os
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from optret_assets.lake.basis import digest
from optret_assets.lake.files import replacing

CHECKSUM_KEY = "checksum"
BLANK_CHECKSUM = "optret-crc32:00000000"  # a writer puts this near the file's end, and `seal` fills in the digits
COPY_OPTION = f"kv_metadata {{{CHECKSUM_KEY}: '{BLANK_CHECKSUM}'}}"  # has DuckDB put it in a Parquet file's footer
CHECKSUM = re.compile(rb"optret-crc32:([0-9a-f]{8})")
DIGITS = 8
TAIL_BYTES = 2**18
CHUNK_BYTES = 2**20


def seal(path: Path) -> None:
    """Replace the digits of the file's `BLANK_CHECKSUM` with a checksum of all its other bytes."""
    with path.open("rb+") as file:
        place = _find_digits(file)
        assert place is not None, f"{path} has no place for a checksum"
        checksum = _checksum(file, place)
        file.seek(place)
        file.write(checksum)


def passes_checksum(path: Path) -> bool:
    """A file without a checksum passes: an earlier release wrote it, or its end is lost and no reader opens it."""
    with path.open("rb") as file:
        place = _find_digits(file)
        if place is None:
            return True
        file.seek(place)
        return file.read(DIGITS) == _checksum(file, place)


def write_sealed(path: Path, content: bytes) -> None:
    """Replace the file with the bytes and their checksum."""
    with replacing(path) as scratch:
        scratch.write_bytes(content + BLANK_CHECKSUM.encode())
        seal(scratch)


def read_sealed(path: Path) -> bytes | None:
    """What `write_sealed` was given; None if the file is absent or damaged."""
    try:
        content = path.read_bytes()
    except FileNotFoundError:
        return None
    end = len(content) - len(BLANK_CHECKSUM)
    return content[:end] if CHECKSUM.fullmatch(content, end) and passes_checksum(path) else None


def verified(paths: Iterable[Path], check: Callable[[], bool], note: Path, *, read_only: bool = False) -> bool:
    """Whether the files pass `check`, which reads them whole. The file `note` spares that until one is touched."""
    stats = [(path.name, path.stat()) for path in paths]
    stamp = digest([(name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for name, stat in stats]).encode()
    with suppress(OSError):
        if note.read_bytes() == stamp:
            return True
    if not check():
        return False
    if not read_only:
        with suppress(OSError):  # without the note, the files are only checked again
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(stamp)
    return True


def _find_digits(file: BinaryIO) -> int | None:
    start = file.seek(max(0, file.seek(0, os.SEEK_END) - TAIL_BYTES))
    places = [start + found.start(1) for found in CHECKSUM.finditer(file.read())]
    return places[-1] if places else None


def _checksum(file: BinaryIO, place: int) -> bytes:
    file.seek(0)
    crc = 0
    for start in range(0, place, CHUNK_BYTES):
        crc = zlib.crc32(file.read(min(CHUNK_BYTES, place - start)), crc)
    file.seek(place + DIGITS)
    return b"%08x" % zlib.crc32(file.read(), crc)
