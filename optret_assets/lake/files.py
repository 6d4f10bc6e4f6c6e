"""Replacing a file so that a reader, or a crash, finds the old one or the new one and never a part."""

import hashlib
import json
import os
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`, and move it into place if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.name}.{uuid.uuid4().hex}.tmp")
    try:
        yield scratch
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Replace the file with UTF-8 text."""
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")


def kept_between_runs(name: str, version: str, find: Callable[[], Any]) -> Any:
    """What `find` gives, which is slow, is the same for every project, and can be held by JSON.

    It is kept beside Python's own compiled files until `version` changes, if that folder can be written.
    """
    path = Path(__file__).with_name("__pycache__") / f"{name}.{sys.implementation.cache_tag}.json"
    with suppress(OSError, ValueError):
        kept_version, kept = json.loads(path.read_bytes())
        if kept_version == version:
            return kept
    found = find()
    with suppress(OSError):
        write_text(path, json.dumps([version, found]))
    return found


def file_hash(path: Path) -> str | None:
    """Of its bytes; None if there is no such file."""
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else None
