"""What happens to files."""

import os


def truncate(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


def empty(path):
    path.write_bytes(b"")


def flip_a_bit(path):
    """Near the start, so that a Parquet file keeps its footer. The new time makes up for a coarse clock."""
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)
    os.utime(path, (0, 0))


HARMS = (truncate, empty, flip_a_bit)
